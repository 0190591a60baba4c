/* A driver's own images and samplers, which only a stand-in has. */
#ifndef DLG_PASSES_HANDLES_H
#define DLG_PASSES_HANDLES_H

#include "lang/passes/passes.h"

/* Once traced, a built-in's image or sampler is a number: this plus the index of a parameter of
 * the kernel, or below it the bits of a constant sampler. */
enum { IR_FIRST_HANDLE = 256 };

/* It comes right after passes/specialize.c. */
void dlg_trace_handles(ir_compiler *c, ir_routine *routine);

static inline bool ir_is_handle(const ir_variable *param) {
  return param->is_sampler || ir_is_own_image(param->type);
}

/* How many of its first operands are such. */
static inline size_t dlg_handles_taken_by(const ir_node *node) {
  return ir_is_built_in(node, IR_FN_SAMPLE_IMAGE) ? 2 : ir_is_built_in(node, IR_FN_ON_IMAGE);
}

#endif
