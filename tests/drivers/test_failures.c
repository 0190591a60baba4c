/* Failures that an OpenCL driver's own waits keep quiet about reach every wait that covers them. */
#include "base/failure.h"
#include "core/wait/wait.h"

#include "harness.h"

#define NVIDIA "NVIDIA CUDA"

static const char KERNELS[] = "kernel void fail(global uint *record) {}\n"
                              "kernel void pass(global uint *record) {}\n"
                              "kernel void drop(void) {}\n";

static dlgpu_program *program;

static void open_platform(const char *name) {
  use_opencl();
  fake->platform_name = name;
  open_device();
  program = new_program((dlgpu_source){.name = "failing.cl", .text = KERNELS});
}

/* The fake runs no translated text, so this stands in for the core. */
static void queue_fallible(dlgpu_stream *on, const char *name) {
  const dlg_backend *driver = context->backend;
  dlg_driver_kernel kernel = {.can_fail = true};
  assert_ok(driver->kernel_open(&context->driver, dlgpu_program_native(program), name, 0, &kernel));
  dlg_launch launch = {.kernel = &kernel, .rank = 1, .groups = {1, 1, 1}, .block = {1, 1, 1}};
  assert_ok(driver->launch(&on->driver, &launch));
  driver->kernel_close(&kernel);
}

static void queue_drop(dlgpu_stream *on) {
  assert_ok(DLGPU_LAUNCH(on, new_kernel(program, "drop"), dlgpu_cover(1, 1, 1)));
}

/* ---- The ways to wait for the default stream ---- */

static dlgpu_status synchronize_stream(void) {
  return dlgpu_stream_synchronize(stream);
}

static dlgpu_status synchronize_context(void) {
  return dlgpu_context_synchronize(context);
}

static dlgpu_status poll(dlgpu_stream *on) {
  dlgpu_status status = DLGPU_OK;
  for (bool idle = false; !idle && status == DLGPU_OK;)
    status = dlgpu_stream_query(on, &idle);
  return status;
}

static dlgpu_status poll_stream(void) {
  return poll(stream);
}

static dlgpu_status synchronize_event(void) {
  dlgpu_event *event;
  assert_ok(dlgpu_event_record(stream, 0, &event));
  dlgpu_status status = dlgpu_event_synchronize(event);
  dlgpu_event_destroy(event);
  return status;
}

static dlgpu_status poll_event(void) {
  dlgpu_event *event;
  assert_ok(dlgpu_event_record(stream, DLGPU_EVENT_UNTIMED, &event));
  dlgpu_status status = DLGPU_OK;
  for (bool done = false; !done && status == DLGPU_OK;)
    status = dlgpu_event_query(event, &done);
  dlgpu_event_destroy(event);
  return status;
}

static dlgpu_status read_memory(void) {
  uint32_t word;
  return dlgpu_memcpy_dtoh(stream, &word, new_memory(sizeof word), sizeof word);
}

static dlgpu_status write_memory(void) {
  uint32_t word = 0;
  return dlgpu_memcpy_htod(stream, new_memory(sizeof word), &word, sizeof word);
}

static dlgpu_stream *follower_of(dlgpu_stream *leader) {
  dlgpu_stream *follower = new_stream();
  dlgpu_event *event;
  assert_ok(dlgpu_event_record(leader, 0, &event));
  assert_ok(dlgpu_stream_wait(follower, event));
  dlgpu_event_destroy(event);
  return follower;
}

static dlgpu_status synchronize_two_streams_on(void) {
  return dlgpu_stream_synchronize(follower_of(follower_of(stream)));
}

static dlgpu_status poll_follower(void) {
  return poll(follower_of(stream));
}

static void keep_result(dlgpu_status result, void *kept) {
  atomic_store((atomic_int *)kept, (int)result);
}

static dlgpu_status call_back(void) {
  static atomic_int result = -1;
  assert_ok(dlgpu_stream_callback(stream, keep_result, &result));
  while (atomic_load(&result) < 0)
    dlg_thread_yield();
  assert_int_equal(dlgpu_stream_synchronize(stream), atomic_load(&result));
  return (dlgpu_status)atomic_load(&result);
}

typedef dlgpu_status (*way)(void);

static void in_each_way(void (*check)(const void *row)) {
  static const way WAYS[] = {synchronize_stream, synchronize_context,
                             poll_stream,        synchronize_event,
                             poll_event,         read_memory,
                             write_memory,       synchronize_two_streams_on,
                             poll_follower,      call_back};
  for (size_t i = 0; i < COUNT(WAYS); i++)
    in_child(check, &WAYS[i]);
}

static void check_kernel_failure(const void *row) {
  open_platform(fake_opencl.platform_name);
  queue_fallible(stream, "pass");
  assert_ok(dlgpu_stream_synchronize(stream));
  queue_fallible(stream, "fail");
  queue_fallible(stream, "pass");
  assert_status((*(const way *)row)(), DLGPU_ERR_DEVICE_LOST, "xxxxxxxx");
  assert_status(dlgpu_context_synchronize(context), DLGPU_ERR_DEVICE_LOST, "xxxxxxxx");
}

TEST(a_kernel_s_failure_reaches_every_wait) {
  in_each_way(check_kernel_failure);
  fake_opencl.platform_name = NVIDIA;
  in_each_way(check_kernel_failure);
}

static void check_no_failure(const void *row) {
  open_platform(NULL);
  queue_fallible(stream, "pass");
  assert_ok((*(const way *)row)());
}

TEST(a_kernel_that_could_have_failed_fails_no_wait) {
  in_each_way(check_no_failure);
}

static void check_dropped_command(const void *row) {
  open_platform(NULL);
  queue_drop(stream);
  assert_status((*(const way *)row)(), DLGPU_ERR_DEVICE_LOST,
                "a queued command failed with CL_OUT_OF_RESOURCES");
}

TEST(a_command_that_the_driver_failed_reaches_every_wait) {
  in_each_way(check_dropped_command);
}

TEST(a_failed_command_is_not_lost_among_thousands) {
  open_platform(NULL);
  dlgpu_mem words = new_memory(64);
  for (int i = 0; i < 5000; i++) {
    if (i == 700) queue_drop(stream);
    assert_ok(queue_fill(stream, words, 1));
  }
  assert_status(dlgpu_stream_synchronize(stream), DLGPU_ERR_DEVICE_LOST, "a queued command");
}

TEST(a_wait_for_an_event_asks_about_no_other_stream) {
  enum { STREAMS = 200 };
  dlgpu_stream *streams[STREAMS];
  dlgpu_event *events[STREAMS];
  open_platform(NULL);
  dlgpu_mem words = new_memory(STREAMS * sizeof(uint32_t));
  for (size_t i = 0; i < STREAMS; i++) {
    assert_ok(dlgpu_stream_create(context, 0, &streams[i]));
    assert_ok(
        queue_fill(streams[i], dlgpu_slice(words, i * sizeof(uint32_t), sizeof(uint32_t)), 1));
    if (i == 0) queue_drop(streams[i]);
    assert_ok(dlgpu_event_record(streams[i], 0, &events[i]));
  }
  for (size_t i = STREAMS - 1; i; i--)
    assert_ok(dlgpu_event_synchronize(events[i]));
  assert_in_range(fake_calls(fake, "clGetEventInfo"), 1, 2 * STREAMS);
  assert_status(dlgpu_event_synchronize(events[0]), DLGPU_ERR_DEVICE_LOST, "a queued command");
  for (size_t i = 0; i < STREAMS; i++) {
    dlgpu_event_destroy(events[i]);
    dlgpu_stream_destroy(streams[i]);
  }
}

TEST(a_record_s_text_need_not_end) {
  dlg_failure_record record = {1, {2, 3, 4}, {5, 6, 7}, ""};
  memset(record.text, 'x', sizeof record.text);
  assert_int_equal(dlg_failure_report(&record), DLGPU_ERR_DEVICE_LOST);
  assert_string_equal(dlg_cause() + sizeof record.text, ", in block (2, 3, 4), thread (5, 6, 7)");
}

TEST(no_copy_is_under_way_when_the_failure_is_told) {
  open_platform(NVIDIA);
  dlgpu_mem words = new_memory(64);
  uint32_t host[16];
  assert_ok(dlgpu_memcpy_dtoh_async(new_stream(), host, words, sizeof host));
  queue_fallible(stream, "fail");
  assert_int_equal(synchronize_event(), DLGPU_ERR_DEVICE_LOST);
  assert_int_equal(fake_pending(fake), 0);
}

TEST(the_record_is_fetched_once_for_a_wait_and_only_where_needed) {
  open_platform(NVIDIA);
  dlgpu_stream *other = new_stream();
  dlgpu_mem words = new_memory(64);
  for (int i = 0; i < 10; i++) {
    queue_fallible(stream, "pass");
    assert_ok(queue_add(other, words, words, 1));
  }
  assert_int_equal(fake_live(fake, FAKE_EVENT), 0);
  assert_ok(dlgpu_stream_synchronize(other));
  assert_int_equal(fake_calls(fake, "clEnqueueReadBuffer"), 0);
  assert_ok(dlgpu_stream_synchronize(stream));
  assert_ok(dlgpu_stream_synchronize(stream));
  assert_int_equal(fake_calls(fake, "clEnqueueReadBuffer"), 1);
}
