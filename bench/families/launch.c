/* The host's cost of one checked launch with four arguments. */
#include "families/families.h"

#include "harness/heap.h"
#include "sides/tally.h"

/* A driver's queue holds about a thousand launches. Once it is full, a launch waits for the device,
 * and the device's pace is what would be measured. */
enum { BATCH = 100, LEAD_IN = 8 };

static double time_batch(struct tally *tally, uint32_t change) {
  struct side *side = tally->side;
  side_enter(side);
  tally_launch(tally, LEAD_IN, change); /* the first ones after a wait are slower */
  double start = now();
  tally_launch(tally, BATCH, change);
  double seconds = now() - start;
  side->api->wait(side);
  side_leave(side);
  return seconds / BATCH;
}

static double same_arguments(void *tally) {
  return time_batch(tally, 0);
}

static double changing_scalar(void *tally) {
  return time_batch(tally, 1);
}

static void report_cost(struct bench *bench, const struct runner *ours, const struct runner *raw,
                        const char *how) {
  double bound = bench->device->backend == DLGPU_BACKEND_CUDA ? 1.03 : 1;
  report((struct row){ours->seconds, raw->seconds, bench->rig.raw.api->name,
                      .target = on_gpu(bench, (struct target){TIME_AT_MOST, .bound = bound})},
         "Launch%s", how);
  report((struct row){.ours = ours->seconds - raw->seconds,
                      .target = on_gpu(
                          bench, (struct target){VALUE_AT_MOST, .bound = 50e-9, .is_aim = true})},
         "Launch%s: our own share", how);
}

/* Unless a row says otherwise, dlgpu runs with no CUDA context current, which costs it more. */
static void against_driver(struct bench *bench, struct tally *ours) {
  struct side with_context = bench->rig.ours;
  with_context.wants_current = true;
  struct tally raw = tally_open(&bench->rig.raw), current = tally_open(&with_context);
  enum { RAW, RAW_AGAIN, SAME, RAW_CHANGING, CHANGING, CURRENT };
  struct runner runners[] = {[RAW] = {same_arguments, .state = &raw},
                             [RAW_AGAIN] = {same_arguments, .state = &raw},
                             [SAME] = {same_arguments, .state = ours},
                             [RAW_CHANGING] = {changing_scalar, .state = &raw},
                             [CHANGING] = {changing_scalar, .state = ours},
                             [CURRENT] = {same_arguments, .state = &current}};
  bool is_cuda = bench->device->backend == DLGPU_BACKEND_CUDA;
  if (is_cuda && dlgpu_context_is_current(bench->rig.context))
    fail("the CUDA context was left current, so a launch without it cannot be measured");
  race(runners, is_cuda ? COUNT(runners) : CURRENT, (struct effort){51, .seconds = 2.5});
  tally_close(&current);
  tally_close(&raw);

  report_cost(bench, &runners[SAME], &runners[RAW], "");
  if (is_cuda) report_cost(bench, &runners[CURRENT], &runners[RAW], ", context current");
  report_cost(bench, &runners[CHANGING], &runners[RAW_CHANGING], ", a scalar changing");
  report((struct row){runners[RAW_AGAIN].seconds, runners[RAW].seconds,
                      .against = raw.side->api->name},
         "Noise: the raw launch against itself");
}

/* A race of its own: on OpenCL the peer has another context, and changing over disturbs the next
 * runner. */
static void against_peer(struct side *peer, struct tally *ours) {
  struct tally theirs = tally_open(peer);
  struct runner runners[] = {{same_arguments, .state = ours}, {same_arguments, .state = &theirs}};
  race(runners, COUNT(runners), (struct effort){21, .seconds = 0.3});
  tally_close(&theirs);
  report((struct row){runners[0].seconds, runners[1].seconds, .against = peer->api->name},
         "Launch");
}

static void count_allocations(struct tally *ours) {
  enum { BATCHES = 10 };
  size_t before = heap_allocations();
  if (before == 0) fail("heap allocations are not being counted; the linker ignored --wrap");
  for (uint32_t i = 0; i < BATCHES; i++)
    time_batch(ours, i % 2);
  double each = (double)(heap_allocations() - before) / (BATCHES * (LEAD_IN + BATCH));
  report((struct row){each, .is_count = true, .target = {VALUE_AT_MOST, .bound = 0}},
         "Heap allocations for each launch");
}

void measure_launch(struct bench *bench) {
  struct tally ours = tally_open(&bench->rig.ours);
  against_driver(bench, &ours);
  count_allocations(&ours);
  struct side *peer = bench_peer(bench);
  if (peer) against_peer(peer, &ours);
  tally_close(&ours);
}
