/* Compiling one .cu file. */
#ifndef UNIT_H
#define UNIT_H

#include "options.h"
#include "sides.h"

#include <dlgpu.h>

/* `dependent` is the object's name in a depfile. */
void compile_cuda(const request *r, const char *input, const char *object, const char *dependent);

/* What the translators call the architecture, and the least that NVRTC is asked for. */
enum { PORTABLE_ARCH = 60 };

/* The architecture that NVRTC will compile for, or 0 if there is no NVRTC. */
int nvrtc_arch(const request *r);

/* C that defines the dlgpu_cc_unit of this name. Tells which kernels a back end will refuse, and
 * ends the command if none can run one. */
char *package_kernels(const request *r, const char *unit, dlgpu_source source,
                      const kernel_list *kernels);

#endif
