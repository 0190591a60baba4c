/* Remedies for NVIDIA's assembler, which takes a warp to be whole again after any call. It then
 * drops a __syncwarp, lets a part of the warp pass a barrier for all of it, and keeps one loop
 * counter for all lanes. But after a long recursion to different depths the warp may be in parts.
 */
#ifndef DLG_RECURSION_H
#define DLG_RECURSION_H

#include "base/arena.h"
#include "base/cubin.h"
#include "base/error.h"

/* A longer chain of calls counts as a circle. */
enum { DLG_LONGEST_CHAIN = 256 };

dlgpu_status dlg_ptx_recurses(dlg_arena *arena, const char *ptx, bool *out);
/* The assembler assumes nothing after a call of a function that may sleep. So in the text that this
 * gives, a function in each circle of calls has a sleep that never happens. It is NULL if there is
 * a circle and the PTX is too old to sleep, as all is for cards before Volta. */
dlgpu_status dlg_ptx_guard(dlg_arena *arena, const char *ptx, const char **out);
/* Gives the symbol of a kernel in a whole cubin that may go wrong in this way, or NULL. */
dlgpu_status dlg_cubin_find_unsound(dlg_arena *arena, dlg_bytes cubin, const char **kernel);

#endif
