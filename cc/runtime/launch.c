/* Launches. A pointer becomes a slice of its allocation; any other argument goes as its bytes. */
#include "runtime.h"

#include <string.h>

enum { MOST_PARAMS = 256, MOST_NESTED = 16 };

typedef struct {
  dim3 grid, block;
  size_t shared_bytes;
  cudaStream_t stream;
} configuration;

typedef struct {
  dlgpu_cc_kernel *known;
  dlgpu_kernel *kernel;
  dlgcc_device *device;
  dlgpu_arg args[MOST_PARAMS];
  dlgpu_mem wrapped[MOST_PARAMS];
  size_t wrapped_count;
} call;

/* A ring, since one is left behind if an argument throws. */
static _Thread_local configuration pending[MOST_NESTED];
static _Thread_local size_t pending_count;

static dlgpu_mem ending_at(const char *pointer) {
  dlgpu_mem last = dlgcc_place_of(pointer - 1).for_kernels;
  return last.id ? dlgpu_slice(last, 1, 0) : last;
}

/* CUDA passes any address, such as one before an array or one that a kernel never uses. It is
 * memory of no size, so checked mode tells of any access. */
static cudaError_t pass_unknown(call *c, void *pointer, const dlgpu_param *param, dlgpu_mem *out) {
  if (c->device->info->backend == DLGPU_BACKEND_OPENCL) {
    if (dlgcc_is_first_complaint(c->known))
      dlgcc_tell("the kernel %s is given %p for %s, which is not in the device's memory",
                 dlgpu_kernel_describe(c->kernel)->name, pointer, param->name);
    return dlgcc_fail(cudaErrorInvalidDevicePointer);
  }
  TRY(dlgcc_check(dlgpu_mem_wrap(c->device->context, (uintptr_t)pointer, 0, 0, NULL, NULL, out)));
  c->wrapped[c->wrapped_count++] = *out;
  return cudaSuccess;
}

static cudaError_t pass_pointer(call *c, const void *value, const dlgpu_param *param,
                                dlgpu_arg *out) {
  void *pointer;
  memcpy(&pointer, value, sizeof pointer);
  dlgpu_mem mem = dlgcc_place_of(pointer).for_kernels;
  if (pointer && !mem.id) TRY(dlgcc_managed_at(pointer, c->device, &mem));
  if (pointer && !mem.id) mem = ending_at(pointer);
  if (pointer && !mem.id) TRY(pass_unknown(c, pointer, param, &mem));
  *out = dlgpu_arg_inside(mem);
  return cudaSuccess;
}

/* With the host's sizes, dlgpu finds a type whose layout differs between the two sides. */
static cudaError_t pass_args(call *c, void **values, const size_t *sizes, size_t count) {
  const dlgpu_kernel_info *info = dlgpu_kernel_describe(c->kernel);
  TRY(dlgcc_require(count <= MOST_PARAMS && (values || !count)));
  for (size_t i = 0; i < count; i++) {
    const dlgpu_param *param = i < info->param_count ? info->params[i] : NULL;
    if (param && param->kind == DLGPU_PARAM_POINTER)
      TRY(pass_pointer(c, values[i], param, &c->args[i]));
    else
      c->args[i] = dlgpu_arg_bytes(values[i], sizes ? sizes[i] : param ? param->size : 0);
  }
  return cudaSuccess;
}

static cudaError_t queue_kernel(const call *c, const configuration *at, dlgpu_stream *queue,
                                size_t count) {
  dlgpu_dims dims =
      dlgpu_grid(at->grid.x, at->grid.y, at->grid.z, at->block.x, at->block.y, at->block.z);
  dims.shared_bytes = at->shared_bytes;
  dlgpu_status status = dlgpu_launch(queue, c->kernel, dims, c->args, count);
  if (status != DLGPU_ERR_LIMIT && status != DLGPU_ERR_INVALID) return dlgcc_check(status);
  /* The limit may be one that NVIDIA's cards do not have. */
  if (dlgcc_is_first_complaint(c->known)) dlgcc_tell("%s", dlgcc_cause());
  return dlgcc_fail(status == DLGPU_ERR_LIMIT ? cudaErrorInvalidConfiguration
                                              : cudaErrorInvalidValue);
}

/* A launch that CUDA refuses is refused on every device, so that a test on the CPU finds it. */
static bool is_valid(const configuration *at) {
  uint64_t row = (uint64_t)at->block.x * at->block.y;
  return at->grid.x && at->grid.y && at->grid.z && row && at->block.z && row <= 1024 &&
         row * at->block.z <= 1024 && at->block.z <= 64 && at->grid.x <= INT32_MAX &&
         at->grid.y <= UINT16_MAX && at->grid.z <= UINT16_MAX;
}

/* Without `sizes`, there are as many values as the kernel has parameters. */
static cudaError_t launch(dlgpu_cc_kernel *kernel, const configuration *at, void **values,
                          const size_t *sizes, size_t count) {
  dlgcc_command command;
  call c;
  if (!is_valid(at)) return dlgcc_fail(cudaErrorInvalidConfiguration);
  TRY(dlgcc_begin(at->stream, &command));
  c.known = kernel;
  c.device = command.stream->device;
  c.wrapped_count = 0;
  TRY(dlgcc_open_kernel(kernel, c.device, &c.kernel));
  TRY(dlgcc_lend_managed(c.device));
  if (!sizes) count = dlgpu_kernel_describe(c.kernel)->param_count;
  cudaError_t error = pass_args(&c, values, sizes, count);
  if (error == cudaSuccess) error = queue_kernel(&c, at, command.queue, count);
  dlgcc_note_lent(c.device);
  /* A graph would refuse to run with memory that was freed. */
  while (c.wrapped_count && !command.stream->capture)
    (void)dlgpu_free(c.wrapped[--c.wrapped_count]);
  return dlgcc_end(command, error);
}

void dlgpu_cc_configure(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  pending[pending_count++ % MOST_NESTED] = (configuration){grid, block, shared_bytes, stream};
}

void dlgpu_cc_launch(dlgpu_cc_kernel *kernel, void **values, const size_t *sizes, size_t count) {
  if (pending_count)
    (void)launch(kernel, &pending[--pending_count % MOST_NESTED], values, sizes, count);
  else
    dlgcc_note(cudaErrorMissingConfiguration);
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **args,
                             size_t shared_bytes, cudaStream_t stream) {
  dlgpu_cc_kernel *known;
  TRY(dlgcc_kernel_of_stub(kernel, &known));
  return launch(known, &(configuration){grid, block, shared_bytes, stream}, args, NULL, 0);
}
