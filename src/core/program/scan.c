#include "core/program/scan.h"

#include "base/error.h"

typedef struct scanner {
  dlg_arena *arena;
  dlg_scanned_file *file;
  const char *counted; /* newlines before here are in `line` */
  size_t line, directives_seen;
  bool opens_with_ifndef;
} scanner;

static bool is_splice(const char *at) {
  return at[0] == '\\' && at[1] == '\n';
}

/* Past spaces, comments and spliced lines, but not past the end of the line. */
static const char *skip_blanks(const char *at) {
  for (;;) {
    at += strspn(at, " \t\f\v");
    if (is_splice(at)) {
      at += 2;
    } else if (at[0] == '/' && at[1] == '*') {
      const char *end = strstr(at + 2, "*/");
      at = end ? end + 2 : at + strlen(at);
    } else if (at[0] == '/' && at[1] == '/') {
      while (*at && *at != '\n')
        at += is_splice(at) ? 2 : 1;
    } else {
      return at;
    }
  }
}

/* Past a word, a literal or one other character. An unclosed literal ends with its line. */
static const char *skip_token(const char *at) {
  char first = *at++;
  if (first == '"' || first == '\'') {
    while (*at && *at != '\n' && *at != first)
      at += at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at == first);
  }
  while (dlg_is_word_char(first) && dlg_is_word_char(*at))
    at++;
  return at;
}

static bool is_word(const char *at, const char *word) {
  return *at == *word && dlg_starts_with(at, word) && !dlg_is_word_char(at[strlen(word)]);
}

static const char *scan_to_line_end(dlg_scanned_file *file, const char *at) {
  for (at = skip_blanks(at); *at && *at != '\n'; at = skip_blanks(skip_token(at))) {
    file->looks_like_cuda |=
        is_word(at, "__global__") || is_word(at, "__device__") || is_word(at, "__constant__");
    file->hides_includes |= is_word(at, "__has_include") || is_word(at, "include_next");
  }
  return at;
}

static dlgpu_status read_include(scanner *s, const char *at, dlg_directive *directive) {
  directive->is_angled = *at == '<';
  size_t length = *at == '<' || *at == '"' ? strcspn(at + 1, *at == '<' ? ">\n" : "\"\n") : 0;
  if (!length || at[1 + length] == '\n') {
    s->file->hides_includes = true;
    return DLGPU_OK;
  }
  directive->name = dlg_arena_copy(s->arena, at + 1, length);
  return directive->name ? DLGPU_OK : dlg_no_memory();
}

static dlgpu_status read_directive(scanner *s, const char *start, const char *end) {
  dlg_scanned_file *file = s->file;
  const char *word = skip_blanks(start + 1),
             *rest = word < end ? skip_blanks(skip_token(word)) : end;
  s->directives_seen++;
  if (s->directives_seen == 1)
    s->opens_with_ifndef = is_word(word, "ifndef") || (is_word(word, "if") && *rest == '!');
  if (s->directives_seen == 2) file->has_guard = s->opens_with_ifndef && is_word(word, "define");

  dlg_directive directive = {.kind = DLG_BRANCH};
  if (is_word(word, "include")) {
    directive.kind = DLG_INCLUDE;
    DLG_TRY(read_include(s, rest, &directive));
  } else if (is_word(word, "pragma") && is_word(rest, "once")) {
    directive.kind = DLG_PRAGMA_ONCE;
    file->has_pragma_once = true;
  } else if (!is_word(word, "elif") && !is_word(word, "else") && !is_word(word, "endif")) {
    return DLGPU_OK;
  }
  for (; s->counted < end; s->counted++)
    s->line += *s->counted == '\n';
  directive.start = (size_t)(start - file->source.text);
  directive.end = (size_t)(end - file->source.text);
  directive.next_line = s->line + 1;
  file->directives =
      dlg_arena_grow(s->arena, file->directives, file->directive_count, sizeof directive);
  if (!file->directives) return dlg_no_memory();
  file->directives[file->directive_count++] = directive;
  return DLGPU_OK;
}

dlgpu_status dlg_scan(dlg_arena *arena, dlg_scanned_file *file) {
  scanner s = {.arena = arena, .file = file, .counted = file->source.text, .line = 1};
  for (const char *at = file->source.text; *at; at += *at != '\0') {
    const char *start = skip_blanks(at);
    at = scan_to_line_end(file, start);
    if (*start == '#') DLG_TRY(read_directive(&s, start, at));
  }
  return DLGPU_OK;
}
