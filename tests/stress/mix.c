#include "mix.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define CALL(self, call) ((self)->totals.calls++, must(call))

enum { MAX_THREADS = 64, SHARED_STREAMS = 3, SLOTS = 8, MOST_WORDS = 1024, RECEIPTS = 64 };

/* A block is one word repeated, and is used on one stream at a time. */
typedef struct block {
  dlgpu_mem mem;
  dlgpu_stream *stream;
  uint32_t word;
} block;

/* A download of a block, and what it must hold once it has arrived. */
typedef struct receipt {
  uint32_t *words;
  size_t count;
  uint32_t word;
  atomic_bool awaits_callback;
} receipt;

typedef struct shared {
  const mix *plan;
  dlgpu_stream *streams[SHARED_STREAMS];
  dlgpu_kernel *add;
} shared;

typedef struct worker {
  const shared *all;
  dlgpu_context *context;
  unsigned short random[3];
  dlgpu_stream *own_stream;
  block blocks[SLOTS];
  dlgpu_mem pinned;
  receipt receipts[RECEIPTS];
  size_t receipt_count;
  mix_totals totals;
} worker;

static _Noreturn void give_up(const char *why) {
  fprintf(stderr, "The mix failed: %s\n", why);
  abort();
}

void must(dlgpu_status status) {
  if (status != DLGPU_OK) give_up(dlgpu_last_error());
}

static uint32_t below(worker *self, size_t limit) {
  return (uint32_t)((size_t)nrand48(self->random) % limit);
}

static size_t words_in(dlgpu_mem mem) {
  return (size_t)mem.size / sizeof(uint32_t);
}

static void expect_words(const uint32_t *words, size_t count, uint32_t word) {
  for (size_t i = 0; i < count; i++)
    if (words[i] != word) give_up("a block holds a wrong word");
}

static void set_words(uint32_t *words, size_t count, uint32_t word) {
  for (size_t i = 0; i < count; i++)
    words[i] = word;
}

/* ---- Checking ---- */

static void check_receipts(worker *self) {
  for (size_t i = 0; i < SHARED_STREAMS; i++)
    CALL(self, dlgpu_stream_synchronize(self->all->streams[i]));
  CALL(self, dlgpu_stream_synchronize(self->own_stream));
  for (; self->receipt_count; self->totals.checked_blocks++) {
    receipt *due = &self->receipts[--self->receipt_count];
    if (atomic_load(&due->awaits_callback)) give_up("a wait ended before an earlier callback");
    expect_words(due->words, due->count, due->word);
  }
}

static receipt *download(worker *self, const block *source) {
  if (self->receipt_count == RECEIPTS) check_receipts(self);
  receipt *next = &self->receipts[self->receipt_count++];
  next->count = words_in(source->mem);
  next->word = source->word;
  set_words(next->words, next->count, ~next->word);
  CALL(self, dlgpu_memcpy_dtoh_async(source->stream, next->words, source->mem, source->mem.size));
  return next;
}

static void check_on_arrival(dlgpu_status result, void *user) {
  receipt *due = user;
  must(result);
  expect_words(due->words, due->count, due->word);
  if (!atomic_exchange(&due->awaits_callback, false)) give_up("a callback ran twice");
}

static void check_in_callback(worker *self, block *target) {
  receipt *due = download(self, target);
  atomic_store(&due->awaits_callback, true);
  CALL(self, dlgpu_stream_callback(target->stream, check_on_arrival, due));
}

static void check_after_event(worker *self, block *target) {
  const receipt *due = download(self, target);
  dlgpu_event *event;
  bool done;
  CALL(self, dlgpu_event_record(target->stream, 0, &event));
  CALL(self, dlgpu_event_query(event, &done));
  if (!done) CALL(self, dlgpu_event_synchronize(event));
  dlgpu_event_destroy(event);
  expect_words(due->words, due->count, due->word);
}

static void check_at_once(worker *self, block *target) {
  uint32_t words[MOST_WORDS];
  set_words(words, words_in(target->mem), ~target->word);
  CALL(self, dlgpu_memcpy_dtoh(target->stream, words, target->mem, target->mem.size));
  expect_words(words, words_in(target->mem), target->word);
  self->totals.checked_blocks++;
}

/* ---- Steps. One that overwrites a block has it downloaded first. ---- */

static dlgpu_stream *any_stream(worker *self) {
  uint32_t index = below(self, SHARED_STREAMS + 1);
  return index < SHARED_STREAMS ? self->all->streams[index] : self->own_stream;
}

static void move_to(worker *self, block *moved, dlgpu_stream *next) {
  if (moved->stream == next) return;
  dlgpu_event *event;
  CALL(self, dlgpu_event_record(moved->stream, DLGPU_EVENT_UNTIMED, &event));
  CALL(self, dlgpu_stream_wait(next, event));
  dlgpu_event_destroy(event);
  moved->stream = next;
}

static void change_stream(worker *self, block *target) {
  move_to(self, target, any_stream(self));
}

static dlgpu_mem allocate(worker *self, size_t size) {
  dlgpu_mem mem;
  CALL(self, dlgpu_malloc(self->context, size, &mem));
  self->totals.allocations++;
  return mem;
}

static void create(worker *self, block *target) {
  *target = (block){allocate(self, sizeof(uint32_t) * MOST_WORDS >> 2 * below(self, 3)),
                    any_stream(self), below(self, INT32_MAX)};
  CALL(self, dlgpu_fill(target->stream, target->mem, &target->word, sizeof target->word));
}

static void renew(worker *self, block *target) {
  download(self, target);
  CALL(self, dlgpu_free(target->mem));
  create(self, target);
}

static void upload(worker *self, block *target) {
  uint32_t words[MOST_WORDS];
  download(self, target);
  set_words(words, words_in(target->mem), target->word = below(self, INT32_MAX));
  CALL(self, dlgpu_memcpy_htod(target->stream, target->mem, words, target->mem.size));
}

static void add(worker *self, dlgpu_stream *on, dlgpu_kernel *kernel, dlgpu_mem to, dlgpu_mem from,
                uint32_t amount) {
  size_t count = words_in(to);
  CALL(self, DLGPU_LAUNCH(on, kernel, dlgpu_cover(count, 1, 1), to, from, amount, count));
}

static void increase(worker *self, block *target) {
  uint32_t amount = 1 + below(self, 1000);
  add(self, target->stream, self->all->add, target->mem, target->mem, amount);
  target->word += amount;
}

static void relocate(worker *self, block *target) {
  dlgpu_mem old = target->mem;
  target->mem = allocate(self, old.size);
  CALL(self, dlgpu_memcpy_dtod(target->stream, target->mem, old, old.size));
  CALL(self, dlgpu_free(old));
}

static void replay_graph(worker *self, block *target) {
  dlgpu_stream *recorder;
  dlgpu_graph *graph;
  dlgpu_mem spare = allocate(self, target->mem.size);
  CALL(self, dlgpu_graph_begin(self->context, &recorder));
  add(self, recorder, self->all->add, spare, target->mem, 1);
  CALL(self, dlgpu_memcpy_dtod(recorder, target->mem, spare, spare.size));
  CALL(self, dlgpu_graph_end(recorder, &graph));
  CALL(self, dlgpu_graph_launch(target->stream, graph));
  CALL(self, dlgpu_graph_set_arg(graph, 0, 2, dlgpu_arg_uint(10)));
  CALL(self, dlgpu_graph_launch(target->stream, graph));
  dlgpu_graph_destroy(graph);
  CALL(self, dlgpu_free(spare));
  target->word += 11;
}

/* The pool may still remember the stream that goes. */
static void replace_own_stream(worker *self, block *target) {
  for (block *each = self->blocks; each < self->blocks + SLOTS; each++)
    if (each->stream == self->own_stream) move_to(self, each, self->all->streams[0]);
  dlgpu_stream_destroy(self->own_stream);
  CALL(self, dlgpu_stream_create(self->context, below(self, 2), &self->own_stream));
  move_to(self, target, self->own_stream);
}

static void use_managed_memory(worker *self, block *target) {
  dlgpu_mem managed;
  void *host;
  CALL(self, dlgpu_malloc_managed(self->context, target->mem.size, &managed, &host));
  add(self, target->stream, self->all->add, managed, target->mem, 5);
  CALL(self, dlgpu_stream_synchronize(target->stream));
  expect_words(host, words_in(managed), target->word + 5);
  CALL(self, dlgpu_free(managed));
  self->totals.checked_blocks++;
}

static void trim(worker *self, block *target) {
  relocate(self, target);
  CALL(self, dlgpu_memory_trim(self->context));
}

static dlgpu_kernel *make_kernel(const mix *plan) {
  dlgpu_program *program;
  dlgpu_kernel *kernel;
  must(plan->make_program(plan->context, &program));
  must(dlgpu_kernel_create(program, "add", &kernel));
  dlgpu_program_destroy(program);
  return kernel;
}

static void use_new_program(worker *self, block *target) {
  dlgpu_kernel *kernel = make_kernel(self->all->plan);
  add(self, target->stream, kernel, target->mem, target->mem, 7);
  dlgpu_kernel_destroy(kernel);
  target->word += 7;
}

/* ---- Threads ---- */

static const struct {
  void (*take)(worker *self, block *target);
  unsigned percent;
  bool is_slow;
} STEPS[] = {{increase, 35, false},
             {renew, 15, false},
             {relocate, 15, false},
             {change_stream, 6, false},
             {upload, 2, false},
             {check_at_once, 2, false},
             {check_after_event, 2, false},
             {check_in_callback, 2, false},
             {replay_graph, 1, false},
             {replace_own_stream, 10, true},
             {use_managed_memory, 5, true},
             {trim, 4, true},
             {use_new_program, 1, true}};

static void take_step(worker *self) {
  size_t step = 0;
  for (unsigned lot = below(self, 100); lot >= STEPS[step].percent; step++)
    lot -= STEPS[step].percent;
  if (!STEPS[step].is_slow || below(self, self->all->plan->rarity) == 0)
    STEPS[step].take(self, &self->blocks[below(self, SLOTS)]);
}

static void *work(void *argument) {
  worker *self = argument;
  const mix *plan = self->all->plan;
  void *host;
  CALL(self, dlgpu_stream_create(self->context, 0, &self->own_stream));
  CALL(self, dlgpu_malloc_pinned(self->context, sizeof(uint32_t) * MOST_WORDS * RECEIPTS,
                                 &self->pinned, &host));
  for (size_t i = 0; i < RECEIPTS; i++)
    self->receipts[i].words = (uint32_t *)host + i * MOST_WORDS;
  for (size_t i = 0; i < SLOTS; i++)
    create(self, &self->blocks[i]);

  while (self->totals.calls * plan->threads < plan->calls)
    take_step(self);

  for (size_t i = 0; i < SLOTS; i++) {
    download(self, &self->blocks[i]);
    CALL(self, dlgpu_free(self->blocks[i].mem));
  }
  check_receipts(self);
  CALL(self, dlgpu_free(self->pinned));
  dlgpu_stream_destroy(self->own_stream);
  return NULL;
}

void run_mix(const mix *plan, mix_totals *totals) {
  shared all = {plan, {dlgpu_context_stream(plan->context)}, make_kernel(plan)};
  for (size_t i = 1; i < SHARED_STREAMS; i++)
    must(dlgpu_stream_create(plan->context, 0, &all.streams[i]));
  pthread_t threads[MAX_THREADS];
  worker *workers = calloc(plan->threads, sizeof *workers);
  if (!workers || plan->threads > COUNT(threads)) give_up("there are too many threads");
  for (size_t i = 0; i < plan->threads; i++) {
    workers[i] = (worker){&all, plan->context, .random = {1, (unsigned short)i, plan->seed}};
    if (pthread_create(&threads[i], NULL, work, &workers[i])) give_up("a thread did not start");
  }
  for (size_t i = 0; i < plan->threads; i++) {
    pthread_join(threads[i], NULL);
    totals->calls += workers[i].totals.calls;
    totals->checked_blocks += workers[i].totals.checked_blocks;
    totals->allocations += workers[i].totals.allocations;
  }
  free(workers);
  for (size_t i = 1; i < SHARED_STREAMS; i++)
    dlgpu_stream_destroy(all.streams[i]);
  dlgpu_kernel_destroy(all.add);
}
