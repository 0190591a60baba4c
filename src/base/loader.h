/* Finding a vendor's library, and filling a table with its functions. */
#ifndef DLG_LOADER_H
#define DLG_LOADER_H

#include "base/os.h"
#include "base/settings.h"

typedef struct dlg_symbol {
  const char *name;
  size_t offset; /* of its pointer in the table */
  bool is_optional;
} dlg_symbol;

/* Fails, naming the symbol, if a required one is missing; the table is then not to be used. */
dlgpu_status dlg_load_symbols(void *library, const dlg_symbol *symbols, size_t count, void *table);

/* Opens each of `names` (ending in NULL), or only the file that `override` is set to, until `start`
 * accepts one. `start` closes a library that it has not started. If none is accepted, the cause
 * lists what was tried and ends with `remedy`, if no file could even be opened. */
dlgpu_status dlg_load_first(dlg_setting override, const char *const *names, const char *remedy,
                            dlgpu_status (*start)(void *library, void *user), void *user);

typedef struct dlg_paths {
  const char **items;
  size_t count;
} dlg_paths;

/* Where a CUDA library such as "nvrtc" may be, best first: beside the program, on the system's
 * search path under each of `versions` (ending in NULL), and in toolkit, conda and pip layouts. */
dlgpu_status dlg_toolkit_candidates(dlg_arena *arena, const char *stem, const char *const *versions,
                                    dlg_paths *out);

#endif
