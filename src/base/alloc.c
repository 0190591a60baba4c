#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

void *dlg_alloc(size_t size) {
  return calloc(1, size ? size : 1);
}

void *dlg_resize(void *block, size_t size) {
  return realloc(block, size ? size : 1);
}

void dlg_release(void *block) {
  free(block);
}

char *dlg_copy_string(const char *string) {
  size_t size = strlen(string) + 1;
  char *copy = dlg_alloc(size);
  return copy ? memcpy(copy, string, size) : NULL;
}
