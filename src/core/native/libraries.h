/* The vendors' libraries, loaded on first use, and the handles that a stream keeps for them. */
#ifndef DLG_LIBRARIES_H
#define DLG_LIBRARIES_H

#include <dlgpu/native.h>

/* As dlgpu_native_symbol. */
dlgpu_status dlg_library_function(dlgpu_library library, const char *name, dlgpu_function *out);

/* A handle that the user never sees, so that its modes stay as they are. Its sums are never rounded
 * to a smaller type on the way. */
dlgpu_status dlg_own_cublas_handle(dlgpu_stream *stream, void **out);

/* A driver's handle for some memory, and the bytes to add to it. */
typedef struct dlg_native_place {
  uint64_t handle, offset;
} dlg_native_place;

enum { DLG_MOST_FOREIGN_PLACES = 3 };
typedef dlgpu_status (*dlg_foreign_work)(const dlg_native_place *places, void *user);

/* Has `run` queue work on the stream, with its context current. The memory, which is that context's
 * and not the null pointer, counts as used by a launch called `name`. */
dlgpu_status dlg_queue_foreign(dlgpu_stream *stream, const char *name, const dlgpu_mem *mems,
                               size_t count, dlg_foreign_work run, void *user);

void dlg_library_handles_close(dlgpu_stream *stream);

#endif
