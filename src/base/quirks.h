/* What dlgpu does differently for a device, because of its driver's faults. A back end fills this
 * in from its table of faults, and the rest of the library reads these fields, never a vendor's
 * name. A zeroed one stands for a driver with no known fault. */
#ifndef DLG_QUIRKS_H
#define DLG_QUIRKS_H

#include "base/common.h"

typedef struct dlg_quirks {
  /* What the text of a kernel must look like. */
  bool starts_with_decoy;  /* every kernel opens with DLG_DECOY */
  bool masks_every_branch; /* around a barrier, even one that all threads take together */
  bool optimises_no_masks; /* a kernel with masked barriers is built unoptimised */

  /* What the back end does. */
  bool launches_take_turns;
  bool
      waits_tell_of_failure; /* so commands need no events; no driver is trusted with this unseen */
  bool finishes_by_marker;
  bool lacks_memory_as_resources; /* CL_OUT_OF_RESOURCES from an allocation or a copy means that */
} dlg_quirks;

/* A loop with barriers that never runs. It makes PoCL choose its other way of running a work-group,
 * which no build option can ask for. */
#define DLG_DECOY                                                             \
  "if (get_work_dim() > 3) for (volatile int dlg_round = 0;; dlg_round++) { " \
  "barrier(CLK_LOCAL_MEM_FENCE); if (dlg_round == 5) break; "                 \
  "barrier(CLK_LOCAL_MEM_FENCE); if (dlg_round > 9) break; }"

#endif
