/* The work of each kernel in kernels.cu, as a C loop. */
#ifndef BENCH_LOOPS_H
#define BENCH_LOOPS_H

enum { ROWS = 4096 }; /* of softmax and layer_norm */

typedef void loop(const float *restrict a, const float *restrict b, float *restrict out, int n);

loop saxpy, sigmoid, gelu, stencil, nbody, sort_step, transpose, matmul, histogram, reduction,
    softmax, layer_norm, scan;

#endif
