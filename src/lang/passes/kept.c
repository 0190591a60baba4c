/* Finds the variables that a thread keeps from one loop over threads to the next, and so needs its
 * own of while the others run. */
#include "lang/passes/loops.h"

typedef struct finder {
  ir_compiler *c;
  ir_routine *routine;
  const void *key;
  ir_list used; /* the private variables of the loops over threads */
} finder;

static void note_use(finder *s, ir_variable *variable, const ir_node *loop) {
  ir_usage *usage = dlg_usage_of(s->c, variable);
  if (!ir_is_private(variable) || usage->is_of_block) return;
  if (dlg_ir_is_first(s->c, s->key, variable)) dlg_ir_push(s->c, &s->used, variable);
  usage->is_kept |= !loop || (usage->loop && usage->loop != loop);
  usage->loop = loop;
}

static void find_uses(finder *s, const ir_node *node, const ir_node *loop) {
  dlg_ir_spend(s->c, 1);
  if (node->kind == IR_EACH_THREAD) loop = node;
  if (node->kind == IR_VARIABLE) note_use(s, node->variable, loop);
  if (node->kind == IR_DECLARE) {
    note_use(s, node->declare.variable, loop);
    dlg_usage_of(s->c, node->declare.variable)->is_declared = true;
  }
  if (node->kind == IR_ADDRESS || node->kind == IR_DECAY)
    if (ir_variable_behind(node->place))
      dlg_usage_of(s->c, ir_variable_behind(node->place))->is_pointed_to = true;
  IR_FOR_CHILDREN (child, node)
    find_uses(s, *child, ir_is_built_in(node, IR_FN_OF_ALL) ? NULL : loop);
}

static bool may_point_to_private(finder *s, ir_variable *variable) {
  if (!dlg_ir_has_pointers(variable->type)) return false;
  if (dlg_ir_is_aggregate(variable->type) || !variable->region) return true;
  ir_space space = dlg_region_target(s->c, variable->region)->space;
  return space == IR_PRIVATE || space == IR_ANYWHERE;
}

static bool stores_pointer(ir_compiler *c, const ir_node *node) {
  dlg_ir_spend(c, 1);
  IR_FOR_CHILDREN (child, node)
    if (stores_pointer(c, *child)) return true;
  if (!ir_is_store(node) || !dlg_ir_has_pointers(node->type)) return false;
  const ir_variable *variable = ir_variable_behind(node->store.place);
  return !variable || !ir_is_private(variable);
}

/* What a kept pointer points to must be kept too, and so for one in memory. */
static void keep_what_is_pointed_to(finder *s) {
  bool has_pointer = s->routine->one_space;
  for (size_t i = 0; i < s->routine->functions.count; i++)
    has_pointer |= stores_pointer(s->c, ((ir_function *)s->routine->functions.items[i])->body);
  for (size_t i = 0; i < s->used.count; i++)
    has_pointer |=
        dlg_usage_of(s->c, s->used.items[i])->is_kept && may_point_to_private(s, s->used.items[i]);
  for (size_t i = 0; i < s->used.count && has_pointer; i++) {
    ir_usage *usage = dlg_usage_of(s->c, s->used.items[i]);
    usage->is_kept |= usage->is_pointed_to;
  }
}

/* A temporary that one loop uses is each thread's own in that loop. */
static void declare_temporaries(finder *s) {
  ir_compiler *c = s->c;
  ir_list *temporaries = &s->routine->entry->temporaries;
  ir_list loops = {0};
  size_t count = 0;
  for (size_t i = 0; i < temporaries->count; i++) {
    ir_variable *variable = temporaries->items[i];
    const ir_usage *usage = dlg_usage_of(c, variable);
    if (usage->is_of_block) temporaries->items[count++] = variable;
    if (usage->is_of_block || usage->is_kept || !usage->loop) continue;
    void **ahead = dlg_ir_slot(c, usage->loop, s->key, 0);
    if (!*ahead) {
      *ahead = dlg_ir_block(c, usage->loop->at);
      dlg_ir_push(c, &loops, usage->loop);
    }
    dlg_ir_append(c, *ahead, dlg_ir_declare(c, variable, NULL));
  }
  temporaries->count = count;
  for (size_t i = 0; i < loops.count; i++) {
    ir_node *loop = loops.items[i];
    loop->each.body =
        dlg_ir_append_all(c, *dlg_ir_slot(c, loop, s->key, 0), loop->each.body->block.statements);
  }
}

void dlg_find_kept(ir_compiler *c, ir_routine *routine) {
  finder s = {.c = c, .routine = routine, .key = dlg_ir_new_key(c)};
  find_uses(&s, routine->entry->body, NULL);
  keep_what_is_pointed_to(&s);
  declare_temporaries(&s);
}
