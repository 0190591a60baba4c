/* Makes each variable that threads keep an array with an element for every thread. OpenCL C has no
 * heap, and a private array leaves every pointer in its address space.
 *
 *     each thread { float sum = 0; }         float sums[1056];
 *     each thread { out[t] = sum; }          each thread { sums[thread()] = 0; }
 *                                            each thread { out[t] = sums[thread()]; } */
#include "lang/passes/loops.h"

/* The extra warp keeps the arrays from all falling into one set of the cache. */
enum { LENGTH = CUDA_BLOCK_THREADS + WARP_LANES, PUN_ALIGNMENT = 16 };

static ir_node *new_array(ir_compiler *c, ir_routine *routine, const ir_node *use) {
  ir_variable *variable = use->variable;
  ir_region *region = dlg_region_of(c, routine, variable);
  size_t alignment = dlg_max(variable->alignment, region->uses & IR_IS_PUNNED ? PUN_ALIGNMENT : 1);
  size_t size = dlg_ir_size(use->type);
  if (size % alignment || size > IR_MAX_OBJECT_BYTES / LENGTH)
    ir_refuse(c, variable->at, "a variable that cannot be an array's element");
  ir_node *all = dlg_pass_temporary(c, routine->entry, variable->at, variable->name,
                                    dlg_ir_array(c, dlg_writable(c, use->type), LENGTH));
  all->variable->region = region;
  all->variable->alignment = variable->alignment;
  return all;
}

static ir_node *first_element(ir_compiler *c, ir_routine *routine, const ir_node *use) {
  ir_usage *usage = dlg_usage_of(c, use->variable);
  if (!usage->home) usage->home = new_array(c, routine, use);
  return dlg_ir_decay(c, usage->home);
}

static ir_node *settle(ir_compiler *c, ir_routine *routine, ir_node *node) {
  dlg_ir_spend(c, 1);
  if (node->kind == IR_EACH_THREAD) dlg_work_on_copies(c, node);
  if (node->kind == IR_DECLARE && dlg_usage_of(c, node->declare.variable)->is_kept)
    node = node->declare.value ? dlg_ir_initialization(c, node) : dlg_ir_block(c, node->at);
  if (ir_is_built_in(node, IR_FN_OF_ALL))
    return first_element(c, routine, node->built_in.args.items[0]);
  if (node->kind == IR_VARIABLE && dlg_usage_of(c, node->variable)->is_kept)
    return dlg_ir_subscript(
        c, first_element(c, routine, node),
        dlg_ir_built_in(c, node->at, IR_FN_THREAD, dlg_ir_basic(c, IR_LONG), IR_NO_NODES));
  IR_FOR_CHILDREN (child, node)
    *child = settle(c, routine, *child);
  return node;
}

static void run(ir_compiler *c, ir_routine *routine) {
  dlg_find_kept(c, routine);
  routine->entry->body = settle(c, routine, routine->entry->body);
}

const ir_pass dlg_pass_arrays = {"arrays", run};
