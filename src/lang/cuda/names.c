/* Scopes, and what a name means in them. */
#include "lang/cuda/parser.h"

cu_scope *dlg_cu_new_scope(ir_compiler *c, cu_scope *outer) {
  cu_scope *scope = dlg_ir_alloc(c, sizeof *scope);
  scope->outer = outer;
  scope->is_instance = outer && outer->is_instance;
  scope->has_packs = outer && outer->has_packs;
  return scope;
}

cu_scope *dlg_cu_namespace_of(cu_scope *scope) {
  while (!scope->prefix)
    scope = scope->outer;
  return scope;
}

cu_symbol *dlg_cu_bind(ir_compiler *c, cu_scope *scope, const dlg_spelling *name,
                       cu_symbol_kind kind, const dlg_token *at, const void *meaning) {
  cu_symbol *symbol = dlg_ir_alloc(c, sizeof *symbol);
  *symbol = (cu_symbol){.kind = kind, .at = at, .any = meaning};
  if (!scope) return symbol;
  void **slot = dlg_ir_slot(c, scope, name, 0);
  symbol->older = *slot;
  return *slot = symbol;
}

cu_symbol *dlg_cu_own_symbol(ir_compiler *c, const cu_scope *scope, const dlg_spelling *name) {
  dlg_ir_spend(c, 1);
  return *dlg_ir_slot(c, scope, name, 0);
}

typedef struct search {
  const dlg_spelling *name;
  ir_list *found;
  bool sees_ahead;
  bool wants_scope; /* the name stands before ::, where variables and functions hide nothing */
  bool merges;      /* the overloads of used namespaces join a scope's own */
} search;

static bool is_function(const ir_list *found) {
  return found->count && ((cu_symbol *)found->items[0])->kind == CU_NAMES_FUNCTION;
}

static bool may_have_members(const cu_symbol *symbol) {
  return symbol->kind <= CU_NAMES_TEMPLATE || symbol->kind >= CU_NAMES_PACK;
}

/* Bodies are read late, and must not see what was declared after them. */
static bool collect_own(ir_compiler *c, const search *s, cu_scope *scope) {
  size_t before = s->found->count;
  if (s->name->tag && scope->prefix && !ir_is_in_library(c, c->here.at))
    dlg_ir_throw(c, s->name->tag);
  for (cu_symbol *symbol = dlg_cu_own_symbol(c, scope, s->name); symbol; symbol = symbol->older) {
    dlg_ir_spend(c, 1);
    if ((scope->prefix || scope->is_block) && symbol->at >= c->here.at && !s->sees_ahead) continue;
    if (s->wants_scope && !may_have_members(symbol)) continue;
    if (s->found->count && symbol->kind != CU_NAMES_FUNCTION) continue;
    if (s->found->count && !is_function(s->found)) break;
    dlg_ir_push(c, s->found, symbol);
  }
  return s->found->count > before;
}

static bool collect(ir_compiler *c, const search *s, cu_scope *scope) {
  if (scope->search == c->cuda->search) return false;
  scope->search = c->cuda->search;
  bool is_own = collect_own(c, s, scope);
  if (is_own && (scope->record || !s->merges)) return true;
  dlg_ir_descend(c);
  for (size_t i = 0; i < scope->used.count; i++)
    collect(c, s, scope->used.items[i]);
  dlg_ir_ascend(c);
  return is_own;
}

void dlg_cu_find_in(ir_compiler *c, cu_scope *scope, const dlg_spelling *name, ir_list *found) {
  c->cuda->search++;
  collect(c, &(search){.name = name, .found = found}, scope);
}

/* What a using-directive brings in counts as declared further out than the directive. */
static void find(ir_compiler *c, const dlg_spelling *name, bool wants_scope, ir_list *found) {
  search s = {.name = name, .found = found, .wants_scope = wants_scope, .merges = true};
  ir_list used = {0};
  c->cuda->search++;
  for (cu_scope *scope = c->here.scope; scope; scope = scope->outer) {
    if (scope->record) {
      /* Only `this->` reaches into a base that depends on the template's parameters. */
      if (scope->record->cuda->has_dependent_base)
        scope->record->base->record->cuda->scope->search = c->cuda->search;
      collect(c, &s, scope);
      if (found->count) return;
      continue;
    }
    bool is_own = collect_own(c, &s, scope);
    scope->search = c->cuda->search;
    for (size_t i = 0; i < scope->used.count; i++)
      dlg_ir_push(c, &used, scope->used.items[i]);
    for (size_t i = 0; scope->prefix && i < used.count; i++) {
      const cu_scope *other = used.items[i];
      if (!other->prefix || dlg_starts_with(other->prefix, scope->prefix))
        collect(c, &s, used.items[i]);
    }
    if (is_own || found->count) return;
  }
}

void dlg_cu_find(ir_compiler *c, const dlg_spelling *name, ir_list *found) {
  find(c, name, false, found);
}

static void collect_associated(ir_compiler *c, search *s, const ir_type *type) {
  dlg_ir_spend(c, 1);
  dlg_ir_descend(c);
  while (type->of)
    type = type->of;
  ir_list arguments =
      type->record ? dlg_cu_unpacked(c, &type->record->cuda->arguments) : (ir_list){0};
  for (size_t i = 0; i < arguments.count; i++) {
    const ir_type *argument = arguments.items[i];
    if (argument && argument->kind != IR_VALUE) collect_associated(c, s, argument);
  }
  for (; type && type->record && type->record->cuda->scope; type = type->record->base)
    collect(c, s, dlg_cu_namespace_of(type->record->cuda->scope));
  dlg_ir_ascend(c);
}

void dlg_cu_find_by_arguments(ir_compiler *c, const dlg_spelling *name, const ir_node *args,
                              ir_list *found) {
  search s = {.name = name, .found = found, .sees_ahead = c->here.scope->is_instance};
  c->cuda->search++;
  for (size_t i = 0; i < args->given.count; i++)
    collect_associated(c, &s, args->given.items[i]->type);
  if (!is_function(found)) *found = (ir_list){0};
}

const dlg_spelling *dlg_cu_operator_name(ir_compiler *c, const dlg_token *keyword) {
  const dlg_token *op = keyword + 1;
  if (op->kind == DLG_TOKEN_NAME && !dlg_is(op, "new") && !dlg_is(op, "delete"))
    return dlg_ir_spelling(c, CU_CONVERSION);
  return dlg_ir_spelling(c, dlg_ir_format(c, "operator%s", op->symbol->text));
}

static const char *construct_named(const char *name) {
  static const char *const prefixes[][2] = {
      {"tex1D tex2D tex3D texCubemap texture cudaTexture CUtex", "the texture"},
      {"surf1D surf2D surf3D surfCubemap surface cudaSurface CUsurf", "the surface"},
      {"curand", "cuRAND's"},
      {"cuC cuFloatComplex cuDoubleComplex cufft", "the complex arithmetic of"},
      {"cuda CUDA CUtensor", "the CUDA runtime's"},
      {"__ atomic make_ nv_", "the built-in"}};
  for (size_t i = 0; i < DLG_COUNT(prefixes); i++) {
    for (const char *at = prefixes[i][0]; *at; at += strspn(at, " ")) {
      size_t length = strcspn(at, " ");
      if (strncmp(name, at, length) == 0) return prefixes[i][1];
      at += length;
    }
  }
  if (dlg_is_listed(name, "malloc free alloca")) return "allocating memory with";
  if (dlg_is_listed(name, "thrust nvcuda wmma")) return "the library";
  if (dlg_is_listed(name, "clock clock64 wchar_t char16_t char32_t va_list")) return "the built-in";
  return NULL;
}

static void blame_missing_header(ir_compiler *c, void *data) {
  const cu_name *name = data;
  ir_error(c, name->at, "'%s' is not declared; the header <%s> was not found", name->spelling->text,
           c->cuda->missing_header);
}

_Noreturn static void throw_doubt(ir_compiler *c, const cu_name *name) {
  ir_failure *doubt = (ir_failure *)dlg_ir_try(c, blame_missing_header, (void *)name);
  doubt->is_doubt = true;
  dlg_ir_throw(c, doubt);
}

void dlg_cu_undeclared(ir_compiler *c, const cu_name *name) {
  const char *text = name->spelling->text;
  const cu_scope *scope = name->qualifier;
  if (scope && scope->record) {
    if (ir_is_in_library(c, scope->record->at) && !dlg_is_listed(text, "type x y z w"))
      ir_refuse(c, name->at, "'%s::%s'", scope->record->name, text);
    dlg_ir_fail(c, IR_MISMATCH, name->at, "'%s' has no member '%s'", scope->record->name, text);
  }
  if (scope && scope->is_built_in) ir_refuse(c, name->at, "'%s%s'", scope->prefix, text);
  const char *construct = construct_named(text);
  if (construct) ir_refuse(c, name->at, "%s '%s'", construct, text);
  if (c->cuda->missing_header) throw_doubt(c, name);
  ir_error(c, name->at, "'%s' is not declared", text);
}

cu_scope *dlg_cu_scope_named(ir_compiler *c, const cu_name *name) {
  const cu_symbol *symbol = name->symbol;
  if (!symbol) dlg_cu_undeclared(c, name);
  if (symbol->kind == CU_NAMES_NAMESPACE) return symbol->scope;
  if (symbol->kind != CU_NAMES_TYPE || !symbol->type->record)
    dlg_ir_fail(c, IR_MISMATCH, name->at, "'%s' has no members", name->spelling->text);
  ir_record *record = symbol->type->record;
  if (!record->cuda->is_started || record->failure) dlg_cu_complete(c, name->at, symbol->type);
  return record->cuda->scope;
}

static bool has_function_template(const cu_name *name) {
  for (size_t i = 0; is_function(&name->symbols) && i < name->symbols.count; i++)
    if (((cu_symbol *)name->symbols.items[i])->declaration->header) return true;
  return false;
}

/* Within a class template its name is the instance, unless arguments follow. */
static cu_declaration *template_named(const cu_symbol *symbol) {
  if (symbol->kind == CU_NAMES_TEMPLATE) return symbol->declaration;
  if (symbol->kind != CU_NAMES_TYPE || !symbol->type->record) return NULL;
  return symbol->at == symbol->type->record->at ? symbol->type->record->cuda->origin : NULL;
}

static void read_part(ir_compiler *c, cu_name *name, cu_scope *qualifier) {
  if (qualifier) dlg_parse_accept(c, "template");
  *name = (cu_name){.at = c->here.at, .qualifier = qualifier};
  if (dlg_parse_sees(c, "operator")) {
    name->spelling = dlg_cu_operator_name(c, dlg_parse_take(c));
    if (c->here.at->kind != DLG_TOKEN_PUNCT) ir_refuse(c, name->at, "naming this operator");
    c->here.at = dlg_cu_after(c, c->here.at);
  } else {
    if (dlg_parse_sees(c, "~")) ir_refuse(c, name->at, "calling a destructor by its name");
    name->spelling = dlg_parse_expect_identifier(c)->symbol;
  }
  if (qualifier)
    dlg_cu_find_in(c, qualifier, name->spelling, &name->symbols);
  else
    find(c, name->spelling, dlg_parse_sees(c, "::"), &name->symbols);
  if (!name->symbols.count) return;
  name->symbol = name->symbols.items[0];
  if (name->symbol->kind == CU_NAMES_FAILURE) dlg_ir_throw(c, name->symbol->failure);
  if (name->symbol->kind == CU_NAMES_PACK)
    ir_refuse(c, name->at, "expanding the pack '%s' here", name->spelling->text);
  cu_declaration *origin = template_named(name->symbol);
  if (!dlg_parse_sees(c, "<") || (!origin && !has_function_template(name))) return;
  name->arguments = dlg_cu_read_template_arguments(c);
  name->has_arguments = true;
  if (origin) name->symbol = dlg_cu_instance(c, origin, name);
}

static bool sees_typeof(const ir_compiler *c) {
  return c->here.at->symbol->word == CU_WORD_TYPEOF && dlg_is(c->here.at + 1, "(");
}

bool dlg_cu_sees_name(ir_compiler *c) {
  if (sees_typeof(c)) return dlg_is(dlg_cu_after(c, c->here.at + 1), "::");
  return dlg_is_identifier(c->here.at) || dlg_parse_sees(c, "::");
}

static void read_first_part(ir_compiler *c, cu_name *name, cu_scope *within) {
  const dlg_token *at = c->here.at;
  if (!sees_typeof(c)) {
    read_part(c, name, dlg_parse_accept(c, "::") ? c->cuda->global : within);
    return;
  }
  *name = (cu_name){.at = at, .spelling = at->symbol};
  name->symbol = dlg_cu_bind(c, NULL, NULL, CU_NAMES_TYPE, at, dlg_cu_read_typeof(c));
}

/* A name is read once to tell a type from an expression and then again, at every level of its
 * template arguments; so what is costly is remembered. */
cu_name *dlg_cu_read_name(ir_compiler *c, cu_scope *within) {
  typedef struct reading {
    cu_name name;
    ir_place end;
  } reading;
  const dlg_token *start = c->here.at;
  bool is_long =
      !within && (!dlg_is_identifier(start) || dlg_is(start + 1, "<") || dlg_is(start + 1, "::"));
  void **slot = is_long ? dlg_ir_slot(c, start, c->here.scope, 0) : NULL;
  reading *known = slot ? *slot : NULL;
  if (known) {
    c->here.at = known->end.at;
    c->here.is_half_read = known->end.is_half_read;
    return &known->name;
  }
  known = dlg_ir_alloc(c, sizeof *known);
  ir_note_site(c, start);
  read_first_part(c, &known->name, within);
  while (dlg_parse_sees(c, "::")) {
    if (dlg_is(c->here.at + 1, "*")) ir_refuse(c, start, "a pointer to a member");
    dlg_parse_take(c);
    read_part(c, &known->name, dlg_cu_scope_named(c, &known->name));
  }
  known->end = c->here;
  if (slot) *slot = known;
  return &known->name;
}
