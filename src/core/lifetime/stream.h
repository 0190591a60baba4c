/* Creating and destroying streams. */
#ifndef DLG_LIFETIME_STREAM_H
#define DLG_LIFETIME_STREAM_H

#include "core/object/stream.h"

/* The stream does not hold its context. `driver` is zero, or a foreign stream. */
dlgpu_status dlg_stream_open(dlgpu_context *context, dlg_driver_stream driver, bool high_priority,
                             dlgpu_stream **out);
void dlg_stream_close(dlgpu_stream *stream);

#endif
