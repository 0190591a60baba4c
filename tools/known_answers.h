/* The tests that `dlgpu check` runs on a device. */
#ifndef KNOWN_ANSWERS_H
#define KNOWN_ANSWERS_H

#include <dlgpu.h>

#include <stdio.h>

/* Writes a line for each test, whose name goes out before it runs. True if none failed. */
bool run_known_answers(const char *selector, FILE *out);

/* These are shared with the trials. */

uint32_t sample_word(size_t index);
/* The status and the message of the call that has just failed. */
const char *describe_failure(dlgpu_status status);
void announce_test(FILE *out, const char *name);
/* Ends the test's line. It has passed if `wrong` is NULL. */
bool report_test(FILE *out, const char *wrong);

#endif
