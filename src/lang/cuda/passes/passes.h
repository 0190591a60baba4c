/* What is done to one kernel between the front end and the printer, in this order. */
#ifndef DLG_CUDA_PASSES_H
#define DLG_CUDA_PASSES_H

#include "lang/cuda/front/front.h"

typedef struct cu_kernel {
  cu_function *entry;
  cu_list functions;         /* its own copies, each after all that it calls */
  cu_region *dynamic_shared; /* every `extern __shared__` array is the same memory */
  const cu_type *dynamic_type;
  cu_variable *failure; /* the dlg_failure_record, if it can fail */
  bool may_wait;        /* it has a loop that waits for another thread */
  bool takes_turns;
  bool is_settled; /* variance.c's */
} cu_kernel;

/* How the threads of a block get through its barriers, from the fastest way to the most general. */
typedef enum cu_order { CU_TOGETHER, CU_MASKED, CU_IN_TURNS } cu_order;

typedef struct cu_plan {
  cu_order order;
  bool needs_whole_warps;     /* masking is right only if a block's rows are whole warps */
  bool branches_around_waits; /* even if all threads go the same way */
} cu_plan;

/* Copies the kernel and, for each call, the function called; so that the later passes can treat a
 * parameter as a variable that is assigned once. Lists in braces become assignments. */
cu_kernel *dlg_cu_specialize(cu_compiler *c, cu_function *kernel);
/* A use of the kernel's copy of one of the library's. */
cu_node *dlg_cu_library_variable(cu_compiler *c, cu_kernel *k, const dlg_token *at,
                                 const char *name);
cu_node *dlg_cu_temporary(cu_compiler *c, cu_function *f, const dlg_token *at, const char *name,
                          const cu_type *type);

/* Turns each failure into a report to the host and returns. */
void dlg_cu_lower_failures(cu_compiler *c, cu_kernel *k);
cu_node *dlg_cu_failure_record(cu_compiler *c, cu_kernel *k, const dlg_token *at);
/* A call that tells the host `what`, with the file and line. */
cu_node *dlg_cu_report(cu_compiler *c, cu_kernel *k, const dlg_token *at, const char *what);

/* Gives every lvalue and pointer a region, and every region its address space. It may be run again
 * to cover what a later pass has added. */
void dlg_cu_infer_spaces(cu_compiler *c, cu_kernel *k);
cu_region *dlg_cu_root(cu_region *region);
cu_region *dlg_cu_region_of(cu_compiler *c, cu_kernel *k, cu_variable *variable);
cu_region *dlg_cu_target_of(cu_compiler *c, cu_region *region);
cu_region *dlg_cu_field_target(cu_compiler *c, const cu_kernel *k, const cu_field *field);
/* Refuses the uses of pointers that OpenCL C 1.2 cannot express. */
void dlg_cu_check_pointers(cu_compiler *c, cu_kernel *k);

/* Finds the stores that count on a warp's threads moving in step, and sets their `value`. */
void dlg_cu_find_lockstep(cu_compiler *c, cu_kernel *k);

/* Sets `syncs` to the bits of `kinds` that apply, and moves whatever has one into a statement of
 * its own: a call, or the assignment of a call to a temporary. Its arguments are constants or
 * temporaries. */
void dlg_cu_hoist(cu_compiler *c, cu_kernel *k, unsigned kinds);

/* Sets `variance`, `is_left_apart`, `may_wait`, and what each jump leaves. */
void dlg_cu_find_variance(cu_compiler *c, cu_kernel *k);

/* For that pass, in facts.c. */
cu_variance dlg_cu_variance_of(cu_facts facts);
/* The same, with nothing said of the low bits. */
cu_facts dlg_cu_blurred(cu_facts facts);
/* Of a value that is one or the other, and of one that is worked out from both. */
cu_facts dlg_cu_either(cu_facts a, cu_facts b);
cu_facts dlg_cu_computed_from(cu_facts a, cu_facts b);
/* What is left of them in a value of that type. */
cu_facts dlg_cu_facts_as(const cu_type *type, cu_facts facts);
cu_facts dlg_cu_facts_of_integer(const cu_node *node);
cu_facts dlg_cu_facts_of_operator(const cu_node *node, cu_facts left, cu_facts right);
/* Of get_local_id and its kin. */
cu_facts dlg_cu_facts_of_index(const cu_node *call);

/* In waiting.c. Whether a loop goes round only if its compare-and-swap has lost to another thread,
 * so that it ends by itself. `since` counts the observations before it. */
bool dlg_cu_only_retries(cu_compiler *c, const cu_node *loop, uint32_t since);
/* Whether a loop that may wait also counts towards its end or stores results, so that it may be
 * right to take very long. */
bool dlg_cu_works_meanwhile(cu_compiler *c, const cu_node *loop);

/* The fastest order that is proved right, loops that wait aside. */
cu_plan dlg_cu_choose_order(cu_compiler *c, const cu_kernel *k);

/* Either of these makes every thread of the block reach every barrier. */
void dlg_cu_mask(cu_compiler *c, cu_kernel *k);
void dlg_cu_weave_turns(cu_compiler *c, cu_kernel *k);

/* Which kid of a masked `if` runs first. A barrier waits for those who pass it by, so it is theirs.
 */
static inline size_t dlg_cu_first_side(const cu_node *branch) {
  return branch->kids[2]->syncs ? 1 : 2;
}

static inline bool cu_calls(const cu_node *node, const char *opencl_prefix) {
  return node->kind == CU_CALL && node->function->opencl &&
         dlg_starts_with(node->function->opencl, opencl_prefix);
}

#endif
