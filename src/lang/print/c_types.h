/* Types, as both C and CUDA C++ write them. */
#ifndef DLG_PRINT_C_TYPES_H
#define DLG_PRINT_C_TYPES_H

#include "lang/print/printer.h"

/* Declares `inner`, which may be "", as an object of that type. */
const char *dlg_c_declarator(printer *p, const ir_type *type, const char *inner);
const char *dlg_c_type_of(printer *p, const ir_node *node);
/* Defines the records that only pointers have named so far. */
void dlg_c_define_pending(printer *p);
/* Writes a call of printf, with these types in its format. Returns true. */
bool dlg_c_put_printf(printer *p, const char *function, const ir_node *call);

#endif
