#include "lang/opencl/prelude.h"

extern const char dlg_prelude_text[];

typedef struct dlg_prelude_section {
  const char *text, *end;
  struct dlg_prelude_section *next, *previous;
  bool is_public, is_used;
} section;

static const char *next_line(const char *line) {
  const char *end = strchr(line, '\n');
  return end ? end + 1 : line + strlen(line);
}

static void name_section(dlg_lang_unit *unit, section *named) {
  const char *at = named->text;
  bool is_macro = at[0] == 'D';
  for (at += is_macro ? dlg_word_length(at) : 3; *at == ' ' || *at == '(';) {
    size_t length = dlg_word_length(++at);
    dlg_spelling *symbol = dlg_intern(unit, at, length);
    if (unit->status == DLGPU_OK) symbol->built_in = named;
    at += length;
  }
}

void dlg_prelude_index(dlg_prelude *prelude, dlg_lang_unit *unit) {
  *prelude = (dlg_prelude){0};
  for (const char *line = dlg_prelude_text; *line; line = next_line(line)) {
    bool is_helper = dlg_starts_with(line, "//:");
    if (is_helper || dlg_starts_with(line, "//@") || dlg_starts_with(line, "DLG_")) {
      section *added = dlg_lang_alloc(unit, 1, sizeof *added);
      if (!added) return;
      *added = (section){.text = line,
                         .previous = prelude->last,
                         .is_public = !is_helper,
                         .is_used = !prelude->last};
      *(prelude->last ? &prelude->last->next : &prelude->first) = added;
      prelude->last = added;
      name_section(unit, added);
    }
    if (prelude->last) prelude->last->end = next_line(line);
  }
}

bool dlg_prelude_offers(const dlg_spelling *function) {
  const section *found = function->built_in;
  return found && found->is_public;
}

void dlg_prelude_use(const dlg_spelling *name) {
  section *found = name->built_in;
  if (found) found->is_used = true;
}

/* A name after :: or a dot is CUDA's or a member's, and not ours. */
static void use_what_is_mentioned(dlg_lang_unit *unit, const section *user) {
  for (const char *at = user->text; at < user->end;) {
    size_t length = dlg_word_length(at);
    if (length && (at == user->text || !dlg_is_one_of(at[-1], ":."))) {
      section *found = dlg_intern(unit, at, length)->built_in;
      if (found && found->text < user->text) found->is_used = true;
    }
    at = dlg_starts_with(at, "//") ? next_line(at) : at + dlg_max(length, 1);
  }
}

void dlg_prelude_print(const dlg_prelude *prelude, dlg_lang_unit *unit, dlg_text *out) {
  for (const section *part = prelude->last; part; part = part->previous)
    if (part->is_used) use_what_is_mentioned(unit, part);
  for (const section *part = prelude->first; part; part = part->next) {
    for (const char *line = part->text; part->is_used && line < part->end; line = next_line(line))
      if (line[0] != '\n' && !dlg_starts_with(line, "//"))
        dlg_text_append(out, line, (size_t)(next_line(line) - line));
  }
}
