/* Many threads on shared objects. */
#include "fixtures.h"
#include "host.h"

#include <stdatomic.h>

enum { THREADS = 4, STREAMS = 5, BLOCKS = 6 };

static size_t thread_count(void) {
  return on_simulator() ? 1 : THREADS; /* Oclgrind is not thread-safe */
}

/* In the random walk, every int of a block holds the block's tag, which no other block has had. A
 * block is freed with its checks still queued, so reusing it early makes a check fail. */
typedef struct block {
  dlgpu_mem mem;
  int tag;
  dlgpu_event *written;
} block;

typedef struct walk {
  dlgpu_stream *streams[STREAMS];
  dlgpu_kernel *expect, *spin, *add;
  dlgpu_mem wrong;
  atomic_int last_tag, wrong_on_host;
  uint32_t seed;
} walk;

static size_t length_of(const block *b) {
  return b->mem.size / sizeof(int);
}

static dlgpu_status drop(block *b) {
  dlgpu_event_destroy(b->written);
  dlgpu_mem mem = b->mem;
  *b = (block){0};
  return dlgpu_free(mem);
}

static dlgpu_status create(walk *w, dlgpu_stream *on, block *b, size_t length) {
  b->tag = ++w->last_tag;
  TRY(dlgpu_malloc(context, length * sizeof(int), &b->mem));
  TRY(dlgpu_fill(on, b->mem, &b->tag, sizeof b->tag));
  return dlgpu_event_record(on, DLGPU_EVENT_UNTIMED, &b->written);
}

static dlgpu_status move(walk *w, dlgpu_stream *on, block *b) {
  block moved = {.tag = ++w->last_tag};
  size_t n = length_of(b);
  TRY(dlgpu_malloc(context, b->mem.size, &moved.mem));
  TRY(dlgpu_memcpy_dtod(on, moved.mem, b->mem, b->mem.size));
  TRY(DLGPU_LAUNCH(on, w->add, dlgpu_cover(n, 1, 1), n, moved.mem, moved.tag - b->tag));
  TRY(dlgpu_event_record(on, DLGPU_EVENT_UNTIMED, &moved.written));
  TRY(drop(b));
  *b = moved;
  return DLGPU_OK;
}

static dlgpu_status check_on_host(walk *w, dlgpu_stream *on, const block *b) {
  int first;
  TRY(dlgpu_memcpy_dtoh(on, &first, b->mem, sizeof first));
  w->wrong_on_host += first != b->tag;
  return DLGPU_OK;
}

static dlgpu_status take_step(walk *w, block *b, uint32_t *random) {
  static const size_t LENGTHS[] = {1, 60, 64, 1000};
  dlgpu_stream *on = w->streams[next_random(random) % STREAMS];
  uint32_t choice = next_random(random) % 100;
  size_t n = length_of(b);
  if (n == 0) return create(w, on, b, LENGTHS[choice % COUNT(LENGTHS)]);
  if (choice < 25) return drop(b);
  TRY(dlgpu_stream_wait(on, b->written));
  if (choice < 40) return move(w, on, b);
  if (choice < 42) return check_on_host(w, on, b);
  if (choice < 43) return dlgpu_memory_trim(context);
  if (choice < 55) TRY(DLGPU_LAUNCH(on, w->spin, ONE_THREAD, sized(20000, 10), NO_MEMORY));
  return DLGPU_LAUNCH(on, w->expect, dlgpu_cover(n, 1, 1), n, b->mem, b->tag, w->wrong);
}

static dlgpu_status take_walk(size_t index, void *shared) {
  walk *w = shared;
  block blocks[BLOCKS] = {0};
  uint32_t random = w->seed * THREADS + (uint32_t)index;
  for (size_t step = 0; step < sized(2000, 300); step++)
    TRY(take_step(w, &blocks[next_random(&random) % BLOCKS], &random));
  for (size_t i = 0; i < BLOCKS; i++)
    TRY(drop(&blocks[i]));
  return DLGPU_OK;
}

TEST(random_walk_never_sees_a_block_reused_early) {
  const char *seed = getenv("SUITE_SEED");
  walk w = {.expect = common_kernel("expect"),
            .spin = common_kernel("spin"),
            .add = common_kernel("add"),
            .wrong = device_zeros(sizeof(int)),
            .seed = seed ? (uint32_t)strtoul(seed, NULL, 10) : 1};
  print_message("SUITE_SEED=%u\n", w.seed);
  for (size_t i = 0; i < STREAMS; i++)
    w.streams[i] = new_stream(context);
  uint64_t in_use = memory_stat(context, DLGPU_MEMORY_IN_USE);
  run_threads(thread_count(), take_walk, &w);
  assert_ok(dlgpu_context_synchronize(context));
  assert_values(w.wrong, int, 0);
  assert_int_equal(w.wrong_on_host, 0);
  assert_int_equal(memory_stat(context, DLGPU_MEMORY_IN_USE), in_use);

  /* The check itself can fail. */
  assert_ok(DLGPU_LAUNCH(stream, w.expect, ONE_THREAD, 1, device_zeros(4), 7, w.wrong));
  assert_values(w.wrong, int, 1);
}

typedef struct counters {
  dlgpu_kernel *add;
  dlgpu_mem mem;
  dlgpu_stream *streams[THREADS];
} counters;

enum { ROUNDS = 200 };

static dlgpu_status add_own_amount(size_t index, void *shared) {
  counters *c = shared;
  dlgpu_mem mine = dlgpu_slice(c->mem, index * sizeof(int), sizeof(int));
  for (int round = 0; round < ROUNDS; round++)
    TRY(DLGPU_LAUNCH(c->streams[index], c->add, ONE_THREAD, 1, mine, index + 1));
  return dlgpu_stream_synchronize(c->streams[index]);
}

TEST(one_kernel_keeps_the_arguments_of_each_thread) {
  skip_unless(!on_simulator(), "a thread-safe driver");
  counters c = {common_kernel("add"),
                device_zeros(THREADS * sizeof(int)),
                {stream, stream, new_stream(context), new_stream(context)}};
  run_threads(THREADS, add_own_amount, &c);
  assert_values(c.mem, int, ROUNDS, 2 * ROUNDS, 3 * ROUNDS, 4 * ROUNDS);
}

typedef struct race {
  dlgpu_kernel *add;
  dlgpu_mem mem;
  atomic_int launches, frees;
} race;

static dlgpu_status launch_or_free(size_t index, void *shared) {
  race *r = shared;
  dlgpu_status status = DLGPU_OK;
  while (status == DLGPU_OK && (index % 2 || r->launches++ < 10))
    status = DLGPU_LAUNCH(stream, r->add, ONE_THREAD, 1, r->mem, 1);
  if (status != DLGPU_OK && status != DLGPU_ERR_INVALID) return status;
  r->frees += dlgpu_free(r->mem) == DLGPU_OK;
  return DLGPU_OK;
}

TEST(free_may_race_with_launches_and_with_another_free) {
  skip_unless(!on_simulator(), "a thread-safe driver");
  for (int round = 0; round < 20; round++) {
    race r = {.add = common_kernel("add"), .mem = device_zeros(sizeof(int))};
    run_threads(THREADS, launch_or_free, &r);
    assert_int_equal(r.frees, 1);
  }
}

static dlgpu_status build_and_run(size_t index, void *answers) {
  dlgpu_program *program;
  dlgpu_kernel *kernel;
  dlgpu_mem out = dlgpu_slice(*(dlgpu_mem *)answers, index * sizeof(int), sizeof(int));
  TRY(dlgpu_program_build(context, &(dlgpu_source){.text = ANSWER_IS("6 * 7")}, &program));
  dlgpu_status status = dlgpu_kernel_create(program, "answer", &kernel);
  if (status == DLGPU_OK) status = DLGPU_LAUNCH(stream, kernel, ONE_THREAD, out);
  dlgpu_kernel_destroy(kernel);
  dlgpu_program_destroy(program);
  return status;
}

TEST(one_source_is_built_on_all_at_once) {
  skip_unless(!on_simulator(), "a thread-safe driver");
  assert_ok(try_build((dlgpu_source){.text = ANSWER_IS("0")})); /* only this thread can skip */
  dlgpu_mem answers = device_zeros(THREADS * sizeof(int));
  run_threads(THREADS, build_and_run, &answers);
  assert_values(answers, int, 42, 42, 42, 42);
}
