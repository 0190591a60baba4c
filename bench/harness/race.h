/* Timing. Machines drift, so the things to compare take turns, and each keeps its median. */
#ifndef BENCH_RACE_H
#define BENCH_RACE_H

#include <stdbool.h>
#include <stddef.h>

struct runner {
  /* Takes one sample, in seconds. It reads the clock itself, to leave out its preparations. */
  double (*sample)(void *state);
  void *state;
  double seconds; /* the median, set by race() */
};

/* A race goes on until it has had both its rounds and its seconds. */
struct effort {
  size_t rounds;
  double seconds;
  bool is_cold; /* first uses are what is measured, so there is no warm-up */
};

void race(struct runner *runners, size_t count, struct effort effort);

/* Makes every later race as short as it can be. */
void race_briefly(void);

double now(void);

/* Sorts the samples. */
double median(double *samples, size_t count);

#endif
