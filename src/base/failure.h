/* What a kernel leaves for the host when one of its threads fails an assert or traps.
 *
 * The record starts as zeros. The first thread to fail claims it with an atomic and fills it in; it
 * holds the whole message, so it outlives the program. */
#ifndef DLG_FAILURE_H
#define DLG_FAILURE_H

#include "base/common.h"

enum { DLG_FAILURE_TEXT_BYTES = 484 };

/* What a record is claimed with. On CUDA it is always the first, since the driver tells. */
enum { DLG_ANY_FAILURE = 1, DLG_FAILED_ASSERTION };

typedef struct dlg_failure_record {
  uint32_t claim;
  uint32_t block[3], thread[3];
  char text[DLG_FAILURE_TEXT_BYTES]; /* "solve.cu:12: the assertion `n > 0` failed" */
} dlg_failure_record;

/* Notes what a claimed record says as the cause, and yields DLGPU_ERR_DEVICE_LOST. */
dlgpu_status dlg_failure_report(const dlg_failure_record *record) DLG_COLD;

#endif
