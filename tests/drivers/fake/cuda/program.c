/* Modules, their kernels and variables, and launches. */
#include "fake/cuda/driver.h"

#include <elf.h>

static void write_error_log(unsigned count, const CUjit_option *options, void **values) {
  char *log = NULL;
  size_t capacity = 0;
  for (unsigned i = 0; i < count; i++) {
    if (options[i] == CU_JIT_ERROR_LOG_BUFFER) log = values[i];
    if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) capacity = (uintptr_t)values[i];
  }
  if (log) snprintf(log, capacity, "the fake assembler refuses this image");
}

static void unload(CUmodule module) {
  for (symbol *each = module->symbols; each; each = each->next)
    if (each->memory) free_allocation(each->memory);
  fake_release(module);
}

static bool place_variable(symbol *variable) {
  variable->memory = allocate_on_device(variable->size);
  if (!variable->memory) return false;
  variable->memory->is_variable = true;
  unsigned char *bytes = memset(variable->memory->buffer.bytes, 0, variable->size);
  if (variable->initial_bytes) memcpy(bytes, variable->initial_bytes, variable->size);
  return true;
}

/* Both its own header and its member's state their sizes. */
static const char *first_in_fatbin(const char *file) {
  uint16_t outer, inner;
  memcpy(&outer, file + 6, sizeof outer);
  memcpy(&inner, file + outer + 4, sizeof inner);
  return file + outer + inner;
}

CUresult fake_cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                                 CUjit_option *options, void **values) {
  ENTER_CONTEXT();
  symbol *symbols = NULL;
  if (!strncmp(image, "\x50\xED\x55\xBA", 4)) image = first_in_fatbin(image);
  bool is_cubin = !strncmp(image, ELFMAG, SELFMAG);
  CUresult result = is_cubin ? read_cubin(image, &symbols) : read_ptx(image, &symbols);
  if (result) write_error_log(count, options, values);
  TRY(result);
  CUmodule made = fake_create(current_context(), FAKE_PROGRAM, sizeof *made);
  made->symbols = symbols;
  for (symbol *each = symbols; each; each = each->next) {
    each->module = made;
    each->added_shared_limit = FAKE_SHARED_BYTES - each->shared_bytes;
    if (each->size && !place_variable(each)) {
      unload(made);
      return CUDA_ERROR_OUT_OF_MEMORY;
    }
  }
  *module = made;
  return CUDA_SUCCESS;
}

/* Its "cubin" is the PTX itself. Like the real one, it cannot link a cubin that is finished. */
struct CUlinkState_st {
  fake_object object;
  const char *ptx;
};

CUresult fake_cuLinkCreate_v2(unsigned count, CUjit_option *options, void **values,
                              CUlinkState *linker) {
  ENTER_CONTEXT();
  (void)count, (void)options, (void)values;
  *linker = fake_create(current_context(), FAKE_PROGRAM, sizeof **linker);
  return CUDA_SUCCESS;
}

CUresult fake_cuLinkAddData_v2(CUlinkState linker, CUjitInputType type, void *data, size_t size,
                               const char *name, unsigned count, CUjit_option *options,
                               void **values) {
  ENTER_CONTEXT();
  (void)size, (void)name, (void)count, (void)options, (void)values;
  TRY(check_own(linker, FAKE_PROGRAM));
  const char *code = type == CU_JIT_INPUT_FATBINARY ? first_in_fatbin(data) : data;
  if (!strncmp(code, ELFMAG, SELFMAG)) return CUDA_ERROR_NO_BINARY_FOR_GPU;
  linker->ptx = code;
  return CUDA_SUCCESS;
}

CUresult fake_cuLinkComplete(CUlinkState linker, void **cubin, size_t *size) {
  ENTER_CONTEXT();
  TRY(check_own(linker, FAKE_PROGRAM));
  if (!linker->ptx) return CUDA_ERROR_NO_BINARY_FOR_GPU;
  *cubin = (void *)linker->ptx;
  *size = strlen(linker->ptx) + 1;
  return CUDA_SUCCESS;
}

CUresult fake_cuLinkDestroy(CUlinkState linker) {
  ENTER_RELEASE();
  TRY(check_own(linker, FAKE_PROGRAM));
  fake_release(linker);
  return released(fault);
}

CUresult fake_cuModuleUnload(CUmodule module) {
  ENTER_RELEASE();
  TRY(check_own(module, FAKE_PROGRAM));
  if (module->object.uses) fake_violation("a queued launch still uses the module");
  unload(module);
  return released(fault);
}

static CUresult find(CUmodule module, const char *name, bool is_kernel, symbol **out) {
  TRY(check_own(module, FAKE_PROGRAM));
  for (*out = module->symbols; *out; *out = (*out)->next)
    if (!strcmp((*out)->name, name) && (is_kernel ? (*out)->is_kernel : (*out)->size > 0))
      return CUDA_SUCCESS;
  return NOT_FOUND;
}

CUresult fake_cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  ENTER_CONTEXT();
  symbol *kernel;
  TRY(find(module, name, true, &kernel));
  *function = (CUfunction)kernel;
  return CUDA_SUCCESS;
}

CUresult fake_cuModuleGetGlobal_v2(CUdeviceptr *pointer, size_t *size, CUmodule module,
                                   const char *name) {
  ENTER_CONTEXT();
  symbol *variable;
  TRY(find(module, name, false, &variable));
  if (pointer) *pointer = variable->memory->address;
  if (size) *size = variable->size;
  return CUDA_SUCCESS;
}

static CUresult kernel_of(CUfunction function, symbol **out) {
  *out = (symbol *)function;
  if (!function) return FAKE_REFUSE(CUDA_ERROR_INVALID_HANDLE, "the function is NULL");
  return check_own((*out)->module, FAKE_PROGRAM);
}

CUresult fake_cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
  ENTER_CONTEXT();
  symbol *kernel;
  TRY(kernel_of(function, &kernel));
  switch (attribute) {
  case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = (int)kernel->max_threads; break;
  case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *value = (int)kernel->shared_bytes; break;
  case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: *value = 0; break;
  case CU_FUNC_ATTRIBUTE_NUM_REGS: *value = 16; break;
  case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
    *value = (int)kernel->added_shared_limit;
    break;
  default: return CUDA_ERROR_INVALID_VALUE;
  }
  FAKE_TELL(&fake_cuda, attribute, value, sizeof *value);
  return CUDA_SUCCESS;
}

CUresult fake_cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  ENTER_CONTEXT();
  symbol *kernel;
  TRY(kernel_of(function, &kernel));
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value < 0 ||
      (size_t)value + kernel->shared_bytes > FAKE_OPT_IN_SHARED_BYTES)
    return FAKE_REFUSE(CUDA_ERROR_INVALID_VALUE, "attribute %d cannot be %d", attribute, value);
  kernel->added_shared_limit = (size_t)value;
  return CUDA_SUCCESS;
}

CUresult fake_cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size) {
  ENTER_CONTEXT();
  symbol *kernel;
  TRY(kernel_of(function, &kernel));
  if (index >= kernel->count) return CUDA_ERROR_INVALID_VALUE;
  *offset = 0;
  for (size_t i = 0; i < index; i++)
    *offset += (kernel->sizes[i] + 7) / 8 * 8;
  if (size) *size = kernel->sizes[index];
  return CUDA_SUCCESS;
}

CUresult fake_cuOccupancyMaxPotentialBlockSize(int *grid, int *block, CUfunction function,
                                               CUoccupancyB2DSize shared_for_block, size_t shared,
                                               int block_limit) {
  enum { BEST_BLOCK = 768 }; /* no power of two, as on many cards */
  ENTER_CONTEXT();
  (void)shared_for_block;
  symbol *kernel;
  TRY(kernel_of(function, &kernel));
  *block = kernel->max_threads < BEST_BLOCK ? (int)kernel->max_threads : BEST_BLOCK;
  if (block_limit && block_limit < *block) *block = block_limit;
  if (shared > kernel->added_shared_limit) *block = 0;
  *grid = *block ? 8 : 0;
  FAKE_TELL(&fake_cuda, 0, block, sizeof *block);
  return CUDA_SUCCESS;
}

static CUresult describe_shape(const CUDA_KERNEL_NODE_PARAMS_v1 *launch, const symbol *kernel,
                               fake_launch *out) {
  static const size_t MAX_GRID[] = {INT32_MAX, UINT16_MAX, UINT16_MAX};
  static const size_t MAX_BLOCK[] = {1024, 1024, 64};
  size_t grid[] = {launch->gridDimX, launch->gridDimY, launch->gridDimZ};
  size_t block[] = {launch->blockDimX, launch->blockDimY, launch->blockDimZ};
  for (int axis = 0; axis < 3; axis++) {
    if (!grid[axis] || grid[axis] > MAX_GRID[axis] || !block[axis] || block[axis] > MAX_BLOCK[axis])
      return FAKE_REFUSE(CUDA_ERROR_INVALID_VALUE, "axis %d has %zu blocks of %zu", axis,
                         grid[axis], block[axis]);
    out->block[axis] = block[axis];
    out->threads[axis] = grid[axis] * block[axis];
  }
  if (block[0] * block[1] * block[2] > kernel->max_threads)
    return FAKE_REFUSE(CUDA_ERROR_INVALID_VALUE, "the block is too large for the kernel");
  out->shared_bytes = launch->sharedMemBytes;
  if (out->shared_bytes > kernel->added_shared_limit)
    return FAKE_REFUSE(CUDA_ERROR_INVALID_VALUE, "the kernel has not opted in to %zu shared bytes",
                       out->shared_bytes);
  return CUDA_SUCCESS;
}

CUresult describe_launch(const CUDA_KERNEL_NODE_PARAMS_v1 *launch, fake_command *out) {
  symbol *kernel;
  TRY(kernel_of(launch->func, &kernel));
  *out = (fake_command){.action = FAKE_LAUNCH, .program = &kernel->module->object};
  snprintf(out->launch.kernel, sizeof out->launch.kernel, "%s", kernel->name);
  TRY(describe_shape(launch, kernel, &out->launch));
  for (size_t i = 0; i < kernel->count; i++) {
    const void *value = launch->kernelParams ? launch->kernelParams[i] : NULL;
    if (!value || !fake_launch_add(&out->launch, value, kernel->sizes[i]))
      return FAKE_REFUSE(CUDA_ERROR_INVALID_VALUE, "argument %zu is missing or too large", i);
    CUdeviceptr address = 0;
    if (kernel->sizes[i] == sizeof address) memcpy(&address, value, sizeof address);
    out->pointers[i] = place_at(address);
  }
  return CUDA_SUCCESS;
}

CUresult fake_cuLaunchKernel(CUfunction function, unsigned gx, unsigned gy, unsigned gz,
                             unsigned bx, unsigned by, unsigned bz, unsigned shared,
                             CUstream stream, void **values, void **extra) {
  /* Like an old driver, it needs the context; trying without is allowed. */
  if (!has_context()) return CUDA_ERROR_INVALID_CONTEXT;
  ENTER_CONTEXT();
  CUDA_KERNEL_NODE_PARAMS_v1 launch = {function, gx, gy, gz, bx, by, bz, shared, values, extra};
  fake_command command;
  TRY(describe_launch(&launch, &command));
  return submit(stream, &command);
}
