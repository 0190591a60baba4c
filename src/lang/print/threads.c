/* The loops over a block's threads, in C and in OpenCL C. The macros are in
 * library/targets/each_thread.inc. */
#include "lang/print/printer.h"

bool dlg_print_asks_for_thread(const ir_node *call) {
  switch (call->built_in.which) {
  case IR_FN_REPORT:
  case IR_FN_CLEAR_ALL:
  case IR_FN_EXCHANGE_ALL:
  case IR_FN_MATCH_ALL:
  case IR_FN_TAKE_TURNS:
  case IR_FN_WAITS_IN_VAIN:
  case IR_FN_CHECK:
  case IR_FN_STACK_IS_FULL:
  case IR_FN_RELEASE:
  case IR_FN_ARRIVE: return true;
  default: return ir_has_nature(call, IR_POSITION);
  }
}

/* Whether it shows where along x one block ends and the next starts. A thread that is switched off
 * counts too, since it slows down all the others of its block. */
static bool shows_block(const ir_node *call) {
  switch (call->built_in.which) {
  case IR_FN_X_IN_GRID:
  case IR_FN_GLOBAL_X:
  case IR_FN_X_IN_RUN:
  case IR_FN_THREAD:
  case IR_FN_KEPT_AREA:
  case IR_FN_LARGE_AREA:
  case IR_FN_VARIABLES_AREA:
  case IR_FN_IS_FIRST_BLOCK:
  case IR_FN_CLEAR_ALL: return false;
  case IR_FN_NEXT_THREAD: return true;
  case IR_FN_LOCAL_ID:
  case IR_FN_LOCAL_SIZE:
  case IR_FN_GROUP_ID:
  case IR_FN_NUM_GROUPS:
  case IR_FN_GLOBAL_ID:
  case IR_FN_GLOBAL_SIZE: {
    const ir_node *axis = call->built_in.args.items[0];
    return axis->kind != IR_INTEGER || !axis->integer;
  }
  default: return dlg_print_asks_for_thread(call);
  }
}

enum { NEEDS_THREAD = 1, NEEDS_WARPS = 2, NEEDS_OWN_BLOCK = 4, NEEDS_X = 8, IS_KNOWN = 16 };

/* As in `out[x * n + y]`, which counts on a narrow block to stay in the cache. A choice
 * there is the sign of a run. */
static bool may_stride(const ir_node *node) {
  return ir_is_binary(node, IR_MULTIPLY) && dlg_ir_is_integer(node->type) &&
         node->binary.left->kind != IR_CHOICE && node->binary.left->kind != IR_INTEGER &&
         node->binary.right->kind != IR_INTEGER;
}

static unsigned needs_of(printer *p, const ir_node *node) {
  dlg_ir_spend(p->c, 1);
  unsigned needs = 0;
  if (node->kind == IR_BUILT_IN && dlg_print_asks_for_thread(node)) needs = NEEDS_THREAD;
  if (node->kind == IR_BUILT_IN && shows_block(node)) needs |= NEEDS_OWN_BLOCK;
  if (ir_is_built_in(node, IR_FN_X_IN_WARP) || ir_is_built_in(node, IR_FN_WARP_IN_ROW))
    needs |= NEEDS_WARPS;
  if (ir_is_built_in(node, IR_FN_X_IN_GRID) || ir_is_built_in(node, IR_FN_GLOBAL_X))
    needs |= NEEDS_X;
  if (node->kind == IR_CALL) needs = dlg_print_needs_of(p, node->call.function);
  IR_FOR_CHILDREN (child, node)
    needs |= needs_of(p, *child);
  return needs & NEEDS_X && may_stride(node) ? needs | NEEDS_OWN_BLOCK : needs;
}

unsigned dlg_print_needs_of(printer *p, const ir_function *f) {
  void **known = dlg_ir_slot(p->c, f, p, IS_KNOWN);
  if (!*known) *known = (void *)(uintptr_t)(needs_of(p, f->body) | IS_KNOWN);
  return (unsigned)(uintptr_t)*known & ~(unsigned)IS_KNOWN;
}

bool dlg_print_may_join_blocks(printer *p, const ir_routine *routine) {
  return !routine->takes_turns && !routine->entry->syncs &&
         !(dlg_print_needs_of(p, routine->entry) & NEEDS_OWN_BLOCK);
}

static void put_loop(printer *p, const ir_node *loop, ir_node *is_off) {
  size_t number = ++p->loops;
  dlg_print_require(p, "dlg_each_thread");
  dlg_print(p, "DLG_EACH_RUN ");
  dlg_print_operand(p, loop->each.run, PRINT_ASSIGNMENT);
  dlg_text_format(&p->text, "; DLG_EACH_THREAD(%s, %s)",
                  needs_of(p, loop) & NEEDS_WARPS ? "DLG_TO_END_OF_WARP" : "DLG_TO_END_OF_ROW",
                  loop->each.may_be_reordered && !is_off ? "DLG_IN_ANY_ORDER" : "");
  if (is_off) {
    dlg_print(p, " if (");
    dlg_print_operand(p, is_off, PRINT_COMMA);
    dlg_print(p, ") continue;");
  }
  dlg_print_statement(p, loop->each.body);
  dlg_text_format(&p->text, " dlg_next%zu: DLG_END_EACH", number);
}

/* With every thread on, a loop needs no masks, which some processors lack and all pay for. */
void dlg_print_each_thread(printer *p, const ir_node *loop) {
  const ir_node *mask = loop->each.is_off;
  bool is_masked = mask->kind == IR_LOGICAL;
  if (is_masked && loop->each.is_independent) {
    dlg_print(p, "if (!(");
    dlg_print_operand(p, mask->binary.left, PRINT_COMMA);
    dlg_print(p, ")) ");
    put_loop(p, loop, NULL);
    dlg_print(p, " else ");
  }
  put_loop(p, loop, is_masked ? mask->binary.right : NULL);
}

bool dlg_print_next_thread(printer *p) {
  dlg_text_format(&p->text, "goto dlg_next%zu", p->loops);
  return true;
}

void dlg_print_thread_argument(printer *p, const ir_node *call) {
  if (call->kind != IR_CALL || !dlg_print_needs_of(p, call->call.function)) return;
  dlg_print_separator(p);
  dlg_print(p, "dlg_at");
}
