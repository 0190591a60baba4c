/* Threads that wait for each other in loops. The host's reference cannot run these, so each has its
 * answer here. */
#include "../suite/fixtures.h"

static const char WAITS[] =
    "__global__ void for_a_later_warp(int *out) {\n"
    "  __shared__ int is_ready;\n"
    "  if (threadIdx.x == 0) is_ready = 0;\n"
    "  __syncthreads();\n"
    "  if (threadIdx.x == 32) atomicExch(&is_ready, 7);\n"
    "  if (threadIdx.x == 0) while (!(*out = atomicAdd(&is_ready, 0))) {}\n"
    "}\n"
    /* Each thread waits for the next, so they finish in the order that no CPU starts them in. */
    "__device__ void await(volatile int *turn, int mine) { while (*turn != mine) {} }\n"
    "__global__ void for_the_next_lane(int *out) {\n"
    "  await(out, blockDim.x - 1 - threadIdx.x);\n"
    "  __threadfence();\n"
    "  atomicAdd(out, 1);\n"
    "}\n"
    "__global__ void for_a_lock(int *out) {\n"
    "  while (atomicCAS(out + 1, 0, 1)) {}\n"
    "  __threadfence();\n"
    "  *(volatile int *)out = *(volatile int *)out + 1;\n"
    "  __threadfence();\n"
    "  atomicExch(out + 1, 0);\n"
    "}\n"
    "__global__ void for_a_lock_on_shared_memory(int *out) {\n"
    "  __shared__ int lock;\n"
    "  volatile __shared__ int sum;\n"
    "  if (threadIdx.x == 0) lock = sum = 0;\n"
    "  __syncthreads();\n"
    "  retry: if (atomicExch(&lock, 1)) goto retry;\n"
    "  sum += threadIdx.x;\n"
    "  __threadfence_block();\n"
    "  atomicExch(&lock, 0);\n"
    "  __syncthreads();\n"
    "  if (threadIdx.x == 0) *out = sum;\n"
    "}\n"
    "__global__ void for_the_block_before(int *out) {\n"
    "  __shared__ int ticket;\n"
    "  if (threadIdx.x == 0) ticket = atomicAdd(out + 1, 1);\n"
    "  __syncthreads();\n"
    "  if (threadIdx.x == 0) while (atomicAdd(out, 0) != ticket) {}\n"
    "  __syncthreads();\n"
    "  if (threadIdx.x == 0) atomicAdd(out, 1);\n"
    "}\n"
    "__global__ void for_every_block(int *out) {\n"
    "  atomicAdd(out, 1);\n"
    "  while (atomicAdd(out, 0) < gridDim.x * blockDim.x) {}\n"
    "}\n"
    "__global__ void for_a_busy_warp(int *out) {\n"
    "  if (threadIdx.x < 32) { while (!atomicAdd(out, 0)) {} return; }\n"
    "  int value = threadIdx.x;\n"
    "  for (int i = 0; i < 1001; i++) value = __shfl_xor_sync(~0u, value, 1);\n"
    "  if (threadIdx.x == 32) atomicExch(out, value);\n"
    "}\n";

static int result_in(const char *name, size_t blocks, size_t threads) {
  /* Oclgrind takes every lock for a race. */
  skip_unless(!on_simulator(), "a real driver");
  dlgpu_mem out = device_zeros(2 * sizeof(int));
  dlgpu_kernel *kernel = kernel_of(build((dlgpu_source){.name = "waits.cu", .text = WAITS}), name);
  assert_ok(DLGPU_LAUNCH(stream, kernel, dlgpu_grid(blocks, 1, 1, threads, 1, 1), out));
  return *(int *)download(out);
}

TEST(a_thread_waits_for_another_of_its_block) {
  assert_int_equal(result_in("for_a_later_warp", 1, 64), 7);
  assert_int_equal(result_in("for_the_next_lane", 1, 40), 40);
}

TEST(a_wait_is_not_given_up_while_another_warp_works) {
  assert_int_equal(result_in("for_a_busy_warp", 1, 64), 33);
}

TEST(locks_let_every_thread_through) {
  assert_int_equal(result_in("for_a_lock", 6, 64), 6 * 64);
  assert_int_equal(result_in("for_a_lock_on_shared_memory", 1, 40), 39 * 40 / 2);
}

TEST(a_block_waits_for_one_that_has_started) {
  assert_int_equal(result_in("for_the_block_before", 40, 32), 40);
}

/* CUDA does not promise that all blocks run at once either, and a GPU would not say so. */
TEST(a_wait_for_a_block_that_cannot_start_is_given_up) {
  skip_unless(!on_gpu() && !on_simulator(), "a CPU");
  dlgpu_context *doomed = new_context();
  dlgpu_program *program = build_in(doomed, (dlgpu_source){.name = "waits.cu", .text = WAITS});
  dlgpu_stream *queue = dlgpu_context_stream(doomed);
  dlgpu_mem out = allocate(doomed, sizeof(int));
  assert_ok(dlgpu_memset(queue, out, 0, sizeof(int)));
  assert_ok(DLGPU_LAUNCH(queue, kernel_of(program, "for_every_block"),
                         dlgpu_grid(100000, 1, 1, 1, 1, 1), out));
  assert_fails(dlgpu_stream_synchronize(queue), DLGPU_ERR_DEVICE_LOST,
               "waits.cu:43: this loop waits for another thread");
}
