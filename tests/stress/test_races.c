/* Many threads on shared objects. scripts/races runs these under ThreadSanitizer. TEST_SEED picks
 * another run of the random ones. */
#include "anywhere.h"

#include <sched.h>
#include <stdatomic.h>

static unsigned short seed(void) {
  const char *chosen = getenv("TEST_SEED");
  return chosen ? (unsigned short)strtoul(chosen, NULL, 10) : 1;
}

/* Real drivers take far longer over each round. */
static size_t rounds(size_t on_fakes) {
  return on_real_drivers ? on_fakes / 10 : on_fakes;
}

/* ---- The mix ---- */

static mix_totals run_mix_of(size_t calls) {
  mix_totals totals = {0};
  mix plan = {context, make_add_program, THREADS, rounds(calls), on_real_drivers ? 20 : 4, seed()};
  run_mix(&plan, &totals);
  return totals;
}

TEST_ANYWHERE(mixed_work_gives_right_results) {
  open_any_device();
  mix_totals totals = run_mix_of(40000);
  /* The run proves something of the pool only if most blocks were reused. */
  assert_true(fake_calls(fake, ON_CUDA ? "cuMemAlloc_v2" : "clCreateBuffer") <
              totals.allocations / 2);
}

TEST_ANYWHERE(mixed_work_with_a_small_pool_a_trace_and_sleeping_waits) {
  assert_ok(dlgpu_configure("trace", scratch("trace.json")));
  open_any_device();
  assert_ok(dlgpu_context_set(context, DLGPU_OPTION_POOL_BYTES, 8192));
  assert_ok(dlgpu_context_set(context, DLGPU_OPTION_SLEEP_ON_WAIT, 1));
  run_mix_of(10000);
}

static atomic_bool is_over;
static atomic_size_t messages;

static void count_message(dlgpu_log_level level, const char *message, void *user) {
  (void)level, (void)user;
  messages += *message != '\0';
}

static void change_settings(size_t turn) {
  dlgpu_set_logger(turn % 2 ? NULL : count_message, NULL);
  assert_status(dlgpu_configure("no such key", "1"), DLGPU_ERR_INVALID, "no such key");
  assert_ok(dlgpu_configure("cache_size", turn % 2 ? "0" : "1M"));
  assert_ok(dlgpu_context_set(context, DLGPU_OPTION_POOL_BYTES, turn % 2 * MIB));
  assert_ok(dlgpu_context_set(context, DLGPU_OPTION_SLEEP_ON_WAIT, turn % 3));
  assert_ok(dlgpu_cache_clear());
}

static void mix_or_disturb(size_t thread) {
  if (thread == 0) {
    run_mix_of(10000);
    is_over = true;
    return;
  }
  for (size_t turn = 0; turn < 200 && (!turn || !is_over); turn++, sched_yield())
    if (thread == 1)
      dlgpu_shutdown();
    else if (thread == 2)
      assert_ok(dlgpu_context_synchronize(context));
    else
      change_settings(turn);
}

TEST_ANYWHERE(mixed_work_outlives_shutdowns_and_changes_of_settings) {
  open_any_device();
  race(mix_or_disturb);
  assert_true(messages > 0);
}

/* ---- First calls ---- */

static const dlgpu_device *found[THREADS];

static void make_the_first_call(size_t thread) {
  dlgpu_context *own;
  dlgpu_program *program;
  if (thread == 1) assert_true(dlgpu_available(backend));
  if (thread == 2) assert_true(dlgpu_device_count(backend) > 0);
  if (thread == 3) assert_true(dlgpu_describe(backend, NULL, 0) > 0);
  assert_ok(dlgpu_context_create(backend, &own));
  assert_ok(make_add_program(own, &program));
  found[thread] = dlgpu_context_device(own);
  dlgpu_context_destroy(own);
  dlgpu_program_destroy(program);
}

static void race_on_the_first_call(const void *unused) {
  (void)unused;
  race(make_the_first_call);
  for (size_t i = 0; i < THREADS; i++)
    assert_true(found[i] && found[i] == found[0]);
  if (!on_real_drivers)
    assert_int_equal(fake_calls(fake, ON_CUDA ? "cuInit" : "clGetPlatformIDs"), 1);
}

TEST_ANYWHERE(all_who_make_the_first_call_find_the_device) {
  for (size_t round = 0; round < rounds(10); round++)
    in_child(race_on_the_first_call, NULL);
}

static dlgpu_mem memory;

/* On OpenCL, the first launch on a slice builds a variant of the kernel. */
static void add_to_own_slice(size_t thread) {
  dlgpu_mem own = dlgpu_slice(memory, 4 + 4 * thread, 4);
  assert_ok(queue_add(stream, own, own, (uint32_t)thread));
}

TEST_ANYWHERE(one_variant_serves_all_who_need_it_first) {
  open_any_device();
  memory = new_memory(4 + 4 * THREADS);
  assert_ok(queue_fill(stream, memory, 10));
  race(add_to_own_slice);
  assert_ok(dlgpu_stream_synchronize(stream));
  /* The fakes do not run a variant. */
  for (size_t i = 0; (on_real_drivers || ON_CUDA) && i < THREADS; i++)
    assert_int_equal(read_word(stream, dlgpu_slice(memory, 4 + 4 * i, 4)), 10 + i);
}

/* ---- Freeing and destroying ---- */

static dlgpu_graph *graph;
static atomic_size_t uses, frees;

static dlgpu_graph *graph_on(dlgpu_context *owner, dlgpu_kernel *kernel, dlgpu_mem mem) {
  dlgpu_stream *recorder;
  dlgpu_graph *made;
  assert_ok(dlgpu_graph_begin(owner, &recorder));
  assert_ok(DLGPU_LAUNCH(recorder, kernel, dlgpu_cover(1, 1, 1), mem, mem, 1, 1));
  assert_ok(dlgpu_graph_end(recorder, &made));
  return made;
}

static dlgpu_status use_memory(size_t way) {
  uint32_t word;
  switch (way % 4) {
  case 0: return queue_add(stream, memory, memory, 1);
  case 1: return dlgpu_graph_launch(stream, graph);
  case 2: return dlgpu_memcpy_dtoh(stream, &word, memory, sizeof word);
  default: return queue_fill(stream, memory, 1);
  }
}

static void use_and_free(size_t thread) {
  dlgpu_status status = DLGPU_OK;
  for (size_t turn = thread; status == DLGPU_OK && (thread % 2 || uses < 8); turn++, uses++) {
    status = use_memory(turn);
    sched_yield();
  }
  if (status != DLGPU_OK) assert_status(status, DLGPU_ERR_INVALID, "freed");
  frees += dlgpu_free(memory) == DLGPU_OK;
  /* The block's next owner must see nothing of what was queued for this one. */
  dlgpu_mem next;
  assert_ok(dlgpu_malloc(context, memory.size, &next));
  assert_ok(queue_fill(stream, next, 77));
  assert_int_equal(read_word(stream, next), 77);
  assert_ok(dlgpu_free(next));
}

TEST_ANYWHERE(a_free_during_launches_either_comes_first_or_waits) {
  open_any_device();
  for (size_t round = 0; round < rounds(60); round++) {
    void *host;
    uses = frees = 0;
    assert_ok(dlgpu_context_set(context, DLGPU_OPTION_POOL_BYTES, round % 3 * MIB));
    assert_ok(round % 6 == 5 ? dlgpu_malloc_managed(context, 256, &memory, &host)
                             : dlgpu_malloc(context, 256, &memory));
    graph = graph_on(context, add_kernel, memory);
    race(use_and_free);
    dlgpu_graph_destroy(graph);
    assert_int_equal(frees, 1);
  }
}

enum { FAMILY_SIZE = 10 };

/* A context and one of each thing that it can have, all with work queued. */
static struct {
  dlgpu_context *context;
  dlgpu_stream *streams[2];
  dlgpu_program *program;
  dlgpu_kernel *kernel;
  dlgpu_mem memory[3];
  dlgpu_graph *graph;
  dlgpu_event *event;
  size_t order[FAMILY_SIZE];
  atomic_size_t next, destroyed;
} family;

static void destroy_member(size_t member) {
  switch (member) {
  case 0: dlgpu_context_destroy(family.context); break;
  case 1: dlgpu_program_destroy(family.program); break;
  case 2: dlgpu_kernel_destroy(family.kernel); break;
  case 3: dlgpu_graph_destroy(family.graph); break;
  case 4: dlgpu_event_destroy(family.event); break;
  case 5:
  case 6: dlgpu_stream_destroy(family.streams[member - 5]); break;
  default: assert_ok(dlgpu_free(family.memory[member - 7]));
  }
  family.destroyed++;
}

/* Relaxed, so that taking turns does not order the threads. */
static bool destroy_next(void) {
  size_t turn = atomic_fetch_add_explicit(&family.next, 1, memory_order_relaxed);
  if (turn < FAMILY_SIZE) destroy_member(family.order[turn]);
  return turn < FAMILY_SIZE;
}

static void destroy_in_callback(dlgpu_status result, void *may_start) {
  assert_int_equal(result, DLGPU_OK);
  while (!atomic_load((atomic_bool *)may_start))
    sched_yield();
  destroy_next();
}

static void destroy_on_thread(size_t thread) {
  (void)thread;
  is_over = true;
  while (destroy_next())
    sched_yield();
}

static void start_family(void) {
  void *host;
  assert_ok(dlgpu_context_create(backend, &family.context));
  assert_ok(make_add_program(family.context, &family.program));
  assert_ok(dlgpu_kernel_create(family.program, "add", &family.kernel));
  assert_ok(dlgpu_malloc(family.context, 64, &family.memory[0]));
  assert_ok(dlgpu_malloc_managed(family.context, 64, &family.memory[1], &host));
  assert_ok(dlgpu_malloc_pinned(family.context, 64, &family.memory[2], &host));
  family.graph = graph_on(family.context, family.kernel, family.memory[0]);
  for (size_t i = 0; i < 2; i++) {
    assert_ok(dlgpu_stream_create(family.context, 0, &family.streams[i]));
    assert_ok(queue_fill(family.streams[i], family.memory[i], 1));
    assert_ok(dlgpu_stream_callback(family.streams[i], destroy_in_callback, &is_over));
  }
  assert_ok(
      dlgpu_stream_callback(dlgpu_context_stream(family.context), destroy_in_callback, &is_over));
  assert_ok(dlgpu_graph_launch(family.streams[0], family.graph));
  assert_ok(dlgpu_memcpy_dtod(family.streams[1], family.memory[2], family.memory[1], 64));
  assert_ok(dlgpu_event_record(family.streams[0], 0, &family.event));
  assert_ok(dlgpu_stream_wait(family.streams[1], family.event));
}

TEST_ANYWHERE(threads_and_callbacks_destroy_in_any_order) {
  unsigned short random[3] = {1, 2, seed()};
  open_any_device(); /* or CUDA would make its context anew in each round */
  for (size_t round = 0; round < rounds(100); round++) {
    for (size_t i = 0; i < FAMILY_SIZE; i++) {
      size_t other = (size_t)nrand48(random) % (i + 1);
      family.order[i] = family.order[other];
      family.order[other] = i;
    }
    family.next = family.destroyed = 0;
    is_over = false;
    start_family();
    race(destroy_on_thread);
    dlgpu_shutdown();
    assert_int_equal(family.destroyed, FAMILY_SIZE);
  }
}

/* ---- Large copies, which have threads of their own ---- */

static void copy_both_ways(size_t thread) {
  size_t size = memory.size / THREADS;
  dlgpu_mem own = dlgpu_slice(memory, thread * size, size);
  unsigned char *bytes = malloc(size);
  assert_non_null(bytes);
  for (int turn = 1; bytes && turn <= 2; turn++) {
    int value = turn * THREADS + (int)thread;
    assert_ok(dlgpu_memcpy_htod(stream, own, memset(bytes, value, size), size));
    assert_ok(
        dlgpu_context_set(context, DLGPU_OPTION_COPY_THREADS, 2 + (thread + (size_t)turn) % 2));
    assert_ok(dlgpu_memcpy_dtoh(stream, memset(bytes, 0, size), own, size));
    assert_true(bytes[0] == value && !memcmp(bytes, bytes + 1, size - 1));
  }
  free(bytes);
}

TEST_ANYWHERE(large_copies_share_the_staging_ring) {
  open_any_device();
  assert_ok(dlgpu_context_set(context, DLGPU_OPTION_COPY_THREADS, 3));
  memory = new_memory(4 * MIB * THREADS);
  race(copy_both_ways);
}
