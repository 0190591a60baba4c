/* Who goes on, in a block whose threads take turns. lang/passes/turns.c makes each thread a state
 * machine, which has run as far as it can when this is called. */
#include "base/thread_states.h"
#include "host/driver.h"

enum { PATIENCE = 64 };

static const unsigned NOWHERE = UINT32_MAX;

/* ---- Warps ---- */

/* Its sets have a bit for each lane. */
typedef struct warp {
  dlg_checker *checker;
  const dlg_host_turns *turns;
  unsigned first; /* of its threads */
  unsigned living;
  unsigned named, unnamed;          /* at an operation, with a mask or with none */
  unsigned loners;                  /* whose mask lacks themselves, and is no other's */
  unsigned first_place, first_spin; /* the lowest of an unnamed lane, and of one that spins */
} warp;

static unsigned lanes_where(const warp *w, const unsigned *words, unsigned lanes, unsigned word) {
  unsigned found = 0;
  for (; lanes; lanes &= lanes - 1)
    if (words[w->first + dlg_first_lane(lanes)] == word) found |= lanes & -lanes;
  return found;
}

static void release_lanes(const warp *w, unsigned lanes) {
  const dlg_host_turns *turns = w->turns;
  unsigned mask = turns->mask[w->first + dlg_first_lane(lanes)];
  if (w->checker) dlg_check_lanes(w->checker, turns, w->first, lanes, mask & w->living & ~lanes);
  for (unsigned left = lanes; left; left &= left - 1) {
    unsigned t = w->first + dlg_first_lane(left), source = turns->wanted[t] % DLG_LANES;
    if (turns->waits[t] == DLG_AT_MATCH)
      turns->answer[t] = lanes_where(w, turns->offer, lanes, turns->wanted[t]);
    else
      turns->answer[t] = lanes >> source & 1 ? turns->offer[w->first + source] : 0;
    turns->waits[t] = DLG_READY;
  }
}

static void survey_lane(warp *w, unsigned lane) {
  unsigned t = w->first + lane, place = w->turns->place[t];
  unsigned *state = &w->turns->waits[t], *mask = &w->turns->mask[t];
  if (*state == DLG_AT_GROUP_BARRIER && *mask <= DLG_LANES) {
    *mask = UINT32_MAX >> (DLG_LANES - *mask) << (lane & -*mask);
    *state = DLG_AT_WARP_BARRIER;
  }
  w->living |= (unsigned)(*state != DLG_DONE) << lane;
  if (*state == DLG_SPINS && place < w->first_spin) w->first_spin = place;
  if (*state < DLG_AT_WARP_BARRIER) return;
  *(*mask ? &w->named : &w->unnamed) |= 1U << lane;
  if (!*mask && place < w->first_place) w->first_place = place;
}

/* Returns whether any could go on. A mask that names lanes which will never come is a mistake that
 * GPUs forgive, so if nothing else can happen, one such group goes on too. So is a vote in which
 * each lane names only others, as those below it; these go along with whoever is next. */
static bool release_named(warp *w) {
  bool has_released = false;
  unsigned together = 0;
  for (unsigned left = w->named; left; left &= ~together) {
    unsigned mask = w->turns->mask[w->first + dlg_first_lane(left)];
    together = lanes_where(w, w->turns->mask, left, mask);
    if (mask & w->living & ~together) {
      if (!w->checker && !(together & (mask | (together - 1)))) w->loners |= together;
      continue;
    }
    release_lanes(w, together);
    has_released = true;
  }
  if (together && !has_released && !w->unnamed && w->first_spin == NOWHERE)
    release_lanes(w, together | w->loners);
  return has_released;
}

/* Returns whether any lane was at an operation of the warp. Lanes that name none wait for those
 * behind them, but not for ever for one that spins. */
static bool schedule_warp(dlg_checker *checker, const dlg_host_turns *turns, unsigned first) {
  warp w = {checker, turns, first, .first_place = NOWHERE, .first_spin = NOWHERE};
  for (unsigned lane = 0; lane < DLG_LANES && first + lane < turns->threads; lane++)
    survey_lane(&w, lane);
  unsigned *held_back = &turns->held_back[first];
  *held_back = w.unnamed ? *held_back + (w.first_spin != NOWHERE) : 0;
  if (!release_named(&w) && w.unnamed && (w.first_place < w.first_spin || *held_back > PATIENCE)) {
    release_lanes(&w, lanes_where(&w, turns->place, w.unnamed, w.first_place) | w.loners);
    if (w.first_place > w.first_spin) *held_back = 0;
  }
  return w.named || w.unnamed;
}

/* ---- The block ---- */

/* How many threads the barrier is for that this one is at, or NOWHERE. */
static unsigned barrier_width(const dlg_host_turns *turns, unsigned t) {
  if (turns->waits[t] == DLG_AT_GROUP_BARRIER && turns->mask[t] < turns->threads)
    return turns->mask[t];
  bool waits = turns->waits[t] == DLG_AT_BARRIER || turns->waits[t] == DLG_AT_GROUP_BARRIER;
  return waits ? turns->threads : NOWHERE;
}

static void release_barrier(const dlg_host_turns *turns, unsigned width) {
  unsigned votes = 0;
  for (unsigned t = 0; t < turns->threads; t++)
    votes += barrier_width(turns, t) == width ? turns->offer[t] : 0;
  for (unsigned t = 0; t < turns->threads; t++) {
    if (barrier_width(turns, t) != width) continue;
    turns->answer[t] = votes;
    turns->waits[t] = DLG_READY;
  }
}

/* Each is told how many they are. */
static void release_spinners(const dlg_host_turns *turns, unsigned count) {
  for (unsigned t = 0; t < turns->threads; t++) {
    if (turns->waits[t] != DLG_SPINS) continue;
    turns->answer[t] = count;
    turns->waits[t] = DLG_READY;
  }
}

/* A barrier opens once no thread can do anything else, and the narrowest opens first. */
int dlg_host_take_turns(dlg_host_worker *worker, const dlg_host_turns *turns) {
  dlg_checker *checker = worker->checker;
  bool is_busy = false;
  unsigned spinners = 0, narrowest = NOWHERE;
  for (unsigned first = 0; first < turns->threads; first += DLG_LANES)
    is_busy |= schedule_warp(checker, turns, first);
  for (unsigned t = 0; t < turns->threads; t++) {
    spinners += turns->waits[t] == DLG_SPINS;
    narrowest = (unsigned)dlg_min(narrowest, barrier_width(turns, t));
  }
  if (spinners) dlg_host_pause(worker, turns, spinners);
  if (spinners) release_spinners(turns, spinners);
  if (!spinners && !is_busy) dlg_host_note_progress(worker);
  if (spinners || is_busy) return true;
  if (narrowest == NOWHERE) return false;
  if (checker) dlg_check_barrier(checker, turns, narrowest);
  release_barrier(turns, narrowest);
  return true;
}
