/* Small things that every part of the library uses. */
#ifndef DLG_COMMON_H
#define DLG_COMMON_H

#include <dlgpu/status.h>

#define DLG_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Returns a failure to the caller: the one macro in the library that hides a jump. */
#define DLG_TRY(call)                                          \
  do {                                                         \
    dlgpu_status dlg_tried = (call);                           \
    if (DLG_UNLIKELY(dlg_tried != DLGPU_OK)) return dlg_tried; \
  } while (0)

/* To MinGW's gcc, plain "printf" means the one of 1998 that MinGW replaces. */
#if defined(__clang__)
#define DLG_PRINTF(text, first) __attribute__((format(printf, text, first)))
#elif defined(__GNUC__)
#define DLG_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#else
#define DLG_PRINTF(text, first)
#endif

#ifdef __GNUC__
#define DLG_COLD __attribute__((cold))
/* Keeps a rare path out of a hot one. */
#define DLG_NOINLINE __attribute__((noinline))
#define DLG_ALWAYS_INLINE inline __attribute__((always_inline))
#define DLG_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define DLG_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#else
#define DLG_COLD
#define DLG_NOINLINE
#define DLG_ALWAYS_INLINE inline
#define DLG_LIKELY(condition) (condition)
#define DLG_UNLIKELY(condition) (condition)
#endif

static inline size_t dlg_min(size_t a, size_t b) {
  return a < b ? a : b;
}

static inline size_t dlg_max(size_t a, size_t b) {
  return a > b ? a : b;
}

static inline size_t dlg_divide_up(size_t value, size_t step) {
  return value / step + (value % step != 0);
}

static inline size_t dlg_round_up(size_t value, size_t step) {
  return dlg_divide_up(value, step) * step;
}

#endif
