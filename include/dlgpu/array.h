/* Typed vectors on the device. A dlgpu_array is a value: dlgpu_free(array.mem) releases one, and
 * a kernel takes one as it is. Any array may be empty, and one may be filled in by hand over
 * memory of your own. */
#ifndef DLGPU_ARRAY_H
#define DLGPU_ARRAY_H

#include "launch.h"

/* The bytes of one element; 0 for a value that names no type. */
DLGPU_API size_t dlgpu_type_size(dlgpu_type type);

/* Each makes an array in the stream's context: with undefined contents, of zeros, from host values
 * (waiting until they are copied), or as a copy of another. */
DLGPU_API dlgpu_status dlgpu_array_create(dlgpu_stream *stream, dlgpu_type type, size_t length,
                                          dlgpu_array *out);
DLGPU_API dlgpu_status dlgpu_array_zeros(dlgpu_stream *stream, dlgpu_type type, size_t length,
                                         dlgpu_array *out);
DLGPU_API dlgpu_status dlgpu_array_from_host(dlgpu_stream *stream, dlgpu_type type,
                                             const void *values, size_t length, dlgpu_array *out);
DLGPU_API dlgpu_status dlgpu_array_dup(dlgpu_stream *stream, dlgpu_array array, dlgpu_array *out);

/* Waits until the values have arrived. */
DLGPU_API dlgpu_status dlgpu_array_to_host(dlgpu_stream *stream, void *values, dlgpu_array array);

/* A view of some elements. Out of range, it is a value that every call refuses. */
DLGPU_API dlgpu_array dlgpu_array_slice(dlgpu_array array, size_t first, size_t length);

/* Queues setting every element. The value converts as a kernel's argument does. */
DLGPU_API dlgpu_status dlgpu_array_fill(dlgpu_stream *stream, dlgpu_array array, dlgpu_arg value);

/* Queues a copy between arrays of one type and length. */
DLGPU_API dlgpu_status dlgpu_array_copy(dlgpu_stream *stream, dlgpu_array dst, dlgpu_array src);

/* Waits for the sum, and stores it as an int64_t for signed types, a uint64_t for unsigned ones and
 * a double for floats. Integers are exact, modulo 2^64. Floats give the same bits on every run on
 * one device. DLGPU_F16 and DLGPU_BF16 are DLGPU_ERR_UNSUPPORTED. */
DLGPU_API dlgpu_status dlgpu_array_sum(dlgpu_stream *stream, dlgpu_array array, void *sum);

/* Queues y += alpha * x over n elements of DLGPU_F32 or DLGPU_F64, with BLAS's strides: a negative
 * one starts from element (n - 1) * -stride. incx may be 0; incy may not, unless n is at most 1.
 * Elements of x may not be other elements of y; as in BLAS, that is not checked.
 * DLGPU_F64, here and in a sum, is DLGPU_ERR_UNSUPPORTED on a device without it. */
DLGPU_API dlgpu_status dlgpu_array_axpy(dlgpu_stream *stream, size_t n, double alpha, dlgpu_array x,
                                        ptrdiff_t incx, dlgpu_array y, ptrdiff_t incy);

#endif
