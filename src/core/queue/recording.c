#include "core/queue/recording.h"

#include "core/memory/block.h"

dlgpu_status dlg_record_step(dlg_recording *recording, const dlg_step *step) {
  dlg_lock(&recording->lock);
  dlg_step *steps =
      dlg_arena_grow(&recording->arena, recording->steps, recording->step_count, sizeof *steps);
  if (steps) {
    steps[recording->step_count++] = *step;
    recording->steps = steps;
  }
  dlg_unlock(&recording->lock);
  return steps ? DLGPU_OK : dlg_no_memory();
}

dlgpu_status dlg_record_transfer(dlg_recording *recording, const dlg_command *command,
                                 dlg_block *const *blocks, size_t count) {
  dlg_step step = {.command = *command, .memory_count = count};
  step.memory_ids = dlg_arena_array(&step.arena, count, sizeof *step.memory_ids);
  if (!step.memory_ids) return dlg_no_memory();
  for (size_t i = 0; i < count; i++)
    step.memory_ids[i] = dlg_block_id(blocks[i]);
  dlgpu_status status = dlg_record_step(recording, &step);
  if (status != DLGPU_OK) dlg_arena_release(&step.arena);
  return status;
}

void dlg_record_failure(dlg_recording *recording, dlgpu_status status) {
  dlg_lock(&recording->lock);
  if (recording->failure == DLGPU_OK) {
    recording->failure = status;
    recording->failure_text = dlg_arena_string(&recording->arena, dlgpu_last_error());
  }
  dlg_unlock(&recording->lock);
}
