/* Stream callbacks. They cannot assert, so they leave notes for the test to check. */
#include "fixtures.h"
#include "host.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

typedef struct note {
  dlgpu_stream *stream;
  dlgpu_mem mem;
  int value;
  dlgpu_status result;
  atomic_int calls;
  sem_t signal;
} note;

static note *new_note(dlgpu_stream *on) {
  note *made = host_zeros(sizeof *made);
  made->stream = on;
  made->mem = device_zeros(sizeof(int));
  assert_int_equal(sem_init(&made->signal, 0, 0), 0);
  return made;
}

static void count_call(dlgpu_status result, void *user) {
  note *seen = user;
  seen->result = result;
  seen->calls++;
}

static void assert_ran_once(const note *seen) {
  assert_int_equal(seen->calls, 1);
  assert_int_equal(seen->result, DLGPU_OK);
}

static void run_callback(dlgpu_callback run, note *seen) {
  assert_ok(dlgpu_stream_callback(seen->stream, run, seen));
  assert_ok(dlgpu_stream_synchronize(seen->stream));
  assert_ran_once(seen);
}

static void read_on_default_stream(dlgpu_status result, void *user) {
  note *seen = user;
  count_call(result ? result : dlgpu_memcpy_dtoh(stream, &seen->value, seen->mem, sizeof(int)),
             seen);
}

TEST(runs_after_the_work_before_it) {
  note *seen = new_note(new_stream(context));
  queue_late_add(seen->stream, seen->mem, 7);
  run_callback(read_on_default_stream, seen);
  assert_int_equal(seen->value, 7);
}

typedef struct ticket {
  int *counter, number;
} ticket;

static void take_number(dlgpu_status result, void *user) {
  ticket *taken = user;
  taken->number = result == DLGPU_OK ? ++*taken->counter : -1;
}

TEST(each_stream_keeps_its_order) {
  enum { STREAMS = 3, TICKETS = 300 };
  ticket *tickets = host_zeros(TICKETS * sizeof *tickets);
  int *counters = host_zeros(STREAMS * sizeof *counters);
  dlgpu_stream *streams[STREAMS] = {stream, new_stream(context), new_stream(context)};
  for (int i = 0; i < TICKETS; i++) {
    if (i % 100 == 0) keep_busy(streams[i % STREAMS]);
    tickets[i].counter = &counters[i % STREAMS];
    assert_ok(dlgpu_stream_callback(streams[i % STREAMS], take_number, &tickets[i]));
  }
  assert_ok(dlgpu_context_synchronize(context));
  for (int i = 0; i < TICKETS; i++)
    assert_int_equal(tickets[i].number, i / STREAMS + 1);
}

static pthread_t first_thread;

static void note_thread(dlgpu_status result, void *user) {
  note *seen = user;
  seen->value = !pthread_equal(pthread_self(), first_thread) && dlgpu_context_is_current(context);
  count_call(result, seen);
}

TEST(runs_on_another_thread_with_the_context_current) {
  first_thread = pthread_self();
  note *seen = new_note(stream);
  run_callback(note_thread, seen);
  assert_true(seen->value);
}

static dlgpu_status use_own_stream(note *seen) {
  dlgpu_mem temporary;
  TRY(dlgpu_malloc(context, sizeof(int), &temporary));
  TRY(dlgpu_fill(seen->stream, temporary, &(int){9}, sizeof(int)));
  TRY(dlgpu_memcpy_dtod(seen->stream, seen->mem, temporary, sizeof(int)));
  TRY(dlgpu_free(temporary));
  TRY(dlgpu_stream_synchronize(seen->stream));
  TRY(dlgpu_context_synchronize(context));
  dlgpu_shutdown();
  return dlgpu_memory_trim(context);
}

static void call_dlgpu(dlgpu_status result, void *seen) {
  count_call(result ? result : use_own_stream(seen), seen);
}

TEST(may_call_dlgpu) {
  note *seen = new_note(stream);
  run_callback(call_dlgpu, seen);
  assert_values(seen->mem, int, 9);
}

static void count_and_signal(dlgpu_status result, void *user) {
  note *seen = user;
  count_call(result, seen);
  sem_post(&seen->signal);
}

static void chain(dlgpu_status result, void *user) {
  note *seen = user;
  if (result == DLGPU_OK && ++seen->value < 5) {
    result = dlgpu_stream_callback(seen->stream, chain, seen);
    if (result == DLGPU_OK) return;
  }
  count_and_signal(result, seen);
}

TEST(may_queue_another_and_needs_no_synchronize) {
  note *seen = new_note(stream);
  keep_busy(stream);
  assert_ok(dlgpu_stream_callback(stream, chain, seen));
  sem_wait(&seen->signal);
  assert_ran_once(seen);
  assert_int_equal(seen->value, 5);
}

static void wait_for_signal(dlgpu_status result, void *user) {
  note *seen = user;
  sem_wait(&seen->signal);
  count_call(result, seen);
}

TEST(later_work_does_not_wait) {
  note *seen = new_note(stream);
  assert_ok(dlgpu_stream_callback(stream, wait_for_signal, seen));
  dlgpu_status status = dlgpu_memset(stream, seen->mem, 1, sizeof(int));
  for (bool idle = false; !idle && status == DLGPU_OK; sched_yield())
    status = dlgpu_stream_query(stream, &idle);
  sem_post(&seen->signal);
  assert_ok(status);
  assert_ok(dlgpu_stream_synchronize(stream));
  assert_ran_once(seen);
  assert_values(seen->mem, int, 0x01010101);
}

static note *note_on_stream_of(dlgpu_context *owner) {
  dlgpu_stream *made;
  assert_ok(dlgpu_stream_create(owner, 0, &made));
  return new_note(made);
}

TEST(runs_once_when_its_stream_is_destroyed) {
  note *seen = note_on_stream_of(context);
  keep_busy(seen->stream);
  assert_ok(dlgpu_stream_callback(seen->stream, count_call, seen));
  dlgpu_stream_destroy(seen->stream);
  assert_ran_once(seen);
  dlgpu_shutdown();
  assert_ran_once(seen);
}

static void destroy_stream_and_context(dlgpu_status result, void *user) {
  note *seen = user;
  sem_wait(&seen->signal);
  dlgpu_context *owner = dlgpu_stream_context(seen->stream);
  dlgpu_stream_destroy(seen->stream);
  dlgpu_context_destroy(owner);
  count_call(result, seen);
}

TEST(may_destroy_its_own_stream_and_context) {
  dlgpu_context *doomed;
  assert_ok(dlgpu_context_create(device->selector, &doomed));
  note *first = note_on_stream_of(doomed), *second = new_note(first->stream);
  assert_ok(dlgpu_stream_callback(first->stream, destroy_stream_and_context, first));
  dlgpu_status queued = dlgpu_stream_callback(first->stream, count_and_signal, second);
  sem_post(&first->signal);
  assert_ok(queued);
  sem_wait(&second->signal);
  assert_ran_once(first);
  assert_ran_once(second);
}

TEST(refused_callback_never_runs) {
  note *seen = new_note(stream);
  assert_invalid(dlgpu_stream_callback(NULL, count_call, seen), "NULL");
  run_callback(count_call, seen);
}

/* ---- Steps of a stream ---- */

static void skip_on_simulator(void) {
  skip_unless(!on_simulator(), "a driver that does not run its work on the caller's thread");
}

/* If the caller waits for it after all, the test is to fail and not to hang. */
static void double_when_told(dlgpu_status result, void *user) {
  note *seen = user;
  sem_timedwait(&seen->signal, &(struct timespec){.tv_sec = time(NULL) + 60});
  *(int *)dlgpu_mem_host(seen->mem) *= 2;
  count_call(result, seen);
}

TEST(later_work_waits_for_a_call_and_the_caller_does_not) {
  skip_on_simulator();
  note *seen = new_note(new_stream(context));
  dlgpu_mem sum = seen->mem;
  assert_ok(dlgpu_malloc_pinned(context, sizeof(int), &seen->mem, NULL));
  queue_late_add(seen->stream, sum, 7);
  assert_ok(dlgpu_memcpy_dtoh_async(seen->stream, dlgpu_mem_host(seen->mem), sum, sizeof(int)));
  assert_ok(dlgpu_stream_call(seen->stream, double_when_told, seen));
  dlgpu_status copied =
      dlgpu_memcpy_htod_async(seen->stream, sum, dlgpu_mem_host(seen->mem), sizeof(int));
  bool is_idle;
  dlgpu_status asked = dlgpu_stream_query(seen->stream, &is_idle);
  sem_post(&seen->signal);
  assert_true(copied == DLGPU_OK && asked == DLGPU_OK && !is_idle);
  assert_ok(dlgpu_stream_synchronize(seen->stream));
  assert_ran_once(seen);
  assert_values(sum, int, 14);
  assert_ok(dlgpu_free(seen->mem));
}

static void synchronize_when_told(dlgpu_status result, void *user) {
  note *seen = user;
  sem_wait(&seen->signal);
  count_call(result ? result : dlgpu_stream_synchronize(seen->stream), seen);
}

TEST(a_callback_may_wait_for_a_later_call) {
  skip_on_simulator();
  note *first = new_note(new_stream(context)), *second = new_note(first->stream);
  assert_ok(dlgpu_stream_callback(first->stream, synchronize_when_told, first));
  dlgpu_status queued = dlgpu_stream_call(second->stream, count_call, second);
  sem_post(&first->signal);
  assert_ok(queued);
  assert_ok(dlgpu_stream_synchronize(first->stream));
  assert_ran_once(first);
  assert_ran_once(second);
}

enum { CALLS = 100 };

static void *queue_calls(void *user) {
  note *seen = user;
  for (int i = 0; i < CALLS; i++)
    if (dlgpu_stream_call(seen->stream, count_call, seen) != DLGPU_OK) break;
  return NULL;
}

TEST(calls_of_two_threads_on_one_stream_all_run) {
  skip_on_simulator();
  note *seen = new_note(stream);
  pthread_t other;
  assert_int_equal(pthread_create(&other, NULL, queue_calls, seen), 0);
  queue_calls(seen);
  pthread_join(other, NULL);
  assert_ok(dlgpu_stream_synchronize(stream));
  assert_int_equal(seen->calls, 2 * CALLS);
}
