/* The drivers' own functions, for tests that play other code in the process: CUDA(cuInit)(0). */
#ifndef FOREIGN_H
#define FOREIGN_H

#include "cuda/types.h"
#include "harness.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#define REQUIRED(name, ...) CUresult name(__VA_ARGS__);
#define OPTIONAL REQUIRED
#include "cuda/symbols.h"

/* Loads the library without dlgpu's help. */
dlgpu_function function_of(const char *path, const char *name);

#define FUNCTION_OF(path, name) ((__typeof__(&(name)))function_of(path, #name))
#define CUDA(name) FUNCTION_OF(fake_path("cuda"), name)
#define OPENCL(name) FUNCTION_OF(fake_path("opencl"), name)
#define assert_success(call) assert_int_equal(call, 0)

#endif
