#include "headers/headers.h"

#include "base/os.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

extern const char dlg_header_text[];

#define MARK "\n//: "
#define DEFINE "\n#define "

const char *const dlg_implicit_headers[] = {
    "dlgpu-limits", "dlgpu-math", "dlgpu-stdlib", "dlgpu-stdio", "dlgpu-time",
    "dlgpu-endian", NULL};

bool dlg_next_header(dlg_header *header) {
  const char *mark =
      strstr(header->text ? header->text + header->length - 1 : dlg_header_text, MARK);
  if (!mark) return false;
  header->names = mark + strlen(MARK);
  header->text = strchr(header->names, '\n') + 1;
  const char *end = strstr(header->text - 1, MARK);
  header->length = end ? (size_t)(end + 1 - header->text) : strlen(header->text);
  return true;
}

static bool goes_by(const dlg_header *header, const char *name) {
  for (const char *at = header->names; at < header->text; at += strcspn(at, " \n") + 1)
    if (dlg_starts_with(at, name) && strcspn(at, " \n") == strlen(name)) return true;
  return false;
}

bool dlg_find_header(const char *name, dlg_header *out) {
  for (*out = (dlg_header){0}; dlg_next_header(out);)
    if (goes_by(out, name)) return true;
  return false;
}

bool dlg_is_toolkits(const dlg_header *header) {
  return dlg_starts_with(header->names, "dlgpu-toolkit-");
}

/* A program may have a cuda.h of its own, but not with this file beside it. */
static bool is_toolkits_for_host(const char *path) {
  size_t folder = dlg_path_folder_length(path);
  if (!dlg_is_listed(path + folder, "cuda.h cuda_profiler_api.h")) return false;
  char beside[4096];
  int length = snprintf(beside, sizeof beside, "%.*scuda_runtime_api.h", (int)folder, path);
  return length < (int)sizeof beside && dlg_file_examine(beside, &(dlg_file_facts){0});
}

bool dlg_is_hosts(const char *path) {
  static const char FOLDER[] = "/usr/include/";
  if (is_toolkits_for_host(path)) return true;
  dlg_header header;
  return dlg_starts_with(path, FOLDER) && dlg_find_header(path + strlen(FOLDER), &header) &&
         !dlg_is_toolkits(&header);
}

bool dlg_next_header_macro(const dlg_header *header, dlg_header_macro *macro) {
  const char *at = macro->name ? macro->name : header->text - 1;
  while ((at = strstr(at, DEFINE)) && at < header->text + header->length) {
    at += strlen(DEFINE);
    size_t length = dlg_word_length(at);
    if (at[length] != ' ') continue;
    *macro = (dlg_header_macro){at, at + length + 1, length, strcspn(at + length + 1, "\n")};
    return true;
  }
  return false;
}
