/* A failed assert or a trap reaches the host. On CUDA that ends the use of the device for the whole
 * process, so each happens in a child. */
#include "fixtures.h"
#include "host.h"

static const char CHECKED[] = "#include <assert.h>\n"
                              "__device__ int halved(int x) {\n"
                              "  assert(x % 2 == 0);\n"
                              "  return x / 2;\n"
                              "}\n"
                              "__global__ void in_a_function(int *out, int bad) {\n"
                              "  int id = blockIdx.x * blockDim.x + threadIdx.x;\n"
                              "  out[id] = 1 + halved(2 * id + (id == bad));\n"
                              "}\n"
                              "__global__ void before_a_wild_store(int *out, int bad) {\n"
                              "  if (threadIdx.x == bad) __trap();\n"
                              "  out[threadIdx.x == bad ? 1L << 40 : threadIdx.x] = 1;\n"
                              "}\n"
                              "__global__ void before_a_barrier(int *out, int bad) {\n"
                              "  __shared__ long place;\n"
                              "  if (threadIdx.x == 0) place = 1L << 40;\n"
                              "  __syncthreads();\n"
                              "  assert(threadIdx.x != bad);\n"
                              "  if (threadIdx.x == 5) place = 0;\n"
                              "  __syncthreads();\n"
                              "  out[place + threadIdx.x] = 1;\n"
                              "}\n";

enum { BLOCKS = 2, THREADS = 32, NOBODY = -1 };

static dlgpu_mem launch_checked(const char *name, const char *const *options, int bad) {
  dlgpu_program *program =
      build((dlgpu_source){.name = "checked.cu", .text = CHECKED, .options = options});
  dlgpu_mem out = device_zeros(sizeof(int[BLOCKS][THREADS]));
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(program, name), dlgpu_grid(BLOCKS, 1, 1, THREADS, 1, 1),
                         out, bad));
  return out;
}

static void skip_without_cuda_cpp(void) {
  dlgpu_source source = {.name = "empty.cu", .text = "__global__ void empty() {}"};
  skip_unless(try_build(source) == DLGPU_OK, "a compiler for CUDA C++");
}

TEST(checks_that_hold_change_nothing) {
  skip_without_cuda_cpp();
  assert_values(launch_checked("in_a_function", NULL, NOBODY), int, 1, 2, 3);
  assert_values(launch_checked("before_a_wild_store", NULL, NOBODY), int, 1, 1, 1);
}

TEST(ndebug_turns_assert_off) {
  skip_without_cuda_cpp();
  assert_values(launch_checked("in_a_function", LIST("-DNDEBUG"), 1), int, 1, 2, 3);
}

static _Noreturn void expect_failure(const char *name, int bad, bool is_assertion,
                                     const char *words) {
  launch_checked(name, NULL, bad);
  assert_fails(dlgpu_stream_synchronize(stream), DLGPU_ERR_DEVICE_LOST, words);
  assert_int_equal(dlgpu_last_error_is_assertion(), is_assertion);
  assert_fails(dlgpu_context_synchronize(context), DLGPU_ERR_DEVICE_LOST, words);
  assert_int_equal(dlgpu_last_error_is_assertion(), is_assertion);
  assert_invalid(dlgpu_stream_synchronize(NULL), "NULL");
  assert_false(dlgpu_last_error_is_assertion());
  release_test_objects();
  dlgpu_context_destroy(context);
  /* The runner would go on to check that the context still works. */
  puts("1 passed, 0 failed, 0 skipped");
  exit(EXIT_SUCCESS);
}

CHILD(in_a_function) {
  expect_failure(
      "in_a_function", THREADS + 3, true,
      "checked.cu:3: the assertion `x % 2 == 0` failed, in block (1, 0, 0), thread (3, 0, 0)");
}

CHILD(before_a_wild_store) {
  expect_failure("before_a_wild_store", 7, false, "checked.cu:11: the kernel trapped");
}

CHILD(before_a_barrier) {
  expect_failure("before_a_barrier", 5, true,
                 "checked.cu:18: the assertion `threadIdx.x != bad` failed");
}

static void run_failing(const char *child_name) {
  skip_without_cuda_cpp();
  skip_without_faults();
  run_child(child_name, NULL);
}

TEST(the_next_wait_tells_the_file_the_line_and_the_thread) {
  run_failing("kernel_failures/in_a_function");
}

TEST(a_trap_ends_its_thread) {
  run_failing("kernel_failures/before_a_wild_store");
}

TEST(the_block_does_not_go_on_without_the_thread_that_failed) {
  run_failing("kernel_failures/before_a_barrier");
}
