/* The names under which the fake OpenCL library is found. */
#include "fake/opencl/driver.h"

#define REQUIRED(name) FAKE_EXPORT(&fake_opencl, name)
#include "opencl/symbols.h"
REQUIRED(clSVMAlloc)
REQUIRED(clSVMFree)
REQUIRED(clSetKernelExecInfo)
