#include "lang/ir/tree.h"

enum { MANY = 4 };

/* How many children each kind has. Only the last may be missing. */
static const uint8_t CHILDREN[IR_ASSEMBLY + 1] = {
    [IR_MEMBER] = 1,    [IR_DEREFERENCE] = 1, [IR_ADDRESS] = 1,      [IR_DECAY] = 1,
    [IR_CAST] = 1,      [IR_UNARY] = 1,       [IR_BINARY] = 2,       [IR_LOGICAL] = 2,
    [IR_ASSIGN] = 2,    [IR_POSTFIX] = 1,     [IR_CHOICE] = 3,       [IR_SEQUENCE] = MANY,
    [IR_CALL] = MANY,   [IR_BUILT_IN] = MANY, [IR_AGGREGATE] = MANY, [IR_EMBEDDED] = 1,
    [IR_BRACES] = MANY, [IR_SWIZZLE] = 1,     [IR_BLOCK] = MANY,     [IR_DECLARE] = 1,
    [IR_IF] = 3,        [IR_LOOP] = 3,        [IR_SWITCH] = 2,       [IR_CASE] = 1,
    [IR_RETURN] = 1,    [IR_EACH_THREAD] = 3, [IR_ASSEMBLY] = MANY};

ir_nodes dlg_ir_children(const ir_node *node) {
  size_t count = CHILDREN[node->kind];
  ir_node **few = (ir_node **)node->few;
  if (count == MANY) return node->many.count ? node->many : (ir_nodes){few, 0};
  return (ir_nodes){few, count - (count && !few[count - 1])};
}

bool dlg_ir_contains(ir_compiler *c, const ir_node *node, uint64_t kinds) {
  dlg_ir_spend(c, 1);
  if (IR_KIND(node->kind) & kinds) return true;
  IR_FOR_CHILDREN (child, node)
    if (dlg_ir_contains(c, *child, kinds)) return true;
  return false;
}

bool dlg_ir_is_lvalue(const ir_node *node) {
  while (node->kind == IR_MEMBER)
    node = node->member.object;
  return node->kind == IR_VARIABLE || node->kind == IR_DEREFERENCE || node->kind == IR_STRING;
}

bool dlg_ir_designates(const ir_node *node) {
  switch (node->kind) {
  case IR_ASSIGN: return true;
  case IR_MEMBER: return dlg_ir_designates(node->member.object);
  case IR_SEQUENCE: return dlg_ir_designates(ir_last(node->sequence));
  case IR_CHOICE:
    return node->choice.yes->type->bare == node->choice.no->type->bare &&
           dlg_ir_designates(node->choice.yes) && dlg_ir_designates(node->choice.no);
  default: return dlg_ir_is_lvalue(node);
  }
}

/* Of two nodes of one kind, leaving their children aside. */
static bool say_the_same(const ir_node *a, const ir_node *b) {
  switch (a->kind) {
  case IR_INTEGER: return a->integer == b->integer;
  case IR_REAL: return a->real.value == b->real.value;
  case IR_VARIABLE: return a->variable == b->variable;
  case IR_MEMBER: return a->member.field == b->member.field;
  case IR_UNARY: return a->unary.op == b->unary.op;
  case IR_BINARY:
  case IR_LOGICAL: return a->binary.op == b->binary.op;
  case IR_CALL: return a->call.function == b->call.function;
  case IR_BUILT_IN: return a->built_in.which == b->built_in.which;
  case IR_ASSIGN:
  case IR_POSTFIX: return a->store.op == b->store.op;
  default: return a->kind != IR_STRING;
  }
}

bool dlg_ir_are_alike(ir_compiler *c, const ir_node *a, const ir_node *b) {
  dlg_ir_spend(c, 1);
  ir_nodes own = dlg_ir_children(a);
  ir_nodes other = dlg_ir_children(b);
  if (a->kind != b->kind || own.count != other.count || !say_the_same(a, b)) return false;
  for (size_t i = 0; i < own.count; i++)
    if (!dlg_ir_are_alike(c, own.items[i], other.items[i])) return false;
  return true;
}

bool dlg_ir_is_literal(ir_compiler *c, const ir_node *node) {
  dlg_ir_spend(c, 1);
  if (node->kind == IR_INTEGER || node->kind == IR_REAL) return true;
  bool is_operator = node->kind == IR_CAST || node->kind == IR_UNARY || node->kind == IR_BINARY;
  if (node->kind != IR_AGGREGATE && !(is_operator && dlg_ir_is_floating(node->type))) return false;
  IR_FOR_CHILDREN (child, node)
    if (!dlg_ir_is_literal(c, *child)) return false;
  return true;
}

bool dlg_ir_is_offset(const ir_node *pointer, size_t *offset) {
  if (pointer->kind != IR_ADDRESS && pointer->kind != IR_DECAY) return false;
  const ir_node *place = pointer->place;
  for (*offset = 0; place->kind == IR_MEMBER; place = place->member.object)
    *offset += place->member.field->offset;
  return place->kind == IR_DEREFERENCE && ir_is_integer_of(place->pointer, 0);
}

const ir_node *dlg_ir_string_behind(const ir_node *pointer) {
  while (pointer->kind == IR_CAST)
    pointer = pointer->source;
  if (pointer->kind == IR_DECAY) pointer = pointer->place;
  return pointer->kind == IR_STRING ? pointer : NULL;
}

/* OpenCL's own would mask the count, not saturate, or not make a bool. */
bool dlg_ir_is_plain_update(const ir_node *place, const ir_node *result) {
  if (result->kind != IR_BINARY || place->type->kind == IR_BOOL) return false;
  const ir_node *value = result->binary.right;
  if (ir_is_shift(result->binary.op)) return value->kind == IR_INTEGER && value->integer < 32;
  return dlg_ir_is_floating(result->type) == dlg_ir_is_floating(place->type);
}

static void note_callees(ir_compiler *c, ir_routine *routine, const ir_node *node) {
  dlg_ir_spend(c, 1);
  if (!node->has_effects) return;
  if (node->kind == IR_CALL && dlg_ir_is_first(c, routine, node->call.function))
    dlg_ir_push(c, &routine->functions, node->call.function);
  IR_FOR_CHILDREN (child, node)
    note_callees(c, routine, *child);
}

ir_routine *dlg_ir_routine_of(ir_compiler *c, ir_list entries) {
  ir_routine *routine = dlg_ir_alloc(c, sizeof *routine);
  ir_list *functions = &routine->functions;
  routine->entry = entries.count ? entries.items[0] : NULL;
  for (size_t i = 0; i < entries.count; i++)
    if (dlg_ir_is_first(c, routine, entries.items[i])) dlg_ir_push(c, functions, entries.items[i]);
  for (size_t i = 0; i < functions->count; i++) {
    const ir_function *f = functions->items[i];
    if (f->body) note_callees(c, routine, f->body);
  }
  return routine;
}
