/* Text for any device must build on one without doubles, less the kernels that need them. */
#include "lang/cuda/print/printer.h"

static const cu_type *innermost(const cu_type *type) {
  while (type->kind == CU_ARRAY || dlg_cu_is_pointer(type))
    type = type->of;
  return type;
}

/* A field that points to a record needs only that record's name. */
static bool record_holds_double(cu_compiler *c, const cu_record *record) {
  void **known = dlg_cu_slot(c, record, record, CU_DOUBLE);
  if (*known) return *known == record;
  bool holds = false;
  for (size_t i = 0; i < record->fields.count && !holds; i++) {
    const cu_type *type = dlg_cu_element(((const cu_field *)record->fields.items[i])->type);
    holds = type->kind == CU_RECORD ? record_holds_double(c, type->record)
                                    : innermost(type)->kind == CU_DOUBLE;
  }
  if (record->is_complete) *known = holds ? (void *)record : c;
  return holds;
}

bool dlg_cu_holds_double(cu_compiler *c, const cu_type *type) {
  type = innermost(type);
  return type->kind == CU_RECORD ? record_holds_double(c, type->record) : type->kind == CU_DOUBLE;
}

static bool node_needs_double(cu_compiler *c, const cu_node *node) {
  dlg_cu_spend(c, 1);
  const cu_type *type = node->kind == CU_DECLARE ? node->variable->type : node->type;
  if (type && dlg_cu_holds_double(c, type)) return true;
  if (node->kind == CU_CALL && node->function->needs_double) return true;
  for (size_t i = 0; i < node->count; i++)
    if (node_needs_double(c, node->kids[i])) return true;
  return false;
}

static bool any_holds_double(cu_compiler *c, cu_list variables) {
  for (size_t i = 0; i < variables.count; i++)
    if (dlg_cu_holds_double(c, ((const cu_variable *)variables.items[i])->type)) return true;
  return false;
}

bool dlg_cu_needs_double(cu_compiler *c, const cu_function *f) {
  return dlg_cu_holds_double(c, f->result) || any_holds_double(c, f->params) ||
         any_holds_double(c, f->temporaries) || node_needs_double(c, f->body);
}

void dlg_cu_add_lines(const cu_printer *p, dlg_text *to, bool needs_double, const char *lines) {
  bool is_guarded = needs_double && !p->device_macros;
  dlg_text_format(to, is_guarded ? "#ifdef cl_khr_fp64\n%s#endif\n" : "%s", lines);
}
