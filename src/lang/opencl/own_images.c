/* Images for a target that has OpenCL C's own, to which each call is passed on as it is.
 *
 * An image is a pointer that is never followed, and a sampler is a uint. No variable can hold the
 * real ones, so passes/handles.c finds out which of its kernel's each call means. */
#include "lang/opencl/parser.h"

static const ir_type *image_of(ir_compiler *c, const char *access, const char *name) {
  const dlg_spelling *whole = dlg_ir_spelling(c, dlg_ir_format(c, "%s %s", access, name));
  void **known = dlg_ir_slot(c, whole, NULL, IR_FN_ON_IMAGE);
  if (*known) return *known;
  ir_record *record = dlg_ir_new_record(c, IR_RECORD, c->here.at, whole->text);
  record->image_rank = (unsigned)(name[strlen("image")] - '0');
  record->is_complete = true;
  dlg_cl_add_fields(c, record, IR_INT, "unused");
  dlg_ir_lay_out(c, record);
  return *known = (void *)dlg_ir_pointer(c, dlg_ir_qualified(c, record->type, IR_IN_GLOBAL));
}

const ir_type *dlg_cl_own_image_type(ir_compiler *c, const char *name) {
  bool is_image = dlg_is_listed(name, "image1d_t image2d_t image3d_t image1d_array_t "
                                      "image2d_array_t image1d_buffer_t");
  return is_image ? image_of(c, "__read_only", name) : NULL;
}

const ir_type *dlg_cl_own_write_only(ir_compiler *c, const ir_type *type) {
  if (!ir_is_own_image(type)) return type;
  return image_of(c, "__write_only", strchr(type->of->record->name, ' ') + 1);
}

void dlg_cl_declare_own_sampler(ir_compiler *c, const dlg_token *name) {
  dlg_parse_expect(c, "=");
  ir_node *value = dlg_parse_fold_whole(c, dlg_cl_read_assignment(c));
  if (value->kind == IR_INTEGER)
    dlg_cl_bind(c, name->symbol, CL_ENUMERATOR)->value = value;
  else if (value->kind == IR_VARIABLE && value->variable->is_sampler)
    dlg_cl_bind(c, name->symbol, CL_VARIABLE)->variable = value->variable;
  else
    ir_refuse(c, name, "a sampler that is worked out while the kernel runs");
}

static const ir_type *result_of(ir_compiler *c, const dlg_token *name, unsigned rank) {
  const ir_type *integer = dlg_ir_basic(c, IR_INT);
  if (dlg_starts_with(name->symbol->text, "write_")) return dlg_ir_basic(c, IR_VOID);
  if (dlg_starts_with(name->symbol->text, "read_")) return dlg_cl_color_for(c, name);
  if (dlg_is(name, "get_image_dim")) return dlg_cl_vector(c, integer, rank == 3 ? 4 : 2);
  return dlg_is(name, "get_image_array_size") ? dlg_ir_basic(c, IR_ULONG) : integer;
}

/* The driver reads the program's own text too, and finds any mistake in such a call. */
ir_node *dlg_cl_call_on_own_image(ir_compiler *c, const dlg_token *name, ir_nodes args) {
  const char *text = name->symbol->text;
  if (!args.count || !ir_is_own_image(args.items[0]->type)) return NULL;
  if (!dlg_is_listed(text, "read_imagef read_imagei read_imageui write_imagef write_imagei "
                           "write_imageui get_image_array_size " CL_IMAGE_QUERIES))
    ir_refuse(c, name, "'%s'", text);
  bool is_sampled = dlg_starts_with(text, "read_") && args.count == 3;
  if (is_sampled) args.items[1] = dlg_parse_fold_whole(c, args.items[1]);
  return dlg_ir_built_in(c, name, is_sampled ? IR_FN_SAMPLE_IMAGE : IR_FN_ON_IMAGE,
                         result_of(c, name, args.items[0]->type->of->record->image_rank), args);
}
