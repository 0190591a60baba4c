/* CUDA C++ that is to be translated: its options, and its kernels, which stand or fall one by one.
 */
#include "lang/cuda/cuda.h"
#include "lang/translate/languages.h"

/* NVRTC's options that tune its code mean nothing here; any that might change a meaning is refused.
 */
static void read_option(ir_compiler *c, const char *option, cu_options *out) {
  static const char harmless[] =
      "std gpu-architecture arch device-debug G generate-line-info lineinfo maxrregcount ftz fmad "
      "prec-div prec-sqrt extra-device-vectorization restrict disable-warnings w Werror dopt "
      "ptxas-options Xptxas relocatable-device-code rdc device-c dc device-w dw diag-suppress "
      "diag-warn diag-error display-error-number err-no minimal Ofast-compile Ofc split-compile "
      "builtin-move-forward builtin-initializer-list dump-after";
  const char *word = option + strspn(option, "-");
  const char *name = dlg_ir_format(c, "%.*s", (int)strcspn(word, "= "), word);
  bool is_fast = dlg_is_listed(name, "fast-math use_fast_math");
  out->is_fast |= is_fast;
  out->flushes_denormals |= strcmp(word, "ftz=true") == 0;
  out->forbids_contraction |= strcmp(word, "fmad=false") == 0;
  if (!is_fast && !dlg_cu_reads_option(option) && !dlg_is_listed(name, harmless) &&
      !dlg_is_one_of(*word, "DUI") && !dlg_starts_with(word, "cl-"))
    dlg_lang_fail(&c->unit, DLGPU_ERR_UNSUPPORTED, NULL,
                  "the option %s is not supported for CUDA C++ on %s", option, c->target);
}

cu_options dlg_read_cuda_options(ir_compiler *c, const char *const *options) {
  cu_options read = {0};
  for (; options && *options; options++)
    read_option(c, *options, &read);
  return read;
}

typedef struct kernel_job {
  kernel_printer target;
  ir_kernel *kernel;
  dlg_signature *out;
  ir_list variables;
} kernel_job;

static void check_parameter(ir_compiler *c, const ir_variable *param) {
  const ir_type *type = param->type;
  if (type->kind == IR_REFERENCE)
    ir_refuse(c, param->at, "a kernel's parameter that is a reference");
  if (c->has_addresses) return;
  if (type->kind == IR_POINTER ? dlg_ir_is_pointer(dlg_ir_element(type->of))
                               : dlg_ir_has_pointers(type))
    ir_refuse(c, param->at, "a pointer stored in %s, as in '%s'" IR_WITHOUT_ADDRESSES,
              type->kind == IR_POINTER ? "device memory" : "a kernel's argument", param->name);
}

static void translate_kernel(ir_compiler *c, void *data) {
  kernel_job *k = data;
  ir_function *f = k->kernel->function;
  for (size_t i = 0; i < f->params.count; i++)
    check_parameter(c, f->params.items[i]);
  dlg_translation_describe(c, k->kernel, k->out);
  k->variables = k->target.print(k->target.data, k->kernel, k->out);
  size_t bound = k->kernel->max_threads;
  k->out->max_block_threads = bound ? dlg_min(bound, CUDA_BLOCK_THREADS) : CUDA_BLOCK_THREADS;
}

/* A kernel is refused with a variable that it uses. */
static const ir_failure *failure_of(const kernel_job *k) {
  const ir_failure *failure = k->kernel->failure;
  for (size_t i = 0; i < k->variables.count && !failure; i++)
    failure = ((const ir_variable *)k->variables.items[i])->original->in_buffer.failure;
  return failure;
}

/* What we take for a mistake may be our ignorance, so it stops no kernel that we can translate. */
static void judge(ir_compiler *c, const kernel_job *jobs, size_t count) {
  const ir_failure *mistake = NULL;
  bool has_success = false;
  for (const kernel_job *k = jobs; k < jobs + count; k++) {
    const ir_failure *failure = failure_of(k);
    has_success |= !failure;
    if (failure) k->out->refusal = failure->message;
    if (!failure || failure->blame == IR_REFUSAL) continue;
    if (!mistake) mistake = failure;
    dlg_text_format(&c->unit.log, "%s\n", failure->message);
  }
  if (mistake && !has_success) dlg_ir_abandon(c, mistake);
}

void dlg_print_kernels(translation *t, ir_list kernels, kernel_printer target) {
  ir_compiler *c = &t->compiler;
  kernel_job *jobs = dlg_ir_alloc(c, (kernels.count + 1) * sizeof *jobs);
  for (size_t i = 0; i < kernels.count; i++) {
    ir_kernel *kernel = kernels.items[i];
    jobs[i] =
        (kernel_job){.target = target, .kernel = kernel, .out = dlg_translation_add(t, kernel)};
    if (!kernel->failure) kernel->failure = dlg_ir_try(c, translate_kernel, &jobs[i]);
  }
  if (c->variables.count) target.add_initializer(c, target.data);
  judge(c, jobs, kernels.count);
}
