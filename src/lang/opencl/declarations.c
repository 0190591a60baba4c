/* Declarations of typedefs, variables and functions. */
#include "lang/opencl/parser.h"

/* ---- Functions ---- */

static bool has_parameters(const cl_function *f, const ir_list *params) {
  if (f->ir.params.count != params->count) return false;
  for (size_t i = 0; i < params->count; i++)
    if (((ir_variable *)f->ir.params.items[i])->type->bare !=
        ((cl_declarator *)params->items[i])->type->bare)
      return false;
  return true;
}

/* As OpenCL reports it: without qualifiers, as in "float*". */
static const char *type_name_of(ir_compiler *c, const cl_declarator *param) {
  dlg_text text = {0};
  for (const dlg_token *at = param->first; at < param->end; at++) {
    cl_word word = cl_word_of(at);
    if (word == CL_WORD_ATTRIBUTE) break;
    if (at == param->name || (word && word <= CL_WORD_IDLE)) continue;
    if (text.length && at->kind == DLG_TOKEN_NAME) dlg_text_add(&text, " ");
    dlg_text_add(&text, at->symbol->text);
  }
  return dlg_ir_keep(c, &text);
}

static void take_parameters(ir_compiler *c, cl_function *f, const ir_list *params) {
  f->ir.params = (ir_list){0};
  for (size_t i = 0; i < params->count; i++) {
    const cl_declarator *d = params->items[i];
    if (f->is_kernel) d->variable->type_name = type_name_of(c, d);
    d->variable->is_sampler = d->is_sampler && d->type->kind == IR_UINT;
    dlg_ir_push(c, &f->ir.params, d->variable);
  }
}

/* All of the program's functions of one name are in one list, whatever scope declares them. */
static ir_list *functions_called(ir_compiler *c, dlg_spelling *name) {
  bool is_ours = c->opencl->floor;
  ir_list *functions = is_ours ? NULL : name->built_in;
  if (!functions) functions = dlg_ir_alloc(c, sizeof *functions);
  if (!is_ours) name->built_in = functions;
  const cl_binding *known = name->meaning;
  /* One overload that was refused spoils them all, since a call may mean it. */
  if (is_ours || !known || known->role != CL_SPOILED)
    dlg_cl_bind(c, name, CL_FUNCTIONS)->functions = functions;
  return functions;
}

static cl_function *find_or_add(ir_compiler *c, const cl_declarator *d) {
  ir_list *functions = functions_called(c, d->name->symbol);
  dlg_ir_spend(c, functions->count);
  for (size_t i = 0; i < functions->count; i++)
    if (has_parameters(functions->items[i], &d->params)) return functions->items[i];
  cl_function *f = dlg_ir_alloc(c, sizeof *f);
  f->ir = (ir_function){.at = d->name,
                        .name = d->name->symbol->text,
                        .result = d->type->bare,
                        .is_ours = c->opencl->floor};
  take_parameters(c, f, &d->params);
  dlg_ir_push(c, functions, f);
  if (!c->opencl->floor) dlg_ir_push(c, &c->opencl->functions, f);
  return f;
}

/* What one declaration of a function says holds for the later ones. */
static cl_function *declare_function(ir_compiler *c, const cl_specifiers *specifiers,
                                     const cl_declarator *d) {
  cl_function *f = find_or_add(c, d);
  if (f->ir.result != d->type->bare || d->type->kind == IR_ARRAY)
    ir_error(c, d->name, "'%s' cannot have this result", f->ir.name);
  f->is_kernel |= specifiers->is_kernel;
  f->is_overloadable |= d->attributes.is_overloadable;
  f->ir.must_stay_a_call |= d->attributes.is_noinline && !f->is_kernel;
  f->ir.must_be_inlined = f->is_kernel || c->opencl->floor;
  if (d->attributes.required_block[0])
    memcpy(f->required_block, d->attributes.required_block, sizeof f->required_block);
  return f;
}

static void read_body(ir_compiler *c, void *data) {
  ir_function *f = c->here.function = data;
  c->here.jumps = dlg_ir_alloc(c, sizeof *c->here.jumps);
  if (f->result->kind != IR_VOID) dlg_cl_complete(c, f->at, f->result);
  dlg_cl_open_scope(c);
  for (size_t i = 0; i < f->params.count; i++) {
    ir_variable *param = f->params.items[i];
    dlg_cl_complete(c, param->at, param->type);
    if (*param->name) dlg_cl_bind(c, param->at->symbol, CL_VARIABLE)->variable = param;
  }
  ir_node *body = dlg_cl_read_body(c);
  dlg_parse_check_gotos(c);
  dlg_cl_close_scope(c);
  f->body = body;
  c->here.function = NULL;
}

static void define_function(ir_compiler *c, cl_function *f, const cl_declarator *d) {
  if (c->here.function) dlg_parse_unexpected(c, "';'");
  if (f->is_defined) ir_error(c, d->name, "'%s' is defined twice", f->ir.name);
  if (f->is_kernel && f->ir.result->kind != IR_VOID)
    ir_error(c, d->name, "a kernel must return void");
  f->is_defined = true;
  f->ir.at = d->name;
  take_parameters(c, f, &d->params);
  f->ir.failure = dlg_ir_try(c, read_body, f);
  if (f->ir.failure) dlg_ir_throw(c, f->ir.failure);
}

/* ---- Variables ---- */

static ir_storage storage_of(ir_compiler *c, const cl_specifiers *specifiers,
                             const cl_declarator *d) {
  unsigned qualifiers = d->type->qualifiers;
  bool is_lasting = !c->here.function || specifiers->is_static || specifiers->is_extern;
  if (qualifiers & IR_IN_LOCAL) {
    if (dlg_parse_sees(c, "=") || !c->here.function)
      ir_error(c, d->name, "a __local variable belongs in a kernel, and cannot be initialised");
    return IR_SHARED;
  }
  if (is_lasting && !(qualifiers & IR_CONST) && d->is_sampler)
    ir_error(c, d->name, "a sampler outside a function must be const or __constant");
  if (is_lasting && !(qualifiers & IR_CONST))
    ir_refuse(c, d->name, "a lasting variable that is not __constant (OpenCL 2)");
  return is_lasting || (qualifiers & IR_IN_CONSTANT) ? IR_CONSTANT : IR_AUTOMATIC;
}

/* A constant may be declared again, and a variable may not. */
static ir_variable *bind_variable(ir_compiler *c, const cl_specifiers *specifiers,
                                  const cl_declarator *d) {
  ir_storage storage = storage_of(c, specifiers, d);
  const cl_binding *known = d->name->symbol->meaning;
  ir_variable *variable = known && known->role == CL_VARIABLE ? known->variable : NULL;
  bool is_here = variable && known->scope == c->opencl->scope;
  bool is_same = variable && storage == IR_CONSTANT && variable->storage == IR_CONSTANT &&
                 (is_here || specifiers->is_extern) &&
                 !(variable->initial && dlg_parse_sees(c, "="));
  if (is_here && !is_same) ir_error(c, d->name, "'%s' is declared twice", variable->name);
  if (!is_same) variable = dlg_ir_new_variable(c, d->name, d->name->symbol->text, d->type, storage);
  if (d->type->kind == IR_ARRAY && d->type->length) variable->type = d->type;
  variable->alignment = dlg_max(variable->alignment, cl_alignment_asked(d));
  return dlg_cl_bind(c, d->name->symbol, CL_VARIABLE)->variable = variable;
}

/* A const with a constant value may be used in a constant, as Clang allows. */
static void declare_local(ir_compiler *c, ir_variable *variable, ir_node *value, ir_node *block) {
  if (value && (variable->type->qualifiers & IR_CONST)) {
    value = dlg_parse_fold_whole(c, value);
    if (dlg_ir_is_literal(c, value)) variable->initial = value;
  }
  dlg_ir_append(c, block, dlg_ir_declare(c, variable, value));
}

static void declare_variable(ir_compiler *c, const cl_specifiers *specifiers,
                             const cl_declarator *d, ir_node *block) {
  ir_variable *variable = bind_variable(c, specifiers, d);
  bool is_constant = variable->storage == IR_CONSTANT;
  ir_node *value = NULL;
  if (dlg_parse_accept(c, "=")) {
    value = (is_constant ? dlg_cl_read_constant_initializer
                         : dlg_cl_read_initializer)(c, variable->type);
    if (value->type->kind == IR_ARRAY)
      variable->type = dlg_ir_qualified(c, value->type, d->type->qualifiers);
  }
  if (specifiers->is_extern && !value) return;
  dlg_cl_complete(c, d->name, variable->type);
  if (variable->storage == IR_AUTOMATIC) declare_local(c, variable, value, block);
  if (is_constant && value) variable->initial = value;
  if (is_constant && !variable->initial) dlg_ir_push(c, &c->opencl->unset_constants, variable);
}

/* "__auto_type" name "=" assignment */
static void declare_deduced(ir_compiler *c, ir_node *block) {
  const dlg_token *name = dlg_parse_expect_identifier(c);
  if (!block) ir_refuse(c, name, "__auto_type outside a function");
  dlg_parse_expect(c, "=");
  ir_node *value = dlg_cl_value(c, dlg_cl_read_assignment(c));
  const ir_type *type = dlg_cl_complete(c, name, value->type->bare);
  ir_variable *variable = dlg_ir_new_variable(c, name, name->symbol->text, type, IR_AUTOMATIC);
  declare_local(c, dlg_cl_bind(c, name->symbol, CL_VARIABLE)->variable = variable, value, block);
}

/* ---- The whole ---- */

static void declare_typedef(ir_compiler *c, const cl_declarator *d) {
  ir_record *record = d->type->record;
  size_t alignment = cl_alignment_asked(d);
  if (d->is_function) ir_refuse(c, d->name, "the type of a function");
  if (alignment && alignment < dlg_ir_alignment(d->type))
    ir_refuse(c, d->name, "a typedef that lowers an alignment");
  if (record && cl_word_of(record->at) == CL_WORD_RECORD && !record->lanes)
    record->name = d->name->symbol->text;
  cl_binding *binding = dlg_cl_bind(c, d->name->symbol, CL_TYPEDEF);
  binding->type = d->type;
  binding->alignment = alignment;
  binding->is_sampler = d->is_sampler;
}

/* "_Static_assert" "(" constant ("," string)? ")" */
static void read_assertion(ir_compiler *c) {
  const dlg_token *at = dlg_parse_take(c);
  dlg_parse_expect(c, "(");
  bool holds = dlg_cl_read_constant(c)->integer;
  const ir_node *words = dlg_parse_accept(c, ",") ? dlg_cl_read_assignment(c) : NULL;
  if (!holds)
    ir_error(c, at, "static assertion failed: %s",
             words && words->kind == IR_STRING ? words->string : "");
  dlg_parse_expect(c, ")");
}

/* Returns whether the declaration has ended, with the body of a function. */
static bool read_declarators(ir_compiler *c, const cl_specifiers *specifiers, ir_node *block) {
  do {
    cl_declarator d = dlg_cl_read_declarator(c, specifiers);
    if (!d.name) dlg_parse_unexpected(c, "a name");
    if (specifiers->is_typedef) {
      declare_typedef(c, &d);
    } else if (!d.is_function && d.is_sampler && !c->opencl->texels) {
      dlg_cl_declare_own_sampler(c, d.name);
    } else if (!d.is_function) {
      declare_variable(c, specifiers, &d, block);
    } else {
      cl_function *f = declare_function(c, specifiers, &d);
      if (!dlg_parse_sees(c, "{")) continue;
      define_function(c, f, &d);
      return true;
    }
  } while (dlg_parse_accept(c, ","));
  return false;
}

/* declaration: specifiers (declarator ("=" initializer)?),* ";" | specifiers declarator block */
void dlg_cl_read_declaration(ir_compiler *c, cl_attributes before, ir_node *block) {
  if (cl_word_of(c->here.at) == CL_WORD_ASSERT) {
    read_assertion(c);
  } else {
    cl_specifiers specifiers = dlg_cl_read_specifiers(c, before);
    if (!specifiers.type)
      declare_deduced(c, block);
    else if (!dlg_parse_sees(c, ";") && read_declarators(c, &specifiers, block))
      return;
  }
  dlg_parse_expect(c, ";");
}
