/* Which part of a bundle reaches a CUDA driver, and with what arguments. The stored bundles came
 * from NVRTC 11.8, with PTX for compute_50 and a cubin for sm_90. */
#include "harness.h"

extern const char portable_v1[];
extern const unsigned portable_v1_size;

enum { INVALID_IMAGE = 200, OUT_OF_MEMORY = 2 };

static const char *taken = "";
static dlgpu_program *program;

static void note_part(dlgpu_log_level level, const char *message, void *user) {
  (void)level, (void)user;
  if (strstr(message, "is loaded") || strstr(message, "compiling")) taken = text_of("%s", message);
}

static void open_without_nvrtc(void) {
  setenv("DLGPU_NVRTC_LIBRARY", scratch("absent"), 1);
  open_device();
}

static dlgpu_status load_stored(void) {
  setenv("DLGPU_LOG", "info", 1);
  dlgpu_set_logger(note_part, NULL);
  return dlgpu_program_load(context, portable_v1, portable_v1_size, &program);
}

/* The kernel keeps the program. */
static dlgpu_kernel *take_kernel(const char *name) {
  dlgpu_kernel *kernel = new_kernel(program, name);
  dlgpu_program_destroy(program);
  return kernel;
}

typedef struct machine {
  int capability, version;
  const char *part;
} machine;

static void check_choice(const void *row) {
  const machine *given = row;
  fake->devices[0].capability = given->capability;
  fake->version = given->version;
  open_without_nvrtc();
  assert_ok(load_stored());
  assert_says(taken, given->part);
  assert_int_equal(dlgpu_kernel_describe(take_kernel("reverse"))->required_block[0], 4);
}

TEST(a_cubin_comes_before_ptx) {
  static const machine MACHINES[] = {{90, 13000, "sm_90"},
                                     {90, 11000, "sm_90"},
                                     {86, 11080, "compute_50"},
                                     {120, 13000, "compute_50"}};
  for (size_t i = 0; i < COUNT(MACHINES); i++)
    in_child(check_choice, &MACHINES[i]);
}

TEST(a_refused_cubin_gives_way_to_ptx) {
  fake->devices[0].capability = 90;
  open_without_nvrtc();
  fake_fail(fake, (fake_fault){.call = "cuModuleLoadDataEx", .code = INVALID_IMAGE});
  assert_ok(load_stored());
  assert_says(taken, "compute_50");
  assert_string_equal(dlgpu_last_error(), "");
  take_kernel("scale");
}

TEST(refused_ptx_gives_way_to_source) {
  use_real_nvrtc();
  fake->version = 99000;
  open_device();
  fake_fail(fake, (fake_fault){.call = "cuModuleLoadDataEx", .code = INVALID_IMAGE});
  assert_ok(load_stored());
  assert_says(taken, "compiling portable.cl");
  take_kernel("scale");
}

TEST(running_out_of_memory_is_not_a_refusal) {
  open_without_nvrtc();
  fake_fail(fake,
            (fake_fault){.call = "cuModuleLoadDataEx", .code = OUT_OF_MEMORY, .lasting = true});
  assert_int_equal(load_stored(), DLGPU_ERR_OUT_OF_MEMORY);
}

TEST(an_old_driver_is_told_what_would_do) {
  fake->version = 11040;
  open_without_nvrtc();
  assert_status(load_stored(), DLGPU_ERR_UNSUPPORTED, "compute_50 needs a driver for CUDA 11.8");
  assert_error_says("NVRTC 11.4 or older");
  assert_error_says("sm_90 is not for sm_80");
  assert_error_says("no compiler");
}

TEST(a_cubin_from_a_later_major_version_never_reaches_the_driver) {
  use_real_nvrtc();
  dlgpu_binary *binary;
  assert_ok(
      dlgpu_compile(&(dlgpu_source){.text = "__global__ void k() {}"}, "bundle:sm_80", &binary));
  int major = dlgpu_binary_part(binary, 1)->driver_major;
  if (major <= 11) skip_test("no driver is older than this NVRTC");
  fake->version = 11080;
  open_device();
  size_t size, loads = fake_calls(fake, "cuModuleLoadDataEx");
  const void *data = dlgpu_binary_data(binary, &size);
  assert_status(dlgpu_program_load(context, data, size, &program), DLGPU_ERR_UNSUPPORTED,
                text_of("sm_80 needs a driver for CUDA %d.0 or later", major));
  assert_int_equal(fake_calls(fake, "cuModuleLoadDataEx"), loads + 1); /* for the PTX */
  dlgpu_binary_destroy(binary);
}

TEST(local_offsets_and_the_range_are_as_documented) {
  typedef struct range {
    uint64_t offset[3];
    uint32_t groups[3], rank;
  } range;
  open_without_nvrtc();
  assert_ok(load_stored());
  dlgpu_dims dims = dlgpu_grid(2, 70000, 1, 4, 1, 1);
  dims.offset[1] = 9;
  assert_ok(DLGPU_LAUNCH(stream, take_kernel("reverse"), dims, new_memory(64), dlgpu_arg_local(4),
                         dlgpu_arg_local(16)));
  fake_launch launch = finished_launch();
  assert_argument(launch, 1, uint32_t, 0);
  assert_argument(launch, 2, uint32_t, 128);
  assert_argument(launch, 3, range, {0, 9, 0}, {2, 70000, 1}, dims.rank);
  assert_int_equal(launch.shared_bytes, 128 + 16);
  assert_int_equal(launch.threads[0], 2 * 70000 * 4);
}

TEST(an_export_has_code_for_the_card_and_its_variables) {
  use_real_nvrtc();
  fake->version = 99000;
  open_device();
  dlgpu_source source = {.text = "__device__ int count = 5;\n"
                                 "template <class T> __global__ void add(T by) { count += by; }\n",
                         .instances = (const char *[]){"add<char>", NULL}};
  dlgpu_binary *binary;
  assert_ok(dlgpu_program_export(new_program(source), &binary));
  assert_string_equal(dlgpu_binary_part(binary, 1)->target, "sm_80");
  assert_string_equal(dlgpu_binary_part(binary, 2)->target, "compute_80");
  size_t size;
  const void *data = dlgpu_binary_data(binary, &size);
  assert_ok(dlgpu_program_load(context, data, size, &program));
  dlgpu_binary_destroy(binary);
  dlgpu_mem count;
  assert_ok(dlgpu_program_global(program, "count", &count));
  assert_int_equal(read_word(stream, count), 5);
  assert_status(DLGPU_LAUNCH(stream, take_kernel("add<char>"), dlgpu_cover(1, 1, 1), 300),
                DLGPU_ERR_INVALID, "range");
}

TEST(a_program_from_bare_ptx_is_not_exported) {
  open_without_nvrtc();
  dlgpu_binary *binary;
  assert_ok(dlgpu_program_load(context, KNOWN_KERNELS_PTX, strlen(KNOWN_KERNELS_PTX), &program));
  assert_status(dlgpu_program_export(program, &binary), DLGPU_ERR_UNSUPPORTED, "keep that file");
  dlgpu_program_destroy(program);
}

TEST(every_array_kernel_loads_on_an_old_card_with_the_oldest_driver_alone) {
  fake->devices[0].capability = 50;
  fake->version = 11000;
  open_without_nvrtc();
  dlgpu_mem mem = new_memory(1024);
  for (dlgpu_type type = DLGPU_I8; type <= DLGPU_F64; type++) {
    dlgpu_array array = {mem, type, 100};
    uint64_t sum;
    assert_ok(dlgpu_array_fill(stream, array, dlgpu_arg_int(1)));
    assert_ok(dlgpu_array_sum(stream, array, &sum));
    assert_argument(finished_launch(), 0, uint64_t, 100);
    for (int stride = 1; stride <= 2 && type >= DLGPU_F32; stride++) {
      assert_ok(dlgpu_array_axpy(stream, 10, 0.5, array, -stride, array, -1));
      assert_int_equal(finished_launch().count, stride == 1 ? 4 : 6);
    }
  }
  assert_argument(finished_launch(), 1, double, 0.5);
  assert_argument(finished_launch(), 3, int64_t, -2);
  dlgpu_array askew = {dlgpu_slice(mem, 4, 80), DLGPU_F64, 10};
  assert_status(dlgpu_array_axpy(stream, 10, 1, askew, 1, askew, 1), DLGPU_ERR_INVALID,
                "alignment");
}

TEST(every_product_kernel_loads_with_the_oldest_driver_alone) {
  static const struct {
    dlgpu_type type;
    size_t side, batch;
  } PRODUCTS[] = {{DLGPU_F32, 128, 200}, {DLGPU_F32, 8, 1}, {DLGPU_F64, 8, 1}, {DLGPU_BF16, 8, 1}};
  fake->devices[0].capability = 50;
  fake->version = 11000;
  open_without_nvrtc();
  dlgpu_mem factors = new_memory(MIB), results = new_memory(16 * MIB);
  for (size_t i = 0; i < 2 * COUNT(PRODUCTS); i++) {
    size_t side = PRODUCTS[i / 2].side;
    dlgpu_gemm_shape shape = {side, i % 2 ? 1 : side, 5, PRODUCTS[i / 2].batch, DLGPU_GEMM_OWN,
                              {0}};
    dlgpu_matrix a = {factors, .type = PRODUCTS[i / 2].type};
    assert_ok(dlgpu_gemm(stream, shape, 0.5, a, a, 0,
                         (dlgpu_matrix){results, a.type, .batch_stride = side * side}));
    assert_says(finished_launch().kernel, i % 2 ? "gemm_thin" : "gemm_tiled");
    assert_argument(finished_launch(), 2, uint64_t, 5);
  }
  assert_argument(finished_launch(), 4, float, 0.5F);
}

TEST(array_kernels_are_compiled_for_a_driver_that_takes_no_ptx) {
  enum { JIT_COMPILER_NOT_FOUND = 221 };
  use_real_nvrtc();
  fake->version = 99000;
  open_device();
  fake_fail(fake, (fake_fault){.call = "cuModuleLoadDataEx", .code = JIT_COMPILER_NOT_FOUND});
  dlgpu_array array = {new_memory(64), DLGPU_F32, 16};
  assert_ok(dlgpu_array_axpy(stream, 16, 2, array, 1, array, 1));
  assert_argument(finished_launch(), 1, float, 2);
  assert_int_equal(fake_faults_met(fake), 1);
  assert_string_equal(dlgpu_last_error(), "");
}
