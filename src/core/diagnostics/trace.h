/* The DLGPU_TRACE timeline, in Chrome's trace format. Work on the device is timed by an event on
 * each side, and written out when it is next found done. The file is valid after every write, so
 * nothing has to happen at exit. Tracing never makes a call fail. */
#ifndef DLG_TRACE_H
#define DLG_TRACE_H

#include "core/object/stream.h"

/* Whether tracing is on. The first call opens the file. */
bool dlg_trace_start(void);
void dlg_trace_open_track(dlgpu_stream *stream);
void dlg_trace_close_track(dlgpu_stream *stream);

/* Around queueing work on a traced stream. */
void *dlg_trace_begin(dlgpu_stream *stream);
void dlg_trace_end(dlgpu_stream *stream, void *start, const char *category, const char *name,
                   size_t bytes);
void dlg_trace_collect(dlgpu_stream *stream);
/* A build on the host, from `start_ns` until now. */
void dlg_trace_build(const char *name, uint64_t start_ns);

#endif
