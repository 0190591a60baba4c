#ifndef STOPWATCH_H
#define STOPWATCH_H

#include <time.h>

/* From an arbitrary start, on a clock that is never set. */
#ifdef _WIN32
double seconds_now(void);
#else
static inline double seconds_now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}
#endif

/* Gives the seconds since *mark, and moves it to now. */
static inline double lap(double *mark) {
  double before = *mark;
  *mark = seconds_now();
  return *mark - before;
}

#endif
