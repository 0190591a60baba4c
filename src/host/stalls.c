/* Blocks that wait for other blocks. One that has got nowhere for a while sleeps between its turns,
 * which leaves the cores to those that work. When every block that runs has been stalled for some
 * seconds, the one that they wait for cannot start, and the wait is given up. */
#include "base/thread_states.h"
#include "host/driver.h"

enum {
  FRUITLESS_TURNS = 64,
  LONGEST_ROUND = 8, /* the turns that one round of a waiting loop may take */
  SHORTEST_SLEEP_US = 50,
  LONGEST_SLEEP_US = 50000,
  PATIENCE_US = 5000000
};

int dlg_host_waits_in_vain(dlg_host_worker *worker, unsigned *turns, unsigned *spinners_before,
                           unsigned spinners) {
  *turns = spinners == *spinners_before ? *turns + (*turns < FRUITLESS_TURNS) : 0;
  *spinners_before = spinners;
  worker->stuck_threads += *turns == FRUITLESS_TURNS;
  return worker->hopeless_us > PATIENCE_US;
}

void dlg_host_note_progress(dlg_host_worker *worker) {
  worker->stuck_threads = 0;
  if (!worker->slept_us) return;
  worker->slept_us = worker->hopeless_us = 0;
  atomic_fetch_sub(&worker->stalls->stalled, 1);
  atomic_fetch_add(&worker->stalls->recoveries, 1);
}

/* Each sleep is a part of all before it, so a wait ends not much later than it could. */
static void sleep_for_a_while(dlg_host_worker *worker) {
  dlg_host_stalls *stalls = worker->stalls;
  if (!worker->slept_us) atomic_fetch_add(&stalls->stalled, 1);
  size_t recoveries = atomic_load(&stalls->recoveries);
  uint64_t length = dlg_min(SHORTEST_SLEEP_US + worker->slept_us / 8, LONGEST_SLEEP_US);
  dlg_thread_sleep_us((unsigned)length);
  bool is_hopeless = atomic_load(&stalls->stalled) == atomic_load(&stalls->running) &&
                     atomic_load(&stalls->recoveries) == recoveries;
  worker->slept_us += length;
  worker->hopeless_us = is_hopeless ? worker->hopeless_us + length : 0;
  worker->stuck_threads = 0;
}

/* Whether a thread goes from one operation of its warp to the next, and in no waiting loop. */
static bool is_any_at_work(dlg_host_worker *worker, const dlg_host_turns *turns) {
  bool found = false;
  for (unsigned t = 0; t < turns->threads; t++) {
    unsigned char *count = &worker->turns_at_work[t];
    bool is_held_back = turns->waits[t] >= DLG_AT_WARP_BARRIER && !turns->mask[t];
    if (turns->waits[t] == DLG_SPINS) *count = 0;
    if (turns->waits[t] != DLG_READY && !is_held_back) continue;
    if (*count < LONGEST_ROUND)
      ++*count;
    else
      found = true;
  }
  return found;
}

void dlg_host_pause(dlg_host_worker *worker, const dlg_host_turns *turns, unsigned spinners) {
  if (worker->checker) dlg_check_step_aside(worker->checker);
  if (!is_any_at_work(worker, turns) && worker->stuck_threads >= spinners) {
    sleep_for_a_while(worker);
  } else {
    dlg_host_note_progress(worker);
    dlg_thread_yield();
  }
  if (worker->checker) dlg_check_resume(worker->checker);
}
