/* Hundreds of streams, thousands of blocks and gibibytes: the order is kept, the driver is called
 * no more often for each, and it is given nothing past its limits. */
#include "foreign.h"

#include <malloc.h>
#include <pthread.h>

enum { STREAMS = 400 };

static dlgpu_stream *streams[STREAMS];

static void open_streams(void) {
  open_device();
  for (size_t i = 0; i < STREAMS; i++)
    assert_ok(dlgpu_stream_create(context, 0, &streams[i]));
}

static void close_streams(void) {
  for (size_t i = 0; i < STREAMS; i++)
    dlgpu_stream_destroy(streams[i]);
}

static size_t device_waits(void) {
  return fake_calls(fake, ON_CUDA ? "cuStreamWaitEvent" : "clEnqueueBarrierWithWaitList");
}

static size_t host_waits(void) {
  return fake_calls(fake, ON_CUDA ? "cuStreamSynchronize" : "clFinish");
}

static dlgpu_mem word_of(dlgpu_mem words, size_t index) {
  return dlgpu_slice(words, index * sizeof(uint32_t), sizeof(uint32_t));
}

/* Each stream puts its number in a temporary, and copies it from there to its word of `results`. */
static void run_a_task_on_each(dlgpu_mem results) {
  for (uint32_t i = 0; i < STREAMS; i++) {
    dlgpu_mem temporary;
    assert_ok(dlgpu_malloc(context, sizeof i, &temporary));
    assert_ok(queue_fill(streams[i], temporary, i));
    assert_ok(dlgpu_memcpy_dtod(streams[i], word_of(results, i), temporary, sizeof i));
    assert_ok(dlgpu_free(temporary));
  }
}

/* From the last, so that a missing wait lets a later task overtake an earlier one. */
static void check_tasks(dlgpu_mem results) {
  for (size_t i = STREAMS; i--;)
    assert_int_equal(read_word(streams[i], word_of(results, i)), i);
}

TEST_EACH_DRIVER(a_block_s_next_user_follows_only_its_last) {
  open_streams();
  dlgpu_mem results = new_memory(STREAMS * sizeof(uint32_t));
  run_a_task_on_each(results);
  assert_int_equal(device_waits(), STREAMS - 1);
  check_tasks(results);
  close_streams();
}

TEST_EACH_DRIVER(without_a_pool_a_free_waits_only_for_the_block_s_user) {
  open_streams();
  assert_ok(dlgpu_context_set(context, DLGPU_OPTION_POOL_BYTES, 0));
  dlgpu_mem results = new_memory(STREAMS * sizeof(uint32_t));
  assert_ok(queue_fill(streams[STREAMS - 1], new_memory(4), 1));
  size_t before = host_waits();
  run_a_task_on_each(results);
  assert_in_range(host_waits() - before, 0, STREAMS);
  check_tasks(results);
  close_streams();
}

/* Leaves in the pool a block whose every word one stream is yet to write, and then to copy. */
static void free_while_all_use_it(dlgpu_mem results) {
  dlgpu_mem shared;
  assert_ok(dlgpu_malloc(context, results.size, &shared));
  for (uint32_t i = 0; i < STREAMS; i++) {
    assert_ok(queue_fill(streams[i], word_of(shared, i), i));
    assert_ok(dlgpu_memcpy_dtod(streams[i], word_of(results, i), word_of(shared, i), sizeof i));
  }
  assert_ok(dlgpu_free(shared));
}

static dlgpu_mem reuse_on_all(size_t size) {
  dlgpu_mem reused = new_memory(size);
  for (size_t i = 0; i < STREAMS; i++)
    assert_ok(queue_fill(streams[i], word_of(reused, (i + 1) % STREAMS), UINT32_MAX));
  return reused;
}

TEST_EACH_DRIVER(many_users_follow_many_users_with_one_wait_each) {
  open_streams();
  dlgpu_mem results = new_memory(STREAMS * sizeof(uint32_t));
  free_while_all_use_it(results);
  dlgpu_mem reused = reuse_on_all(results.size);
  assert_int_equal(device_waits(), 2 * (STREAMS - 1));
  assert_int_equal(read_word(streams[100], word_of(reused, 101)), UINT32_MAX);
  check_tasks(results);
  close_streams();
}

TEST_EACH_DRIVER(users_that_are_done_are_not_followed) {
  open_streams();
  dlgpu_mem results = new_memory(STREAMS * sizeof(uint32_t));
  free_while_all_use_it(results);
  assert_ok(dlgpu_context_synchronize(context));
  reuse_on_all(results.size);
  assert_int_equal(device_waits(), 0);
  close_streams();
}

TEST_EACH_DRIVER(trimming_waits_for_every_user_of_a_block) {
  open_streams();
  dlgpu_mem results = new_memory(STREAMS * sizeof(uint32_t));
  free_while_all_use_it(results);
  assert_ok(dlgpu_memory_trim(context));
  assert_int_equal(fake_pending(fake), 0);
  check_tasks(results);
  close_streams();
}

TEST_EACH_DRIVER(new_streams_in_the_seats_of_old_ones_keep_the_order) {
  open_streams();
  dlgpu_mem results = new_memory(STREAMS * sizeof(uint32_t));
  for (size_t round = 0; round < 3; round++) {
    run_a_task_on_each(results);
    for (size_t i = round; i < STREAMS; i += 3) {
      dlgpu_stream_destroy(streams[i]);
      streams[i] = NULL;
    }
    for (size_t i = round; i < STREAMS; i += 3)
      assert_ok(dlgpu_stream_create(context, 0, &streams[i]));
  }
  check_tasks(results);
  close_streams();
}

TEST_EACH_DRIVER(managed_memory_follows_only_the_stream_that_had_it) {
  open_streams();
  dlgpu_mem managed;
  uint32_t *words;
  assert_ok(dlgpu_malloc_managed(context, STREAMS * sizeof *words, &managed, (void **)&words));
  for (uint32_t i = 0; i < STREAMS; i++)
    assert_ok(queue_fill(streams[i], word_of(managed, i), i));
  assert_int_equal(device_waits(), ON_CUDA ? 0 : STREAMS - 1);
  assert_ok(dlgpu_context_synchronize(context));
  for (size_t i = 0; i < STREAMS; i++)
    assert_int_equal(words[i], i);
  assert_ok(dlgpu_free(managed));
  close_streams();
}

TEST_EACH_DRIVER(a_wait_for_everything_passes_idle_streams_over) {
  open_streams();
  dlgpu_mem word = new_memory(4), managed;
  for (size_t i = 0; i < STREAMS; i++) {
    assert_ok(dlgpu_malloc_managed(context, 4, &managed, NULL));
    assert_ok(queue_fill(streams[i], managed, 1));
    size_t before = host_waits();
    assert_ok(dlgpu_free(managed));
    assert_ok(queue_fill(streams[i], word, 1));
    assert_ok(dlgpu_context_synchronize(context));
    /* Twice this stream and the default one, and on OpenCL the unmapping. */
    assert_in_range(host_waits() - before, 2, 5);
    assert_int_equal(fake_pending(fake), 0);
  }
  close_streams();
}

static void count_call(dlgpu_status result, void *calls) {
  *(int *)calls += result == DLGPU_OK;
}

TEST_EACH_DRIVER(a_stream_with_only_an_event_a_wait_or_a_callback_is_not_idle) {
  open_streams();
  dlgpu_event *event;
  int calls = 0;
  assert_ok(dlgpu_event_record(streams[100], 0, &event));
  assert_ok(dlgpu_context_synchronize(context));
  assert_int_equal(fake_pending(fake), 0);
  assert_ok(dlgpu_stream_wait(streams[200], event));
  assert_ok(dlgpu_stream_callback(streams[300], count_call, &calls));
  assert_ok(dlgpu_context_synchronize(context));
  assert_int_equal(fake_pending(fake), 0);
  assert_int_equal(calls, 1);
  dlgpu_event_destroy(event);
  close_streams();
}

TEST(a_stream_whose_handle_is_out_is_never_idle) {
  use_opencl();
  open_device();
  cl_command_queue queue = dlgpu_stream_native(new_stream());
  for (int round = 0; round < 3; round++) {
    cl_event marker;
    assert_success(OPENCL(clEnqueueMarkerWithWaitList)(queue, 0, NULL, &marker));
    assert_ok(dlgpu_context_synchronize(context));
    assert_int_equal(fake_pending(fake), 0);
    assert_success(OPENCL(clReleaseEvent)(marker));
  }
}

/* A recording finds the block behind an address, and is refused once that very block is freed. */
TEST_EACH_DRIVER(an_address_is_found_among_many_pinned_blocks) {
  enum { BLOCKS = 1000, STRIDE = 387 /* shares no factor with BLOCKS */ };
  static dlgpu_mem pinned[BLOCKS];
  open_device();
  dlgpu_mem word = new_memory(4);
  for (size_t i = 0; i < BLOCKS; i++)
    assert_ok(dlgpu_malloc_pinned(context, 4 + i % 7 * 100, &pinned[i], NULL));
  for (size_t i = 0; i < BLOCKS; i++) {
    dlgpu_mem chosen = pinned[i * STRIDE % BLOCKS];
    dlgpu_stream *recorder;
    dlgpu_graph *graph;
    assert_ok(dlgpu_graph_begin(context, &recorder));
    char *last_word = (char *)dlgpu_mem_host(chosen) + chosen.size - 4;
    assert_ok(dlgpu_memcpy_dtoh_async(recorder, last_word, word, 4));
    assert_ok(dlgpu_graph_end(recorder, &graph));
    assert_ok(dlgpu_graph_launch(stream, graph));
    assert_ok(dlgpu_free(chosen));
    assert_status(dlgpu_graph_launch(stream, graph), DLGPU_ERR_INVALID, "freed");
    dlgpu_graph_destroy(graph);
  }
}

static dlgpu_mem shared_words;

static void use_managed_word(dlgpu_stream *on, uint32_t word) {
  dlgpu_mem managed;
  uint32_t *host;
  assert_ok(dlgpu_malloc_managed(context, sizeof word, &managed, (void **)&host));
  assert_ok(queue_fill(on, managed, word));
  assert_ok(dlgpu_context_synchronize(context));
  assert_int_equal(*host, word);
  assert_ok(queue_fill(on, managed, 0));
  assert_ok(dlgpu_free(managed));
}

static void *work_on_own_stream(void *place) {
  dlgpu_stream **own = place;
  uint32_t number = (uint32_t)(own - streams);
  for (uint32_t round = 0; round < 10; round++) {
    dlgpu_mem temporary, result = word_of(shared_words, number);
    assert_ok(dlgpu_malloc(context, sizeof number, &temporary));
    assert_ok(queue_fill(*own, temporary, number + round));
    assert_ok(dlgpu_memcpy_dtod(*own, result, temporary, sizeof number));
    assert_ok(dlgpu_free(temporary));
    if ((number + round) % 5 == 0) use_managed_word(*own, number);
    if ((number + round) % 3 == 0) {
      dlgpu_stream_destroy(*own);
      assert_ok(dlgpu_stream_create(context, 0, own));
    }
    assert_int_equal(read_word(*own, result), number + round);
  }
  return NULL;
}

TEST_EACH_DRIVER(a_thread_on_each_of_many_streams_gets_its_own_results) {
  pthread_t threads[128];
  open_streams();
  dlgpu_mem results = new_memory(STREAMS * sizeof(uint32_t));
  free_while_all_use_it(results);
  shared_words = new_memory(results.size);
  for (size_t i = 0; i < COUNT(threads); i++)
    assert_int_equal(pthread_create(&threads[i], NULL, work_on_own_stream, &streams[i]), 0);
  for (size_t i = 0; i < COUNT(threads); i++)
    pthread_join(threads[i], NULL);
  check_tasks(results);
  close_streams();
}

static dlgpu_mem huge_memory(void) {
  if (sizeof(size_t) < 8) skip_test("it needs 64-bit addresses");
#ifdef M_PERTURB
  mallopt(M_PERTURB, 0); /* meson has malloc fill each block, and these pages are to stay unused */
#endif
  fake->devices[0].memory = (uint64_t)16 << 30;
  open_device();
  return new_memory(4608 * MIB);
}

/* The fake checks commands as they are queued, and drops them after a fault, so no bytes move. */
static void queue_fault(void) {
  assert_ok(DLGPU_LAUNCH(stream, fault_kernel, dlgpu_cover(1, 1, 1)));
}

static void queue_huge_transfers(dlgpu_stream *on, dlgpu_mem huge) {
  size_t half = huge.size / 2;
  dlgpu_mem low = dlgpu_slice(huge, 0, half), high = dlgpu_slice(huge, half, half);
  assert_ok(dlgpu_fill(on, huge, (uint32_t[]){1, 2, 3, 4}, 16));
  assert_ok(dlgpu_memset(on, huge, 1, huge.size));
  assert_ok(dlgpu_memcpy_dtod(on, low, high, half));
  dlgpu_mem beside = dlgpu_slice(huge, 1, huge.size - 1);
  dlgpu_rect far = {.width_bytes = 1, .rows = 2, .dst_pitch = half, .src_pitch = half};
  dlgpu_rect tall = {.width_bytes = 1, .rows = half, .dst_pitch = 2, .src_pitch = 2};
  assert_ok(dlgpu_memcpy2d_dtod(on, huge, beside, far));
  assert_ok(dlgpu_memcpy2d_dtod(on, huge, beside, tall));
}

TEST(no_pitch_or_side_passes_cuda_s_limit_on_a_stream) {
  dlgpu_mem huge = huge_memory();
  queue_fault();
  queue_huge_transfers(stream, huge);
  assert_status(dlgpu_stream_synchronize(stream), DLGPU_ERR_DEVICE_LOST, "");
}

TEST(no_pitch_or_side_passes_cuda_s_limit_in_a_graph) {
  dlgpu_mem huge = huge_memory();
  dlgpu_stream *recorder;
  dlgpu_graph *graph;
  assert_ok(dlgpu_graph_begin(context, &recorder));
  queue_huge_transfers(recorder, huge);
  assert_ok(dlgpu_graph_end(recorder, &graph));
  queue_fault();
  assert_ok(dlgpu_graph_launch(stream, graph));
  assert_status(dlgpu_stream_synchronize(stream), DLGPU_ERR_DEVICE_LOST, "");
  dlgpu_graph_destroy(graph);
}
