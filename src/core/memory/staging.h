/* Large blocking copies of ordinary memory.
 *
 * A driver moves such memory through a pinned buffer with one thread, whose memcpy is far slower
 * than the bus. Here the bytes go through a ring of pinned segments: some are on the bus while a
 * crew of threads copies to or from the others. Only the caller talks to the driver, because
 * threads that queue for its lock lose more than they gain. */
#ifndef DLG_STAGING_H
#define DLG_STAGING_H

#include "base/backend.h"
#include "base/crew.h"

/* At half this, the crew only draws with the driver. */
enum { DLG_SMALLEST_STAGED_COPY = 8 << 20 };

typedef struct dlg_staging {
  atomic_size_t threads;
  atomic_bool is_claimed; /* by one copy at a time, which then has the rest to itself */
  dlg_crew crew;
  dlg_buffer ring;
} dlg_staging;

void dlg_staging_init(dlg_staging *staging, const dlgpu_device *device);
void dlg_staging_set_threads(dlgpu_context *context, uint64_t threads);
/* Ends the threads and frees the buffers, unless a copy is using them. They return on next need. */
void dlg_staging_stop(dlgpu_context *context);

/* Whether staging pays for this large copy, and is free. If so, the caller copies, waits for the
 * stream and yields. */
bool dlg_staging_claim(dlgpu_context *context, const dlg_copy *copy);
dlgpu_status dlg_staging_copy(dlgpu_stream *stream, const dlg_copy *copy);
void dlg_staging_yield(dlgpu_context *context);
/* Instead, if copies may still be using the buffers: they stay claimed as long as the context. */
void dlg_staging_set_aside(dlgpu_context *context);

#endif
