/* Living in somebody else's process. */
#include "foreign.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>

static CUcontext current_context(void) {
  CUcontext current;
  assert_success(CUDA(cuCtxGetCurrent)(&current));
  return current;
}

static void *do_some_work(void *unused) {
  dlgpu_mem words;
  dlgpu_event *event;
  assert_ok(dlgpu_malloc(context, 256, &words));
  assert_ok(queue_fill(stream, words, 1));
  assert_ok(queue_add(stream, words, words, 2));
  assert_ok(dlgpu_event_record(stream, 0, &event));
  assert_ok(dlgpu_event_synchronize(event));
  dlgpu_event_destroy(event);
  assert_int_equal(read_word(stream, words), 3);
  assert_ok(dlgpu_free(words));
  return unused;
}

TEST(the_caller_s_cuda_context_is_left_as_found) {
  fake_cuda.devices[fake_cuda.device_count++] = (fake_device){.name = "Theirs", .card = 0x33};
  CUcontext theirs;
  assert_success(CUDA(cuInit)(0));
  assert_success(CUDA(cuDevicePrimaryCtxRetain)(&theirs, 1));
  assert_success(CUDA(cuCtxPushCurrent_v2)(theirs));
  open_device();
  do_some_work(NULL);
  fake_fail(fake, (fake_fault){.call = "cuStreamSynchronize", .code = 999});
  assert_ok(queue_fill(stream, new_memory(4), 0));
  assert_status(dlgpu_stream_synchronize(stream), DLGPU_ERR_DRIVER, "");
  assert_false(dlgpu_context_is_current(context));
  close_device();
  assert_ptr_equal(current_context(), theirs);
  assert_success(CUDA(cuCtxPopCurrent_v2)(&theirs));
  assert_null(current_context());
  assert_success(CUDA(cuDevicePrimaryCtxRelease_v2)(1));
}

TEST(any_thread_may_call_with_no_context_current) {
  open_device();
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, do_some_work, NULL), 0);
  pthread_join(thread, NULL);
  assert_null(current_context());
}

TEST(the_primary_context_is_shared_and_others_work_is_not_waited_for) {
  open_device();
  CUcontext primary;
  CUdeviceptr theirs;
  assert_success(CUDA(cuDevicePrimaryCtxRetain)(&primary, 0));
  assert_ptr_equal(dlgpu_context_native(context), primary);
  assert_success(CUDA(cuCtxPushCurrent_v2)(primary));
  assert_success(CUDA(cuMemAlloc_v2)(&theirs, 4));
  assert_success(CUDA(cuMemsetD32Async)(theirs, 1, 1, NULL));
  do_some_work(NULL);
  assert_ok(dlgpu_context_synchronize(context));
  close_device();
  assert_int_equal(fake_pending(fake), 1);
  assert_success(CUDA(cuStreamSynchronize)(NULL));
  assert_success(CUDA(cuMemFree_v2)(theirs));
  assert_success(CUDA(cuDevicePrimaryCtxRelease_v2)(0));
}

static void expect_current(dlgpu_status result, void *calls) {
  assert_int_equal(result, DLGPU_OK);
  assert_true(dlgpu_context_is_current(context));
  do_some_work(NULL);
  ++*(int *)calls;
}

TEST_EACH_DRIVER(a_callback_has_the_context_current_and_may_call_dlgpu) {
  open_device();
  int calls = 0;
  assert_ok(dlgpu_stream_callback(stream, expect_current, &calls));
  assert_ok(dlgpu_stream_synchronize(stream));
  assert_int_equal(calls, 1);
}

TEST(shutdown_stops_the_profiler) {
  open_device();
  assert_ok(dlgpu_profiler_start(context));
  assert_int_equal(fake_calls(fake, "cuProfilerStart"), 1);
  dlgpu_shutdown();
  assert_int_equal(fake_calls(fake, "cuProfilerStop"), 1);
}

static void our_handler(int number) {
  (void)number;
}

static bool is_handled_by(int number, void (*handler)(int)) {
  struct sigaction action;
  assert_success(sigaction(number, NULL, &action));
  return action.sa_handler == handler;
}

TEST(signal_handlers_are_left_as_found) {
  fake_opencl.takes_signals = true;
  signal(SIGINT, our_handler);
  signal(SIGFPE, our_handler);
  signal(SIGHUP, SIG_IGN);
  signal(SIGTERM, SIG_DFL);
  stack_t before, after;
  assert_success(sigaltstack(NULL, &before));
  assert_true(dlgpu_available("opencl"));
  assert_true(is_handled_by(SIGINT, our_handler));
  assert_true(is_handled_by(SIGHUP, SIG_IGN));
  assert_true(is_handled_by(SIGTERM, SIG_DFL));
  assert_true(is_handled_by(SIGFPE, our_handler));
  assert_success(sigaltstack(NULL, &after));
  assert_ptr_equal(after.ss_sp, before.ss_sp);
  assert_int_equal(after.ss_flags, before.ss_flags);
}

TEST_EACH_DRIVER(closing_the_library_unloads_no_started_driver) {
  const char *path = built("../../src/libdlgpu.so");
  for (int round = 0; round < 3; round++) {
    void *library = dlopen(path, RTLD_NOW);
    assert_true(FUNCTION_OF(path, dlgpu_available)(backend));
    /* Once for each of the two openings above. */
    assert_success(dlclose(library));
    assert_success(dlclose(library));
    assert_true(is_loaded(path) && is_loaded(fake_path(backend)));
  }
  assert_int_equal(fake_calls(fake, ON_CUDA ? "cuInit" : "clGetPlatformIDs"), 1);
}

TEST(a_driver_that_has_shut_down_is_released_in_silence) {
  open_device();
  new_stream();
  new_memory(64);
  static const int DEINITIALIZED = 4;
  fake_fail(fake, (fake_fault){.call = "cuMemFree_v2", .code = DEINITIALIZED, .lasting = true});
  close_device();
  assert_true(fake_faults_met(fake) > 0);
  assert_string_equal(dlgpu_last_error(), "");
}
