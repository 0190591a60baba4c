/* Faster blocking copies between the device and large ranges of ordinary host memory.
 *
 * The bus can only reach pinned memory. So a driver copies ordinary memory into a pinned buffer of
 * its own first, with one thread, and that memcpy is far slower than the bus. We do that step
 * ourselves, with several threads (the crew). The pinned buffer is a ring of segments: while the
 * crew fills or empties some, the others are crossing the bus.
 *
 * Only the calling thread talks to the driver, because threads that queue for the driver's lock
 * lose more time than they save. */
#ifndef DLG_STAGING_H
#define DLG_STAGING_H

#include "core/object/stream.h"

/* At half this size, staging is no faster than the driver's own copy. */
enum { DLG_SMALLEST_STAGED_COPY = 1 << 20 };

void dlg_staging_init(dlg_staging *staging, const dlgpu_device *device);
void dlg_staging_set_threads(dlgpu_context *context, uint64_t threads);
/* Ends the threads and frees the ring, unless a copy is using them. The next copy makes new ones.
 */
void dlg_staging_stop(dlgpu_context *context);

/* Reserves the context's ring and crew for one large copy. It yields false if staging would not
 * speed that copy up, or if another copy has them. After true, the caller calls dlg_staging_copy,
 * waits for the stream, and ends with one of the two functions below. */
bool dlg_staging_claim(dlgpu_context *context, const dlg_copy *copy);
dlgpu_status dlg_staging_copy(dlgpu_stream *stream, const dlg_copy *copy);
/* Lets the next copy claim them. */
void dlg_staging_release(dlgpu_context *context);
/* For when the wait has failed, and the device may still be using the ring. It then stays claimed
 * until the context is closed, and later copies are not staged. */
void dlg_staging_abandon(dlgpu_context *context);

#endif
