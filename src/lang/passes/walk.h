/* What the three files share that walk a kernel for its pairs of accesses. accesses.c has the
 * statements, values.c the expressions, and past.c what has happened since the last barrier. */
#ifndef DLG_PASSES_WALK_H
#define DLG_PASSES_WALK_H

#include "lang/passes/accesses.h"

enum { MAX_DEPTH = 2 * IR_MAX_HEIGHT }; /* a call is followed into its function */

typedef struct link {
  const struct link *next;
  ir_access *access;
} link;

/* What may have happened since the last barrier, on any way that leads to some place. */
typedef struct past {
  const link *accesses;
  uint64_t heads; /* a bit for each loop around it whose round may have started since then */
  bool is_reached;
} past;

/* A loop, a switch or a function. */
typedef struct construct {
  struct construct *outer;
  ir_kind kind; /* IR_LOOP, IR_SWITCH or IR_CALL */
  uint64_t head;
  size_t since, time, changes; /* the numbers of symbols, accesses and changes before it */
  const ir_guard *guards;
  past entered, left, again; /* the last by a continue or a goto */
  const link *exposed;       /* what a round may do before its first barrier */
  const ir_sum *result;
  size_t returns;
  bool goes_back;
} construct;

typedef struct change {
  const ir_variable *variable;
  const ir_sum *before;
} change;

typedef struct walker {
  ir_algebra *a;
  ir_compiler *c;
  const ir_function *f;
  construct *inside;
  past now;
  const ir_guard *guards;
  const ir_spot *spot;
  ir_list pairs, changes;
  size_t time, merges, depth, loops, plain_calls;
  bool is_looking_ahead; /* at an expression that is not being run */
  bool is_in_recursion;  /* where threads cannot wait */
} walker;

enum { VALUE, ADDRESS };

static inline const ir_sum **known(walker *w, const ir_variable *variable, int what) {
  return (const ir_sum **)dlg_ir_slot(w->c, variable, w->a->key, (uint64_t)what);
}

static inline const ir_sum *number(walker *w, uint64_t value) {
  return dlg_constant_value(w->a, (int64_t)value);
}

static inline const ir_sum *operate(walker *w, ir_operator op, const ir_sum *left,
                                    const ir_sum *right) {
  return left && right ? dlg_operator_value(w->a, op, left, right) : NULL;
}

static inline void descend(walker *w, const ir_node *node) {
  dlg_ir_spend(w->c, 1);
  if (++w->depth > MAX_DEPTH)
    dlg_ir_exceed(w->c, node->at, "the depth of operators, statements and calls", MAX_DEPTH);
}

static inline const ir_sum *or_any(walker *w, const ir_sum *value) {
  return value ? value : dlg_any_value(w->a);
}

/* ---- past.c ---- */

void dlg_walk_merge(walker *w, past *into, const past *from);
void dlg_walk_jump_to(walker *w, past *target);
void dlg_walk_pass_barrier(walker *w);
void dlg_walk_note(walker *w, const ir_access *given);
construct *dlg_walk_enter(walker *w, ir_kind kind);
void dlg_walk_start_rounds(walker *w, construct *in);
/* `end` is the past with which another round starts. */
void dlg_walk_end_rounds(walker *w, construct *in, const past *end, ir_node *body);
void dlg_walk_leave(walker *w);

/* ---- values.c ---- */

const ir_variable *dlg_walk_tracked_in(const walker *w, const ir_node *place);
const ir_sum *dlg_walk_held_by(walker *w, const ir_variable *variable);
void dlg_walk_set(walker *w, const ir_variable *variable, const ir_sum *value);
void dlg_walk_take_back(walker *w, size_t since);
/* Where ways join, a variable that one of them has changed may hold anything. Each stays listed
 * once, for the joins further out. */
void dlg_walk_forget_changes(walker *w, size_t since);
const ir_sum *dlg_walk_new_object(walker *w, ir_space space);
/* `value` may be NULL. */
void dlg_walk_declare(walker *w, const ir_variable *variable, const ir_sum *value);
/* What a store leaves in a place that held `before`. */
const ir_sum *dlg_walk_updated(walker *w, const ir_node *store, const ir_sum *before,
                               const ir_sum *given);
const ir_sum *dlg_walk_of_parts(walker *w, const ir_node *node);
/* NULL if it is neither an integer nor a pointer. */
const ir_sum *dlg_walk_value(walker *w, ir_node *node);

/* ---- accesses.c ---- */

const ir_sum *dlg_walk_function(walker *w, const ir_function *f);

#endif
