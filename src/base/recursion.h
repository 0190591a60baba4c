/* A remedy for NVIDIA's assembler, which takes a warp to be whole again after any call. It then
 * drops a __syncwarp, and lets a part of the warp pass a barrier for all of it. But after recursion
 * to different depths the warp may still be in parts. */
#ifndef DLG_RECURSION_H
#define DLG_RECURSION_H

#include "base/arena.h"
#include "base/error.h"

typedef struct dlg_recursion {
  bool is_found;
  /* The assembler assumes nothing after a call of a function that may sleep. So in this text, a
   * function in each circle of calls has a sleep that never happens. It is NULL if there is no
   * circle, or if the PTX is too old to sleep, as all is for cards before Volta. */
  const char *guarded;
} dlg_recursion;

dlgpu_status dlg_ptx_find_recursion(dlg_arena *arena, const char *ptx, dlg_recursion *out);

#endif
