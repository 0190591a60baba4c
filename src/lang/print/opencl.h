/* The printer for OpenCL C 1.2. It needs the address spaces of passes/spaces.c. */
#ifndef DLG_PRINT_OPENCL_H
#define DLG_PRINT_OPENCL_H

#include "lang/print/printer.h"

typedef struct opencl_printer {
  printer base;
  const char *const *device_macros; /* NULL if the text is for any device */
  bool with_offsets;
  bool has_device_fence; /* the text has one */
} opencl_printer;

extern const print_target dlg_opencl_target;

static inline opencl_printer *opencl_of(printer *p) {
  return (opencl_printer *)p;
}

/* ---- opencl_device.c ---- */

bool dlg_device_has(const opencl_printer *o, const char *macro);
/* The value of that macro, or SIZE_MAX if the device has none. */
size_t dlg_device_number(const opencl_printer *o, const char *macro);
bool dlg_holds_double(ir_compiler *c, const ir_type *type);
/* What it calls must have been asked about. */
bool dlg_needs_double(ir_compiler *c, const ir_function *f);
/* Appends whole lines. Where the device is not known, those that need doubles are left to its own
 * preprocessor. */
void dlg_opencl_add_lines(printer *p, dlg_text *to, bool needs_double, const char *lines);

/* ---- opencl_types.c ---- */

/* Declares `inner` as an object in `home`, which may be NULL. If it holds pointers, they point to
 * `target`. */
const char *dlg_opencl_declarator(printer *p, const dlg_token *at, const ir_type *type,
                                  ir_region *home, ir_region *target, const char *inner);
void dlg_opencl_define_pending(printer *p);

/* ---- opencl_images.c ---- */

/* Adds the kernel's images and samplers, if the callee takes them, to its parameters or a call. */
void dlg_opencl_put_handles(printer *p, const ir_function *callee, bool with_types);
void dlg_opencl_put_image_call(printer *p, const ir_node *call);

/* ---- opencl_functions.c ---- */

const char *dlg_opencl_declaration(printer *p, ir_variable *variable);
/* The kernel's own name if OpenCL C has no use for that, else one like it. */
const char *dlg_opencl_kernel_name(printer *p, const ir_kernel *kernel);
/* Appends all that the kernel calls, fills in what a launch must know, and returns the kernel's own
 * text. `opening` comes before its first statement. */
const char *dlg_opencl_print_kernel(printer *p, ir_routine *routine, const char *entry,
                                    const char *opening, dlg_signature *out);
/* Appends the kernel too, as a function that is handed its shared variables. */
void dlg_opencl_print_as_function(printer *p, ir_routine *routine);

#endif
