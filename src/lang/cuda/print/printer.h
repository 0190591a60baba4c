/* Writing OpenCL C. Every name gets a suffix, so that none is a keyword, a built-in function or a
 * driver's macro; and every statement keeps its file and line. */
#ifndef DLG_CUDA_PRINTER_H
#define DLG_CUDA_PRINTER_H

#include "lang/cuda/passes/passes.h"

typedef struct cu_printer {
  cu_compiler *c;
  const char *const *device_macros;
  bool has_double, with_offsets, has_masks;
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
/* Appends the kernel with all that it calls, and fills in what the launch must know. */
void dlg_cu_print_kernel(cu_printer *p, cu_kernel *k, const char *entry, dlg_cl_kernel *out);

#endif
