/* The types that OpenCL C has built in. */
#include "lang/opencl/parser.h"

static const struct {
  const char *name;
  ir_type_kind kind;
} ELEMENTS[] = {{"char", IR_CHAR},     {"uchar", IR_UCHAR}, {"short", IR_SHORT},
                {"ushort", IR_USHORT}, {"int", IR_INT},     {"uint", IR_UINT},
                {"long", IR_LONG},     {"ulong", IR_ULONG}, {"float", IR_FLOAT},
                {"double", IR_DOUBLE}, {"half", IR_RECORD}};

static const char *name_of(ir_type_kind element) {
  for (size_t i = 0; i < DLG_COUNT(ELEMENTS); i++)
    if (ELEMENTS[i].kind == element) return ELEMENTS[i].name;
  return "bool";
}

const ir_type *dlg_cl_vector(ir_compiler *c, const ir_type *element, unsigned lanes) {
  static const char LANE_NAMES[][3] = {"s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7",
                                       "s8", "s9", "sa", "sb", "sc", "sd", "se", "sf"};
  if (!lanes) return element;
  void **known = dlg_ir_slot(c, ELEMENTS, element, lanes);
  if (*known) return *known;
  const char *name = dlg_ir_format(c, "%s%u", name_of(element->kind), lanes);
  ir_record *record = dlg_ir_new_record(c, IR_RECORD, c->here.at, name);
  record->lanes = lanes;
  record->is_complete = true;
  for (unsigned i = 0; i < lanes + (lanes == 3); i++)
    dlg_ir_add_field(c, record, record->at, LANE_NAMES[i], element);
  record->alignment = record->fields.count * dlg_ir_size(element);
  dlg_ir_lay_out(c, record);
  return *known = (void *)record->type;
}

unsigned dlg_cl_read_lanes(const char **text) {
  if (dlg_starts_with(*text, "16")) return *text += 2, 16;
  return dlg_is_one_of(**text, "2348") ? (unsigned)(*(*text)++ - '0') : 0;
}

const ir_type *dlg_cl_built_in_type(ir_compiler *c, const char *name) {
  for (size_t i = 0; i < DLG_COUNT(ELEMENTS); i++) {
    if (name[0] != ELEMENTS[i].name[0] || !dlg_starts_with(name, ELEMENTS[i].name)) continue;
    const char *rest = name + strlen(ELEMENTS[i].name);
    unsigned lanes = dlg_cl_read_lanes(&rest);
    ir_type_kind kind = ELEMENTS[i].kind;
    if (!*rest)
      return dlg_cl_vector(c, kind == IR_RECORD ? dlg_cl_half(c) : dlg_ir_basic(c, kind), lanes);
  }
  if (strcmp(name, "cl_mem_fence_flags") == 0) return dlg_ir_basic(c, IR_UINT);
  if (!strstr(name, "_t")) return NULL;
  if (dlg_is_listed(name, "size_t uintptr_t")) return dlg_ir_basic(c, IR_ULONG);
  if (dlg_is_listed(name, "ptrdiff_t intptr_t")) return dlg_ir_basic(c, IR_LONG);
  return strcmp(name, "event_t") == 0 ? dlg_ir_basic(c, IR_INT) : dlg_cl_image_type(c, name);
}

const ir_type *dlg_cl_complete(ir_compiler *c, const dlg_token *at, const ir_type *type) {
  const ir_record *record = type->record;
  if (record && record->failure) dlg_ir_throw(c, record->failure);
  if (type->kind == IR_VOID || (type->kind == IR_ARRAY && !type->length) ||
      (record && !record->is_complete))
    ir_error(c, at, "'%s' is an incomplete type", dlg_ir_type_name(c, type));
  return type;
}
