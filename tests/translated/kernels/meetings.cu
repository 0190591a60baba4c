// Threads that part, and then wait for each other from different places. Nothing in these branches
// shows that they differ by thread.
#include <cooperative_groups.h>
#define GLOBAL_ID (blockIdx.x * blockDim.x + threadIdx.x)
#define ALL 0xffffffffu
namespace cg = cooperative_groups;

__global__ void shuffles_behind_a_flag(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID], is_odd = 0;
  if (threadIdx.x & 1) is_odd = 1;
  if (is_odd)
    x = __shfl_sync(ALL, x, 20);
  else
    x = __shfl_sync(ALL, ~x, 3);
  out[GLOBAL_ID] = x;
}

__global__ void roles_behind_a_flag(const int *in, int *out, int n) { // block 64 1 1
  __shared__ int tile[32];
  bool produces = false;
  if (threadIdx.x >= 32) produces = true;
  if (!produces) {
    __syncthreads();
    out[GLOBAL_ID] = tile[threadIdx.x];
  } else {
    tile[threadIdx.x - 32] = in[GLOBAL_ID];
    __syncthreads();
  }
}

__device__ void produce(int *tile, const int *in, int rounds) {
  const int weights[3] = {3, 5, 7};
  for (int round = 0; round < rounds; round++) {
    tile[threadIdx.x % 64] = (in[GLOBAL_ID + round] >> 8) * weights[round];
    __syncthreads();
    __syncthreads();
  }
}
__device__ int2 consume(const int *tile, int rounds) {
  int2 sums = {1, 2};
  while (true) {
    __syncthreads();
    sums.x += tile[63 - threadIdx.x];
    sums.y ^= sums.x;
    __syncthreads();
    if (--rounds == 0) return sums;
  }
}

// The roles are read from memory, and each is a function with a loop of its own.
__global__ void pipeline(const int *in, int *out, int n) {
  __shared__ int tile[64];
  out[1024 + GLOBAL_ID] = threadIdx.x / 64;
  if (out[1024 + GLOBAL_ID])
    produce(tile, in, 3);
  else
    ((int2 *)out)[GLOBAL_ID] = consume(tile, 3);
}

__global__ void one_side_after_the_other(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID], half = threadIdx.x >> 4 & 1;
  if (half) x = __shfl_xor_sync(ALL, x, 16);
  if (!half) x = __shfl_xor_sync(ALL, x + 1, 16);
  out[GLOBAL_ID] = x;
}

__global__ void sides_in_different_rounds(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID];
  for (int round = 0; round < 2; round++) {
    if (threadIdx.x % 2 == round) continue;
    x = __shfl_xor_sync(ALL, x + round, 1);
  }
  out[GLOBAL_ID] = x;
}

__global__ void votes_from_two_sides(const int *in, unsigned *out, int n) {
  int x = in[GLOBAL_ID];
  out[GLOBAL_ID] = x & 1 ? __ballot_sync(ALL, x & 2) : ~__ballot_sync(ALL, x & 4);
}

__global__ void wide_shuffles_from_two_sides(const double *in, double *out, int n) {
  double x = in[GLOBAL_ID] / 3;
  out[GLOBAL_ID] = x < 0 ? __shfl_xor_sync(ALL, x, 1) : -__shfl_xor_sync(ALL, 2 * x, 2);
}

__global__ void counts_from_two_sides(const int *in, int *out, int n) {
  if (threadIdx.x < 64)
    out[GLOBAL_ID] = __syncthreads_count(in[GLOBAL_ID] & 1);
  else
    out[GLOBAL_ID] = -__syncthreads_count(1);
}

// A row is a warp only in some launches.
__device__ int rows_meet(int x) {
  if (threadIdx.y % 2) x = __shfl_xor_sync(ALL, x, 17);
  if (threadIdx.y % 2 == 0) x = __shfl_xor_sync(ALL, ~x, 17);
  return x;
}
#define PLACE ((blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)
__global__ void rows_of_a_warp(const int *in, int *out, int n) { // block 32 4 1
  out[PLACE] = rows_meet(in[PLACE]);
}
__global__ void rows_of_half_a_warp(const int *in, int *out, int n) { // block 16 4 1
  out[PLACE] = rows_meet(in[PLACE]);
}

__global__ void tiles_go_round_at_their_own_pace(const int *in, int *out, int n) {
  cg::thread_block_tile<8> tile = cg::tiled_partition<8>(cg::this_thread_block());
  int x = in[GLOBAL_ID] >> 8;
  for (unsigned round = 0; round < tile.meta_group_rank() % 4; round++) x += tile.shfl(x, round);
  out[GLOBAL_ID] = x + __shfl_xor_sync(ALL, x, 8);
}

__global__ void loop_of_gotos(const int *in, int *out, int n) {
  __shared__ int tile[128];
  int t = threadIdx.x, x = in[GLOBAL_ID] >> 8, round = 0;
again:
  tile[t] = x;
  __syncthreads();
  x += tile[t ^ 33];
  __syncthreads();
  if (++round < 3) goto again;
  out[GLOBAL_ID] = x;
}

__global__ void leavers_write_global_memory(const int *in, int *out, int n) {
  int t = threadIdx.x, *row = out + 128 * blockIdx.x;
  if (t < 64) {
    __syncthreads();
    row[t] = row[t + 64] + 1;
    return;
  }
  row[t] = in[GLOBAL_ID];
}

// Where its compiler can follow whose turn it is, PoCL 5.0 crashes on this kernel.
__global__ void switch_after_a_count(const unsigned *in, unsigned *total, int n) { // block 39 1 1
  __shared__ unsigned s[39];
  unsigned t = threadIdx.x, i = GLOBAL_ID, *out = total + 8 * (i + 1);
  unsigned u = in[blockIdx.x] + n, w = in[i / 32 + 8], a = in[i], b = in[i + 512], c = in[i + 1024];
  unsigned d = in[i + 1536];
  out[0] = s[t] = in[i + 2048];
  if ((u >> 6) * 2654435761u % 8 == 5) return;
  out[0] += a ^ b ^ c ^ d;
  if (u % 8 == 5) return;
  u += __syncthreads_count((s[t] * 2654435761u ^ min(c, a)) & 1);
  if (a % 8 < 7) {
    switch ((b + (t + w)) % 5) {
    case 0:
      { unsigned k = 0; while (k++ < b % 4) { s[t] += ((s[t] ^ (t + w)) + s[t]); } }
    case 2: case 3:
      out[6] += min(s[t] - s[t], c + (t + w));
    }
  }
  out[3] += a, out[4] += b, out[5] += c, out[6] += d, out[7] += s[t] + u + w;
}

__device__ unsigned wait_and_add(unsigned a, unsigned &d, unsigned w, unsigned *out) {
  unsigned t = threadIdx.x, b = a >> 7, c = d + t;
  __syncthreads();
  for (unsigned k = 0; k++ < (t / 32 - w) * 2654435761u % 4;) out[0] += a ^ b ^ c ^ d;
  return a ^ b ^ c;
}

// And Intel's runtime for the CPU gets this one wrong.
__global__ void counts_by_warp(const unsigned *in, unsigned *total, int n) { // block 64 1 1
  unsigned t = threadIdx.x, i = GLOBAL_ID, *out = total + 8 * (i + 1);
  unsigned u = in[blockIdx.x] + n, w = in[i / 32 + 8], b = in[i + 512], c = in[i + 1024], d = in[i];
  b += u % 3 != 0 && wait_and_add(c, d, w, out) % 2;
  b += wait_and_add(c, d, w, out) % 2;
  out[4] += b, out[5] += c, out[6] += d, out[7] += u + w;
  for (unsigned k = -(t / 32) % 5; k < 4; k++) u += __syncthreads_count((t + w - d) & 1);
}

__device__ unsigned add_or_leave(unsigned a, unsigned &d, unsigned w, unsigned *s) {
  unsigned t = threadIdx.x, b = a >> 7, c = d + t;
  if (s[t] % 8 < 3) {
    if ((s[t] & 1 ? s[t] : d) & 4) {
      unsigned k = 0;
      do {
        if ((a ^ (t + w)) % 8 < 1) return a + b;
      } while (++k < 3 && ((t + w) >> 3) % 3 != 0);
    } else {
      s[t] += (t + w) - (d ^ (t + w));
    }
    if ((t + w - s[t]) % 5 < 3 && s[t] % 4 != 1) return a + b;
  } else if ((s[t] ^ (t + w)) % 5 < 3) {
    return a + b;
  }
  return a ^ b ^ c;
}

// It gets this one wrong whenever it optimises it.
__global__ void calls_in_a_switch(const unsigned *in, unsigned *total, int n) { // block 32 1 1
  __shared__ unsigned s[32];
  unsigned t = threadIdx.x, i = GLOBAL_ID, *out = total + 8 * (i + 1);
  unsigned u = in[blockIdx.x] + n, w = in[i / 32 + 8], a = in[i], c = in[i + 1024], d = in[i + 1536];
  out[0] = s[t] = in[i + 2048];
  u += __syncthreads_count(s[t] & 1);
  for (unsigned k = (u ^ u) % 4; k < 4; k++) {
    switch (((c >> 5) ^ (s[t] * 2654435761u)) % 5) {
    case 0: case 2: case 3:
      c ^= add_or_leave((s[t] ^ (t + w)) * 2654435761u, d, w, s);
    default:
      a ^= (min(s[t], a) >> 1) * 40503u;
    }
  }
  out[3] += a, out[5] += c, out[6] += d, out[7] += s[t] + u + w;
}
