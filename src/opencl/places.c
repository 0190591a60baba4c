/* For a driver that ignores #line in its messages, and counts the lines of the text that it got. */
#include "opencl/driver.h"

#include <stdlib.h>

/* Writes "file:line" for a line of the text, by the marks above it; false if none names a file. */
static bool write_origin(dlg_text *out, const char *text, size_t wanted) {
  const char *name = NULL;
  size_t line = 1;
  for (size_t passed = 1; passed < wanted && *text; passed++, line++) {
    if (dlg_starts_with(text, "#line ")) {
      char *rest;
      line = strtoul(text + strlen("#line "), &rest, 10) - 1;
      if (dlg_starts_with(rest, " \"")) name = rest + 2;
    }
    text += strcspn(text, "\n");
    text += *text != '\0';
  }
  if (!name) return false;
  for (; *name && *name != '"'; name++) {
    name += name[0] == '\\' && name[1];
    dlg_text_append(out, name, 1);
  }
  dlg_text_format(out, ":%zu", line);
  return true;
}

void dlg_opencl_name_places(dlg_text *out, const char *log, const char *text) {
  /* What drivers call the text. A user's own file may have the first of these names. */
  static const char *const DRIVERS_NAMES[] = {"input.cl:", "<kernel>:", "<source>:"};
  size_t first = strstr(text, "\"input.cl\"") != NULL;
  while (*log) {
    for (size_t i = first; i < DLG_COUNT(DRIVERS_NAMES); i++) {
      if (!dlg_starts_with(log, DRIVERS_NAMES[i])) continue;
      char *rest;
      if (write_origin(out, text, strtoul(log + strlen(DRIVERS_NAMES[i]), &rest, 10))) log = rest;
    }
    size_t length = strcspn(log, "\n");
    length += log[length] != '\0';
    dlg_text_append(out, log, length);
    log += length;
  }
}
