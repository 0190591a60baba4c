/* The bodies behind launch.h, which documents them. Nothing else here is for direct use. */
#ifndef DLGPU_LAUNCH_H
#include "launch.h"
#elif !defined(DLGPU_LAUNCH_INLINE_H)
#define DLGPU_LAUNCH_INLINE_H

#include <string.h>

/* A dlgpu_dims's flags, and a dlgpu_arg's kinds. Programs are compiled with these values. */
enum { DLGPU_DIMS_EXACT = 1, DLGPU_DIMS_OVERFLOWED = 2, DLGPU_DIMS_EMPTY_BLOCK = 4 };
enum {
  DLGPU_ARG_INT = 1,
  DLGPU_ARG_UINT,
  DLGPU_ARG_FLOAT,
  DLGPU_ARG_MEM,
  DLGPU_ARG_BYTES,
  DLGPU_ARG_LOCAL,
  DLGPU_ARG_IMAGE,
  DLGPU_ARG_SAMPLER
};
/* The size in an integer that may be C++'s NULL. That in memory is its dlgpu_type, or 0. */
enum { DLGPU_ARG_MAY_BE_NULL = 1 };

DLGPU_INLINE dlgpu_dims dlgpu_cover(size_t x, size_t y, size_t z) {
  dlgpu_dims dims = {{x, y, z}, {0, 0, 0},   {0, 0, 0}, 0, 0, z > 1 ? 3U : y > 1 ? 2U : 1U,
                     0,         {0, 0, 0, 0}};
  return dims;
}

DLGPU_INLINE dlgpu_dims dlgpu_exactly(size_t x, size_t y, size_t z) {
  dlgpu_dims dims = dlgpu_cover(x, y, z);
  dims.flags = DLGPU_DIMS_EXACT;
  return dims;
}

DLGPU_INLINE dlgpu_dims dlgpu_grid(size_t gx, size_t gy, size_t gz, size_t bx, size_t by,
                                   size_t bz) {
  dlgpu_dims dims = dlgpu_exactly(gx * bx, gy * by, gz * bz);
  dims.block[0] = bx;
  dims.block[1] = by;
  dims.block[2] = bz;
  if ((bx && gx > SIZE_MAX / bx) || (by && gy > SIZE_MAX / by) || (bz && gz > SIZE_MAX / bz))
    dims.flags |= DLGPU_DIMS_OVERFLOWED;
  if (!bx || !by || !bz) dims.flags |= DLGPU_DIMS_EMPTY_BLOCK;
  return dims;
}

DLGPU_INLINE dlgpu_arg dlgpu_arg_int(int64_t value) {
  dlgpu_arg arg = {DLGPU_ARG_INT, 0, {0, 0, 0}};
  memcpy(arg.value, &value, sizeof value);
  return arg;
}

DLGPU_INLINE dlgpu_arg dlgpu_arg_uint(uint64_t value) {
  dlgpu_arg arg = {DLGPU_ARG_UINT, 0, {value, 0, 0}};
  return arg;
}

DLGPU_INLINE dlgpu_arg dlgpu_arg_float(double value) {
  dlgpu_arg arg = {DLGPU_ARG_FLOAT, 0, {0, 0, 0}};
  memcpy(arg.value, &value, sizeof value);
  return arg;
}

DLGPU_INLINE dlgpu_arg dlgpu_arg_mem(dlgpu_mem mem) {
  dlgpu_arg arg = {DLGPU_ARG_MEM, 0, {mem.id, mem.offset, mem.size}};
  return arg;
}

DLGPU_INLINE dlgpu_arg dlgpu_arg_array(dlgpu_array array) {
  dlgpu_arg arg = dlgpu_arg_mem(array.mem);
#ifdef __cplusplus
  arg.size = static_cast<uint32_t>(array.type);
#else
  arg.size = (uint32_t)array.type;
#endif
  return arg;
}

DLGPU_INLINE dlgpu_arg dlgpu_arg_local(size_t size) {
  dlgpu_arg arg = {DLGPU_ARG_LOCAL, 0, {size, 0, 0}};
  return arg;
}

DLGPU_INLINE dlgpu_arg dlgpu_arg_image(dlgpu_image image) {
  dlgpu_arg arg = {DLGPU_ARG_IMAGE, 0, {image.id, 0, 0}};
  return arg;
}

DLGPU_INLINE dlgpu_arg dlgpu_arg_sampler(unsigned flags) {
  dlgpu_arg arg = {DLGPU_ARG_SAMPLER, 0, {flags, 0, 0}};
  return arg;
}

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
inline dlgpu_arg wrap(dlgpu_array value) {
  return dlgpu_arg_array(value);
}
inline dlgpu_arg wrap(decltype(nullptr)) {
  return dlgpu_arg_mem(dlgpu_mem());
}
inline dlgpu_arg wrap(dlgpu_image value) {
  return dlgpu_arg_image(value);
}

template <class T>
typename std::enable_if<std::is_arithmetic<T>::value, dlgpu_arg>::type wrap(T value) {
  if (std::is_floating_point<T>::value) return dlgpu_arg_float(static_cast<double>(value));
  if (!std::is_signed<T>::value) return dlgpu_arg_uint(static_cast<uint64_t>(value));
  dlgpu_arg arg = dlgpu_arg_int(static_cast<int64_t>(value));
  if (std::is_same<T, decltype(NULL)>::value) arg.size = DLGPU_ARG_MAY_BE_NULL;
  return arg;
}

template <class T> typename std::enable_if<std::is_enum<T>::value, dlgpu_arg>::type wrap(T value) {
  return wrap(static_cast<typename std::underlying_type<T>::type>(value));
}

template <class... T>
dlgpu_status launch(dlgpu_stream *stream, dlgpu_kernel *kernel, const dlgpu_dims &dims,
                    const T &...values) {
  const dlgpu_arg args[sizeof...(values) ? sizeof...(values) : 1] = {wrap(values)...};
  return dlgpu_launch_over(stream, kernel, &dims, args, sizeof...(values));
}
} // namespace dlgpu_detail
}

#define DLGPU_ARG(value) dlgpu_detail::wrap(value)
#define DLGPU_LAUNCH(...) dlgpu_detail::launch(__VA_ARGS__)

#else

static inline dlgpu_arg dlgpu_arg_itself(dlgpu_arg value) {
  return value;
}

static inline dlgpu_arg dlgpu_arg_null(const void *pointer) {
  return pointer ? dlgpu_arg_bytes(NULL, 0) : dlgpu_arg_mem((dlgpu_mem){0, 0, 0});
}

/* clang-format off */
/* Beside an int *, only a null pointer constant takes on that type. Any other void * chooses a
 * function that it does not fit; with other compilers it is refused at the launch. */
#ifdef __GNUC__
#define DLGPU_ONLY_NULL(value)                                                          \
  _Generic(1 ? (int *)0 : _Generic((value), void *: (value), default: (void *)0),       \
           int *: dlgpu_arg_null, default: dlgpu_arg_itself)
#else
#define DLGPU_ONLY_NULL(value) dlgpu_arg_null
#endif
#if __STDC_VERSION__ >= 202311L || (__STDC_VERSION__ > 201710L &&                       \
    ((defined(__GNUC__) && __GNUC__ >= 13) || (defined(__clang__) && __clang_major__ >= 16)))
#define DLGPU_NULLPTR typeof(nullptr): dlgpu_arg_null,
#else
#define DLGPU_NULLPTR
#endif
#ifdef _MSC_VER /* before 19.44 it refuses char and signed char in one list */
#define DLGPU_CHAR(value) default: _Generic((value), char: dlgpu_arg_int, default: dlgpu_arg_itself)
#else
#define DLGPU_CHAR(value) char: dlgpu_arg_int
#endif
#define DLGPU_ARG(value) _Generic((value),                                              \
    dlgpu_arg: dlgpu_arg_itself,    dlgpu_mem: dlgpu_arg_mem,                           \
    dlgpu_image: dlgpu_arg_image,   dlgpu_array: dlgpu_arg_array,                       \
    void *: DLGPU_ONLY_NULL(value), DLGPU_NULLPTR                                       \
    float: dlgpu_arg_float,         double: dlgpu_arg_float,                            \
    DLGPU_CHAR(value),              bool: dlgpu_arg_uint,                               \
    signed char: dlgpu_arg_int,     unsigned char: dlgpu_arg_uint,                      \
    short: dlgpu_arg_int,           unsigned short: dlgpu_arg_uint,                     \
    int: dlgpu_arg_int,             unsigned: dlgpu_arg_uint,                           \
    long: dlgpu_arg_int,            unsigned long: dlgpu_arg_uint,                      \
    long long: dlgpu_arg_int,       unsigned long long: dlgpu_arg_uint)(value)
/* clang-format on */

#define DLGPU_LAUNCH(stream, kernel, ...) \
  DLGPU_LAUNCH_COUNTED(stream, kernel, DLGPU_COUNT(__VA_ARGS__), __VA_ARGS__, ~)

/* What follows is how the macro counts and walks its arguments; it is not for direct use. */
#define DLGPU_LAUNCH_COUNTED(stream, kernel, count, dims, ...)       \
  dlgpu_launch_over(stream, kernel,                                  \
                    (const dlgpu_dims[]){_Generic((dims), dlgpu_dims \
                                                  : (dims))},        \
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
#define DLGPU_ARGS_1(a, ...) DLGPU_ARG(a)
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
