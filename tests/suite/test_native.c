/* The drivers' own handles, used with the drivers' own functions, and wrapped again. */
#include "fixtures.h"

#include <stdatomic.h>

/* From the drivers' headers, which the suite does without. */
enum { CU_MAX_THREADS_PER_BLOCK = 1, CU_FUNC_NUM_REGS = 4, CU_STREAM_NON_BLOCKING = 1 };
enum {
  CL_MAX_WORK_GROUP_SIZE = 0x1004,
  CL_KERNEL_NUM_ARGS = 0x1191,
  CL_PROGRAM_CONTEXT = 0x1161,
  CL_READ_WRITE = 1,
  CL_OUT_OF_ORDER = 1
};

#define DRIVER (on_cuda() ? DLGPU_LIB_CUDA : DLGPU_LIB_OPENCL)
#define CALL(...) CALL_NATIVE(DRIVER, __VA_ARGS__)

static void foreign_memset(void *queue, uint64_t handle, uint64_t offset, unsigned char byte,
                           size_t size) {
  if (on_cuda())
    CALL("cuMemsetD8Async", (uint64_t, unsigned char, size_t, void *), handle + offset, byte, size,
         queue);
  else
    CALL("clEnqueueFillBuffer",
         (void *, void *, void *, size_t, size_t, size_t, unsigned, void *, void *), queue,
         (void *)(uintptr_t)handle, &byte, 1, offset, size, 0, NULL, NULL);
}

static void *opencl_queue(uint64_t properties) {
  void *(*create)(void *, void *, uint64_t, int *) =
      (void *(*)(void *, void *, uint64_t, int *))native(DRIVER, "clCreateCommandQueue");
  return create(dlgpu_context_native(context), dlgpu_device_native(device), properties, NULL);
}

static void *foreign_stream(void) {
  void *made = on_cuda() ? NULL : opencl_queue(0);
  if (on_cuda()) CALL("cuStreamCreate", (void **, unsigned), &made, CU_STREAM_NON_BLOCKING);
  assert_non_null(made);
  return made;
}

static void finish_and_release_stream(void *queue) {
  CALL(on_cuda() ? "cuStreamSynchronize" : "clFinish", (void *), queue);
  CALL(on_cuda() ? "cuStreamDestroy_v2" : "clReleaseCommandQueue", (void *), queue);
}

static uint64_t foreign_memory(size_t size) {
  uint64_t address = 0;
  if (on_cuda()) {
    CALL("cuMemAlloc_v2", (uint64_t *, size_t), &address, size);
    return address;
  }
  void *(*create)(void *, uint64_t, size_t, void *, int *) =
      (void *(*)(void *, uint64_t, size_t, void *, int *))native(DRIVER, "clCreateBuffer");
  return (uintptr_t)create(dlgpu_context_native(context), CL_READ_WRITE, size, NULL, NULL);
}

static void release_memory(uint64_t handle) {
  if (on_cuda())
    CALL("cuMemFree_v2", (uint64_t), handle);
  else
    CALL("clReleaseMemObject", (void *), (void *)(uintptr_t)handle);
}

TEST(device_attribute_is_the_drivers) {
  skip_unless(!on_host(), "a driver");
  int threads = 0;
  size_t items = 0;
  assert_ok(on_cuda()
                ? dlgpu_device_attribute(device, CU_MAX_THREADS_PER_BLOCK, &threads, sizeof threads)
                : dlgpu_device_attribute(device, CL_MAX_WORK_GROUP_SIZE, &items, sizeof items));
  assert_int_equal((size_t)threads + items, device->max_block_threads);
  if (on_cuda()) assert_int_equal((uintptr_t)dlgpu_device_native(device), device->ordinal);
}

TEST(unknown_device_attribute_leaves_the_drivers_code) {
  skip_unless(!on_host(), "a driver");
  skip_without_faults();
  int value;
  assert_int_not_equal(dlgpu_device_attribute(device, 999999, &value, sizeof value), DLGPU_OK);
  assert_contains(dlgpu_last_error(), "INVALID_VALUE");
  assert_int_equal(dlgpu_last_native_error(), on_cuda() ? 1 : -30);
}

static void *current_cuda_context(void) {
  void *current = NULL;
  CALL("cuCtxGetCurrent", (void **), &current);
  return current;
}

TEST(push_and_pop_nest) {
  assert_int_equal(dlgpu_context_is_current(context), !on_cuda());
  assert_ok(dlgpu_context_push(context));
  assert_ok(dlgpu_context_push(context));
  assert_ok(dlgpu_context_pop(context));
  queue_add(stream, device_zeros(4), 1);
  assert_true(dlgpu_context_is_current(context));
  if (on_cuda()) assert_ptr_equal(current_cuda_context(), dlgpu_context_native(context));
  assert_ok(dlgpu_context_pop(context));
  assert_int_equal(dlgpu_context_pop(context), on_cuda() ? DLGPU_ERR_INVALID : DLGPU_OK);
}

TEST(cuda_context_is_the_primary_one_and_is_not_left_current) {
  skip_unless(on_cuda(), "CUDA");
  void *primary = NULL;
  CALL("cuDevicePrimaryCtxRetain", (void **, int), &primary, device->ordinal);
  CALL("cuDevicePrimaryCtxRelease_v2", (int), device->ordinal);
  assert_ptr_equal(dlgpu_context_native(context), primary);
  void *before = current_cuda_context();
  queue_add(new_stream(context), device_zeros(4), 1);
  assert_ptr_equal(current_cuda_context(), before);
  assert_ptr_not_equal(before, primary);
}

TEST(program_and_kernel_are_the_drivers) {
  skip_unless(!on_host(), "a driver");
  push_for_this_test();
  dlgpu_program *program = build((dlgpu_source){.text = COMMON_KERNELS});
  dlgpu_kernel *add = kernel_of(program, "add");
  void *owner = NULL;
  int number = 0;
  if (on_cuda()) {
    CALL("cuFuncGetAttribute", (int *, int, void *), &number, CU_FUNC_NUM_REGS,
         dlgpu_kernel_native(add));
    assert_int_equal(number, dlgpu_kernel_describe(add)->registers);
    CALL("cuFuncGetModule", (void **, void *), &owner, dlgpu_kernel_native(add));
    assert_ptr_equal(owner, dlgpu_program_native(program));
    return;
  }
  CALL("clGetKernelInfo", (void *, unsigned, size_t, void *, void *), dlgpu_kernel_native(add),
       CL_KERNEL_NUM_ARGS, sizeof number, &number, NULL);
  assert_int_equal(number, 3);
  CALL("clGetProgramInfo", (void *, unsigned, size_t, void *, void *),
       dlgpu_program_native(program), CL_PROGRAM_CONTEXT, sizeof owner, &owner, NULL);
  assert_ptr_equal(owner, dlgpu_context_native(context));
}

TEST(foreign_work_keeps_its_place_in_our_stream) {
  skip_unless(!on_host(), "a driver");
  push_for_this_test();
  uint64_t handle, offset;
  dlgpu_mem mem = device_zeros(12);
  assert_ok(dlgpu_mem_native(dlgpu_slice(mem, 4, 4), &handle, &offset));
  assert_int_equal(offset, on_cuda() ? 0 : 4);
  queue_late_add(stream, mem, 5);
  foreign_memset(dlgpu_stream_native(stream), handle, offset, 1, 4);
  queue_add(stream, mem, 1);
  assert_values(mem, int, 6, 0x01010102, 6);
}

TEST(exposed_memory_is_not_pooled) {
  uint64_t handle, offset;
  dlgpu_context *fresh = new_context();
  dlgpu_mem mem = allocate(fresh, KIB);
  assert_ok(dlgpu_mem_native(mem, &handle, &offset));
  assert_ok(dlgpu_free(mem));
  assert_int_equal(memory_stat(fresh, DLGPU_MEMORY_POOLED), 0);
}

TEST(managed_memory_has_no_handle_on_opencl) {
  void *host;
  uint64_t handle, offset;
  dlgpu_status status = dlgpu_mem_native(managed(4, &host), &handle, &offset);
  assert_int_equal(status, on_opencl() ? DLGPU_ERR_UNSUPPORTED : DLGPU_OK);
  assert_int_equal(handle, on_opencl() ? 0 : (uintptr_t)host);
}

static void count_release(void *count) {
  atomic_fetch_add((atomic_int *)count, 1);
}

TEST(wrapped_memory_is_released_once_and_left_to_its_owner) {
  skip_unless(!on_host(), "a driver");
  push_for_this_test();
  atomic_int *releases = host_zeros(sizeof *releases);
  uint64_t handle = foreign_memory(12);
  dlgpu_mem whole, part;
  assert_ok(dlgpu_mem_wrap(context, handle, 0, 12, NULL, NULL, &whole));
  assert_ok(dlgpu_mem_wrap(context, handle, 4, 4, count_release, releases, &part));
  assert_ok(dlgpu_memset(stream, whole, 0, 12));
  queue_late_add(stream, part, 7);
  assert_int_equal(*releases, 0);
  assert_ok(dlgpu_free(part));
  assert_values(whole, int, 0, 7, 0);
  assert_ok(dlgpu_free(whole));
  assert_invalid(dlgpu_mem_wrap(context, 0, 0, 4, count_release, releases, &part), NULL);
  assert_invalid(dlgpu_mem_wrap(context, handle, UINT64_MAX, 4, count_release, releases, &part),
                 NULL);
  assert_ok(dlgpu_context_synchronize(context));
  assert_int_equal(*releases, 1);
  release_memory(handle);
}

TEST(wrapped_stream_is_left_to_its_owner) {
  skip_unless(!on_host(), "a driver");
  push_for_this_test();
  uint64_t handle, offset;
  dlgpu_mem mem = device_zeros(8);
  assert_ok(dlgpu_mem_native(mem, &handle, &offset));
  void *queue = foreign_stream();
  dlgpu_stream *wrapped;
  assert_ok(dlgpu_stream_wrap(context, queue, &wrapped));
  assert_ptr_equal(dlgpu_stream_native(wrapped), queue);
  foreign_memset(queue, handle, offset, 1, 8);
  queue_late_add(wrapped, mem, 1);
  dlgpu_stream_destroy(wrapped);
  foreign_memset(queue, handle, offset, 0, 4);
  finish_and_release_stream(queue);
  assert_values(mem, int, 0, 0x01010102);
}

TEST(null_is_the_legacy_stream_on_cuda_alone) {
  skip_unless(!on_host(), "a driver");
  dlgpu_stream *legacy;
  dlgpu_status status = dlgpu_stream_wrap(context, NULL, &legacy);
  assert_int_equal(status, on_cuda() ? DLGPU_OK : DLGPU_ERR_INVALID);
  if (!on_cuda()) return;
  dlgpu_mem mem = device_zeros(4);
  queue_late_add(legacy, mem, 3);
  dlgpu_stream_destroy(legacy);
  assert_values(mem, int, 3);
}

TEST(out_of_order_queue_is_refused) {
  skip_unless(!on_host(), "a driver");
  void *queue = on_cuda() ? NULL : opencl_queue(CL_OUT_OF_ORDER);
  skip_unless(queue != NULL, "an out-of-order OpenCL queue");
  dlgpu_stream *wrapped;
  assert_invalid(dlgpu_stream_wrap(context, queue, &wrapped), "order");
  finish_and_release_stream(queue);
}

TEST(wrapped_event_orders_streams_and_is_left_to_its_owner) {
  skip_unless(!on_host(), "a driver");
  push_for_this_test();
  dlgpu_stream *producer = new_stream(context);
  dlgpu_mem mem = device_zeros(4);
  queue_late_add(producer, mem, 3);
  void *event = dlgpu_event_native(record(producer, 0));
  dlgpu_event *wrapped;
  assert_ok(dlgpu_event_wrap(context, event, &wrapped));
  assert_ptr_equal(dlgpu_event_native(wrapped), event);
  assert_ok(dlgpu_stream_wait(stream, wrapped));
  dlgpu_event_destroy(wrapped);
  assert_values(mem, int, 3);
  if (on_cuda())
    CALL("cuEventSynchronize", (void *), event);
  else
    CALL("clWaitForEvents", (unsigned, void **), 1, &event);
}

static void check_wrapped_context(void *native_context) {
  uint64_t handle, offset;
  dlgpu_mem mem = device_zeros(4), view;
  assert_ok(dlgpu_mem_native(mem, &handle, &offset));
  dlgpu_context *wrapped;
  assert_ok(
      dlgpu_context_wrap(device->backend, native_context, dlgpu_device_native(device), &wrapped));
  assert_ptr_equal(dlgpu_context_native(wrapped), dlgpu_context_native(context));
  assert_string_equal(dlgpu_context_device(wrapped)->name, device->name);
  assert_ok(dlgpu_mem_wrap(wrapped, handle, offset, 4, NULL, NULL, &view));
  assert_ok(dlgpu_memset(dlgpu_context_stream(wrapped), view, 2, 4));
  assert_ok(dlgpu_free(view));
  dlgpu_context_destroy(wrapped);
  assert_values(mem, int, 0x02020202);
}

TEST(wrapped_context_shares_memory_and_is_left_to_its_owner) {
  skip_unless(!on_host(), "a driver");
  check_wrapped_context(dlgpu_context_native(context));
}

TEST(null_context_is_the_current_one_on_cuda_alone) {
  skip_unless(!on_host(), "a driver");
  dlgpu_context *wrapped;
  assert_invalid(dlgpu_context_wrap(device->backend, NULL, NULL, &wrapped), "context");
  assert_invalid(dlgpu_context_wrap((dlgpu_backend)99, NULL, NULL, &wrapped), "99");
  push_for_this_test();
  if (on_cuda()) check_wrapped_context(NULL);
}

TEST(the_host_has_no_handles_but_addresses) {
  skip_unless(on_host(), "the host");
  dlgpu_stream *no_stream;
  dlgpu_event *no_event;
  dlgpu_context *no_context;
  int *own = host_zeros(3 * sizeof *own);
  assert_true(!dlgpu_context_native(context) && !dlgpu_stream_native(stream));
  assert_null(dlgpu_event_native(record(stream, 0)));
  assert_fails(dlgpu_device_attribute(device, 1, own, 4), DLGPU_ERR_UNSUPPORTED, "driver");
  assert_fails(dlgpu_stream_wrap(context, own, &no_stream), DLGPU_ERR_UNSUPPORTED, "driver");
  assert_fails(dlgpu_event_wrap(context, own, &no_event), DLGPU_ERR_UNSUPPORTED, "driver");
  assert_fails(dlgpu_context_wrap(device->backend, own, own, &no_context), DLGPU_ERR_UNSUPPORTED,
               "driver");
  dlgpu_mem wrapped;
  uint64_t address, offset;
  assert_ok(dlgpu_mem_wrap(context, (uintptr_t)own, 4, 4, NULL, NULL, &wrapped));
  assert_ok(dlgpu_mem_native(wrapped, &address, &offset));
  assert_int_equal(address, (uintptr_t)&own[1]);
  queue_add(stream, wrapped, 7);
  assert_ok(dlgpu_stream_synchronize(stream));
  assert_ok(dlgpu_free(wrapped));
  assert_memory_equal(own, ((int[]){0, 7, 0}), 3 * sizeof *own);
}

TEST(profiler_starts_and_stops_around_work) {
  dlgpu_mem mem = device_zeros(4);
  assert_ok(dlgpu_profiler_start(context));
  queue_add(stream, mem, 1);
  assert_ok(dlgpu_profiler_stop(context));
  assert_values(mem, int, 1);
}
