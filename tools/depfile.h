/* The rule that tells a build tool which files a compile has read. */
#ifndef DEPFILE_H
#define DEPFILE_H

#include <dlgpu.h>

/* Make and Ninja spell a few characters differently. CMake reads what Ninja does. */
typedef enum { FOR_BOTH, FOR_MAKE, FOR_NINJA } depfile_reader;

bool fits_in_depfile(const char *path, bool is_output, depfile_reader reader);

/* Every path must fit. The result lasts until the command exits. */
const char *make_depfile(const char *output, const dlgpu_binary *binary, depfile_reader reader);

#endif
