/* Gives a variable a new name wherever its own block sets it anew. One that is set only once may
 * become a formula, or the block's, and then need not be kept for each thread.
 *
 *     int x = across; in(x);             int x = across; in(x);
 *     __syncthreads();                   __syncthreads();
 *     x = down; out(x);                  x_2 = down; out(x_2); */
#include "lang/passes/loops.h"

typedef struct renamer {
  ir_compiler *c;
  ir_routine *routine;
  ir_function *f;
  size_t switches; /* around this place; one may jump past any statement */
} renamer;

typedef struct versioned {
  const ir_node *block; /* that declares it */
  ir_variable *latest;
} versioned;

static versioned **versions_of(const renamer *r, const ir_variable *variable) {
  return (versioned **)dlg_ir_slot(r->c, variable, &dlg_pass_versions, 0);
}

static void note_declared(const renamer *r, ir_variable *variable, const ir_node *block) {
  const ir_type *type = variable->type;
  if ((!dlg_ir_is_arithmetic(type) && type->kind != IR_POINTER) || type->qualifiers & IR_VOLATILE ||
      dlg_region_of(r->c, r->routine, variable)->uses & IR_IS_POINTED_TO)
    return;
  versioned *made = *versions_of(r, variable) = dlg_ir_alloc(r->c, sizeof *made);
  *made = (versioned){block, variable};
}

/* `block` is the one that comes to this statement on every way to its later ones, or NULL. */
static ir_node *rename_in(renamer *r, ir_node *node, const ir_node *block) {
  dlg_ir_spend(r->c, 1);
  versioned *own = node->kind == IR_VARIABLE ? *versions_of(r, node->variable) : NULL;
  if (own) return dlg_ir_use(r->c, node->at, own->latest);
  ir_variable *set = block && ir_is_plain_store(node) ? dlg_defined_by(node) : NULL;
  versioned *next = set ? *versions_of(r, set) : NULL;
  if (node->kind == IR_BLOCK) block = r->switches ? NULL : node;
  r->switches += node->kind == IR_SWITCH;
  IR_FOR_CHILDREN (child, node)
    *child =
        rename_in(r, *child, node->kind == IR_BLOCK || node->kind == IR_SEQUENCE ? block : NULL);
  r->switches -= node->kind == IR_SWITCH;
  if (node->kind == IR_DECLARE && block) note_declared(r, node->declare.variable, block);
  if (next && next->block == block) {
    node->store.place = dlg_pass_temporary(r->c, r->f, node->at, set->name, set->type);
    next->latest = node->store.place->variable;
  }
  return node;
}

static void run(ir_compiler *c, ir_routine *routine) {
  for (size_t i = 0; i < routine->functions.count; i++) {
    renamer r = {c, routine, routine->functions.items[i], 0};
    if (!r.f->has_gotos) rename_in(&r, r.f->body, NULL);
  }
}

const ir_pass dlg_pass_versions = {"versions", run};
