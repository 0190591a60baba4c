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

/* The matches of a path whose last part has wildcards. */
static char **list_matches(dlg_arena *arena, const char *path, size_t *count) {
  dlg_wide wide;
  WIN32_FIND_DATAW entry;
  char **paths = NULL;
  HANDLE listing =
      dlg_widen_path(path, &wide) ? FindFirstFileW(wide.text, &entry) : INVALID_HANDLE_VALUE;
  if (listing == INVALID_HANDLE_VALUE) return NULL;
  do {
    if (entry.cFileName[0] == L'.') continue;
    dlg_text found = {0};
    dlg_text_append(&found, path, dlg_path_folder_length(path));
    dlg_text_add_wide(&found, entry.cFileName);
    char *copy = dlg_text_finish(&found, arena);
    char **more = copy ? dlg_arena_grow(arena, paths, *count, sizeof *paths) : NULL;
    if (!more) break;
    paths = more;
    paths[(*count)++] = copy;
  } while (FindNextFileW(listing, &entry));
  FindClose(listing);
  if (paths) qsort(paths, *count, sizeof *paths, by_name);
  return paths;
}

bool dlg_folder_match(const char *folder, const char *pattern,
                      void (*visit)(const char *path, void *user), void *user) {
  dlg_arena arena = {0};
  size_t length = strcspn(pattern, "/"), count = 0;
  char *path = dlg_arena_format(&arena, "%s\\%.*s", folder, (int)length, pattern),
       **matches = &path;
  dlg_file_facts facts;
  if (path && strcspn(pattern, "*?") < length)
    matches = list_matches(&arena, path, &count);
  else
    count = path && dlg_file_examine(path, &facts);
  for (size_t i = 0; i < count; i++)
    if (pattern[length])
      dlg_folder_match(matches[i], pattern + length + 1, visit, user);
    else
      visit(matches[i], user);
  dlg_arena_release(&arena);
  return path != NULL;
}
