/* CUDA C++ as OpenCL C: parse the program, and then take each kernel through the passes. */
#include "lang/cuda/cuda.h"
#include "lang/library/sections.h"
#include "lang/translate/kernels.h"
#include "lang/translate/languages.h"

typedef struct job {
  translation t;
  opencl_printer printer;
  const char *const *instances;
  cu_options options;
} job;

static ir_list print_kernel(void *data, const ir_kernel *kernel, dlg_signature *out) {
  const job *j = data;
  printer *p = j->t.printer;
  printed_kernel printed = dlg_kernel_to_opencl(p, &j->t.input->quirks, kernel->function,
                                                dlg_opencl_kernel_name(p, kernel), out);
  dlg_opencl_add_lines(p, &p->functions, printed.needs_double, printed.text);
  return printed.variables;
}

static void add_initializer(ir_compiler *c, void *data) {
  const job *j = data;
  (void)c;
  dlg_add_initializer(j->t.printer, &j->t.input->quirks);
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
  if (j->options.is_fast || j->options.flushes_denormals)
    dlg_ir_push(c, &j->t.options, "-cl-denorms-are-zero");
  /* Only on NVIDIA's is OpenCL's fast division as close as CUDA's. */
  bool is_close_enough = j->options.is_fast && dlg_device_has(o, "cl_nv_pragma_unroll");
  if (!is_close_enough && o->device_macros && dlg_device_has(o, DLG_ROUNDS_DIVISION))
    dlg_ir_push(c, &j->t.options, "-cl-fp32-correctly-rounded-divide-sqrt");
}

static void run(ir_compiler *c, void *data) {
  job *j = data;
  const dlg_lang_input *input = j->t.input;
  j->options = dlg_read_cuda_options(c, input->options);
  if (j->options.forbids_contraction)
    dlg_text_add(&j->printer.base.declarations, "#pragma OPENCL FP_CONTRACT OFF\n");
  dlg_print_kernels(&j->t, dlg_cu_parse(c, input, j->instances),
                    (kernel_printer){j, print_kernel, add_initializer});
  choose_options(c, j);
  const char *library = dlg_opencl_target.library;
  j->t.preamble = dlg_ir_format(c, "%.*s", (int)dlg_section_preamble(library), library);
  j->t.ending = "";
}

dlgpu_status dlg_cuda_to_opencl(dlg_arena *arena, const dlg_lang_input *input,
                                const char *const *instances, const char *const *device_macros,
                                bool with_offsets, dlg_translation *out) {
  job j = {.t = {.compiler = {.target = "OpenCL", .has_addresses = input->has_addresses},
                 .input = input,
                 .printer = &j.printer.base},
           .printer = {.base.target = &dlg_opencl_target,
                       .device_macros = device_macros,
                       .with_offsets = with_offsets},
           .instances = instances};
  j.t.compiler.lacks_doubles = !dlg_device_has(&j.printer, "cl_khr_fp64");
  return dlg_translate(&j.t, run, arena, out);
}
