/* What threads do together, which on a CPU they do in loops, whatever the shape of their block. */
#include "../suite/fixtures.h"

static const dlgpu_source SHAPES = {
    .name = "shapes.cu",
    .text = "__device__ int rank() {\n"
            "  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;\n"
            "}\n"
            "__device__ int size() { return blockDim.x * blockDim.y * blockDim.z; }\n"
            "__device__ int start() { return (blockIdx.z * gridDim.x + blockIdx.x) * size(); }\n"
            "__global__ void count(int *out) { out[start() + rank()] = start() + rank(); }\n"
            "__global__ void reverse(int *out) {\n"
            "  extern __shared__ int held[];\n"
            "  int own = held[rank()] = out[start() + rank()];\n"
            "  __syncthreads();\n"
            "  out[start() + rank()] = 3 * held[size() - 1 - rank()] + own;\n"
            "}\n"
            "__global__ void add_rank(int *out) { out[start() + rank()] += rank(); }\n"};

static void check_block(size_t x, size_t y, size_t z) {
  enum { BLOCKS = 4 };
  const char *const steps[] = {"count", "reverse", "add_rank"};
  size_t threads = x * y * z;
  dlgpu_program *program = build(SHAPES);
  skip_unless(dlgpu_kernel_describe(kernel_of(program, "reverse"))->max_block_threads >= threads,
              "blocks of that size");
  dlgpu_mem out = device_zeros(BLOCKS * threads * sizeof(int));
  dlgpu_dims dims = dlgpu_grid(2, 1, 2, x, y, z);
  dims.shared_bytes = threads * sizeof(int);
  for (size_t i = 0; i < COUNT(steps); i++)
    assert_ok(DLGPU_LAUNCH(stream, kernel_of(program, steps[i]), dims, out));
  const int *results = download(out);
  for (size_t i = 0; i < BLOCKS * threads; i++) {
    size_t rank = i % threads, mirror = i - rank + threads - 1 - rank;
    assert_int_equal(results[i], 3 * mirror + i + rank);
  }
}

TEST(kernels_that_wait_and_others_share_their_functions) {
  check_block(1, 1, 1);
  check_block(64, 1, 1);
  check_block(5, 3, 7);
}

TEST(a_block_may_be_as_large_as_on_cuda) {
  check_block(32, 8, 4);
}

TEST(lanes_match_by_every_bit_of_a_key) {
  dlgpu_source source = {.name = "match.cu",
                         .text = "__global__ void k(unsigned *out) {\n"
                                 "  unsigned long long t = threadIdx.x;\n"
                                 "  out[t] = __match_any_sync(~0u, t / 4 << 40 | t % 2);\n"
                                 "  out[32 + t] = __match_any_sync(~0u, t < 8 ? 0.0f : -0.0f);\n"
                                 "}\n"};
  dlgpu_mem out = device_zeros(64 * sizeof(unsigned));
  assert_ok(
      DLGPU_LAUNCH(stream, kernel_of(build(source), "k"), dlgpu_grid(1, 1, 1, 32, 1, 1), out));
  const unsigned *found = download(out);
  for (unsigned t = 0; t < 32; t++) {
    assert_int_equal(found[t], 5U << (t / 4 * 4 + t % 2));
    assert_int_equal(found[32 + t], t < 8 ? 0xffU : ~0xffU);
  }
}
