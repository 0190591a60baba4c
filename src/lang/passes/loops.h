/* What the passes share that turn a kernel into a function for a whole block, on a CPU. They run in
 * this order: versions, flatten, scalars, loops, indices, and then neighbours, sequence and
 * storage for C, or arrays for OpenCL C. */
#ifndef DLG_PASSES_LOOPS_H
#define DLG_PASSES_LOOPS_H

#include "lang/passes/passes.h"

extern const ir_pass dlg_pass_versions, dlg_pass_checks, dlg_pass_flatten, dlg_pass_scalars,
    dlg_pass_loops, dlg_pass_loop_in_turns, dlg_pass_indices, dlg_pass_neighbours,
    dlg_pass_sequence, dlg_pass_storage, dlg_pass_arrays;

enum { WARP_LANES = 32, LONGEST_ROW = 2048, LARGEST_ON_STACK = 4096 };

/* What is known of a private variable. */
typedef struct ir_usage {
  size_t stores; /* in the text, with its declaration's */
  bool is_pointed_to;
  bool starts_natural; /* its first value is never negative */
  bool is_of_block;    /* there is one for the whole block, and not one for each thread */
  bool counts_rounds;  /* scalars.c made it, for a loop in which each thread has its own index */
  ir_node *formula;    /* stands for every use of it */

  /* kept.c's. */
  const ir_node *loop; /* over threads: the last that uses it */
  bool is_declared, is_kept;
  ir_node *home;
} ir_usage;

ir_usage *dlg_usage_of(ir_compiler *c, const ir_variable *variable);

static inline bool ir_is_private(const ir_variable *variable) {
  return variable->storage <= IR_TEMPORARY;
}

/* The variable that a place is a part of, or NULL. */
static inline ir_variable *ir_variable_behind(const ir_node *place) {
  while (place->kind == IR_MEMBER)
    place = place->member.object;
  return place->kind == IR_VARIABLE ? place->variable : NULL;
}

/* ---- scalars.c ---- */

/* Whether the block can work it out once, outside the loops over threads. */
bool dlg_is_of_block(ir_compiler *c, const ir_node *value);
bool dlg_reads_memory(const ir_node *value);
/* Whether threads that run it cannot tell in which order they do. */
bool dlg_is_independent(ir_compiler *c, const ir_node *node);
/* The private variable that a statement declares or stores to as a whole, or NULL. */
ir_variable *dlg_defined_by(const ir_node *statement);

/* ---- formulas.c ---- */

/* Puts each formula in the place of its variable. */
ir_node *dlg_with_formulas(ir_compiler *c, ir_node *node);
/* Gives the variable that `statement` defines a formula, if it is cheaper to work out again than to
 * keep. What the formula needs of the block's variables is copied by statements added to `out`. */
bool dlg_make_formula(ir_compiler *c, ir_function *f, const ir_node *statement, ir_node *out);

/* ---- kept.c ---- */

/* Sets `is_kept`, and declares each temporary that is not kept in the loop that uses it. */
void dlg_find_kept(ir_compiler *c, ir_routine *routine);

/* ---- overlaps.c ---- */

/* Whether one thread's accesses in it are right in any order. */
bool dlg_may_be_reordered(ir_compiler *c, const ir_node *body);

/* ---- registers.c ---- */

/* For a loop over threads, once it is known which variables are kept. */
void dlg_work_on_copies(ir_compiler *c, ir_node *loop);

/* ---- runs.c ---- */

/* The `run` of a loop over those threads for which the condition holds; or NULL if it does not go
 * by their places alone. The formulas have been put in. */
ir_node *dlg_runs_of(ir_compiler *c, ir_node *condition);
/* For how many threads from this one on the value goes up by one, if it does so in a way that a
 * compiler would not see; or else NULL. */
ir_node *dlg_hidden_rise_of(ir_compiler *c, ir_node *value);

static inline ir_node *dlg_whole_rows(ir_compiler *c, const dlg_token *at) {
  return dlg_ir_number(c, at, IR_INT, LONGEST_ROW);
}

/* ---- storage.c ---- */

/* The type without its `const`, since a constant may get its first value by a store. */
const ir_type *dlg_writable(ir_compiler *c, const ir_type *type);

/* ---- loops.c ---- */

/* A use of a new variable of the block. */
ir_node *dlg_block_temporary(ir_compiler *c, ir_function *f, const char *name, const ir_type *type);

#endif
