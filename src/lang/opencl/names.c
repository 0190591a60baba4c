/* Scopes, and what a name means in them. A spelling points at its newest binding, so looking it up
 * takes no search. */
#include "lang/opencl/parser.h"

static void **newest_of(dlg_spelling *name, cl_role role) {
  return role == CL_TAG ? &name->tag : &name->meaning;
}

void dlg_cl_open_scope(ir_compiler *c) {
  c->opencl->scope++;
}

void dlg_cl_close_scope(ir_compiler *c) {
  cl_parser *parser = c->opencl;
  for (cl_binding *last; (last = parser->bindings) && last->scope == parser->scope;) {
    *newest_of(last->name, last->role) = last->hidden;
    parser->bindings = last->earlier;
    last->earlier = parser->spare_bindings;
    parser->spare_bindings = last;
  }
  parser->scope--;
}

cl_binding *dlg_cl_bind(ir_compiler *c, dlg_spelling *name, cl_role role) {
  cl_parser *parser = c->opencl;
  cl_binding *binding = parser->spare_bindings;
  if (binding) parser->spare_bindings = binding->earlier;
  if (!binding) binding = dlg_ir_alloc(c, sizeof *binding);
  void **newest = newest_of(name, role);
  *binding = (cl_binding){.role = role,
                          .name = name,
                          .scope = parser->scope,
                          .hidden = *newest,
                          .earlier = parser->bindings};
  return *newest = parser->bindings = binding;
}

/* A name such as float4 becomes a typedef when it is first met, and stays one. */
static const cl_binding *predefined(ir_compiler *c, dlg_spelling *name) {
  const ir_type *type = dlg_cl_built_in_type(c, name->text);
  if (!type) return NULL;
  cl_binding *binding = dlg_ir_alloc(c, sizeof *binding);
  *binding = (cl_binding){.role = CL_TYPEDEF, .name = name, .is_predefined = true, .type = type};
  binding->is_sampler = strcmp(name->text, "sampler_t") == 0;
  if (!name->meaning) name->meaning = binding;
  return binding;
}

const cl_binding *dlg_cl_find(ir_compiler *c, const dlg_token *name) {
  const cl_binding *binding = name->symbol->meaning;
  if (!binding || (binding->scope < c->opencl->floor && !binding->is_predefined))
    return predefined(c, name->symbol);
  if (binding->role == CL_SPOILED) dlg_ir_throw(c, binding->failure);
  return binding;
}

cl_binding *dlg_cl_find_tag(ir_compiler *c, const dlg_token *name) {
  cl_binding *binding = name->symbol->tag;
  return binding && binding->scope >= c->opencl->floor ? binding : NULL;
}

static bool starts_with_any(const char *name, const char *prefixes) {
  for (const char *at = prefixes; *at; at += strspn(at, " ")) {
    size_t length = strcspn(at, " ");
    if (strncmp(name, at, length) == 0) return true;
    at += length;
  }
  return false;
}

void dlg_cl_undeclared(ir_compiler *c, const dlg_token *name) {
  static const struct {
    const char *feature, *prefixes, *names;
  } missing[] = {
      {"arrays of images, and images of buffers or of depths", "image1d_ image2d_ get_image_", ""},
      {"OpenCL 2",
       "work_group_ sub_group_ get_sub_group_ atomic_fetch_ atomic_load atomic_store atomic_flag "
       "atomic_exchange atomic_compare_ memory_order memory_scope ndrange_",
       "read_write __read_write "
       "pipe generic __generic queue_t clk_event_t reserve_id_t atomic_int atomic_uint atomic_long "
       "atomic_ulong atomic_float atomic_double atomic_size_t atomic_init atomic_work_item_fence "
       "to_global to_local to_private get_fence enqueue_kernel get_default_queue read_pipe "
       "write_pipe get_global_linear_id get_local_linear_id get_enqueued_local_size "
       "get_num_sub_groups get_max_sub_group_size ctz"},
      {"vendor extensions", "amd_ intel_ arm_ __builtin_", ""}};
  const char *text = name->symbol->text;
  for (size_t i = 0; i < DLG_COUNT(missing); i++)
    if (starts_with_any(text, missing[i].prefixes) || dlg_is_listed(text, missing[i].names))
      ir_refuse(c, name, "'%s' belongs to %s, and so", text, missing[i].feature);
  ir_error(c, name, "'%s' is not declared", text);
}
