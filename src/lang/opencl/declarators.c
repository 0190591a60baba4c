/* Declarators: the stars, brackets and parameters around a name. */
#include "lang/opencl/parser.h"

const dlg_token *dlg_cl_after(ir_compiler *c, const dlg_token *token) {
  for (size_t depth = 0; token->kind != DLG_TOKEN_END;) {
    const char *text = token->kind == DLG_TOKEN_PUNCT ? token->symbol->text : "";
    dlg_ir_spend(c, 1);
    depth += dlg_is_one_of(*text, "([{");
    depth -= depth && dlg_is_one_of(*text, ")]}");
    token++;
    if (!depth) break;
  }
  return token;
}

static cl_declarator *read_parameter(ir_compiler *c) {
  const dlg_token *first = c->here.at;
  cl_specifiers specifiers = dlg_cl_read_specifiers(c, (cl_attributes){0});
  cl_declarator *param = dlg_ir_alloc(c, sizeof *param);
  *param = dlg_cl_read_declarator(c, &specifiers);
  param->first = first;
  if (param->is_function) ir_refuse(c, first, "a pointer to a function");
  if (param->type->kind == IR_ARRAY) param->type = dlg_ir_pointer(c, param->type->of);
  if (param->type->kind == IR_VOID) ir_error(c, first, "a parameter cannot be void");
  param->variable =
      dlg_ir_new_variable(c, param->name ? param->name : first,
                          param->name ? param->name->symbol->text : "", param->type, IR_AUTOMATIC);
  return param;
}

/* parameters: "(" ("void" | parameter ("," parameter)*)? ")" */
static void read_parameters(ir_compiler *c, cl_declarator *d) {
  dlg_parse_take(c);
  d->is_function = true;
  if (dlg_parse_sees(c, "void") && dlg_is(c->here.at + 1, ")")) dlg_parse_take(c);
  dlg_cl_open_scope(c);
  for (bool has_more = !dlg_parse_sees(c, ")"); has_more; has_more = dlg_parse_accept(c, ",")) {
    cl_declarator *param = read_parameter(c);
    dlg_ir_push(c, &d->params, param);
    /* A later parameter's type may name it. */
    if (param->name) dlg_cl_bind(c, param->name->symbol, CL_VARIABLE)->variable = param->variable;
  }
  dlg_cl_close_scope(c);
  dlg_parse_expect(c, ")");
}

/* bounds: ("[" qualifiers constant? "]")* */
static const ir_type *read_bounds(ir_compiler *c, const ir_type *type) {
  const dlg_token *at = c->here.at;
  if (!dlg_parse_accept(c, "[")) return type;
  unsigned ignored = 0;
  while (dlg_cl_read_qualifier(c, &ignored) || dlg_parse_accept(c, "static"))
    continue;
  bool is_given = !dlg_parse_sees(c, "]");
  uint64_t length = is_given ? dlg_cl_read_constant(c)->integer : 0;
  if ((int64_t)length < 0) ir_error(c, at, "an array's length is negative");
  dlg_parse_expect(c, "]");
  dlg_ir_descend(c);
  type = dlg_cl_complete(c, at, read_bounds(c, type));
  dlg_ir_ascend(c);
  if ((is_given && !length) || length > IR_MAX_OBJECT_BYTES / dlg_ir_size(type))
    ir_refuse(c, at, "an array of this length");
  return dlg_ir_array(c, type, length);
}

static void read_pointers(ir_compiler *c, cl_declarator *d) {
  for (dlg_cl_read_attributes(c, &d->attributes); dlg_parse_accept(c, "*");) {
    unsigned qualifiers = 0;
    if (d->is_function) ir_refuse(c, c->here.at, "a pointer to a function");
    do
      dlg_cl_read_attributes(c, &d->attributes);
    while (dlg_cl_read_qualifier(c, &qualifiers));
    d->type = dlg_ir_qualified(c, dlg_ir_pointer(c, d->type), qualifiers);
  }
}

static void read_suffixes(ir_compiler *c, cl_declarator *d) {
  if (d->is_function && (dlg_parse_sees(c, "(") || dlg_parse_sees(c, "[")))
    ir_error(c, c->here.at, "a function cannot be an element or a result");
  if (dlg_parse_sees(c, "("))
    read_parameters(c, d);
  else
    d->type = read_bounds(c, d->type);
}

/* declarator: ("*" qualifiers)* (name | "(" declarator ")")? (parameters | bounds) */
static void read_declarator(ir_compiler *c, cl_declarator *d) {
  dlg_ir_descend(c);
  read_pointers(c, d);
  const dlg_token *open = c->here.at;
  if (dlg_parse_sees(c, "^")) ir_refuse(c, open, "a block (OpenCL 2)");
  if (dlg_parse_sees(c, "(") && !dlg_is(open + 1, ")") && !dlg_cl_starts_type(c, open + 1)) {
    /* What follows the brackets applies first. */
    c->here.at = dlg_cl_after(c, open);
    read_suffixes(c, d);
    const dlg_token *end = c->here.at;
    c->here.at = open + 1;
    read_declarator(c, d);
    dlg_parse_expect(c, ")");
    c->here.at = end;
  } else {
    if (dlg_is_identifier(open)) d->name = dlg_parse_take(c);
    read_suffixes(c, d);
  }
  dlg_ir_ascend(c);
}

static const ir_type *as_vector(ir_compiler *c, const cl_declarator *d) {
  const char *count = dlg_ir_format(c, "%u", d->attributes.lanes);
  if (!dlg_cl_read_lanes(&count) || *count || !cl_is_scalar_number(d->type) ||
      d->type->kind == IR_BOOL)
    ir_refuse(c, d->first, "this ext_vector_type");
  return dlg_ir_qualified(c, dlg_cl_vector(c, d->type->bare, d->attributes.lanes),
                          d->type->qualifiers);
}

cl_declarator dlg_cl_read_declarator(ir_compiler *c, const cl_specifiers *specifiers) {
  cl_declarator d = {
      .first = c->here.at, .type = specifiers->type, .attributes = specifiers->attributes};
  if (!d.type) ir_error(c, d.first, "__auto_type is only for a variable with a value");
  read_declarator(c, &d);
  d.end = c->here.at;
  dlg_cl_read_attributes(c, &d.attributes);
  if (d.attributes.lanes) d.type = as_vector(c, &d);
  if (dlg_ir_element(d.type)->bare == dlg_ir_element(specifiers->type)->bare)
    d.type_alignment = specifiers->type_alignment;
  d.is_sampler = specifiers->is_sampler;
  return d;
}

const ir_type *dlg_cl_read_type(ir_compiler *c, size_t *alignment) {
  cl_specifiers specifiers = dlg_cl_read_specifiers(c, (cl_attributes){0});
  cl_declarator d = dlg_cl_read_declarator(c, &specifiers);
  if (d.name) ir_error(c, d.name, "expected ')' before '%s'", d.name->symbol->text);
  if (d.is_function) ir_refuse(c, d.first, "the type of a function");
  if (alignment)
    *alignment =
        dlg_max(cl_alignment_asked(&d), dlg_ir_alignment(dlg_cl_complete(c, d.first, d.type)));
  return d.type;
}
