/* Streams and events. */
#include "fixtures.h"

#include <math.h>
#include <sched.h>

/* Queues work that ends, some time from now, by setting the returned int to 1. */
static const int *queue_late_one(dlgpu_stream *on) {
  int *result;
  pinned(sizeof *result, (void **)&result);
  *result = 0;
  dlgpu_mem mem = device_zeros(sizeof(int));
  queue_late_add(on, mem, 1);
  assert_ok(dlgpu_memcpy_dtoh_async(on, result, mem, sizeof *result));
  return result;
}

TEST(work_runs_in_order) {
  dlgpu_stream *urgent;
  assert_ok(dlgpu_stream_create(context, DLGPU_STREAM_HIGH_PRIORITY, &urgent));
  assert_ptr_equal(dlgpu_stream_context(urgent), context);
  dlgpu_mem mem = device_zeros(sizeof(int)), before = device_zeros(sizeof(int));
  queue_late_add(urgent, mem, 1);
  assert_ok(dlgpu_memcpy_dtod(urgent, before, mem, sizeof(int)));
  assert_ok(dlgpu_fill(urgent, mem, &(int){10}, sizeof(int)));
  queue_add(urgent, mem, 2);
  dlgpu_stream_destroy(urgent);
  assert_values(before, int, 1);
  assert_values(mem, int, 12);
}

TEST(synchronize_waits) {
  const int *result = queue_late_one(stream);
  assert_ok(dlgpu_stream_synchronize(stream));
  assert_int_equal(*result, 1);
}

TEST(context_waits_for_every_stream) {
  const int *first = queue_late_one(new_stream(context));
  const int *second = queue_late_one(new_stream(context));
  assert_ok(dlgpu_context_synchronize(context));
  assert_int_equal(*first + *second, 2);
}

static void stop_sleeping(void *sleeper) {
  dlgpu_context_set(sleeper, DLGPU_OPTION_SLEEP_ON_WAIT, 0);
}

TEST(sleeping_waits_wait_too) {
  assert_ok(dlgpu_context_set(at_test_end(stop_sleeping, context), DLGPU_OPTION_SLEEP_ON_WAIT, 1));
  const int *result = queue_late_one(stream);
  assert_ok(dlgpu_stream_synchronize(stream));
  assert_int_equal(*result, 1);
  result = queue_late_one(stream);
  assert_ok(dlgpu_event_synchronize(record(stream, 0)));
  assert_int_equal(*result, 1);
}

TEST(polling_a_stream_needs_no_flush) {
  const int *result = queue_late_one(stream);
  for (bool idle = false; !idle; sched_yield())
    assert_ok(dlgpu_stream_query(stream, &idle));
  assert_int_equal(*result, 1);
}

TEST(polling_an_event_needs_no_flush) {
  const int *result = queue_late_one(stream);
  dlgpu_event *event = record(stream, DLGPU_EVENT_UNTIMED);
  for (bool done = false; !done; sched_yield())
    assert_ok(dlgpu_event_query(event, &done));
  assert_int_equal(*result, 1);
}

TEST(wait_orders_two_streams) {
  dlgpu_stream *producer = new_stream(context);
  dlgpu_mem made = device_zeros(sizeof(int)), taken = device_zeros(sizeof(int));
  queue_late_add(producer, made, 7);
  dlgpu_event *ready;
  assert_ok(dlgpu_event_record(producer, DLGPU_EVENT_UNTIMED, &ready));
  assert_ok(dlgpu_stream_wait(stream, ready));
  dlgpu_event_destroy(ready);
  assert_ok(dlgpu_memcpy_dtod(stream, taken, made, sizeof(int)));
  assert_values(taken, int, 7);
}

TEST(wait_crosses_contexts) {
  dlgpu_stream *foreign = dlgpu_context_stream(new_context());
  const int *result = queue_late_one(stream);
  assert_ok(dlgpu_stream_wait(foreign, record(stream, 0)));
  assert_ok(dlgpu_event_synchronize(record(foreign, 0)));
  assert_int_equal(*result, 1);
}

TEST(null_event_is_done) {
  bool done = false;
  assert_ok(dlgpu_event_query(NULL, &done));
  assert_true(done);
  assert_ok(dlgpu_event_synchronize(NULL));
  assert_ok(dlgpu_stream_wait(stream, NULL));
}

static double elapsed(dlgpu_event *start, dlgpu_event *end) {
  double milliseconds;
  assert_ok(dlgpu_event_elapsed(start, end, &milliseconds));
  return milliseconds;
}

TEST(elapsed_times_add_up) {
  dlgpu_event *start = record(stream, 0);
  keep_busy(stream);
  dlgpu_event *middle = record(stream, 0);
  const int *result = queue_late_one(stream);
  dlgpu_event *end = record(stream, 0);
  double whole = elapsed(start, end);
  assert_int_equal(*result, 1);
  assert_true(elapsed(start, middle) > 0 && elapsed(middle, end) > 0);
  assert_true(fabs(elapsed(start, middle) + elapsed(middle, end) - whole) < 0.01 + whole / 1000);
  assert_true(elapsed(end, end) == 0);
}

TEST(elapsed_needs_timed_events_of_one_context) {
  double milliseconds;
  dlgpu_event *timed = record(stream, 0), *untimed = record(stream, DLGPU_EVENT_UNTIMED);
  dlgpu_event *foreign = record(dlgpu_context_stream(new_context()), 0);
  assert_invalid(dlgpu_event_elapsed(timed, untimed, &milliseconds), "timed");
  assert_invalid(dlgpu_event_elapsed(timed, foreign, &milliseconds), "context");
}

TEST(unknown_flags_are_refused) {
  dlgpu_stream *made;
  dlgpu_event *event;
  assert_invalid(dlgpu_stream_create(context, 64, &made), "flag");
  assert_invalid(dlgpu_event_record(stream, 64, &event), "flag");
}
