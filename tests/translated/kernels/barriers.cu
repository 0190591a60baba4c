// Barriers, and above all those that only some threads reach. CUDA does not wait for a thread that
// has exited; OpenCL needs every thread at every barrier.
#define GLOBAL_ID (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void tiled_matmul(const float *in, float *out, int n) { // grid 3 3 1, block 8 8 1
  const int TILE = 8, SIDE = 20;
  __shared__ float left[TILE][TILE], right[TILE][TILE + 1];
  int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
  float sum = 0;
  for (int start = 0; start < SIDE; start += TILE) {
    left[y][x] = row < SIDE && start + x < SIDE ? in[row * SIDE + start + x] : 0;
    right[y][x] = column < SIDE && start + y < SIDE ? in[(SIDE + start + y) * SIDE + column] : 0;
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  if (row < SIDE && column < SIDE) out[row * SIDE + column] = sum;
}

__global__ void bitonic_sort(const int *in, int *out, int n) { // grid 2 1 1, block 64 1 1
  __shared__ int keys[64];
  unsigned t = threadIdx.x;
  keys[t] = in[GLOBAL_ID];
  for (unsigned size = 2; size <= blockDim.x; size *= 2)
    for (unsigned stride = size / 2; stride; stride /= 2) {
      __syncthreads();
      unsigned other = t ^ stride;
      if (other < t) continue;
      int a = keys[t], b = keys[other];
      if ((a > b) == !(t & size)) keys[t] = b, keys[other] = a;
    }
  __syncthreads();
  out[GLOBAL_ID] = keys[t];
}

// OpenCL's barrier orders only the kinds of memory that it names.
__global__ void barrier_orders_global_memory(const int *in, int *out, int n) {
  out[GLOBAL_ID] = in[GLOBAL_ID];
  __syncthreads();
  out[512 + GLOBAL_ID] = out[GLOBAL_ID ^ 127];
}

__global__ void return_before_a_barrier(const int *in, int *out, int n) {
  __shared__ int tile[128];
  int i = GLOBAL_ID;
  if (i >= n) return;
  tile[threadIdx.x] = in[i];
  __syncthreads();
  out[i] = tile[threadIdx.x ^ 1] + 1;
}

// What the returned threads would do next is out of bounds, divides by zero, or never ends.
__global__ void returned_threads_do_nothing(const int *in, int *out, int n) {
  __shared__ int tile[128];
  int i = GLOBAL_ID, left = max(n - i, 0);
  if (left == 0) return;
  const int *far = in + (i < n ? i : 1 << 28);
  int x = *far / left, pair[2] = {*far, atomicAdd(out + 1000, 1) < 0};
  tile[threadIdx.x] = x;
  __syncthreads();
  unsigned steps = 0;
  for (unsigned k = left; k % 2 == 0; k /= 2) steps++;
  if (*far & 1) out[i] = tile[threadIdx.x ^ 1] + steps + pair[i & 1];
}

__global__ void returns_one_after_another(const int *in, int *out, int n) {
  __shared__ int sums[128];
  int t = threadIdx.x;
  sums[t] = in[GLOBAL_ID] >> 8;
  for (int step = 64; step > 0; step /= 2) {
    __syncthreads();
    if (t >= step) return;
    sums[t] += sums[t + step];
  }
  out[blockIdx.x] = sums[0];
}

__global__ void first_thread_returns(const int *in, int *out, int n) {
  __shared__ int tile[128];
  int t = threadIdx.x, rounds = 2;
  tile[t] = in[GLOBAL_ID] >> 8;
  if (t < 3 || blockIdx.x == 1) return;
  rounds += blockIdx.x;
  for (int round = 0; round < rounds; round++) {
    __syncthreads();
    int x = tile[t - 3];
    __syncthreads();
    tile[t] += x;
  }
  out[GLOBAL_ID] = tile[t];
}

// Once a thread has returned, its copy of a variable goes stale, and must not steer the block.
__global__ void loop_bound_set_after_a_return(const int *in, int *out, int n) {
  __shared__ int tile[128], bound;
  int t = threadIdx.x;
  tile[t] = t;
  if (t == 77) bound = 2 + blockIdx.x;
  if (t % 5 == 0) return;
  __syncthreads();
  int left = bound;
  while (left > 0) {
    int x = tile[(t + left) % 128];
    __syncthreads();
    tile[t] += x;
    left--;
    __syncthreads();
  }
  out[GLOBAL_ID] = tile[t];
}

__global__ void barrier_inside_a_bounds_check(const int *in, int *out, int n) {
  __shared__ int tile[128];
  int i = GLOBAL_ID;
  if (i < n) {
    tile[threadIdx.x] = in[i];
    i = -i; // the condition is tested once
    __syncthreads();
    out[-i] = tile[threadIdx.x ^ 3];
  }
}

__global__ void other_warps_take_the_else(const int *in, int *out, int n) {
  __shared__ int tile[64];
  int t = threadIdx.x, x = in[GLOBAL_ID];
  if (t < 64) {
    tile[t] = x;
    __syncthreads();
    x = tile[63 - t];
    t += 64;
  } else if (t < 96) {
    x = 1;
  } else {
    x /= 2;
  }
  out[GLOBAL_ID] = x ^ t;
}

__global__ void grid_stride_loop_with_barriers(const int *in, int *out, int n) {
  __shared__ int tile[128];
  for (int i = GLOBAL_ID; i < 3 * n; i += gridDim.x * blockDim.x) {
    tile[threadIdx.x] = in[i];
    __syncthreads();
    out[i] = tile[threadIdx.x ^ 1];
    __syncthreads();
  }
}

__global__ void warps_leave_a_loop_in_turn(const int *in, int *out, int n) {
  __shared__ unsigned tile[128];
  unsigned t = threadIdx.x, x = in[GLOBAL_ID], round = 0;
  for (;; round++) {
    tile[t] = x;
    __syncthreads();
    x += tile[(t + 32) % 128];
    __syncthreads();
    if (round == t / 32) break;
    if (x & 1) continue;
    x *= 3;
  }
  out[GLOBAL_ID] = x + round;
}

// The bound looks the same for all, but was assigned under a condition that is not.
__global__ void bound_depends_on_a_branch(const int *in, int *out, int n) {
  __shared__ int tile[128];
  int t = threadIdx.x, rounds = 1, *alias = &rounds;
  if (t >= 32) rounds = 2;
  if (t >= 96) *alias = 4;
  int round = 0;
  do {
    tile[t] = round + t;
    __syncthreads();
    out[GLOBAL_ID] += tile[127 - t];
    __syncthreads();
  } while (++round < rounds);
}

__global__ void blocks_take_different_branches(const int *in, int *out, int n) {
  __shared__ int tile[128];
  int t = threadIdx.x;
  if (blockIdx.x == 0) {
    tile[t] = in[t];
    __syncthreads();
    out[GLOBAL_ID] = tile[t ^ 1];
  } else {
    tile[t ^ 7] = t;
    __syncthreads();
    if (in[blockIdx.x] & 1) return;
    out[GLOBAL_ID] = tile[t];
  }
}

// Left as it is, this has every thread on PoCL follow the first.
__global__ void return_after_a_barrier_in_a_branch(const int *in, int *out, int n) {
  if (blockIdx.x == 2) {
    __syncthreads();
    if (in[GLOBAL_ID] & 4) return;
  }
  out[GLOBAL_ID] = 1;
}

__global__ void loop_until_a_shared_flag_rests(const unsigned *in, unsigned *out, int n) { // block 32 1 1
  __shared__ unsigned labels[32], changed;
  int t = threadIdx.x;
  labels[t] = in[GLOBAL_ID];
  do {
    __syncthreads();
    if (t == 0) changed = 0;
    unsigned least = min(labels[t], labels[t / 2]);
    __syncthreads();
    if (least < labels[t]) labels[t] = least, atomicOr(&changed, 1);
    __syncthreads();
  } while (changed);
  out[GLOBAL_ID] = labels[t];
}

__global__ void counting_barriers(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID], *row = out + 4 * GLOBAL_ID;
  row[0] = __syncthreads_count(x & 6);
  row[1] = !!__syncthreads_and(GLOBAL_ID < n) + 2 * !!__syncthreads_or(GLOBAL_ID == 200);
  for (unsigned left = x & 0xff; __syncthreads_or(left); left /= 4) row[2]++;
  if (GLOBAL_ID >= n) return;
  row[3] = __syncthreads_count(1);
}

__device__ int block_sum(int x) {
  __shared__ int sum;
  __syncthreads();
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, x);
  __syncthreads();
  return sum;
}
__device__ int block_mean(int x, int count) {
  if (count == 0) return -1;
  return block_sum(x) / count;
}

__global__ void barriers_in_called_functions(const int *in, int *out, int n) {
  int i = GLOBAL_ID, x = in[i] >> 12;
  int all = block_sum(x);
  if (i >= n) return;
  int mean = block_mean(x, blockIdx.x * 5);
  out[i] = all + mean + (blockIdx.x == 1 ? block_sum(1) : 7) + (blockIdx.x && block_sum(x & 1) > 30);
}

__device__ void rotate(int *tile, int count, int *result) {
  if (threadIdx.x >= count) return;
  int x = tile[(threadIdx.x + 1) % count];
  __syncthreads();
  tile[threadIdx.x] = x;
  *result = x;
}

__global__ void return_inside_a_function(const int *in, int *out, int n) {
  __shared__ int tile[128];
  int result = -1;
  tile[threadIdx.x] = in[GLOBAL_ID];
  __syncthreads();
  rotate(tile, 64, &result);
  out[GLOBAL_ID] = result;
}

__global__ void return_from_nested_loops(const unsigned *in, unsigned *out, int n) {
  __shared__ unsigned tile[128];
  unsigned t = threadIdx.x, x = in[GLOBAL_ID];
  tile[t] = 0;
  for (int round = 0; round < 3; round++) {
    for (int k = 0; k < 3; k++) {
      out[GLOBAL_ID] += ++tile[t];
      switch (x >> (9 * round + 3 * k) & 7) {
      case 0: return;
      case 1: continue;
      case 2: break;
      default: tile[t] += 10;
      }
      tile[t] += 100;
    }
    __syncthreads();
    out[GLOBAL_ID] += tile[t ^ 1];
    __syncthreads();
  }
}

__global__ void barrier_in_a_switch(const int *in, int *out, int n) {
  __shared__ int tile[128];
  int t = threadIdx.x, x = in[GLOBAL_ID];
  if (t >= 100) return;
  switch (blockIdx.x) {
  case 0: x /= 2;
  case 1:
    tile[t] = x;
    __syncthreads();
    x = tile[t ^ 1];
    break;
  default: x = 9;
  }
  out[GLOBAL_ID] = x;
}

__global__ void goto_past_a_barrier(const int *in, int *out, int n) {
  __shared__ int tile[128];
  int t = threadIdx.x, x = in[GLOBAL_ID];
  if (t >= 64) goto end;
  tile[t] = x;
  __syncthreads();
  x = tile[t ^ 1];
end:
  out[GLOBAL_ID] = x;
}

// The manual forbids these two, but GPUs run them and people write them: the warps meet at barriers
// in different places. Masking one branch after the other would read before the write.
__global__ void warps_meet_at_different_barriers(const int *in, int *out, int n) {
  __shared__ int tile[64];
  int t = threadIdx.x;
  if (t < 64) {
    __syncthreads();
    out[GLOBAL_ID] = tile[t];
  } else {
    tile[t - 64] = in[GLOBAL_ID];
    __syncthreads();
  }
}

__global__ void leavers_write_for_those_who_wait(const int *in, int *out, int n) {
  __shared__ int tile[64];
  int t = threadIdx.x;
  if (t < 64) {
    __syncthreads();
    out[GLOBAL_ID] = tile[t];
    return;
  }
  tile[t - 64] = in[GLOBAL_ID];
}

__global__ void variables_are_set_anew(const int *in, int *out, int n) {
  __shared__ int tile[128];
  int t = threadIdx.x, x = in[GLOBAL_ID] % 1000, at = t, carried = 1;
  const int *from = in;
  tile[at] = x + from[0] % 7;
  __syncthreads();
  at = t ^ 1, from = in + 1, x = x + tile[at];
  for (int round = 0; round < 3; round++) {
    int step = carried;
    step = step + at;
    __syncthreads();
    if (t & round) at = round;
    carried = step;
  }
  switch (t % 3) {
    int chosen;
  case 0: chosen = 4;
  case 1:
    if (t % 3) chosen = 5;
    x += chosen;
  }
  x = x + at + carried + *from % 7;
  out[GLOBAL_ID] = x;
}

__global__ void no_thread_divides_by_zero(const int *in, int *out, int n) {
  int none = n < 0;
  out[GLOBAL_ID] = none ? 1 : 2;
  __syncthreads();
  if ((in[GLOBAL_ID] & 1) >= none) return;
  int share = 700 / none, rest = n % (none * 3);
  __syncthreads();
  out[GLOBAL_ID] = share + rest;
}
