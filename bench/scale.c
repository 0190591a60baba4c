/* Usage: scale [SELECTOR [STREAMS [BLOCKS [THREADS]]]]
 *
 * What an operation costs among many streams, live managed blocks or threads, against its cost
 * among a tenth as many. A count of 0 leaves its table out. A managed block takes a page, so 16000
 * stay under 64 MiB. Times are the process's CPU time, the driver's threads included, and each is
 * the least of several rounds. */
#include <dlgpu.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { ROUNDS = 9, STEPS = 4096, STEPS_PER_THREAD = 32 };

static const char KERNEL[] = "kernel void bump(global int *word) { *word += 1; }";

typedef struct rig {
  dlgpu_context *context;
  dlgpu_program *program;
  dlgpu_kernel *kernel;
  size_t stream_count, block_count;
  dlgpu_stream **streams;
  dlgpu_mem *own;    /* two words of device memory for each stream */
  dlgpu_mem *blocks; /* managed */
  dlgpu_mem shared;
} rig;

typedef struct operation {
  const char *name;
  void (*step)(rig *r, size_t i);
} operation;

static void check(dlgpu_status status) {
  if (status == DLGPU_OK) return;
  fprintf(stderr, "scale: %s\n", dlgpu_last_error());
  exit(1);
}

static void *allocate(size_t count, size_t size) {
  void *items = calloc(count + 1, size);
  if (items) return items;
  fputs("scale: out of memory\n", stderr);
  exit(1);
}

static rig open_rig(const char *selector, size_t streams, size_t blocks) {
  rig r = {.stream_count = streams, .block_count = blocks};
  check(dlgpu_context_create(selector, &r.context));
  check(dlgpu_program_build(r.context, &(dlgpu_source){.name = "bump.cl", .text = KERNEL},
                            &r.program));
  check(dlgpu_kernel_create(r.program, "bump", &r.kernel));
  r.streams = allocate(streams, sizeof *r.streams);
  r.own = allocate(streams, sizeof *r.own);
  r.blocks = allocate(blocks, sizeof *r.blocks);
  for (size_t i = 0; i < streams; i++) {
    check(dlgpu_stream_create(r.context, 0, &r.streams[i]));
    check(dlgpu_malloc(r.context, 8, &r.own[i]));
  }
  for (size_t i = 0; i < blocks; i++)
    check(dlgpu_malloc_managed(r.context, 4, &r.blocks[i], NULL));
  return r;
}

static void close_rig(rig *r) {
  for (size_t i = 0; i < r->stream_count; i++) {
    check(dlgpu_free(r->own[i]));
    dlgpu_stream_destroy(r->streams[i]);
  }
  for (size_t i = 0; i < r->block_count; i++)
    check(dlgpu_free(r->blocks[i]));
  check(dlgpu_free(r->shared));
  dlgpu_kernel_destroy(r->kernel);
  dlgpu_program_destroy(r->program);
  dlgpu_context_destroy(r->context);
  free(r->streams);
  free(r->own);
  free(r->blocks);
}

/* ---- The operations ---- */

static dlgpu_stream *stream_of(const rig *r, size_t i) {
  return r->streams[i % r->stream_count];
}

static dlgpu_mem own(const rig *r, size_t i) {
  return r->own[i % r->stream_count];
}

static dlgpu_mem *block_of(const rig *r, size_t i) {
  return &r->blocks[i * 7919 % r->block_count];
}

static void fill(rig *r, size_t i) {
  check(dlgpu_memset(stream_of(r, i), own(r, i), 0, 4));
}

static void copy(rig *r, size_t i) {
  check(dlgpu_memcpy_dtod(stream_of(r, i), dlgpu_slice(own(r, i), 4, 4), own(r, i), 4));
}

static void launch(rig *r, size_t i) {
  check(DLGPU_LAUNCH(stream_of(r, i), r->kernel, dlgpu_exactly(1, 1, 1), own(r, i)));
}

static void use_temporary(rig *r, size_t i) {
  dlgpu_mem temporary;
  check(dlgpu_malloc(r->context, 4, &temporary));
  check(dlgpu_memset(stream_of(r, i), temporary, 0, 4));
  check(dlgpu_free(temporary));
}

static void use_unpooled(rig *r, size_t i) {
  use_temporary(r, i);
  check(dlgpu_memory_trim(r->context));
}

/* All streams use one block, which is then freed and allocated again. */
static void share_temporary(rig *r, size_t i) {
  size_t place = i % r->stream_count;
  if (!place) {
    check(dlgpu_free(r->shared));
    check(dlgpu_malloc(r->context, 4 * r->stream_count, &r->shared));
  }
  check(dlgpu_memset(r->streams[place], dlgpu_slice(r->shared, 4 * place, 4), 0, 4));
}

static void pass_event(rig *r, size_t i) {
  dlgpu_event *event;
  check(dlgpu_event_record(stream_of(r, i), DLGPU_EVENT_UNTIMED, &event));
  check(dlgpu_stream_wait(stream_of(r, i + 1), event));
  dlgpu_event_destroy(event);
}

static void wait_for_stream(rig *r, size_t i) {
  fill(r, i);
  check(dlgpu_stream_synchronize(stream_of(r, i)));
}

static void wait_for_context(rig *r, size_t i) {
  fill(r, i);
  check(dlgpu_context_synchronize(r->context));
}

static void renew_stream(rig *r, size_t i) {
  dlgpu_stream **place = &r->streams[i % r->stream_count];
  dlgpu_stream_destroy(*place);
  check(dlgpu_stream_create(r->context, 0, place));
}

static void use_managed(rig *r, size_t i) {
  check(dlgpu_memset(stream_of(r, i), *block_of(r, i), 0, 4));
  check(dlgpu_stream_synchronize(stream_of(r, i)));
}

static void use_managed_temporary(rig *r, size_t i) {
  dlgpu_mem temporary;
  check(dlgpu_malloc_managed(r->context, 4, &temporary, NULL));
  check(dlgpu_memset(stream_of(r, i), temporary, 0, 4));
  check(dlgpu_free(temporary));
}

static void renew_managed(rig *r, size_t i) {
  check(dlgpu_free(*block_of(r, i)));
  check(dlgpu_malloc_managed(r->context, 4, block_of(r, i), NULL));
}

static void record_copy(rig *r, size_t i) {
  dlgpu_stream *recorder;
  check(dlgpu_graph_begin(r->context, &recorder));
  check(dlgpu_memcpy_htod_async(recorder, own(r, i), dlgpu_mem_host(*block_of(r, i)), 4));
  dlgpu_stream_destroy(recorder);
}

static const operation ON_STREAMS[] = {
    {"memset", fill},
    {"copy", copy},
    {"launch", launch},
    {"malloc, memset, free", use_temporary},
    {"the same, and trim", use_unpooled},
    {"one block on all streams", share_temporary},
    {"event record and wait", pass_event},
    {"memset, wait for stream", wait_for_stream},
    {"memset, wait for context", wait_for_context},
    {"stream destroy, create", renew_stream},
    {"managed memset, wait", use_managed},
    {"managed malloc, memset, free", use_managed_temporary},
};

static const operation ON_BLOCKS[] = {
    {"managed memset, wait", use_managed},
    {"managed free, malloc", renew_managed},
    {"managed malloc, memset, free", use_managed_temporary},
    {"record a copy from the host", record_copy},
};

static const operation ON_THREADS[] = {
    {"launch", launch},
    {"malloc, memset, free", use_temporary},
    {"the same, and trim", use_unpooled},
    {"memset, wait for stream", wait_for_stream},
};

/* ---- Measuring: each of these yields the number of steps that it took ---- */

/* It waits after each pass over the streams, or the fewer would get longer queues, which drivers
 * run more cheaply. */
static size_t run_alone(rig *r, const operation *op) {
  for (size_t i = 0; i < STEPS; i++) {
    op->step(r, i);
    if ((i + 1) % r->stream_count == 0) check(dlgpu_context_synchronize(r->context));
  }
  return STEPS;
}

typedef struct worker {
  pthread_t thread;
  rig *rig;
  const operation *op;
  size_t place;
} worker;

static void *work(void *argument) {
  const worker *self = argument;
  for (size_t i = 0; i < STEPS_PER_THREAD; i++)
    self->op->step(self->rig, self->place);
  return NULL;
}

static size_t run_a_thread_on_each_stream(rig *r, const operation *op) {
  worker *workers = allocate(r->stream_count, sizeof *workers);
  for (size_t i = 0; i < r->stream_count; i++) {
    workers[i] = (worker){.rig = r, .op = op, .place = i};
    if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0) continue;
    fputs("scale: cannot start a thread\n", stderr);
    exit(1);
  }
  for (size_t i = 0; i < r->stream_count; i++)
    pthread_join(workers[i].thread, NULL);
  free(workers);
  return r->stream_count * STEPS_PER_THREAD;
}

typedef struct table {
  const char *crowd;
  const operation *operations;
  size_t count;
  size_t (*run)(rig *r, const operation *op);
  size_t streams, blocks; /* the larger is the one that varies */
} table;

static size_t run_and_wait(rig *r, const table *t, const operation *op) {
  size_t steps = t->run(r, op);
  check(dlgpu_context_synchronize(r->context));
  return steps;
}

static double step_us(rig *r, const table *t, const operation *op) {
  run_and_wait(r, t, op); /* to warm up */
  clock_t start = clock();
  size_t steps = 0;
  /* On some systems the clock has ticks of several milliseconds. */
  while (clock() - start < CLOCKS_PER_SEC / 20)
    steps += run_and_wait(r, t, op);
  return (double)(clock() - start) * 1e6 / CLOCKS_PER_SEC / (double)steps;
}

static void keep_least_times(const char *selector, const table *t, size_t divisor, double *least) {
  rig r =
      open_rig(selector, (t->streams + divisor - 1) / divisor, (t->blocks + divisor - 1) / divisor);
  for (size_t i = 0; i < t->count; i++) {
    double us = step_us(&r, t, &t->operations[i]);
    if (least[i] == 0 || us < least[i]) least[i] = us;
  }
  close_rig(&r);
}

static void print_table(const char *selector, table t) {
  size_t most = t.streams > t.blocks ? t.streams : t.blocks;
  if (!t.streams || !t.blocks) return;
  double *few = allocate(t.count, sizeof *few), *many = allocate(t.count, sizeof *many);
  /* The two take turns, since a virtual machine can be three times as slow for seconds on end. */
  for (int round = 0; round < ROUNDS; round++) {
    keep_least_times(selector, &t, 10, few);
    keep_least_times(selector, &t, 1, many);
  }
  printf("%-30s %9zu %9zu   ratio\n", t.crowd, (most + 9) / 10, most);
  for (size_t i = 0; i < t.count; i++)
    printf("  %-28s %6.2f us %6.2f us  %6.2f\n", t.operations[i].name, few[i], many[i],
           many[i] / few[i]);
  fflush(stdout);
  free(few);
  free(many);
}

int main(int argc, char **argv) {
  const char *selector = argc > 1 ? argv[1] : "auto";
  size_t counts[] = {4096, 100000, 180};
  for (size_t i = 0; i < COUNT(counts) && i + 2 < (size_t)argc; i++) {
    char *end;
    counts[i] = strtoul(argv[i + 2], &end, 10);
    if (!*end && counts[i] <= 10000000) continue;
    fputs("usage: scale [SELECTOR [STREAMS [BLOCKS [THREADS]]]]\n", stderr);
    return 2;
  }
  print_table(selector, (table){"streams", ON_STREAMS, COUNT(ON_STREAMS), run_alone, counts[0], 1});
  print_table(selector,
              (table){"managed blocks", ON_BLOCKS, COUNT(ON_BLOCKS), run_alone, 1, counts[1]});
  print_table(selector, (table){"threads", ON_THREADS, COUNT(ON_THREADS),
                                run_a_thread_on_each_stream, counts[2], 1});
}
