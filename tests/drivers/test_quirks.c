/* The remedies for drivers that are not at hand, with the fake playing each. */
#include "core/object/context.h"

#include "foreign.h"

#define AMD "AMD Accelerated Parallel Processing"
#define NVIDIA "NVIDIA CUDA"
#define POCL "Portable Computing Language"

static void play(const char *platform, const char *version) {
  use_opencl();
  fake->platform_name = platform;
  fake->devices[0].driver_version = version;
}

static void check_unknown_driver(const void *platform) {
  play(platform, "1.0");
  open_device();
  assert_memory_equal(&context->driver.device->quirks, &(dlg_quirks){0}, sizeof(dlg_quirks));
}

TEST(an_unknown_driver_has_no_quirks) {
  in_child(check_unknown_driver, "Fake Platform");
  in_child(check_unknown_driver, "A wrapper of " NVIDIA);
}

static void check_clock(const void *version) {
  play("rusticl", version);
  open_device();
  assert_int_equal(context->driver.device->quirks.has_no_clock, !strcmp(version, "23.1.9"));
}

TEST(minor_versions_count) {
  in_child(check_clock, "23.1.9");
  in_child(check_clock, "23.2.0");
  in_child(check_clock, "23.10");
}

TEST(a_wait_does_not_end_early_on_old_rusticl) {
  play("rusticl", "22.3.6");
  fake->finishes_early = true;
  open_device();
  dlgpu_mem words = new_memory(64);
  uint32_t host[16] = {0};
  assert_ok(queue_fill(stream, words, 7));
  assert_ok(dlgpu_memcpy_dtoh_async(stream, host, words, sizeof host));
  assert_ok(dlgpu_stream_synchronize(stream));
  assert_int_equal(host[15], 7);
  assert_int_equal(fake_calls(fake, "clFinish"), 0);
}

static void check_lack_of_memory(const void *platform) {
  play(platform, "25.0");
  open_device();
  dlgpu_mem kept, words = new_memory(64);
  assert_ok(dlgpu_malloc(context, MIB, &kept));
  assert_ok(dlgpu_free(kept));
  size_t buffers = fake_live(fake, FAKE_BUFFER);
  fake_fail(fake, (fake_fault){.call = "clCreateBuffer", .code = CL_OUT_OF_RESOURCES});
  new_memory(8 * MIB);
  assert_int_equal(fake_live(fake, FAKE_BUFFER), buffers);

  uint32_t host[16];
  assert_ok(queue_fill(stream, words, 7));
  fake_fail(fake,
            (fake_fault){"clEnqueueReadBuffer", .code = CL_OUT_OF_RESOURCES, .lasting = true});
  assert_status(dlgpu_memcpy_dtoh(stream, host, words, sizeof host), DLGPU_ERR_OUT_OF_MEMORY, "");
  fake_fail(fake, (fake_fault){0});
  assert_int_equal(read_word(stream, words), 7);
}

TEST(out_of_resources_trims_the_pool_and_loses_no_context) {
  in_child(check_lack_of_memory, "rusticl");
  in_child(check_lack_of_memory, "Intel(R) OpenCL Graphics");
}

TEST(amd_s_true_block_limit_holds_for_a_kernel_that_has_it) {
  play(AMD, "3602.0 (HSA1.1,LC)");
  fake->devices[0].is_amd = true;
  open_device();
  assert_int_equal(dlg_info(context)->max_block_threads, 1024);
  assert_int_equal(dlgpu_kernel_describe(add_kernel)->max_block_threads, 256);
}

TEST(one_card_under_two_drivers_counts_once) {
  use_opencl();
  fake->device_count = 3;
  fake->devices[0] =
      (fake_device){"ROCm's", .card = 0xC3, .is_amd = true, .driver_version = "3602"};
  fake->devices[1] = (fake_device){"Mesa's", .card = 0xC3, .platform = 1};
  fake->devices[2] = (fake_device){"Another", .card = 0x04, .platform = 1};
  fake_cuda.device_count = 0;
  assert_int_equal(dlgpu_device_count("gpu"), 2);
}

static double time_one_fill(void) {
  dlgpu_event *start, *end;
  double milliseconds;
  assert_ok(dlgpu_event_record(stream, 0, &start));
  assert_ok(queue_fill(stream, new_memory(64), 1));
  assert_ok(dlgpu_event_record(stream, 0, &end));
  assert_ok(dlgpu_event_elapsed(start, end, &milliseconds));
  dlgpu_event_destroy(start);
  dlgpu_event_destroy(end);
  return milliseconds;
}

/* The fake's clock moves by 1,000 for each command. */
static void check_time(const void *name) {
  play("Apple", "1.2 1.0");
  fake->devices[0].name = name;
  open_device();
  assert_int_equal((int)(time_one_fill() * 1e6 + 0.5), strcmp(name, "Apple M2") ? 2000 : 83333);
}

TEST(apple_silicon_s_ticks_become_time) {
  in_child(check_time, "Apple M2");
  in_child(check_time, "AMD Radeon Pro 5500M Compute Engine");
}

static void check_fill_event(const void *platform) {
  play(platform, "1.0");
  open_device();
  assert_ok(queue_fill(stream, new_memory(64), 1));
  assert_int_equal(fake_live(fake, FAKE_EVENT), strcmp(platform, NVIDIA) != 0);
}

TEST(a_fill_has_an_event_on_apple_s_driver_and_none_on_nvidia_s) {
  in_child(check_fill_event, "Apple");
  in_child(check_fill_event, NVIDIA);
}

static size_t count_settings(dlgpu_kernel *kernel, dlgpu_arg argument) {
  size_t before = fake_calls(fake, "clSetKernelArg");
  for (int i = 0; i < 3; i++)
    assert_ok(DLGPU_LAUNCH(stream, kernel, dlgpu_cover(1, 1, 1), argument));
  return fake_calls(fake, "clSetKernelArg") - before;
}

TEST(a_handle_is_set_at_each_launch_and_a_number_once) {
  play(NULL, NULL);
  open_device();
  dlgpu_source handle = {.name = "a.cl", .text = "kernel void k(sampler_t sampler) {}"};
  dlgpu_source number = {.name = "b.cl", .text = "kernel void k(ulong number) {}"};
  dlgpu_arg bytes = dlgpu_arg_bytes(&context, sizeof(void *));
  /* The second time, they come from the cache. */
  for (int round = 0; round < 2; round++) {
    assert_int_equal(count_settings(new_kernel(new_program(handle), "k"), bytes), 3);
    assert_int_equal(count_settings(new_kernel(new_program(number), "k"), bytes), 1);
  }
  assert_int_not_equal(fake_calls(fake, "clCreateProgramWithBinary"), 0);
}

typedef struct build_row {
  const char *value;
  bool is_cached;
} build_row;

static void check_cached(const void *argument) {
  const build_row *row = argument;
  play(AMD, "3602.0");
  setenv("AMD_OCL_BUILD_OPTIONS_APPEND", row->value, 1);
  open_device();
  assert_int_equal(fake_calls(fake, "clCreateProgramWithBinary"), row->is_cached);
}

TEST(a_driver_s_variables_are_part_of_the_cache_s_key) {
  static const build_row ROWS[] = {{"-DN=1", false}, {"-DN=2", false},  {"-DN=1", true},
                                   {"", false},      {"-I/tmp", false}, {"-I/tmp", false}};
  setenv("DLGPU_CACHE_DIR", scratch("cache"), 1);
  for (size_t i = 0; i < COUNT(ROWS); i++)
    in_child(check_cached, &ROWS[i]);
}

static dlgpu_status open_with_private_bytes(size_t bytes, dlg_driver_kernel *kernel) {
  dlgpu_program *program =
      new_program((dlgpu_source){.name = "a.cl", .text = "kernel void k(int n) {}"});
  *kernel = (dlg_driver_kernel){.private_bytes = bytes};
  dlgpu_status status = context->backend->kernel_open(
      &context->driver, dlgpu_program_native(program), "k", 1, kernel);
  if (status == DLGPU_OK) context->backend->kernel_close(kernel);
  return status;
}

TEST(a_block_must_fit_the_stack_that_the_driver_s_threads_really_have) {
  play(POCL, "7.1");
  fake->devices[0].type = FAKE_CPU;
  open_device();
  size_t stack = dlg_thread_stack_bytes();
  if (stack > SIZE_MAX / 2) skip_test("the stack has no limit");
  dlg_driver_kernel kernel;
  assert_ok(open_with_private_bytes(16, &kernel));
  assert_int_equal(kernel.max_block_threads, 256);
  assert_ok(open_with_private_bytes(stack / 20, &kernel));
  assert_int_equal(kernel.private_bytes, stack / 20);
  assert_int_equal(kernel.max_block_threads, 16);
  assert_int_equal(kernel.best_block_threads, 16);
  assert_int_equal(open_with_private_bytes(stack, &kernel), DLGPU_ERR_LIMIT);
  assert_says(dlg_cause(), "bytes of private memory");
}

TEST(a_preloaded_opencl_comes_before_the_system_s_loader) {
  if (!is_restarted()) {
    setenv("LD_PRELOAD", fake_path("opencl"), 1);
    setenv("ASAN_OPTIONS", "verify_asan_link_order=0", 1);
    restart(NULL);
  }
  unsetenv("DLGPU_OPENCL_LIBRARY");
  use_opencl();
  open_device();
  assert_string_equal(dlg_info(context)->name, fake->devices[0].name);
}
