/* Calls the destructors in a body that has been read: a variable's on every way out of its block,
 * and a temporary's at the end of its full expression.
 *
 *     { Guard g(p);                     { Guard g = Guard(p);
 *       if (n) return Lock(q).get();      if (n) { r = (t = Lock(q), get(&t)), ~Lock(&t);
 *       n++; }                                     ~Guard(&g); return r; }
 *                                         n++; ~Guard(&g); } */
#include "lang/cuda/parser.h"

typedef struct temporary {
  ir_node *place;
  ir_node *is_made; /* a flag, if only one side of a condition makes it; or NULL */
} temporary;

typedef struct destroyer {
  ir_compiler *c;
  const ir_function *f;
  ir_list alive;                          /* of places: the objects in scope, oldest first */
  size_t outside_break, outside_continue; /* so many of them outlive that jump */
  ir_list temporaries;                    /* of the full expression at hand, oldest first */
  size_t conditions;                      /* around the part of it that is at hand */
} destroyer;

/* ---- One object ---- */

static void destroy(ir_compiler *c, ir_node *into, ir_node *place) {
  const ir_record *record = place->type->record;
  dlg_ir_descend(c);
  if (record && record->cuda->has_destructor) {
    ir_node *address =
        dlg_cu_coerce(c, dlg_ir_address(c, place), dlg_ir_pointer(c, place->type->bare));
    cu_call call = {.name = dlg_cu_member_name(c, place->at, place->type, CU_DESTRUCTOR),
                    .object = dlg_ir_dereference(c, address),
                    .args = dlg_cu_arguments(c, place->at, NULL, NULL)};
    dlg_ir_append(c, into, dlg_cu_call_named(c, &call));
  }
  for (size_t i = record ? record->fields.count : (size_t)place->type->length; i-- > 0;) {
    ir_node *part = dlg_cu_nth_part(c, place, i);
    if (dlg_cu_needs_destruction(part->type)) destroy(c, into, part);
  }
  dlg_ir_ascend(c);
}

/* ---- Temporaries ---- */

static bool makes_object(const ir_node *node) {
  return dlg_cu_needs_destruction(node->type) && dlg_cu_is_new_object(node);
}

/* Whether the object that the child makes lives on as the parent, or as a part of it. */
static bool takes_over(const ir_node *parent, ir_node *const *child) {
  switch (parent->kind) {
  case IR_ASSIGN: return child == &parent->store.value;
  case IR_SEQUENCE: return child + 1 == parent->sequence.items + parent->sequence.count;
  case IR_CAST: return parent->type->kind != IR_VOID;
  default: return parent->kind == IR_CHOICE || parent->kind == IR_AGGREGATE;
  }
}

/* `made` puts a new object in a temporary. */
static ir_node *note_temporary(destroyer *d, ir_node *made) {
  ir_compiler *c = d->c;
  temporary *added = dlg_ir_alloc(c, sizeof *added);
  added->place = made->store.place;
  dlg_ir_push(c, &d->temporaries, added);
  if (!d->conditions) return made;
  added->is_made = dlg_ir_held(c, made->at, dlg_ir_basic(c, IR_BOOL));
  ir_node *flagged = dlg_ir_store(c, added->is_made, dlg_ir_truth(c, made->at, true));
  return dlg_ir_sequence(c, made->at, IR_NODES(made, flagged));
}

static ir_node *put_in_temporary(destroyer *d, ir_node *value) {
  ir_compiler *c = d->c;
  if (value->type->kind == IR_ARRAY)
    ir_refuse(c, value->at, "a temporary array of objects with destructors");
  ir_node *held = dlg_ir_held(c, value->at, value->type);
  ir_node *made = note_temporary(d, dlg_ir_store(c, held, value));
  return dlg_ir_dereference(c,
                            dlg_ir_sequence(c, value->at, IR_NODES(made, dlg_ir_address(c, held))));
}

/* An assignment's right side comes first, and all other operands come from the left. */
static ir_node *find_temporaries(destroyer *d, ir_node *node, bool is_taken_over) {
  ir_nodes operands = dlg_ir_children(node);
  dlg_ir_spend(d->c, 1);
  bool is_dropped = !is_taken_over && makes_object(node);
  bool fills_temporary = ir_is_plain_store(node) && node->store.place->kind == IR_VARIABLE &&
                         node->store.place->variable->storage == IR_TEMPORARY &&
                         makes_object(node->store.value);
  for (size_t i = 0; i < operands.count; i++) {
    ir_node **child = &operands.items[node->kind == IR_ASSIGN ? operands.count - 1 - i : i];
    bool may_be_skipped = i && (node->kind == IR_LOGICAL || node->kind == IR_CHOICE);
    d->conditions += may_be_skipped;
    *child = find_temporaries(d, *child, takes_over(node, child));
    d->conditions -= may_be_skipped;
  }
  if (node->kind == IR_SEQUENCE) node->type = ir_last(node->sequence)->type;
  dlg_ir_finish(d->c, node);
  return is_dropped ? put_in_temporary(d, node) : fills_temporary ? note_temporary(d, node) : node;
}

/* These two add to a block or a sequence what comes before the expression, and after it. */
static ir_node *begin_expression(destroyer *d, ir_node *into, ir_node *value, bool is_taken_over) {
  value = find_temporaries(d, value, is_taken_over);
  for (size_t i = 0; i < d->temporaries.count; i++) {
    ir_node *flag = ((temporary *)d->temporaries.items[i])->is_made;
    if (flag)
      dlg_ir_append(d->c, into, dlg_ir_store(d->c, flag, dlg_ir_truth(d->c, flag->at, false)));
  }
  return value;
}

static void end_expression(destroyer *d, ir_node *into) {
  ir_compiler *c = d->c;
  while (d->temporaries.count) {
    const temporary *each = d->temporaries.items[--d->temporaries.count];
    if (!each->place) continue;
    ir_node *steps = dlg_ir_sequence(c, each->place->at, IR_NO_NODES);
    destroy(c, steps, each->place);
    if (each->is_made) {
      ir_node *nothing = dlg_ir_cast(c, each->is_made, steps->type);
      steps = dlg_ir_choice(c, steps->type, each->is_made, steps, nothing);
    }
    dlg_ir_append(c, into, steps);
  }
}

/* The head of an if, a loop or a switch. */
static ir_node *self_contained(destroyer *d, ir_node *value, bool is_used) {
  ir_node *steps = dlg_ir_sequence(d->c, value->at, IR_NO_NODES);
  value = begin_expression(d, steps, value, false);
  if (!d->temporaries.count) return value;
  if (is_used)
    value = dlg_ir_hold(d->c, steps, value);
  else
    dlg_ir_append(d->c, steps, value);
  end_expression(d, steps);
  return is_used ? dlg_ir_append(d->c, steps, value) : steps;
}

/* ---- Variables ---- */

/* The variable that a pointer was taken from, or NULL. */
static const ir_node *object_behind(const ir_node *pointer) {
  if (pointer->kind == IR_CAST) return object_behind(pointer->source);
  if (pointer->kind == IR_BINARY) return object_behind(pointer->binary.left);
  if (pointer->kind == IR_SEQUENCE) return object_behind(ir_last(pointer->sequence));
  if (pointer->kind != IR_ADDRESS && pointer->kind != IR_DECAY) return NULL;
  const ir_node *place = pointer->place;
  while (place->kind == IR_MEMBER)
    place = place->member.object;
  return place->kind == IR_DEREFERENCE ? object_behind(place->pointer) : place;
}

/* A temporary that a reference is bound to lives as long as that does. */
static void prolong(destroyer *d, const ir_type *type, const ir_node *value) {
  for (size_t i = 0; value->kind == IR_AGGREGATE && i < value->elements.count; i++)
    prolong(d, type->record ? ((ir_field *)type->record->fields.items[i])->type : type->of,
            value->elements.items[i]);
  if (type->kind != IR_REFERENCE) return;
  const ir_node *object = object_behind(value);
  for (size_t i = 0; i < d->temporaries.count; i++) {
    temporary *each = d->temporaries.items[i];
    dlg_ir_spend(d->c, 1);
    if (each->is_made && !object)
      ir_refuse(d->c, value->at, "a reference that may be to a temporary with a destructor");
    if (!object || object->kind != IR_VARIABLE || !each->place ||
        each->place->variable != object->variable)
      continue;
    dlg_ir_push(d->c, &d->alive, each->place);
    each->place = NULL;
  }
}

static void add_declaration(destroyer *d, ir_node *block, ir_node *node) {
  ir_variable *variable = node->declare.variable;
  if (node->declare.value) {
    node->declare.value = begin_expression(d, block, node->declare.value, true);
    prolong(d, variable->type, node->declare.value);
  }
  dlg_ir_append(d->c, block, dlg_ir_finish(d->c, node));
  end_expression(d, block);
  if (variable != d->f->self && dlg_cu_needs_destruction(variable->type))
    dlg_ir_push(d->c, &d->alive, dlg_ir_use(d->c, variable->at, variable));
}

/* Ends all but the oldest `kept`, and `spared`, which may be NULL. */
static void leave(destroyer *d, ir_node *block, size_t kept, const ir_variable *spared) {
  for (size_t i = d->alive.count; i-- > kept;) {
    ir_node *place = d->alive.items[i];
    if (place->variable != spared) destroy(d->c, block, place);
  }
}

/* ---- Statements ---- */

/* An object that is returned by its name is itself the result, and is not destroyed. */
static void add_return(destroyer *d, ir_node *block, ir_node *node) {
  ir_node *value = node->jump.value;
  bool is_named = value && value->kind == IR_VARIABLE && dlg_cu_has_lifetime(value->type);
  if (value && !is_named && !d->f->is_constructor) {
    value = begin_expression(d, block, value, true);
    if (d->temporaries.count || d->alive.count) value = dlg_ir_hold(d->c, block, value);
    end_expression(d, block);
  }
  leave(d, block, 0, is_named ? value->variable : NULL);
  node->jump.value = value;
  dlg_ir_append(d->c, block, dlg_ir_finish(d->c, node));
}

static ir_node *with_destructors(destroyer *d, const ir_node *block);

static void rework_loop_or_switch(destroyer *d, ir_node *node) {
  size_t outside_break = d->outside_break, outside_continue = d->outside_continue;
  d->outside_break = d->alive.count;
  if (node->kind == IR_SWITCH) {
    node->selection.value = self_contained(d, node->selection.value, true);
    node->selection.body = with_destructors(d, node->selection.body);
  } else {
    d->outside_continue = d->alive.count;
    node->loop.condition = self_contained(d, node->loop.condition, true);
    node->loop.body = with_destructors(d, node->loop.body);
    node->loop.step = self_contained(d, node->loop.step, false);
  }
  d->outside_break = outside_break;
  d->outside_continue = outside_continue;
}

static void add_statement(destroyer *d, ir_node *block, ir_node *node) {
  dlg_ir_spend(d->c, 1);
  switch (node->kind) {
  case IR_DECLARE: add_declaration(d, block, node); return;
  case IR_RETURN: add_return(d, block, node); return;
  case IR_BLOCK: node = with_destructors(d, node); break;
  case IR_LOOP:
  case IR_SWITCH: rework_loop_or_switch(d, node); break;
  case IR_IF:
    node->branch.condition = self_contained(d, node->branch.condition, true);
    node->branch.then = with_destructors(d, node->branch.then);
    node->branch.otherwise = with_destructors(d, node->branch.otherwise);
    break;
  case IR_BREAK: leave(d, block, d->outside_break, NULL); break;
  case IR_CONTINUE: leave(d, block, d->outside_continue, NULL); break;
  case IR_GOTO:
    if (d->alive.count)
      ir_refuse(d->c, node->at, "a goto in the scope of an object with a destructor");
    break;
  default:
    if (node->type) node = begin_expression(d, block, node, false);
  }
  dlg_ir_append(d->c, block, dlg_ir_finish(d->c, node));
  end_expression(d, block);
}

static bool ends_in_jump(const ir_node *block) {
  if (ir_is_empty(block)) return false;
  ir_kind last = ir_last(block->block.statements)->kind;
  return last == IR_RETURN || last == IR_BREAK || last == IR_CONTINUE;
}

static ir_node *with_destructors(destroyer *d, const ir_node *block) {
  ir_node *reworked = dlg_ir_emptied(d->c, block);
  size_t outside = d->alive.count;
  for (size_t i = 0; i < block->block.statements.count; i++)
    add_statement(d, reworked, block->block.statements.items[i]);
  if (!ends_in_jump(reworked)) leave(d, reworked, outside, NULL);
  d->alive.count = outside;
  return reworked;
}

ir_node *dlg_cu_add_destructors(ir_compiler *c, const ir_function *f, ir_node *body) {
  return c->cuda->has_destructors ? with_destructors(&(destroyer){.c = c, .f = f}, body) : body;
}
