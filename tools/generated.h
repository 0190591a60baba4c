/* The C files that `dlgpu compile` writes. */
#ifndef GENERATED_H
#define GENERATED_H

#include <dlgpu.h>

bool is_usable_name(const char *name);

/* The code for the host; or else an array, in a header or a source file as `output` ends. Without a
 * `name`, it is taken from `output`. The caller frees it. NULL if memory ran out. */
char *make_c_file(const char *output, const char *name, const dlgpu_binary *binary,
                  bool is_for_host);

#endif
