/* Random OpenCL C programs of integer and vector expressions, free of undefined behaviour. */
#ifndef GENERATOR_H
#define GENERATOR_H

#include <stddef.h>
#include <stdint.h>

enum { INPUT_BYTES = 128, EXPRESSIONS = 40, RESULT_SLOTS = 16 };

uint64_t next_random(uint64_t *state);

/* The text of `kernel void run(global const uchar *in, global ulong *out)`, which the caller frees.
 * Each work-item reads INPUT_BYTES, and fills RESULT_SLOTS for each of EXPRESSIONS. Expression N
 * is on the line that starts with a comment holding N. */
char *generate_program(uint64_t seed);

#endif
