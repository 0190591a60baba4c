/* Declarations of variables, fields and typedefs. */
#include "lang/cuda/front/front.h"

enum { BUFFER_ALIGNMENT = 16, MAX_SUBSTITUTED_HEIGHT = 5 };

static cu_storage storage_of(cu_compiler *c, const dlg_token *name, const cu_type *type,
                             unsigned flags, bool is_local) {
  bool is_const = (type->qualifiers & (CU_CONST | CU_VOLATILE)) == CU_CONST;
  if (flags & CU_IS_SHARED)
    return (flags & CU_IS_EXTERN) && type->kind == CU_ARRAY ? CU_DYNAMIC_SHARED : CU_SHARED;
  if (is_local && (flags & CU_IS_EXTERN)) cu_refuse(c, name, "an extern variable in a function");
  if (is_local && !(flags & (CU_IS_STATIC | CU_IS_DEVICE | CU_IS_CONSTANT))) return CU_AUTOMATIC;
  if (type->kind == CU_REFERENCE) cu_refuse(c, name, "a static reference");
  if (!is_local && (flags & (CU_IS_DEVICE | CU_IS_CONSTANT))) return CU_IN_BUFFER;
  if (is_const) return CU_CONSTANT;
  if (!is_local) cu_error(c, name, "'%s' is a variable of the host", name->symbol->text);
  return CU_IN_BUFFER;
}

/* Reads what follows the declarator, and completes the variable's type from it. */
static cu_node *read_initial_value(cu_compiler *c, cu_variable *variable) {
  const cu_type *type = variable->type;
  bool is_direct = dlg_cu_sees(c, "(");
  if (!is_direct && !dlg_cu_accept(c, "=") && !dlg_cu_sees(c, "{")) {
    if (type->kind == CU_REFERENCE) cu_error(c, variable->at, "a reference needs a value");
    return dlg_cu_default_value(c, variable->at, dlg_cu_complete(c, variable->at, type), false);
  }
  if (is_direct && dlg_is(c->here.at + 1, ")"))
    cu_refuse(c, variable->at, "declaring a function here");
  cu_node *value = is_direct ? dlg_cu_read_arguments(c) : dlg_cu_read_assignment(c);
  if (type->is_dependent) {
    if (value->kind == CU_BRACES && value->count == 1) value = value->kids[0];
    variable->type = type = dlg_cu_deduce_auto(c, type, value);
    is_direct = false;
  }
  value = is_direct ? dlg_cu_construct(c, type, value) : dlg_cu_initial_value(c, type, value);
  if (type->kind == CU_ARRAY) variable->type = dlg_cu_qualified(c, value->type, type->qualifiers);
  dlg_cu_complete(c, variable->at, variable->type);
  return value;
}

/* Whether it could be worked out before any thread runs. */
static bool is_static_value(cu_compiler *c, const cu_node *node) {
  dlg_cu_spend(c, 1);
  if (node->kind == CU_VARIABLE)
    return node->variable->storage == CU_CONSTANT || node->variable->storage == CU_TEMPORARY;
  if (node->kind == CU_CALL && node->function->opencl && strstr(node->function->opencl, "get_"))
    return false;
  for (size_t i = 0; i < node->count; i++)
    if (!is_static_value(c, node->kids[i])) return false;
  return true;
}

static void place_in_buffer(cu_compiler *c, cu_variable *variable, const cu_symbol *older) {
  const cu_function *function = c->here.function;
  if (variable->initial && dlg_cu_has_pointers(variable->type)) {
    if (!dlg_cu_is_literal(c, variable->initial))
      cu_refuse(c, variable->at, "a pointer stored in device memory");
    variable->initial = NULL;
  }
  variable->full_name =
      dlg_cu_format(c, "%s%s%s%s", dlg_cu_namespace_of(c->here.scope)->prefix,
                    function ? function->name : "", function ? "::" : "", variable->name);
  /* It may have been declared extern before. */
  if (older && older->kind == CU_NAMES_VARIABLE && older->variable->storage == CU_IN_BUFFER &&
      older->variable->type == variable->type) {
    if (variable->initial) older->variable->initial = variable->initial;
    dlg_cu_bind(c, c->here.scope, variable->at->symbol, CU_NAMES_VARIABLE, variable->at,
                older->any);
    return;
  }
  size_t alignment = dlg_max(variable->alignment, dlg_cu_alignment(variable->type));
  variable->offset = dlg_round_up(c->variable_bytes, dlg_max(alignment, BUFFER_ALIGNMENT));
  if (variable->offset + dlg_cu_size(variable->type) > CU_MAX_OBJECT_BYTES)
    cu_refuse(c, variable->at, "more than %d MiB of variables", CU_MAX_OBJECT_BYTES >> 20);
  c->variable_bytes = variable->offset + dlg_cu_size(variable->type);
  dlg_cu_push(c, &c->variables, variable);
}

static void initialize_local(cu_compiler *c, cu_variable *variable, cu_node *value,
                             cu_node *block) {
  variable->function = c->here.function;
  /* It need not exist if all its uses end as floats. */
  if (c->lacks_doubles && value && variable->type->kind == CU_DOUBLE &&
      variable->type->qualifiers == CU_CONST && dlg_cu_constant_real(c, value, &(double){0})) {
    variable->storage = CU_CONSTANT;
    variable->initial = value;
    return;
  }
  if (value && (variable->type->qualifiers & CU_CONST) && dlg_cu_is_integer(variable->type))
    value = dlg_cu_fold_whole(c, value);
  if (value && value->height < MAX_SUBSTITUTED_HEIGHT && dlg_cu_is_literal(c, value))
    variable->initial = value;
  dlg_cu_add(c, block, dlg_cu_declare(c, variable, value));
}

cu_variable *dlg_cu_add_local(cu_compiler *c, const dlg_token *name, const cu_type *type,
                              cu_node *value, cu_node *block) {
  if (type->is_dependent) type = dlg_cu_deduce_auto(c, type, value);
  cu_variable *variable = dlg_cu_new_variable(c, name, name->symbol->text, type, CU_AUTOMATIC);
  initialize_local(c, variable, dlg_cu_convert(c, value, type), block);
  return variable;
}

static void define_variable(cu_compiler *c, cu_variable *variable, const cu_symbol *older,
                            cu_node *block) {
  const dlg_token *name = variable->at;
  const cu_type *type = variable->type;
  if (variable->storage == CU_SHARED || variable->storage == CU_DYNAMIC_SHARED) {
    if (dlg_cu_sees(c, "=")) cu_error(c, name, "a __shared__ variable cannot be initialised");
    dlg_cu_complete(c, name, variable->storage == CU_SHARED ? type : type->of);
    return;
  }
  cu_node *value = read_initial_value(c, variable);
  if (variable->storage == CU_AUTOMATIC) {
    initialize_local(c, variable, value, block);
    return;
  }
  if (value && !cu_is_built_in(c, name) && !is_static_value(c, value))
    cu_refuse(c, name, "initialising '%s' with what is not constant", variable->name);
  variable->initial = value && dlg_cu_is_integer(value->type) ? dlg_cu_fold_whole(c, value) : value;
  if (variable->storage == CU_IN_BUFFER) place_in_buffer(c, variable, older);
  if (variable->storage == CU_CONSTANT && !value && type->kind == CU_RECORD &&
      !type->record->fields.count)
    variable->initial = dlg_cu_zero(c, name, type);
}

typedef struct definition {
  cu_variable *variable;
  const cu_symbol *older;
  cu_node *block;
} definition;

static void try_definition(cu_compiler *c, void *data) {
  const definition *d = data;
  define_variable(c, d->variable, d->older, d->block);
}

static cu_variable *read_variable(cu_compiler *c, const dlg_token *name, const cu_type *type,
                                  const cu_specifiers *specifiers, cu_node *block) {
  if (specifiers->flags & CU_IS_CONSTEXPR) type = dlg_cu_qualified(c, type, CU_CONST);
  cu_storage storage = storage_of(c, name, type, specifiers->flags, block);
  cu_variable *variable = dlg_cu_new_variable(c, name, name->symbol->text, type, storage);
  variable->alignment = specifiers->alignment;
  variable->function = c->here.function;
  cu_symbol *symbol =
      dlg_cu_bind(c, c->here.scope, name->symbol, CU_NAMES_VARIABLE, name, variable);
  if (block && symbol->older && symbol->older->kind == CU_NAMES_VARIABLE)
    cu_error(c, name, "'%s' is declared twice", variable->name);
  const cu_failure *failure =
      dlg_cu_try(c, try_definition, &(definition){variable, symbol->older, block});
  if (!failure) return variable;
  symbol->kind = CU_NAMES_FAILURE;
  symbol->failure = failure;
  dlg_cu_throw(c, failure);
}

static void add_typedef(cu_compiler *c, const dlg_token *name, const cu_type *type,
                        const cu_specifiers *specifiers) {
  if (dlg_cu_sees(c, "(")) cu_refuse(c, name, "the type of a function");
  if (specifiers->alignment &&
      specifiers->alignment != dlg_cu_alignment(dlg_cu_complete(c, name, type)))
    cu_refuse(c, name, "an alignment on a typedef");
  if (type->record && !dlg_cu_is_identifier(type->record->at))
    type->record->name = name->symbol->text;
  dlg_cu_bind(c, c->here.scope, name->symbol, CU_NAMES_TYPE, name, type);
}

/* `struct A {};` declares no more, but `union {};` is a member. */
static void end_without_name(cu_compiler *c, const cu_specifiers *specifiers, bool is_local) {
  const cu_type *type = specifiers->type;
  if (type->kind != CU_RECORD) return;
  if (specifiers->alignment) cu_refuse(c, type->record->at, "an alignment before 'struct'");
  if (dlg_cu_is_identifier(type->record->at)) return;
  if (is_local) cu_refuse(c, type->record->at, "an anonymous union outside a struct");
  if (c->here.scope->record) dlg_cu_add_field(c, NULL, type, specifiers);
}

void dlg_cu_read_simple_declaration(cu_compiler *c, cu_node *block) {
  cu_specifiers common = dlg_cu_read_specifiers(c, NULL);
  if (dlg_cu_sees(c, ";")) end_without_name(c, &common, block);
  for (bool is_first = true; !dlg_cu_accept(c, ";"); is_first = false) {
    if (!is_first && !dlg_cu_accept(c, ",")) dlg_cu_unexpected(c, "';'");
    if (dlg_is(c->here.at + dlg_cu_sees(c, "&"), "["))
      cu_refuse(c, c->here.at, "a structured binding");
    cu_specifiers specifiers = common;
    const dlg_token *name = NULL;
    const cu_type *type = dlg_cu_read_declarator(c, &specifiers, &name);

    if (!name && dlg_cu_sees(c, ":")) cu_refuse(c, c->here.at, "a bit-field");
    if (!name || dlg_cu_sees(c, "::")) dlg_cu_unexpected(c, "a name");
    if (specifiers.flags & CU_IS_TYPEDEF) {
      add_typedef(c, name, type, &specifiers);
    } else if (c->here.scope->record && !(specifiers.flags & CU_IS_STATIC)) {
      dlg_cu_add_field(c, name, type, &specifiers);
    } else {
      read_variable(c, name, type, &specifiers, block);
    }
  }
}

cu_variable *dlg_cu_read_condition_variable(cu_compiler *c, cu_node *block) {
  cu_specifiers specifiers = dlg_cu_read_specifiers(c, NULL);
  const dlg_token *name = NULL;
  const cu_type *type = dlg_cu_read_declarator(c, &specifiers, &name);
  if (!name) dlg_cu_unexpected(c, "a name");
  return read_variable(c, name, type, &specifiers, block);
}
