/* CUDA C++ as OpenCL C: parse the program, and then take each kernel through the passes. */
#include "lang/cuda/cuda.h"
#include "lang/library/sections.h"
#include "lang/translate/kernels.h"
#include "lang/translate/translation.h"

enum { MAX_BLOCK_THREADS = 1024 };

typedef struct job {
  translation t;
  opencl_printer printer;
  const char *const *instances;
  bool is_fast, flushes_denormals;
} job;

typedef struct kernel_job {
  job *j;
  ir_kernel *kernel;
  dlg_signature *out;
  ir_list variables;
} kernel_job;

static void check_parameter(ir_compiler *c, const ir_variable *param) {
  const ir_type *type = param->type;
  if (type->kind == IR_REFERENCE)
    ir_refuse(c, param->at, "a kernel's parameter that is a reference");
  if (type->kind == IR_POINTER ? dlg_ir_is_pointer(dlg_ir_element(type->of))
                               : dlg_ir_has_pointers(type))
    ir_refuse(c, param->at, "a pointer stored in %s, as in '%s',",
              type->kind == IR_POINTER ? "device memory" : "a kernel's argument", param->name);
}

static void translate_kernel(ir_compiler *c, void *data) {
  kernel_job *k = data;
  printer *p = k->j->t.printer;
  ir_function *f = k->kernel->function;
  for (size_t i = 0; i < f->params.count; i++)
    check_parameter(c, f->params.items[i]);
  dlg_translation_describe(c, k->kernel, k->out);
  printed_kernel printed = dlg_kernel_to_opencl(p, &k->j->t.input->quirks, f,
                                                dlg_opencl_kernel_name(p, k->kernel), k->out);
  dlg_opencl_add_lines(p, &p->functions, printed.needs_double, printed.text);
  k->variables = printed.variables;
  size_t bound = k->kernel->max_threads;
  k->out->max_block_threads = bound ? dlg_min(bound, MAX_BLOCK_THREADS) : MAX_BLOCK_THREADS;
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

/* NVRTC's options that tune its code mean nothing here; any that might change a meaning is refused.
 */
static void read_option(job *j, const char *option) {
  static const char harmless[] =
      "std gpu-architecture arch device-debug G generate-line-info lineinfo maxrregcount ftz fmad "
      "prec-div prec-sqrt extra-device-vectorization restrict disable-warnings w Werror dopt "
      "ptxas-options Xptxas relocatable-device-code rdc device-c dc device-w dw diag-suppress "
      "diag-warn diag-error display-error-number err-no minimal Ofast-compile Ofc split-compile "
      "builtin-move-forward builtin-initializer-list dump-after";
  ir_compiler *c = &j->t.compiler;
  const char *word = option + strspn(option, "-");
  const char *name = dlg_ir_format(c, "%.*s", (int)strcspn(word, "= "), word);
  bool is_fast = dlg_is_listed(name, "fast-math use_fast_math");
  j->is_fast |= is_fast;
  j->flushes_denormals |= strcmp(word, "ftz=true") == 0;
  if (strcmp(word, "fmad=false") == 0)
    dlg_text_add(&j->printer.base.declarations, "#pragma OPENCL FP_CONTRACT OFF\n");
  if (!is_fast && !dlg_cu_reads_option(option) && !dlg_is_listed(name, harmless) &&
      !dlg_is_one_of(*word, "DUI") && !dlg_starts_with(word, "cl-"))
    dlg_lang_fail(&c->unit, DLGPU_ERR_UNSUPPORTED, NULL,
                  "the option %s is not supported for CUDA C++ on OpenCL", option);
}

/* NVIDIA's compiler has its own fence; see dlg_fence in the target's library. */
static const char *language_option(const opencl_printer *o) {
  size_t version = dlg_device_number(o, DLG_FENCE_VERSION);
  if (!o->has_device_fence || version == SIZE_MAX || dlg_device_has(o, "cl_nv_pragma_unroll"))
    return "-cl-std=CL1.2";
  return version == 2 ? "-cl-std=CL2.0" : "-cl-std=CL3.0";
}

static void choose_options(ir_compiler *c, job *j) {
  const opencl_printer *o = &j->printer;
  dlg_ir_push(c, &j->t.options, language_option(o));
  dlg_ir_push(c, &j->t.options, "-w");
  if (j->is_fast || j->flushes_denormals) dlg_ir_push(c, &j->t.options, "-cl-denorms-are-zero");
  /* Only on NVIDIA's is OpenCL's fast division as close as CUDA's. */
  bool is_close_enough = j->is_fast && dlg_device_has(o, "cl_nv_pragma_unroll");
  if (!is_close_enough && o->device_macros && dlg_device_has(o, DLG_ROUNDS_DIVISION))
    dlg_ir_push(c, &j->t.options, "-cl-fp32-correctly-rounded-divide-sqrt");
}

static void run(ir_compiler *c, void *data) {
  job *j = data;
  const dlg_lang_input *input = j->t.input;
  for (const char *const *option = input->options; option && *option; option++)
    read_option(j, *option);
  ir_list kernels = dlg_cu_parse(c, input, j->instances);
  kernel_job *jobs = dlg_ir_alloc(c, (kernels.count + 1) * sizeof *jobs);
  for (size_t i = 0; i < kernels.count; i++) {
    ir_kernel *kernel = kernels.items[i];
    jobs[i] = (kernel_job){.j = j, .kernel = kernel, .out = dlg_translation_add(&j->t, kernel)};
    if (!kernel->failure) kernel->failure = dlg_ir_try(c, translate_kernel, &jobs[i]);
  }
  if (c->variables.count) dlg_add_initializer(j->t.printer, &input->quirks);
  judge(c, jobs, kernels.count);
  choose_options(c, j);
  const char *library = dlg_opencl_target.library;
  j->t.preamble = dlg_ir_format(c, "%.*s", (int)dlg_section_preamble(library), library);
  j->t.ending = "";
}

dlgpu_status dlg_cuda_to_opencl(dlg_arena *arena, const dlg_lang_input *input,
                                const char *const *instances, const char *const *device_macros,
                                bool with_offsets, dlg_translation *out) {
  job j = {.t = {.compiler.target = "OpenCL", .input = input, .printer = &j.printer.base},
           .printer = {.base.target = &dlg_opencl_target,
                       .device_macros = device_macros,
                       .with_offsets = with_offsets},
           .instances = instances};
  j.t.compiler.lacks_doubles = !dlg_device_has(&j.printer, "cl_khr_fp64");
  return dlg_translate(&j.t, run, arena, out);
}
