/* OpenCL C as CUDA C++: parse the program, and take all that its kernels reach through the passes.
 */
#include "lang/library/sections.h"
#include "lang/print/cuda.h"
#include "lang/translate/languages.h"

typedef struct job {
  translation t;
  cuda_printer printer;
  dlg_cl_options options;
} job;

static void choose_options(ir_compiler *c, job *j, const cl_program *program) {
  ir_list *options = &j->t.options;
  dlg_ir_push(c, options, "--std=c++17");
  dlg_ir_push(c, options, "--device-as-default-execution-space");
  if (j->options.flushes_denormals) dlg_ir_push(c, options, "--ftz=true");
  if (program->forbids_contraction) dlg_ir_push(c, options, "--fmad=false");
  if (j->options.quiet) dlg_ir_push(c, options, "--disable-warnings");
  if (!j->options.fast_math) return;
  /* Not --use_fast_math, under which pow of a negative number is wrong. */
  dlg_ir_push(c, options, "--prec-div=false");
  dlg_ir_push(c, options, "--prec-sqrt=false");
}

static void print_functions(ir_compiler *c, job *j, const cl_program *program) {
  ir_list entries = {0};
  for (size_t i = 0; i < program->kernels.count; i++) {
    const ir_kernel *kernel = program->kernels.items[i];
    if (!kernel->failure) dlg_ir_push(c, &entries, kernel->function);
  }
  ir_routine *routine = dlg_ir_routine_of(c, entries);
  dlg_pass_start(c, routine);
  if (c->has_embedded_blocks) DLG_RUN_PASSES(c, routine, &dlg_pass_hoist_statements);
  if (j->options.fast_math) DLG_RUN_PASSES(c, routine, &dlg_pass_relax);
  DLG_RUN_PASSES(c, routine, &dlg_pass_narrowing, &dlg_pass_split_declarations);
  dlg_cuda_print_routine(j->t.printer, routine);
}

static void add_kernel(ir_compiler *c, job *j, const ir_kernel *kernel) {
  static const dlg_hidden_arg RANGE = {.kind = DLG_HIDDEN_RANGE};
  dlg_signature *signature = dlg_translation_add(&j->t, kernel);
  if (kernel->failure) {
    signature->refusal = kernel->failure->message;
    return;
  }
  dlg_translation_describe(c, kernel, signature);
  /* The prefix keeps a kernel called sinf apart from CUDA's function. */
  signature->entry = dlg_ir_format(c, DLG_TRANSLATED_PREFIX "%s", kernel->name);
  signature->hidden = &RANGE;
  signature->hidden_count = j->printer.takes_range;
  dlg_cuda_print_entry(j->t.printer, kernel, signature->entry);
}

static void run(ir_compiler *c, void *data) {
  job *j = data;
  cl_program program = dlg_read_opencl(c, j->t.input, DLG_CL_ON_CUDA);
  /* That is the one question which CUDA's grid cannot answer. */
  j->printer.takes_range |= program.asks_for_rank;
  print_functions(c, j, &program);
  for (size_t i = 0; i < program.kernels.count; i++)
    add_kernel(c, j, program.kernels.items[i]);
  choose_options(c, j, &program);
  const char *library = dlg_cuda_target.library;
  j->t.preamble = dlg_ir_format(c, "#line 1 \"<dlgpu>\"\n%.*snamespace dlg_program {\n",
                                (int)dlg_section_preamble(library), library);
  j->t.ending = "\n}\n";
}

dlgpu_status dlg_opencl_to_cuda(dlg_arena *arena, const dlg_lang_input *input, bool with_range,
                                dlg_translation *out) {
  job j = {.t = {.compiler = {.target = "CUDA", .takes_ptx = true},
                 .input = input,
                 .printer = &j.printer.base},
           .printer = {.base.target = &dlg_cuda_target, .takes_range = with_range},
           .options = dlg_cl_read_options(input->options)};
  return dlg_translate(&j.t, run, arena, out);
}
