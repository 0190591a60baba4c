// What threads do together, each held against a plain loop.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cub/block/block_radix_sort.cuh>

#include "checks.cu"

namespace cg = cooperative_groups;

// The sum of the numbers from `first` to before `end`, in steps.
__device__ int sum_of(int first, int end, int step = 1) {
  int sum = 0;
  for (int i = first; i < end; i += step) sum += i;
  return sum;
}

KERNEL(scans) {
  int i = THREAD;
  auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  CHECK(cg::inclusive_scan(tile, i) == sum_of(i & ~7, i + 1));
  CHECK(cg::exclusive_scan(tile, (float)i) == sum_of(i & ~7, i));
  CHECK(cg::inclusive_scan(tile, i % 5 == 4 ? i : 0, cg::greater<int>()) == (i - (i + 1) % 5 >= (i & ~7) ? i - (i + 1) % 5 : 0));
}

KERNEL(coalesced) {
  int i = THREAD, first = i < 32 ? 0 : 33, rank = (i - first) / 3;
  if (i % 3) return;
  cg::coalesced_group group = cg::coalesced_threads();
  int last = group.shfl(i, 10), next = group.shfl_down(i, 1), before = cg::exclusive_scan(group, i);
  int all = cg::reduce(group, i, cg::plus<int>());
  unsigned evens = group.ballot(rank % 2 == 0);
  cg::coalesced_group four = cg::tiled_partition(group, 4);
  CHECK(group.size() == 11 && group.thread_rank() == rank && evens == 0x555);
  CHECK(last == first + 30 && (rank == 10 || next == i + 3));
  CHECK(before == sum_of(first, i, 3) && all == sum_of(first, first + 31, 3));
  CHECK(four.thread_rank() == rank % 4 && four.meta_group_rank() == rank / 4 && (rank >= 8 || four.size() == 4));
}

__device__ int whole_key(int i) { return (int)mixed(i) >> 20; }
__device__ float real_key(int i) { return (int)(mixed(i) % 9 - 4) * (i % 2 ? 0.5f : -0.5f); }
// Where item `i` of `count` belongs if equal items keep their order.
template <class F> __device__ int place_of(int i, int count, F key) {
  int place = 0;
  for (int k = 0; k < count; k++) place += key(k) < key(i) || (key(k) == key(i) && k < i);
  return place;
}

KERNEL(sorts) {
  typedef cub::BlockRadixSort<int, 64, 3, int> OfWholes;
  typedef cub::BlockRadixSort<float, 64, 3, int> OfReals;
  __shared__ union { OfWholes::TempStorage wholes; OfReals::TempStorage reals; } storage;
  int first = 3 * THREAD, by_bits[3], from[3], real_from[3];
  float reals[3];
  for (int i = 0; i < 3; i++) {
    by_bits[i] = whole_key(first + i);
    reals[i] = real_key(first + i);
    from[i] = real_from[i] = first + i;
  }
  OfWholes(storage.wholes).Sort(by_bits, from, 2, 6);
  __syncthreads();
  OfReals(storage.reals).SortDescendingBlockedToStriped(reals, real_from);
  for (int i = 0; i < 3; i++) {
    CHECK(by_bits[i] == whole_key(from[i]) && place_of(from[i], 192, [](int k) { return whole_key(k) & 60; }) == first + i);
    CHECK(reals[i] == real_key(real_from[i]) && place_of(real_from[i], 192, [](int k) { return -real_key(k); }) == 64 * i + THREAD);
  }
}

// The threads bring the numbers from -32 to 31, shuffled.
template <class Key> __device__ bool sorts_keys_of() {
  typedef cub::BlockRadixSort<Key, 64, 1> Sort;
  __shared__ typename Sort::TempStorage storage;
  Key key[] = {(Key)((int)(THREAD * 27 % 64) - 32)};
  Sort(storage).Sort(key);
  return (int)key[0] == (int)THREAD - 32;
}

KERNEL(keys) {
  CHECK(sorts_keys_of<signed char>());
  CHECK(sorts_keys_of<long long>());
  CHECK(sorts_keys_of<__half>());
}

__device__ __align__(4) __nv_bfloat16 bfloats[2];

KERNEL(short_atomics) {
  __shared__ __align__(4) __half halves[4];
  __shared__ unsigned tickets;
  if (THREAD < 4) halves[THREAD] = __float2half(THREAD);
  if (THREAD == 0) tickets = 0;
  __syncthreads();
  float before = atomicAdd(&halves[THREAD % 3], __float2half(1));
  if (THREAD % 3 == 1) atomicOr(&tickets, 1u << (int)before);
  atomicAdd(&bfloats[THREAD % 2], __float2bfloat16(THREAD % 2 ? -2 : 1));
  __syncthreads();
  CHECK((float)halves[0] == 22 && (float)halves[1] == 22 && (float)halves[2] == 23 && (float)halves[3] == 3);
  CHECK(tickets == 0x3ffffe && (float)bfloats[0] == 32 && (float)bfloats[1] == -64);
}
