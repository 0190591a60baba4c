/* The passes. Each is a file, which starts with an example of what it does. translate/ says which
 * of them run, and in which order. */
#ifndef DLG_PASSES_H
#define DLG_PASSES_H

#include "lang/ir/build.h"

enum { CUDA_BLOCK_THREADS = 1024 }; /* the most, on any device */

typedef struct ir_pass {
  const char *name; /* for --dump-after */
  void (*run)(ir_compiler *c, ir_routine *routine);
} ir_pass;

extern const ir_pass dlg_pass_specialize, dlg_pass_failures, dlg_pass_spaces, dlg_pass_pointers,
    dlg_pass_lockstep, dlg_pass_hoist, dlg_pass_variance, dlg_pass_hoist_waiting, dlg_pass_mask,
    dlg_pass_turns, dlg_pass_scratch, dlg_pass_own_warps, dlg_pass_own_atomics;
extern const ir_pass dlg_pass_addresses, dlg_pass_mixed;
extern const ir_pass dlg_pass_hoist_statements, dlg_pass_relax, dlg_pass_narrowing,
    dlg_pass_split_declarations;

/* ---- run.c ---- */

/* Runs those up to a NULL. After each, the tree is verified and dumped if that was asked for. */
void dlg_pass_run(ir_compiler *c, ir_routine *routine, const ir_pass *const *passes);
#define DLG_RUN_PASSES(c, routine, ...) \
  dlg_pass_run(c, routine, (const ir_pass *[]){__VA_ARGS__, NULL})
/* The same for a tree as its parser made it, which counts as after "parse". */
void dlg_pass_start(ir_compiler *c, const ir_routine *routine);
/* For a simple pass: puts what `replace` gives in the place of every node, children first. */
void dlg_pass_replace(ir_compiler *c, ir_routine *routine,
                      ir_node *(*replace)(ir_compiler *c, ir_node *node));
/* Once the functions that wait have been written out in the kernel. */
void dlg_pass_drop_waiting(ir_routine *routine);
/* A use of a new temporary of that function. */
ir_node *dlg_pass_temporary(ir_compiler *c, ir_function *f, const dlg_token *at, const char *name,
                            const ir_type *type);

/* ---- spaces.c ---- */

ir_region *dlg_region_of(ir_compiler *c, ir_routine *routine, ir_variable *variable);
/* For a routine's `one_space`. */
ir_region *dlg_region_for_all(ir_compiler *c);
/* For its `addressed`. */
ir_region *dlg_region_for_addresses(ir_compiler *c);
/* For mixed.c, which clears those of the tree itself. */
void dlg_regions_start_anew(ir_compiler *c, ir_routine *routine);
/* Refuses two that lie in different spaces, unless they may be mixed. Either may be NULL. */
void dlg_region_merge(ir_compiler *c, ir_routine *routine, const dlg_token *at, ir_region *a,
                      ir_region *b);
ir_region *dlg_region_target(ir_compiler *c, ir_region *region);
ir_region *dlg_region_field_target(ir_compiler *c, const ir_routine *routine,
                                   const ir_field *field);

/* ---- pointers.c ---- */

/* Whether reading memory of one type as the other leaves every pointer a pointer. */
bool dlg_types_hold_pointers_alike(const ir_type *a, const ir_type *b);
/* People give `extern __shared__` any type, even a pointer's, and only ever cast it. */
bool dlg_is_raw_memory(const ir_node *pointer);

/* Whether the node compares a pointer to shared memory with null; and then, whether its answer is
 * all that it does, and is known. */
bool dlg_tests_shared_for_null(const ir_node *node);
bool dlg_is_never_null(const ir_node *test);

/* ---- mixed.c ---- */

/* Whether the pass has work to do, once the routine's spaces are known. */
bool dlg_needs_mixed(ir_compiler *c, ir_routine *routine);

/* ---- hoist.c ---- */

/* Sets `syncs` to the bits of `kinds` that apply, and gives whatever has one its own statement. */
void dlg_pass_hoist_kinds(ir_compiler *c, ir_routine *routine, unsigned kinds);

/* The call in such a statement, which may store its result in a temporary. */
static inline ir_node *ir_hoisted_call(ir_node *statement) {
  return statement->kind == IR_ASSIGN ? statement->store.value : statement;
}

/* ---- failures.c ---- */

ir_node *dlg_pass_failure_record(ir_compiler *c, ir_routine *routine, const dlg_token *at);
/* A call that tells the host `what`, with the file and line. */
ir_node *dlg_pass_report(ir_compiler *c, ir_routine *routine, const dlg_token *at,
                         const char *what);

/* ---- facts.c and waiting.c, for variance.c ---- */

ir_variance dlg_facts_variance(ir_facts facts);
/* The same, with nothing said of the low bits. */
ir_facts dlg_facts_blurred(ir_facts facts);
/* Of a value that is one or the other, and of one that is worked out from both. */
ir_facts dlg_facts_either(ir_facts a, ir_facts b);
ir_facts dlg_facts_computed_from(ir_facts a, ir_facts b);
/* What is left of them in a value of that type. */
ir_facts dlg_facts_as(const ir_type *type, ir_facts facts);
ir_facts dlg_facts_of_integer(const ir_node *node);
/* Of a binary operator, or of an assignment that applies one. */
ir_facts dlg_facts_of_operator(const ir_node *node, ir_facts left, ir_facts right);
ir_facts dlg_facts_of_position(const ir_node *call, ir_facts axis);

/* Whether a loop goes round only if its compare-and-swap has lost to another thread, so that it
 * ends by itself. `since` counts the observations before it. */
bool dlg_loop_only_retries(ir_compiler *c, const ir_node *loop, uint32_t since);
/* Whether a loop that may wait also counts towards its end or stores results, so that it may be
 * right to take very long. */
bool dlg_loop_works_meanwhile(ir_compiler *c, const ir_node *loop);

/* ---- order.c ---- */

/* How the threads of a block get through its barriers, from the fastest way to the most general. */
typedef enum ir_order { IR_TOGETHER, IR_MASKED, IR_IN_TURNS } ir_order;

typedef struct ir_plan {
  ir_order order;
  bool needs_whole_warps;     /* masking is right only if a block's rows are whole warps */
  bool has_switch;            /* with a wait inside */
  bool branches_around_waits; /* even if all threads go the same way */
} ir_plan;

/* The fastest order that is proved right, loops that wait aside. */
ir_plan dlg_choose_order(ir_compiler *c, const ir_routine *routine);

/* A barrier waits for those who pass it by, so their side of a masked `if` runs first. */
static inline bool ir_runs_then_first(const ir_node *node) {
  return node->branch.otherwise->syncs;
}

/* ---- scratch.c ---- */

/* A pointer to the routine's shared array of that name. */
ir_node *dlg_pass_shared_words(ir_compiler *c, ir_routine *routine, const dlg_token *at,
                               const char *name, size_t count);
/* Does the pass's work on one call, in which a thread takes part only if `active` holds. */
void dlg_pass_give_scratch(ir_compiler *c, ir_routine *routine, ir_node *call, ir_node *active);

#endif
