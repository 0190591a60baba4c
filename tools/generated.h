/* The text files that `dlgpu compile` writes for other tools to read. */
#ifndef GENERATED_H
#define GENERATED_H

#include <dlgpu.h>

bool is_usable_name(const char *name);
/* Make and Ninja have no way in common to escape some characters. */
bool fits_in_depfile(const char *path);

/* The caller frees these. NULL if memory ran out. */

/* A header or a source file, as `output` ends. Without a `name`, it is taken from `output`. */
char *make_c_array(const char *output, const char *name, const dlgpu_binary *binary);
char *make_depfile(const char *output, const dlgpu_binary *binary);

#endif
