/* Integers and addresses as sums of products of symbols, and what can be proved of them. lockstep.c
 * finds out with these whether two lanes of a warp may use the same memory. */
#ifndef DLG_PASSES_SUMS_H
#define DLG_PASSES_SUMS_H

#include "lang/passes/passes.h"

enum { MOST_FACTORS = 4, LARGEST_COEFFICIENT = 1 << 30 };
enum { ALONG_X = 1, ALONG_Y = 2, ALONG_Z = 4 };

typedef struct ir_sum ir_sum;

/* What a value depends on. */
typedef struct ir_sources {
  size_t newest;   /* the number of the last symbol that was made anew; or 0 if it never changes */
  unsigned axes;   /* along which it may differ between the lanes of a warp */
  bool is_obscure; /* it takes more than constants and the thread's place in its block */
  bool is_loaded;  /* it takes something from memory that differs by lane */
} ir_sources;

typedef enum ir_symbol_kind {
  IR_SOME_VALUE,
  IR_THREAD_INDEX,
  IR_OBJECT,  /* the address of a variable, or of the buffer that an argument points into */
  IR_ROUND,   /* of a loop, counted from 0 */
  IR_STRIDE,  /* what all lanes change alike from round to round, but not by adding */
  IR_OPERATED /* `op` applied to `left` and `right` */
} ir_symbol_kind;

typedef struct ir_symbol {
  size_t number; /* even, but for a twin */
  ir_symbol_kind kind;
  ir_sources sources;
  bool is_natural; /* it is never negative */
  ir_space space;  /* of an object */
  ir_operator op;
  const ir_sum *left, *right; /* a thread's index has the size of the block on the right */
  struct ir_symbol *twin;     /* the same, as another lane has it */
  size_t seen;                /* collisions.c's */
} ir_symbol;

typedef struct ir_term {
  int64_t times;
  ir_symbol *factors[MOST_FACTORS]; /* by their numbers, and then NULL */
} ir_term;

/* Its terms are in order, so equal sums look alike. */
struct ir_sum {
  size_t count;
  ir_term terms[];
};

/* ---- sums.c ---- */

/* Each gives NULL if the result would be too large, or if it is given NULL. */
const ir_sum *dlg_sum_number(ir_compiler *c, int64_t number);
const ir_sum *dlg_sum_of(ir_compiler *c, ir_symbol *symbol);
/* `a + times * b` */
const ir_sum *dlg_sum_add(ir_compiler *c, const ir_sum *a, int64_t times, const ir_sum *b);
const ir_sum *dlg_sum_plus(ir_compiler *c, const ir_sum *a, int64_t number);
const ir_sum *dlg_sum_product(ir_compiler *c, const ir_sum *a, const ir_sum *b);
/* Divided by a number that divides every term. */
const ir_sum *dlg_sum_shrunk(ir_compiler *c, const ir_sum *sum, int64_t by);
/* With the twin of each symbol that differs along those axes, or is as new as `since`. */
const ir_sum *dlg_sum_twin(ir_compiler *c, const ir_sum *sum, unsigned axes, size_t since);
/* Gives the terms that have that factor, without it, and leaves the others in `rest`. */
const ir_sum *dlg_sum_divide(ir_compiler *c, const ir_sum *sum, const ir_symbol *factor,
                             const ir_sum **rest);

bool dlg_sums_are_equal(const ir_sum *a, const ir_sum *b);
uint64_t dlg_sum_hash(const ir_sum *sum);
/* The coefficient of the term that is this symbol alone; or for NULL, the constant term. */
int64_t dlg_sum_coefficient(const ir_sum *sum, const ir_symbol *symbol);
/* NULL unless the sum is one symbol and nothing else. */
ir_symbol *dlg_sum_symbol(const ir_sum *sum);
bool dlg_sum_is_natural(const ir_sum *sum);
ir_sources dlg_sources_of(const ir_sum *sum);
ir_sources dlg_sources_of_both(ir_sources a, ir_sources b);
int64_t dlg_common_divisor(int64_t a, int64_t b);

static inline bool ir_sum_is_number(const ir_sum *sum) {
  return !sum->count || (sum->count == 1 && !sum->terms[0].factors[0]);
}

/* Runs a statement with `*factor` as each factor of a term in turn. */
#define IR_FOR_FACTORS(factor, term)                \
  for (ir_symbol *const *(factor) = (term).factors; \
       (factor) < (term).factors + MOST_FACTORS && *(factor); (factor)++)

/* ---- symbols.c ---- */

typedef enum ir_claim { IR_IS_NATURAL, IR_IS_ZERO, IR_DECIDES } ir_claim;

/* What holds for the lanes that come to some place. A list shares its tail with those of the places
 * around. IR_DECIDES says only that the sum chooses who comes. */
typedef struct ir_guard {
  const struct ir_guard *outer;
  ir_claim claim;
  const ir_sum *sum;
} ir_guard;

/* The symbols of one kernel. No function here gives NULL for a sum, or takes it. */
typedef struct ir_algebra {
  ir_compiler *c;
  const void *key;
  size_t next_number;
  ir_symbol *thread[3], *warp;
  bool asks_for_thread;
} ir_algebra;

ir_algebra dlg_new_algebra(ir_compiler *c);
/* One that is unlike any other. */
ir_symbol *dlg_new_symbol(ir_algebra *a, ir_symbol_kind kind, ir_sources sources);
/* A value of which nothing is known. */
const ir_sum *dlg_any_value(ir_algebra *a);
const ir_sum *dlg_constant_value(ir_algebra *a, int64_t number);
const ir_sum *dlg_position_value(ir_algebra *a, ir_built_in which, size_t axis);
/* The same symbol for the same three, of which `what` tells the function. */
const ir_sum *dlg_function_value(ir_algebra *a, const void *what, const ir_sum *left,
                                 const ir_sum *right);
/* Of an operator with two operands, on integers that are taken not to overflow. */
const ir_sum *dlg_operator_value(ir_algebra *a, ir_operator op, const ir_sum *left,
                                 const ir_sum *right);
/* People cut shared memory into arrays, at offsets that they work out from the kernel's arguments.
 * A pointer that is declared so gives an object of its own, and any other stays as it is. */
const ir_sum *dlg_as_own_array(ir_algebra *a, const ir_sum *pointer);
const ir_guard *dlg_guarded(ir_algebra *a, const ir_guard *outer, ir_claim claim,
                            const ir_sum *sum);
/* Adds what follows from a condition's being true, or false. */
const ir_guard *dlg_assume(ir_algebra *a, const ir_guard *outer, const ir_sum *condition,
                           bool holds);

/* ---- inequalities.c ---- */

typedef struct ir_solver ir_solver;

ir_solver *dlg_new_solver(ir_compiler *c);
/* Whether it is proved that no integers make all that is claimed true. A solver has only so much
 * time for all its questions, and then proves no more. */
bool dlg_is_impossible(ir_solver *s, const ir_guard *claims);
bool dlg_solver_is_tired(const ir_solver *s);

#endif
