/* A failed call or a wrong result ends the run: figures for work that was not done mean nothing. */
#ifndef BENCH_CHECK_H
#define BENCH_CHECK_H

#include <dlgpu.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1, 2);

static inline void must(dlgpu_status status) {
  if (status != DLGPU_OK) fail("%s", dlgpu_last_error());
}

/* Never NULL. */
void *must_allocate(size_t size);

#endif
