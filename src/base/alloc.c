#include "base/alloc.h"

#include "base/os.h"

#include <stdlib.h>
#include <string.h>

size_t dlg_shortages(void) {
  return (uintptr_t)dlg_thread_get(DLG_THREAD_SHORTAGES);
}

void *dlg_count_shortage(void *block) {
  if (!block) dlg_thread_set(DLG_THREAD_SHORTAGES, (void *)(uintptr_t)(dlg_shortages() + 1));
  return block;
}

void *dlg_alloc(size_t size) {
  return dlg_count_shortage(calloc(1, size ? size : 1));
}

void *dlg_resize(void *block, size_t size) {
  return dlg_count_shortage(realloc(block, size ? size : 1));
}

void dlg_release(void *block) {
  free(block);
}

char *dlg_copy_string(const char *string) {
  size_t size = strlen(string) + 1;
  char *copy = dlg_alloc(size);
  return copy ? memcpy(copy, string, size) : NULL;
}
