#include "lang/library/sections.h"

#include "base/text.h"

#include <string.h>

static const char MARK[] = "\n//: ";

static bool is_named(const char *names, const char *name) {
  for (size_t length; (length = dlg_word_length(names)); names += length + (names[length] == ' '))
    if (strncmp(names, name, length) == 0 && !name[length]) return true;
  return false;
}

dlg_section dlg_section_named(const char *library, const char *name) {
  dlg_section found = {.needs = ""};
  const char *at = strstr(library, MARK);
  while (at && !is_named(at + strlen(MARK), name))
    at = strstr(at + 1, MARK);
  if (!at) return found;
  for (at++; dlg_starts_with(at, "//"); at = strchr(at, '\n') + 1)
    if (dlg_starts_with(at, "//+ ")) found.needs = at + strlen("//+ ");
  const char *next = strstr(at, MARK);
  found.text = at;
  found.length = next ? (size_t)(next - at) : strlen(at);
  return found;
}

size_t dlg_section_preamble(const char *library) {
  return (size_t)(strstr(library, "//:") - library);
}
