/* The filter: blur the photo, find its edges, count them by strength, and ink the strongest. */
#ifndef FILTER_H
#define FILTER_H

#include "picture.h"

#include <dlgpu.h>

enum { LEVELS = 256 }; /* of an edge's strength */

typedef struct {
  picture image; /* made by the caller, of the photo's size */
  uint32_t histogram[LEVELS];
} filtered;

typedef struct {
  double build, upload, kernels, download; /* in seconds */
} device_times;

dlgpu_status filter_on_device(dlgpu_context *context, picture photo, filtered *out,
                              device_times *times);

#endif
