/* std::min, max and clamp return a reference to one of their arguments. Those mostly lie in
 * different address spaces, and the reference is mostly read at once. So ours return a value, and a
 * call becomes one that returns the reference only where that is kept.
 *
 *     x = std::min(a[i], n);              x = min(a[i], n);
 *     const int &r = std::min(a, b);      const int &r = __place_of_min(a, b); */
#include "lang/cuda/parser.h"

static bool picks_an_argument(ir_compiler *c, const ir_node *node) {
  const ir_function *f = node->kind == IR_CALL ? node->call.function : NULL;
  const cu_declaration *d = f ? f->cuda->declaration : NULL;
  return d && d->header && ir_is_in_library(c, f->at) && dlg_is_listed(f->name, "min max clamp") &&
         d->home->prefix && !strcmp(d->home->prefix, "std::");
}

ir_node *dlg_cu_as_place(ir_compiler *c, ir_node *node) {
  if (!picks_an_argument(c, node)) return node;
  ir_node *args = dlg_cu_arguments(c, node->at, NULL, NULL);
  dlg_ir_descend(c);
  IR_FOR_CHILDREN (arg, node)
    dlg_ir_append(c, args, dlg_cu_as_place(c, *arg));
  dlg_ir_ascend(c);
  /* A reference to a temporary would not outlast the statement. */
  IR_FOR_CHILDREN (arg, args)
    if (!dlg_cu_is_lvalue(*arg) || (*arg)->type->qualifiers & IR_VOLATILE) return node;
  return dlg_cu_call_library(c, dlg_ir_format(c, "__place_of_%s", node->call.function->name), args);
}
