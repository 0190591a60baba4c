#include "core/source/scan.h"

#include "base/error.h"

typedef struct scanner {
  dlg_arena *arena;
  dlg_scanned_file *file;
  const char *counted; /* newlines before here are in `line` */
  size_t line, lines_with_tokens;
  size_t depth;      /* of #if */
  const char *guard; /* points into the text, for as long as it may be one */
  bool guard_is_closed;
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
    file->looks_like_opencl |=
        is_word(at, "__kernel") ||
        (is_word(at, "kernel") && is_word(skip_blanks(skip_token(at)), "void"));
    file->hides_includes |= is_word(at, "include_next");
  }
  return at;
}

static dlgpu_status read_include(scanner *s, const char *at, dlg_directive *directive) {
  directive->is_angled = *at == '<';
  size_t length = *at == '<' || *at == '"' ? strcspn(at + 1, *at == '<' ? ">\n" : "\"\n") : 0;
  if (!length || !at[1 + length] || at[1 + length] == '\n') {
    s->file->hides_includes = true;
    return DLGPU_OK;
  }
  directive->name = dlg_arena_copy(s->arena, at + 1, length);
  return directive->name ? DLGPU_OK : dlg_no_memory();
}

static const char *after(const char *token) {
  return *token && *token != '\n' ? skip_blanks(skip_token(token)) : token;
}

/* The X of "#ifndef X" or "#if !defined(X)", or NULL. */
static const char *tested_as_undefined(const char *word) {
  const char *rest = after(word);
  if (is_word(word, "ifndef")) return rest;
  if (!is_word(word, "if") || *rest != '!' || !is_word(after(rest), "defined")) return NULL;
  rest = after(after(rest));
  const char *name = *rest == '(' ? after(rest) : rest;
  return *(*rest == '(' ? after(after(name)) : after(name)) == '\n' ? name : NULL;
}

/* For each line that has tokens: `word` is its directive, or "" if it is code. */
static void follow_conditions(scanner *s, const char *word) {
  if (++s->lines_with_tokens == 1) s->guard = tested_as_undefined(word);
  size_t length = s->guard ? dlg_word_length(s->guard) : 0;
  bool defines_guard = length && is_word(word, "define") &&
                       dlg_word_length(after(word)) == length &&
                       !memcmp(after(word), s->guard, length);
  bool is_other_branch = s->depth == 1 && (is_word(word, "else") || is_word(word, "elif"));
  if ((s->lines_with_tokens == 2 && !defines_guard) || is_other_branch || s->guard_is_closed)
    s->guard = NULL;
  s->depth += is_word(word, "if") || is_word(word, "ifdef") || is_word(word, "ifndef");
  if (s->depth && is_word(word, "endif")) s->guard_is_closed |= --s->depth == 0;
}

/* Not "#import", say, or a name that a spliced line cuts in two. */
static bool is_known_directive(const char *word) {
  static const char *const KNOWN[] = {"define", "undef", "if",     "ifdef",   "ifndef",
                                      "elif",   "else",  "endif",  "include", "pragma",
                                      "line",   "error", "warning"};
  for (size_t i = 0; i < DLG_COUNT(KNOWN); i++)
    if (is_word(word, KNOWN[i])) return true;
  return *word == '\n' || (*word >= '0' && *word <= '9');
}

static dlgpu_status add_directive(scanner *s, dlg_directive directive, const char *start,
                                  const char *end) {
  dlg_scanned_file *file = s->file;
  directive.start = (size_t)(start - file->source.text);
  directive.end = (size_t)(end - file->source.text);
  file->directives =
      dlg_arena_grow(s->arena, file->directives, file->directive_count, sizeof directive);
  if (!file->directives) return dlg_no_memory();
  file->directives[file->directive_count++] = directive;
  return DLGPU_OK;
}

/* One whose header is spelled out on its line is answered when the source is loaded, like an
 * #include. Any other is left to a preprocessor. */
static dlgpu_status read_has_include(scanner *s, const char *word) {
  dlg_directive query = {.kind = DLG_HAS_INCLUDE};
  const char *operand = *after(word) == '(' ? after(after(word)) : "";
  DLG_TRY(read_include(s, operand, &query));
  const char *close = query.name ? skip_blanks(operand + strlen(query.name) + 2) : "";
  if (*close == ')' && !memchr(word, '\n', (size_t)(close - word)))
    return add_directive(s, query, word, close + 1);
  s->file->hides_includes = true;
  return DLGPU_OK;
}

static dlgpu_status read_has_includes(scanner *s, const char *word, const char *end) {
  bool is_only_tested = false;
  for (const char *at = word; at < end; at = after(at)) {
    bool is_answered =
        s->file->directive_count &&
        at < s->file->source.text + s->file->directives[s->file->directive_count - 1].end;
    if (is_word(at, "__has_include") && !is_only_tested && !is_answered)
      DLG_TRY(read_has_include(s, at));
    if (*at != '(')
      is_only_tested = is_word(at, "defined") || is_word(at, "ifdef") || is_word(at, "ifndef") ||
                       is_word(at, "define");
  }
  return DLGPU_OK;
}

static dlgpu_status read_directive(scanner *s, const char *start, const char *end) {
  dlg_scanned_file *file = s->file;
  const char *word = skip_blanks(start + 1), *rest = after(word);
  follow_conditions(s, word);
  file->hides_includes |= !is_known_directive(word);
  if (!is_word(word, "include") && !is_word(word, "pragma"))
    DLG_TRY(read_has_includes(s, word, end));

  dlg_directive directive = {.kind = DLG_BRANCH, .depth = s->depth};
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
  directive.next_line = s->line + 1;
  return add_directive(s, directive, start, end);
}

dlgpu_status dlg_scan(dlg_arena *arena, dlg_scanned_file *file) {
  scanner s = {.arena = arena, .file = file, .counted = file->source.text, .line = 1};
  for (const char *at = file->source.text; *at; at += *at != '\0') {
    const char *start = skip_blanks(at);
    at = scan_to_line_end(file, start);
    file->hides_includes |= dlg_starts_with(start, "%:") || dlg_starts_with(start, "?\?=");
    if (*start == '#')
      DLG_TRY(read_directive(&s, start, at));
    else if (start < at)
      follow_conditions(&s, "");
  }
  if (!s.guard || !s.guard_is_closed) return DLGPU_OK;
  file->guard = dlg_arena_copy(arena, s.guard, dlg_word_length(s.guard));
  return file->guard ? DLGPU_OK : dlg_no_memory();
}
