/* Barriers and warps' operations: whether the language defines them, and what they order. */
#include "base/thread_states.h"
#include "host/check/state.h"

void dlg_check_arrive(dlg_checker *checker, unsigned thread, const char *line, int needs_all) {
  checker->waits_at[thread] = line;
  checker->needs_all = needs_all;
}

/* ---- Warps ---- */

#define FAIL_IN_WARP(checker, thread, ...)                                                 \
  dlg_check_fail(checker, thread, (checker)->waits_at[thread], "undefined warp operation", \
                 __VA_ARGS__)

/* `other` is another thread that has come with the same mask. */
static void check_lane(dlg_checker *checker, const dlg_host_turns *turns, unsigned thread,
                       unsigned other) {
  unsigned mask = turns->mask[thread], source = turns->wanted[thread] % DLG_LANES;
  if (!(mask >> thread % DLG_LANES & 1))
    FAIL_IN_WARP(checker, thread, "the mask 0x%08x lacks the caller, lane %u", mask,
                 thread % DLG_LANES);
  if (turns->waits[thread] != turns->waits[other])
    FAIL_IN_WARP(checker, thread, "lane %u has the same mask at another kind of operation, at %s",
                 other % DLG_LANES, checker->waits_at[other]);
  if (turns->waits[thread] == DLG_AT_EXCHANGE && !(mask >> source & 1))
    FAIL_IN_WARP(checker, thread, "it reads from lane %u, which the mask 0x%08x lacks", source,
                 mask);
}

/* Each also learns what the others had learnt. */
static void order_lanes(dlg_checker *checker, unsigned first, unsigned lanes) {
  uint32_t met[DLG_LANES];
  for (unsigned lane = 0; lane < DLG_LANES; lane++)
    met[lane] = lanes >> lane & 1 ? checker->now : 0;
  for (unsigned left = lanes; left; left &= left - 1) {
    const uint32_t *known = checker->lanes_met[first + dlg_first_lane(left)];
    for (unsigned lane = 0; lane < DLG_LANES; lane++)
      met[lane] = known[lane] > met[lane] ? known[lane] : met[lane];
  }
  for (unsigned left = lanes; left; left &= left - 1)
    memcpy(checker->lanes_met[first + dlg_first_lane(left)], met, sizeof met);
}

void dlg_check_lanes(dlg_checker *checker, const dlg_host_turns *turns, unsigned first,
                     unsigned lanes, unsigned missing) {
  unsigned leader = first + dlg_first_lane(lanes);
  for (unsigned left = lanes; left && turns->mask[leader]; left &= left - 1)
    check_lane(checker, turns, first + dlg_first_lane(left), leader);
  if (missing)
    FAIL_IN_WARP(checker, leader, "the mask 0x%08x names lane %u, which waits at %s instead",
                 turns->mask[leader], dlg_first_lane(missing),
                 checker->waits_at[first + dlg_first_lane(missing)]);
  checker->now++;
  if (lanes == UINT32_MAX)
    checker->warps_met[first / DLG_LANES][first / DLG_LANES] = checker->now;
  else
    order_lanes(checker, first, lanes);
}

/* ---- Blocks ---- */

static void check_all_came(dlg_checker *checker, const dlg_host_turns *turns) {
  unsigned first = 0;
  while (turns->waits[first] == DLG_DONE)
    first++;
  for (unsigned t = 0; t < turns->threads; t++) {
    bool has_ended = turns->waits[t] == DLG_DONE;
    if (has_ended ? !checker->needs_all : turns->place[t] == turns->place[first]) continue;
    dlg_check_fail(checker, first, checker->waits_at[first], "divergent barrier", "thread %s %s%s",
                   dlg_place_in(checker->block->size, t).text,
                   has_ended ? "has ended without coming to it" : "waits at another, at ",
                   has_ended ? "" : checker->waits_at[t]);
  }
}

static void order_group(dlg_checker *checker, unsigned first_warp, unsigned warps) {
  for (unsigned a = first_warp; a < first_warp + warps && a < DLG_WARPS; a++)
    for (unsigned b = first_warp; b < first_warp + warps && b < DLG_WARPS; b++)
      checker->warps_met[a][b] = checker->now;
}

void dlg_check_barrier(dlg_checker *checker, const dlg_host_turns *turns, unsigned width) {
  checker->now++;
  if (width == turns->threads) {
    check_all_came(checker, turns);
    dlg_check_settle(checker);
    checker->block_met = checker->now;
  }
  for (unsigned first = 0; width < turns->threads && first < turns->threads; first += width)
    if (turns->waits[first] == DLG_AT_GROUP_BARRIER)
      order_group(checker, first / DLG_LANES, width / DLG_LANES);
}
