/* Right results with hundreds of streams, thousands of managed blocks, and gibibytes in a graph. */
#include "fixtures.h"

/* Well past the 63 that have a bit each. */
static size_t stream_count(void) {
  return sized(300, 80);
}

static dlgpu_stream **many_streams(void) {
  dlgpu_stream **streams = host_zeros(stream_count() * sizeof *streams);
  for (size_t i = 0; i < stream_count(); i++)
    streams[i] = new_stream(context);
  return streams;
}

static dlgpu_mem int_at(dlgpu_mem ints, size_t index) {
  return dlgpu_slice(ints, index * sizeof(int), sizeof(int));
}

static void assert_counts_up(const int *ints, size_t count, size_t first) {
  for (size_t i = 0; i < count; i++)
    assert_int_equal(ints[i], first + i);
}

TEST(temporaries_pass_through_hundreds_of_streams) {
  dlgpu_stream **streams = many_streams();
  dlgpu_mem results = device_zeros(stream_count() * sizeof(int));
  assert_ok(dlgpu_stream_synchronize(stream));
  for (size_t i = 0; i < stream_count(); i++) {
    dlgpu_mem temporary;
    assert_ok(dlgpu_malloc(context, sizeof(int), &temporary));
    assert_ok(dlgpu_fill(streams[i], temporary, &(int){(int)i}, sizeof(int)));
    if (i % 70 == 0) keep_busy(streams[i]);
    queue_add(streams[i], temporary, 5);
    assert_ok(dlgpu_memcpy_dtod(streams[i], int_at(results, i), temporary, sizeof(int)));
    assert_ok(dlgpu_free(temporary));
  }
  assert_ok(dlgpu_context_synchronize(context));
  assert_counts_up(download(results), stream_count(), 5);
}

TEST(a_block_that_hundreds_read_is_reused_after_them_all) {
  dlgpu_stream **streams = many_streams();
  size_t count = stream_count(), size = count * sizeof(int);
  dlgpu_mem *copies = host_zeros(count * sizeof *copies), shared = upload(noise(size, 1), size);
  for (size_t i = 0; i < count; i++)
    copies[i] = allocate(context, size);
  for (size_t i = 0; i < count; i++) {
    if (i % 70 == 0) keep_busy(streams[i]);
    assert_ok(dlgpu_memcpy_dtod(streams[i], copies[i], shared, size));
  }
  assert_ok(dlgpu_free(shared));
  dlgpu_mem reused = allocate(context, size);
  for (size_t i = 1; i < count; i++)
    assert_ok(dlgpu_memset(streams[i], int_at(reused, i), 0, sizeof(int)));
  assert_ok(dlgpu_context_synchronize(context));
  const unsigned char *wanted = noise(size, 1);
  for (size_t i = 0; i < count; i++)
    assert_holds(copies[i], wanted, size);
}

TEST(managed_blocks_come_back_from_hundreds_of_streams) {
  dlgpu_stream **streams = many_streams();
  size_t count = sized(2000, 200);
  dlgpu_mem *blocks = host_zeros(count * sizeof *blocks);
  for (size_t i = 0; i < count; i++) {
    int *host;
    blocks[i] = managed(sizeof *host, (void **)&host);
    *host = (int)i;
    queue_add(streams[i % stream_count()], blocks[i], 3);
  }
  for (size_t i = 0; i < count; i++) {
    if (i < stream_count()) assert_ok(dlgpu_stream_synchronize(streams[i]));
    assert_int_equal(*(int *)dlgpu_mem_host(blocks[i]), i + 3);
  }
}

static void assert_pattern_around_each_gibibyte(dlgpu_mem huge, const int pattern[4]) {
  for (size_t at = 1024 * MIB; at <= huge.size; at += 1024 * MIB) {
    assert_holds(dlgpu_slice(huge, at - 16, 16), pattern, 16);
    assert_holds(dlgpu_slice(huge, at, 16), pattern, 16);
  }
  assert_holds(dlgpu_slice(huge, huge.size - 16, 16), pattern, 16);
}

TEST(a_graph_fills_more_than_four_gibibytes) {
  skip_unless(on_gpu() && device->max_allocation / MIB >= 8192, "a large GPU");
  static const int PATTERNS[][4] = {{1, 2, 3, 4}, {5, 5, 5, 5}};
  dlgpu_mem huge = allocate(context, 4608 * MIB);
  for (size_t i = 0; i < COUNT(PATTERNS); i++) {
    dlgpu_stream *recorder;
    dlgpu_graph *graph;
    assert_ok(dlgpu_graph_begin(context, &recorder));
    assert_ok(dlgpu_fill(recorder, huge, PATTERNS[i], sizeof *PATTERNS));
    assert_ok(dlgpu_graph_end(recorder, &graph));
    assert_ok(dlgpu_graph_launch(stream, graph));
    assert_pattern_around_each_gibibyte(huge, PATTERNS[i]);
    dlgpu_graph_destroy(graph);
  }
}
