/* Declarations of variables, fields and typedefs. */
#include "lang/cuda/parser.h"

enum { BUFFER_ALIGNMENT = 16, MAX_SUBSTITUTED_HEIGHT = 5 };

static ir_storage storage_of(ir_compiler *c, const dlg_token *name, const ir_type *type,
                             unsigned flags, bool is_local) {
  bool is_const = (type->qualifiers & (IR_CONST | IR_VOLATILE)) == IR_CONST;
  if (flags & CU_IS_SHARED)
    return (flags & CU_IS_EXTERN) && type->kind == IR_ARRAY ? IR_DYNAMIC_SHARED : IR_SHARED;
  if (is_local && (flags & CU_IS_EXTERN)) ir_refuse(c, name, "an extern variable in a function");
  if (is_local && !(flags & (CU_IS_STATIC | CU_IS_DEVICE | CU_IS_CONSTANT))) return IR_AUTOMATIC;
  if (type->kind == IR_REFERENCE) ir_refuse(c, name, "a static reference");
  if (!is_local && (flags & (CU_IS_DEVICE | CU_IS_CONSTANT))) return IR_IN_BUFFER;
  const ir_type *element = dlg_ir_element(type);
  if (is_local && element->kind == IR_RECORD && !element->is_dependent)
    is_const &= !dlg_cu_complete(c, name, element)->record->cuda->has_mutable_part;
  if (is_const) return IR_CONSTANT;
  if (!is_local) ir_error(c, name, "'%s' is a variable of the host", name->symbol->text);
  return IR_IN_BUFFER;
}

/* Reads what follows the declarator, and completes the variable's type from it. */
static ir_node *read_initial_value(ir_compiler *c, ir_variable *variable) {
  const ir_type *type = variable->type;
  bool is_direct = dlg_parse_sees(c, "(");
  if (!is_direct && !dlg_parse_accept(c, "=") && !dlg_parse_sees(c, "{")) {
    if (type->kind == IR_REFERENCE) ir_error(c, variable->at, "a reference needs a value");
    return dlg_cu_default_value(c, variable->at, dlg_cu_complete(c, variable->at, type), false);
  }
  if (is_direct && dlg_is(c->here.at + 1, ")"))
    ir_refuse(c, variable->at, "declaring a function here");
  ir_node *value = is_direct ? dlg_cu_read_arguments(c) : dlg_cu_read_assignment(c);
  if (type->kind == IR_REFERENCE) value = dlg_cu_as_place(c, value);
  if (type->is_dependent) {
    if (value->kind == IR_BRACES && value->given.count == 1) value = value->given.items[0];
    variable->type = type = dlg_cu_deduce_auto(c, type, value);
    is_direct = false;
  }
  value = is_direct ? dlg_cu_construct(c, type, value) : dlg_cu_initial_value(c, type, value);
  if (type->kind == IR_ARRAY) variable->type = dlg_ir_qualified(c, value->type, type->qualifiers);
  dlg_cu_complete(c, variable->at, variable->type);
  return value;
}

static bool is_variable_in_buffer(const ir_node *place) {
  while (place->kind == IR_MEMBER)
    place = place->member.object;
  return place->kind == IR_VARIABLE && place->variable->storage == IR_IN_BUFFER;
}

/* Whether it could be worked out before any thread runs. */
static bool is_static_value(ir_compiler *c, const ir_node *node) {
  dlg_ir_spend(c, 1);
  if ((node->kind == IR_ADDRESS || node->kind == IR_DECAY) && is_variable_in_buffer(node->place))
    return true;
  if (node->kind == IR_VARIABLE)
    return node->variable->storage == IR_CONSTANT || node->variable->storage == IR_TEMPORARY;
  if (ir_has_nature(node, IR_POSITION)) return false;
  IR_FOR_CHILDREN (child, node)
    if (!is_static_value(c, *child)) return false;
  return true;
}

static bool is_all_zero(ir_compiler *c, const ir_node *node) {
  dlg_ir_spend(c, 1);
  if (node->kind != IR_AGGREGATE)
    return ir_is_integer_of(node, 0) || (node->kind == IR_REAL && node->real.value == 0);
  IR_FOR_CHILDREN (child, node)
    if (!is_all_zero(c, *child)) return false;
  return true;
}

static void place_in_buffer(ir_compiler *c, ir_variable *variable, const cu_symbol *older) {
  const ir_function *function = c->here.function;
  if (variable->initial && dlg_ir_has_pointers(variable->type) && !c->has_addresses) {
    if (!is_all_zero(c, variable->initial))
      ir_refuse(c, variable->at, "a pointer stored in device memory" IR_WITHOUT_ADDRESSES);
    variable->initial = NULL;
  }
  variable->in_buffer.name =
      dlg_ir_format(c, "%s%s%s%s", dlg_cu_namespace_of(c->here.scope)->prefix,
                    function ? function->name : "", function ? "::" : "", variable->name);
  /* It may have been declared extern before. */
  if (older && older->kind == CU_NAMES_VARIABLE && older->variable->storage == IR_IN_BUFFER &&
      older->variable->type == variable->type) {
    if (variable->initial) older->variable->initial = variable->initial;
    dlg_cu_bind(c, c->here.scope, variable->at->symbol, CU_NAMES_VARIABLE, variable->at,
                older->any);
    return;
  }
  size_t alignment = dlg_max(variable->alignment, dlg_ir_alignment(variable->type));
  variable->in_buffer.offset =
      dlg_round_up(c->variable_bytes, dlg_max(alignment, BUFFER_ALIGNMENT));
  if (variable->in_buffer.offset + dlg_ir_size(variable->type) > IR_MAX_OBJECT_BYTES)
    ir_refuse(c, variable->at, "more than %d MiB of variables", IR_MAX_OBJECT_BYTES >> 20);
  c->variable_bytes = variable->in_buffer.offset + dlg_ir_size(variable->type);
  dlg_ir_push(c, &c->variables, variable);
}

static void initialize_local(ir_compiler *c, ir_variable *variable, ir_node *value,
                             ir_node *block) {
  /* It need not exist if all its uses end as floats. */
  if (c->lacks_doubles && value && variable->type->kind == IR_DOUBLE &&
      variable->type->qualifiers == IR_CONST && dlg_parse_constant_real(c, value, &(double){0})) {
    variable->storage = IR_CONSTANT;
    variable->initial = value;
    return;
  }
  if (value && (variable->type->qualifiers & IR_CONST) && dlg_ir_is_integer(variable->type))
    value = dlg_parse_fold_whole(c, value);
  if (value && value->height < MAX_SUBSTITUTED_HEIGHT && dlg_ir_is_literal(c, value))
    variable->initial = value;
  dlg_ir_append(c, block, dlg_ir_declare(c, variable, value));
}

ir_variable *dlg_cu_add_local(ir_compiler *c, const dlg_token *name, const ir_type *type,
                              ir_node *value, ir_node *block) {
  if (type->is_dependent) type = dlg_cu_deduce_auto(c, type, value);
  ir_variable *variable = dlg_ir_new_variable(c, name, name->symbol->text, type, IR_AUTOMATIC);
  initialize_local(c, variable, dlg_cu_copy_of(c, value, type), block);
  return variable;
}

static void define_variable(ir_compiler *c, ir_variable *variable, const cu_symbol *older,
                            ir_node *block) {
  const dlg_token *name = variable->at;
  const ir_type *type = variable->type;
  if (variable->storage == IR_SHARED || variable->storage == IR_DYNAMIC_SHARED) {
    if (dlg_parse_sees(c, "=")) ir_error(c, name, "a __shared__ variable cannot be initialised");
    dlg_cu_complete(c, name, variable->storage == IR_SHARED ? type : type->of);
    return;
  }
  ir_node *value = read_initial_value(c, variable);
  if (variable->storage == IR_AUTOMATIC) {
    initialize_local(c, variable, value, block);
    return;
  }
  if (value && !ir_is_in_library(c, name) && !is_static_value(c, value))
    ir_refuse(c, name, "initialising '%s' with what is not constant", variable->name);
  variable->initial =
      value && dlg_ir_is_integer(value->type) ? dlg_parse_fold_whole(c, value) : value;
  if (variable->storage == IR_IN_BUFFER) place_in_buffer(c, variable, older);
  if (variable->storage == IR_CONSTANT && !value && type->kind == IR_RECORD &&
      !type->record->fields.count)
    variable->initial = dlg_ir_zero(c, name, type);
}

typedef struct definition {
  ir_variable *variable;
  const cu_symbol *older;
  ir_node *block;
} definition;

static void try_definition(ir_compiler *c, void *data) {
  const definition *d = data;
  define_variable(c, d->variable, d->older, d->block);
}

static ir_variable *read_variable(ir_compiler *c, const dlg_token *name, const ir_type *type,
                                  const cu_specifiers *specifiers, ir_node *block) {
  if (specifiers->flags & CU_IS_CONSTEXPR) type = dlg_ir_qualified(c, type, IR_CONST);
  ir_storage storage = storage_of(c, name, type, specifiers->flags, block);
  ir_variable *variable = dlg_ir_new_variable(c, name, name->symbol->text, type, storage);
  variable->alignment = specifiers->alignment;
  cu_symbol *symbol =
      dlg_cu_bind(c, c->here.scope, name->symbol, CU_NAMES_VARIABLE, name, variable);
  if (block && symbol->older && symbol->older->kind == CU_NAMES_VARIABLE)
    ir_error(c, name, "'%s' is declared twice", variable->name);
  const ir_failure *failure =
      dlg_ir_try(c, try_definition, &(definition){variable, symbol->older, block});
  if (!failure) return variable;
  symbol->kind = CU_NAMES_FAILURE;
  symbol->failure = failure;
  dlg_ir_throw(c, failure);
}

static void add_typedef(ir_compiler *c, const dlg_token *name, const ir_type *type,
                        const cu_specifiers *specifiers) {
  if (dlg_parse_sees(c, "(")) ir_refuse(c, name, "the type of a function");
  if (specifiers->alignment &&
      specifiers->alignment != dlg_ir_alignment(dlg_cu_complete(c, name, type)))
    ir_refuse(c, name, "an alignment on a typedef");
  if (type->record && !dlg_is_identifier(type->record->at)) type->record->name = name->symbol->text;
  dlg_cu_bind(c, c->here.scope, name->symbol, CU_NAMES_TYPE, name, type);
}

/* `struct A {};` declares no more, but `union {};` is a member. */
static void end_without_name(ir_compiler *c, const cu_specifiers *specifiers, bool is_local) {
  const ir_type *type = specifiers->type;
  if (type->kind != IR_RECORD) return;
  if (specifiers->alignment) ir_refuse(c, type->record->at, "an alignment before 'struct'");
  if (dlg_is_identifier(type->record->at)) return;
  if (is_local) ir_refuse(c, type->record->at, "an anonymous union outside a struct");
  if (c->here.scope->record) dlg_cu_add_field(c, NULL, type, specifiers);
}

void dlg_cu_read_simple_declaration(ir_compiler *c, ir_node *block) {
  cu_specifiers common = dlg_cu_read_specifiers(c, NULL);
  if (dlg_parse_sees(c, ";")) end_without_name(c, &common, block);
  for (bool is_first = true; !dlg_parse_accept(c, ";"); is_first = false) {
    if (!is_first && !dlg_parse_accept(c, ",")) dlg_parse_unexpected(c, "';'");
    if (dlg_cu_sees_bindings(c)) {
      dlg_cu_read_bindings(c, common, block);
      continue;
    }
    cu_specifiers specifiers = common;
    const dlg_token *name = NULL;
    const ir_type *type = dlg_cu_read_declarator(c, &specifiers, &name);
    if (c->here.scope->record && dlg_parse_sees(c, ":")) {
      dlg_cu_add_bit_field(c, name, type, &specifiers);
      continue;
    }
    if (!name || dlg_parse_sees(c, "::")) dlg_parse_unexpected(c, "a name");
    if (specifiers.flags & CU_IS_TYPEDEF) {
      add_typedef(c, name, type, &specifiers);
    } else if (c->here.scope->record && !(specifiers.flags & CU_IS_STATIC)) {
      dlg_cu_add_field(c, name, type, &specifiers);
    } else {
      read_variable(c, name, type, &specifiers, block);
    }
  }
}

ir_variable *dlg_cu_read_condition_variable(ir_compiler *c, ir_node *block) {
  cu_specifiers specifiers = dlg_cu_read_specifiers(c, NULL);
  const dlg_token *name = NULL;
  const ir_type *type = dlg_cu_read_declarator(c, &specifiers, &name);
  if (!name) dlg_parse_unexpected(c, "a name");
  return read_variable(c, name, type, &specifiers, block);
}
