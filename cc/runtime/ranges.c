#include "runtime.h"

#include <search.h>

/* Two that overlap are the same. */
static int compare(const void *one, const void *other) {
  const dlgcc_range *a = one, *b = other;
  if (a->start < b->start) return b->start - a->start >= a->size ? -1 : 0;
  return a->start - b->start >= b->size;
}

bool dlgcc_range_add(void **set, dlgcc_range *range) {
  dlgcc_range **found = tsearch(range, set, compare);
  return found && *found == range;
}

void dlgcc_range_remove(void **set, const dlgcc_range *range) {
  tdelete(range, set, compare);
}

void *dlgcc_range_at(void *const *set, uintptr_t address) {
  void **found = tfind(&(dlgcc_range){address, 1}, set, compare);
  return found ? *found : NULL;
}
