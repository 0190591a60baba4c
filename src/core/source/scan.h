/* A first look at source text, without preprocessing it: conditions are not evaluated, so what is
 * found is all that any compiler could see. */
#ifndef DLG_SCAN_H
#define DLG_SCAN_H

#include "lang/lang.h"

typedef struct dlg_directive {
  enum {
    DLG_INCLUDE,
    DLG_PRAGMA_ONCE,
    DLG_BRANCH,     /* #elif, #else or #endif */
    DLG_HAS_INCLUDE /* no directive, but a `__has_include(...)` within one, which comes next */
  } kind;
  size_t start, end; /* from its '#' to its last newline, or just the `__has_include(...)` */
  size_t next_line;  /* the number of the line after it */
  const char *name;  /* what is included; NULL if a macro decides */
  bool is_angled;
  size_t depth;                        /* of the #if around it */
  const struct dlg_scanned_file *file; /* filled in by whoever finds it */
} dlg_directive;

typedef struct dlg_scanned_file {
  dlg_source_file source;
  dlg_directive *directives;
  size_t directive_count;
  size_t number; /* its place among the files of its program */
  bool is_in_memory;
  bool has_pragma_once;
  const char *guard; /* the macro of an #ifndef around all of it, which it defines first thing */
  bool looks_like_cuda, looks_like_opencl;
  bool hides_includes; /* only a preprocessor can tell which files it depends on */
} dlg_scanned_file;

dlgpu_status dlg_scan(dlg_arena *arena, dlg_scanned_file *file);

#endif
