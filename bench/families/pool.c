/* Allocating and freeing, once the pool is warm. */
#include "families/families.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { SIZE = 4 << 20, SMALL_SIZE = 256, FEW = 1000, REPLACED = 250 };

struct churn {
  struct side *side;
  size_t pairs;
};

static void allocate_and_free(struct side *side, size_t pairs) {
  for (size_t i = 0; i < pairs; i++) {
    union buffer block;
    side->api->allocate(side, SIZE, &block);
    side->api->release(side, &block);
  }
}

/* Nothing waits between samples: a wait would make CUDA's own pool give its memory back. */
static double time_pair(void *state) {
  struct churn *churn = state;
  side_enter(churn->side);
  allocate_and_free(churn->side, 1);
  double start = now();
  allocate_and_free(churn->side, churn->pairs);
  double seconds = now() - start;
  side_leave(churn->side);
  return seconds / (double)churn->pairs;
}

static void compare_pairs(struct bench *bench, struct churn theirs, struct target target) {
  struct churn ours = {&bench->rig.ours, 1000};
  struct runner runners[] = {{time_pair, .state = &ours}, {time_pair, .state = &theirs}};
  race(runners, COUNT(runners), (struct effort){21, .seconds = 0.2});
  side_enter(theirs.side);
  theirs.side->api->wait(theirs.side);
  side_leave(theirs.side);
  report((struct row){runners[0].seconds, runners[1].seconds, theirs.side->api->name,
                      .target = target},
         "Warm malloc and free");
}

/* What a pair cannot do without: the pool's lock twice, and the change of the block's state. */
static double time_atomics(void *state) {
  enum { PAIRS = 1000, EACH = 3 };
  double start = now();
  for (size_t i = 0; i < (size_t)PAIRS * EACH; i++)
    atomic_fetch_add((atomic_size_t *)state, 1);
  return (now() - start) / PAIRS;
}

static void compare_with_atomics(struct bench *bench) {
  struct churn ours = {&bench->rig.ours, 1000};
  atomic_size_t count = 0;
  struct runner runners[] = {{time_pair, .state = &ours}, {time_atomics, .state = &count}};
  race(runners, COUNT(runners), (struct effort){21, .seconds = 0.2});
  report((struct row){runners[0].seconds, runners[1].seconds, .against = "3 atomic operations"},
         "Warm malloc and free");
}

struct crowd {
  dlgpu_context *context;
  dlgpu_mem *blocks;
  size_t count;
};

/* Frees blocks from all over the crowd, then allocates their successors. */
static double time_replacing(void *state) {
  struct crowd *crowd = state;
  size_t stride = crowd->count / REPLACED;
  double start = now();
  for (size_t i = 0; i < REPLACED; i++)
    must(dlgpu_free(crowd->blocks[i * stride]));
  for (size_t i = 0; i < REPLACED; i++)
    must(dlgpu_malloc(crowd->context, SMALL_SIZE, &crowd->blocks[i * stride]));
  return (now() - start) / REPLACED;
}

static double time_among(struct crowd *crowd, size_t count) {
  for (; crowd->count < count; crowd->count++)
    must(dlgpu_malloc(crowd->context, SMALL_SIZE, &crowd->blocks[crowd->count]));
  struct runner replacing = {time_replacing, .state = crowd};
  race(&replacing, 1, (struct effort){21, .seconds = 0.2});

  uint64_t in_use;
  must(dlgpu_memory_query(crowd->context, DLGPU_MEMORY_IN_USE, &in_use));
  if (in_use != count * SMALL_SIZE) fail("the pool lost count of its %zu live blocks", count);
  return replacing.seconds;
}

/* The two cannot take turns, since the handles of all contexts share one table. The target leaves
 * room for that, and for the cache misses of a larger table; a search would be far past it. */
static void compare_crowds(struct bench *bench) {
  size_t many = bench->is_quick ? 10000 : 1000000;
  struct crowd crowd = {.blocks = must_allocate(many * sizeof(dlgpu_mem))};
  must(dlgpu_context_create(bench->device->selector, &crowd.context));
  double among_few = time_among(&crowd, FEW), among_many = time_among(&crowd, many);
  for (size_t i = 0; i < many; i++)
    must(dlgpu_free(crowd.blocks[i]));
  dlgpu_context_destroy(crowd.context);
  free(crowd.blocks);
  report((struct row){among_many, among_few, "among 1000", .target = {TIME_AT_MOST, .bound = 2}},
         "Malloc and free among %zu blocks", many);
}

void measure_pool(struct bench *bench) {
  struct side ordered = bench->rig.raw;
  ordered.api = raw_cuda_stream_ordered(bench->device);
  if (ordered.api)
    compare_pairs(bench, (struct churn){&ordered, 200},
                  (struct target){SPEED_AT_LEAST, .bound = 15});
  compare_pairs(bench, (struct churn){&bench->rig.raw, 20}, (struct target){0});
  struct side *peer = bench_peer(bench);
  if (peer)
    compare_pairs(bench, (struct churn){peer, 1000},
                  (struct target){SPEED_AT_LEAST, .bound = 1, .is_aim = true});
  compare_with_atomics(bench);
  compare_crowds(bench);
}
