/* Large blocking copies of ordinary memory.
 *
 * A driver moves such memory through a pinned buffer with one thread, whose memcpy is far slower
 * than the bus. Here several threads each take chunks through two pinned halves of their own, so
 * that one half is on the bus while the thread works on the other. */
#ifndef DLG_STAGING_H
#define DLG_STAGING_H

#include "base/backend.h"
#include "base/crew.h"

typedef struct dlg_staging {
  atomic_size_t threads;
  atomic_bool is_claimed; /* by one copy at a time, which then has the rest to itself */
  dlg_crew crew;
  dlg_buffer lanes[DLG_MAX_CREW];
} dlg_staging;

void dlg_staging_init(dlg_staging *staging, const dlgpu_device *device);
void dlg_staging_set_threads(dlgpu_context *context, uint64_t threads);
/* Ends the threads and frees the buffers, unless a copy is using them. They return on next need. */
void dlg_staging_stop(dlgpu_context *context);

/* Whether staging pays for this copy, and is free. If so, the caller copies, waits for the stream
 * and yields. */
bool dlg_staging_claim(dlgpu_context *context, const dlg_copy *copy);
dlgpu_status dlg_staging_copy(dlgpu_stream *stream, const dlg_copy *copy);
void dlg_staging_yield(dlgpu_context *context);

#endif
