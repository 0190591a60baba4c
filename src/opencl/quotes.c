/* For a driver that takes the first quote in the name of a #line for its end, escaped or not. */
#include "opencl/driver.h"

#define ESCAPED "\\\""
#define STAND_IN "\xC2\xA8" /* a diaeresis, which is as long */

const char *dlg_opencl_hide_quotes(const dlg_device *device, const char *text, dlg_arena *arena) {
  if (!device->quirks.ends_names_at_quotes) return text;
  char *copy = dlg_arena_string(arena, text);
  for (char *at = copy; at && (at = strstr(at, "#line "));)
    for (; *at && *at != '\n'; at += 1 + (at[0] == '\\' && at[1] == '\\'))
      if (dlg_starts_with(at, ESCAPED)) at[0] = STAND_IN[0], at[1] = STAND_IN[1];
  return copy;
}

void dlg_opencl_add_log(const dlg_device *device, const char *text, dlg_text *log) {
  for (const char *at; device->quirks.ends_names_at_quotes && (at = strstr(text, STAND_IN));) {
    dlg_text_format(log, "%.*s\"", (int)(at - text), text);
    text = at + strlen(STAND_IN);
  }
  dlg_text_add(log, text);
}
