#ifndef TRY_H
#define TRY_H

#include <dlgpu.h>

/* Returns a failed call's status to our own caller. */
#define TRY(call)                                    \
  do {                                               \
    dlgpu_status try_status_ = (call);               \
    if (try_status_ != DLGPU_OK) return try_status_; \
  } while (0)

#endif
