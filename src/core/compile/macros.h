/* Asking an OpenCL driver which macros it predefines.
 *
 * Where we preprocess for a driver, we guess them, and leave a guard that fails the build if a
 * guess that mattered was wrong. Then the driver is asked what the guards test. */
#ifndef DLG_MACROS_H
#define DLG_MACROS_H

#include "core/compile/unit.h"
#include "core/object/context.h"

/* Corrects `macros`, a list like a device's, after `unit` has failed. Whether a guess turned
 * out to be wrong; if not, the cause of the unit's failure is still this thread's. */
bool dlg_learn_macros(dlgpu_context *context, const dlg_unit *unit, dlg_arena *arena,
                      const char *const **macros);

#endif
