/* Random CUDA kernels with branches, loops, jumps, calls, shared memory, barriers and shuffles. */
#ifndef RANDOM_KERNELS_H
#define RANDOM_KERNELS_H

#include <stdint.h>

/* A source with a few cases (see cases.h), which the caller frees; NULL without memory. */
char *random_kernels(uint64_t seed);

#endif
