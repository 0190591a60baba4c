/* Writing OpenCL C. Every name gets a suffix, so that none is a keyword, a built-in function or a
 * driver's macro; and every statement keeps its file and line. */
#ifndef DLG_CUDA_PRINTER_H
#define DLG_CUDA_PRINTER_H

#include "lang/cuda/passes/passes.h"

typedef struct cu_printer {
  cu_compiler *c;
  const char *const *device_macros;
  bool has_double, with_offsets;
  bool has_device_fence; /* the text has one */
  dlg_text declarations; /* types, tables and helpers */
  dlg_text functions;
  dlg_text text; /* the function being written */

  cu_kernel *k;
  cu_function *f;
  cu_list pending; /* records that pointers have named, and that are yet to be defined */
  const char *file;
  uint32_t line;
  size_t indent;
} cu_printer;

bool dlg_cu_device_has(const cu_printer *p, const char *macro);
/* The value of that macro, or SIZE_MAX if the device has none. */
size_t dlg_cu_device_number(const cu_printer *p, const char *macro);

/* ---- doubles.c ---- */

bool dlg_cu_holds_double(cu_compiler *c, const cu_type *type);
/* What it calls must have been asked about. */
bool dlg_cu_needs_double(cu_compiler *c, const cu_function *f);
/* Appends whole lines. Where the device is not known, those that need doubles are left to its own
 * preprocessor. */
void dlg_cu_add_lines(const cu_printer *p, dlg_text *to, bool needs_double, const char *lines);

/* ---- declarators.c ---- */

/* Whether this is the first time that the program needs what has this name. */
bool dlg_cu_is_new(cu_printer *p, const char *name);
/* `name`, an underscore, and then what makes it unique in `scope` among those of its `sort`. */
const char *dlg_cu_unique_name(cu_printer *p, const void *scope, const char *name,
                               const char *sort);
const char *dlg_cu_kernel_name(cu_printer *p, const char *name);
const char *dlg_cu_field_name(cu_printer *p, const cu_field *field);
/* Declares `inner` as an object in `home`, which may be NULL. If it holds pointers, they point to
 * `target`. */
const char *dlg_cu_declarator(cu_printer *p, const dlg_token *at, const cu_type *type,
                              cu_region *home, cu_region *target, const char *inner);
void dlg_cu_define_pending(cu_printer *p);

/* ---- expressions.c and functions.c ---- */

void dlg_cu_put(cu_printer *p, const char *text);
void dlg_cu_put_expression(cu_printer *p, const cu_node *node);
void dlg_cu_put_initializer(cu_printer *p, const cu_node *node);
const char *dlg_cu_variable_name(cu_printer *p, cu_variable *variable);
/* Appends all that the kernel calls, fills in what a launch must know, and returns the kernel's own
 * text. `opening` comes before its first statement. */
const char *dlg_cu_print_kernel(cu_printer *p, cu_kernel *k, const char *entry, const char *opening,
                                dlg_translated_kernel *out);

#endif
