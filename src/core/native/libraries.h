/* The vendors' libraries, loaded on first use, and the handles that a stream keeps for them. */
#ifndef DLG_LIBRARIES_H
#define DLG_LIBRARIES_H

#include <dlgpu/native.h>

void dlg_library_handles_close(dlgpu_stream *stream);

#endif
