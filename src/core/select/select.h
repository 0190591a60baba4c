/* Turning a selector into devices. */
#ifndef DLG_SELECT_H
#define DLG_SELECT_H

#include "base/backend.h"

enum { DLG_MAX_DEVICES = 128 };

typedef struct dlg_devices {
  const dlg_device *items[DLG_MAX_DEVICES];
  size_t count;
} dlg_devices;

/* The first `wanted` matches, or all if there are fewer. Fails with the reason if there is none. */
dlgpu_status dlg_select(const char *selector, size_t wanted, dlg_devices *out);
/* Starts the back end, unless DLGPU_DEVICES rules it out. */
const dlg_discovery *dlg_visible_backend(dlgpu_backend id);

#endif
