/* Finding a vendor's library, and filling a table with its functions. */
#ifndef DLG_LOADER_H
#define DLG_LOADER_H

#include "base/os.h"
#include "base/places.h"
#include "base/settings.h"

typedef struct dlg_symbol {
  const char *name;
  size_t offset; /* of its function pointer in the table */
  bool is_optional;
} dlg_symbol;

/* Fills a struct of function pointers. Fails, naming it, if a symbol that is not optional is
 * missing; the table is then not to be used. */
dlgpu_status dlg_load_symbols(void *library, const dlg_symbol *symbols, size_t count, void *table);

/* Fails if the setting that names a library is "none". */
dlgpu_status dlg_check_wanted(dlg_setting library);

/* Opens each of the library's candidates, or only the file that `override` is set to, until `start`
 * accepts one. `start` closes a library that it has not started. If none is accepted, the cause
 * lists what was tried and ends with `remedy`, if no file could even be opened. */
dlgpu_status dlg_load_first(dlgpu_library library, dlg_setting override, const char *remedy,
                            dlgpu_status (*start)(void *library, void *user), void *user);

#endif
