#include "sides/tally.h"

struct tally tally_open(struct side *side) {
  uint32_t values[BLOCK];
  for (uint32_t i = 0; i < BLOCK; i++)
    values[i] = i;
  struct tally opened = {.side = side, .call = {.length = BLOCK, .step = 1}};
  side_enter(side);
  side->api->allocate(side, sizeof values, &opened.call.values);
  side->api->allocate(side, sizeof values, &opened.call.scratch);
  side->api->upload(side, &opened.call.values, values, sizeof values);
  side_leave(side);
  return opened;
}

void tally_close(struct tally *tally) {
  struct side *side = tally->side;
  uint32_t values[BLOCK];
  side_enter(side);
  side->api->download(side, values, &tally->call.values, sizeof values);
  side->api->release(side, &tally->call.scratch);
  side->api->release(side, &tally->call.values);
  side_leave(side);
  for (uint32_t i = 0; i < BLOCK; i++)
    if (values[i] != i + tally->total)
      fail("launches through %s added up to %u, not %u", side->api->name, values[i] - i,
           tally->total);
}

/* Works on copies, so that threads with neighbouring tallies share no cache line. */
void tally_launch(struct tally *tally, size_t count, uint32_t change) {
  struct side *side = tally->side;
  struct call call = tally->call;
  uint32_t total = tally->total;
  for (size_t i = 0; i < count; i++) {
    call.step += change;
    total += call.step;
    side->api->launch(side, &call);
  }
  tally->call = call;
  tally->total = total;
}
