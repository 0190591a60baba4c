/* What the device has. Text for any device must build on one without doubles, less the kernels that
 * need them. */
#include "lang/print/opencl.h"

#include <stdlib.h>

/* What follows the macro's name in the device's list, or NULL. */
static const char *definition_of(const opencl_printer *o, const char *macro) {
  for (const char *const *each = o->device_macros; each && *each; each++)
    if (dlg_starts_with(*each, macro) && !dlg_is_word_char((*each)[strlen(macro)]))
      return *each + strlen(macro);
  return NULL;
}

bool dlg_device_has(const opencl_printer *o, const char *macro) {
  return !o->device_macros || definition_of(o, macro);
}

size_t dlg_device_number(const opencl_printer *o, const char *macro) {
  const char *definition = definition_of(o, macro);
  return definition ? (size_t)strtoull(definition + strspn(definition, "="), NULL, 10) : SIZE_MAX;
}

static const ir_type *innermost(const ir_type *type) {
  while (type->kind == IR_ARRAY || dlg_ir_is_pointer(type))
    type = type->of;
  return type;
}

/* A field that points to a record needs only that record's name. */
static bool record_holds_double(ir_compiler *c, const ir_record *record) {
  void **known = dlg_ir_slot(c, record, record, IR_DOUBLE);
  if (*known) return *known == record;
  bool holds = false;
  for (size_t i = 0; i < record->fields.count && !holds; i++) {
    const ir_type *type = dlg_ir_element(((const ir_field *)record->fields.items[i])->type);
    holds = type->kind == IR_RECORD ? record_holds_double(c, type->record)
                                    : innermost(type)->kind == IR_DOUBLE;
  }
  if (record->is_complete) *known = holds ? (void *)record : c;
  return holds;
}

bool dlg_holds_double(ir_compiler *c, const ir_type *type) {
  type = innermost(type);
  return type->kind == IR_RECORD ? record_holds_double(c, type->record) : type->kind == IR_DOUBLE;
}

static bool node_needs_double(ir_compiler *c, const ir_node *node) {
  dlg_ir_spend(c, 1);
  const ir_type *type = node->kind == IR_DECLARE ? node->declare.variable->type : node->type;
  if (type && dlg_holds_double(c, type)) return true;
  if (node->kind == IR_CALL && node->call.function->needs_double) return true;
  IR_FOR_CHILDREN (child, node)
    if (node_needs_double(c, *child)) return true;
  return false;
}

static bool any_holds_double(ir_compiler *c, ir_list variables) {
  for (size_t i = 0; i < variables.count; i++)
    if (dlg_holds_double(c, ((const ir_variable *)variables.items[i])->type)) return true;
  return false;
}

bool dlg_needs_double(ir_compiler *c, const ir_function *f) {
  return dlg_holds_double(c, f->result) || any_holds_double(c, f->params) ||
         any_holds_double(c, f->temporaries) || node_needs_double(c, f->body);
}

void dlg_opencl_add_lines(printer *p, dlg_text *to, bool needs_double, const char *lines) {
  bool is_guarded = needs_double && !opencl_of(p)->device_macros;
  dlg_text_format(to, is_guarded ? "#ifdef cl_khr_fp64\n%s#endif\n" : "%s", lines);
}
