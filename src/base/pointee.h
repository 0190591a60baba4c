/* What the name of a pointer's type says of its elements. Every compiler, cache entry and bundle
 * carries that name, so none needs a field for them. */
#ifndef DLG_POINTEE_H
#define DLG_POINTEE_H

#include <dlgpu/array.h>

/* A bit for each dlgpu_type that suits a name such as "const float4*", in either language. It is 0
 * if the name is not that of a pointer to numbers or to vectors of them. */
unsigned dlg_pointee_types(const char *type_name);

#endif
