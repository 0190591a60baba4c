/* Objects are released in any order. */
#include "fixtures.h"

typedef enum part { CONTEXT, STREAM, EVENT, MEMORY, PROGRAM, KERNEL, GRAPH, PART_COUNT } part;

typedef struct job {
  dlgpu_context *context;
  dlgpu_stream *stream;
  dlgpu_event *event;
  dlgpu_mem memory;
  dlgpu_program *program;
  dlgpu_kernel *kernel;
  dlgpu_graph *graph;
} job;

static job make_job(void) {
  job made = {0};
  assert_ok(dlgpu_context_create(device->selector, &made.context));
  assert_ok(dlgpu_stream_create(made.context, 0, &made.stream));
  assert_ok(dlgpu_malloc(made.context, sizeof(int), &made.memory));
  assert_ok(
      dlgpu_program_build(made.context, &(dlgpu_source){.text = COMMON_KERNELS}, &made.program));
  assert_ok(dlgpu_kernel_create(made.program, "add", &made.kernel));

  dlgpu_stream *recorder;
  assert_ok(dlgpu_graph_begin(made.context, &recorder));
  assert_ok(DLGPU_LAUNCH(recorder, made.kernel, ONE_THREAD, 1, made.memory, 2));
  assert_ok(dlgpu_graph_end(recorder, &made.graph));
  return made;
}

/* In the end *result is 42. */
static void queue_work(job *work, int *result) {
  assert_ok(dlgpu_memset(work->stream, work->memory, 0, sizeof(int)));
  assert_ok(DLGPU_LAUNCH(work->stream, work->kernel, ONE_THREAD, 1, work->memory, 40));
  assert_ok(dlgpu_graph_launch(work->stream, work->graph));
  assert_ok(dlgpu_memcpy_dtoh_async(work->stream, result, work->memory, sizeof *result));
  assert_ok(dlgpu_event_record(work->stream, 0, &work->event));
}

static void release(job *work, part which) {
  switch (which) {
  case CONTEXT: dlgpu_context_destroy(work->context); break;
  case STREAM: dlgpu_stream_destroy(work->stream); break;
  case EVENT: dlgpu_event_destroy(work->event); break;
  case MEMORY: assert_ok(dlgpu_free(work->memory)); break;
  case PROGRAM: dlgpu_program_destroy(work->program); break;
  case KERNEL: dlgpu_kernel_destroy(work->kernel); break;
  default: dlgpu_graph_destroy(work->graph);
  }
}

/* Walking a ring of seven forwards and backwards, each part goes first, goes last, and goes both
 * before and after every other. */
TEST(any_order_with_work_queued) {
  for (int order = 0; order < 2 * PART_COUNT; order++) {
    int *result = host_zeros(sizeof *result), step = order < PART_COUNT ? 1 : PART_COUNT - 1;
    job work = make_job();
    queue_work(&work, result);
    for (int i = 0; i < PART_COUNT; i++)
      release(&work, (part)((order + i * step) % PART_COUNT));
    assert_int_equal(*result, 42);
  }
}

TEST(children_stay_usable_without_their_parents) {
  int *result = host_zeros(sizeof *result);
  job work = make_job();
  release(&work, CONTEXT);
  release(&work, PROGRAM);
  queue_work(&work, result);
  assert_ok(dlgpu_event_synchronize(work.event));
  assert_int_equal(*result, 42);
  assert_ptr_equal(dlgpu_context_device(dlgpu_stream_context(work.stream)), device);
  for (int which = STREAM; which < PART_COUNT; which++)
    if (which != PROGRAM) release(&work, (part)which);
}

TEST(default_stream_cannot_be_destroyed) {
  dlgpu_stream_destroy(stream);
  assert_ptr_equal(dlgpu_context_stream(context), stream);
  assert_values(upload(&(int){5}, sizeof(int)), int, 5);
}

TEST(shutdown_waits_and_invalidates_nothing) {
  int *result;
  pinned(sizeof *result, (void **)&result);
  dlgpu_mem mem = device_zeros(sizeof(int));
  for (int round = 1; round <= 2; round++) {
    queue_late_add(stream, mem, 1);
    assert_ok(dlgpu_memcpy_dtoh_async(stream, result, mem, sizeof *result));
    dlgpu_shutdown();
    assert_int_equal(*result, round);
  }
}

static void count_call(dlgpu_status result, void *count) {
  *(int *)count += result == DLGPU_OK;
}

static void pass_to_default_stream(dlgpu_status result, void *count) {
  count_call(result, count);
  dlgpu_stream_callback(stream, count_call, count);
}

TEST(shutdown_waits_for_the_callbacks_of_callbacks) {
  dlgpu_stream *later = new_stream(context);
  int count = 0;
  keep_busy(later);
  assert_ok(dlgpu_stream_callback(later, pass_to_default_stream, &count));
  dlgpu_shutdown();
  assert_int_equal(count, 2);
}
