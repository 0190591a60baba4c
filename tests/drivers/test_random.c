/* Random work on several streams and threads, which share one pool. A block that is reused early
 * shows as a wrong word here, or as a violation in the fake. TEST_SEED picks another run. */
#include "harness.h"

#include <pthread.h>

enum { THREADS = 4, SHARED_STREAMS = 3, SLOTS = 6, STEPS = 5000 };

/* A block is one word repeated, and is used on one stream at a time. */
typedef struct block {
  dlgpu_mem mem;
  dlgpu_stream *stream;
  uint32_t word;
} block;

typedef struct worker {
  unsigned short random[3];
  dlgpu_stream *own_stream;
  block blocks[SLOTS];
  size_t allocations;
} worker;

static dlgpu_stream *shared_streams[SHARED_STREAMS];

static uint32_t below(worker *self, uint32_t limit) {
  return (uint32_t)nrand48(self->random) % limit;
}

static dlgpu_stream *any_stream(worker *self) {
  uint32_t index = below(self, SHARED_STREAMS + 1);
  return index < SHARED_STREAMS ? shared_streams[index] : self->own_stream;
}

static void move_to(block *moved, dlgpu_stream *next) {
  if (moved->stream == next) return;
  dlgpu_event *event;
  assert_ok(dlgpu_event_record(moved->stream, DLGPU_EVENT_UNTIMED, &event));
  assert_ok(dlgpu_stream_wait(next, event));
  dlgpu_event_destroy(event);
  moved->stream = next;
}

static void refill(worker *self, block *target) {
  target->word = below(self, INT32_MAX);
  assert_ok(queue_fill(target->stream, target->mem, target->word));
}

static void renew(worker *self, block *target) {
  assert_ok(dlgpu_free(target->mem));
  assert_ok(dlgpu_malloc(context, (size_t)256 << 2 * below(self, 3), &target->mem));
  target->stream = any_stream(self);
  self->allocations++;
  refill(self, target);
}

static void derive(worker *self, block *target, block *source) {
  if (source->mem.size < target->mem.size) return;
  move_to(source, target->stream);
  uint32_t amount = source == target ? 1 : below(self, 2);
  assert_ok(amount ? queue_add(target->stream, target->mem, source->mem, amount)
                   : dlgpu_memcpy_dtod(target->stream, target->mem, source->mem, target->mem.size));
  target->word = source->word + amount;
}

static void verify(const block *target) {
  assert_int_equal(read_word(target->stream, target->mem), target->word);
}

/* The pool may still remember the stream that goes. */
static void replace_own_stream(worker *self) {
  for (block *each = self->blocks; each < self->blocks + SLOTS; each++)
    if (each->stream == self->own_stream) move_to(each, shared_streams[0]);
  dlgpu_stream_destroy(self->own_stream);
  assert_ok(dlgpu_stream_create(context, 0, &self->own_stream));
}

static void take_step(worker *self) {
  block *target = &self->blocks[below(self, SLOTS)];
  uint32_t choice = below(self, 200);
  if (choice < 80)
    renew(self, target);
  else if (choice < 140)
    derive(self, target, &self->blocks[below(self, SLOTS)]);
  else if (choice < 165)
    refill(self, target);
  else if (choice < 175)
    move_to(target, any_stream(self));
  else if (choice < 197)
    verify(target);
  else if (choice < 199)
    replace_own_stream(self);
  else
    assert_ok(dlgpu_memory_trim(context));
}

static void *work(void *argument) {
  worker *self = argument;
  assert_ok(dlgpu_stream_create(context, 0, &self->own_stream));
  for (size_t i = 0; i < SLOTS; i++)
    renew(self, &self->blocks[i]);
  for (int step = 0; step < STEPS; step++)
    take_step(self);
  for (size_t i = 0; i < SLOTS; i++) {
    verify(&self->blocks[i]);
    assert_ok(dlgpu_free(self->blocks[i].mem));
  }
  dlgpu_stream_destroy(self->own_stream);
  return NULL;
}

/* Returns how many blocks the threads asked for. */
static size_t run_workers(void) {
  const char *chosen = getenv("TEST_SEED");
  unsigned short seed = chosen ? (unsigned short)strtoul(chosen, NULL, 10) : 1;
  for (size_t i = 0; i < SHARED_STREAMS; i++)
    shared_streams[i] = i ? new_stream() : stream;
  worker workers[THREADS];
  pthread_t threads[THREADS];
  for (size_t i = 0; i < THREADS; i++) {
    workers[i] = (worker){.random = {1, (unsigned short)i, seed}};
    assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
  }
  size_t allocations = 0;
  for (size_t i = 0; i < THREADS; i++) {
    pthread_join(threads[i], NULL);
    allocations += workers[i].allocations;
  }
  return allocations;
}

TEST_EACH_DRIVER(no_block_is_reused_early) {
  open_device();
  size_t asked = run_workers();
  /* The run proves something only if most blocks were reused. */
  assert_true(fake_calls(fake, ON_CUDA ? "cuMemAlloc_v2" : "clCreateBuffer") < asked / 2);
}

TEST_EACH_DRIVER(no_block_is_freed_early_from_a_small_pool) {
  open_device();
  assert_ok(dlgpu_context_set(context, DLGPU_OPTION_POOL_BYTES, 8192));
  run_workers();
}
