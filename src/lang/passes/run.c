/* Running passes, and what most of them need. */
#include "lang/passes/passes.h"

static void watch(ir_compiler *c, const ir_routine *routine, const char *pass) {
  if (c->verifies) dlg_ir_verify(c, routine, pass);
  if (!c->dump_after) return;
  if (dlg_ir_is_first(c, &c->passes_run, pass)) dlg_ir_push(c, &c->passes_run, pass);
  if (strcmp(pass, c->dump_after) == 0) dlg_ir_dump(c, routine, &c->dump);
}

void dlg_pass_start(ir_compiler *c, const ir_routine *routine) {
  watch(c, routine, "parse");
}

void dlg_pass_run(ir_compiler *c, ir_routine *routine, const ir_pass *const *passes) {
  for (; *passes; passes++) {
    (*passes)->run(c, routine);
    watch(c, routine, (*passes)->name);
  }
}

static ir_node *replaced(ir_compiler *c, ir_node *node,
                         ir_node *(*replace)(ir_compiler *c, ir_node *node)) {
  dlg_ir_spend(c, 1);
  IR_FOR_CHILDREN (child, node) {
    *child = replaced(c, *child, replace);
    node->has_effects |= (*child)->has_effects;
  }
  return replace(c, node);
}

void dlg_pass_replace(ir_compiler *c, ir_routine *routine,
                      ir_node *(*replace)(ir_compiler *c, ir_node *node)) {
  for (size_t i = 0; i < routine->functions.count; i++) {
    ir_function *f = routine->functions.items[i];
    c->site = f->site;
    f->body = replaced(c, f->body, replace);
  }
}

ir_node *dlg_pass_temporary(ir_compiler *c, ir_function *f, const dlg_token *at, const char *name,
                            const ir_type *type) {
  ir_variable *variable = dlg_ir_new_variable(c, at, name, type->bare, IR_TEMPORARY);
  dlg_ir_push(c, &f->temporaries, variable);
  return dlg_ir_use(c, at, variable);
}

void dlg_pass_drop_waiting(ir_routine *routine) {
  size_t kept = 0;
  for (size_t i = 0; i < routine->functions.count; i++) {
    ir_function *f = routine->functions.items[i];
    if (!f->syncs || f == routine->entry) routine->functions.items[kept++] = f;
  }
  routine->functions.count = kept;
}
