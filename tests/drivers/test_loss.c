/* After a kernel's fault, only releasing still works. */
#include "harness.h"

#include <stdatomic.h>

static void queue_fault(void) {
  assert_ok(DLGPU_LAUNCH(stream, fault_kernel, dlgpu_cover(1, 1, 1)));
}

static void check_lost(dlgpu_status status) {
  assert_status(status, DLGPU_ERR_DEVICE_LOST, "");
}

TEST_EACH_DRIVER(a_loss_lasts_and_everything_is_still_released) {
  open_device();
  dlgpu_stream *other = new_stream(), *unmade;
  dlgpu_mem words = new_memory(64), pooled, pinned, managed;
  dlgpu_event *event;
  void *host;
  assert_ok(dlgpu_malloc_pinned(context, 64, &pinned, &host));
  assert_ok(dlgpu_malloc_managed(context, 64, &managed, &host));
  assert_ok(dlgpu_malloc(context, 64, &pooled));
  assert_ok(queue_fill(other, pooled, 1));
  assert_ok(dlgpu_free(pooled));
  queue_fault();
  assert_ok(queue_fill(stream, managed, 1));
  assert_ok(dlgpu_event_record(stream, 0, &event));

  check_lost(dlgpu_stream_synchronize(stream));
  assert_int_equal(dlgpu_last_native_error(), ON_CUDA ? 700 : -9999);
  check_lost(dlgpu_event_synchronize(event));
  check_lost(dlgpu_context_synchronize(context));
  check_lost(queue_fill(other, words, 1));
  check_lost(queue_add(other, words, words, 1));
  check_lost(dlgpu_malloc(context, 64, &pooled));
  check_lost(dlgpu_stream_create(context, 0, &unmade));
  assert_ok(dlgpu_free(pinned));
  assert_ok(dlgpu_free(managed));
  dlgpu_event_destroy(event);
}

TEST(the_first_error_is_remembered_when_the_driver_moves_on) {
  open_device();
  dlgpu_mem words = new_memory(64);
  fake_fail(fake, (fake_fault){.call = "cuMemsetD32Async", .code = 719});
  check_lost(queue_fill(stream, words, 0x01020304));
  check_lost(queue_fill(stream, words, 0x01020304));
  assert_error_says("CUDA_ERROR_LAUNCH_FAILED");
}

TEST(a_launch_that_is_out_of_resources_is_no_loss) {
  open_device();
  dlgpu_mem words = new_memory(64);
  assert_ok(queue_fill(stream, words, 1));
  fake_fail(fake, (fake_fault){.call = "cuLaunchKernel", .code = 701});
  assert_status(queue_add(stream, words, words, 10), DLGPU_ERR_LIMIT, "OUT_OF_RESOURCES");
  assert_ok(queue_add(stream, words, words, 1));
  assert_int_equal(read_word(stream, words), 2);
}

TEST_EACH_DRIVER(another_device_goes_on) {
  fake->devices[fake->device_count++] = (fake_device){.name = "Sound", .card = 0x33};
  open_device();
  dlgpu_context *sound;
  dlgpu_mem words;
  assert_ok(dlgpu_context_create("name=Sound", &sound));
  queue_fault();
  check_lost(dlgpu_stream_synchronize(stream));
  assert_ok(dlgpu_malloc(sound, 64, &words));
  assert_ok(queue_fill(dlgpu_context_stream(sound), words, 7));
  assert_int_equal(read_word(dlgpu_context_stream(sound), words), 7);
  assert_ok(dlgpu_free(words));
  dlgpu_context_destroy(sound);
}

static void count_call(dlgpu_status result, void *calls) {
  check_lost(result);
  assert_string_not_equal(dlgpu_last_error(), "");
  ++*(atomic_int *)calls;
}

TEST_EACH_DRIVER(each_accepted_callback_runs_exactly_once) {
  enum { CALLBACKS = 20 };
  static atomic_int calls[CALLBACKS];
  bool accepted[CALLBACKS];
  open_device();
  queue_fault();
  /* The first one's wait sets off the fault, which the others race with. */
  for (size_t i = 0; i < CALLBACKS; i++)
    accepted[i] = dlgpu_stream_callback(stream, count_call, &calls[i]) == DLGPU_OK;
  assert_true(accepted[0]);
  close_device();
  dlgpu_shutdown();
  for (size_t i = 0; i < CALLBACKS; i++)
    assert_int_equal(calls[i], accepted[i]);
}
