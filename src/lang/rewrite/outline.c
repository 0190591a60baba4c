#include "lang/rewrite/outline.h"

static bool is_bracket(const dlg_token *token, const char *brackets) {
  return token->kind == DLG_TOKEN_PUNCT && dlg_is_one_of(token->symbol->text[0], brackets);
}

/* While a bracket is open, its partner holds the one that encloses it. */
static dlgpu_status pair_brackets(cl_outline *o) {
  o->partner = dlg_lang_alloc(&o->unit, o->last + 1, sizeof *o->partner);
  if (!o->partner) return o->unit.status;
  size_t open = SIZE_MAX;
  for (size_t i = 0; i <= o->last; i++) {
    o->partner[i] = i;
    if (is_bracket(&o->tokens[i], "([{")) {
      o->partner[i] = open;
      open = i;
    } else if (is_bracket(&o->tokens[i], ")]}")) {
      if (open == SIZE_MAX) dlg_lang_error(&o->unit, &o->tokens[i], "this bracket closes nothing");
      if (open == SIZE_MAX) break;
      size_t outer = o->partner[open];
      o->partner[open] = i;
      open = outer;
    }
  }
  if (open != SIZE_MAX) dlg_lang_error(&o->unit, &o->tokens[open], "this bracket is never closed");
  return o->unit.status;
}

size_t dlg_cl_step(const cl_outline *o, size_t at) {
  if (cl_word_of(&o->tokens[at]) == CL_WORD_ATTRIBUTE && dlg_is(&o->tokens[at + 1], "(")) at++;
  return o->partner[at] + 1;
}

dlg_spelling *dlg_cl_note_on(cl_outline *o, const char *topic, const dlg_token *name) {
  return dlg_spelling_of(&o->unit, dlg_lang_format(&o->unit, "%s%s", topic, name->symbol->text));
}

static bool is_kernel_keyword(const dlg_token *token) {
  return cl_word_of(token) == CL_WORD_KERNEL || dlg_is(token, "kernel_exec") ||
         dlg_is(token, "__kernel_exec");
}

/* What follows `namespace name {`, `extern "C" {` or the brace that closes one; else `at`. */
static size_t past_enclosure(const cl_outline *o, size_t at) {
  const dlg_token *token = &o->tokens[at];
  if (dlg_is(token, "}")) return at + 1;
  if (!dlg_is_cxx(&o->unit)) return at;
  if (dlg_is(token, "inline")) token++;
  if (!dlg_is(token, "namespace") &&
      !(dlg_is(token, "extern") && token[1].kind == DLG_TOKEN_STRING))
    return at;
  token += dlg_is(token, "extern") ? 2 : 1;
  while (dlg_is_identifier(token) || dlg_is(token, "::"))
    token++;
  return dlg_is(token, "{") ? (size_t)(token - o->tokens) + 1 : at;
}

static bool opens_body(const cl_outline *o, const cl_declaration *read, size_t at) {
  if (!dlg_is(&o->tokens[at], "{") || read->is_typedef) return false;
  return read->params || at == read->first || (read->is_kernel && dlg_is(&o->tokens[at - 1], ")"));
}

static cl_declaration read_declaration(const cl_outline *o, size_t first) {
  cl_declaration read = {.first = first};
  size_t at = first;
  for (; at < o->last && !dlg_is(&o->tokens[at], ";") && !dlg_is(&o->tokens[at], "}") &&
         !opens_body(o, &read, at);
       at = dlg_cl_step(o, at)) {
    const dlg_token *token = &o->tokens[at];
    read.is_typedef |= cl_word_of(token) == CL_WORD_TYPEDEF;
    read.is_kernel |= is_kernel_keyword(token);
    if (at > first && dlg_is(token, "(") && dlg_is_identifier(token - 1)) read.params = at;
  }
  read.end = at;
  read.body = dlg_is(&o->tokens[at], "{") ? at : 0;
  return read;
}

/* The symbol of a kernel's name is marked, since only one of its declarations need say so. */
static void add_declaration(cl_outline *o, cl_declaration read) {
  cl_declaration *all = dlg_lang_grow(&o->unit, o->declarations, o->declaration_count, sizeof *all);
  if (!all) return;
  if (read.params && !read.is_typedef) {
    dlg_spelling *name = o->tokens[read.params - 1].symbol;
    if (read.is_kernel) name->built_in = o;
    read.is_kernel = name->built_in;
  }
  all[o->declaration_count++] = read;
  o->declarations = all;
}

dlgpu_status dlg_cl_outline(cl_outline *o) {
  o->tokens = o->program.tokens.items;
  o->last = o->program.tokens.count - 1;
  DLG_TRY(pair_brackets(o));
  dlg_cl_mark_words(&o->unit);
  for (size_t at = 0; at < o->last && o->unit.status == DLGPU_OK;) {
    if (past_enclosure(o, at) != at) {
      at = past_enclosure(o, at);
      continue;
    }
    cl_declaration read = read_declaration(o, at);
    add_declaration(o, read);
    at = dlg_cl_step(o, read.end);
  }
  return o->unit.status;
}

/* The first of the directives that stand before this token or a later one. */
static size_t first_directive(const dlg_preprocessed *program, size_t token) {
  size_t low = 0;
  for (size_t high = program->directive_count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (program->directives[middle].before < token)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* The last of the pragmas before a token that are allowed only at the start of a block, or NULL. */
static dlg_kept_line *opening_pragma(const dlg_preprocessed *program, size_t token) {
  static const char *const OPENERS[] = {"#pragma OPENCL FP_CONTRACT", "#pragma STDC ",
                                        "#pragma clang fp ", "#pragma float_control"};
  dlg_kept_line *found = NULL;
  for (size_t i = first_directive(program, token);
       i < program->directive_count && program->directives[i].before == token; i++)
    for (size_t k = 0; k < DLG_COUNT(OPENERS); k++)
      if (dlg_starts_with(program->directives[i].text, OPENERS[k])) found = &program->directives[i];
  return found;
}

void dlg_cl_open_body_with(cl_outline *o, size_t body, const char *statements) {
  size_t after = body;
  while (dlg_is(&o->tokens[after + 1], "__label__"))
    for (after++; after + 1 < o->partner[body] && !dlg_is(&o->tokens[after], ";");)
      after++;
  dlg_kept_line *pragma = opening_pragma(&o->program, after + 1);
  if (!pragma) {
    dlg_append(&o->edits, after, statements);
    return;
  }
  pragma->text = dlg_lang_format(&o->unit, "%s\n%s", pragma->text, statements);
  o->has_edited_directives = true;
}
