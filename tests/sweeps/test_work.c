/* Launches, streams, events, callbacks, graphs and the trace. */
#include "sweep.h"

#include <stdatomic.h>

SCENARIO(launches, ON_BOTH) {
  dlgpu_dims dims = dlgpu_exactly(WORDS, 1, 1);
  open_workbench();
  dlgpu_arg args[] = {dlgpu_arg_inside(held.mems[1]),
                      dlgpu_arg_array((dlgpu_array){held.mems[0], DLGPU_U32, WORDS}),
                      dlgpu_arg_bytes(&(uint32_t){2}, sizeof(uint32_t)), dlgpu_arg_int(WORDS)};
  begin_failing();
  DO(dlgpu_kernel_fit(held.kernels[0], &dims));
  DO(dlgpu_launch_over(stream, held.kernels[0], &dims, args, COUNT(args)));
  /* This one takes the short way. */
  DO(queue_add(stream, held.mems[0], held.mems[1], 4));
  expect_words(stream, held.mems[0], 7);
  /* And these are refused, whatever else fails. */
  dims = dlgpu_grid(1, 1, 1, WORDS, 1, 1);
  EXPECT(DLGPU_LAUNCH(stream, held.kernels[0], dims, dlgpu_arg_local(4), 0, 0, 0) != DLGPU_OK);
  args[0] = dlgpu_arg_mem(held.mems[1]);
  args[2] = dlgpu_arg_float(0.5);
  EXPECT(dlgpu_launch(stream, held.kernels[0], dims, args, COUNT(args)) != DLGPU_OK);
  EXPECT(*dlgpu_last_error());
}

SCENARIO(events, ON_BOTH) {
  bool is_done;
  double milliseconds;
  open_workbench();
  begin_failing();
  DO(dlgpu_stream_create(context, DLGPU_STREAM_HIGH_PRIORITY, &held.streams[0]));
  DO(dlgpu_event_record(stream, 0, &held.events[0]));
  DO(queue_add(stream, held.mems[1], held.mems[0], 1));
  DO(dlgpu_stream_query(stream, &is_done));
  EXPECT(!is_done || has_failed());
  DO(dlgpu_event_record(stream, 0, &held.events[1]));
  DO(dlgpu_event_query(held.events[1], &is_done));
  DO(dlgpu_stream_wait(held.streams[0], held.events[1]));
  expect_words(held.streams[0], held.mems[1], 2);
  DO(dlgpu_event_synchronize(held.events[1]));
  DO(dlgpu_event_elapsed(held.events[0], held.events[1], &milliseconds));
  EXPECT(milliseconds > 0);
  DO(dlgpu_context_set(context, DLGPU_OPTION_SLEEP_ON_WAIT, 1));
  DO(queue_add(stream, held.mems[0], held.mems[1], 1));
  expect_words(stream, held.mems[0], 3);
}

static uint32_t arrived[WORDS];
static atomic_int callbacks_due;

static void check_arrival(dlgpu_status result, void *unused) {
  (void)unused;
  EXPECT(result == DLGPU_OK ? arrived[WORDS - 1] == 1 : has_failed() && *dlgpu_last_error());
  callbacks_due--;
}

SCENARIO(callbacks, ON_BOTH) {
  EXPECT(callbacks_due == 0);
  memset(arrived, 0, sizeof arrived);
  open_workbench();
  begin_failing();
  DO(dlgpu_memcpy_dtoh_async(stream, arrived, held.mems[0], BYTES));
  for (int i = 0; i < 2; i++) {
    DO(dlgpu_stream_callback(stream, check_arrival, NULL));
    callbacks_due++;
    DO(dlgpu_stream_synchronize(stream));
    EXPECT(callbacks_due == 0);
  }
}

static void add_to_last_word(dlgpu_status result, void *unused) {
  (void)unused;
  EXPECT(result == DLGPU_OK || (has_failed() && !dlgpu_last_error_is_assertion()));
  arrived[WORDS - 1] += 10;
}

/* A fake CUDA that is only made to report a lost device would never call the function. */
SCENARIO(calls, ON_OPENCL) {
  static uint32_t last;
  open_workbench();
  begin_failing();
  DO(dlgpu_memcpy_dtoh_async(stream, arrived, held.mems[0], BYTES));
  DO(dlgpu_stream_call(stream, add_to_last_word, NULL));
  DO(dlgpu_memcpy_htod_async(stream, held.mems[0], &arrived[WORDS - 1], sizeof last));
  DO(dlgpu_memcpy_dtoh(stream, &last, held.mems[0], sizeof last));
  EXPECT(last == 11);
}

/* A recorded call that fails spoils the recording, so the whole of it is repeated. */
static dlgpu_status record_graph(void) {
  dlgpu_stream *recorder;
  TRY(dlgpu_graph_begin(context, &recorder));
  dlgpu_status first = dlgpu_memset(recorder, held.mems[0], 0, BYTES);
  if (first == DLGPU_OK) first = queue_add(recorder, held.mems[1], held.mems[0], 3);
  if (first == DLGPU_OK) first = dlgpu_memcpy_dtod(recorder, held.mems[0], held.mems[1], BYTES);
  dlgpu_status status = dlgpu_graph_end(recorder, &held.graph);
  EXPECT(first == DLGPU_OK || status == first);
  return status;
}

SCENARIO(graphs, ON_BOTH) {
  open_workbench();
  begin_failing();
  DO(record_graph());
  DO(dlgpu_graph_launch(stream, held.graph));
  expect_words(stream, held.mems[0], 3);
  DO(dlgpu_graph_set_arg(held.graph, 0, 2, dlgpu_arg_uint(4)));
  DO(dlgpu_graph_launch(stream, held.graph));
  expect_words(stream, held.mems[0], 4);
}

/* A trace may lack spans, or be empty, but what it has is one list. */
static void check_trace(const char *text) {
  EXPECT(has_failed() || (strstr(text, "\"add\"") && strstr(text, "\"download\"")));
  if (!*text) return;
  EXPECT(!strncmp(text, "[\n{", 3));
  const char *end = strstr(text, "\n]\n");
  EXPECT(end && !strcmp(end, "\n]\n") && end[-1] == '}');
}

SCENARIO(trace, ON_BOTH) {
  setenv("DLGPU_TRACE", "trace.json", 1);
  EXPECT(dlgpu_available(backend));
  begin_failing();
  open_context();
  if (on_cuda)
    DO(dlgpu_program_load(context, ADD_PTX, strlen(ADD_PTX), &held.programs[0]));
  else
    DO(dlgpu_program_build(context, &(dlgpu_source){.text = ADD_OPENCL}, &held.programs[0]));
  DO(dlgpu_kernel_create(held.programs[0], "add", &held.kernels[0]));
  expect_adding();
  release_all();
  stop_failing();
  check_trace(read_file("trace.json"));
}

/* The fakes run no such kernel, but the launch makes a sampler. */
SCENARIO(sampling, ON_OPENCL) {
  dlgpu_image_shape shape = {4, 4, 0, DLGPU_CHANNELS_R, DLGPU_TEXEL_FLOAT, {0}};
  dlgpu_source source = {.text = "kernel void look(image2d_t image, sampler_t sampler) {}"};
  open_context();
  DO(dlgpu_image_create(context, shape, &held.image));
  DO(dlgpu_program_build(context, &source, &held.programs[0]));
  DO(dlgpu_kernel_create(held.programs[0], "look", &held.kernels[0]));
  begin_failing();
  DO(DLGPU_LAUNCH(stream, held.kernels[0], dlgpu_cover(1, 1, 1), dlgpu_arg_image(held.image),
                  dlgpu_arg_sampler(DLGPU_SAMPLE_LINEAR)));
  DO(dlgpu_stream_synchronize(stream));
}
