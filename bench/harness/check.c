#include "harness/check.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void fail(const char *format, ...) {
  va_list args;
  va_start(args, format);
  fflush(stdout);
  fputs("compare: ", stderr);
  vfprintf(stderr, format, args);
  fputc('\n', stderr);
  va_end(args);
  exit(EXIT_FAILURE);
}

void *must_allocate(size_t size) {
  void *block = malloc(size);
  if (!block) fail("there is no host memory for %zu bytes; try --quick", size);
  return block;
}
