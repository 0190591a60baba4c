/* A context's data, its reference count, and what it remembers of a lost device. */
#ifndef DLG_CONTEXT_H
#define DLG_CONTEXT_H

#include "base/backend.h"
#include "base/crew.h"
#include "base/error.h"
#include "base/list.h"
#include "core/object/postponed.h"

/* The context's streams; see wait/roster.h. */
typedef struct dlg_roster {
  dlg_mutex lock; /* no other is taken under it */
  struct dlg_seat *seats;
  uint32_t capacity, last_seat, first_vacant;
  uint64_t bits_taken;
  dlg_link busy;
} dlg_roster;

/* The size classes of the pool. One for all up to 256 bytes, then eight to each doubling: at most
 * an eighth is wasted. */
enum { DLG_SIZE_CLASSES = 1 + (64 - 8) * 8 };

/* Freed device memory; see memory/pool.h. */
typedef struct dlg_pool {
  dlg_spin_lock lock;
  /* While the user holds the context, its blocks need not: they are only counted, and take their
   * holds when the pool is closed. That saves an atomic operation in each malloc and free. */
  bool is_closed;
  size_t live_blocks;
  uint64_t limit, in_use, peak, pooled;
  dlg_link by_age; /* oldest first, as is each class */
  dlg_link by_size[DLG_SIZE_CLASSES];
} dlg_pool;

/* For large copies; see memory/staging.h. */
typedef struct dlg_staging {
  atomic_size_t threads;
  atomic_uint_least64_t bytes_seen; /* of the copies that could have been staged */
  atomic_bool is_claimed; /* one copy at a time sets this, and then owns the fields below */
  dlg_crew crew;
  dlg_buffer ring; /* pinned memory, allocated on first need */
  size_t ring_end; /* where the last copy stopped */
} dlg_staging;

enum { DLG_BUILT_IN_KERNELS = 24 };

struct dlgpu_context {
  dlg_driver_context driver;
  const dlg_backend *backend;
  dlgpu_stream *stream; /* the default one, which lives exactly as long as the context */
  bool is_traced;
  atomic_bool is_closed; /* the user's hold is gone */
  atomic_bool sleeps, is_profiling;
  atomic_bool lacks_blas; /* dlgpu_gemm has looked for a library in vain */
  atomic_bool is_lost;
  atomic_bool has_stray_work; /* on a foreign stream that is gone, so it can never be waited for */
  atomic_bool must_admit; /* it is lost, or faults may be injected: no call may skip dlg_admit */
  atomic_uint_least64_t clock; /* ticks as each wait for a stream begins; see dlg_past */

  dlg_mutex lock; /* for this group */
  char loss[640]; /* the cause of the first DLGPU_ERR_DEVICE_LOST */
  int loss_native;
  bool loss_is_assertion;
  dlgpu_kernel *built_in[DLG_BUILT_IN_KERNELS];

  /* For this group, the driver's `reach`, and who holds each block of managed memory. */
  dlg_mutex host_lock;
  struct dlg_block *pinned_blocks, *managed_blocks; /* see memory/addresses.h */
  dlg_buffer **reached, anchor;                     /* see memory/reach.h */
  size_t reach_capacity;
  atomic_bool gives_addresses;  /* DLGPU_OPTION_ADDRESSES, on a back end that needs it */
  atomic_size_t programs_begun; /* after a program, that comes too late */

  dlg_roster roster;
  dlg_staging staging;
  atomic_size_t holds;                   /* the user's, and one for each child */
  void (*close)(dlgpu_context *context); /* called when the last hold has gone */
  dlg_pool pool;
  dlg_link link; /* among all contexts */
  dlg_postponed postponed;
  atomic_bool is_held_for_ever; /* by a postponed release, though its native context may go */
};

/* The list of all contexts. */
void dlg_contexts_add(dlgpu_context *context);
void dlg_contexts_remove(dlgpu_context *context);
void dlg_context_release(dlgpu_context *context);
/* Visits each living context, holding it and no lock. */
void dlg_each_context(void (*visit)(dlgpu_context *context, void *user), void *user);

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

/* And what it ends with. */
static inline dlgpu_status dlg_finish_on(const char *call, dlgpu_context *context,
                                         dlgpu_status status) {
  return status == DLGPU_OK ? DLGPU_OK : dlg_finish(call, dlg_context_note(context, status));
}

#endif
