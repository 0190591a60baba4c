/* What the vendors' libraries are called on each system, and where they are looked for. A system
 * is only a table, in places/, so that every system's search can be tested on any other. */
#ifndef DLG_PLACES_H
#define DLG_PLACES_H

#include "base/arena.h"

#include <dlgpu/native.h>

/* Folders that match `pattern`, below the one that `variable` names or, without one, the root. */
typedef struct dlg_prefix {
  const char *variable, *pattern;
} dlg_prefix;

/* Each list ends in zeros, and may be left out. */
typedef struct dlg_system {
  /* Best first. A bare name is left to the system's own search. */
  const char *const *files[DLGPU_LIB_OPENBLAS + 1];
  /* Where a toolkit may be installed, and the folders below such a prefix that hold libraries. */
  const dlg_prefix *prefixes;
  const char *const *layouts;
  /* The name of NVRTC's builtins: before, between and after its major and minor version. */
  const char *builtins[3];
} dlg_system;

extern const dlg_system dlg_linux, dlg_macos, dlg_windows;
#if defined(_WIN32)
#define DLG_THIS_SYSTEM (&dlg_windows)
#elif defined(__APPLE__)
#define DLG_THIS_SYSTEM (&dlg_macos)
#else
#define DLG_THIS_SYSTEM (&dlg_linux)
#endif

/* Goes before every absolute path of a table. It is empty, unless a test that links the library's
 * insides has laid out a machine in a folder. */
extern const char *dlg_places_root;

typedef struct dlg_paths {
  const char **items;
  size_t count;
} dlg_paths;

/* The files to try, best first, without those of the `too_new` newest versions. NVRTC, cuBLAS and
 * cuDNN are also looked for beside the program and in toolkit, conda and pip layouts. */
dlgpu_status dlg_candidates(dlg_arena *arena, const dlg_system *system, dlgpu_library library,
                            size_t too_new, dlg_paths *out);
/* The builtins that belong beside the NVRTC at `path`. NULL if memory ran out. */
char *dlg_builtins_path(dlg_arena *arena, const dlg_system *system, const char *path, int major,
                        int minor);

/* For the tables. */
#define DLG_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

#endif
