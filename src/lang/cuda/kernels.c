#include "lang/cuda/kernels.h"

/* Text for any device has a part for PoCL, which it knows by this macro. */
#define IF_POCL "\n#ifdef POCL_DEVICE_ADDRESS_BITS\n"

typedef struct kernel_job {
  cu_printer *p;
  cu_function *kernel;
  const char *opening;
  dlg_translated_kernel *out;
  cu_printed_kernel printed;
} kernel_job;

static cu_kernel *analyse(cu_compiler *c, cu_function *kernel) {
  cu_kernel *k = dlg_cu_specialize(c, kernel);
  dlg_cu_lower_failures(c, k);
  dlg_cu_infer_spaces(c, k);
  dlg_cu_check_pointers(c, k);
  dlg_cu_find_lockstep(c, k);
  dlg_cu_hoist(c, k, CU_SYNCS);
  if (k->entry->syncs) dlg_cu_infer_spaces(c, k);
  dlg_cu_find_variance(c, k);
  return k;
}

static void put_in_order(cu_compiler *c, cu_kernel *k, cu_order order) {
  if (order == CU_TOGETHER) return;
  if (k->may_wait) dlg_cu_hoist(c, k, CU_SYNCS | CU_MAY_WAIT);
  if (order == CU_MASKED)
    dlg_cu_mask(c, k);
  else
    dlg_cu_weave_turns(c, k);
  dlg_cu_infer_spaces(c, k);
}

/* A loop that waits can be left as it is only on a device whose threads all run by themselves, and
 * only if we hold none of them up: by a barrier of ours, or by ending the one that it waits for. */
static bool may_starve(const cu_printer *p, const cu_kernel *k, cu_order order) {
  bool runs_threads_apart = p->device_macros && dlg_cu_device_has(p, DLG_RUNS_THREADS_APART);
  return k->may_wait && (!runs_threads_apart || order != CU_TOGETHER || k->failure ||
                         (k->entry->syncs & ~(unsigned)CU_SYNCS_BLOCK));
}

static size_t shared_bytes_of(const cu_kernel *k) {
  size_t bytes = 0;
  for (size_t i = 0; i < k->entry->outer.count; i++) {
    const cu_variable *variable = k->entry->outer.items[i];
    if (variable->storage == CU_SHARED) bytes += dlg_cu_size(variable->type);
  }
  return bytes;
}

/* NULL if it needs more shared memory than the device has: a driver would fail the whole program.
 */
static const char *print_in_order(kernel_job *j, cu_kernel *k, cu_order order, const char *entry) {
  put_in_order(j->p->c, k, order);
  const char *text = dlg_cu_print_kernel(j->p, k, entry, j->opening, j->out);
  j->printed.needs_double = k->entry->needs_double;
  j->printed.variables = k->entry->outer;
  return shared_bytes_of(k) <= dlg_cu_device_number(j->p, DLG_SHARED_BYTES) ? text : NULL;
}

static const char *print_in_turns(kernel_job *j, const char *entry) {
  return print_in_order(j, analyse(j->p->c, j->kernel), CU_IN_TURNS, entry);
}

static bool has_conditional_barriers(cu_plan plan) {
  return plan.order == CU_MASKED || (plan.order == CU_TOGETHER && plan.branches_around_waits);
}

static const char *print_for_any_device(kernel_job *j, cu_kernel *k, cu_plan plan,
                                        const char *entry) {
  if (plan.needs_whole_warps) plan.order = CU_IN_TURNS;
  const char *text = print_in_order(j, k, plan.order, entry);
  if (!has_conditional_barriers(plan)) return text;
  return dlg_cu_format(j->p->c, IF_POCL "%s#else%s#endif\n", print_in_turns(j, entry), text);
}

static const char *print_for_device(kernel_job *j, cu_kernel *k, cu_plan plan, const char *entry) {
  cu_compiler *c = j->p->c;
  const char *text = print_in_order(j, k, plan.order, entry);
  if (!text)
    cu_refuse(c, j->kernel->at, "%zu bytes of shared memory, which is more than this device has,",
              shared_bytes_of(k));
  j->out->needs_whole_warps = plan.order == CU_MASKED && plan.needs_whole_warps;
  if (!j->out->needs_whole_warps) return text;
  const char *twin = dlg_cu_unique_name(j->p, j->p, entry, "k");
  const char *twins_text = print_in_turns(j, twin);
  if (twins_text) j->out->ragged_entry = twin;
  return dlg_cu_format(c, "%s%s", text, twins_text ? twins_text : "");
}

cu_printed_kernel dlg_cu_translate_kernel(cu_printer *p, const dlg_quirks *quirks,
                                          cu_function *kernel, const char *entry,
                                          dlg_translated_kernel *out) {
  kernel_job j = {p, kernel, quirks->starts_with_decoy ? " " DLG_DECOY : "", out, {0}};
  if (!p->device_macros) j.opening = IF_POCL DLG_DECOY "\n#endif\n";
  cu_kernel *k = analyse(p->c, kernel);
  cu_plan plan = dlg_cu_choose_order(p->c, k);
  if (may_starve(p, k, plan.order) ||
      (quirks->mistakes_conditional_barriers && has_conditional_barriers(plan)))
    plan.order = CU_IN_TURNS;
  const char *text = p->device_macros ? print_for_device(&j, k, plan, entry)
                                      : print_for_any_device(&j, k, plan, entry);
  out->signature.entry = entry;
  j.printed.text = text;
  return j.printed;
}
