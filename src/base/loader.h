/* Finding a vendor's library, and filling a table with its functions. */
#ifndef DLG_LOADER_H
#define DLG_LOADER_H

#include "base/os.h"
#include "base/places.h"
#include "base/settings.h"

/* Fills a struct of function pointers from their names, each ended by a NUL; a '?' before one makes
 * it optional. Fails, naming it, if another is missing; the table is then not to be used. */
dlgpu_status dlg_load_symbols(void *library, const char *names, void *table);

/* Fails if the setting that names a library is "none". */
dlgpu_status dlg_check_wanted(dlg_setting library);

/* Opens each of the library's candidates, or only the file that `override` is set to, until `start`
 * accepts one. `start` closes a library that it has not started. If none is accepted, the cause
 * lists what was tried and ends with `remedy`, if no file could even be opened. */
dlgpu_status dlg_load_first(dlgpu_library library, dlg_setting override, const char *remedy,
                            dlgpu_status (*start)(void *library, void *user), void *user);

/* After dlg_library_open has failed: whether that was for want of a file. */
bool dlg_library_was_absent(void);

#endif
