#ifndef DLG_LOG_H
#define DLG_LOG_H

#include "base/common.h"

/* Says nothing unless the user asked, through DLGPU_LOG or dlgpu_set_logger. */
void dlg_log(dlgpu_log_level level, const char *format, ...) DLG_PRINTF(2, 3);

#endif
