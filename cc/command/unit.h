/* Compiling one .cu file. */
#ifndef UNIT_H
#define UNIT_H

#include "options.h"
#include "sides.h"

#include <dlgpu.h>

/* `dependent` is the object's name in a depfile. */
void compile_cuda(const request *r, const char *input, const char *object, const char *dependent);

/* nvcc's default; and the oldest with all the atomics, for which programs have plain code. */
enum { USUAL_ARCH = 75, PLAIN_ARCH = 60 };

/* The architecture that NVRTC will compile for, or 0 if there is no NVRTC. */
int nvrtc_arch(const request *r);

/* Whether all the kernels can be translated. */
bool host_takes(const request *r, dlgpu_source source, const kernel_list *kernels);

/* C that defines the dlgpu_cc_unit of this name. Tells which kernels a back end will refuse, and
 * ends the command if none can run one. */
char *package_kernels(const request *r, const char *unit, dlgpu_source source,
                      const kernel_list *kernels);

#endif
