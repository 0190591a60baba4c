/* Launching kernels. A launch is checked like a C call: the count and the kinds of its arguments
 * are held against the kernel's parameters. Integers convert if they are in range, floats round,
 * and a float never becomes an integer. */
#ifndef DLGPU_LAUNCH_H
#define DLGPU_LAUNCH_H

#include "program.h"

/* Start from one of the three makers below, then set what else is needed. */
typedef struct dlgpu_dims {
  size_t threads[3];    /* in all; any 0 launches nothing */
  size_t block[3];      /* all 0: the library picks, by occupancy; otherwise a 0 means 1 */
  size_t offset[3];     /* OpenCL C's global offset */
  size_t shared_bytes;  /* CUDA C++'s extern __shared__; OpenCL C has dlgpu_arg_local instead */
  size_t max_block;     /* a cap on the threads of a block that the library picks */
  uint32_t rank, flags; /* set by the makers; rank is get_work_dim(), and may be raised to 3 */
  uint64_t reserved[4]; /* must be zero */
} dlgpu_dims;

/* At least this many threads, rounded up to whole blocks: the kernel checks its bounds. */
DLGPU_API dlgpu_dims dlgpu_cover(size_t x, size_t y, size_t z);
/* Exactly this many, in blocks that divide it, as with OpenCL's NULL local size. */
DLGPU_API dlgpu_dims dlgpu_exactly(size_t x, size_t y, size_t z);
/* CUDA's <<<grid, block>>>. */
DLGPU_API dlgpu_dims dlgpu_grid(size_t gx, size_t gy, size_t gz, size_t bx, size_t by, size_t bz);

/* Fills in the block, and the rounded threads, that a launch would use; fails as it would. */
DLGPU_API dlgpu_status dlgpu_kernel_fit(dlgpu_kernel *kernel, dlgpu_dims *dims);

/* Made only by the functions below. */
typedef struct dlgpu_arg {
  uint32_t kind, size;
  uint64_t value[3];
} dlgpu_arg;

DLGPU_API dlgpu_arg dlgpu_arg_int(int64_t value);
DLGPU_API dlgpu_arg dlgpu_arg_uint(uint64_t value);
DLGPU_API dlgpu_arg dlgpu_arg_float(double value);
/* Any slice whose offset suits the element's alignment. The null dlgpu_mem is a NULL pointer. */
DLGPU_API dlgpu_arg dlgpu_arg_mem(dlgpu_mem mem);
/* A struct, a vector or a scalar's exact bytes. Up to 24 are copied now, more at the launch. */
DLGPU_API dlgpu_arg dlgpu_arg_bytes(const void *value, size_t size);
/* The size of the memory behind a __local pointer. */
DLGPU_API dlgpu_arg dlgpu_arg_local(size_t size);

/* Queues the kernel. Fails with DLGPU_ERR_INVALID for wrong arguments, and DLGPU_ERR_LIMIT for a
 * block, grid or shared size that the kernel cannot have on this device. The first launch of an
 * OpenCL C kernel may compile a variant of it: for a slice on OpenCL, for a global offset or a
 * very tall range on CUDA. */
DLGPU_API dlgpu_status dlgpu_launch(dlgpu_stream *stream, dlgpu_kernel *kernel, dlgpu_dims dims,
                                    const dlgpu_arg *args, size_t count);

/* DLGPU_LAUNCH(stream, kernel, dims, arguments...) wraps each argument by its type, and yields the
 * status of dlgpu_launch:
 *
 *     DLGPU_LAUNCH(stream, saxpy, dlgpu_cover(n, 1, 1), n, 2.0f, x, y);
 *
 * It takes 0 to 32 arguments, each evaluated once: integers, floats, dlgpu_mem and dlgpu_arg. A
 * host pointer does not compile. DLGPU_ARG(value) wraps one. */

#ifdef __cplusplus
extern "C++" {
#include <type_traits>

namespace dlgpu_detail {
inline dlgpu_arg wrap(dlgpu_arg value) {
  return value;
}
inline dlgpu_arg wrap(dlgpu_mem value) {
  return dlgpu_arg_mem(value);
}

template <class T>
typename std::enable_if<std::is_arithmetic<T>::value, dlgpu_arg>::type wrap(T value) {
  if (std::is_floating_point<T>::value) return dlgpu_arg_float(static_cast<double>(value));
  return std::is_signed<T>::value ? dlgpu_arg_int(static_cast<int64_t>(value))
                                  : dlgpu_arg_uint(static_cast<uint64_t>(value));
}

template <class T> typename std::enable_if<std::is_enum<T>::value, dlgpu_arg>::type wrap(T value) {
  return wrap(static_cast<typename std::underlying_type<T>::type>(value));
}

template <class... T>
dlgpu_status launch(dlgpu_stream *stream, dlgpu_kernel *kernel, const dlgpu_dims &dims,
                    T... values) {
  const dlgpu_arg args[] = {wrap(values)..., dlgpu_arg()};
  return dlgpu_launch(stream, kernel, dims, args, sizeof...(values));
}
} // namespace dlgpu_detail
}

#define DLGPU_ARG(value) dlgpu_detail::wrap(value)
#define DLGPU_LAUNCH(...) dlgpu_detail::launch(__VA_ARGS__)

#else

static inline dlgpu_arg dlgpu_arg_itself(dlgpu_arg value) {
  return value;
}

/* clang-format off */
#define DLGPU_ARG(value) _Generic((value),                                              \
    dlgpu_arg: dlgpu_arg_itself,    dlgpu_mem: dlgpu_arg_mem,                           \
    float: dlgpu_arg_float,         double: dlgpu_arg_float,                            \
    char: dlgpu_arg_int,            bool: dlgpu_arg_uint,                               \
    signed char: dlgpu_arg_int,     unsigned char: dlgpu_arg_uint,                      \
    short: dlgpu_arg_int,           unsigned short: dlgpu_arg_uint,                     \
    int: dlgpu_arg_int,             unsigned: dlgpu_arg_uint,                           \
    long: dlgpu_arg_int,            unsigned long: dlgpu_arg_uint,                      \
    long long: dlgpu_arg_int,       unsigned long long: dlgpu_arg_uint)(value)
/* clang-format on */

#define DLGPU_LAUNCH(stream, kernel, ...) \
  DLGPU_LAUNCH_COUNTED(stream, kernel, DLGPU_COUNT(__VA_ARGS__), __VA_ARGS__, ~)

/* What follows is how the macro counts and walks its arguments; it is not for direct use. */
#define DLGPU_LAUNCH_COUNTED(stream, kernel, count, dims, ...) \
  dlgpu_launch(stream, kernel, dims,                           \
               (const dlgpu_arg[]){DLGPU_JOIN(DLGPU_ARGS_, count)(__VA_ARGS__)}, count)
#define DLGPU_JOIN(a, b) a##b
#define DLGPU_COUNT(...)                                                                          \
  DLGPU_PICK(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, \
             14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~)
#define DLGPU_PICK(dims, _1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16,    \
                   _17, _18, _19, _20, _21, _22, _23, _24, _25, _26, _27, _28, _29, _30, _31, _32, \
                   count, ...)                                                                     \
  count
#define DLGPU_ARGS_0(...) \
  {                       \
    0, 0, {               \
      0                   \
    }                     \
  }
#define DLGPU_ARGS_1(a, ...) DLGPU_ARG(a), DLGPU_ARGS_0(__VA_ARGS__)
#define DLGPU_ARGS_2(a, ...) DLGPU_ARG(a), DLGPU_ARGS_1(__VA_ARGS__)
#define DLGPU_ARGS_3(a, ...) DLGPU_ARG(a), DLGPU_ARGS_2(__VA_ARGS__)
#define DLGPU_ARGS_4(a, ...) DLGPU_ARG(a), DLGPU_ARGS_3(__VA_ARGS__)
#define DLGPU_ARGS_5(a, ...) DLGPU_ARG(a), DLGPU_ARGS_4(__VA_ARGS__)
#define DLGPU_ARGS_6(a, ...) DLGPU_ARG(a), DLGPU_ARGS_5(__VA_ARGS__)
#define DLGPU_ARGS_7(a, ...) DLGPU_ARG(a), DLGPU_ARGS_6(__VA_ARGS__)
#define DLGPU_ARGS_8(a, ...) DLGPU_ARG(a), DLGPU_ARGS_7(__VA_ARGS__)
#define DLGPU_ARGS_9(a, ...) DLGPU_ARG(a), DLGPU_ARGS_8(__VA_ARGS__)
#define DLGPU_ARGS_10(a, ...) DLGPU_ARG(a), DLGPU_ARGS_9(__VA_ARGS__)
#define DLGPU_ARGS_11(a, ...) DLGPU_ARG(a), DLGPU_ARGS_10(__VA_ARGS__)
#define DLGPU_ARGS_12(a, ...) DLGPU_ARG(a), DLGPU_ARGS_11(__VA_ARGS__)
#define DLGPU_ARGS_13(a, ...) DLGPU_ARG(a), DLGPU_ARGS_12(__VA_ARGS__)
#define DLGPU_ARGS_14(a, ...) DLGPU_ARG(a), DLGPU_ARGS_13(__VA_ARGS__)
#define DLGPU_ARGS_15(a, ...) DLGPU_ARG(a), DLGPU_ARGS_14(__VA_ARGS__)
#define DLGPU_ARGS_16(a, ...) DLGPU_ARG(a), DLGPU_ARGS_15(__VA_ARGS__)
#define DLGPU_ARGS_17(a, ...) DLGPU_ARG(a), DLGPU_ARGS_16(__VA_ARGS__)
#define DLGPU_ARGS_18(a, ...) DLGPU_ARG(a), DLGPU_ARGS_17(__VA_ARGS__)
#define DLGPU_ARGS_19(a, ...) DLGPU_ARG(a), DLGPU_ARGS_18(__VA_ARGS__)
#define DLGPU_ARGS_20(a, ...) DLGPU_ARG(a), DLGPU_ARGS_19(__VA_ARGS__)
#define DLGPU_ARGS_21(a, ...) DLGPU_ARG(a), DLGPU_ARGS_20(__VA_ARGS__)
#define DLGPU_ARGS_22(a, ...) DLGPU_ARG(a), DLGPU_ARGS_21(__VA_ARGS__)
#define DLGPU_ARGS_23(a, ...) DLGPU_ARG(a), DLGPU_ARGS_22(__VA_ARGS__)
#define DLGPU_ARGS_24(a, ...) DLGPU_ARG(a), DLGPU_ARGS_23(__VA_ARGS__)
#define DLGPU_ARGS_25(a, ...) DLGPU_ARG(a), DLGPU_ARGS_24(__VA_ARGS__)
#define DLGPU_ARGS_26(a, ...) DLGPU_ARG(a), DLGPU_ARGS_25(__VA_ARGS__)
#define DLGPU_ARGS_27(a, ...) DLGPU_ARG(a), DLGPU_ARGS_26(__VA_ARGS__)
#define DLGPU_ARGS_28(a, ...) DLGPU_ARG(a), DLGPU_ARGS_27(__VA_ARGS__)
#define DLGPU_ARGS_29(a, ...) DLGPU_ARG(a), DLGPU_ARGS_28(__VA_ARGS__)
#define DLGPU_ARGS_30(a, ...) DLGPU_ARG(a), DLGPU_ARGS_29(__VA_ARGS__)
#define DLGPU_ARGS_31(a, ...) DLGPU_ARG(a), DLGPU_ARGS_30(__VA_ARGS__)
#define DLGPU_ARGS_32(a, ...) DLGPU_ARG(a), DLGPU_ARGS_31(__VA_ARGS__)

#endif
#endif
