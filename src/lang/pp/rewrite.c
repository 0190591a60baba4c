#include "lang/pp/rewrite.h"

enum { MAX_BLANK_LINES = 8, MAX_OUTPUT_BYTES = 4 * DLG_MAX_SOURCE_BYTES };

typedef struct piece {
  const char *text;
  struct piece *next;
} piece;

typedef struct dlg_edit {
  piece *before, *after, *last_after;
  const char *text; /* in place of the token, unless NULL */
} edit;

dlgpu_status dlg_rewrite_start(dlg_rewrite *rewrite, dlg_lang_unit *unit,
                               const dlg_preprocessed *program) {
  *rewrite =
      (dlg_rewrite){unit, program, dlg_lang_alloc(unit, program->tokens.count, sizeof(edit *))};
  return unit->status;
}

/* NULL once the unit has failed: by then a position may be past either end. */
static edit *edit_of(dlg_rewrite *rewrite, size_t token) {
  if (rewrite->unit->status != DLGPU_OK) return NULL;
  if (!rewrite->edits[token])
    rewrite->edits[token] = dlg_lang_alloc(rewrite->unit, 1, sizeof(edit));
  return rewrite->edits[token];
}

void dlg_replace(dlg_rewrite *rewrite, size_t token, const char *text) {
  edit *change = edit_of(rewrite, token);
  if (change) change->text = text;
}

void dlg_prepend(dlg_rewrite *rewrite, size_t token, const char *text) {
  edit *change = edit_of(rewrite, token);
  piece *added = change ? dlg_lang_alloc(rewrite->unit, 1, sizeof *added) : NULL;
  if (!added) return;
  *added = (piece){text, change->before};
  change->before = added;
}

void dlg_append(dlg_rewrite *rewrite, size_t token, const char *text) {
  edit *change = edit_of(rewrite, token);
  piece *added = change ? dlg_lang_alloc(rewrite->unit, 1, sizeof *added) : NULL;
  if (!added) return;
  added->text = text;
  *(change->last_after ? &change->last_after->next : &change->after) = added;
  change->last_after = added;
}

void dlg_wrap(dlg_rewrite *rewrite, size_t first, size_t end, const char *before,
              const char *after) {
  dlg_prepend(rewrite, first, before);
  dlg_append(rewrite, end - 1, after);
}

/* Whether two characters side by side might be read as part of one token. */
static bool would_join(char left, char right) {
  static const char operators[] = "+-*/%<>=!&|^:";
  if (left == '.') return right == '.' || dlg_is_digit(right);
  if (right == '.') return dlg_is_digit(left);
  if (dlg_is_one_of(left, "eEpP") && dlg_is_one_of(right, "+-")) return true;
  if (dlg_is_one_of(left, operators)) return dlg_is_one_of(right, operators);
  static const char separators[] = " \n()[]{},;~?";
  return !dlg_is_one_of(left, separators) && !dlg_is_one_of(right, separators) &&
         !dlg_is_one_of(right, operators);
}

static void put(dlg_text *out, const char *text, bool *spaced) {
  if (!text[0]) return;
  char last = (char)(out->length ? out->data[out->length - 1] : ' ');
  if (last != ' ' && last != '\n' && (*spaced || would_join(last, text[0]))) dlg_text_add(out, " ");
  dlg_text_add(out, text);
  *spaced = false;
}

static void put_token(const dlg_rewrite *rewrite, size_t position, dlg_text *out) {
  static const edit unchanged = {0};
  const dlg_token *token = &rewrite->program->tokens.items[position];
  const edit *change = rewrite->edits[position] ? rewrite->edits[position] : &unchanged;
  bool spaced = token->spaced;
  for (const piece *part = change->before; part; part = part->next)
    put(out, part->text, &spaced);
  put(out, change->text ? change->text : token->symbol->text, &spaced);
  for (const piece *part = change->after; part; part = part->next)
    put(out, part->text, &spaced);
  if (out->length > MAX_OUTPUT_BYTES)
    dlg_lang_fail(rewrite->unit, DLGPU_ERR_LIMIT, token, "the program expands to more than %d MiB",
                  MAX_OUTPUT_BYTES >> 20);
}

const char *dlg_excerpt(dlg_rewrite *rewrite, size_t first, size_t end) {
  dlg_text text = {0};
  for (size_t token = first; token < end && rewrite->unit->status == DLGPU_OK; token++)
    put_token(rewrite, token, &text);
  return dlg_lang_keep(rewrite->unit, &text);
}

/* Where the next compiler believes that it is. */
typedef struct place {
  const char *file;
  uint32_t line;
} place;

static bool at_line_start(const dlg_text *out) {
  return !out->length || out->data[out->length - 1] == '\n';
}

static void move_to(place *here, const dlg_token *token, bool needs_own_line, dlg_text *out) {
  if (needs_own_line && !at_line_start(out)) {
    dlg_text_add(out, "\n");
    here->line++;
  }
  uint32_t line = token->line ? token->line : 1;
  if (here->file != token->file || line < here->line || line - here->line > MAX_BLANK_LINES) {
    dlg_text_format(out, "%s#line %u", at_line_start(out) ? "" : "\n", (unsigned)line);
    if (here->file != token->file) {
      dlg_text_add(out, " ");
      dlg_text_quote(out, token->file);
    }
    dlg_text_add(out, "\n");
    *here = (place){token->file, line};
  }
  for (; here->line < line; here->line++)
    dlg_text_add(out, "\n");
  if (token->indent && at_line_start(out)) dlg_text_format(out, "%*s", (int)token->indent, "");
}

static void put_directive(place *here, const dlg_kept_line *directive, dlg_text *out) {
  if (!directive->text) return;
  move_to(here, &directive->at, true, out);
  dlg_text_format(out, "%s\n", directive->text);
  for (const char *end = directive->text; end; end = strchr(end + 1, '\n'))
    here->line++;
}

void dlg_rewrite_print(const dlg_rewrite *rewrite, dlg_text *out) {
  const dlg_preprocessed *program = rewrite->program;
  place here = {0};
  size_t directive = 0;
  for (size_t i = 0; i < program->tokens.count && rewrite->unit->status == DLGPU_OK; i++) {
    while (directive < program->directive_count && program->directives[directive].before == i)
      put_directive(&here, &program->directives[directive++], out);
    move_to(&here, &program->tokens.items[i], false, out);
    put_token(rewrite, i, out);
  }
  if (!at_line_start(out)) dlg_text_add(out, "\n");
}
