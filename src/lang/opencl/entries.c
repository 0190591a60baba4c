/* A kernel stays an ordinary function, which other kernels may call. Its entry is a __global__
 * function beside it that turns CUDA's arguments into the kernel's. */
#include "lang/opencl/parser.h"

static dlgpu_param_kind kind_of(const cl_type *type) {
  if (type->kind != CL_POINTER) return DLGPU_PARAM_UNKNOWN;
  const cl_type *target = type->of;
  while (target->kind == CL_ARRAY)
    target = target->of;
  return target->qualifiers & CL_LOCAL ? DLGPU_PARAM_LOCAL : DLGPU_PARAM_POINTER;
}

/* The parameter's type as OpenCL reports it: without qualifiers, as in "float*". */
static const char *type_name_of(cl_parser *p, const cl_member *param) {
  dlg_text text = {0};
  for (size_t i = param->first; i < param->end; i++) {
    const dlg_token *token = &p->tokens[i];
    cl_word word = cl_word_of(token);
    if (word == CL_WORD_ATTRIBUTE) break;
    if (i == param->name || (word >= CL_WORD_CONST && word <= CL_WORD_IDLE)) continue;
    if (text.length && token->kind == DLG_TOKEN_NAME) dlg_text_add(&text, " ");
    dlg_text_add(&text, token->symbol->text);
  }
  return dlg_lang_keep(p->unit, &text);
}

static void add_signature(cl_parser *p, const cl_member *kernel, const char *entry,
                          const size_t required_block[3]) {
  const cl_members *members = kernel->type->members;
  dlgpu_param *params = dlg_lang_alloc(p->unit, members->count, sizeof *params);
  dlg_signature *kernels = dlg_lang_grow(p->unit, p->kernels, p->kernel_count, sizeof *kernels);
  if (!params || !kernels) return;
  for (size_t i = 0; i < members->count; i++) {
    const cl_member *param = &members->items[i];
    params[i] = (dlgpu_param){.name = param->symbol ? param->symbol->text : "",
                              .type_name = type_name_of(p, param),
                              .kind = kind_of(param->type)};
  }
  p->kernels = kernels;
  dlg_signature *signature = &kernels[p->kernel_count++];
  *signature = (dlg_signature){.name = kernel->symbol->text,
                               .entry = entry,
                               .params = params,
                               .param_count = members->count};
  memcpy(signature->required_block, required_block, sizeof signature->required_block);
}

static void add_parameter(cl_parser *p, const cl_member *param, dlg_text *declared,
                          dlg_text *passed) {
  if (!param->symbol)
    dlg_lang_error(p->unit, &p->tokens[param->first], "this parameter has no name");
  const char *name = dlg_excerpt(p->edits, param->name, param->name + 1);
  if (declared->length) dlg_text_add(declared, ", ");
  if (passed->length) dlg_text_add(passed, ", ");
  if (kind_of(param->type) == DLGPU_PARAM_LOCAL) {
    dlg_text_format(declared, "unsigned %s", name);
    dlg_text_format(passed, "%s(%s)", dlg_cl_helper(p, "local_at"), name);
  } else {
    dlg_text_add(declared, dlg_excerpt(p->edits, param->first, param->end));
    dlg_text_add(passed, name);
  }
}

void dlg_cl_add_entry(cl_parser *p, const cl_member *kernel, const size_t required_block[3]) {
  if (kernel->type->of->kind != CL_VOID)
    dlg_lang_error(p->unit, &p->tokens[kernel->name], "a kernel must return void");
  if (!cl_ok(p)) return;
  const cl_members *params = kernel->type->members;
  dlg_text declared = {0};
  dlg_text passed = {0};
  if (p->takes_range) dlg_text_add(&passed, "__range");
  for (size_t i = 0; i < params->count; i++)
    add_parameter(p, &params->items[i], &declared, &passed);
  if (p->takes_range)
    dlg_text_format(&declared, "%s__cl::range __range", params->count ? ", " : "");
  /* The prefix keeps a kernel called sinf apart from CUDA's function. */
  const char *entry = dlg_lang_format(p->unit, DLG_TRANSLATED_PREFIX "%s", kernel->symbol->text);
  size_t threads = required_block[0] * required_block[1] * required_block[2];
  const char *bounds = threads && threads <= 1024
                           ? dlg_lang_format(p->unit, "__launch_bounds__(%zu) ", threads)
                           : "";
  const char *declared_text = dlg_lang_keep(p->unit, &declared);
  const char *passed_text = dlg_lang_keep(p->unit, &passed);
  dlg_append(p->edits, p->at - 1,
             dlg_lang_format(p->unit,
                             " extern \"C\" __global__ void %s%s(%s) { " DLG_CL_SCOPE "::%s(%s); }",
                             bounds, entry, declared_text,
                             dlg_excerpt(p->edits, kernel->name, kernel->name + 1), passed_text));
  add_signature(p, kernel, entry, required_block);
}
