// Kernels for test_checks.c. Each runs as 2 blocks of 64 threads, with 128 bytes of dynamic shared
// memory; `a` and `b` are neighbouring slices of 128 zeros, and `n` is 128.
// A comment "! KIND" marks the line that is to be reported, and "! and" the other line of that report.
// Either line of a race may come first. A kernel with no mark is correct.
#define KERNEL(name) extern "C" __global__ void name(int *a, int *b, int n)
#define T threadIdx.x
#define I (blockIdx.x * blockDim.x + threadIdx.x)

struct Pair { int x, y; };
struct Span { int *first; int length; };
struct __attribute__((packed)) Tight { char c; int words[2]; };
__device__ int table[16];
__device__ int *kept;
__constant__ int weights[4] = {1, 2, 3, 4};

// ---- Bounds ----

KERNEL(write_into_the_next_slice) {
  if (I == 127) a[I + 1] = 7; // ! out-of-bounds write
}

KERNEL(read_from_the_slice_before) {
  if (I == 0) a[0] = b[n - 129]; // ! out-of-bounds read
}

KERNEL(unsigned_index_wraps) {
  b[I] = a[I - 1]; // ! out-of-bounds read
}

KERNEL(vector_past_the_end) {
  if (I == 0) ((int4 *)a)[n / 4] = make_int4(7, 7, 7, 7); // ! out-of-bounds write
}

KERNEL(member_past_the_end) {
  if (I == 0) ((Pair *)(a + 127))->y = 7; // ! out-of-bounds write
}

KERNEL(atomic_past_the_end) {
  atomicAdd((float *)a + n, 1.0f); // ! out-of-bounds write
}

KERNEL(write_into_the_next_shared_array) {
  __shared__ int first[32], second[64];
  second[T] = 0;
  __syncthreads();
  first[T] = 1; // ! out-of-bounds write
}

KERNEL(dynamic_shared_is_too_small) {
  extern __shared__ int room[];
  room[T] = 1; // ! out-of-bounds write
}

KERNEL(private_array_overruns) {
  int own[4];
  for (int i = 0; i <= n / 32; i++) own[i] = i; // ! out-of-bounds write
  a[I] = own[1];
}

__device__ int last_of(const int *values, int length) {
  return values[length]; // ! out-of-bounds read
}
KERNEL(private_array_overruns_in_a_function) {
  int own[4] = {n, n, n, n};
  __syncthreads();
  a[I] = last_of(own, 4);
}

KERNEL(pointer_in_a_struct_overruns) {
  Span span = {T % 2 ? a : b, n};
  if (I == 1) span.first[span.length] = 7; // ! out-of-bounds write
}

KERNEL(variable_overruns) {
  a[I] = table[T]; // ! out-of-bounds read
}

KERNEL(constant_overruns) {
  a[I] = weights[T % 5]; // ! out-of-bounds read
}

KERNEL(null_pointer) {
  int *nothing = n > 1000 ? a : nullptr;
  nothing[T] = 1; // ! out-of-bounds write
}

KERNEL(pointers_may_leave_and_come_back) {
  int *end = a + n + 100, *same = b - n;
  end[(int)I - n - 100] = same == a && (size_t)b - (size_t)a == 512 ? 0 : a[1000];
}

KERNEL(a_punned_pointer_is_plain) {
  int *own = a + I;
  if (*(size_t *)&own != (size_t)own) *(int *)(size_t)(n - 128) = 1;
  if (n < 0) printf("%s %p\n", "never", own);
}

KERNEL(a_stored_pointer_is_plain) {
  if (I == 0) kept = b, *(Span *)a = Span{b, n};
  if (I == 0 && (*(size_t *)a != (size_t)b || *kept)) a[1000] = 1;
}

// ---- Alignment ----

KERNEL(misaligned_vector) {
  if (I == 0) b[0] = (*(int4 *)(a + 1)).w; // ! misaligned read
}

KERNEL(misaligned_word) {
  if (I == 0) *(int *)((char *)a + n / 64) = 7; // ! misaligned write
}

KERNEL(misaligned_double_in_shared_memory) {
  extern __shared__ int room[];
  if (T == 0) *(double *)(room + n / 128) = 1; // ! misaligned write
}

KERNEL(misaligned_atomic) {
  atomicAdd((unsigned long long *)(a + 1), 1); // ! misaligned write
}

KERNEL(packed_members_may_lie_anywhere) {
  if (T == 0) ((Tight *)a)[blockIdx.x].words[n / 128] = 0;
}

// ---- Races in shared memory ----

KERNEL(barrier_is_missing_after_a_write) {
  __shared__ int s[64];
  s[T] = T; // ! race in shared memory
  a[I] = s[63 - T]; // ! and
}

KERNEL(barrier_is_missing_before_a_write) {
  __shared__ int s[64];
  s[T] = T;
  __syncthreads();
  int x = s[(T + 1) % 64]; // ! and
  s[T] = x; // ! race in shared memory
}

KERNEL(barrier_is_missing_at_the_end_of_a_round) {
  __shared__ int tile[64];
  for (int round = 0; round < 2; round++) {
    tile[T] = b[round * 64 + T] + round; // ! race in shared memory
    __syncthreads();
    a[I] += tile[63 - T]; // ! and
  }
}

KERNEL(sum_without_atomics) {
  __shared__ int sum;
  if (T == 0) sum = 0;
  __syncthreads();
  sum += T; // ! race in shared memory
}

KERNEL(warp_is_taken_to_run_in_step) {
  __shared__ int s[64];
  s[T] = T;
  __syncthreads();
  if (T < 16) s[T] += s[T + 16]; // ! and
  if (T < 8) s[T] += s[T + 8]; // ! race in shared memory
}

KERNEL(warp_barrier_between_two_warps) {
  __shared__ int s[64];
  s[T] = T; // ! and
  __syncwarp();
  a[I] = s[T ^ 32]; // ! race in shared memory
}

KERNEL(warp_barrier_for_the_other_half) {
  __shared__ int s[64];
  s[T] = T; // ! and
  __syncwarp(T & 16 ? 0xffff0000 : 0xffff);
  a[I] = s[T ^ 16]; // ! race in shared memory
}

KERNEL(counter_is_read_too_soon) {
  __shared__ int count;
  if (T == 0) count = 0;
  __syncthreads();
  if (T) atomicAdd(&count, 1); // ! and
  if (T == 0) a[blockIdx.x] = count; // ! race in shared memory
}

KERNEL(warp_barriers_order_their_lanes) {
  __shared__ int s[64];
  s[T] = T;
  __syncwarp(T & 16 ? 0xffff0000 : 0xffff);
  a[I] = s[T ^ 8];
  __syncwarp();
  s[T ^ 16] = 0;
}

KERNEL(volatile_warps_run_in_step) {
  __shared__ volatile int s[64];
  s[T] = T;
  __syncthreads();
  if (T < 32) s[T] += s[T + 32], s[T] += s[T + 16], s[T] += s[T + 8];
}

KERNEL(bytes_of_one_word_are_apart) {
  __shared__ char s[64];
  s[T] = T;
  ((char *)a)[I] = s[T];
}

// ---- Races in global memory ----

KERNEL(blocks_write_the_same_place) {
  a[T] = I + 1; // ! race in global memory
}

KERNEL(stencil_in_place) {
  int x = I ? a[I - 1] : 0; // ! race in global memory
  a[I] = x + 1; // ! and
}

KERNEL(barrier_is_taken_for_the_grid) {
  a[I] = I + 1; // ! and
  __syncthreads();
  b[I] = a[127 - I]; // ! race in global memory
}

KERNEL(histogram_without_atomics) {
  b[a[I]]++; // ! race in global memory
}

KERNEL(total_is_cleared_meanwhile) {
  if (I == 127) a[0] = 0; // ! race in global memory
  atomicAdd(a, 1); // ! and
}

KERNEL(last_block_has_no_fence) {
  if (T) return;
  b[blockIdx.x] = 5; // ! and
  if (atomicAdd(a, 1) == 1) a[1] = b[0] + b[1]; // ! race in global memory
}

KERNEL(last_block_has_a_fence) {
  if (T) return;
  b[blockIdx.x] = 5;
  __threadfence();
  if (atomicAdd(a, 1) == 1) a[1] = b[0] + b[1];
}

KERNEL(all_raise_one_flag) {
  a[0] = 1;
}

KERNEL(a_swap_is_prepared_by_a_plain_read) {
  int seen = *a, expected;
  do seen = atomicCAS(a, expected = seen, seen + 1); while (seen != expected);
}

KERNEL(a_lock_orders_its_holders) {
  while (atomicCAS(a, 0, 1)) {}
  b[0] += 1;
  __threadfence();
  atomicExch(a, 0);
}

// ---- Shared memory that nothing wrote ----

KERNEL(bins_are_not_cleared) {
  __shared__ int bins[64];
  atomicAdd(&bins[T % 8], 1); // ! uninitialised read
}

KERNEL(half_a_tile_is_filled) {
  __shared__ int tile[64];
  if (T < 32) tile[T] = 1;
  __syncthreads();
  a[I] = tile[T]; // ! uninitialised read
}

KERNEL(only_the_first_block_writes) {
  __shared__ int value;
  if (I == 0) value = 1;
  __syncthreads();
  a[I] = value; // ! uninitialised read
}

KERNEL(padding_may_be_copied) {
  struct Padded { char c; int i; } own;
  __shared__ Padded all[64];
  all[T].c = 1, all[T].i = 2;
  memcpy(&own, &all[T], sizeof own);
  own = all[T];
  a[I] = own.i;
}

// ---- Barriers and shuffles ----

KERNEL(barrier_on_each_side) {
  if (T < 32) {
    __syncthreads(); // ! divergent barrier
    a[I] = 1;
  } else {
    b[I] = 1;
    __syncthreads(); // ! and
  }
}

KERNEL(rounds_differ_between_threads) {
  for (int i = 0; i <= T / 32; i++) __syncthreads(); // ! and
  a[I] = 1;
  __syncthreads(); // ! divergent barrier
}

KERNEL(threads_may_end_before_a_barrier) {
  if (T >= 40) return;
  __syncthreads();
}

KERNEL(mask_lacks_the_caller) {
  a[I] = __shfl_sync(0xffff, n, 0); // ! undefined warp operation
}

KERNEL(mask_names_lanes_that_do_not_come) {
  if (T % 32 < 16) a[I] = __shfl_sync(~0u, n, 0); // ! undefined warp operation
  __syncthreads(); // ! and
}

KERNEL(source_is_outside_the_mask) {
  if (T % 32 < 16) a[I] = __shfl_down_sync(0xffff, n + T, 8); // ! undefined warp operation
}

KERNEL(two_kinds_of_operation_meet) {
  if (T % 2) a[I] = __ballot_sync(~0u, n); // ! undefined warp operation
  else a[I] = __shfl_sync(~0u, n, 0); // ! and
}

KERNEL(shuffles_may_meet_from_two_sides) {
  if (T % 2) a[I] = __shfl_sync(~0u, n, 0);
  else b[I] = __shfl_sync(~0u, n, 1);
}
