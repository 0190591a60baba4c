#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

static volatile size_t sink;

void unsound(const char *condition, const char *file, int line) {
  fprintf(stderr, "%s:%d: %s does not hold; the last cause is: %s\n", file, line, condition,
          dlg_cause());
  abort();
}

bool accepted(dlgpu_status status, unsigned refusals) {
  REQUIRE(status == DLGPU_OK || (refusals >> status & 1 && *dlg_cause()));
  dlg_note_cause("%s", "");
  return status == DLGPU_OK;
}

void read_string(const char *string) {
  sink = strlen(string);
}

void read_strings(const char *const *strings) {
  for (; *strings; strings++)
    read_string(*strings);
}

void read_signature(const dlg_signature *kernel) {
  read_string(kernel->name);
  read_string(kernel->entry);
  for (size_t i = 0; i < kernel->param_count; i++) {
    read_string(kernel->params[i].name);
    read_string(kernel->params[i].type_name);
    REQUIRE(kernel->params[i].kind <= DLGPU_PARAM_SAMPLER);
  }
}

void read_compiled(const dlg_compiled *compiled) {
  REQUIRE(memchr(compiled->code, '\0', compiled->size + 1) && !compiled->code[compiled->size]);
  read_string(compiled->log);
  for (size_t i = 0; i < compiled->kernel_count; i++)
    read_signature(&compiled->kernels[i]);
  for (size_t i = 0; i < compiled->instance_count; i++) {
    read_string(compiled->instances[i].expression);
    read_string(compiled->instances[i].lowered);
  }
}
