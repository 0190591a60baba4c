#include "base/failure.h"

#include "base/error.h"

dlgpu_status dlg_failure_report(const dlg_failure_record *record) {
  const uint32_t *block = record->block, *thread = record->thread;
  dlg_note_cause("%.*s, in block (%u, %u, %u), thread (%u, %u, %u)", DLG_FAILURE_TEXT_BYTES,
                 *record->text ? record->text : "a kernel failed", (unsigned)block[0],
                 (unsigned)block[1], (unsigned)block[2], (unsigned)thread[0], (unsigned)thread[1],
                 (unsigned)thread[2]);
  dlg_blame_assertion(record->claim == DLG_FAILED_ASSERTION);
  return DLGPU_ERR_DEVICE_LOST;
}
