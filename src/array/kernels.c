/* The array calls' kernels. CUDA gets them from kernels.ptx and the host from on_host.c, which need
 * no compiler. */
#include "array/array.h"
#include "core/program/program.h"

/* Each module follows a comment with its file's name and options. Leaves `out` empty for none. */
static dlgpu_status find_ptx(const dlgpu_source *source, dlg_text *out) {
  dlg_text title = {0};
  dlg_text_format(&title, "// %s", source->name);
  for (const char *const *option = source->options; *option; option++)
    if (**option) dlg_text_format(&title, " %s", *option);
  dlg_text_add(&title, "\n");
  bool failed = title.failed;
  const char *start = failed ? NULL : strstr(dlg_array_ptx, dlg_text_get(&title));
  const char *end = start ? strstr(start, "\n//") : NULL;
  if (start) dlg_text_append(out, start, end ? (size_t)(end + 1 - start) : strlen(start));
  dlg_text_release(&title);
  return failed || out->failed ? dlg_no_memory() : DLGPU_OK;
}

/* PTX tells only the sizes of parameters, and a launch must check as much as it does from source.
 */
static void complete_signature(dlg_signature *kernel, const dlgpu_param *element) {
  if (!strncmp(kernel->name, "gemm", strlen("gemm"))) return; /* dlgpu_gemm checks all itself */
  /* After a count, a letter each: the float alpha, the arrays x and y, and the strides. */
  const char *letters = !strcmp(kernel->name, "sum")            ? "xy"
                        : !strcmp(kernel->name, "axpy_strided") ? "axsys"
                                                                : "axy";
  kernel->params[0].kind = DLGPU_PARAM_UINT;
  for (dlgpu_param *param = kernel->params + 1; *letters; letters++, param++) {
    if (*letters == 'a' || *letters == 's')
      param->kind = *letters == 'a' ? DLGPU_PARAM_FLOAT : DLGPU_PARAM_INT;
    else
      *param = (dlgpu_param){*letters == 'x' ? "*x" : "*y", element->type_name, DLGPU_PARAM_POINTER,
                             param->size, element->size};
  }
}

static dlgpu_status make_program(dlgpu_context *context, const dlgpu_source *source,
                                 dlgpu_program **out) {
  dlg_text ptx = {0};
  dlgpu_status status =
      context->backend->language == DLGPU_LANGUAGE_CUDA ? find_ptx(source, &ptx) : DLGPU_OK;
  if (status == DLGPU_OK) status = dlg_built_in_program(context, ptx.data, source, out);
  dlg_text_release(&ptx);
  if (status != DLGPU_OK || (*out)->snapshot.file_count) return status;

  dlgpu_type type = DLGPU_I8;
  while (strcmp(dlg_element(type)->type_name, source->options[0] + strlen("-DT=")) != 0)
    type++;
  dlg_compiled *compiled = &(*out)->module.compiled;
  for (size_t i = 0; i < compiled->kernel_count; i++)
    complete_signature(&compiled->kernels[i], dlg_element(type));
  return DLGPU_OK;
}

dlgpu_status dlg_built_in_kernel(dlgpu_context *context, size_t slot, const dlgpu_source *source,
                                 const char *name, dlgpu_kernel **out) {
  DLG_TRY(dlg_check_context(context));
  if ((*out = dlg_hold_built_in(context, slot, NULL))) return DLGPU_OK;
  dlgpu_program *program = NULL;
  dlgpu_status status = context->backend->module_adopt
                            ? dlg_built_in_for_host(context, dlg_array_host_code(slot), &program)
                            : make_program(context, source, &program);
  if (status == DLGPU_OK) status = dlg_adopt_failure(dlgpu_kernel_create(program, name, out));
  dlgpu_program_destroy(program);
  if (status == DLGPU_OK) dlg_hold_built_in(context, slot, *out);
  return status;
}
