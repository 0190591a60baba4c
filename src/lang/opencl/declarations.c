/* Declarators, and declarations of variables and functions. */
#include "lang/opencl/parser.h"

static cl_member parameter(cl_parser *p) {
  if (cl_sees(p, "...")) dlg_cl_refuse(p, p->at, "a variadic function");
  cl_specifiers specifiers = dlg_cl_specifiers(p);
  cl_member param = dlg_cl_declarator(p, specifiers.type, &specifiers.attributes);
  if (param.type->kind == CL_ARRAY) param.type = dlg_cl_pointer_to(p, param.type->of);
  dlg_cl_need_value(p, param.type, specifiers.first);
  if (param.symbol) dlg_cl_bind(p, param.symbol, CL_OBJECT, param.type);
  param.first = specifiers.first;
  param.end = p->at;
  return param;
}

/* parameters: "(" ("void" | parameter ("," parameter)*)? ")" */
static const cl_type *function_returning(cl_parser *p, const cl_type *result) {
  cl_members *params = dlg_lang_alloc(p->unit, 1, sizeof *params);
  if (!params) return result;
  size_t open = dlg_cl_take(p);
  if (cl_sees(p, "void") && dlg_is(cl_peek(p, 1), ")")) dlg_replace(p->edits, dlg_cl_take(p), "");
  dlg_cl_open_scope(p);
  for (bool more = !cl_sees(p, ")"); more; more = dlg_cl_accept(p, ","))
    dlg_cl_add_member(p, params, parameter(p));
  dlg_cl_close_scope(p);
  dlg_cl_expect(p, ")");
  /* Any function may ask where its work-item is, so each is handed the range. */
  if (p->takes_range)
    dlg_append(p->edits, open,
               params->count ? "const __cl::range &__range, " : "const __cl::range &__range");
  return dlg_cl_copy_type(p, &(cl_type){.kind = CL_FUNCTION, .of = result, .members = params});
}

/* suffixes: parameters | ("[" size? "]")* */
static const cl_type *suffixes(cl_parser *p, const cl_type *type) {
  if (cl_sees(p, "(")) return function_returning(p, type);
  if (!dlg_cl_accept(p, "[")) return type;
  size_t first = p->at;
  unsigned ignored = 0;
  while (dlg_cl_qualifier(p, &ignored) || dlg_cl_accept(p, "static"))
    dlg_erase(p->edits, first, p->at);
  bool is_unsized = cl_sees(p, "]");
  if (!is_unsized) dlg_cl_assignment(p);
  dlg_cl_expect(p, "]");
  dlg_cl_descend(p);
  const cl_type *element = suffixes(p, type);
  dlg_cl_ascend(p);
  return dlg_cl_copy_type(p, &(cl_type){.kind = CL_ARRAY, .of = element, .is_unsized = is_unsized});
}

static const cl_type *pointer_to(cl_parser *p, const cl_type *type, cl_attributes *attributes) {
  unsigned qualifiers = 0;
  do
    dlg_cl_attributes(p, attributes);
  while (dlg_cl_qualifier(p, &qualifiers));
  return dlg_cl_qualify(p, dlg_cl_pointer_to(p, type), qualifiers);
}

static bool opens_declarator(const cl_parser *p) {
  return cl_sees(p, "(") && !dlg_is(cl_peek(p, 1), ")") && !dlg_cl_starts_type(p, 1);
}

/* declarator: ("*" qualifiers)* (name | "(" declarator ")")? suffixes attributes */
cl_member dlg_cl_declarator(cl_parser *p, const cl_type *base, cl_attributes *attributes) {
  cl_member declared = {.name = p->at};
  dlg_cl_descend(p);
  dlg_cl_attributes(p, attributes);
  if (dlg_cl_accept(p, "*")) {
    declared = dlg_cl_declarator(p, pointer_to(p, base, attributes), attributes);
  } else if (opens_declarator(p)) {
    /* What the inner part derives from is written after it. */
    cl_type *outer = dlg_cl_copy_type(p, base);
    dlg_cl_take(p);
    declared = dlg_cl_declarator(p, outer, attributes);
    dlg_cl_expect(p, ")");
    *outer = *suffixes(p, base);
  } else {
    declared.name = p->at;
    if (cl_is_identifier(cl_peek(p, 0))) declared.symbol = p->tokens[dlg_cl_take(p)].symbol;
    declared.type = suffixes(p, base);
  }
  dlg_cl_attributes(p, attributes);
  dlg_cl_ascend(p);
  return declared;
}

const cl_type *dlg_cl_type_name(cl_parser *p) {
  bool hoists = p->hoists_records;
  p->hoists_records = true;
  cl_specifiers specifiers = dlg_cl_specifiers(p);
  p->hoists_records = hoists;
  cl_member declared = dlg_cl_declarator(p, specifiers.type, &specifiers.attributes);
  if (declared.symbol)
    dlg_lang_error(p->unit, &p->tokens[declared.name], "expected ')' before '%s'",
                   declared.symbol->text);
  return declared.type;
}

/* ---- Functions ---- */

/* What one declaration of a function says holds for the later ones. */
static cl_binding *declare_function(cl_parser *p, const cl_specifiers *specifiers,
                                    const cl_member *function, const cl_attributes *attributes) {
  dlg_cl_need_value(p, function->type->of, function->name);
  cl_binding *binding = dlg_cl_bind(p, function->symbol, CL_OBJECT, function->type);
  if (!binding) return NULL;
  binding->is_kernel = specifiers->is_kernel;
  binding->is_overloadable = attributes->is_overloadable;
  const size_t *block = attributes->required_block;
  const cl_binding *earlier = binding->hidden;
  if (earlier && earlier->type->kind == CL_FUNCTION) {
    binding->is_kernel |= earlier->is_kernel;
    binding->is_overloadable |= earlier->is_overloadable;
    if (!block[0]) block = earlier->required_block;
  }
  memcpy(binding->required_block, block, sizeof binding->required_block);
  return binding;
}

static void define_function(cl_parser *p, const cl_specifiers *specifiers,
                            const cl_member *function, const cl_binding *binding) {
  const cl_members *params = function->type->members;
  if (p->scope) dlg_cl_unexpected(p, "';'");
  p->result = function->type->of;
  dlg_cl_open_scope(p);
  for (size_t i = 0; i < params->count; i++)
    if (params->items[i].symbol)
      dlg_cl_bind(p, params->items[i].symbol, CL_OBJECT, params->items[i].type);
  dlg_cl_block(p);
  dlg_cl_close_scope(p);
  p->result = NULL;
  p->follows_goto = false;
  if (!binding->is_kernel) return;
  dlg_prepend(p->edits, specifiers->first, "__forceinline__ ");
  dlg_cl_add_entry(p, function, binding->required_block);
}

/* ---- Variables ---- */

/* Where a variable lives is said after its own declarator, because in `__local int a[8], *p` only
 * the array is shared. Returns whether it must be static. */
static bool place_variable(cl_parser *p, const cl_specifiers *specifiers,
                           const cl_member *variable) {
  unsigned qualifiers = dlg_cl_element(p, variable->type)->qualifiers;
  bool is_lasting = !p->scope || specifiers->is_static || specifiers->is_extern;
  dlg_cl_need_value(p, variable->type, variable->name);
  if (qualifiers & CL_LOCAL) {
    if (cl_sees(p, "=") || !p->scope)
      dlg_lang_error(p->unit, &p->tokens[variable->name],
                     "a __local variable belongs in a kernel, and cannot be initialised");
    /* Programs read arrays of small elements through wider types, and drivers let them. */
    dlg_append(p->edits, p->at - 1,
               variable->type->kind == CL_ARRAY ? " __shared__ __align__(16)" : " __shared__");
  } else if (is_lasting && !(qualifiers & (CL_CONST | CL_CONSTANT))) {
    dlg_cl_refuse(p, variable->name, "a lasting variable that is not __constant (OpenCL 2)");
  } else if (is_lasting || qualifiers & CL_CONSTANT) {
    dlg_append(p->edits, p->at - 1,
               variable->type->kind == CL_ARRAY ? " __constant__ __align__(16)" : " __constant__");
    return true;
  }
  return false;
}

/* C++ lets a jump pass the initialisation of a pointer, but not of a vector or a record. So where
 * one might, `T v = e` becomes `T v, *unused = (v = e, nullptr)`. */
static void initialize_by_assignment(cl_parser *p, const cl_specifiers *specifiers,
                                     const cl_member *variable, size_t equals) {
  bool is_const = variable->type->qualifiers & CL_CONST;
  for (size_t i = specifiers->first; is_const && i < specifiers->end; i++) {
    if (cl_word_of(&p->tokens[i]) != CL_WORD_CONST) continue;
    dlg_replace(p->edits, i, "");
    is_const = false;
  }
  if (is_const || variable->type->qualifiers & CL_VOLATILE) return;
  const char *name = dlg_excerpt(p->edits, variable->name, variable->name + 1);
  dlg_replace(p->edits, equals,
              dlg_lang_format(p->unit, ", *__set_%s = (%s = %s<decltype(%s)>(", name, name,
                              dlg_cl_helper(p, "value"), name));
  dlg_append(p->edits, p->at - 1, "), nullptr)");
}

static size_t find_constant_end(const cl_parser *p, const cl_specifiers *specifiers) {
  if (specifiers->is_extern) return 0;
  for (size_t i = specifiers->first; i < specifiers->end; i++)
    if (cl_word_of(&p->tokens[i]) == CL_WORD_CONSTANT) return i + 1;
  return 0;
}

static bool declare_variable(cl_parser *p, const cl_specifiers *specifiers,
                             const cl_member *variable) {
  bool is_static = place_variable(p, specifiers, variable);
  const cl_type *type = variable->type;
  cl_binding *binding = dlg_cl_bind(p, variable->symbol, CL_OBJECT, type);
  if (binding && type->kind == CL_NUMBER) binding->constant_end = find_constant_end(p, specifiers);
  if (cl_sees(p, "=")) {
    size_t equals = dlg_cl_take(p);
    p->needs_constants = is_static;
    dlg_cl_initializer(p, type);
    p->needs_constants = false;
    bool may_be_passed = !is_static && (p->follows_goto || p->scope == p->switch_scope);
    if (may_be_passed && (type->lanes || type->kind == CL_RECORD))
      initialize_by_assignment(p, specifiers, variable, equals);
  } else if (!specifiers->is_extern &&
             dlg_cl_element(p, type)->qualifiers & (CL_CONST | CL_CONSTANT)) {
    dlg_append(p->edits, p->at - 1, " = {}");
  }
  return is_static;
}

/* declaration: specifiers (declarator ("=" initializer)?),* ";" | specifiers declarator block */
void dlg_cl_declaration(cl_parser *p) {
  cl_specifiers specifiers = dlg_cl_specifiers(p);
  if (dlg_cl_accept(p, ";")) {
    if (specifiers.type->kind != CL_RECORD) dlg_erase(p->edits, specifiers.first, p->at - 1);
    return;
  }
  size_t variables = 0;
  size_t statics = 0;
  do {
    cl_attributes attributes = specifiers.attributes;
    cl_member declared = dlg_cl_declarator(p, specifiers.type, &attributes);
    if (!declared.symbol) dlg_cl_unexpected(p, "a name");
    if (!declared.symbol || !cl_ok(p)) return;
    if (specifiers.is_typedef) {
      dlg_cl_bind(p, declared.symbol, CL_TYPEDEF, declared.type);
    } else if (declared.type->kind != CL_FUNCTION) {
      variables++;
      statics += declare_variable(p, &specifiers, &declared);
    } else {
      cl_binding *binding = declare_function(p, &specifiers, &declared, &attributes);
      if (binding) dlg_cl_declare_built_in(p, binding);
      if (!binding || !cl_sees(p, "{")) continue;
      define_function(p, &specifiers, &declared, binding);
      return;
    }
  } while (dlg_cl_accept(p, ","));
  dlg_cl_expect(p, ";");
  if (statics && statics < variables)
    dlg_cl_refuse(p, specifiers.first, "declaring __constant and private variables together");
  if (statics && (specifiers.is_extern || p->scope))
    dlg_prepend(p->edits, specifiers.first, specifiers.is_extern ? "extern " : "static ");
}
