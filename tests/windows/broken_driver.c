/* A driver that misbehaves as it starts, in the way that the variable BROKEN_DRIVER tells. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

static int *volatile nowhere;

int misbehave(void);

int misbehave(void) {
  const char *way = getenv("BROKEN_DRIVER");
  if (!way) way = "";
  puts("{ noise");
  if (!strcmp(way, "aborts")) abort();
  if (!strcmp(way, "faults")) *nowhere = 1;
  if (!strcmp(way, "sleeps")) Sleep(INFINITE);
  return 999;
}

#define REQUIRED(name, ...) \
  int name(void);           \
  int name(void) {          \
    return misbehave();     \
  }
#undef OPTIONAL
#define OPTIONAL(name, ...)
#include "cuda/symbols.h"
