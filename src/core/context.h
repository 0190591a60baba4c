#ifndef DLG_CONTEXT_H
#define DLG_CONTEXT_H

#include "base/backend.h"
#include "base/error.h"
#include "base/list.h"
#include "core/fault.h"
#include "core/memory/pool.h"
#include "core/memory/staging.h"
#include "core/postponed.h"
#include "core/queue/roster.h"

enum { DLG_BUILT_IN_KERNELS = 16 };

struct dlgpu_context {
  dlg_driver_context driver;
  const dlg_backend *backend;
  dlgpu_stream *stream; /* the default one, which lives exactly as long as the context */
  bool is_traced;
  atomic_bool is_closed; /* the user's hold is gone */
  atomic_bool sleeps, is_profiling;
  atomic_bool is_lost;
  atomic_bool has_stray_work; /* on a foreign stream that is gone, so it can never be waited for */
  atomic_bool needs_care;     /* it is lost, or faults may be injected: no call takes a short way */
  atomic_uint_least64_t clock; /* ticks as each wait for a stream begins; see dlg_past */

  dlg_mutex lock; /* for this group */
  char loss[640]; /* the cause of the first DLGPU_ERR_DEVICE_LOST */
  int loss_native;
  dlgpu_kernel *built_in[DLG_BUILT_IN_KERNELS];

  dlg_mutex host_lock; /* for these two, and for lending managed memory */
  struct dlg_block *pinned_blocks, *managed_blocks; /* see addresses.h */

  dlg_roster roster;
  dlg_staging staging;
  atomic_size_t holds; /* the user's, and one for each child */
  dlg_pool pool;
  dlg_link link; /* among all contexts */
  dlg_postponed postponed;
  atomic_bool is_held_for_ever; /* by a postponed release, though its native context may go */
};

/* With `foreign`, on that native context. */
dlgpu_status dlg_context_open(const dlg_device *device, void *foreign, dlgpu_context **out);
void dlg_context_release(dlgpu_context *context);
/* Visits each living context, holding it and no lock. */
void dlg_each_context(void (*visit)(dlgpu_context *context, void *user), void *user);

/* A driver for the CPU compiles a kernel when it is due, on a thread of its own,
 * and crashes if exit() has destroyed its compiler's globals: so that waits for the work. */
void dlg_context_guard_exit(const dlgpu_context *context);

static inline void dlg_context_retain(dlgpu_context *context) {
  atomic_fetch_add_explicit(&context->holds, 1, memory_order_relaxed);
}

static inline const dlgpu_device *dlg_info(const dlgpu_context *context) {
  return &context->driver.device->info;
}

/* Remembers the first DLGPU_ERR_DEVICE_LOST, for every later call to repeat. Yields `status`, but
 * from then on any failure of the driver's becomes that first one, cause and all. */
dlgpu_status dlg_context_note(dlgpu_context *context, dlgpu_status status);
void dlg_context_recall_loss(const dlgpu_context *context) DLG_COLD;

/* What every call that takes a context starts with. */
static inline dlgpu_status dlg_check_context(const dlgpu_context *context) {
  DLG_TRY(dlg_check_process());
  if (!context) return dlg_invalid("the context is NULL");
  if (!atomic_load_explicit(&context->is_lost, memory_order_acquire)) return DLGPU_OK;
  dlg_context_recall_loss(context);
  return DLGPU_ERR_DEVICE_LOST;
}

/* The same for a call of a kind that DLGPU_FAULT can name. */
dlgpu_status dlg_admit(dlgpu_context *context, dlg_call_kind kind);

/* And what it ends with. */
static inline dlgpu_status dlg_finish_on(const char *call, dlgpu_context *context,
                                         dlgpu_status status) {
  return status == DLGPU_OK ? DLGPU_OK : dlg_finish(call, dlg_context_note(context, status));
}

#endif
