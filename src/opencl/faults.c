/* The known faults of OpenCL drivers, and what dlgpu does about each. This is the one place that
 * tells drivers apart. */
#include "opencl/driver.h"

#include <limits.h>
#include <stdlib.h>

typedef struct fault {
  const char *driver; /* a part of the platform's name or version */
  long first, last;   /* major versions */
  const char *what;
  size_t remedy; /* the flag of dlg_quirks that it sets */
} fault;

#define REMEDY(flag) offsetof(dlg_quirks, flag)
#define ANY LONG_MAX

static const fault FAULTS[] = {
    {"PoCL", 0, 3, "miscompiles some masked barriers when it optimises",
     REMEDY(optimises_no_masks)},
    {"PoCL", 0, 5, "aborts when one kernel runs in two shapes at once",
     REMEDY(launches_take_turns)},
    {"PoCL", 4, ANY, "miscompiles some branches around a barrier", REMEDY(masks_every_branch)},
    {"PoCL", 6, ANY, "repeats a load after a barrier, even one of its own",
     REMEDY(starts_with_decoy)},
    {"NVIDIA CUDA", 0, ANY, "is the one whose waits tell of failed work",
     REMEDY(waits_tell_of_failure)},
    {"rusticl", 0, 23, "returns from clFinish at once after clFlush", REMEDY(finishes_by_marker)},
};

void dlg_opencl_find_quirks(dlg_device *device) {
  long version = strtol(device->info.driver_version, NULL, 10);
  for (const fault *row = FAULTS; row < FAULTS + DLG_COUNT(FAULTS); row++)
    if (strstr(device->release, row->driver) && version >= row->first && version <= row->last)
      *(bool *)((char *)&device->quirks + row->remedy) = true;
}
