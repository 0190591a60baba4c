/* As much of the libraries for kernels as the host's code may name: their namespaces, the types
 * that it makes aliases of, and those that it allocates. */
#ifndef DLGPU_CC_DEVICE_LIBRARIES_H
#define DLGPU_CC_DEVICE_LIBRARIES_H

#include <cuda_runtime.h>

typedef struct curandStateXORWOW {
  unsigned long long state[6];
} curandStateXORWOW, curandStateXORWOW_t, curandState, curandState_t;

typedef struct curandStatePhilox4_32_10 {
  uint4 state[4];
} curandStatePhilox4_32_10, curandStatePhilox4_32_10_t;

#ifdef __cplusplus
namespace cooperative_groups {
struct thread_group {};
struct thread_block : thread_group {};
struct grid_group : thread_group {};
struct coalesced_group : thread_group {};
template <unsigned Size, class Parent = void> struct thread_block_tile : thread_group {};
} // namespace cooperative_groups

namespace cub {
enum BlockReduceAlgorithm {
  BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
  BLOCK_REDUCE_RAKING,
  BLOCK_REDUCE_WARP_REDUCTIONS
};
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };
enum BlockLoadAlgorithm {
  BLOCK_LOAD_DIRECT,
  BLOCK_LOAD_STRIPED,
  BLOCK_LOAD_VECTORIZE,
  BLOCK_LOAD_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE
};
enum BlockStoreAlgorithm {
  BLOCK_STORE_DIRECT,
  BLOCK_STORE_STRIPED,
  BLOCK_STORE_VECTORIZE,
  BLOCK_STORE_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE
};

struct with_storage {
  struct TempStorage {};
};
template <class T, int... Sizes> struct WarpReduce : with_storage {};
template <class T, int... Sizes> struct WarpScan : with_storage {};
template <class T, int... Sizes> struct BlockReduce : with_storage {};
template <class T, int... Sizes> struct BlockScan : with_storage {};
template <class T, int... Sizes> struct BlockLoad : with_storage {};
template <class T, int... Sizes> struct BlockStore : with_storage {};
template <class Key, int Threads, int Items, class Value = void, int... Sizes>
struct BlockRadixSort : with_storage {};
} // namespace cub

namespace nvcuda {
namespace wmma {}
} // namespace nvcuda
#endif

#endif
