#ifndef DLG_POSIX_ELF_H
#define DLG_POSIX_ELF_H

#include <dlgpu/status.h>

/* Fails if the file that dlopen would take for `name` must not be given to it. */
dlgpu_status dlg_check_library_file(const char *name);
bool dlg_is_damaged_elf(const char *path);

#endif
