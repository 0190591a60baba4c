/* Drivers that are missing, broken or old, and how they are found. */
#include "harness.h"

static const dlgpu_backend_info *info_of(const fake_driver *driver) {
  return dlgpu_backend_get(driver == &fake_cuda ? DLGPU_BACKEND_CUDA : DLGPU_BACKEND_OPENCL);
}

static const char *library_variable(void) {
  return ON_CUDA ? "DLGPU_CUDA_LIBRARY" : "DLGPU_OPENCL_LIBRARY";
}

/* The back end under test is unusable for this reason, and the other one still serves. */
static void check_unusable(const char *reason) {
  assert_false(dlgpu_available(backend));
  assert_error_says(reason);
  assert_status(dlgpu_context_create(backend, &context), DLGPU_ERR_UNAVAILABLE, reason);
  assert_false(info_of(fake)->usable);
  assert_says(info_of(fake)->reason, reason);
  assert_int_equal(dlgpu_device_count("gpu"), 1);
}

TEST(nothing_is_loaded_before_it_is_asked_for) {
  assert_string_not_equal(dlgpu_version(), "");
  assert_string_equal(dlgpu_native_error_name(DLGPU_LIB_CUDA, 2), "CUDA_ERROR_OUT_OF_MEMORY");
  dlgpu_shutdown();
  assert_false(is_loaded(fake_path("cuda")));
  assert_false(is_loaded(fake_path("opencl")));
  assert_false(is_loaded(fake_path("nvrtc")));
}

TEST_EACH_DRIVER(a_working_driver_is_described) {
  const dlgpu_backend_info *info = info_of(fake);
  assert_string_equal(info->name, backend);
  assert_true(info->loaded && info->usable);
  assert_string_equal(info->reason, "");
  assert_string_equal(info->library_path, fake_path(backend));
  assert_int_equal(info->version_major * 1000 + info->version_minor * 10, fake->version);

  const dlgpu_device *device;
  assert_ok(dlgpu_device_get(backend, 0, &device));
  assert_string_equal(device->name, fake->devices[0].name);
  assert_string_equal(device->arch, ON_CUDA ? "sm_80" : "OpenCL 1.2");
  assert_says(device->pci_address, text_of(":%02x:", fake->devices[0].card));
  assert_int_equal(device->total_memory, 1024 * MIB);
  assert_int_equal(device->clock_mhz, 1500);
  assert_int_equal(device->default_shared_bytes, FAKE_SHARED_BYTES);
  assert_true(device->has_compiler && device->has_fp64 && !device->is_integrated);
}

TEST(with_no_driver_at_all_each_back_end_says_what_it_tried) {
  setenv("DLGPU_CUDA_LIBRARY", scratch("libcuda.so.1"), 1);
  setenv("DLGPU_OPENCL_LIBRARY", scratch("libOpenCL.so.1"), 1);
  assert_false(dlgpu_available(NULL));
  assert_status(dlgpu_context_create(NULL, &context), DLGPU_ERR_UNAVAILABLE, "");
  assert_null(context);
  assert_error_says(scratch("libcuda.so.1"));
  assert_error_says(scratch("libOpenCL.so.1"));
  assert_false(info_of(&fake_cuda)->loaded || info_of(&fake_opencl)->loaded);
  char report[4096];
  dlgpu_describe(NULL, report, sizeof report);
  assert_says(report, "DLGPU_CUDA_LIBRARY");
}

TEST_EACH_DRIVER(a_file_that_is_no_library_is_named) {
  FILE *file = fopen(scratch("text.so"), "w");
  assert_non_null(file);
  fclose(file);
  setenv(library_variable(), scratch("text.so"), 1);
  check_unusable("text.so");
}

TEST(a_stub_is_recognized_and_unloaded) {
  fake_fail(&fake_cuda, (fake_fault){.code = 34, .lasting = true});
  check_unusable("stub");
  assert_says(info_of(fake)->reason, fake_path("cuda"));
  assert_int_equal(is_loaded(fake_path("cuda")), ON_MUSL);
}

typedef struct start_up {
  int code;
  const char *name, *hint;
} start_up;

static void check_start_up(const void *row) {
  const start_up *given = row;
  fake_cuda.start_code = given->code;
  assert_false(dlgpu_available("cuda"));
  assert_int_equal(dlgpu_last_native_error(), given->code);
  assert_error_says(given->name);
  assert_error_says(fake_path("cuda"));
  check_unusable(given->hint);
  assert_true(info_of(fake)->loaded);
  assert_true(is_loaded(fake_path("cuda")));
}

TEST(each_start_up_code_has_its_hint) {
  static const start_up ROWS[] = {
      {2, "CUDA_ERROR_OUT_OF_MEMORY", "protect_shadow_gap"},
      {3, "CUDA_ERROR_NOT_INITIALIZED", "fork"},
      {100, "CUDA_ERROR_NO_DEVICE", "CUDA_VISIBLE_DEVICES"},
      {802, "CUDA_ERROR_SYSTEM_NOT_READY", "fabric manager"},
      {803, "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "kernel module"},
      {804, "CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE", "compat"},
      {999, "CUDA_ERROR_UNKNOWN", "nvidia_uvm"},
      {12345, "12345", "nvidia-smi"},
  };
  for (size_t i = 0; i < COUNT(ROWS); i++)
    in_child(check_start_up, &ROWS[i]);
}

static void check_lacking(const void *symbol) {
  fake->missing_symbols = symbol;
  check_unusable(symbol);
  assert_int_equal(fake_calls(fake, NULL), 0);
}

TEST(cuda_is_refused_whole_without_any_required_symbol) {
#define REQUIRED(name, ...) in_child(check_lacking, #name);
#define OPTIONAL(name, ...)
#include "cuda/symbols.h"
#undef REQUIRED
#undef OPTIONAL
}

TEST(opencl_is_refused_whole_without_any_symbol) {
  use_opencl();
#define REQUIRED(name) in_child(check_lacking, #name);
#include "opencl/symbols.h"
#undef REQUIRED
}

TEST(the_oldest_driver_works_without_every_optional_symbol) {
  fake_cuda.version = 11000;
  fake_cuda.missing_symbols = ""
#define REQUIRED(name, ...)
#define OPTIONAL(name, ...) #name " "
#include "cuda/symbols.h"
      ;
  open_device();
  assert_string_equal(dlgpu_context_device(context)->uuid, "");
  assert_true(dlgpu_available(dlgpu_context_device(context)->selector));
  assert_status(dlgpu_profiler_start(context), DLGPU_ERR_UNSUPPORTED, "cuProfilerStart");
  dlgpu_mem words = new_memory(64);
  assert_ok(queue_fill(stream, words, 40));
  assert_ok(queue_add(stream, words, words, 2));
  assert_int_equal(read_word(stream, words), 42);
}

static void check_works_without(const void *symbol) {
  fake_cuda.missing_symbols = symbol;
  open_device();
  dlgpu_mem words = new_memory(64);
  assert_ok(queue_fill(stream, words, 40));
  assert_ok(queue_add(stream, words, words, 2));
  assert_int_equal(read_word(stream, words), 42);
  dlgpu_profiler_start(context); /* if it starts, shutting down must cope with no way to stop */
}

TEST(each_optional_symbol_may_be_missing_by_itself) {
#undef REQUIRED
#undef OPTIONAL
#define REQUIRED(name, ...)
#define OPTIONAL(name, ...) in_child(check_works_without, #name);
#include "cuda/symbols.h"
}

TEST(the_older_uuid_call_stands_in_for_the_newer) {
  fake_cuda.missing_symbols = "cuDeviceGetUuid_v2";
  assert_true(dlgpu_available("cuda:uuid=11111111-1111-1111-1111-111111111111"));
}

TEST_EACH_DRIVER(a_driver_with_no_device_is_loaded_but_not_available) {
  fake->device_count = 0;
  check_unusable(ON_CUDA ? "no NVIDIA GPU" : "no platform");
  assert_true(info_of(fake)->loaded);
}

TEST_EACH_DRIVER(a_broken_card_or_platform_does_not_take_the_others_with_it) {
  fake->devices[1] = (fake_device){.name = "Sound", .card = 0x33, .platform = 1};
  fake->device_count = 2;
  fake_fail(fake, ON_CUDA ? (fake_fault){.call = "cuDeviceGetName", .code = 999}
                          : (fake_fault){.call = "clGetDeviceIDs", .code = -5});
  assert_int_equal(dlgpu_device_count(backend), 1);
  assert_true(dlgpu_available("name=Sound"));
}

TEST(an_empty_platform_is_passed_over) {
  fake_opencl.devices[0].platform = 2;
  assert_int_equal(dlgpu_device_count("opencl"), 1);
}

TEST(opencl_older_than_1_2_is_refused) {
  fake_opencl.version = 1010;
  assert_false(dlgpu_available("opencl"));
  assert_error_says("OpenCL 1.2 is needed");
}

TEST_EACH_DRIVER(the_versioned_name_is_enough) {
#ifdef _WIN32
  skip_test("DLLs have other names, and tests of their own");
#endif
  if (!is_restarted()) {
    const char *others = getenv("LD_LIBRARY_PATH");
    install(fake_path(backend), ON_CUDA ? "lib/libcuda.so.1" : "lib/libOpenCL.so.1");
    setenv("LD_LIBRARY_PATH", text_of("%s:%s", scratch("lib"), others ? others : "/lib"), 1);
    unsetenv(library_variable());
    restart(NULL);
  }
  assert_says(info_of(fake)->library_path, scratch("lib/"));
  assert_true(dlgpu_available(backend));
}
