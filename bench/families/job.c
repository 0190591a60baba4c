/* A whole job: allocate, upload from malloc'd memory, run small kernels that each have a temporary,
 * download, free. */
#include "families/families.h"

#include <string.h>

enum { KERNELS = 200, TOTAL = KERNELS * (KERNELS + 1) / 2 };

/* The kernels work on the start of the data: 4 MiB of 1 GiB. */
static uint32_t worked_length(const struct bench *bench) {
  return (uint32_t)(bench->large / 256 / sizeof(uint32_t));
}

static void run_job(const struct bench *bench, struct side *side, const uint32_t *source,
                    uint32_t *target) {
  const struct api *api = side->api;
  struct call call = {.length = worked_length(bench)};
  api->allocate(side, bench->large, &call.values);
  api->upload(side, &call.values, source, bench->large);
  for (call.step = 1; call.step <= KERNELS; call.step++) {
    api->allocate(side, call.length * sizeof(uint32_t), &call.scratch);
    api->launch(side, &call);
    api->release(side, &call.scratch);
  }
  api->download(side, target, &call.values, bench->large);
  api->release(side, &call.values);
}

static bool is_right(const struct bench *bench, const uint32_t *source, const uint32_t *target) {
  size_t length = worked_length(bench);
  for (size_t i = 0; i < length; i++)
    if (target[i] != source[i] + TOTAL) return false;
  return memcmp(target + length, source + length, bench->large - length * sizeof *source) == 0;
}

struct job {
  struct bench *bench;
  bool is_raw;
};

static double time_on(struct rig *rig, const struct job *job) {
  struct side *side = job->is_raw ? &rig->raw : &rig->ours;
  struct host_memory *host = bench_host(job->bench);
  const uint32_t *source = host_fresh_source(host);
  side_enter(side);
  double start = now();
  run_job(job->bench, side, source, host->target);
  double seconds = now() - start;
  side_leave(side);
  if (!is_right(job->bench, source, host->target))
    fail("the whole job gave a wrong result through %s", side->api->name);
  return seconds;
}

static double time_warm(void *state) {
  struct job *job = state;
  return time_on(&job->bench->rig, job);
}

/* With an empty pool, and no pinned buffers yet. Opening the context and building are not timed. */
static double time_first(void *state) {
  struct job *job = state;
  struct rig fresh = rig_open(job->bench->device->selector);
  double seconds = time_on(&fresh, job);
  rig_close(&fresh);
  return seconds;
}

static void compare_jobs(struct bench *bench, double (*time)(void *), struct effort effort,
                         const char *name) {
  struct job ours = {bench, false}, raw = {bench, true};
  struct runner runners[] = {{time, .state = &ours}, {time, .state = &raw}};
  race(runners, COUNT(runners), effort);
  report((struct row){runners[0].seconds, runners[1].seconds, bench->rig.raw.api->name,
                      .target = on_gpu(bench, (struct target){SPEED_AT_LEAST, .bound = 3})},
         "Whole job on %s, %s", size_label(bench->large).text, name);
}

void measure_job(struct bench *bench) {
  compare_jobs(bench, time_first, (struct effort){3, .is_cold = true}, "first run");
  compare_jobs(bench, time_warm, (struct effort){.rounds = 5}, "warm");
}
