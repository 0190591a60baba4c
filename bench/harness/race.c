#include "harness/race.h"

#include "harness/check.h"

#include <stdlib.h>
#include <time.h>

enum { MAX_RUNNERS = 8, MAX_ROUNDS = 4096 };

static bool is_brief;

void race_briefly(void) {
  is_brief = true;
}

double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static int ascending(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

double median(double *samples, size_t count) {
  qsort(samples, count, sizeof *samples, ascending);
  return (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}

/* A runner inherits the caches and clocks that the one before it left. Shuffling gives each of them
 * every predecessor equally often. */
static void shuffle(size_t *order, size_t count) {
  static unsigned short seed[3] = {1, 2, 3};
  for (size_t i = 0; i < count; i++) {
    size_t place = (size_t)nrand48(seed) % (i + 1);
    order[i] = order[place];
    order[place] = i;
  }
}

static void warm_up(struct runner *runners, size_t count, double seconds) {
  double end = now() + seconds;
  do {
    for (size_t i = 0; i < count; i++)
      runners[i].sample(runners[i].state);
  } while (now() < end);
}

void race(struct runner *runners, size_t count, struct effort effort) {
  static double samples[MAX_RUNNERS][MAX_ROUNDS];
  if (count > MAX_RUNNERS) fail("a race takes at most %d runners", MAX_RUNNERS);
  if (is_brief) {
    effort.rounds = effort.is_cold ? 1 : 3;
    effort.seconds = 0;
  }
  if (!effort.is_cold) warm_up(runners, count, effort.seconds / 10);

  size_t order[MAX_RUNNERS] = {0}, round = 0;
  double end = now() + effort.seconds;
  do {
    /* Every order is followed by its reverse, which cancels a steady drift. */
    bool is_reversed = round % 2;
    if (!is_reversed) shuffle(order, count);
    for (size_t turn = 0; turn < count; turn++) {
      size_t i = order[is_reversed ? count - 1 - turn : turn];
      samples[i][round] = runners[i].sample(runners[i].state);
    }
  } while (++round < MAX_ROUNDS && (round < effort.rounds || now() < end));

  for (size_t i = 0; i < count; i++)
    runners[i].seconds = median(samples[i], round);
}
