/* What a driver tells is checked before anything is allocated by it or divided by it. */
#ifndef DLG_ANSWERS_H
#define DLG_ANSWERS_H

#include "base/arena.h"

#include <dlgpu/device.h>

/* Zeroed room for an answer whose size the driver has told, and for a NUL after it. */
dlgpu_status dlg_answer_room(dlg_arena *arena, uint64_t size, char **out);

/* Fails for a device that is not `available`, or on which by its own limits nothing can run. */
dlgpu_status dlg_check_device(const dlgpu_device *info, bool is_available);

#endif
