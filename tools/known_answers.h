/* The tests that `dlgpu check` runs on a device. */
#ifndef KNOWN_ANSWERS_H
#define KNOWN_ANSWERS_H

#include <dlgpu.h>

#include <stdio.h>

/* Writes a line for each test, whose name goes out before it runs. True if none failed. */
bool run_known_answers(const char *selector, FILE *out);

#endif
