/* For a device that has CUDA's own atomic addition of reals. The loop that stands for it elsewhere
 * takes time by the square of the threads that contend.
 *
 *     float atomicAdd(float *p, float x) {       float atomicAdd(float *p, float x) {
 *       ... atomic_cmpxchg(p, old, sum) ...        return own_add(p, x);
 *     }                                          } */
#include "lang/passes/passes.h"

static bool adds_reals(const ir_compiler *c, const ir_function *f) {
  return f->is_atomic && !strcmp(f->name, "atomicAdd") && ir_is_in_library(c, f->at) &&
         (f->result->kind == IR_FLOAT || f->result->kind == IR_DOUBLE);
}

static void run(ir_compiler *c, ir_routine *routine) {
  for (size_t i = 0; i < routine->functions.count; i++) {
    ir_function *f = routine->functions.items[i];
    if (!adds_reals(c, f)) continue;
    ir_node *place = dlg_ir_use(c, f->at, f->params.items[0]);
    ir_node *value = dlg_ir_use(c, f->at, f->params.items[1]);
    ir_node *old = dlg_ir_built_in(c, f->at, IR_FN_OWN_ADD, f->result, IR_NODES(place, value));
    f->body = dlg_ir_block_of(c, f->at, IR_NODES(dlg_ir_return(c, f->at, old)));
  }
}

const ir_pass dlg_pass_own_atomics = {"own_atomics", run};
