/* The shape and the cost of launches, and graphs. */
#include "harness.h"

#include <stdatomic.h>

static dlgpu_status launch_idle(dlgpu_dims dims) {
  return DLGPU_LAUNCH(stream, add_kernel, dims, (dlgpu_mem){0}, (dlgpu_mem){0}, 0U, 0U);
}

static fake_launch shape_of(dlgpu_dims dims) {
  assert_ok(launch_idle(dims));
  fake_launch launch = finished_launch();
  assert_ok(dlgpu_kernel_fit(add_kernel, &dims));
  assert_memory_equal(launch.block, dims.block, sizeof dims.block);
  assert_memory_equal(launch.threads, dims.threads, sizeof dims.threads);
  return launch;
}

#define assert_axes(axes, ...) assert_memory_equal(axes, ((size_t[]){__VA_ARGS__}), sizeof(axes))

TEST_EACH_DRIVER(the_three_kinds_of_dimensions_reach_the_driver) {
  open_device();
  fake_launch launch = shape_of(dlgpu_grid(5, 6, 7, 8, 4, 2));
  assert_axes(launch.threads, 40, 24, 14);
  assert_axes(launch.block, 8, 4, 2);
  launch = shape_of(dlgpu_exactly(1009, 6, 100));
  assert_axes(launch.threads, 1009, 6, 100);
  launch = shape_of(dlgpu_cover(100003, 1, 1));
  assert_in_range(launch.threads[0], 100003, 100003 + launch.block[0] - 1);
  assert_true(launch.block[0] >= 32);
  dlgpu_dims capped = dlgpu_cover(4096, 4096, 1);
  capped.max_block = 64;
  launch = shape_of(capped);
  assert_in_range(launch.block[0] * launch.block[1], 32, 64);
}

TEST_EACH_DRIVER(an_empty_or_oversized_launch_never_reaches_the_driver) {
  open_device();
  assert_ok(launch_idle(dlgpu_cover(8, 0, 1)));
  assert_status(launch_idle(dlgpu_grid(1, 1, 1, 64, 64, 1)), DLGPU_ERR_LIMIT, "block");
  assert_status(launch_idle(dlgpu_grid((size_t)1 << 32, 1, 1, 1, 1, 1)), DLGPU_ERR_LIMIT, "");
  assert_int_equal(fake_pending(fake), 0);
}

TEST(shared_memory_past_48_kib_is_opted_in_to) {
  open_device();
  dlgpu_dims dims = dlgpu_cover(1000, 1, 1);
  dims.shared_bytes = FAKE_OPT_IN_SHARED_BYTES;
  assert_int_equal(shape_of(dims).shared_bytes, FAKE_OPT_IN_SHARED_BYTES);
  dims.shared_bytes++;
  assert_status(launch_idle(dims), DLGPU_ERR_LIMIT, "shared");
}

/* The linker sends here the calls that dlgpu and the tests make, but not those of the fakes. */
static atomic_size_t allocations;

#define COUNTED(type, name, parameters, arguments) \
  type __real_##name parameters;                   \
  type __wrap_##name parameters;                   \
  type __wrap_##name parameters {                  \
    allocations++;                                 \
    return __real_##name arguments;                \
  }

/* clang-format off */
COUNTED(void *, malloc, (size_t size), (size))
COUNTED(void *, calloc, (size_t count, size_t size), (count, size))
COUNTED(void *, realloc, (void *block, size_t size), (block, size))
COUNTED(int, posix_memalign, (void **out, size_t alignment, size_t size), (out, alignment, size))
/* clang-format on */

TEST_EACH_DRIVER(a_warm_launch_allocates_nothing) {
  open_device();
  dlgpu_mem words = new_memory(256);
  assert_ok(queue_fill(stream, words, 0));
  assert_ok(queue_add(stream, words, words, 1));
  size_t before = allocations;
  assert_true(before > 0);
  for (int i = 0; i < 1000; i++)
    assert_ok(queue_add(stream, words, words, 1));
  assert_int_equal(allocations, before);
  assert_int_equal(read_word(stream, words), 1001);
}

/* Each replay sets `sum` to 5 + 1, by way of a fill, a copy and a launch. */
static dlgpu_graph *record_graph(dlgpu_mem first, dlgpu_mem sum) {
  dlgpu_stream *recorder;
  dlgpu_graph *graph;
  assert_ok(dlgpu_graph_begin(context, &recorder));
  assert_ok(queue_fill(recorder, first, 5));
  assert_ok(dlgpu_memcpy_dtod(recorder, sum, first, sum.size));
  assert_ok(queue_add(recorder, sum, sum, 1));
  assert_ok(dlgpu_graph_end(recorder, &graph));
  assert_int_equal(fake_pending(fake), 0);
  return graph;
}

TEST_EACH_DRIVER(a_graph_replays_with_the_arguments_of_its_time) {
  open_device();
  dlgpu_mem sum = new_memory(256), earlier = new_memory(256);
  dlgpu_graph *graph = record_graph(new_memory(256), sum);
  assert_ok(dlgpu_graph_launch(stream, graph));
  assert_ok(dlgpu_memcpy_dtod(stream, earlier, sum, sum.size));
  assert_ok(dlgpu_graph_set_arg(graph, 0, 2, dlgpu_arg_uint(10)));
  assert_ok(dlgpu_graph_launch(stream, graph));
  dlgpu_graph_destroy(graph);
  assert_int_equal(read_word(stream, earlier), 6);
  assert_int_equal(read_word(stream, sum), 15);
  assert_int_equal(fake_calls(&fake_cuda, "cuGraphLaunch"), ON_CUDA ? 2 : 0);
  assert_int_equal(fake_calls(&fake_cuda, "cuLaunchKernel"), 0);
}

TEST_EACH_DRIVER(a_graph_s_memory_outlasts_queued_replays_and_stops_later_ones) {
  open_device();
  assert_ok(dlgpu_context_set(context, DLGPU_OPTION_POOL_BYTES, 0));
  dlgpu_mem first, sum = new_memory(256);
  assert_ok(dlgpu_malloc(context, 256, &first));
  dlgpu_graph *graph = record_graph(first, sum);
  assert_ok(dlgpu_graph_launch(stream, graph));
  assert_ok(dlgpu_free(first));
  assert_int_equal(read_word(stream, sum), 6);
  assert_status(dlgpu_graph_launch(stream, graph), DLGPU_ERR_INVALID, "freed");
  assert_int_equal(fake_pending(fake), 0);
  dlgpu_graph_destroy(graph);
}
