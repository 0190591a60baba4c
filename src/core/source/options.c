/* Checking a source's options, and bringing each into one form. */
#include "base/error.h"
#include "core/source/snapshot.h"

dlgpu_status dlg_strings_add(dlg_arena *arena, dlg_strings *list, const char *item) {
  /* Sized for one more than it holds, which stays NULL. */
  const char **items = list->items ? list->items : dlg_arena_grow(arena, NULL, 0, sizeof *items);
  if (items) items = dlg_arena_grow(arena, items, list->count + 1, sizeof *items);
  if (!items || !item) return dlg_no_memory();
  items[list->count++] = item;
  list->items = items;
  return DLGPU_OK;
}

DLG_NOINLINE const char *const *dlg_strings_get(const dlg_strings *list) {
  static const char *const EMPTY[] = {NULL};
  return list->items ? list->items : EMPTY;
}

static bool leaves_comment_open(const char *text) {
  char quote = '\0';
  for (const char *c = text; *c; c++) {
    if (quote && c[0] == '\\' && c[1])
      c++;
    else if (*c == quote || (!quote && (*c == '"' || *c == '\'')))
      quote = (char)(quote ? '\0' : *c);
    else if (!quote && dlg_starts_with(c, "/*") && !strstr(c + 2, "*/"))
      return true;
  }
  return false;
}

/* A definition may become a line of source, and must not reach past that line. */
static dlgpu_status check_macro(char letter, const char *text) {
  size_t length = dlg_word_length(text);
  bool has_name = length && (*text < '0' || *text > '9');
  bool has_more_options =
      strstr(text, " -D") || strstr(text, " -U") || strstr(text, " -I") || strstr(text, " -cl-");
  if (!has_name || has_more_options || !strchr(letter == 'D' ? "=(" : "", text[length]))
    return dlg_invalid("-%c%s is not one macro with its name; give one option in each string",
                       letter, text);
  if (strpbrk(text, "\r\n") || text[strlen(text) - 1] == '\\' || leaves_comment_open(text))
    return dlg_invalid("the value of -D%.*s must stay within one line", (int)length, text);
  return DLGPU_OK;
}

static dlgpu_status add_valued(dlg_snapshot *snapshot, char letter, const char *value) {
  dlg_arena *arena = &snapshot->arena;
  if (letter == 'I')
    return dlg_strings_add(arena, &snapshot->folders, dlg_arena_string(arena, value));
  DLG_TRY(check_macro(letter, value));
  return dlg_strings_add(arena, &snapshot->options,
                         dlg_arena_format(arena, "-%c%s", letter, value));
}

static dlgpu_status add_flag(dlg_snapshot *snapshot, const char *option) {
  if (*option != '-' || strpbrk(option, dlg_starts_with(option, "-cl-") ? " \t\r\n\"'" : "\r\n"))
    return dlg_invalid("\"%s\" is not an option; give one in each string, starting with '-'",
                       option);
  /* These make NVRTC read files by itself. */
  snapshot->hides_includes |= strstr(option, "include") != NULL;
  snapshot->dumps_tree |= dlg_starts_with(option, DLG_DUMP_AFTER);
  return dlg_strings_add(&snapshot->arena, &snapshot->options,
                         dlg_arena_string(&snapshot->arena, option));
}

dlgpu_status dlg_read_options(const char *const *options, dlg_snapshot *snapshot) {
  for (; options && *options; options++) {
    const char *option = *options;
    if (!*option) continue;
    if (option[0] != '-' || !option[1] || !strchr("DUI", option[1])) {
      DLG_TRY(add_flag(snapshot, option));
      continue;
    }
    const char *value = option + 2 + strspn(option + 2, " ");
    if (!*value && !(value = *++options)) return dlg_invalid("%s has no value", option);
    DLG_TRY(add_valued(snapshot, option[1], value));
  }
  return DLGPU_OK;
}
