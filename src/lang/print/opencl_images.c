/* Calls on a driver's own images. Every function that may make one is handed all of its kernel's
 * images and samplers, since OpenCL C can keep them nowhere but in parameters. */
#include "lang/passes/handles.h"
#include "lang/print/opencl.h"

void dlg_opencl_put_handles(printer *p, const ir_function *callee, bool with_types) {
  const ir_list *params = &p->routine->entry->params;
  for (size_t i = 0; i < params->count && !callee->is_plain; i++) {
    const ir_variable *param = params->items[i];
    if (!ir_is_handle(param)) continue;
    dlg_print_separator(p);
    if (with_types)
      dlg_text_format(&p->text, "%s ",
                      param->is_sampler ? "sampler_t" : param->type->of->record->name);
    dlg_text_format(&p->text, "dlg_handle%zu", i);
  }
}

/* Our vectors are structs, so they go to the driver's and back through a union. */
static void open_conversion(printer *p, const ir_node *value, bool is_to_driver) {
  const ir_record *vector = value->type->record;
  if (!vector) return;
  const char *ours = p->target->type_of(p, value);
  dlg_text_format(&p->text, "(union { %s dlg_from; %s dlg_to; }){",
                  is_to_driver ? ours : vector->name, is_to_driver ? vector->name : ours);
}

static void close_conversion(printer *p, const ir_node *value) {
  if (value->type->record) dlg_print(p, "}.dlg_to");
}

void dlg_opencl_put_image_call(printer *p, const ir_node *call) {
  open_conversion(p, call, false);
  dlg_text_format(&p->text, "%s(", call->at->symbol->text);
  for (size_t i = 0; i < call->built_in.args.count; i++) {
    const ir_node *arg = call->built_in.args.items[i];
    dlg_print_separator(p);
    if (i < dlg_handles_taken_by(call) && arg->integer >= IR_FIRST_HANDLE) {
      dlg_text_format(&p->text, "dlg_handle%zu", (size_t)arg->integer - IR_FIRST_HANDLE);
      continue;
    }
    open_conversion(p, arg, true);
    dlg_print_operand(p, arg, PRINT_ASSIGNMENT);
    close_conversion(p, arg);
  }
  dlg_print(p, ")");
  close_conversion(p, call);
}
