#include "base/answers.h"

#include "base/error.h"

enum { LARGEST_ANSWER = 1 << 30 };

dlgpu_status dlg_answer_room(dlg_arena *arena, uint64_t size, char **out) {
  if (size > LARGEST_ANSWER)
    return dlg_fail(DLGPU_ERR_DRIVER, "the driver announces an absurd answer of %llu bytes",
                    (unsigned long long)size);
  *out = dlg_arena_alloc(arena, (size_t)size + 1);
  return *out ? DLGPU_OK : dlg_no_memory();
}

dlgpu_status dlg_check_device(const dlgpu_device *info, bool is_available) {
  if (!is_available)
    return dlg_fail(DLGPU_ERR_UNAVAILABLE, "the driver lists %s, but lets no program use it.",
                    info->name);
  bool is_sound = info->total_memory && info->max_allocation && info->max_block_threads &&
                  (unsigned)(info->compute_major | info->compute_minor) < 1024;
  for (int axis = 0; axis < 3; axis++)
    is_sound &= info->max_block[axis] && info->max_grid[axis];
  if (is_sound) return DLGPU_OK;
  return dlg_fail(DLGPU_ERR_UNAVAILABLE, "the driver gives absurd limits for %s; reinstall it.",
                  info->name);
}
