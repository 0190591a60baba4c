/* Between the runner, and the file that has its processes and libraries for each system. */
#ifndef RUNNER_H
#define RUNNER_H

#include "foreign.h"

enum { DEADLOCK_SECONDS = 240 };

/* The full name of this process's test. */
extern const char *running_test;
void check_that_nothing_is_left(void);

/* Runs this program with "--here NAME", and gives its exit code. */
int run_alone(const char *name);

#endif
