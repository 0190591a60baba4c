/* Shows a C compiler that the threads of a run use neighbouring elements, where an index hides that
 * behind unsigned arithmetic, which may wrap, or behind an operator on bits. The index is worked
 * out once, for the first thread, and the run ends where it would stop rising.
 *
 *     each thread {                      each thread in runs of (start = i ^ 64, 64 - i % 64) {
 *       out[i ^ 64] = 1;                   out[start + x_in_run()] = 1;
 *     }                                  } */
#include "lang/passes/loops.h"

enum { MOST_STARTS = 16, LARGEST_INDEX = 200 };

typedef struct liner {
  ir_compiler *c;
  ir_function *f;
  ir_node *loop;
  ir_node *starts; /* a sequence of stores, and then of the run's length */
} liner;

static ir_node **value_in_loop(const liner *l, const ir_variable *variable) {
  return (ir_node **)dlg_ir_slot(l->c, l->loop, variable, IR_DECLARE);
}

/* A copy in which the loop's own variables stand for their values; or NULL if `room` runs out. */
static ir_node *written_out(const liner *l, ir_node *node, size_t *room) {
  dlg_ir_spend(l->c, 1);
  if (!*room) return NULL;
  --*room;
  if (node->kind == IR_VARIABLE && *value_in_loop(l, node->variable))
    return written_out(l, *value_in_loop(l, node->variable), room);
  if (!dlg_ir_children(node).count) return node;
  node = dlg_ir_copy(l->c, node);
  IR_FOR_CHILDREN (child, node)
    if (!(*child = written_out(l, *child, room))) return NULL;
  return dlg_ir_finish(l->c, node);
}

/* The variable that holds its value for the first thread of the run, or NULL. */
static ir_node *start_of(liner *l, ir_node *index) {
  ir_compiler *c = l->c;
  ir_node *value = written_out(l, index, &(size_t){LARGEST_INDEX});
  ir_node *length = value ? dlg_hidden_rise_of(c, value) : NULL;
  if (!length) return NULL;
  IR_FOR_CHILDREN (store, l->starts)
    if (dlg_ir_are_alike(c, (*store)->store.value, value)) return (*store)->store.place;
  if (l->starts->sequence.count == MOST_STARTS) return NULL;
  ir_node *start = dlg_block_temporary(c, l->f, "start", value->type);
  dlg_ir_append(c, l->starts, dlg_ir_store(c, start, value));
  l->loop->each.run =
      dlg_ir_built_in(c, index->at, IR_FN_MIN, length->type, IR_NODES(l->loop->each.run, length));
  return start;
}

static bool may_wrap_unseen(const ir_type *type) {
  return !dlg_ir_is_signed(type) && dlg_ir_size(type) < sizeof(int64_t);
}

/* The whole index may take a wider type, but a part of it must keep its own. */
static ir_node *lined_up(liner *l, ir_node *node, bool is_whole) {
  ir_compiler *c = l->c;
  if (!dlg_ir_is_integer(node->type) || (may_wrap_unseen(node->type) && !is_whole)) return node;
  ir_node *start = start_of(l, node);
  if (start) {
    const ir_type *type = may_wrap_unseen(node->type) ? dlg_ir_basic(c, IR_LONG) : start->type;
    ir_node *x = dlg_ir_built_in(c, node->at, IR_FN_X_IN_RUN, dlg_ir_basic(c, IR_INT), IR_NO_NODES);
    return dlg_ir_binary(c, IR_ADD, dlg_ir_convert(c, start, type), dlg_ir_convert(c, x, type));
  }
  if (node->kind != IR_CAST && !ir_is_binary(node, IR_ADD) && !ir_is_binary(node, IR_SUBTRACT))
    return node;
  IR_FOR_CHILDREN (part, node)
    *part = lined_up(l, *part, false);
  return dlg_ir_finish(c, node);
}

static void line_up_indices(liner *l, ir_node *node) {
  dlg_ir_spend(l->c, 1);
  IR_FOR_CHILDREN (child, node)
    line_up_indices(l, *child);
  if (ir_is_binary(node, IR_ADD) && node->type->kind == IR_POINTER)
    node->binary.right = lined_up(l, node->binary.right, true);
  dlg_ir_finish(l->c, node);
  if (node->kind != IR_DECLARE || !dlg_ir_is_integer(node->declare.variable->type)) return;
  const ir_usage *usage = dlg_usage_of(l->c, node->declare.variable);
  if (usage->stores == 1 && !usage->is_pointed_to)
    *value_in_loop(l, node->declare.variable) = node->declare.value;
}

static void find_loops(ir_compiler *c, ir_function *f, ir_node *node) {
  dlg_ir_spend(c, 1);
  if (node->type) return;
  if (node->kind == IR_EACH_THREAD && node->each.is_independent) {
    liner l = {c, f, node, dlg_ir_sequence(c, node->at, IR_NO_NODES)};
    line_up_indices(&l, node->each.body);
    node->each.run = dlg_ir_conclude(c, l.starts, node->each.run);
  }
  IR_FOR_CHILDREN (child, node)
    if (node->kind != IR_EACH_THREAD) find_loops(c, f, *child);
  dlg_ir_finish(c, node);
}

static void run(ir_compiler *c, ir_routine *routine) {
  find_loops(c, routine->entry, routine->entry->body);
}

const ir_pass dlg_pass_neighbours = {"neighbours", run};
