/* Says outright which of its kernel's parameters each call on a driver's own image means.
 *
 *     float4 f(image2d_t i, sampler_t s) { return read_imagef(i, s, at); }
 *     kernel void k(int n, image2d_t a) { f(a, 18); }         read_imagef(parameter 1, 18, at)
 *
 * Images and samplers can only be handed down, and every call has its own copy of a function by
 * now. So each has one origin, and later passes may do as they like with what is handed down. */
#include "lang/passes/handles.h"

typedef struct tracer {
  ir_compiler *c;
  const void *key;
} tracer;

/* It holds an IR_INTEGER. */
static void **origin_of(const tracer *t, const ir_variable *param) {
  return dlg_ir_slot(t->c, t->key, param, 0);
}

static ir_node *traced(const tracer *t, const ir_node *value) {
  const ir_node *origin = value->kind == IR_VARIABLE ? *origin_of(t, value->variable) : NULL;
  if (value->kind == IR_INTEGER && value->integer < IR_FIRST_HANDLE) origin = value;
  if (!origin) ir_refuse(t->c, value->at, "choosing an image or a sampler while the kernel runs");
  return dlg_ir_number(t->c, value->at, IR_UINT, origin->integer);
}

static void trace(const tracer *t, ir_node *node) {
  dlg_ir_spend(t->c, 1);
  ir_nodes args = dlg_ir_children(node);
  size_t handles = dlg_handles_taken_by(node);
  for (size_t i = 0; i < args.count; i++) {
    const ir_variable *param = node->kind == IR_CALL ? node->call.function->params.items[i] : NULL;
    if (i < handles)
      args.items[i] = traced(t, args.items[i]);
    else if (param && ir_is_handle(param))
      *origin_of(t, param) = traced(t, args.items[i]);
    else
      trace(t, args.items[i]);
  }
}

/* Callers come first. */
void dlg_trace_handles(ir_compiler *c, ir_routine *routine) {
  const tracer t = {c, dlg_ir_new_key(c)};
  const ir_function *kernel = routine->entry;
  for (size_t i = 0; i < kernel->params.count; i++)
    if (ir_is_handle(kernel->params.items[i]))
      *origin_of(&t, kernel->params.items[i]) =
          dlg_ir_number(c, kernel->at, IR_UINT, IR_FIRST_HANDLE + i);
  for (size_t i = routine->functions.count; i-- > 0;)
    trace(&t, ((ir_function *)routine->functions.items[i])->body);
}
