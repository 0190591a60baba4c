/* Either language as C for the host: parse the program, and make each kernel a function that runs
 * a whole block. */
#include "lang/cuda/cuda.h"
#include "lang/library/sections.h"
#include "lang/passes/loops.h"
#include "lang/print/c.h"
#include "lang/translate/languages.h"

extern const char dlg_host_block_text[];

typedef struct job {
  translation t;
  c_printer printer;
  dlgpu_language language;
  const char *const *instances;
  dlg_c_form form;
} job;

typedef struct kernel_job {
  job *j;
  ir_function *kernel;
  bool is_checked, has_one_space;
  ir_routine *routine;
} kernel_job;

static void analyse(ir_compiler *c, void *data) {
  kernel_job *k = data;
  ir_routine *routine = k->routine = dlg_ir_routine_of(c, (ir_list){(void *[]){k->kernel}, 1});
  if (k->has_one_space) routine->one_space = dlg_region_for_all(c);
  if (k->j->language == DLGPU_LANGUAGE_CUDA) routine->addressed = dlg_region_for_addresses(c);
  routine->runner = IR_ON_CPU;
  routine->is_checked = k->is_checked;
  routine->all_must_meet = k->j->language == DLGPU_LANGUAGE_OPENCL;
  dlg_pass_start(c, routine);
  DLG_RUN_PASSES(c, routine, &dlg_pass_specialize);
  if (c->has_embedded_blocks) DLG_RUN_PASSES(c, routine, &dlg_pass_hoist_statements);
  DLG_RUN_PASSES(c, routine, &dlg_pass_failures, &dlg_pass_spaces);
  if (!k->has_one_space && routine->addressed) DLG_RUN_PASSES(c, routine, &dlg_pass_addresses);
  if (!k->has_one_space) DLG_RUN_PASSES(c, routine, &dlg_pass_pointers);
  if (k->j->language == DLGPU_LANGUAGE_CUDA) DLG_RUN_PASSES(c, routine, &dlg_pass_lockstep);
  DLG_RUN_PASSES(c, routine, &dlg_pass_hoist, &dlg_pass_versions, &dlg_pass_spaces,
                 &dlg_pass_variance);
}

/* The analyses are sharper where each pointer keeps to one address space, so that is tried first.
 */
static ir_routine *analysed(ir_compiler *c, kernel_job *k) {
  if (!k->has_one_space && !dlg_ir_try(c, analyse, k)) return k->routine;
  k->has_one_space = true;
  analyse(c, k);
  return k->routine;
}

static const char *print_form(job *j, ir_routine *routine, bool takes_turns, const char *symbol) {
  ir_compiler *c = &j->t.compiler;
  if (takes_turns) DLG_RUN_PASSES(c, routine, &dlg_pass_hoist_waiting);
  if (routine->is_checked) DLG_RUN_PASSES(c, routine, &dlg_pass_checks);
  if (takes_turns) DLG_RUN_PASSES(c, routine, &dlg_pass_turns);
  DLG_RUN_PASSES(c, routine, &dlg_pass_flatten);
  if (takes_turns)
    DLG_RUN_PASSES(c, routine, &dlg_pass_loop_in_turns);
  else
    DLG_RUN_PASSES(c, routine, &dlg_pass_scalars, &dlg_pass_loops);
  if (!j->form.is_wide) DLG_RUN_PASSES(c, routine, &dlg_pass_indices);
  DLG_RUN_PASSES(c, routine, &dlg_pass_neighbours, &dlg_pass_sequence, &dlg_pass_storage);
  dlg_c_print_kernel(j->t.printer, routine, symbol);
  return symbol;
}

static const char *new_symbol(printer *p, const char *name) {
  return dlg_ir_format(p->c, "dlgpu_%s", dlg_print_unique_name(p, p, name, "k"));
}

/* The sizes come in the order in which passes/checks.c has added their parameters. */
static void list_hidden(ir_compiler *c, const ir_function *kernel, const ir_routine *routine,
                        dlg_signature *out) {
  dlg_hidden_arg *hidden = dlg_ir_alloc(c, DLG_MOST_HIDDEN(kernel->params.count) * sizeof *hidden);
  out->hidden = hidden;
  for (size_t i = 0; routine->is_checked && i < kernel->params.count; i++) {
    if (((const ir_variable *)kernel->params.items[i])->type->kind != IR_POINTER) continue;
    hidden[out->hidden_count++] = (dlg_hidden_arg){DLG_HIDDEN_SIZE, i};
    hidden[out->hidden_count++] = (dlg_hidden_arg){DLG_HIDDEN_BEFORE, i};
  }
  if (routine->entry->outer.count) hidden[out->hidden_count++].kind = DLG_HIDDEN_VARIABLES;
}

/* Only threads that take turns can be told apart at every access. */
static ir_list print_function(kernel_job k, const char *symbol, dlg_signature *out) {
  job *j = k.j;
  ir_compiler *c = &j->t.compiler;
  ir_routine *routine = analysed(c, &k);
  ir_plan plan = dlg_choose_order(c, routine);
  bool takes_turns =
      plan.order == IR_IN_TURNS || plan.has_switch || routine->may_wait || k.is_checked;
  out->entry = print_form(j, routine, takes_turns, symbol);
  list_hidden(c, k.kernel, routine, out);
  out->needs_whole_warps = plan.needs_whole_warps && !takes_turns;
  if (out->needs_whole_warps)
    out->ragged_entry =
        print_form(j, analysed(c, &k), true, new_symbol(j->t.printer, k.kernel->name));
  return routine->entry->outer;
}

static ir_list print_kernel(void *data, const ir_kernel *kernel, dlg_signature *out) {
  job *j = data;
  return print_function((kernel_job){j, kernel->function, .is_checked = j->form.is_checked},
                        new_symbol(j->t.printer, kernel->function->name), out);
}

static void try_initializer(ir_compiler *c, void *data) {
  print_function((kernel_job){.j = data, .kernel = dlg_initializer_of(c, c->variables)},
                 DLG_VARIABLES_KERNEL, &(dlg_signature){0});
}

static void add_initializer(ir_compiler *c, void *data) {
  const ir_failure *failure = dlg_ir_try(c, try_initializer, data);
  for (size_t i = 0; failure && i < c->variables.count; i++)
    ((ir_variable *)c->variables.items[i])->in_buffer.failure = failure;
  if (failure) try_initializer(c, data);
}

static ir_list parse(ir_compiler *c, job *j) {
  if (j->language == DLGPU_LANGUAGE_CUDA) {
    j->printer.forbids_contraction =
        dlg_read_cuda_options(c, j->t.input->options).forbids_contraction;
    return dlg_cu_parse(c, j->t.input, j->instances);
  }
  cl_program program = dlg_read_opencl(c, j->t.input, DLG_CL_ON_HOST);
  j->printer.forbids_contraction = program.forbids_contraction;
  j->printer.flushes_denormals = dlg_cl_read_options(j->t.input->options).flushes_denormals;
  return program.kernels;
}

static void run(ir_compiler *c, void *data) {
  job *j = data;
  dlg_print_kernels(&j->t, parse(c, j), (kernel_printer){j, print_kernel, add_initializer});
  const char *library = dlg_c_target.library;
  j->t.preamble = dlg_ir_format(c, "#line 1 \"<dlgpu>\"\n%s%.*s", dlg_host_block_text,
                                (int)dlg_section_preamble(library), library);
  j->t.ending = "";
}

dlgpu_status dlg_kernels_to_c(dlg_arena *arena, const dlg_lang_input *input,
                              dlgpu_language language, const char *const *instances,
                              dlg_c_form form, dlg_translation *out) {
  job j = {.t = {.compiler = {.target = "the host", .has_addresses = true, .is_for_host = true},
                 .input = input,
                 .printer = &j.printer.base},
           .printer.base.target = &dlg_c_target,
           .language = language,
           .instances = instances,
           .form = form};
  return dlg_translate(&j.t, run, arena, out);
}
