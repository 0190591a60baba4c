/* What is done to one kernel between the front end and the printer, in this order. */
#ifndef DLG_CUDA_PASSES_H
#define DLG_CUDA_PASSES_H

#include "lang/cuda/front/front.h"

typedef struct cu_kernel {
  cu_function *entry;
  cu_list functions;         /* its own copies, each after all that it calls */
  cu_region *dynamic_shared; /* every `extern __shared__` array is the same memory */
  const cu_type *dynamic_type;
  bool is_masked;
  bool masks_every_branch; /* around a barrier, even one that all threads take together */
} cu_kernel;

/* Copies the kernel and, for each call, the function called; so that the later passes can treat a
 * parameter as a variable that is assigned once. Lists in braces become assignments. */
cu_kernel *dlg_cu_specialize(cu_compiler *c, cu_function *kernel);
/* The kernel's copy of a variable that is no function's own. */
cu_variable *dlg_cu_kernel_variable(cu_compiler *c, cu_kernel *k, cu_variable *variable);
cu_node *dlg_cu_temporary(cu_compiler *c, cu_function *f, const dlg_token *at, const char *name,
                          const cu_type *type);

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

/* Sets `syncs`, and moves whatever waits for other threads into a statement of its own: a call, or
 * the assignment of a call to a temporary. Its arguments are constants or temporaries. */
void dlg_cu_hoist(cu_compiler *c, cu_kernel *k);
cu_node *dlg_cu_warp_barrier(cu_compiler *c, const dlg_token *at);

/* Sets `variance`, and what each jump leaves. */
void dlg_cu_find_variance(cu_compiler *c, cu_kernel *k);

/* Makes every thread of the block reach every barrier. */
void dlg_cu_mask(cu_compiler *c, cu_kernel *k);

/* For that pass: these refuse what it would give another meaning. `bypass` is an earlier statement
 * by which threads may have gone round a barrier, and `later` says what syncs follow. */
void dlg_cu_check_branch(cu_compiler *c, const cu_node *branch, const cu_node *bypass,
                         unsigned later);
void dlg_cu_check_switch(cu_compiler *c, const cu_node *node);
void dlg_cu_check_late_stores(cu_compiler *c, const cu_node *rest);

static inline bool cu_calls(const cu_node *node, const char *opencl_prefix) {
  return node->kind == CU_CALL && node->function->opencl &&
         dlg_starts_with(node->function->opencl, opencl_prefix);
}

#endif
