/* Implicit conversions, their ranks, and casts. */
#include "lang/cuda/front/front.h"

cu_node *dlg_cu_value(cu_compiler *c, cu_node *node) {
  const cu_type *type = node->type;
  if (node->kind == CU_BRACES) cu_error(c, node->at, "a list in braces cannot stand here");
  if (type->kind == CU_ARRAY) {
    if (!dlg_cu_is_lvalue(node)) node = dlg_cu_dereference(c, dlg_cu_address(c, node));
    return dlg_cu_make(c, CU_DECAY, node->at, dlg_cu_pointer(c, type->of), node, NULL);
  }
  cu_node *known = type->kind == CU_RECORD ? NULL : dlg_cu_known_value(c, node);
  if (!known) return node;
  cu_node *copy = dlg_cu_childless_copy(c, known);
  copy->at = node->at;
  for (size_t i = 0; i < known->count; i++)
    dlg_cu_add(c, copy, known->kids[i]);
  return copy;
}

bool dlg_cu_designates(const cu_node *node) {
  if (node->kind == CU_MEMBER || node->kind == CU_ASSIGN)
    return node->kind == CU_ASSIGN || dlg_cu_designates(node->kids[0]);
  if (node->kind == CU_SEQUENCE) return dlg_cu_designates(node->kids[node->count - 1]);
  if (node->kind != CU_CHOICE) return dlg_cu_is_lvalue(node);
  return node->kids[1]->type->bare == node->kids[2]->type->bare &&
         dlg_cu_designates(node->kids[1]) && dlg_cu_designates(node->kids[2]);
}

static cu_node *address_of_compound(cu_compiler *c, cu_node *node, const cu_type *pointer) {
  if (node->kind == CU_MEMBER) {
    cu_node *object = dlg_cu_dereference(c, dlg_cu_address(c, node->kids[0]));
    return dlg_cu_address(c, dlg_cu_field_of(c, object, node->field));
  }
  if (node->kind == CU_ASSIGN) {
    if (dlg_cu_has_effects(c, node->kids[0]))
      cu_refuse(c, node->at, "a reference to this assignment");
    cu_node *address = dlg_cu_address(c, node->kids[0]);
    return dlg_cu_make(c, CU_SEQUENCE, node->at, address->type, node, address);
  }
  cu_node *address = dlg_cu_make(c, node->kind, node->at, pointer, NULL, NULL);
  size_t first = node->kind == CU_CHOICE ? 1 : node->count - 1;
  for (size_t i = 0; i < node->count; i++)
    dlg_cu_add(c, address,
               i < first ? node->kids[i]
                         : dlg_cu_coerce(c, dlg_cu_address(c, node->kids[i]), pointer));
  return address;
}

static cu_node *in_temporary(cu_compiler *c, cu_node *value) {
  const dlg_token *at = value->at;
  cu_variable *held =
      dlg_cu_new_variable(c, at, "held", dlg_cu_complete(c, at, value->type->bare), CU_TEMPORARY);
  cu_node *address = dlg_cu_address(c, dlg_cu_use(c, at, held));
  return dlg_cu_make(c, CU_SEQUENCE, at, address->type,
                     dlg_cu_store(c, dlg_cu_use(c, at, held), value), address);
}

cu_node *dlg_cu_address(cu_compiler *c, cu_node *node) {
  const cu_type *pointer = dlg_cu_pointer(c, node->type);
  if (node->kind == CU_DEREFERENCE) return dlg_cu_coerce(c, node->kids[0], pointer);
  if (dlg_cu_is_lvalue(node)) return dlg_cu_make(c, CU_ADDRESS, node->at, pointer, node, NULL);
  if (dlg_cu_designates(node) || node->kind == CU_MEMBER)
    return address_of_compound(c, node, pointer);
  return in_temporary(c, node);
}

/* What a double becomes without a double, or NULL. */
static cu_node *from_double(cu_compiler *c, cu_node *value, const cu_type *to) {
  if (to->kind == CU_FLOAT) return dlg_cu_narrowed(c, value, CU_TO_NEAREST);
  if (!dlg_cu_is_integer(to) || to->kind == CU_BOOL) return NULL;
  cu_node *folded = dlg_cu_fold_whole(c, dlg_cu_make(c, CU_CAST, value->at, to, value, NULL));
  return folded->kind == CU_INTEGER ? folded : NULL;
}

cu_node *dlg_cu_coerce(cu_compiler *c, cu_node *value, const cu_type *to) {
  to = to->bare;
  if (value->type->bare == to) return value;
  if (value->kind == CU_INTEGER && !dlg_cu_is_floating(to))
    return dlg_cu_integer(c, value->at, to, value->value);
  cu_node *narrow = value->type->kind == CU_DOUBLE ? from_double(c, value, to) : NULL;
  if (narrow) return narrow;
  if (to->kind == CU_BOOL)
    return dlg_cu_operation(c, CU_BINARY, "!=", to, value, dlg_cu_zero(c, value->at, value->type));
  if (value->type->kind == CU_NULLPTR) return dlg_cu_zero(c, value->at, to);
  return dlg_cu_make(c, CU_CAST, value->at, to, value, NULL);
}

static bool is_null(const cu_node *value) {
  return value->type->kind == CU_NULLPTR ||
         (value->kind == CU_INTEGER && !value->value && value->type->kind >= CU_INT &&
          value->type->kind <= CU_ULLONG);
}

static bool differ_only_in_qualifiers(const cu_type *a, const cu_type *b) {
  for (; a->kind == CU_POINTER && b->kind == CU_POINTER; a = a->of, b = b->of)
    if (a->of->qualifiers & ~b->of->qualifiers & ~(unsigned)CU_RESTRICT) return false;
  return a->bare == b->bare;
}

static int rank_pointer(cu_compiler *c, const cu_type *from, const cu_type *to) {
  if (differ_only_in_qualifiers(from, to)) return CU_EXACT + 1;
  if (from->of->qualifiers & ~to->of->qualifiers) return CU_NO_MATCH;
  int added = from->of->qualifiers != to->of->qualifiers;
  if (to->of->kind == CU_VOID) return CU_STANDARD + 1 + added;
  return dlg_cu_derives_from(c, from->of, to->of) ? CU_STANDARD : CU_NO_MATCH;
}

static int rank_standard(cu_compiler *c, const cu_node *node, const cu_type *to) {
  const cu_type *from =
      node->type->kind == CU_ARRAY ? dlg_cu_pointer(c, node->type->of) : node->type->bare;
  if (from == to) return CU_EXACT;
  if (to->kind == CU_RECORD) return dlg_cu_derives_from(c, from, to) ? CU_STANDARD : CU_NO_MATCH;
  if (to->kind == CU_POINTER && is_null(node)) return CU_STANDARD;
  if (from->kind == CU_POINTER && to->kind == CU_POINTER) return rank_pointer(c, from, to);
  if (from->kind == CU_POINTER && to->kind == CU_BOOL) return CU_STANDARD + 3;
  if (!dlg_cu_is_arithmetic(from) || !dlg_cu_is_arithmetic(to) || to->kind == CU_ENUM ||
      (from->kind == CU_ENUM && from->record->is_scoped))
    return CU_NO_MATCH;
  if (from->kind == CU_ENUM && to == from->record->underlying) return CU_PROMOTION - 1;
  if (to == dlg_cu_promoted(c, from) || (from->kind == CU_FLOAT && to->kind == CU_DOUBLE))
    return CU_PROMOTION;
  return CU_STANDARD;
}

/* A constructor or a conversion function, and how it is called. */
typedef struct user_conversion {
  cu_function *function;
  cu_call call;
  int rank; /* of what is left to do after it */
} user_conversion;

static user_conversion find_converter(cu_compiler *c, cu_node *node, const cu_type *to,
                                      bool is_explicit) {
  cu_name *name = dlg_cu_member_name(c, node->at, node->type, CU_CONVERSION);
  cu_node *no_args = dlg_cu_make(c, CU_BRACES, node->at, NULL, NULL, NULL);
  user_conversion best = {.call = {name, node, no_args, false, !is_explicit}, .rank = CU_NO_MATCH};
  int best_score = 2 * CU_NO_MATCH;
  bool is_tied = false;
  for (size_t i = 0; i < name->symbols.count; i++) {
    const cu_declaration *d = ((cu_symbol *)name->symbols.items[i])->declaration;
    if (d->header) cu_refuse(c, d->name, "a conversion that is a template");
    cu_name one = {
        .at = name->at, .spelling = name->spelling, .symbols = {name->symbols.items + i, 1}};
    cu_function *f = dlg_cu_resolve(c, &(cu_call){&one, node, no_args, false, !is_explicit});
    if (!f) continue;
    int rank =
        to ? rank_standard(c, &(cu_node){.kind = CU_CALL, .type = dlg_cu_referred(f->result)}, to)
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

static user_conversion find_user_conversion(cu_compiler *c, cu_node *node, const cu_type *to) {
  if (to->kind == CU_RECORD) {
    cu_call call = {.name = dlg_cu_member_name(c, node->at, to, CU_CONSTRUCTOR),
                    .args = dlg_cu_make(c, CU_BRACES, node->at, NULL, node, NULL),
                    .is_implicit = true};
    cu_function *f = dlg_cu_resolve(c, &call);
    if (f) return (user_conversion){f, call, CU_EXACT};
  }
  return node->type->kind == CU_RECORD ? find_converter(c, node, to, false) : (user_conversion){0};
}

static bool binds_directly(cu_compiler *c, const cu_node *node, const cu_type *to) {
  return node->kind != CU_BRACES &&
         (node->type->bare == to->bare || dlg_cu_derives_from(c, node->type, to));
}

static int rank_reference(cu_compiler *c, cu_node *node, const cu_type *reference,
                          bool allows_user) {
  const cu_type *to = reference->of;
  bool takes_values = reference->count || (to->qualifiers & (CU_CONST | CU_VOLATILE)) == CU_CONST;
  if (!binds_directly(c, node, to))
    return takes_values ? dlg_cu_rank(c, node, to, allows_user) : CU_NO_MATCH;
  if (node->type->qualifiers & ~to->qualifiers & ~(unsigned)CU_RESTRICT) return CU_NO_MATCH;
  if (dlg_cu_designates(node) ? reference->count : !takes_values) return CU_NO_MATCH;
  if (node->type->bare != to->bare) return CU_STANDARD;
  return CU_EXACT;
}

int dlg_cu_rank(cu_compiler *c, cu_node *node, const cu_type *to, bool allows_user) {
  if (to->kind == CU_REFERENCE) return rank_reference(c, node, to, allows_user);
  to = to->bare;
  if (node->kind == CU_BRACES) {
    if (dlg_cu_is_aggregate(to)) return CU_BY_USER;
    if (node->count != 1) return node->count ? CU_NO_MATCH : CU_EXACT;
    return dlg_cu_rank(c, node->kids[0], to, allows_user);
  }
  int rank = rank_standard(c, node, to);
  if (rank != CU_NO_MATCH || !allows_user) return rank;
  user_conversion user = find_user_conversion(c, node, to);
  return user.function ? CU_BY_USER + user.rank : CU_NO_MATCH;
}

_Noreturn static void cannot_convert(cu_compiler *c, const cu_node *node, const cu_type *to) {
  cu_error(c, node->at, "cannot convert '%s' to '%s'", dlg_cu_type_name(c, node->type),
           dlg_cu_type_name(c, to));
}

static cu_node *bind_reference(cu_compiler *c, cu_node *node, const cu_type *reference) {
  const cu_type *to = reference->of;
  if (dlg_cu_rank(c, node, reference, true) == CU_NO_MATCH) cannot_convert(c, node, reference);
  cu_node *address;
  if (!binds_directly(c, node, to))
    address = in_temporary(c, dlg_cu_convert(c, node, to));
  else
    address = dlg_cu_address(c, to->kind == CU_RECORD ? dlg_cu_part_of(c, node, to->record) : node);
  return dlg_cu_coerce(c, address, dlg_cu_pointer(c, to));
}

cu_node *dlg_cu_convert(cu_compiler *c, cu_node *node, const cu_type *to) {
  if (to->kind == CU_REFERENCE) return bind_reference(c, node, to);
  to = to->bare;
  if (node->kind == CU_BRACES) return dlg_cu_from_braces(c, to, node);
  if (rank_standard(c, node, to) == CU_NO_MATCH) {
    user_conversion user = find_user_conversion(c, node, to);
    if (!user.function) cannot_convert(c, node, to);
    node = dlg_cu_invoke(c, &user.call, user.function);
  }
  if (to->kind != CU_RECORD) return dlg_cu_coerce(c, dlg_cu_value(c, node), to);
  return dlg_cu_part_of(c, node, dlg_cu_complete(c, node->at, to)->record);
}

cu_node *dlg_cu_scalar(cu_compiler *c, cu_node *node) {
  if (node->type->kind == CU_RECORD) {
    user_conversion user = find_converter(c, node, NULL, false);
    if (user.function) node = dlg_cu_invoke(c, &user.call, user.function);
  }
  return dlg_cu_value(c, node);
}

cu_node *dlg_cu_condition(cu_compiler *c, cu_node *node) {
  return dlg_cu_cast(c, node, dlg_cu_basic(c, CU_BOOL), false);
}

/* A cast's result is no lvalue, even where it changes nothing. */
static cu_node *as_value(cu_compiler *c, cu_node *node) {
  return dlg_cu_designates(node) ? dlg_cu_make(c, CU_CAST, node->at, node->type->bare, node, NULL)
                                 : node;
}

static cu_node *cast_to_reference(cu_compiler *c, cu_node *node, const cu_type *to,
                                  bool reinterprets) {
  bool is_downward = dlg_cu_derives_from(c, to->of, node->type);
  bool converts = !reinterprets && !is_downward && (to->of->qualifiers & CU_CONST) &&
                  dlg_cu_rank(c, node, to, true) != CU_NO_MATCH;
  if (converts && !binds_directly(c, node, to->of) && dlg_cu_designates(node))
    cu_refuse(c, node->at, "a cast to a const reference of another type");
  if (converts) return dlg_cu_dereference(c, bind_reference(c, node, to));
  return dlg_cu_dereference(c,
                            dlg_cu_coerce(c, dlg_cu_address(c, node), dlg_cu_pointer(c, to->of)));
}

/* The pointer that an address is worked out from, as `p` in `((size_t)p + 15) & ~15`. */
static cu_node *base_of(const cu_node *node) {
  if (node->kind == CU_CAST && node->kids[0]->type->kind == CU_POINTER) return node->kids[0];
  if (node->kind == CU_CAST) return base_of(node->kids[0]);
  if (node->kind != CU_BINARY || !dlg_is_listed(node->text, "+ - & |")) return NULL;
  cu_node *left = base_of(node->kids[0]);
  return base_of(node->kids[1]) ? NULL : left;
}

/* An integer has no address space, so it becomes a distance from the pointer that it came from. */
static cu_node *pointer_from_integer(cu_compiler *c, cu_node *address) {
  cu_node *base = base_of(address);
  if (!base || dlg_cu_has_effects(c, address))
    cu_refuse(c, address->at, "making a pointer from an integer");
  const cu_type *wide = dlg_cu_basic(c, CU_LONG);
  cu_node *distance = dlg_cu_binary(c, address->at, "-", dlg_cu_coerce(c, address, wide),
                                    dlg_cu_coerce(c, base, wide));
  return dlg_cu_binary(c, address->at, "+",
                       dlg_cu_coerce(c, base, dlg_cu_pointer(c, dlg_cu_basic(c, CU_CHAR))),
                       distance);
}

/* What offsetof comes to: a member of the object at null. */
static bool is_offset(const cu_node *node, size_t *offset) {
  if (node->kind != CU_ADDRESS && node->kind != CU_DECAY) return false;
  for (node = node->kids[0]; node->kind == CU_MEMBER; node = node->kids[0])
    *offset += node->field->offset;
  return node->kind == CU_DEREFERENCE && node->kids[0]->kind == CU_INTEGER;
}

cu_node *dlg_cu_cast(cu_compiler *c, cu_node *node, const cu_type *to, bool reinterprets) {
  if (to->is_dependent) cu_error(c, node->at, "the type of this cast cannot be deduced");
  if (node->kind == CU_BRACES) return as_value(c, dlg_cu_from_braces(c, to->bare, node));
  if (to->kind == CU_VOID)
    return dlg_cu_make(c, CU_CAST, node->at, to->bare, dlg_cu_value(c, node), NULL);
  if (to->kind == CU_REFERENCE) return cast_to_reference(c, node, to, reinterprets);
  to = to->bare;
  if (node->type->kind == CU_RECORD && !dlg_cu_derives_from(c, node->type, to)) {
    user_conversion user = find_converter(c, node, to, true);
    if (user.function) node = dlg_cu_invoke(c, &user.call, user.function);
  }
  if (to->kind == CU_RECORD)
    return as_value(c,
                    dlg_cu_construct(c, to, dlg_cu_make(c, CU_BRACES, node->at, NULL, node, NULL)));
  node = dlg_cu_value(c, node);
  const cu_type *from = node->type;
  bool is_pointer = from->kind == CU_POINTER || from->kind == CU_NULLPTR;
  if (to->kind == CU_POINTER && dlg_cu_is_integer(from) &&
      (node->kind != CU_INTEGER || node->value))
    return dlg_cu_coerce(c, pointer_from_integer(c, node), to);
  bool is_valid = to->kind == CU_POINTER ? is_pointer || dlg_cu_is_integer(from)
                  : is_pointer           ? dlg_cu_is_integer(to)
                                         : dlg_cu_is_arithmetic(from) && dlg_cu_is_arithmetic(to);
  if (!is_valid) cannot_convert(c, node, to);
  size_t offset = 0;
  if (dlg_cu_is_integer(to) && is_offset(node, &offset))
    return dlg_cu_integer(c, node->at, to, offset);
  return as_value(c, dlg_cu_coerce(c, node, to));
}
