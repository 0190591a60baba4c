/* Keeps a store from being dropped although a copy of its struct reads it.
 *
 *     a.x = 1;                      a.x = 1;
 *     b = a;                        dlgpu_settle(); b = a;
 *     a.x = 2;                      a.x = 2;
 *
 * The driver drops a store that a later one overwrites, if it sees no read between them, and it
 * does not take a copy for a read. It looks no further than the next branch, so one that is never
 * taken goes before whatever may be a copy. Types are not known here, so more get one than need it.
 */
#include "lang/rewrite/outline.h"

#define SETTLE "dlgpu_settle()"

static const char DEFINITION[] = "#line 1 \"<dlgpu>\"\nvoid dlgpu_settle(void);\n"
                                 "__attribute__((always_inline)) void dlgpu_settle(void) {\n"
                                 "  if (get_work_dim() > 3) mem_fence(CLK_GLOBAL_MEM_FENCE);\n}\n";

bool dlg_cl_may_copy_records(const char *text) {
  return strstr(text, "struct") || strstr(text, "union") || strstr(text, "memcpy");
}

static bool is_any(const dlg_token *token, const char *words) {
  return dlg_is_listed(token->symbol->text, words);
}

/* Its `word` says that the program has a function of this name. */
static dlg_spelling *mark_of(cl_outline *o, const dlg_token *name) {
  return dlg_cl_note_on(o, "=", name);
}

/* Whether the expression that starts there is a literal, or ends in an operator on numbers. */
static bool is_number(const cl_outline *o, size_t at) {
  bool found = false;
  for (; at < o->last && !is_any(&o->tokens[at], ", ; ) ] }"); at = dlg_cl_step(o, at)) {
    const dlg_token *token = &o->tokens[at];
    if (is_any(token, "? =")) return false;
    bool is_product = dlg_is(token, "*") && dlg_is_identifier(token - 1);
    found |= token->kind == DLG_TOKEN_NUMBER || is_product || is_any(token, "/ % << >> ^ | && ||");
    found |= is_any(token, "+ -");
  }
  return found;
}

static bool may_copy(cl_outline *o, size_t first, size_t end) {
  for (size_t at = first; at < end; at++) {
    const dlg_token *token = &o->tokens[at];
    if (is_any(token, "= return") && !is_number(o, at + 1)) return true;
    bool is_call = dlg_is_identifier(token) && dlg_is(token + 1, "(");
    if (is_call && (mark_of(o, token)->word || strstr(token->symbol->text, "memcpy"))) return true;
  }
  return false;
}

static size_t next_of(const cl_outline *o, size_t at, size_t end, const char *words) {
  while (at < end && !is_any(&o->tokens[at], words))
    at = dlg_cl_step(o, at);
  return at;
}

/* For each operand of a comma. */
static void settle_expression(cl_outline *o, size_t first, size_t end) {
  for (size_t stop; first < end; first = stop + 1) {
    stop = next_of(o, first, end, ",");
    if (may_copy(o, first, stop)) dlg_prepend(&o->edits, first, SETTLE ",");
  }
}

static bool starts_expression(const dlg_token *token) {
  return is_any(token, "* ( ++ --") ||
         (dlg_is_identifier(token) && is_any(token + 1, "= += -= . -> [ ++ --"));
}

/* Any but an expression may be a declaration, which stands only in a block, or a `return`. */
static void settle_simple(cl_outline *o, size_t first, size_t end, bool is_in_block) {
  if (starts_expression(&o->tokens[first])) {
    settle_expression(o, first, end);
  } else if (may_copy(o, first, end)) {
    dlg_prepend(&o->edits, first, is_in_block ? SETTLE ";" : "{" SETTLE ";");
    if (!is_in_block) dlg_append(&o->edits, end, "}");
  }
}

static void settle_head(cl_outline *o, size_t keyword) {
  size_t first = keyword + 2, close = o->partner[keyword + 1];
  if (dlg_is(&o->tokens[keyword], "for")) {
    size_t semicolon = next_of(o, first, close, ";");
    if (starts_expression(&o->tokens[first])) settle_expression(o, first, semicolon);
    size_t second = next_of(o, semicolon + 1, close, ";");
    settle_expression(o, semicolon + 1, second);
    first = second + 1;
  }
  settle_expression(o, first, close);
}

/* Goes from statement to statement, at any depth. Only after a label does nothing declare. */
static void settle_body(cl_outline *o, size_t body) {
  size_t end = o->partner[body];
  for (size_t at = body + 1; at < end;) {
    const dlg_token *token = &o->tokens[at];
    if (is_any(token, "{ } ; else do")) {
      at++;
    } else if (cl_word_of(token) == CL_WORD_ATTRIBUTE) {
      at = dlg_cl_step(o, at);
    } else if (is_any(token, "if switch for while") && dlg_is(token + 1, "(")) {
      settle_head(o, at);
      at = o->partner[at + 1] + 1;
    } else if (dlg_is(token, "case") || dlg_is(token + 1, ":")) {
      at = next_of(o, at, end, ":") + 1;
    } else {
      size_t semicolon = next_of(o, at, end, "; }");
      settle_simple(o, at, semicolon, is_any(token - 1, "{ } ;"));
      at = semicolon + 1;
    }
  }
}

void dlg_cl_settle_before_copies(cl_outline *o, dlg_text *preface) {
  bool has_records = false;
  for (size_t at = 0; at < o->last && !has_records; at++)
    has_records = is_any(&o->tokens[at], "struct union __builtin_memcpy");
  if (!has_records || dlg_is_cxx(&o->unit)) return;
  for (size_t i = 0; i < o->declaration_count && o->unit.status == DLGPU_OK; i++) {
    const cl_declaration *read = &o->declarations[i];
    if (read->params) mark_of(o, &o->tokens[read->params - 1])->word = true;
    if (read->body) settle_body(o, read->body);
  }
  dlg_text_add(preface, DEFINITION);
}
