/* Code for the host that is compiled ahead of time, by the program's own compiler. */
#ifndef DLG_AHEAD_H
#define DLG_AHEAD_H

#include "core/compile/module.h"
#include "core/compile/unit.h"

/* Appends the C file for a unit that was made for the host. */
void dlg_ahead_write(const dlg_unit *unit, dlg_text *out);
/* Fails if it was made from another source, or with other options. */
dlgpu_status dlg_ahead_check(const dlgpu_host_code *code, const dlg_snapshot *snapshot);
/* The caller closes the module, even after a failure. */
dlgpu_status dlg_ahead_open(dlgpu_context *context, const dlgpu_host_code *code, dlg_module *out);

#endif
