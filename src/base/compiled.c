#include "base/compiled.h"

#include <string.h>

dlg_signature *dlg_compiled_entry(const dlg_compiled *compiled, const char *entry) {
  for (size_t i = 0; i < compiled->kernel_count; i++)
    if (!compiled->kernels[i].refusal && !strcmp(compiled->kernels[i].entry, entry))
      return &compiled->kernels[i];
  return NULL;
}

const char *dlg_compiled_symbol(const dlg_compiled *compiled, const char *name) {
  for (size_t i = 0; i < compiled->instance_count; i++)
    if (dlg_same_name(compiled->instances[i].expression, name))
      return compiled->instances[i].lowered;
  for (size_t i = 0; i < compiled->kernel_count; i++)
    if (!compiled->kernels[i].refusal && dlg_same_name(compiled->kernels[i].name, name))
      return compiled->kernels[i].entry;
  return NULL;
}

bool dlg_same_name(const char *a, const char *b) {
  a += strspn(a, " &");
  b += strspn(b, " &");
  while (*a && *a == *b) {
    a += 1 + strspn(a + 1, " ");
    b += 1 + strspn(b + 1, " ");
  }
  return *a == *b;
}
