/* The names that the text gives to things. */
#include "lang/print/printer.h"

enum { LONGEST_NAME = 64 };

bool dlg_print_is_new(printer *p, const char *name) {
  return dlg_ir_is_first(p->c, p, dlg_ir_spelling(p->c, name));
}

const char *dlg_print_plain_name(ir_compiler *c, const char *name) {
  char word[LONGEST_NAME + 1];
  size_t length = 0;
  for (name += strspn(name, "_"); *name && length < LONGEST_NAME; name++)
    if (dlg_is_word_char(*name) && (length || !dlg_is_digit(*name))) word[length++] = *name;
  word[length] = '\0';
  return dlg_ir_spelling(c, length ? word : "unnamed")->text;
}

const char *dlg_print_unique_name(printer *p, const void *scope, const char *name,
                                  const char *sort) {
  name = dlg_print_plain_name(p->c, name);
  void **uses = dlg_ir_slot(p->c, scope, name, (uint64_t)*sort + 1);
  size_t count = (uintptr_t)*uses + 1;
  *uses = (void *)(uintptr_t)count;
  if (p->prefix && (scope == p || scope == p->routine))
    name = dlg_ir_format(p->c, "%s%s", p->prefix, name);
  if (count == 1) return dlg_ir_format(p->c, "%s_%s", name, sort);
  return dlg_ir_format(p->c, "%s_%s%zu", name, *sort ? sort : "v", count);
}

const char *dlg_print_field_name(printer *p, const ir_field *field) {
  void **slot = dlg_ir_slot(p->c, field, p, 0);
  if (!*slot)
    *slot = (void *)dlg_print_unique_name(p, field->owner, field->name ? field->name : "part", "");
  return *slot;
}

/* The copies that kernels have of one constant share a table. */
static const char *constant_name(printer *p, ir_variable *variable) {
  void **table = dlg_ir_slot(p->c, variable->original, p, 0);
  if (*table) return *table;
  variable->printed = dlg_print_unique_name(p, p, variable->name, "c");
  dlg_ir_descend(p->c);
  p->target->define_constant(p, variable);
  dlg_ir_ascend(p->c);
  return *table = (void *)variable->printed;
}

const char *dlg_print_variable_name(printer *p, ir_variable *variable) {
  if (variable->printed) return variable->printed;
  if (variable->storage == IR_CONSTANT) return variable->printed = constant_name(p, variable);
  bool is_own = variable->storage <= IR_TEMPORARY;
  const void *scope = is_own ? (const void *)p->f : p->routine;
  return variable->printed = dlg_print_unique_name(p, scope, variable->name, is_own ? "" : "g");
}
