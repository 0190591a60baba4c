/* Graphs: commands recorded once and replayed. */
#include "fixtures.h"

static dlgpu_stream *begin(void) {
  dlgpu_stream *recorder;
  assert_ok(dlgpu_graph_begin(context, &recorder));
  return recorder;
}

static void destroy_graph(void *graph) {
  dlgpu_graph_destroy(graph);
}

static dlgpu_graph *end(dlgpu_stream *recorder) {
  dlgpu_graph *graph;
  assert_ok(dlgpu_graph_end(recorder, &graph));
  return at_test_end(destroy_graph, graph);
}

/* Its two launches add 1 and 10. A fill comes first, which is not counted as a launch. */
static dlgpu_graph *adding_eleven(dlgpu_mem mem) {
  dlgpu_stream *recorder = begin();
  assert_ok(dlgpu_memset(recorder, device_zeros(4), 0, 4));
  queue_add(recorder, mem, 1);
  queue_add(recorder, mem, 10);
  return end(recorder);
}

TEST(recording_runs_nothing_and_each_replay_runs_all) {
  dlgpu_mem mem = device_zeros(8);
  dlgpu_stream *recorder = begin(), *other = new_stream(context);
  assert_ptr_equal(dlgpu_stream_context(recorder), context);
  int launches = (int)sized(100, 5), sum = launches * (launches + 1) / 2;
  for (int i = 1; i <= launches; i++)
    queue_add(recorder, mem, i);
  dlgpu_graph *graph = end(recorder);
  assert_values(mem, int, 0, 0);
  assert_ok(dlgpu_graph_launch(stream, graph));
  assert_ok(dlgpu_graph_launch(stream, graph));
  assert_values(mem, int, 2 * sum, 2 * sum);
  assert_ok(dlgpu_graph_launch(other, graph));
  assert_ok(dlgpu_stream_synchronize(other));
  assert_values(mem, int, 3 * sum, 3 * sum);
}

static void check_every_command(int *host) {
  int *in = host, *out = host + 2;
  dlgpu_mem a = device_zeros(32), b = device_zeros(32);
  dlgpu_rect spread = {.width_bytes = 4, .rows = 2, .dst_pitch = 8};
  dlgpu_rect gather = {.width_bytes = 4, .rows = 2, .src_pitch = 8};
  dlgpu_stream *recorder = begin();
  assert_ok(dlgpu_fill(recorder, a, (int[]){1, 2, 3, 4}, 16));
  assert_ok(dlgpu_memset(recorder, b, 0, 32));
  assert_ok(dlgpu_memcpy_htod_async(recorder, a, in, 4));
  assert_ok(dlgpu_memcpy2d_htod_async(recorder, dlgpu_slice(a, 16, 16), in, spread));
  queue_add(recorder, dlgpu_slice(a, 4, 16), 100);
  assert_ok(dlgpu_memcpy_dtod(recorder, b, a, 20));
  assert_ok(dlgpu_memcpy2d_dtod(recorder, dlgpu_slice(b, 20, 12), dlgpu_slice(a, 24, 8), spread));
  assert_ok(dlgpu_memcpy_dtoh_async(recorder, out, b, 32));
  assert_ok(dlgpu_memcpy2d_dtoh_async(recorder, out + 8, b, gather));
  dlgpu_graph *graph = end(recorder);
  for (int n = 10; n <= 20; n += 10) {
    in[0] = n, in[1] = -n;
    assert_ok(dlgpu_graph_launch(stream, graph));
    assert_ok(dlgpu_stream_synchronize(stream));
    assert_memory_equal(out, ((int[]){n, 102, 103, 104, n + 100, -n, 0, 4, n, 103}), 40);
  }
}

TEST(every_command_with_ordinary_host_memory) {
  check_every_command(host_zeros(12 * sizeof(int)));
}

TEST(every_command_with_pinned_host_memory) {
  void *host;
  pinned(12 * sizeof(int), &host);
  check_every_command(host);
}

TEST(managed_memory_is_handed_over_at_each_replay) {
  int *host;
  dlgpu_graph *graph = adding_eleven(managed(sizeof *host, (void **)&host));
  for (int start = 0; start < 2; start++) {
    *host = start;
    assert_ok(dlgpu_graph_launch(stream, graph));
    assert_ok(dlgpu_stream_synchronize(stream));
    assert_int_equal(*host, start + 11);
  }
}

TEST(may_be_empty) {
  dlgpu_stream *recorder = begin();
  queue_add(recorder, NO_MEMORY, 1);
  assert_ok(dlgpu_memset(recorder, NO_MEMORY, 0, 0));
  assert_ok(dlgpu_graph_launch(stream, end(recorder)));
  assert_ok(dlgpu_graph_launch(stream, end(begin())));
}

TEST(changed_argument_holds_for_later_replays_only) {
  dlgpu_mem mem = device_zeros(4), other = device_zeros(8);
  dlgpu_graph *graph = adding_eleven(mem);
  keep_busy(stream);
  assert_ok(dlgpu_graph_launch(stream, graph));
  assert_ok(dlgpu_graph_set_arg(graph, 1, 2, DLGPU_ARG(100)));
  assert_ok(dlgpu_graph_launch(stream, graph));
  assert_ok(dlgpu_graph_set_arg(graph, 0, 1, DLGPU_ARG(dlgpu_slice(other, 4, 4))));
  assert_ok(dlgpu_graph_launch(stream, graph));
  assert_values(mem, int, 11 + 101 + 100);
  assert_values(other, int, 0, 1);
}

TEST(bad_argument_changes_nothing) {
  dlgpu_mem mem = device_zeros(4);
  dlgpu_graph *graph = adding_eleven(mem);
  assert_invalid(dlgpu_graph_set_arg(graph, 2, 0, DLGPU_ARG(1)), "launch");
  assert_invalid(dlgpu_graph_set_arg(graph, 0, 3, DLGPU_ARG(1)), "argument");
  assert_invalid(dlgpu_graph_set_arg(graph, 0, 2, DLGPU_ARG(1.5)), "parameter 2");
  assert_invalid(dlgpu_graph_set_arg(graph, 0, 1, DLGPU_ARG(freed_memory(4))), "freed");
  assert_invalid(dlgpu_graph_set_arg(graph, 0, 1, DLGPU_ARG(allocate(new_context(), 4))),
                 "context");
  assert_ok(dlgpu_graph_launch(stream, graph));
  assert_values(mem, int, 11);
}

TEST(freed_memory_stops_the_whole_replay_until_it_is_replaced) {
  dlgpu_mem kept = device_zeros(4), doomed = device_zeros(4);
  dlgpu_graph *graph = adding_eleven(kept);
  assert_ok(dlgpu_graph_set_arg(graph, 1, 1, DLGPU_ARG(doomed)));
  assert_ok(dlgpu_free(doomed));
  dlgpu_mem successor = device_zeros(4);
  assert_invalid(dlgpu_graph_launch(stream, graph), "freed");
  assert_values(kept, int, 0);
  assert_values(successor, int, 0);
  assert_ok(dlgpu_graph_set_arg(graph, 1, 1, DLGPU_ARG(successor)));
  assert_ok(dlgpu_graph_launch(stream, graph));
  assert_values(successor, int, 10);
}

TEST(keeps_its_kernels_and_queued_replays_outlive_it) {
  dlgpu_program *program;
  dlgpu_kernel *add;
  dlgpu_graph *graph;
  dlgpu_mem mem = device_zeros(4);
  assert_ok(dlgpu_program_build(context, &(dlgpu_source){.text = COMMON_KERNELS}, &program));
  assert_ok(dlgpu_kernel_create(program, "add", &add));
  dlgpu_stream *recorder = begin();
  assert_ok(DLGPU_LAUNCH(recorder, add, ONE_THREAD, 1, mem, 42));
  dlgpu_kernel_destroy(add);
  dlgpu_program_destroy(program);
  assert_ok(dlgpu_graph_end(recorder, &graph));
  keep_busy(stream);
  assert_ok(dlgpu_graph_launch(stream, graph));
  dlgpu_graph_destroy(graph);
  assert_values(mem, int, 42);
}

TEST(replay_keeps_its_memory_from_the_pool) {
  dlgpu_mem mem = device_zeros(4);
  dlgpu_graph *graph = adding_eleven(mem);
  dlgpu_stream *slow = new_stream(context);
  keep_busy(slow);
  assert_ok(dlgpu_graph_launch(slow, graph));
  assert_ok(dlgpu_free(mem));
  dlgpu_mem successor = device_zeros(4);
  assert_ok(dlgpu_stream_synchronize(slow));
  assert_values(successor, int, 0);
}

static void never_called(dlgpu_status result, void *user) {
  (void)result, (void)user;
  abort();
}

TEST(recorder_takes_no_other_call) {
  int host;
  bool idle;
  dlgpu_event *event;
  dlgpu_mem mem = device_zeros(4);
  dlgpu_stream *recorder = begin();
  queue_add(recorder, mem, 1);
  assert_invalid(dlgpu_stream_synchronize(recorder), "record");
  assert_invalid(dlgpu_stream_query(recorder, &idle), "record");
  assert_invalid(dlgpu_stream_wait(recorder, record(stream, 0)), "record");
  assert_invalid(dlgpu_stream_callback(recorder, never_called, NULL), "record");
  assert_invalid(dlgpu_stream_call(recorder, never_called, NULL), "record");
  assert_invalid(dlgpu_event_record(recorder, 0, &event), "record");
  assert_invalid(dlgpu_memcpy_htod(recorder, mem, &(int){1}, 4), "record");
  assert_invalid(dlgpu_memcpy_dtoh(recorder, &host, mem, 4), "record");
  assert_invalid(dlgpu_memcpy_dtod(recorder, mem, allocate(new_context(), 4), 4), "record");
  assert_invalid(dlgpu_graph_launch(recorder, adding_eleven(mem)), "record");
  dlgpu_stream_destroy(recorder);
  assert_values(mem, int, 0);
}

TEST(no_graph_is_made_without_an_order_that_was_asked_for) {
  dlgpu_graph *graph;
  dlgpu_event *event;
  dlgpu_stream *recorders[] = {begin(), begin(), begin()};
  assert_invalid(dlgpu_stream_wait(recorders[0], record(stream, 0)), "record");
  assert_invalid(dlgpu_stream_callback(recorders[1], never_called, NULL), "record");
  assert_invalid(dlgpu_event_record(recorders[2], 0, &event), "record");
  for (int i = 0; i < 3; i++)
    assert_invalid(dlgpu_graph_end(recorders[i], &graph), "record");
}

TEST(ending_fails_if_a_recorded_call_did) {
  dlgpu_graph *graph;
  dlgpu_mem mem = device_zeros(4);
  dlgpu_stream *recorder = begin();
  assert_invalid(dlgpu_memset(recorder, mem, 0, 5), "5 bytes");
  assert_invalid(dlgpu_graph_end(recorder, &graph), "dlgpu_graph_end");
  assert_null(graph);
}

TEST(wrong_streams_are_refused) {
  dlgpu_graph *graph;
  assert_invalid(dlgpu_graph_end(new_stream(context), &graph), "record");
  assert_invalid(dlgpu_graph_launch(dlgpu_context_stream(new_context()), end(begin())), "context");
}

TEST(replay_into_freed_pinned_memory_is_refused) {
  dlgpu_mem memory, values = device_zeros(16);
  void *host;
  dlgpu_stream *recorder;
  dlgpu_graph *graph;
  assert_ok(dlgpu_malloc_pinned(context, 32, &memory, &host));
  assert_ok(dlgpu_graph_begin(context, &recorder));
  assert_ok(dlgpu_memcpy_dtoh_async(recorder, (char *)host + 16, values, 16));
  assert_ok(dlgpu_graph_end(recorder, &graph));
  assert_ok(dlgpu_graph_launch(stream, graph));
  assert_ok(dlgpu_free(memory));
  assert_invalid(dlgpu_graph_launch(stream, graph), "freed");
  dlgpu_graph_destroy(graph);
}
