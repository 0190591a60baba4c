/* Implicit conversions, their ranks, and casts. */
#include "lang/cuda/parser.h"

bool dlg_cu_is_lvalue(const ir_node *node) {
  if (node->is_expiring) return false;
  switch (node->kind) {
  case IR_MEMBER: return dlg_cu_is_lvalue(node->member.object);
  case IR_SEQUENCE: return dlg_cu_is_lvalue(ir_last(node->sequence));
  case IR_CHOICE: return dlg_cu_is_lvalue(node->choice.yes) && dlg_ir_designates(node);
  default: return dlg_ir_designates(node);
  }
}

ir_node *dlg_cu_referent(ir_compiler *c, ir_node *pointer, const ir_type *reference) {
  ir_node *node = dlg_ir_copy(c, dlg_ir_dereference(c, pointer));
  node->is_expiring = reference->is_rvalue;
  return node;
}

ir_node *dlg_cu_value(ir_compiler *c, ir_node *node) {
  if (node->kind == IR_BRACES) ir_error(c, node->at, "a list in braces cannot stand here");
  if (node->type->kind == IR_ARRAY) return dlg_ir_decay(c, node);
  ir_node *known = node->type->kind == IR_RECORD ? NULL : dlg_parse_known_value(c, node);
  if (!known) return node;
  ir_node *copy = dlg_ir_copy(c, known);
  copy->at = node->at;
  return copy;
}

/* What a double becomes without a double, or NULL. */
static ir_node *from_double(ir_compiler *c, ir_node *value, const ir_type *to) {
  if (to->kind == IR_FLOAT) return dlg_cu_narrowed(c, value, CU_TO_NEAREST);
  if (!dlg_ir_is_integer(to) || to->kind == IR_BOOL) return NULL;
  ir_node *folded = dlg_parse_fold_whole(c, dlg_ir_cast(c, value, to));
  return folded->kind == IR_INTEGER ? folded : NULL;
}

ir_node *dlg_cu_coerce(ir_compiler *c, ir_node *value, const ir_type *to) {
  bool is_narrowed = value->type->kind == IR_DOUBLE && to->kind != IR_DOUBLE;
  ir_node *narrow = is_narrowed ? from_double(c, value, to) : NULL;
  return narrow ? narrow : dlg_ir_convert(c, value, to);
}

static bool is_null(const ir_node *value) {
  return value->type->kind == IR_NULLPTR ||
         (ir_is_integer_of(value, 0) && value->type->kind >= IR_INT &&
          value->type->kind <= IR_ULLONG);
}

static bool differ_only_in_qualifiers(const ir_type *a, const ir_type *b) {
  for (; a->kind == IR_POINTER && b->kind == IR_POINTER; a = a->of, b = b->of)
    if (a->of->qualifiers & ~b->of->qualifiers & ~(unsigned)IR_RESTRICT) return false;
  return a->bare == b->bare;
}

static int rank_pointer(ir_compiler *c, const ir_type *from, const ir_type *to) {
  if (differ_only_in_qualifiers(from, to)) return CU_EXACT + 1;
  if (from->of->qualifiers & ~to->of->qualifiers) return CU_NO_MATCH;
  int added = from->of->qualifiers != to->of->qualifiers;
  if (to->of->kind == IR_VOID) return CU_STANDARD + 1 + added;
  return dlg_cu_derives_from(c, from->of, to->of) ? CU_STANDARD : CU_NO_MATCH;
}

static int rank_standard(ir_compiler *c, const ir_node *node, const ir_type *to) {
  const ir_type *from =
      node->type->kind == IR_ARRAY ? dlg_ir_pointer(c, node->type->of) : node->type->bare;
  if (from == to) return CU_EXACT;
  if (to->kind == IR_RECORD) return dlg_cu_derives_from(c, from, to) ? CU_STANDARD : CU_NO_MATCH;
  if ((to->kind == IR_POINTER || dlg_cu_points_to_function(to)) && is_null(node))
    return CU_STANDARD;
  if (dlg_cu_points_to_function(to))
    return dlg_cu_stands_for_pointer(c, from, to) ? CU_EXACT : CU_NO_MATCH;
  if (dlg_cu_points_to_function(from) && to->kind == IR_BOOL) return CU_STANDARD + 3;
  if (from->kind == IR_POINTER && to->kind == IR_POINTER) return rank_pointer(c, from, to);
  if (from->kind == IR_POINTER && to->kind == IR_BOOL) return CU_STANDARD + 3;
  if (!dlg_ir_is_arithmetic(from) || !dlg_ir_is_arithmetic(to) || to->kind == IR_ENUM ||
      (from->kind == IR_ENUM && from->record->cuda->is_scoped))
    return CU_NO_MATCH;
  if (from->kind == IR_ENUM && to == from->record->underlying) return CU_PROMOTION - 1;
  const ir_type *by_width = dlg_cu_bit_field_promotion(c, node);
  if (to == (by_width ? by_width : dlg_ir_promoted(c, from)) ||
      (from->kind == IR_FLOAT && to->kind == IR_DOUBLE))
    return CU_PROMOTION;
  return CU_STANDARD;
}

/* A constructor or a conversion function, and how it is called. */
typedef struct user_conversion {
  ir_function *function;
  cu_call call;
  int rank; /* of what is left to do after it */
} user_conversion;

static user_conversion find_converter(ir_compiler *c, ir_node *node, const ir_type *to,
                                      bool is_explicit) {
  cu_name *name = dlg_cu_member_name(c, node->at, node->type, CU_CONVERSION);
  ir_node *no_args = dlg_cu_arguments(c, node->at, NULL, NULL);
  user_conversion best = {
      .call = {.name = name, .object = node, .args = no_args, .is_implicit = !is_explicit},
      .rank = CU_NO_MATCH};
  int best_score = 2 * CU_NO_MATCH;
  bool is_tied = false;
  for (size_t i = 0; i < name->symbols.count; i++) {
    const cu_declaration *d = ((cu_symbol *)name->symbols.items[i])->declaration;
    if (d->header) ir_refuse(c, d->name, "a conversion that is a template");
    cu_name one = {
        .at = name->at, .spelling = name->spelling, .symbols = {name->symbols.items + i, 1}};
    cu_call call = best.call;
    call.name = &one;
    ir_function *f = dlg_cu_resolve(c, &call);
    if (!f) continue;
    int rank =
        to ? rank_standard(c, &(ir_node){.kind = IR_CALL, .type = dlg_ir_referred(f->result)}, to)
           : CU_EXACT;
    int score = rank + CU_NO_MATCH * (f->self->type->of->qualifiers != node->type->qualifiers);
    if (rank == CU_NO_MATCH || score > best_score) continue;
    is_tied = score == best_score;
    best_score = score;
    best.function = f;
    best.rank = rank;
  }
  if (is_tied) best.function = NULL;
  return best;
}

static user_conversion find_user_conversion(ir_compiler *c, ir_node *node, const ir_type *to) {
  if (to->kind == IR_RECORD) {
    cu_call call = {.name = dlg_cu_member_name(c, node->at, to, CU_CONSTRUCTOR),
                    .args = dlg_cu_arguments(c, node->at, node, NULL),
                    .is_implicit = true};
    ir_function *f = dlg_cu_resolve(c, &call);
    if (f) return (user_conversion){f, call, CU_EXACT};
  }
  return node->type->kind == IR_RECORD ? find_converter(c, node, to, false) : (user_conversion){0};
}

static bool binds_directly(ir_compiler *c, const ir_node *node, const ir_type *to) {
  return node->kind != IR_BRACES &&
         (node->type->bare == to->bare || dlg_cu_derives_from(c, node->type, to));
}

static int rank_reference(ir_compiler *c, ir_node *node, const ir_type *reference,
                          bool allows_user) {
  const ir_type *to = reference->of;
  bool takes_values =
      reference->is_rvalue || (to->qualifiers & (IR_CONST | IR_VOLATILE)) == IR_CONST;
  if (!binds_directly(c, node, to))
    return takes_values ? dlg_cu_rank(c, node, to, allows_user) : CU_NO_MATCH;
  if (node->type->qualifiers & ~to->qualifiers & ~(unsigned)IR_RESTRICT) return CU_NO_MATCH;
  if (dlg_cu_is_lvalue(node) ? reference->is_rvalue : !takes_values) return CU_NO_MATCH;
  if (node->type->bare != to->bare) return CU_STANDARD;
  return CU_EXACT;
}

int dlg_cu_rank(ir_compiler *c, ir_node *node, const ir_type *to, bool allows_user) {
  if (to->kind == IR_REFERENCE) return rank_reference(c, node, to, allows_user);
  to = to->bare;
  if (node->kind == IR_BRACES) {
    if (dlg_ir_is_aggregate(to)) return CU_BY_USER;
    if (node->given.count != 1) return node->given.count ? CU_NO_MATCH : CU_EXACT;
    return dlg_cu_rank(c, node->given.items[0], to, allows_user);
  }
  int rank = rank_standard(c, node, to);
  if (rank != CU_NO_MATCH || !allows_user) return rank;
  user_conversion user = find_user_conversion(c, node, to);
  return user.function ? CU_BY_USER + user.rank : CU_NO_MATCH;
}

_Noreturn static void cannot_convert(ir_compiler *c, const ir_node *node, const ir_type *to) {
  ir_error(c, node->at, "cannot convert '%s' to '%s'", dlg_ir_type_name(c, node->type),
           dlg_ir_type_name(c, to));
}

static ir_node *bind_reference(ir_compiler *c, ir_node *node, const ir_type *reference) {
  const ir_type *to = reference->of;
  if (dlg_cu_rank(c, node, reference, true) == CU_NO_MATCH) cannot_convert(c, node, reference);
  ir_node *address;
  if (!binds_directly(c, node, to))
    address = dlg_ir_address_of_copy(c, dlg_cu_convert(c, node, to));
  else
    address = dlg_ir_address(c, to->kind == IR_RECORD ? dlg_cu_part_of(c, node, to->record) : node);
  return dlg_cu_coerce(c, address, dlg_ir_pointer(c, to));
}

ir_node *dlg_cu_convert(ir_compiler *c, ir_node *node, const ir_type *to) {
  if (to->kind == IR_REFERENCE) return bind_reference(c, node, to);
  to = to->bare;
  if (node->kind == IR_BRACES) return dlg_cu_from_braces(c, to, node);
  if (rank_standard(c, node, to) == CU_NO_MATCH) {
    user_conversion user = find_user_conversion(c, node, to);
    if (!user.function) cannot_convert(c, node, to);
    node = dlg_cu_invoke(c, &user.call, user.function);
  }
  if (node->type->kind == IR_RECORD && dlg_cu_points_to_function(to))
    return dlg_cu_pointer_of_object(c, node);
  if (to->kind != IR_RECORD) return dlg_cu_coerce(c, dlg_cu_value(c, node), to);
  ir_node *part = dlg_cu_part_of(c, node, dlg_cu_complete(c, node->at, to)->record);
  return dlg_cu_has_lifetime(to) ? dlg_cu_copy_object(c, part) : part;
}

ir_node *dlg_cu_widened(ir_compiler *c, ir_node *value) {
  const ir_type *promoted = dlg_cu_bit_field_promotion(c, value);
  return promoted ? dlg_cu_as_value(c, dlg_cu_coerce(c, value, promoted)) : value;
}

ir_node *dlg_cu_scalar(ir_compiler *c, ir_node *node) {
  if (node->type->kind == IR_RECORD) {
    user_conversion user = find_converter(c, node, NULL, false);
    if (user.function) node = dlg_cu_invoke(c, &user.call, user.function);
  }
  return dlg_cu_widened(c, dlg_cu_value(c, node));
}

ir_node *dlg_cu_condition(ir_compiler *c, ir_node *node) {
  return dlg_cu_cast(c, node, dlg_ir_basic(c, IR_BOOL), false);
}

ir_node *dlg_cu_as_value(ir_compiler *c, ir_node *node) {
  if (dlg_cu_bit_field_promotion(c, node))
    return dlg_parse_fold(c, dlg_ir_cast(c, node, node->type));
  return dlg_ir_designates(node) ? dlg_ir_cast(c, node, node->type) : node;
}

static ir_node *cast_to_reference(ir_compiler *c, ir_node *node, const ir_type *to,
                                  bool reinterprets) {
  bool is_downward = dlg_cu_derives_from(c, to->of, node->type);
  bool converts = !reinterprets && !is_downward && (to->of->qualifiers & IR_CONST) &&
                  dlg_cu_rank(c, node, to, true) != CU_NO_MATCH;
  if (converts && !binds_directly(c, node, to->of) && dlg_ir_designates(node))
    ir_refuse(c, node->at, "a cast to a const reference of another type");
  ir_node *pointer = converts
                         ? bind_reference(c, node, to)
                         : dlg_cu_coerce(c, dlg_ir_address(c, node), dlg_ir_pointer(c, to->of));
  return dlg_cu_referent(c, pointer, to);
}

/* The pointer that an address is worked out from, as `p` in `((size_t)p + 15) & ~15`. */
static ir_node *base_of(const ir_node *node) {
  if (node->kind == IR_CAST)
    return node->source->type->kind == IR_POINTER ? node->source : base_of(node->source);
  if (!ir_is_binary(node, IR_ADD) && !ir_is_binary(node, IR_SUBTRACT) &&
      !ir_is_binary(node, IR_BIT_AND) && !ir_is_binary(node, IR_BIT_OR))
    return NULL;
  ir_node *left = base_of(node->binary.left);
  return base_of(node->binary.right) ? NULL : left;
}

/* An integer has no address space, so it becomes a distance from the pointer that it came from. */
static ir_node *pointer_from_integer(ir_compiler *c, ir_node *address) {
  ir_node *base = base_of(address);
  if (c->has_addresses && (!base || address->has_effects))
    return dlg_ir_cast(c, dlg_cu_coerce(c, address, dlg_ir_basic(c, IR_LONG)),
                       dlg_ir_pointer(c, dlg_ir_basic(c, IR_CHAR)));
  if (!base || address->has_effects)
    ir_refuse(c, address->at, "%s" IR_WITHOUT_ADDRESSES,
              ir_is_in_library(c, address->at) ? "a texture or a surface"
                                               : "making a pointer from an integer");
  const ir_type *wide = dlg_ir_basic(c, IR_LONG);
  ir_node *distance = dlg_cu_binary(c, address->at, IR_SUBTRACT, dlg_cu_coerce(c, address, wide),
                                    dlg_cu_coerce(c, base, wide));
  return dlg_cu_binary(c, address->at, IR_ADD,
                       dlg_cu_coerce(c, base, dlg_ir_pointer(c, dlg_ir_basic(c, IR_CHAR))),
                       distance);
}

ir_node *dlg_cu_cast(ir_compiler *c, ir_node *node, const ir_type *to, bool reinterprets) {
  if (to->is_dependent) ir_error(c, node->at, "the type of this cast cannot be deduced");
  if (node->kind == IR_BRACES) return dlg_cu_as_value(c, dlg_cu_from_braces(c, to->bare, node));
  if (to->kind == IR_VOID) return dlg_ir_cast(c, dlg_cu_value(c, node), to);
  if (to->kind == IR_REFERENCE) return cast_to_reference(c, node, to, reinterprets);
  to = to->bare;
  if (dlg_cu_stands_for_pointer(c, node->type, to)) return dlg_cu_pointer_of_object(c, node);
  if (node->type->kind == IR_RECORD && !dlg_cu_derives_from(c, node->type, to)) {
    user_conversion user = find_converter(c, node, to, true);
    if (user.function) node = dlg_cu_invoke(c, &user.call, user.function);
  }
  if (to->kind == IR_RECORD)
    return dlg_cu_as_value(c, dlg_cu_construct(c, to, dlg_cu_arguments(c, node->at, node, NULL)));
  node = dlg_cu_value(c, node);
  const ir_type *from = node->type;
  bool is_pointer = from->kind == IR_POINTER || from->kind == IR_NULLPTR;
  if (to->kind == IR_POINTER && dlg_ir_is_integer(from) && !ir_is_integer_of(node, 0))
    return dlg_cu_coerce(c, pointer_from_integer(c, node), to);
  bool is_valid = to->kind == IR_POINTER ? is_pointer || dlg_ir_is_integer(from)
                  : is_pointer           ? dlg_ir_is_integer(to)
                                         : dlg_ir_is_arithmetic(from) && dlg_ir_is_arithmetic(to);
  if (!is_valid) cannot_convert(c, node, to);
  size_t offset = 0;
  if (dlg_ir_is_integer(to) && dlg_ir_is_offset(node, &offset))
    return dlg_ir_integer(c, node->at, to, offset);
  return dlg_cu_as_value(c, dlg_cu_coerce(c, node, to));
}
