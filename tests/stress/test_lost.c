/* A lost device is reported in the same words ever after. */
#include "every_call.h"

#include <stdatomic.h>

static char first_cause[512];
static int first_native;

/* What follows the name of the call. */
static const char *last_cause(void) {
  const char *colon = strchr(dlgpu_last_error(), ':');
  return colon ? colon : "";
}

static void note_first_report(dlgpu_status status) {
  assert_status(status, DLGPU_ERR_DEVICE_LOST, "dlgpu_");
  snprintf(first_cause, sizeof first_cause, "%s", last_cause());
  first_native = dlgpu_last_native_error();
}

static void expect_first_report(const char *call, dlgpu_status status) {
  if (status != DLGPU_ERR_DEVICE_LOST ||
      strncmp(call, dlgpu_last_error(), strcspn(call, "(")) != 0 ||
      strcmp(last_cause(), first_cause) != 0 || dlgpu_last_native_error() != first_native)
    fail_msg("%s gave %s, \"%s\" (%d), after \"%s\" (%d)", call, dlgpu_status_name(status),
             dlgpu_last_error(), dlgpu_last_native_error(), first_cause, first_native);
}

static void expect_in_callback(dlgpu_status result, void *calls) {
  expect_first_report("dlgpu_stream_callback", result);
  ++*(atomic_int *)calls;
}

static void expect_lasting_loss(void) {
  atomic_int calls = 0;
  make_every_call(expect_first_report);
  assert_ok(dlgpu_stream_callback(stream, expect_in_callback, &calls));
  assert_pinned_data_is_intact();
  release_every_object();
  assert_int_equal(calls, 1);
}

TEST_ANYWHERE(every_call_repeats_the_first_report) {
  prepare_every_call();
  queue_loss();
  note_first_report(dlgpu_stream_synchronize(stream));
  expect_lasting_loss();
}

/* After a fault, a driver's later calls fail with other codes, which are not all those of a loss.
 */
TEST_EACH_DRIVER(later_failures_of_the_driver_are_the_same_loss) {
  prepare_every_call();
  queue_loss();
  note_first_report(dlgpu_stream_synchronize(stream));
  fake_fail(fake, (fake_fault){.call = ON_CUDA ? "cuStreamSynchronize" : "clEnqueueMapBuffer",
                               .code = ON_CUDA ? 999 : -59,
                               .lasting = true});
  expect_lasting_loss();
}

static char reports[THREADS][512];

static dlgpu_status work_once(size_t way, dlgpu_stream *own, dlgpu_mem words) {
  uint32_t word;
  dlgpu_status status = queue_add(own, words, words, 1);
  if (status != DLGPU_OK) return status;
  if (way == 0) return dlgpu_stream_synchronize(stream);
  if (way == 1) return dlgpu_context_synchronize(context);
  return way == 2 ? dlgpu_memcpy_dtoh(own, &word, words, sizeof word)
                  : dlgpu_stream_synchronize(own);
}

static dlgpu_stream *streams[THREADS];
static dlgpu_mem blocks[THREADS];

static void work_until_lost(size_t thread) {
  dlgpu_status status = DLGPU_OK;
  for (int turn = 0; status == DLGPU_OK; turn++) {
    if (thread == 0 && turn == 10) queue_loss();
    status = work_once(thread, streams[thread], blocks[thread]);
  }
  /* A driver may refuse a launch in other words before any wait has told of the loss. */
  if (on_real_drivers) status = dlgpu_context_synchronize(context);
  assert_status(status, DLGPU_ERR_DEVICE_LOST, "");
  snprintf(reports[thread], sizeof reports[thread], "%s", last_cause());
}

TEST_ANYWHERE(threads_that_meet_the_loss_together_get_one_report) {
  open_any_device();
  for (size_t i = 0; i < THREADS; i++) {
    streams[i] = new_stream();
    blocks[i] = new_memory(64);
  }
  race(work_until_lost);
  for (size_t i = 1; i < THREADS; i++)
    assert_string_equal(reports[i], reports[0]);
}

TEST_EACH_DRIVER(an_event_of_a_lost_device_does_not_take_another_with_it) {
  fake->devices[fake->device_count++] = (fake_device){.name = "Sound", .card = 0x33};
  open_device();
  dlgpu_context *sound;
  dlgpu_event *event;
  assert_ok(dlgpu_context_create("name=Sound", &sound));
  queue_loss();
  assert_ok(dlgpu_event_record(stream, 0, &event));
  note_first_report(dlgpu_stream_synchronize(stream));
  expect_first_report("dlgpu_stream_wait", dlgpu_stream_wait(dlgpu_context_stream(sound), event));
  assert_ok(dlgpu_context_synchronize(sound));
  dlgpu_event_destroy(event);
  dlgpu_context_destroy(sound);
}
