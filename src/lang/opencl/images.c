/* Images. One is a struct like dlg_image_view, a sampler is a uint, and their functions are written
 * in library/opencl/images.cl. */
#include "lang/opencl/parser.h"

#include "base/image.h"

static const ir_type *image_of(ir_compiler *c, unsigned rank, bool is_write_only) {
  static const char *const PREFIXES[] = {"", "write_only_"};
  void **known = dlg_ir_slot(c, &PREFIXES[is_write_only], NULL, rank);
  if (*known) return *known;
  const char *name = dlg_ir_format(c, "%simage%ud_t", PREFIXES[is_write_only], rank);
  ir_record *record = dlg_ir_new_record(c, IR_RECORD, c->here.at, name);
  record->image_rank = rank;
  record->is_complete = true;
  dlg_cl_add_fields(c, record, IR_ULONG,
                    "handle edge border linear_edge linear_border linear_repeat");
  dlg_cl_add_fields(c, record, IR_INT, "width height depth order type channels bits meaning");
  dlg_ir_lay_out(c, record);
  return *known = (void *)record->type;
}

const ir_type *dlg_cl_image_type(ir_compiler *c, const char *name) {
  if (strcmp(name, "sampler_t") == 0) return dlg_ir_basic(c, IR_UINT);
  if (!c->opencl->texels) return dlg_cl_own_image_type(c, name);
  if (!dlg_is_listed(name, "image1d_t image2d_t image3d_t")) return NULL;
  return image_of(c, (unsigned)(name[strlen("image")] - '0'), false);
}

const ir_type *dlg_cl_write_only(ir_compiler *c, const ir_type *type) {
  if (!c->opencl->texels) return dlg_cl_own_write_only(c, type);
  unsigned rank = type->record ? type->record->image_rank : 0;
  return rank ? image_of(c, rank, true) : type;
}

/* 0 if the call does not start with an image. */
static unsigned rank_of(ir_nodes args) {
  const ir_record *record = args.count ? args.items[0]->type->record : NULL;
  return record ? record->image_rank : 0;
}

/* A GPU's reads would not see its writes. */
static void require_access(ir_compiler *c, const dlg_token *name, ir_nodes args, bool writes) {
  if (args.items[0]->type->bare != image_of(c, rank_of(args), writes))
    ir_error(c, name, "'%s' needs a %s image", name->symbol->text,
             writes ? "write_only" : "read_only");
}

static const ir_type *four_of(ir_compiler *c, ir_type_kind kind) {
  return dlg_cl_vector(c, dlg_ir_basic(c, kind), 4);
}

/* The last letters of read_imagef and its kin say which it is. */
const ir_type *dlg_cl_color_for(ir_compiler *c, const dlg_token *name) {
  const char *ending = strstr(name->symbol->text, "image") + strlen("image");
  return four_of(c, *ending == 'u' ? IR_UINT : *ending == 'i' ? IR_INT : IR_FLOAT);
}

static ir_node *call_section(ir_compiler *c, const dlg_token *at, const char *section,
                             const ir_type *result, ir_nodes args) {
  ir_function *f = dlg_cl_library_function(c, section, args.items[0]->type->bare, result);
  return dlg_cl_call(c, at, f, args);
}

/* As four ints or floats, whichever it has. */
static ir_node *place_in(ir_compiler *c, const dlg_token *name, ir_nodes args, ir_node *given) {
  static const unsigned LANES[] = {0, 0, 2, 4};
  const ir_type *lane = cl_lane_type(given->type);
  if (!cl_is_number(given->type)) dlg_cl_no_such_call(c, name, args);
  ir_type_kind kind = dlg_ir_is_floating(lane) ? IR_FLOAT : IR_INT;
  const ir_type *own = dlg_cl_vector(c, dlg_ir_basic(c, kind), LANES[rank_of(args)]);
  return dlg_cl_vector_of(c, name, four_of(c, kind), IR_NODES(dlg_cl_convert(c, given, own)), true);
}

static ir_node *call_read(ir_compiler *c, const dlg_token *name, ir_nodes args) {
  if (args.count != 2) dlg_cl_require_count(c, name, args, 3);
  require_access(c, name, args, false);
  ir_node *place = place_in(c, name, args, ir_last(args));
  ir_node *sampler =
      args.count == 3 ? args.items[1] : dlg_ir_number(c, name, IR_UINT, DLG_CLK_NEAREST);
  bool is_whole = dlg_ir_is_integer(cl_lane_type(place->type));
  ir_node *color = call_section(c, name, is_whole ? "read_texel" : "read_sample",
                                dlg_cl_color_for(c, name), IR_NODES(args.items[0], sampler, place));
  return dlg_is(name, "read_imageh") ? dlg_cl_narrowed(c, color) : color;
}

static ir_node *call_write(ir_compiler *c, const dlg_token *name, ir_nodes args) {
  dlg_cl_require_count(c, name, args, 3);
  require_access(c, name, args, true);
  ir_node *place = place_in(c, name, args, args.items[1]);
  return call_section(c, name, dlg_is(name, "write_imageh") ? "write_imagef" : name->symbol->text,
                      dlg_cl_color_for(c, name),
                      IR_NODES(args.items[0], place, dlg_cl_widened(c, args.items[2])));
}

static ir_node *call_query(ir_compiler *c, const dlg_token *name, ir_nodes args) {
  dlg_cl_require_count(c, name, args, 1);
  const char *section =
      dlg_is(name, "get_image_dim") && rank_of(args) == 3 ? "get_image_dim3" : name->symbol->text;
  return call_section(c, name, section, dlg_ir_basic(c, IR_INT), args);
}

ir_node *dlg_cl_call_on_image(ir_compiler *c, const dlg_token *name, ir_nodes args) {
  const char *text = name->symbol->text;
  if (!strstr(text, "_image")) return NULL;
  if (!c->opencl->texels) return dlg_cl_call_on_own_image(c, name, args);
  ir_node *(*call)(ir_compiler *, const dlg_token *, ir_nodes) =
      dlg_is_listed(text, "read_imagef read_imageh read_imagei read_imageui")       ? call_read
      : dlg_is_listed(text, "write_imagef write_imageh write_imagei write_imageui") ? call_write
      : dlg_is_listed(text, CL_IMAGE_QUERIES)                                       ? call_query
                                                                                    : NULL;
  if (call && !rank_of(args)) dlg_cl_no_such_call(c, name, args);
  return call ? call(c, name, args) : NULL;
}
