#include "lang/translate/kernels.h"

#include "lang/passes/loops.h"

/* Text for any device has a part for PoCL, which it knows by this macro. */
#define IF_POCL "\n#ifdef POCL_DEVICE_ADDRESS_BITS\n"

typedef struct kernel_job {
  printer *p;
  ir_function *kernel;
  const char *opening;
  dlg_signature *out;
  printed_kernel printed;
} kernel_job;

typedef enum form { AS_USUAL, WITH_OWN_WARPS, AS_ONE_ITEM } form;

static void find_spaces(ir_compiler *c, ir_routine *routine) {
  DLG_RUN_PASSES(c, routine, &dlg_pass_spaces);
  if (routine->addressed) DLG_RUN_PASSES(c, routine, &dlg_pass_addresses);
  if (!dlg_needs_mixed(c, routine)) return;
  DLG_RUN_PASSES(c, routine, &dlg_pass_mixed);
  find_spaces(c, routine);
}

static ir_runner runner_of(const opencl_printer *o) {
  if (!o->device_macros) return IR_ON_ANY_GPU;
  if (dlg_device_has(o, DLG_IS_CPU)) return IR_ON_CPU;
  return dlg_device_has(o, DLG_RUNS_THREADS_APART) ? IR_ON_WARPS : IR_ON_ANY_GPU;
}

static bool is_dumped_after(const ir_compiler *c, const ir_pass *pass) {
  return c->dump_after && !strcmp(c->dump_after, pass->name);
}

/* Whether the device takes a pass's PTX. To be dumped, that pass runs for any. */
static bool takes_ptx(printer *p, const ir_pass *pass) {
  const opencl_printer *o = opencl_of(p);
  return (o->device_macros && dlg_device_has(o, DLG_RUNS_THREADS_APART)) ||
         is_dumped_after(p->c, pass);
}

static ir_routine *analyse(printer *p, ir_function *kernel, form wanted) {
  ir_compiler *c = p->c;
  bool is_one_item = wanted == AS_ONE_ITEM;
  ir_routine *routine = dlg_ir_routine_of(c, (ir_list){(void *[]){kernel}, 1});
  routine->runner = runner_of(opencl_of(p));
  routine->is_one_item = is_one_item;
  if (c->has_addresses) routine->addressed = dlg_region_for_addresses(c);
  dlg_pass_start(c, routine);
  DLG_RUN_PASSES(c, routine, &dlg_pass_specialize);
  if (takes_ptx(p, &dlg_pass_own_atomics)) DLG_RUN_PASSES(c, routine, &dlg_pass_own_atomics);
  if (c->has_embedded_blocks) DLG_RUN_PASSES(c, routine, &dlg_pass_hoist_statements);
  DLG_RUN_PASSES(c, routine, &dlg_pass_failures);
  routine->may_mix =
      !opencl_of(p)->device_macros || !dlg_device_has(opencl_of(p), DLG_NARROW_POINTERS);
  find_spaces(c, routine);
  routine->may_mix = false;
  DLG_RUN_PASSES(c, routine, &dlg_pass_pointers, &dlg_pass_lockstep);
  if (wanted == WITH_OWN_WARPS) DLG_RUN_PASSES(c, routine, &dlg_pass_own_warps);
  DLG_RUN_PASSES(c, routine, &dlg_pass_hoist);
  if (is_one_item) DLG_RUN_PASSES(c, routine, &dlg_pass_versions);
  if (routine->entry->syncs) DLG_RUN_PASSES(c, routine, &dlg_pass_spaces);
  DLG_RUN_PASSES(c, routine, &dlg_pass_variance);
  return routine;
}

static void put_in_order(ir_compiler *c, ir_routine *routine, ir_order order) {
  if (order == IR_TOGETHER && !routine->entry->syncs) return;
  if (order != IR_TOGETHER) DLG_RUN_PASSES(c, routine, &dlg_pass_hoist_waiting);
  DLG_RUN_PASSES(c, routine,
                 order == IR_TOGETHER ? &dlg_pass_scratch
                 : order == IR_MASKED ? &dlg_pass_mask
                                      : &dlg_pass_turns,
                 &dlg_pass_spaces);
}

/* A loop that waits can be left as it is only on a device whose threads all run by themselves, and
 * only if we hold none of them up: by a barrier of ours, or by ending the one that it waits for. */
static bool may_starve(printer *p, const ir_routine *routine, ir_order order) {
  bool runs_threads_apart =
      opencl_of(p)->device_macros && dlg_device_has(opencl_of(p), DLG_RUNS_THREADS_APART);
  return routine->may_wait && (!runs_threads_apart || order != IR_TOGETHER || routine->failure ||
                               (routine->entry->syncs & ~(unsigned)IR_SYNCS_BLOCK));
}

static size_t shared_bytes_of(const ir_routine *routine) {
  size_t bytes = 0;
  for (size_t i = 0; i < routine->entry->outer.count; i++) {
    const ir_variable *variable = routine->entry->outer.items[i];
    if (variable->storage == IR_SHARED) bytes += dlg_ir_size(variable->type);
  }
  return bytes;
}

/* NULL if it needs more shared memory than the device has: a driver would fail the whole program.
 */
static const char *print_in_order(kernel_job *j, ir_routine *routine, ir_order order,
                                  const char *entry) {
  put_in_order(j->p->c, routine, order);
  const char *text = dlg_opencl_print_kernel(j->p, routine, entry, j->opening, j->out);
  j->printed.needs_double = routine->entry->needs_double;
  j->printed.variables = routine->entry->outer;
  return shared_bytes_of(routine) <= dlg_device_number(opencl_of(j->p), DLG_SHARED_BYTES) ? text
                                                                                          : NULL;
}

/* For another form of the kernel. It repeats the first one's, and is not dumped again. */
static ir_routine *analyse_again(const kernel_job *j, form wanted) {
  ir_compiler *c = j->p->c;
  const char *dump_after = c->dump_after;
  if (!is_dumped_after(c, &dlg_pass_own_warps)) c->dump_after = NULL;
  ir_routine *routine = analyse(j->p, j->kernel, wanted);
  c->dump_after = dump_after;
  return routine;
}

static const char *print_in_turns(kernel_job *j, const char *entry) {
  return print_in_order(j, analyse_again(j, AS_USUAL), IR_IN_TURNS, entry);
}

/* Adds the form in which one work-item runs the whole block, unless it might overflow a stack. */
static void add_form_in_loops(ir_compiler *c, void *data) {
  enum { FITS_ANY_STACK = 256 << 10 };
  kernel_job *j = data;
  ir_routine *routine = analyse_again(j, AS_ONE_ITEM);
  ir_plan plan = dlg_choose_order(c, routine);
  if (plan.order == IR_IN_TURNS || plan.has_switch || routine->may_wait || routine->failure) return;
  DLG_RUN_PASSES(c, routine, &dlg_pass_flatten, &dlg_pass_scalars, &dlg_pass_loops,
                 &dlg_pass_indices, &dlg_pass_arrays, &dlg_pass_spaces);
  dlg_signature own = {0};
  const char *entry = dlg_print_unique_name(j->p, j->p, j->out->entry, "k");
  const char *text = dlg_opencl_print_kernel(j->p, routine, entry,
                                             dlg_ir_format(c, "%s DLG_START", j->opening), &own);
  if (own.private_bytes > FITS_ANY_STACK || own.hidden_count != j->out->hidden_count) return;
  j->printed.text = dlg_ir_format(c, "%s%s", j->printed.text, text);
  j->out->loops_entry = entry;
  if (!plan.needs_whole_warps || j->out->needs_whole_warps) return;
  j->out->needs_whole_warps = true;
  j->out->ragged_entry = j->out->entry;
}

static bool has_conditional_barriers(ir_plan plan) {
  return plan.order == IR_MASKED || (plan.order == IR_TOGETHER && plan.branches_around_waits);
}

static const char *print_for_any_device(kernel_job *j, ir_routine *routine, ir_plan plan,
                                        const char *entry) {
  if (plan.needs_whole_warps) plan.order = IR_IN_TURNS;
  const char *text = print_in_order(j, routine, plan.order, entry);
  if (!has_conditional_barriers(plan)) return text;
  return dlg_ir_format(j->p->c, IF_POCL "%s#else%s#endif\n", print_in_turns(j, entry), text);
}

static const char *print_for_device(kernel_job *j, ir_routine *routine, ir_plan plan,
                                    const char *entry) {
  ir_compiler *c = j->p->c;
  const char *text = print_in_order(j, routine, plan.order, entry);
  if (!text)
    ir_refuse(c, j->kernel->at, "%zu bytes of shared memory, which is more than this device has,",
              shared_bytes_of(routine));
  j->out->needs_whole_warps = plan.order == IR_MASKED && plan.needs_whole_warps;
  if (!j->out->needs_whole_warps) return text;
  const char *twin = dlg_print_unique_name(j->p, j->p, entry, "k");
  const char *twins_text = print_in_turns(j, twin);
  if (twins_text) j->out->ragged_entry = twin;
  return dlg_ir_format(c, "%s%s", text, twins_text ? twins_text : "");
}

/* The same kernel on the device's own warps, if it has them and nothing is then left to arrange.
 * Code that names no lanes counts on a warp running as one, which these do not promise. */
static ir_routine *on_own_warps(const kernel_job *j, ir_routine *usual) {
  unsigned of_warps = usual->entry->syncs & (IR_SYNCS_WARP | IR_SYNCS_NAMED_LANES);
  if (!takes_ptx(j->p, &dlg_pass_own_warps) || of_warps != IR_SYNCS_NAMED_LANES) return usual;
  ir_routine *own = analyse_again(j, WITH_OWN_WARPS);
  bool stays_together = dlg_choose_order(j->p->c, own).order == IR_TOGETHER;
  return stays_together && !may_starve(j->p, own, IR_TOGETHER) ? own : usual;
}

printed_kernel dlg_kernel_to_opencl(printer *p, const dlg_quirks *quirks, ir_function *kernel,
                                    const char *entry, dlg_signature *out) {
  kernel_job j = {p, kernel, quirks->starts_with_decoy ? " " DLG_DECOY : "", out, {0}};
  if (!opencl_of(p)->device_macros) j.opening = IF_POCL DLG_DECOY "\n#endif\n";
  ir_routine *routine = on_own_warps(&j, analyse(p, kernel, AS_USUAL));
  ir_plan plan = dlg_choose_order(p->c, routine);
  if (may_starve(p, routine, plan.order) ||
      (quirks->mistakes_conditional_barriers && has_conditional_barriers(plan)))
    plan.order = IR_IN_TURNS;
  const char *text = opencl_of(p)->device_macros ? print_for_device(&j, routine, plan, entry)
                                                 : print_for_any_device(&j, routine, plan, entry);
  out->entry = entry;
  out->follows_addresses = routine->follows_addresses;
  j.printed.text = text;
  bool wants_loops = quirks->prefers_loops || is_dumped_after(p->c, &dlg_pass_arrays);
  if (wants_loops && routine->entry->syncs) dlg_ir_try(p->c, add_form_in_loops, &j);
  return j.printed;
}
