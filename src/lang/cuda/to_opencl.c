/* CUDA C++ as OpenCL C: read the declarations, and then take each kernel through the passes. */
#include "lang/lang.h"

#include "base/error.h"
#include "lang/cuda/kernels.h"

extern const char dlg_cuda_support[];

enum { MAX_BLOCK_THREADS = 1024 };

typedef struct job {
  cu_compiler compiler;
  cu_printer printer;
  const dlg_lang_input *input;
  const char *const *instances;
  bool is_fast, flushes_denormals;
  cu_list kernels; /* of kernel_job */
} job;

typedef struct kernel_job {
  job *j;
  cu_declaration *declaration;
  const dlg_token *instance;
  const cu_failure *failure;
  cu_list variables;
  dlg_translated_kernel out;
} kernel_job;

static dlgpu_param describe(cu_compiler *c, const cu_variable *param) {
  const cu_type *type = param->type;
  dlgpu_param out = {
      .name = param->name, .type_name = dlg_cu_type_name(c, type), .size = dlg_cu_size(type)};
  if (type->kind == CU_REFERENCE)
    cu_refuse(c, param->at, "a kernel's parameter that is a reference");
  if (type->kind == CU_POINTER ? dlg_cu_is_pointer(dlg_cu_element(type->of))
                               : dlg_cu_has_pointers(type))
    cu_refuse(c, param->at, "a pointer stored in %s, as in '%s',",
              type->kind == CU_POINTER ? "device memory" : "a kernel's argument", param->name);
  if (type->kind == CU_POINTER) {
    out.kind = DLGPU_PARAM_POINTER;
    out.alignment = dlg_cu_alignment(type->of);
  } else if (dlg_cu_is_integer(type)) {
    out.kind = type->kind == CU_BOOL    ? DLGPU_PARAM_BOOL
               : dlg_cu_is_signed(type) ? DLGPU_PARAM_INT
                                        : DLGPU_PARAM_UINT;
  } else {
    out.kind = dlg_cu_is_floating(type) ? DLGPU_PARAM_FLOAT : DLGPU_PARAM_BYTES;
  }
  return out;
}

/* The one kernel that a name such as "scale<float>" stands for. */
static cu_function *find_instance(cu_compiler *c, const kernel_job *k) {
  dlg_cu_go(c, k->instance, c->global);
  dlg_cu_accept(c, "&");
  const cu_name *name = dlg_cu_read_name(c, NULL);
  if (!name->symbol) dlg_cu_undeclared(c, name);
  if (c->here.at->kind != DLG_TOKEN_END) dlg_cu_unexpected(c, "the end of the instance");
  cu_function *found = NULL;
  for (size_t i = 0; i < name->symbols.count && name->symbol->kind == CU_NAMES_FUNCTION; i++) {
    cu_declaration *d = ((cu_symbol *)name->symbols.items[i])->declaration;
    if (!(d->flags & CU_IS_KERNEL) || dlg_cu_is_specialization(d) ||
        (name->has_arguments && !d->header))
      continue;
    cu_function *f = d->header ? dlg_cu_function_instance(c, d, &name->arguments, NULL, 0)
                               : dlg_cu_signature(c, d, d->scope);
    if (f && f->failure) dlg_cu_throw(c, f->failure);
    if (f && found && !dlg_cu_same_parameters(f, found))
      cu_error(c, name->at, "the instance '%s' is ambiguous", k->out.signature.name);
    if (f) found = f;
  }
  if (!found) cu_error(c, name->at, "the instance '%s' names no kernel", k->out.signature.name);
  return found;
}

static void translate_kernel(cu_compiler *c, void *data) {
  kernel_job *k = data;
  cu_declaration *d = k->declaration;
  c->site = d ? d->name : k->instance;
  cu_function *declared = d ? dlg_cu_signature(c, d, d->scope) : find_instance(c, k);
  if (declared->failure) dlg_cu_throw(c, declared->failure);
  cu_function *f = dlg_cu_definition(c, declared);
  if (!f) cu_error(c, declared->at, "the kernel '%s' is not defined", declared->name);
  if (f->result->kind != CU_VOID) cu_error(c, f->at, "a kernel must return void");
  dlgpu_param *params = dlg_cu_alloc(c, (f->params.count + 1) * sizeof *params);
  for (size_t i = 0; i < f->params.count; i++)
    params[i] = describe(c, f->params.items[i]);
  cu_printer *p = &k->j->printer;
  cu_printed_kernel printed =
      dlg_cu_translate_kernel(p, &k->j->input->quirks, f, dlg_cu_kernel_name(p, f->name), &k->out);
  dlg_cu_add_lines(p, &p->functions, printed.needs_double, printed.text);
  k->variables = printed.variables;
  k->out.signature.params = params;
  k->out.signature.param_count = f->params.count;
  size_t bound = f->max_threads ? f->max_threads : declared->max_threads;
  k->out.max_block_threads = bound ? dlg_min(bound, MAX_BLOCK_THREADS) : MAX_BLOCK_THREADS;
}

static void add_kernel(job *j, const char *name, cu_declaration *d, const dlg_token *instance) {
  cu_compiler *c = &j->compiler;
  void **is_listed = dlg_cu_slot(c, j, dlg_cu_spelling(c, name), 0);
  if (*is_listed && instance) return;
  kernel_job *k = *is_listed = dlg_cu_alloc(c, sizeof *k);
  *k = (kernel_job){j, d, instance, .out.signature = {.name = name, .entry = ""}};
  k->failure = dlg_cu_try(c, translate_kernel, k);
  if (k->failure && k->failure->blame != CU_REFUSAL &&
      dlg_starts_with(k->failure->message, "<instances>"))
    dlg_cu_abandon(c, k->failure);
  dlg_cu_push(c, &j->kernels, k);
}

/* A kernel is refused with a variable that it uses. */
static void add_initializer(job *j) {
  dlg_cu_add_initializer(&j->printer, &j->input->quirks);
  for (size_t i = 0; i < j->kernels.count; i++) {
    kernel_job *k = j->kernels.items[i];
    for (size_t v = 0; v < k->variables.count && !k->failure; v++)
      k->failure = ((const cu_variable *)k->variables.items[v])->original->failure;
  }
}

/* What we take for a mistake may be our ignorance, so it stops no kernel that we can translate. */
static void judge_mistakes(job *j) {
  const cu_failure *mistake = NULL;
  bool has_success = false;
  for (size_t i = 0; i < j->kernels.count; i++) {
    const cu_failure *failure = ((kernel_job *)j->kernels.items[i])->failure;
    has_success |= !failure;
    if (!failure || failure->blame == CU_REFUSAL) continue;
    if (!mistake) mistake = failure;
    dlg_text_format(&j->compiler.unit.log, "%s\n", failure->message);
  }
  if (mistake && !has_success) dlg_cu_abandon(&j->compiler, mistake);
}

/* NVRTC's options that tune its code mean nothing here; any that might change a meaning is refused.
 */
static void read_option(job *j, const char *option) {
  static const char harmless[] =
      "std gpu-architecture arch device-debug G generate-line-info lineinfo maxrregcount ftz fmad "
      "prec-div prec-sqrt extra-device-vectorization restrict disable-warnings w Werror dopt "
      "ptxas-options Xptxas relocatable-device-code rdc device-c dc device-w dw diag-suppress "
      "diag-warn diag-error display-error-number err-no minimal Ofast-compile Ofc split-compile "
      "builtin-move-forward builtin-initializer-list";
  cu_compiler *c = &j->compiler;
  const char *word = option + strspn(option, "-");
  const char *name = dlg_cu_format(c, "%.*s", (int)strcspn(word, "= "), word);
  bool is_fast = dlg_is_listed(name, "fast-math use_fast_math");
  bool is_all_device = dlg_is_listed(name, "default-device device-as-default-execution-space");
  j->is_fast |= is_fast;
  c->is_all_device |= is_all_device;
  j->flushes_denormals |= strcmp(word, "ftz=true") == 0;
  if (strcmp(word, "fmad=false") == 0)
    dlg_text_add(&j->printer.declarations, "#pragma OPENCL FP_CONTRACT OFF\n");
  if (!is_fast && !is_all_device && !dlg_is_listed(name, harmless) &&
      !dlg_is_one_of(*word, "DUI") && !dlg_starts_with(word, "cl-"))
    dlg_lang_fail(&c->unit, DLGPU_ERR_UNSUPPORTED, NULL,
                  "the option %s is not supported for CUDA C++ on OpenCL", option);
}

static void run(cu_compiler *c, void *data) {
  job *j = data;
  c->step_limit = SIZE_MAX;
  for (const char *const *option = j->input->options; option && *option; option++)
    read_option(j, *option);
  dlg_cu_read_tokens(c, j->input, j->instances);
  c->here.scope = c->global = dlg_cu_new_scope(c, NULL);
  c->global->prefix = "";
  dlg_cu_read_declarations(c);
  const cu_symbol *std = dlg_cu_own_symbol(c, c->global, dlg_cu_spelling(c, "std"));
  if (std && std->kind == CU_NAMES_NAMESPACE) dlg_cu_push(c, &std->scope->used, c->global);
  const dlg_token *end = c->here.at;
  for (size_t i = 0; i < c->kernels.count; i++) {
    cu_declaration *d = c->kernels.items[i];
    add_kernel(j, dlg_cu_format(c, "%s%s", dlg_cu_namespace_of(d->home)->prefix, d->spelling->text),
               d, NULL);
  }
  for (const char *const *instance = j->instances; instance && *instance; instance++) {
    add_kernel(j, *instance, NULL, ++end);
    while (end->kind != DLG_TOKEN_END)
      end++;
  }
  if (c->variables.count) add_initializer(j);
  judge_mistakes(j);
}

/* ---- The result, in the caller's arena ---- */

static bool keep(dlg_arena *arena, const char **string) {
  *string = dlg_arena_string(arena, *string);
  return *string;
}

static bool keep_kernel(dlg_arena *arena, const kernel_job *k, dlg_translated_kernel *out) {
  if (k->failure) {
    *out = (dlg_translated_kernel){.signature = {.name = k->out.signature.name, .entry = ""},
                                   .refusal = k->failure->message};
    return keep(arena, &out->refusal) && keep(arena, &out->signature.name);
  }
  *out = k->out;
  dlg_signature *signature = &out->signature;
  signature->params = dlg_arena_array(arena, signature->param_count, sizeof *signature->params);
  for (size_t i = 0; signature->params && i < signature->param_count; i++) {
    dlgpu_param *param = &signature->params[i];
    *param = k->out.signature.params[i];
    if (!keep(arena, &param->name) || !keep(arena, &param->type_name)) return false;
  }
  if (out->ragged_entry && !keep(arena, &out->ragged_entry)) return false;
  signature->hidden = (const void *)dlg_arena_copy(
      arena, signature->hidden, signature->hidden_count * sizeof *signature->hidden);
  return signature->params && signature->hidden && keep(arena, &signature->name) &&
         keep(arena, &signature->entry);
}

static const char *whole_text(const cu_printer *p, dlg_arena *arena) {
  dlg_text text = {0};
  dlg_text_append(&text, dlg_cuda_support,
                  (size_t)(strstr(dlg_cuda_support, "//:") - dlg_cuda_support));
  dlg_text_add(&text, dlg_text_get(&p->declarations));
  dlg_text_add(&text, dlg_text_get(&p->functions));
  text.failed |= p->declarations.failed || p->functions.failed || p->text.failed;
  return dlg_text_finish(&text, arena);
}

/* NVIDIA's compiler has its own fence; see support.cl. */
static const char *language_option(const cu_printer *p) {
  size_t version = dlg_cu_device_number(p, DLG_FENCE_VERSION);
  if (!p->has_device_fence || version == SIZE_MAX || dlg_cu_device_has(p, "cl_nv_pragma_unroll"))
    return "-cl-std=CL1.2";
  return version == 2 ? "-cl-std=CL2.0" : "-cl-std=CL3.0";
}

static const char *const *driver_options(const job *j, dlg_arena *arena) {
  const char **options = dlg_arena_array(arena, 5, sizeof *options);
  if (!options) return NULL;
  size_t count = 0;
  options[count++] = language_option(&j->printer);
  options[count++] = "-w";
  if (j->is_fast || j->flushes_denormals) options[count++] = "-cl-denorms-are-zero";
  /* Only on NVIDIA's is OpenCL's fast division as close as CUDA's. */
  bool is_close_enough = j->is_fast && dlg_cu_device_has(&j->printer, "cl_nv_pragma_unroll");
  if (!is_close_enough && j->printer.device_macros &&
      dlg_cu_device_has(&j->printer, DLG_ROUNDS_DIVISION))
    options[count++] = "-cl-fp32-correctly-rounded-divide-sqrt";
  return options;
}

static dlgpu_status hand_over(job *j, dlg_arena *arena, dlg_translation *out) {
  cu_compiler *c = &j->compiler;
  *out = (dlg_translation){
      .text = whole_text(&j->printer, arena),
      .options = driver_options(j, arena),
      .log = dlg_text_finish(&c->unit.log, arena),
      .kernels = dlg_arena_array(arena, j->kernels.count, sizeof *out->kernels),
      .kernel_count = j->kernels.count,
      .variables = dlg_arena_array(arena, c->variables.count, sizeof *out->variables),
      .variable_bytes = c->variable_bytes};
  if (!out->text || !out->options || !out->log || !out->kernels || !out->variables)
    return dlg_no_memory();
  for (size_t i = 0; i < out->kernel_count; i++)
    if (!keep_kernel(arena, j->kernels.items[i], &out->kernels[i])) return dlg_no_memory();
  for (size_t i = 0; i < c->variables.count; i++) {
    const cu_variable *variable = c->variables.items[i];
    if (variable->failure) continue;
    dlg_variable *kept = &out->variables[out->variable_count++];
    *kept = (dlg_variable){variable->full_name, variable->offset, dlg_cu_size(variable->type)};
    if (!keep(arena, &kept->name)) return dlg_no_memory();
  }
  return DLGPU_OK;
}

dlgpu_status dlg_cuda_to_opencl(dlg_arena *arena, const dlg_lang_input *input,
                                const char *const *instances, const char *const *device_macros,
                                bool with_offsets, dlg_translation *out) {
  job j = {.input = input, .instances = instances};
  cu_compiler *c = &j.compiler;
  j.printer = (cu_printer){.c = c, .device_macros = device_macros, .with_offsets = with_offsets};
  j.printer.has_double = dlg_cu_device_has(&j.printer, "cl_khr_fp64");
  c->lacks_doubles = !j.printer.has_double;
  dlg_lang_start(&c->unit);
  const cu_failure *failure = dlg_cu_try(c, run, &j);
  if (failure) dlg_lang_error(&c->unit, NULL, "%s", failure->message);
  dlgpu_status status = c->unit.status == DLGPU_OK ? hand_over(&j, arena, out) : c->unit.status;
  if (status != DLGPU_OK) *out = (dlg_translation){0};
  dlg_text_release(&j.printer.declarations);
  dlg_text_release(&j.printer.functions);
  dlg_text_release(&j.printer.text);
  dlg_text_release(&c->scratch);
  dlg_tokens_release(&c->unit, &c->program.tokens);
  dlg_lang_release(&c->unit);
  return status;
}
