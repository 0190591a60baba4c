/* What the benchmarks of kernels share. A failure ends the program. */
#ifndef KERNEL_TIMES_H
#define KERNEL_TIMES_H

#include <dlgpu.h>

enum { ROUNDS = 15 };

void check(dlgpu_status status);
void *allocate(size_t size);
/* It sorts the values. */
double median(double *values, size_t count);
/* By the device's clock, as the mean of ten launches. */
double kernel_ms(dlgpu_stream *stream, dlgpu_kernel *kernel, dlgpu_dims dims, const dlgpu_arg *args,
                 size_t count);

#endif
