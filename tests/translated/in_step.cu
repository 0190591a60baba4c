// Code that counts on a warp's lanes moving together, and says so with neither `volatile` nor
// __syncwarp. The reference's threads do not, so it alone is told where.
#ifdef __CUDACC__
#define STEP
#define VOTE_AMONG(mask, holds) __ballot_sync(mask, holds)
#else
#define STEP __syncwarp()
#define VOTE_AMONG(mask, holds) (__ballot_sync(~0u, holds) & (mask))
#endif
#define GLOBAL_ID (blockIdx.x * blockDim.x + threadIdx.x)

// Each eight lanes fill the columns of a square, and then work on its rows.
__global__ void columns_and_then_rows(const int *in, int *out, int n) { // block 32 2 1
  __shared__ int tile[16 * 33];
  int x = threadIdx.x, y = 8 * threadIdx.y, place = x % 8, id = blockIdx.x * 64 + 32 * threadIdx.y + x;
  if (blockIdx.x * 32 + x - place >= 80) return;
  int *column = tile + y * 33 + x, *row = tile + (y + place) * 33 + x - place;
  for (int i = 0; i < 8; i++) column[33 * i] = in[8 * id + i] >> 8;
  STEP;
  for (int i = 1; i < 8; i++) row[i] += row[i - 1];
  STEP;
  for (int i = 0; i < 8; i++) out[8 * id + i] = column[33 * i];
}

__device__ void unpack(const int *from, unsigned char *to, int count) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) to[i] = from[i] >> 5;
}

struct Digest {
  unsigned value = 0;
  __device__ void add(const unsigned char *bytes) { value = value * 31 + (bytes[0] | bytes[1] << 8); }
};

__global__ void one_lane_reads_what_all_left_in_global_memory(const int *in, unsigned *out, int n) {
  unsigned char *key = (unsigned char *)(out + 16 * blockIdx.x + 1);
  unpack(in + 32 * blockIdx.x, key, n / 10);
  STEP;
  if (threadIdx.x > 0) return;
  Digest digest;
  for (int i = 0; i < 30; i += 2) digest.add(key + i);
  out[16 * blockIdx.x] = digest.value;
}

__global__ void the_last_lane_tells_its_warp(const int *in, int *out, int n) {
  __shared__ int news[4];
  if (threadIdx.x % 32 == 31) news[threadIdx.x / 32] = in[GLOBAL_ID];
  STEP;
  out[GLOBAL_ID] = news[threadIdx.x / 32];
}

__global__ void data_chooses_whom_to_ask(const int *in, int *out, int n) {
  __shared__ int held[128];
  held[threadIdx.x] = in[GLOBAL_ID];
  STEP;
  out[GLOBAL_ID] = held[(threadIdx.x & ~31) + (in[GLOBAL_ID + n] & 31)];
}

__global__ void all_read_before_any_writes(const int *in, int *out, int n) { // block 32 1 1
  __shared__ int sums[32];
  int t = threadIdx.x;
  sums[t] = in[GLOBAL_ID] >> 8;
  __syncthreads();
  for (int step = 1; step < n / 10; step *= 2) {
#ifdef __CUDACC__
    if (t >= step) sums[t] += sums[t - step];
#else
    int before = t >= step ? sums[t - step] : 0;
    STEP;
    sums[t] += before;
#endif
    __syncthreads();
  }
  out[GLOBAL_ID] = sums[t];
}

__global__ void one_round_feeds_the_next(const int *in, int *out, int n) { // block 32 1 1
  __shared__ int rows[9][32];
  int t = threadIdx.x;
  rows[0][t] = in[GLOBAL_ID] >> 12;
  __syncthreads();
  for (int i = 0; i < n / 36; i++) {
    rows[i + 1][t] = rows[i][t] + rows[i][(t + 5) % 32];
    STEP;
  }
  __syncthreads();
  out[GLOBAL_ID] = rows[8][t];
}

__global__ void a_goto_makes_the_rounds(const int *in, int *out, int n) { // block 32 1 1
  __shared__ int rows[5][32];
  int t = threadIdx.x, i = 0;
  rows[0][t] = in[GLOBAL_ID] >> 12;
  __syncthreads();
again:
  rows[i + 1][t] = rows[i][t] + rows[i][31 - t];
  STEP;
  if (++i < 4) goto again;
  out[GLOBAL_ID] = rows[4][t];
}

__global__ void a_later_store_wins(const int *in, int *out, int n) { // block 32 1 1
  __shared__ int marks[32];
  marks[threadIdx.x] = in[GLOBAL_ID];
  STEP;
  if (threadIdx.x < 4) marks[threadIdx.x + 20] = 7;
  __syncthreads();
  out[GLOBAL_ID] = marks[threadIdx.x];
}

__global__ void atomics_between_a_store_and_a_read(const int *in, int *out, int n) {
  __shared__ int totals[4];
  int *total = totals + threadIdx.x / 32;
  if (threadIdx.x % 32 == 9) *total = n;
  STEP;
  atomicAdd(total, in[GLOBAL_ID] >> 8);
  STEP;
  out[GLOBAL_ID] = *(volatile int *)total;
}

__global__ void rows_of_one_warp(const int *in, int *out, int n) { // block 8 4 1
  __shared__ int rows[4][8];
  int x = threadIdx.x, y = threadIdx.y, id = blockIdx.x * 32 + y * 8 + x;
  rows[y][x] = in[id];
  STEP;
  out[id] = rows[3 - y][x];
}

__global__ void a_shift_in_global_memory(const int *in, int *out, int n) { // block 32 1 1
  int *row = out + 64 * blockIdx.x;
  row[threadIdx.x] = in[GLOBAL_ID];
  __syncthreads();
  int own = row[threadIdx.x];
  STEP;
  row[threadIdx.x + 1] = own;
}

// CUDA leaves it undefined, and its GPUs count the lanes that are named.
__global__ void each_lane_names_those_below_it(const int *in, unsigned *out, int n) {
  out[GLOBAL_ID] = VOTE_AMONG((1u << threadIdx.x % 32) - 1, in[GLOBAL_ID] & 4);
}

__global__ void those_above_it_while_threads_take_turns(const int *in, unsigned *out, int n) {
  if (threadIdx.x < 64)
    __syncthreads();
  else
    __syncthreads();
  out[GLOBAL_ID] = VOTE_AMONG(~1u << threadIdx.x % 32, in[GLOBAL_ID] & 4);
}
