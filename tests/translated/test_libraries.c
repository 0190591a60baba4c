/* Our versions of CUDA's device libraries. On CUDA the same tests run on NVIDIA's own. */
#include "../suite/fixtures.h"
#include "../suite/host.h"

extern const char small_floats[], collectives[];

static void check_small_float(const char *option, uint32_t added_up) {
  enum { LINES = 128, VALUES = 65536, BLOCK = 64 };
  skip_unless(!on_simulator(), "a faster device");
  dlgpu_program *program = build(
      (dlgpu_source){.name = "small_floats.cu", .text = small_floats, .options = LIST(option)});
  dlgpu_mem sums = device_zeros(LINES * sizeof(uint32_t)),
            wanted = device_zeros(LINES * sizeof(uint32_t));
  dlgpu_mem pair = device_zeros(sizeof(uint32_t));
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(program, "sum_up"),
                         dlgpu_grid(VALUES / BLOCK, 1, 1, BLOCK, 1, 1), sums, wanted));
  assert_ok(
      DLGPU_LAUNCH(stream, kernel_of(program, "add_up"), dlgpu_grid(2, 1, 1, BLOCK, 1, 1), pair));
  const uint32_t *got = download(sums), *expected = download(wanted);
  for (int line = 0; line < LINES; line++)
    if (got[line] != expected[line])
      print_error("small_floats.cu:%d sums up to 0x%08x with %s\n", line, (unsigned)got[line],
                  option);
  assert_memory_equal(got, expected, LINES * sizeof *got);
  assert_values(pair, uint32_t, added_up);
}

TEST(half_precision_gives_the_bits_that_a_gpu_gives) {
  check_small_float("-DBFLOAT=0", 0xdc005800);
}

TEST(bfloat16_gives_the_bits_that_a_gpu_gives) {
  skip_unless(!on_llvmpipe(), "a device whose fma keeps denormals");
  check_small_float("-DBFLOAT=1", 0xc3804300);
}

TEST(cub_reduces_scans_and_moves) {
  static const struct {
    const char *name;
    size_t x, y;
  } KERNELS[] = {{"in_warps<32>", 64, 1},
                 {"in_warps<8>", 64, 1},
                 {"in_blocks<128, 1>", 128, 1},
                 {"in_blocks<10, 7>", 10, 7},
                 {"moving", 64, 1}};
  dlgpu_program *program = build((dlgpu_source){
      .name = "collectives.cu",
      .text = collectives,
      .instances = LIST(KERNELS[0].name, KERNELS[1].name, KERNELS[2].name, KERNELS[3].name)});
  dlgpu_mem failed_line = device_zeros(sizeof(int));
  for (size_t i = 0; i < COUNT(KERNELS); i++) {
    assert_ok(DLGPU_LAUNCH(stream, kernel_of(program, KERNELS[i].name),
                           dlgpu_grid(1, 1, 1, KERNELS[i].x, KERNELS[i].y, 1), failed_line));
    assert_values(failed_line, int, 0);
  }
}
