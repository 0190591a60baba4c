/* OpenCL C for an OpenCL driver that cannot be trusted with a barrier in a branch. Each kernel that
 * has one gets a stand-in whose threads take turns. */
#include "base/error.h"
#include "lang/library/sections.h"
#include "lang/opencl/opencl.h"
#include "lang/passes/handles.h"
#include "lang/translate/kernels.h"
#include "lang/translate/translation.h"

/* Of loops with a barrier that lie in another. The driver's time to compile multiplies with each.
 */
enum { MOST_INNER_LOOPS = 5 };

typedef struct job {
  translation t;
  opencl_printer printer;
  ir_list stand_ins;   /* of dlg_stand_in */
  ir_function *kernel; /* at hand */
  dlg_stand_in *made;  /* for that */
  dlg_arena *arena;
  dlg_stand_ins *out;
} job;

/* The program may be a translation of ours, and so have our names. */
static void add_renamed(dlg_text *out, const char *text) {
  for (bool is_quoted = false; *text;) {
    size_t length = is_quoted && *text == '\\' ? 2 : dlg_max(dlg_word_length(text), 1);
    if (!is_quoted && (dlg_starts_with(text, "dlg_") || dlg_starts_with(text, "DLG_")))
      dlg_text_add(out, "dlgpu_own_");
    is_quoted ^= *text == '"';
    dlg_text_append(out, text, length);
    text += length;
  }
}

static ir_routine *analyse(ir_compiler *c, const job *j) {
  ir_routine *routine = dlg_ir_routine_of(c, (ir_list){(void *[]){j->kernel}, 1});
  routine->is_free_to_hang = true;
  DLG_RUN_PASSES(c, routine, &dlg_pass_specialize);
  dlg_trace_handles(c, routine);
  if (c->has_embedded_blocks) DLG_RUN_PASSES(c, routine, &dlg_pass_hoist_statements);
  DLG_RUN_PASSES(c, routine, &dlg_pass_spaces, &dlg_pass_pointers, &dlg_pass_hoist,
                 &dlg_pass_spaces, &dlg_pass_variance);
  return routine;
}

/* The kernel's own types are not ours, so all but a number goes by a cast. */
static void add_argument(printer *p, ir_variable *param, dlg_text *out) {
  const ir_type *type = param->type->bare;
  ir_region *target = dlg_region_target(p->c, dlg_region_of(p->c, p->routine, param));
  const char *name = dlg_opencl_declarator(p, param->at, type, NULL, target, "");
  if (type->kind == IR_RECORD) name = dlg_ir_format(p->c, "*(%s *)&", name);
  if (type->kind == IR_POINTER) name = dlg_ir_format(p->c, "(%s)", name);
  if (type->kind == IR_RECORD || type->kind == IR_POINTER) add_renamed(out, name);
  dlg_text_add(out, ir_is_handle(param) ? "0" : param->name);
}

static const char *call_of(printer *p, const ir_function *f) {
  dlg_text *call = &p->text;
  dlg_text_release(call);
  for (size_t i = 0; i < f->outer.count; i++) {
    ir_variable *variable = f->outer.items[i];
    if (variable->storage != IR_SHARED) ir_refuse(p->c, f->at, "a kernel that can fail");
    add_renamed(call, dlg_ir_format(p->c, "%s; ", dlg_opencl_declaration(p, variable)));
  }
  add_renamed(call, dlg_ir_format(p->c, "%s(", f->printed));
  for (size_t i = 0; i < f->params.count; i++) {
    dlg_print_separator(p);
    add_argument(p, f->params.items[i], call);
  }
  for (size_t i = 0; i < f->outer.count; i++) {
    const ir_variable *variable = f->outer.items[i];
    dlg_print_separator(p);
    dlg_print(p, variable->type->kind == IR_ARRAY ? "" : "&");
    add_renamed(call, variable->printed);
  }
  for (size_t i = 0; i < f->params.count; i++) {
    const ir_variable *param = f->params.items[i];
    if (ir_is_handle(param)) dlg_text_format(call, ", %s", param->name);
  }
  dlg_print(p, "); return;");
  return dlg_lang_keep(&p->c->unit, call);
}

/* With `is_inside`, of such a loop already. */
static size_t count_inner_loops(ir_compiler *c, const ir_node *node, bool is_inside) {
  dlg_ir_spend(c, 1);
  if (!(node->syncs & IR_SYNCS)) return 0;
  size_t count = node->kind == IR_LOOP && is_inside;
  if (node->kind == IR_CALL) count += count_inner_loops(c, node->call.function->body, is_inside);
  IR_FOR_CHILDREN (child, node)
    count += count_inner_loops(c, *child, is_inside || node->kind == IR_LOOP);
  return count;
}

static bool needs_stand_in(ir_compiler *c, const ir_routine *routine) {
  ir_plan plan = dlg_choose_order(c, routine);
  return plan.order != IR_TOGETHER || plan.branches_around_waits ||
         count_inner_loops(c, routine->entry->body, false) > MOST_INNER_LOOPS;
}

static void add_stand_in(ir_compiler *c, void *data) {
  job *j = data;
  ir_routine *routine = analyse(c, j);
  if (!needs_stand_in(c, routine)) return;
  DLG_RUN_PASSES(c, routine, &dlg_pass_turns, &dlg_pass_spaces);
  dlg_opencl_print_as_function(j->t.printer, routine);
  j->made->call = call_of(j->t.printer, routine->entry);
}

static void add_kernel(ir_compiler *c, job *j, const ir_kernel *kernel) {
  j->kernel = kernel->function;
  j->made = dlg_ir_alloc(c, sizeof *j->made);
  const ir_failure *failure = j->kernel ? dlg_ir_try(c, add_stand_in, j) : kernel->failure;
  j->made->kernel = kernel->name;
  j->made->obstacle = failure ? failure->message : NULL;
  dlg_ir_push(c, &j->stand_ins, j->made);
}

static bool keep(dlg_arena *arena, const char **string) {
  return !*string || (*string = dlg_arena_string(arena, *string));
}

static void hand_over(ir_compiler *c, job *j) {
  dlg_stand_in *items = dlg_arena_array(j->arena, j->stand_ins.count, sizeof *items);
  bool is_kept = items;
  for (size_t i = 0; is_kept && i < j->stand_ins.count; i++) {
    items[i] = *(const dlg_stand_in *)j->stand_ins.items[i];
    is_kept = keep(j->arena, &items[i].kernel) && keep(j->arena, &items[i].call) &&
              keep(j->arena, &items[i].obstacle);
  }
  if (!is_kept) dlg_lang_no_memory(&c->unit);
  *j->out = (dlg_stand_ins){items, j->stand_ins.count, "", NULL};
}

static void run(ir_compiler *c, void *data) {
  job *j = data;
  dlg_cl_preprocess_to_translate(&c->unit, j->t.input, DLG_CL_ON_HOST, &c->source->program);
  dlg_ir_check(c);
  cl_program program = dlg_cl_parse(c, dlg_cl_read_options(j->t.input->options), NULL);
  for (size_t i = 0; i < program.kernels.count; i++)
    add_kernel(c, j, program.kernels.items[i]);
  hand_over(c, j);
  const char *library = dlg_opencl_target.library;
  j->t.preamble = dlg_ir_format(
      c, "#pragma clang diagnostic push\n#pragma clang diagnostic ignored \"-Weverything\"\n%s%.*s",
      program.forbids_contraction ? "#pragma OPENCL FP_CONTRACT OFF\n" : "",
      (int)dlg_section_preamble(library), library);
  j->t.ending = "\n#pragma clang diagnostic pop\n";
}

dlgpu_status dlg_opencl_stand_ins(dlg_arena *arena, const dlg_lang_input *input,
                                  const char *const *device_macros, dlg_stand_ins *out) {
  job j = {.t = {.compiler.target = "this driver in such a kernel",
                 .input = input,
                 .printer = &j.printer.base},
           .printer = {.base = {.target = &dlg_opencl_target, .prefix = "dlg_"},
                       .device_macros = device_macros},
           .arena = arena,
           .out = out};
  dlg_translation made;
  DLG_TRY(dlg_translate(&j.t, run, arena, &made));
  dlg_text definitions = {0};
  add_renamed(&definitions, made.text);
  out->definitions = dlg_text_finish(&definitions, arena);
  return out->definitions ? DLGPU_OK : dlg_no_memory();
}
