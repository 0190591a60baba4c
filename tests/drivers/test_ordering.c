/* Flushes and waits. The fakes run nothing that was not asked for, so a missing one shows. */
#include "foreign.h"

#include <semaphore.h>

enum { ENOUGH_POLLS = 1000 };

TEST_EACH_DRIVER(queueing_waits_for_nothing) {
  open_device();
  dlgpu_mem a = new_memory(64), b = new_memory(64);
  uint32_t words[16] = {0};
  assert_ok(queue_fill(stream, a, 1));
  assert_ok(queue_add(stream, a, a, 1));
  assert_ok(dlgpu_memcpy_dtod(stream, b, a, sizeof words));
  assert_ok(dlgpu_memcpy_dtoh_async(stream, words, b, sizeof words));
  assert_int_equal(fake_pending(fake), 4);
  assert_ok(dlgpu_stream_synchronize(stream));
  assert_int_equal(words[15], 2);
}

TEST_EACH_DRIVER(polling_a_stream_ends) {
  open_device();
  assert_ok(queue_fill(stream, new_memory(64), 1));
  bool idle = false;
  for (int poll = 0; poll < ENOUGH_POLLS && !idle; poll++)
    assert_ok(dlgpu_stream_query(stream, &idle));
  assert_true(idle);
  assert_int_equal(fake_pending(fake), 0);
}

TEST_EACH_DRIVER(polling_an_event_ends_and_its_time_can_be_read) {
  open_device();
  dlgpu_event *start, *end;
  assert_ok(dlgpu_event_record(stream, 0, &start));
  assert_ok(queue_fill(stream, new_memory(64), 1));
  assert_ok(dlgpu_event_record(stream, 0, &end));
  bool done = false;
  for (int poll = 0; poll < ENOUGH_POLLS && !done; poll++)
    assert_ok(dlgpu_event_query(end, &done));
  assert_true(done);
  double milliseconds;
  assert_ok(dlgpu_event_elapsed(start, end, &milliseconds));
  assert_true(milliseconds > 0 && milliseconds < 0.01); /* a few of the fake's microseconds */
  dlgpu_event_destroy(start);
  dlgpu_event_destroy(end);
}

static void double_word(dlgpu_status result, void *word) {
  if (result == DLGPU_OK) *(uint32_t *)word *= 2;
}

TEST_EACH_DRIVER(a_function_of_the_host_runs_between_two_copies) {
  open_device();
  dlgpu_mem words = new_memory(64);
  uint32_t word = 0;
  assert_ok(queue_fill(stream, words, 7));
  assert_ok(dlgpu_memcpy_dtoh_async(stream, &word, words, sizeof word));
  assert_ok(dlgpu_stream_call(stream, double_word, &word));
  assert_ok(dlgpu_memcpy_htod_async(stream, words, &word, sizeof word));
  uint32_t back;
  assert_ok(dlgpu_memcpy_dtoh(stream, &back, words, sizeof back));
  assert_int_equal(back, 14);
}

static void order_after(dlgpu_stream *later, dlgpu_stream *earlier) {
  dlgpu_event *event;
  assert_ok(dlgpu_event_record(earlier, DLGPU_EVENT_UNTIMED, &event));
  assert_ok(dlgpu_stream_wait(later, event));
  dlgpu_event_destroy(event);
}

TEST_EACH_DRIVER(a_wait_orders_two_streams_without_stopping_the_caller) {
  open_device();
  dlgpu_stream *other = new_stream();
  dlgpu_mem words = new_memory(64);
  assert_ok(queue_fill(stream, words, 7));
  order_after(other, stream);
  assert_true(fake_pending(fake) >= 3);
  assert_int_equal(read_word(other, words), 7);
}

TEST(a_foreign_opencl_event_is_flushed_before_it_is_waited_for) {
  use_opencl();
  open_device();
  cl_command_queue theirs = OPENCL(clCreateCommandQueue)(
      dlgpu_context_native(context), dlgpu_device_native(dlgpu_context_device(context)), 0, NULL);
  cl_event marker;
  dlgpu_event *wrapped;
  assert_success(OPENCL(clEnqueueMarkerWithWaitList)(theirs, 0, NULL, &marker));
  assert_ok(dlgpu_event_wrap(context, marker, &wrapped));
  assert_ok(dlgpu_stream_wait(stream, wrapped));
  assert_ok(dlgpu_stream_synchronize(stream));
  assert_int_equal(fake_pending(fake), 0);
  dlgpu_event_destroy(wrapped);
  assert_success(OPENCL(clReleaseEvent)(marker));
  assert_success(OPENCL(clReleaseCommandQueue)(theirs));
}

static void post(dlgpu_status result, void *semaphore) {
  assert_int_equal(result, DLGPU_OK);
  sem_post(semaphore);
}

TEST_EACH_DRIVER(a_callback_comes_with_no_further_call) {
  static sem_t called;
  open_device();
  sem_init(&called, 0, 0);
  dlgpu_mem words = new_memory(4);
  uint32_t word = 0;
  assert_ok(queue_fill(stream, words, 7));
  assert_ok(dlgpu_memcpy_dtoh_async(stream, &word, words, sizeof word));
  assert_ok(dlgpu_stream_callback(stream, post, &called));
  assert_int_equal(sem_wait(&called), 0);
  assert_int_equal(word, 7);
}

TEST_EACH_DRIVER(a_blocking_upload_has_landed_for_every_stream) {
  open_device();
  dlgpu_mem words = new_memory(4);
  uint32_t word = 7;
  assert_ok(dlgpu_memcpy_htod(stream, words, &word, sizeof word));
  assert_int_equal(read_word(new_stream(), words), 7);
}

TEST_EACH_DRIVER(a_large_copy_is_staged_in_order) {
  enum { WORDS = 12 * MIB + 3 };
  static uint32_t sent[WORDS], received[WORDS];
  open_device();
  assert_ok(dlgpu_context_set(context, DLGPU_OPTION_COPY_THREADS, 3));
  for (uint32_t i = 0; i < WORDS; i++)
    sent[i] = i;
  dlgpu_mem words = new_memory(sizeof sent);
  assert_ok(dlgpu_memset(stream, words, 0, sizeof sent));
  assert_ok(dlgpu_memcpy_htod(stream, words, sent, sizeof sent));
  assert_ok(queue_add(stream, words, words, 0));
  assert_ok(dlgpu_memcpy_dtoh(stream, received, words, sizeof received));
  assert_true(memcmp(sent, received, sizeof sent) == 0);
  assert_true(fake_calls(fake, ON_CUDA ? "cuMemcpyHtoDAsync_v2" : "clEnqueueWriteBuffer") > 1);
}

TEST_EACH_DRIVER(a_copy_between_back_ends_waits_for_the_other_side) {
  open_device();
  dlgpu_context *other;
  dlgpu_mem theirs, ours = new_memory(64);
  assert_ok(dlgpu_context_create(ON_CUDA ? "opencl" : "cuda", &other));
  assert_ok(dlgpu_malloc(other, 64, &theirs));
  assert_ok(queue_fill(dlgpu_context_stream(other), theirs, 7));
  assert_ok(dlgpu_memcpy_dtod(stream, ours, theirs, 64));
  assert_ok(queue_add(stream, ours, ours, 1));
  assert_ok(dlgpu_memcpy_dtod(stream, theirs, ours, 64));
  assert_int_equal(read_word(dlgpu_context_stream(other), theirs), 8);
  assert_ok(dlgpu_free(theirs));
  dlgpu_context_destroy(other);
}

static void check_managed_memory(void) {
  open_device();
  dlgpu_stream *other = new_stream();
  dlgpu_mem managed;
  uint32_t *word;
  assert_ok(dlgpu_malloc_managed(context, sizeof *word, &managed, (void **)&word));
  for (uint32_t round = 0; round < 3; round++) {
    *word = 100 * round;
    assert_ok(queue_add(stream, managed, managed, 1));
    order_after(other, stream);
    assert_ok(queue_add(other, managed, managed, 2));
    assert_ok(round ? dlgpu_stream_synchronize(other) : dlgpu_context_synchronize(context));
    assert_int_equal(*word, 100 * round + 3);
  }
  assert_ok(queue_add(stream, managed, managed, 1));
  assert_ok(dlgpu_free(managed));
}

TEST_EACH_DRIVER(managed_memory_passes_between_the_host_and_two_streams) {
  check_managed_memory();
}

TEST(managed_memory_works_on_a_card_without_concurrent_access) {
  fake_cuda.devices[0].lacks_concurrent_managed = true;
  check_managed_memory();
}

TEST_EACH_DRIVER(releasing_parents_first_loses_no_queued_work) {
  open_device();
  dlgpu_stream *last;
  dlgpu_mem words;
  assert_ok(dlgpu_stream_create(context, 0, &last));
  assert_ok(dlgpu_malloc(context, 64, &words));
  assert_ok(queue_fill(last, words, 1));
  assert_ok(queue_add(last, words, words, 1));
  close_device();
  assert_int_equal(read_word(last, words), 2);
  assert_ok(queue_fill(last, words, 3));
  assert_ok(dlgpu_free(words));
  dlgpu_stream_destroy(last);
}
