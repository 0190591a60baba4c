#include "lang/opencl/parser.h"

#include "lang/pp/constant.h"

size_t dlg_cl_take(cl_parser *p) {
  return p->at < p->last ? p->at++ : p->last;
}

bool dlg_cl_accept(cl_parser *p, const char *text) {
  if (!cl_sees(p, text)) return false;
  dlg_cl_take(p);
  return true;
}

void dlg_cl_refuse(cl_parser *p, size_t token, const char *what) {
  dlg_lang_fail(p->unit, DLGPU_ERR_UNSUPPORTED, &p->tokens[token], "%s is not supported on CUDA",
                what);
}

static bool is_undeclared(const dlg_token *token) {
  return cl_is_identifier(token) && !token->symbol->meaning;
}

/* An unknown name just here or just before is the likelier cause than the grammar. */
static bool blame_name(cl_parser *p, const dlg_token *token) {
  const char *feature = is_undeclared(token) ? dlg_cl_missing_feature(token->symbol->text) : NULL;
  if (feature)
    dlg_lang_fail(p->unit, DLGPU_ERR_UNSUPPORTED, token,
                  "'%s' belongs to %s, which dlgpu does not support on CUDA", token->symbol->text,
                  feature);
  return feature;
}

void dlg_cl_unexpected(cl_parser *p, const char *wanted) {
  const dlg_token *token = cl_peek(p, 0);
  const dlg_token *before = p->at ? &p->tokens[p->at - 1] : token;
  if (blame_name(p, before) || blame_name(p, token)) return;
  if (token->kind == DLG_TOKEN_END)
    dlg_lang_error(p->unit, before, "expected %s, but the program ends", wanted ? wanted : "more");
  else if (is_undeclared(token) && !wanted)
    dlg_lang_error(p->unit, token, "'%s' is not declared", token->symbol->text);
  else
    dlg_lang_error(p->unit, wanted && strcmp(wanted, "';'") == 0 ? before : token,
                   "expected %s before '%s'", wanted ? wanted : "an expression",
                   token->symbol->text);
}

size_t dlg_cl_expect(cl_parser *p, const char *text) {
  if (cl_ok(p) && !cl_sees(p, text)) dlg_cl_unexpected(p, dlg_lang_format(p->unit, "'%s'", text));
  return dlg_cl_take(p);
}

size_t dlg_cl_expect_name(cl_parser *p) {
  if (!cl_is_identifier(cl_peek(p, 0))) dlg_cl_unexpected(p, "a name");
  return dlg_cl_take(p);
}

void dlg_cl_descend(cl_parser *p) {
  if (++p->nesting > DLG_MAX_NESTING)
    dlg_lang_fail(p->unit, DLGPU_ERR_LIMIT, cl_peek(p, 0), "the program nests more than %d deep",
                  DLG_MAX_NESTING);
}

void dlg_cl_ascend(cl_parser *p) {
  p->nesting--;
}

static bool is_integer(const dlg_token *token) {
  uint64_t ignored;
  const char *suffix = dlg_read_integer(token->symbol->text, &ignored);
  return suffix && !suffix[strspn(suffix, "uUlL")];
}

bool dlg_cl_evaluate(cl_parser *p, size_t first, int64_t *value) {
  for (const dlg_token *token = &p->tokens[first]; token < &p->tokens[p->at]; token++) {
    const cl_binding *binding = token->symbol->meaning;
    if (binding && binding->has_value)
      token->symbol->assumed_as = binding->value;
    else if (token->kind == DLG_TOKEN_NUMBER ? !is_integer(token)
                                             : token->kind != DLG_TOKEN_PUNCT || dlg_is(token, ","))
      return false;
  }
  return dlg_evaluate_as_int(p->unit, &p->tokens[first], p->at - first, value);
}

size_t dlg_cl_known_size(cl_parser *p, const char *what) {
  size_t first = p->at;
  int64_t value = 0;
  dlg_cl_conditional(p);
  if (!dlg_cl_evaluate(p, first, &value))
    dlg_cl_refuse(p, first, dlg_lang_format(p->unit, "%s with more than integer arithmetic", what));
  if (value < 0 || value > 1 << 20)
    dlg_lang_error(p->unit, &p->tokens[first], "%s is out of range", what);
  return cl_ok(p) ? (size_t)value : 0;
}

const char *dlg_cl_helper(cl_parser *p, const char *helper) {
  dlg_prelude_use(dlg_spelling_of(p->unit, helper));
  return dlg_lang_format(p->unit, "__cl::%s", helper);
}

void dlg_cl_pass_to(cl_parser *p, const char *helper, size_t first, size_t end) {
  dlg_wrap(p->edits, first, end, "(", ")");
  dlg_prepend(p->edits, first, dlg_cl_helper(p, helper));
}

static void **slot_of(dlg_spelling *symbol, cl_role role) {
  return role == CL_TAG ? &symbol->tag : &symbol->meaning;
}

void dlg_cl_open_scope(cl_parser *p) {
  p->scope++;
}

void dlg_cl_close_scope(cl_parser *p) {
  for (; p->bindings && p->bindings->scope == p->scope; p->bindings = p->bindings->earlier)
    *slot_of(p->bindings->symbol, p->bindings->role) = p->bindings->hidden;
  p->scope--;
}

cl_binding *dlg_cl_bind(cl_parser *p, dlg_spelling *symbol, cl_role role, const cl_type *type) {
  cl_binding *binding = cl_ok(p) ? dlg_lang_alloc(p->unit, 1, sizeof *binding) : NULL;
  if (!binding) return NULL;
  void **slot = slot_of(symbol, role);
  *binding = (cl_binding){.role = role,
                          .type = type,
                          .symbol = symbol,
                          .hidden = *slot,
                          .earlier = p->bindings,
                          .scope = p->scope};
  if (binding->hidden && binding->hidden->scope + 1 == p->scope)
    binding->hidden->is_hidden_inside = true;
  *slot = p->bindings = binding;
  return binding;
}
