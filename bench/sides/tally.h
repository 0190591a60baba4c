/* Tiny launches that leave proof: each adds its step to one block of values on the device, and the
 * host keeps the total that they must reach. */
#ifndef BENCH_TALLY_H
#define BENCH_TALLY_H

#include "sides/side.h"

struct tally {
  struct side *side;
  struct call call;
  uint32_t total;
};

/* These two enter the side themselves. Closing fails unless every launch ran, once. */
struct tally tally_open(struct side *side);
void tally_close(struct tally *tally);

/* Queues launches. The step grows by `change` before each. */
void tally_launch(struct tally *tally, size_t count, uint32_t change);

#endif
