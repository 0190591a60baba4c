// Shuffles, votes, and code that counts on a warp's threads moving together.
#include <cooperative_groups.h>
#include <cuda_fp16.h>
#define GLOBAL_ID (blockIdx.x * blockDim.x + threadIdx.x)
#define ALL 0xffffffffu
namespace cg = cooperative_groups;

template <class T> __device__ T warp_sum(T x) {
  for (int step = warpSize / 2; step > 0; step /= 2) x += __shfl_down_sync(ALL, x, step);
  return x;
}

__global__ void sum_by_shuffles(const float *in, float *out, int n) {
  __shared__ float parts[32];
  int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
  float sum = warp_sum(GLOBAL_ID < n ? in[GLOBAL_ID] : 0);
  if (lane == 0) parts[warp] = sum;
  __syncthreads();
  sum = threadIdx.x < blockDim.x / warpSize ? parts[lane] : 0;
  if (warp == 0) sum = warp_sum(sum);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

__global__ void scan_by_shuffles(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID] >> 8, lane = threadIdx.x & 31;
#pragma unroll
  for (int step = 1; step < 32; step *= 2) {
    int below = __shfl_up_sync(ALL, x, step);
    if (lane >= step) x += below;
  }
  out[GLOBAL_ID] = x;
}

// A lane with no source keeps its own value, and __shfl_sync's source wraps.
__global__ void shuffles_at_the_edges(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID], *row = out + 8 * GLOBAL_ID;
  row[0] = __shfl_down_sync(ALL, x, 5);
  row[1] = __shfl_up_sync(ALL, x, 3, 8);
  row[2] = __shfl_down_sync(ALL, x, 3, 4);
  row[3] = __shfl_sync(ALL, x, threadIdx.x + 37);
  row[4] = __shfl_sync(ALL, x, -1, 16);
  row[5] = __shfl_xor_sync(ALL, x, 9, 8);
  row[6] = __shfl_xor_sync(ALL, __shfl_xor_sync(ALL, x, 1) / 2, 16);
  row[7] = __shfl_sync(ALL, x, x & 31);
}

__global__ void shuffles_of_every_type(const double *in, double *out, int n) {
  double x = in[GLOBAL_ID] / 3, *row = out + 4 * GLOBAL_ID;
  row[0] = __shfl_xor_sync(ALL, x, 1);
  row[1] = __shfl_xor_sync(ALL, (long long)(x * 1e12), 2);
  row[2] = __shfl_xor_sync(ALL, (float)x, 4);
  row[3] = __shfl_xor_sync(ALL, ~threadIdx.x, 8);
}

__global__ void warps_span_rows(const int *in, int *out, int n) { // grid 2 1 1, block 12 4 2
  int i = blockIdx.x * 96 + (threadIdx.z * 4 + threadIdx.y) * 12 + threadIdx.x;
  out[2 * i] = __shfl_xor_sync(ALL, in[i], 21);
  out[2 * i + 1] = __ballot_sync(ALL, threadIdx.y == 2);
}

__global__ void votes(const int *in, unsigned *out, int n) {
  int i = GLOBAL_ID, x = in[i];
  unsigned chosen = __ballot_sync(ALL, x & 0x300);
  out[4 * i] = chosen;
  out[4 * i + 1] = __popc(chosen & ((1u << threadIdx.x % 32) - 1));
  out[4 * i + 2] = !!__any_sync(ALL, i == 70) + 2 * !!__all_sync(ALL, i < n);
}

__global__ void last_warp_is_short(const int *in, unsigned *out, int n) { // block 40 1 1
  unsigned members = threadIdx.x < 32 ? ALL : 0xff;
  out[3 * GLOBAL_ID] = __ballot_sync(members, 1);
  out[3 * GLOBAL_ID + 1] = !!__all_sync(members, n);
  out[3 * GLOBAL_ID + 2] = __shfl_xor_sync(members, in[GLOBAL_ID], 7);
}

__global__ void votes_after_a_return(const int *in, unsigned *out, int n) {
  int i = GLOBAL_ID;
  unsigned members = __ballot_sync(ALL, i < n);
  if (i >= n) return;
  out[3 * i] = __ballot_sync(members, in[i] & 1);
  out[3 * i + 1] = !!__all_sync(members, i < n);
  out[3 * i + 2] = __shfl_sync(members, in[i], 2);
}

__global__ void one_row_for_each_warp(const float *in, float *out, int n) {
  for (int row = GLOBAL_ID / 32; row < 17; row += gridDim.x * blockDim.x / 32) {
    float sum = 0;
    for (int k = threadIdx.x % 32; k < 10 * row; k += 32) sum += in[row * 100 + k];
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0) out[row] = sum;
  }
}

__global__ void loop_while_any_lane_works(const unsigned *in, unsigned *out, int n) {
  unsigned left = in[GLOBAL_ID] >> (20 + 3 * (threadIdx.x / 32)), rounds = 0;
  while (__any_sync(ALL, left > 0)) left /= 2, rounds++;
  __syncthreads();
  out[GLOBAL_ID] = rounds;
}

__global__ void halves_of_a_warp_go_apart(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID];
  if (threadIdx.x & 16)
    x = __shfl_xor_sync(0xffff0000, x, 3);
  else
    x = __ballot_sync(0x0000ffff, x & 1);
  out[GLOBAL_ID] = x;
}

__global__ void two_masks_at_one_vote(const int *in, int *out, int n) {
  out[GLOBAL_ID] = __ballot_sync(0xffu << (threadIdx.x & 24), in[GLOBAL_ID] & 1);
}

// From compute capability 7.0 on, the two calls are one exchange.
__global__ void one_shuffle_from_two_branches(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID];
  if (threadIdx.x & 1)
    out[GLOBAL_ID] = __shfl_xor_sync(ALL, x, 1);
  else
    out[GLOBAL_ID + 512] = __shfl_xor_sync(ALL, ~x, 1);
}

__global__ void last_steps_with_syncwarp(const int *in, int *out, int n) {
  __shared__ int sums[128];
  int t = threadIdx.x;
  sums[t] = in[GLOBAL_ID] >> 8;
  __syncthreads();
  if (t < 64) sums[t] += sums[t + 64];
  __syncthreads();
  if (t < 32)
    for (int step = 32; step > 0; step /= 2) {
      int x = sums[t] + sums[t + step];
      __syncwarp();
      sums[t] = x;
      __syncwarp();
    }
  if (t == 0) out[blockIdx.x] = sums[0];
}

// The host's threads do not move together, so it is told where a warp's do.
#ifdef __CUDACC__
#define ADD_IN_STEP(sums, t, step) sums[t] += sums[t + step]
#else
#define ADD_IN_STEP(sums, t, step) { int x = sums[t] + sums[t + step]; __syncwarp(); sums[t] = x; __syncwarp(); }
#endif

__device__ void finish_sum(volatile int *sums, int t) {
  ADD_IN_STEP(sums, t, 32);
  ADD_IN_STEP(sums, t, 16);
  ADD_IN_STEP(sums, t, 8);
  ADD_IN_STEP(sums, t, 4);
  ADD_IN_STEP(sums, t, 2);
  ADD_IN_STEP(sums, t, 1);
}

__global__ void volatile_sum(const int *in, int *out, int n) { // block 64 1 1
  __shared__ int sums[64];
  sums[threadIdx.x] = in[GLOBAL_ID] >> 8;
  __syncthreads();
  if (threadIdx.x < 32) finish_sum(sums, threadIdx.x);
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

__global__ void volatile_scan(const int *in, int *out, int n) {
  __shared__ volatile int sums[4][48];
  int warp = threadIdx.x / 32, t = 16 + threadIdx.x % 32;
  if (t < 32) sums[warp][t - 16] = 0;
  sums[warp][t] = in[GLOBAL_ID] >> 8;
  __syncthreads();
  for (int step = 1; step < 32; step *= 2) ADD_IN_STEP(sums[warp], t, -step);
  out[GLOBAL_ID] = sums[warp][t];
}

#ifdef __CUDACC__
#define IN_STEP
#else
#define IN_STEP __syncwarp()
#endif

__global__ void volatile_global_memory(const int *in, int *out, int n) {
  volatile int *row = out + 1;
  row[GLOBAL_ID] = in[GLOBAL_ID] >> 10;
  IN_STEP;
  atomicAdd(out, row[GLOBAL_ID ^ 1] * (threadIdx.x & 1));
}

__global__ void warps_take_roles(const int *in, int *out, int n) { // block 64 1 1
  __shared__ int tile[32];
  if (__shfl_sync(ALL, threadIdx.x / 32, 0) == 0) {
    __syncthreads();
    out[GLOBAL_ID] = tile[threadIdx.x];
  } else {
    tile[threadIdx.x - 32] = in[GLOBAL_ID];
    __syncthreads();
  }
}

__global__ void tiles_of_a_block(const int *in, int *out, int n) {
  cg::thread_block_tile<8> tile = cg::tiled_partition<8>(cg::this_thread_block());
  int sum = in[GLOBAL_ID] >> 8;
  for (int step = tile.size() / 2; step > 0; step /= 2) sum += tile.shfl_down(sum, step);
  tile.sync();
  out[2 * GLOBAL_ID] = tile.shfl(sum, 0) + tile.thread_rank() + 8 * tile.meta_group_rank();
  out[2 * GLOBAL_ID + 1] = tile.ballot(in[GLOBAL_ID] & 1);
}

__global__ void half_storage(const float *in, __half *out, int n) {
  __half x = __float2half(in[GLOBAL_ID] / 3);
  out[2 * GLOBAL_ID] = x;
  out[2 * GLOBAL_ID + 1] = __float2half(__half2float(x) + 1);
}

__global__ void half_arithmetic(const float *in, __half *out, int n) {
  out[GLOBAL_ID] = __hmul(__float2half(in[GLOBAL_ID] / 3), __float2half(in[GLOBAL_ID + n]));
}
