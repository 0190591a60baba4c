/* Asking an OpenCL driver which macros it predefines.
 *
 * Where we preprocess for a driver, we guess them, and leave a guard that fails the build if a
 * guess that mattered was wrong. Then the driver is asked about the macros in the guards. */
#ifndef DLG_MACROS_H
#define DLG_MACROS_H

#include "core/context.h"
#include "core/program/unit.h"

/* Corrects `macros`, a list like a device's, after `unit` has failed on a guard. Whether it could
 * learn anything; if not, the cause of the unit's failure is still this thread's. */
bool dlg_learn_macros(dlgpu_context *context, const dlg_unit *unit, dlg_arena *arena,
                      const char *const **macros);

#endif
