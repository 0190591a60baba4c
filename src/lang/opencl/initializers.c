/* Initial values. A list is built as an IR_AGGREGATE, into which designators may reach in any
 * order.
 */
#include "lang/opencl/parser.h"

/* Where the next item goes: an index in a list, which may itself be within another whose braces
 * were left out. */
typedef struct position {
  struct position *outer;
  ir_node *list;
  uint64_t index;
} position;

static ir_node *read_braced(ir_compiler *c, const ir_type *type);

/* A vector or a half takes one value, as any scalar does. */
static bool has_parts(const ir_type *type) {
  return dlg_ir_is_aggregate(type) && !cl_is_number(type);
}

static bool is_union(const ir_type *type) {
  return type->record && type->record->is_union;
}

static uint64_t room_in(const ir_type *type) {
  if (type->record) return type->record->fields.count;
  return type->length ? type->length : IR_MAX_OBJECT_BYTES / dlg_ir_size(type->of);
}

static const ir_type *type_at(const ir_type *type, uint64_t index) {
  return type->record ? ((const ir_field *)type->record->fields.items[index])->type->bare
                      : type->of->bare;
}

/* The field that a union's one element is for, if that is not its first. */
static void **chosen_field(ir_compiler *c, const ir_node *list) {
  return dlg_ir_slot(c, list, c->opencl, 0);
}

/* The place of that element, after zeros for any that were passed over. */
static ir_node **element_at(ir_compiler *c, const position *p) {
  ir_node *list = p->list;
  const ir_type *type = list->type;
  if (is_union(type)) {
    void *field = p->index ? type->record->fields.items[p->index] : NULL;
    if (*chosen_field(c, list) != field) list->elements = IR_NO_NODES;
    *chosen_field(c, list) = field;
    if (!list->elements.count)
      dlg_ir_append(c, list, dlg_ir_zero(c, list->at, type_at(type, p->index)));
    return list->elements.items;
  }
  while (list->elements.count <= p->index)
    dlg_ir_append(c, list, dlg_ir_zero(c, list->at, type_at(type, list->elements.count)));
  return &list->elements.items[p->index];
}

static void put_at(ir_compiler *c, const position *p, ir_node *value) {
  if (p->index == p->list->elements.count && !is_union(p->list->type))
    dlg_ir_append(c, p->list, value);
  else
    *element_at(c, p) = value;
}

static position *enter(ir_compiler *c, position *p) {
  position *inner = dlg_ir_alloc(c, sizeof *inner);
  *inner = (position){.outer = p, .list = *element_at(c, p)};
  if (!has_parts(inner->list->type))
    ir_error(c, c->here.at, "this designator reaches into what has no parts");
  if (inner->list->kind != IR_AGGREGATE)
    ir_refuse(c, c->here.at, "initialising a part of what has its value already");
  if (!room_in(inner->list->type)) ir_refuse(c, c->here.at, "initialising an empty struct");
  return inner;
}

static position *advance(position *p) {
  while (p->outer && (is_union(p->list->type) || p->index + 1 == room_in(p->list->type)))
    p = p->outer;
  p->index = is_union(p->list->type) ? room_in(p->list->type) : p->index + 1;
  return p;
}

/* ---- Designators ---- */

static position *designate_field(ir_compiler *c, position *p, const dlg_token *name) {
  for (;; p = enter(c, p)) {
    const ir_record *record = p->list->type->record;
    const ir_field *field = record ? dlg_cl_find_field(c, record, name->symbol) : NULL;
    if (!field) ir_error(c, name, "there is no field called '%s'", name->symbol->text);
    p->index = field->index;
    if (field->name) return p;
  }
}

static uint64_t read_index(ir_compiler *c, const position *p, uint64_t least) {
  const ir_node *index = dlg_cl_read_constant(c);
  if (p->list->type->record || index->integer < least || index->integer >= room_in(p->list->type))
    ir_error(c, index->at, "a designator's index is out of range");
  return index->integer;
}

/* designators: ("." name | "[" constant ("..." constant)? "]")+ "="
 * `more` gets how many elements a range has after its first. */
static position *read_designators(ir_compiler *c, position *p, uint64_t *more) {
  while (p->outer)
    p = p->outer;
  for (bool is_first = true; dlg_parse_sees(c, ".") || dlg_parse_sees(c, "["); is_first = false) {
    if (*more) ir_refuse(c, c->here.at, "a designator after a range");
    if (!is_first) p = enter(c, p);
    if (dlg_is(dlg_parse_take(c), ".")) {
      p = designate_field(c, p, dlg_parse_expect_identifier(c));
      continue;
    }
    p->index = read_index(c, p, 0);
    if (dlg_parse_accept(c, "...")) *more = read_index(c, p, p->index) - p->index;
    dlg_parse_expect(c, "]");
  }
  dlg_parse_accept(c, "=");
  return p;
}

/* ---- Lists ---- */

static bool is_text_for(const ir_type *type, const ir_node *value) {
  return type->kind == IR_ARRAY && value->kind == IR_STRING && dlg_ir_is_integer(type->of) &&
         dlg_ir_size(type->of) == 1;
}

/* C lets the NUL go where there is no room for it. */
static ir_node *from_text(ir_compiler *c, const ir_type *type, const ir_node *text) {
  if (!type->length) type = dlg_ir_array(c, type->of, text->type->length);
  ir_node *list = dlg_ir_zero(c, text->at, type);
  for (uint64_t i = 0; i + 1 < text->type->length && i < type->length; i++)
    dlg_ir_append(c, list, dlg_ir_integer(c, text->at, type->of, (uint64_t)text->string[i]));
  return list;
}

static ir_node *from_value(ir_compiler *c, const ir_type *type, ir_node *value) {
  return is_text_for(type, value) ? from_text(c, type, value) : dlg_cl_convert(c, value, type);
}

/* An item for an aggregate that it is not a value of is for that aggregate's first part. */
static position *read_item(ir_compiler *c, position *p) {
  const ir_type *type = type_at(p->list->type, p->index);
  if (dlg_parse_sees(c, "{")) {
    put_at(c, p, read_braced(c, type));
    return p;
  }
  ir_node *value = dlg_cl_read_assignment(c);
  for (; has_parts(type) && value->type->bare != type && !is_text_for(type, value);
       type = type_at(type, 0))
    p = enter(c, p);
  put_at(c, p, from_value(c, type, value));
  return p;
}

/* A later designator may reach into any one element of a range. */
static ir_node *own_copy(ir_compiler *c, const ir_node *value) {
  ir_node *copy = dlg_ir_copy(c, value);
  if (value->kind != IR_AGGREGATE) return copy;
  if (is_union(value->type)) *chosen_field(c, copy) = *chosen_field(c, value);
  IR_FOR_CHILDREN (element, copy)
    *element = own_copy(c, *element);
  return copy;
}

static position *read_designated_item(ir_compiler *c, position *p) {
  uint64_t more = 0;
  position *designated = p = read_designators(c, p, &more);
  p = read_item(c, p);
  if (!more) return p;
  ir_node *value = *element_at(c, p);
  if (p != designated || value->has_effects)
    ir_refuse(c, value->at, "this value for a range of elements");
  for (; more; more--) {
    p->index++;
    put_at(c, p, own_copy(c, value));
  }
  return p;
}

/* Drivers warn of an item too many, and go on. */
static void pass_over_item(ir_compiler *c) {
  dlg_lang_warn(&c->unit, c->here.at, "there are too many initial values");
  if (dlg_parse_sees(c, "{"))
    c->here.at = dlg_cl_after(c, c->here.at);
  else
    dlg_cl_read_assignment(c);
}

static ir_node *read_list(ir_compiler *c, const ir_type *type) {
  position *p = dlg_ir_alloc(c, sizeof *p);
  ir_node *list = p->list = dlg_ir_zero(c, c->here.at, type);
  while (!dlg_parse_sees(c, "}")) {
    if (dlg_parse_sees(c, ".") || dlg_parse_sees(c, "["))
      p = advance(read_designated_item(c, p));
    else if (p->index < room_in(p->list->type))
      p = advance(read_item(c, p));
    else
      pass_over_item(c);
    if (!dlg_parse_accept(c, ",")) break;
  }
  if (type->kind == IR_ARRAY && !type->length)
    list->type = dlg_ir_array(c, type->of->bare, list->elements.count);
  return list;
}

static ir_node *read_lanes(ir_compiler *c, const ir_type *type) {
  ir_node *parts = dlg_ir_node(c, IR_BRACES, c->here.at, type);
  while (!dlg_parse_sees(c, "}")) {
    dlg_ir_append(c, parts, dlg_cl_value(c, dlg_cl_read_assignment(c)));
    if (!dlg_parse_accept(c, ",")) break;
  }
  return dlg_cl_vector_of(c, parts->at, type, parts->given, true);
}

static ir_node *read_one(ir_compiler *c, const ir_type *type) {
  if (dlg_parse_sees(c, "}")) return dlg_ir_zero(c, c->here.at, type);
  ir_node *value = dlg_parse_sees(c, "{") ? read_braced(c, type)
                                          : from_value(c, type, dlg_cl_read_assignment(c));
  dlg_parse_accept(c, ",");
  return value;
}

static ir_node *read_braced(ir_compiler *c, const ir_type *type) {
  dlg_ir_descend(c);
  const dlg_token *first = dlg_parse_take(c) + 1;
  bool is_text = first->kind == DLG_TOKEN_STRING && !dlg_is(first + 1, "[") &&
                 type->kind == IR_ARRAY && dlg_ir_is_integer(type->of);
  ir_node *value = cl_lanes(type)                ? read_lanes(c, type)
                   : has_parts(type) && !is_text ? read_list(c, type)
                                                 : read_one(c, type);
  dlg_parse_expect(c, "}");
  dlg_ir_ascend(c);
  return value;
}

/* ---- The whole ---- */

/* NVRTC's stack does not hold an expression of many more commas. */
enum { MAX_STORES = 2048 };

static void store_each(ir_compiler *c, ir_node *steps, ir_node *place, ir_node *value) {
  dlg_ir_store_each(c, steps, place, value, false);
  if (steps->sequence.count > MAX_STORES)
    ir_refuse(c, value->at, "so large an array in a compound literal or a union's later member");
}

/* An IR_AGGREGATE gives only a union's first field, so any other is assigned. */
static ir_node *with_later_field(ir_compiler *c, const ir_node *list, ir_field *field) {
  if (c->opencl->is_in_constant)
    ir_refuse(c, list->at, "initialising a constant union's later member");
  ir_node *steps = dlg_ir_sequence(c, list->at, IR_NO_NODES);
  ir_node *held = dlg_ir_hold(c, steps, dlg_ir_zero(c, list->at, list->type));
  store_each(c, steps, dlg_ir_member(c, held, field), list->elements.items[0]);
  return dlg_ir_append(c, steps, held);
}

static ir_node *finished(ir_compiler *c, ir_node *node) {
  if (node->kind != IR_AGGREGATE) return node;
  IR_FOR_CHILDREN (element, node)
    *element = finished(c, *element);
  ir_field *field = is_union(node->type) ? *chosen_field(c, node) : NULL;
  return field ? with_later_field(c, node, field) : dlg_ir_finish(c, node);
}

/* initializer: assignment | "{" (designators? initializer),* ","? "}" */
ir_node *dlg_cl_read_initializer(ir_compiler *c, const ir_type *type) {
  if (type->kind != IR_ARRAY) dlg_cl_complete(c, c->here.at, type);
  if (dlg_parse_sees(c, "{")) return finished(c, read_braced(c, type->bare));
  return from_value(c, type->bare, dlg_cl_read_assignment(c));
}

static bool is_constant_address(ir_compiler *c, ir_node *node) {
  if (node->kind == IR_VARIABLE) return node->variable->storage == IR_CONSTANT;
  IR_FOR_CHILDREN (child, node)
    if (!is_constant_address(c, *child = dlg_parse_fold_whole(c, *child))) return false;
  return !node->has_effects && node->kind != IR_BUILT_IN;
}

/* Of all the NaNs, text can spell only the usual one. */
static bool can_be_spelled(double value) {
  return value == value || (dlg_parse_from_real(value) & INT64_MAX) == (uint64_t)0xfff << 51;
}

static ir_node *worked_out(ir_compiler *c, ir_node *node) {
  ir_node *known = dlg_parse_known_value(c, node);
  if (known) return known;
  if (node->kind == IR_AGGREGATE) {
    IR_FOR_CHILDREN (element, node)
      *element = worked_out(c, *element);
    return dlg_ir_finish(c, node);
  }
  double real;
  node = dlg_parse_fold_whole(c, node);
  if (node->kind == IR_INTEGER || node->kind == IR_REAL) return node;
  if (dlg_ir_is_floating(node->type) && dlg_parse_constant_real(c, node, &real) &&
      can_be_spelled(real))
    return dlg_ir_real(c, node->at, node->type, real);
  if (node->type->kind == IR_POINTER && is_constant_address(c, node)) return node;
  ir_refuse(c, node->at, "this value in the initialiser of a constant");
}

ir_node *dlg_cl_read_constant_initializer(ir_compiler *c, const ir_type *type) {
  c->opencl->is_in_constant = true;
  ir_node *value = worked_out(c, dlg_cl_read_initializer(c, type));
  c->opencl->is_in_constant = false;
  return value;
}

/* An array needs an object to decay from. Any other gets one only if its address is taken. */
ir_node *dlg_cl_read_compound_literal(ir_compiler *c, const ir_type *type) {
  ir_node *value = dlg_cl_read_initializer(c, type);
  if (type->kind != IR_ARRAY && !(c->here.function && !dlg_ir_is_aggregate(type))) return value;
  dlg_cl_complete(c, value->at, value->type);
  if (c->opencl->is_in_constant) ir_refuse(c, value->at, "this compound literal in a constant");
  ir_node *steps = dlg_ir_sequence(c, value->at, IR_NO_NODES);
  ir_node *held = dlg_ir_held(c, value->at, value->type);
  store_each(c, steps, held, value);
  return dlg_ir_dereference(c, dlg_ir_append(c, steps, dlg_ir_address(c, held)));
}
