/* A CUDA source whose kernels are test cases. A case is a line that starts in one of these ways:
 *
 *     __global__ void NAME(const IN *in, OUT *out, int n)
 *     // Case: NAME(const IN *in, OUT *out, int n)
 *
 * The second is for an instance, or a kernel in a namespace. `in` holds random bits, or numbers
 * from -4 to 4 if IN is float or double; `out` starts as zeros. Results must be equal, or close if
 * OUT is float or double. The launch is <<<3, 128, SHARED_BYTES>>>, unless the line says
 * "grid X Y Z, block X Y Z". If it says "refused on OpenCL" or "refused when translated", it must
 * be, and no other may. If it says "not on Oclgrind", it meets a fault of that simulator. */
#ifndef CASES_H
#define CASES_H

#include <stdbool.h>
#include <stddef.h>

enum {
  N = 300, /* leaves the last block with a whole warp, part of one, and two with nothing to do */
  IN_BYTES = 1 << 15,
  OUT_BYTES = 1 << 17,
  SHARED_BYTES = 1 << 12,
  MAX_CASES = 128
};

typedef enum element { ELEMENT_BITS, ELEMENT_FLOAT, ELEMENT_DOUBLE } element;

typedef struct kernel_case {
  char name[128];
  element in, out;
  unsigned grid[3], block[3];
  bool is_refused_on_opencl, is_refused_on_host, skips_simulator;
} kernel_case;

/* Fills in at most MAX_CASES. Returns how many, or 0 if a line is malformed or there are more. */
size_t find_cases(const char *text, kernel_case *cases);

/* Writes IN_BYTES, the same every time. */
void fill_input(const kernel_case *c, void *in);

/* Compares OUT_BYTES, and prints the first few differences. */
bool results_agree(const kernel_case *c, const void *wanted, const void *got);

#endif
