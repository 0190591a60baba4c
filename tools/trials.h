/* Running the hazards on a device. A trial is one of them in one language. */
#ifndef TRIALS_H
#define TRIALS_H

#include <stdbool.h>
#include <stdio.h>

/* Begins each trial's line, so that after a crash it is known where to go on. */
#define TRIAL_MARK "\x1f"

size_t count_trials(void);

/* Writes a line for each trial from the first on, whose name goes out before it runs. True if none
 * failed. */
bool run_trials(const char *selector, size_t first, FILE *out);

#endif
