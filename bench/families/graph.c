/* A hundred small launches and a wait: as a graph, and one by one. */
#include "families/families.h"

#include "sides/tally.h"

enum { LAUNCHES = 100 };

struct sequence {
  struct tally tally;
  void *graph; /* NULL for a loop */
};

static struct sequence sequence_open(struct side *side, bool as_graph) {
  struct sequence opened = {.tally = tally_open(side)};
  side_enter(side);
  if (as_graph) opened.graph = side->api->record(side, &opened.tally.call, LAUNCHES);
  side_leave(side);
  return opened;
}

static void sequence_close(struct sequence *sequence) {
  struct side *side = sequence->tally.side;
  side_enter(side);
  if (sequence->graph) side->api->discard(sequence->graph);
  side_leave(side);
  tally_close(&sequence->tally);
}

static double time_sequence(void *state) {
  struct sequence *sequence = state;
  struct tally *tally = &sequence->tally;
  struct side *side = tally->side;
  side_enter(side);
  double start = now();
  if (sequence->graph) {
    side->api->replay(side, sequence->graph);
    tally->total += LAUNCHES * tally->call.step;
  } else {
    tally_launch(tally, LAUNCHES, 0);
  }
  side->api->wait(side);
  double seconds = now() - start;
  side_leave(side);
  return seconds;
}

void measure_graph(struct bench *bench) {
  struct side *raw = &bench->rig.raw;
  bool has_native = raw->api->record;
  struct sequence ours = sequence_open(&bench->rig.ours, true), loop = sequence_open(raw, false);
  struct sequence native = sequence_open(raw, has_native);
  struct runner runners[] = {{time_sequence, .state = &ours},
                             {time_sequence, .state = &loop},
                             {time_sequence, .state = &native}};
  race(runners, has_native ? 3 : 2, (struct effort){51, .seconds = 0.6});
  sequence_close(&native);
  sequence_close(&loop);
  sequence_close(&ours);

  report((struct row){runners[0].seconds, runners[1].seconds, "a raw loop",
                      .target = {has_native ? SPEED_AT_LEAST : NO_TARGET, .bound = 4}},
         "%d launches as a graph", LAUNCHES);
  if (has_native)
    report((struct row){runners[0].seconds, runners[2].seconds, "a raw CUDA graph",
                        .target = {SPEED_AT_LEAST, .bound = 1, .is_aim = true}},
           "%d launches as a graph", LAUNCHES);
}
