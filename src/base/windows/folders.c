#include "base/windows/win32.h"

#include <stdlib.h>

static bool is_separator(char c) {
  return c == '/' || c == '\\';
}

static size_t drive_length(const char *path) {
  return dlg_lower(path[0]) >= 'a' && dlg_lower(path[0]) <= 'z' && path[1] == ':' ? 2 : 0;
}

bool dlg_path_is_absolute(const char *path) {
  return is_separator(path[drive_length(path)]);
}

size_t dlg_path_folder_length(const char *path) {
  size_t length = strlen(path);
  while (length > drive_length(path) && !is_separator(path[length - 1]))
    length--;
  return length;
}

/* They take their rights from their parent: it is the files in them that are private. */
bool dlg_folder_create(const char *path) {
  dlg_text prefix = {0};
  for (const char *c = path; *c; c++) {
    dlg_wide wide;
    dlg_text_append(&prefix, c, 1);
    if (!prefix.failed && (is_separator(c[1]) || !c[1]) && dlg_widen_path(prefix.data, &wide))
      CreateDirectoryW(wide.text, NULL);
  }
  dlg_text_release(&prefix);
  dlg_file_facts facts;
  return dlg_file_examine(path, &facts) && facts.is_folder;
}

static int by_name(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

typedef struct matches {
  dlg_arena arena;
  char **paths;
  size_t count;
} matches;

static bool add_match(matches *to, char *path) {
  char **paths = path ? dlg_arena_grow(&to->arena, to->paths, to->count, sizeof *paths) : NULL;
  if (!paths) return false;
  paths[to->count++] = path;
  to->paths = paths;
  return true;
}

/* For a path whose last part has wildcards. False if some may have been missed. */
static bool list_matches(const char *path, matches *out) {
  dlg_wide wide;
  WIN32_FIND_DATAW entry;
  HANDLE listing =
      dlg_widen_path(path, &wide) ? FindFirstFileW(wide.text, &entry) : INVALID_HANDLE_VALUE;
  if (listing == INVALID_HANDLE_VALUE) return !dlg_leaves_doubt(GetLastError());
  bool is_whole = true;
  do {
    if (entry.cFileName[0] == L'.') continue;
    dlg_text found = {0};
    dlg_text_append(&found, path, dlg_path_folder_length(path));
    dlg_text_add_wide(&found, entry.cFileName);
    is_whole &= add_match(out, dlg_text_finish(&found, &out->arena));
  } while (FindNextFileW(listing, &entry));
  is_whole &= GetLastError() == ERROR_NO_MORE_FILES;
  FindClose(listing);
  if (out->count) qsort(out->paths, out->count, sizeof *out->paths, by_name);
  return is_whole;
}

bool dlg_folder_match(const char *folder, const char *pattern,
                      void (*visit)(const char *path, void *user), void *user) {
  matches found = {0};
  size_t length = strcspn(pattern, "/");
  char *path = dlg_arena_format(&found.arena, "%s\\%.*s", folder, (int)length, pattern);
  dlg_file_facts facts;
  bool is_whole = path && (strcspn(pattern, "*?") < length  ? list_matches(path, &found)
                           : dlg_file_examine(path, &facts) ? add_match(&found, path)
                                                            : !facts.is_in_doubt);
  for (size_t i = 0; i < found.count; i++)
    if (pattern[length])
      is_whole &= dlg_folder_match(found.paths[i], pattern + length + 1, visit, user);
    else
      visit(found.paths[i], user);
  dlg_arena_release(&found.arena);
  return is_whole;
}
