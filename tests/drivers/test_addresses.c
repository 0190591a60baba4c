/* What an OpenCL driver is told of memory with addresses. Drivers for a CPU would not miss it. */
#include "harness.h"

static void open_with_addresses(void) {
  use_opencl();
  fake->version = 3000;
  assert_ok(dlgpu_context_create(backend, &context));
  stream = dlgpu_context_stream(context);
  assert_ok(dlgpu_context_set(context, DLGPU_OPTION_ADDRESSES, 1));
  add_kernel = new_kernel(new_program((dlgpu_source){.text = KNOWN_KERNELS_OPENCL}), "add");
}

TEST(kernel_is_told_of_all_memory_whenever_that_changes) {
  enum { ANCHOR = 1 };
  open_with_addresses();
  dlgpu_mem words = new_memory(64), other;
  uint64_t address;
  assert_ok(dlgpu_malloc(context, 64, &other));
  assert_ok(dlgpu_mem_address(other, &address));
  assert_ok(queue_add(stream, words, words, 1));
  assert_ok(queue_add(stream, words, words, 1));
  assert_int_equal(fake_calls(fake, "clSetKernelExecInfo"), 1);
  assert_ok(dlgpu_free(other));
  assert_int_equal(fake_last_launch(fake).reach, ANCHOR + 2);
  assert_ok(queue_add(stream, words, words, 1));
  assert_int_equal(finished_launch().reach, ANCHOR + 1);
}

TEST(memory_that_no_kernel_was_given_outlasts_those_that_were_told_of_it) {
  open_with_addresses();
  dlgpu_mem words = new_memory(64), unused;
  assert_ok(dlgpu_malloc(context, 64, &unused));
  assert_ok(queue_add(new_stream(), words, words, 1));
  assert_ok(dlgpu_free(unused));
  assert_int_not_equal(fake_pending(fake), 0);
  assert_ok(dlgpu_memory_trim(context));
  assert_int_equal(fake_pending(fake), 0);
}

TEST(all_managed_memory_goes_to_the_device_and_back) {
  enum { BLOCKS = 7 };
  open_with_addresses();
  dlgpu_mem words = new_memory(64), managed[BLOCKS];
  for (size_t i = 0; i < BLOCKS; i++)
    assert_ok(dlgpu_malloc_managed(context, 64, &managed[i], NULL));
  assert_ok(queue_add(stream, words, words, 1));
  assert_int_equal(fake_calls(fake, "clEnqueueUnmapMemObject"), BLOCKS);
  assert_ok(dlgpu_stream_synchronize(stream));
  assert_int_equal(fake_calls(fake, "clEnqueueMapBuffer"), 2 * BLOCKS);
  for (size_t i = 0; i < BLOCKS; i++)
    assert_ok(dlgpu_free(managed[i]));
}

TEST(none_of_it_is_called_without_the_option) {
  use_opencl();
  fake->version = 3000;
  open_device();
  dlgpu_mem words = new_memory(64);
  assert_ok(queue_add(stream, words, words, 1));
  assert_int_equal(fake_calls(fake, "clSVMAlloc") + fake_calls(fake, "clSetKernelExecInfo"), 0);
}

static void check_refusal(const void *missing) {
  use_opencl();
  fake->missing_symbols = missing;
  fake->version = missing ? 3000 : 1020;
  open_device();
  assert_status(dlgpu_context_set(context, DLGPU_OPTION_ADDRESSES, 1), DLGPU_ERR_UNSUPPORTED,
                "shared virtual memory");
}

TEST(old_driver_or_loader_has_none) {
  in_child(check_refusal, NULL);
  in_child(check_refusal, "clSVMAlloc clSVMFree clSetKernelExecInfo");
}
