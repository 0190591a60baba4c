/* The C arrays that `dlgpu compile` writes. */
#ifndef GENERATED_H
#define GENERATED_H

#include <dlgpu.h>

bool is_usable_name(const char *name);

/* A header or a source file, as `output` ends. Without a `name`, it is taken from `output`. The
 * caller frees it. NULL if memory ran out. */
char *make_c_array(const char *output, const char *name, const dlgpu_binary *binary);

#endif
