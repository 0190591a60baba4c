/* Kernels, their arguments, and launches. */
#include "fake/opencl/driver.h"

typedef struct argument {
  size_t size; /* 0 until it is set */
  union {
    cl_mem memory; /* not retained, as OpenCL has it */
    unsigned char bytes[128];
  };
} argument;

struct _cl_kernel {
  fake_object object;
  const definition *definition;
  bool has_argument_info;
  size_t reach;
  argument arguments[];
};

static cl_int create_kernel(cl_program program, const char *name, cl_kernel *out) {
  TRY(check(program, FAKE_PROGRAM, NULL));
  if (!program->is_built) return CL_INVALID_PROGRAM_EXECUTABLE;
  const definition *found = program->kernels;
  while (found && strcmp(found->name, name) != 0)
    found = found->next;
  if (!found) return CL_INVALID_KERNEL_NAME;
  size_t size = sizeof **out + found->count * sizeof(argument);
  *out = fake_create(program->object.context, FAKE_KERNEL, size);
  (*out)->definition = found;
  (*out)->has_argument_info = program->has_argument_info;
  return CL_SUCCESS;
}

cl_kernel fake_clCreateKernel(cl_program program, const char *name, cl_int *error) {
  FAKE_ENTER(&fake_opencl);
  cl_kernel kernel = NULL;
  cl_int result = fault ? fault : create_kernel(program, name, &kernel);
  return hand_over(kernel, result, error);
}

cl_int fake_clReleaseKernel(cl_kernel kernel) {
  FAKE_ENTER(&fake_opencl);
  return release(kernel, FAKE_KERNEL, fault);
}

cl_int fake_clGetKernelInfo(cl_kernel kernel, cl_kernel_info what, size_t capacity, void *value,
                            size_t *size) {
  ENTER();
  reply to = REPLY;
  TRY(check(kernel, FAKE_KERNEL, NULL));
  switch (what) {
  case CL_KERNEL_FUNCTION_NAME: return answer_text(to, kernel->definition->name);
  case CL_KERNEL_NUM_ARGS: return ANSWER(to, cl_uint, (cl_uint)kernel->definition->count);
  default: return CL_INVALID_VALUE;
  }
}

static cl_int parameter_at(cl_kernel kernel, cl_uint index, const parameter **out) {
  TRY(check(kernel, FAKE_KERNEL, NULL));
  if (index >= kernel->definition->count)
    return FAKE_REFUSE(CL_INVALID_ARG_INDEX, "there is no parameter %u", index);
  *out = &kernel->definition->parameters[index];
  return CL_SUCCESS;
}

cl_int fake_clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info what,
                               size_t capacity, void *value, size_t *size) {
  ENTER();
  reply to = REPLY;
  const parameter *asked;
  TRY(parameter_at(kernel, index, &asked));
  if (!kernel->has_argument_info) return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
  switch (what) {
  case CL_KERNEL_ARG_NAME: return answer_text(to, asked->name);
  case CL_KERNEL_ARG_TYPE_NAME: return answer_text(to, asked->type);
  case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return ANSWER(to, cl_uint, asked->space);
  case CL_KERNEL_ARG_ACCESS_QUALIFIER: return ANSWER(to, cl_uint, CL_KERNEL_ARG_ACCESS_NONE);
  default: return CL_INVALID_VALUE;
  }
}

cl_int fake_clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                     cl_kernel_work_group_info what, size_t capacity, void *value,
                                     size_t *size) {
  ENTER();
  (void)device;
  reply to = REPLY;
  TRY(check(kernel, FAKE_KERNEL, NULL));
  switch (what) {
  case CL_KERNEL_WORK_GROUP_SIZE: return ANSWER(to, size_t, MAX_GROUP);
  case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return ANSWER(to, size_t, 32);
  case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return answer(to, (size_t[3]){0}, 3 * sizeof(size_t));
  case CL_KERNEL_LOCAL_MEM_SIZE:
  case CL_KERNEL_PRIVATE_MEM_SIZE: return ANSWER(to, cl_ulong, 0);
  default: return CL_INVALID_VALUE;
  }
}

cl_int fake_clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
  ENTER();
  const parameter *wanted;
  TRY(parameter_at(kernel, index, &wanted));
  argument given = {.size = size};
  bool is_local = wanted->space == CL_KERNEL_ARG_ADDRESS_LOCAL;
  if (is_local ? value != NULL : !value && wanted->space == CL_KERNEL_ARG_ADDRESS_PRIVATE)
    return FAKE_REFUSE(CL_INVALID_ARG_VALUE, "%s has the wrong kind of value", wanted->name);
  if (!size || (!is_local && (wanted->size ? size != wanted->size : size > sizeof given.bytes)))
    return FAKE_REFUSE(CL_INVALID_ARG_SIZE, "%s cannot have %zu bytes", wanted->name, size);
  if (value) memcpy(given.bytes, value, size);
  kernel->arguments[index] = given;
  return CL_SUCCESS;
}

cl_int fake_clSetKernelExecInfo(cl_kernel kernel, cl_uint what, size_t size, const void *value) {
  ENTER();
  TRY(check(kernel, FAKE_KERNEL, NULL));
  if (what != KERNEL_EXEC_INFO_SVM_PTRS) return FAKE_REFUSE(CL_INVALID_VALUE, "no such list");
  kernel->reach = size / sizeof(void *);
  return note_reach(value, kernel->reach);
}

static cl_int take_argument(cl_command_queue queue, cl_kernel kernel, size_t index,
                            fake_command *command) {
  const parameter *wanted = &kernel->definition->parameters[index];
  const argument *given = &kernel->arguments[index];
  size_t size = given->size;
  if (!size) return FAKE_REFUSE(CL_INVALID_KERNEL_ARGS, "%s is not set", wanted->name);
  if (wanted->space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
    command->launch.shared_bytes += size;
    size = 0;
  } else if (wanted->space != CL_KERNEL_ARG_ADDRESS_PRIVATE && given->memory) {
    TRY(place_in(queue, given->memory, 0, &command->pointers[index]));
  }
  if (fake_launch_add(&command->launch, given->bytes, size) &&
      command->launch.shared_bytes <= FAKE_SHARED_BYTES)
    return CL_SUCCESS;
  return FAKE_REFUSE(CL_OUT_OF_RESOURCES, "%s is too large", wanted->name);
}

static cl_int take_range(cl_uint rank, const size_t *offset, const size_t *threads,
                         const size_t *group, fake_launch *out) {
  if (rank < 1 || rank > 3) return FAKE_REFUSE(CL_INVALID_WORK_DIMENSION, "rank %u", rank);
  for (cl_uint axis = 0; axis < 3; axis++) {
    out->offset[axis] = axis < rank && offset ? offset[axis] : 0;
    out->threads[axis] = axis < rank ? threads[axis] : 1;
    out->block[axis] = axis < rank && group ? group[axis] : 1;
    if (!out->threads[axis]) return FAKE_REFUSE(CL_INVALID_GLOBAL_WORK_SIZE, "an axis is empty");
    if (!out->block[axis] || out->threads[axis] % out->block[axis])
      return FAKE_REFUSE(CL_INVALID_WORK_GROUP_SIZE, "the group does not divide the range");
  }
  if (out->block[0] * out->block[1] * out->block[2] <= MAX_GROUP) return CL_SUCCESS;
  return FAKE_REFUSE(CL_INVALID_WORK_GROUP_SIZE, "the group is too large");
}

cl_int fake_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                                   const size_t *offset, const size_t *threads, const size_t *group,
                                   cl_uint count, const cl_event *after, cl_event *event) {
  ENTER();
  TRY(check(queue, FAKE_QUEUE, NULL));
  TRY(check(kernel, FAKE_KERNEL, queue));
  fake_command command = {.action = FAKE_LAUNCH, .launch.reach = kernel->reach};
  snprintf(command.launch.kernel, sizeof command.launch.kernel, "%s", kernel->definition->name);
  TRY(take_range(rank, offset, threads, group, &command.launch));
  for (size_t i = 0; i < kernel->definition->count; i++)
    TRY(take_argument(queue, kernel, i, &command));
  TRY(submit(queue, &command, false, (ordering){count, after, event}));
  if (kernel->reach) last_launch_with_reach = fake_queue_end(&queue->queue);
  return CL_SUCCESS;
}

/* It runs at once, so the caller's thread stands for the driver's. */
cl_int fake_clEnqueueNativeKernel(cl_command_queue queue, void (*run)(void *), void *arguments,
                                  size_t size, cl_uint buffer_count, const cl_mem *buffers,
                                  const void **places, cl_uint count, const cl_event *after,
                                  cl_event *event) {
  ENTER();
  (void)size, (void)buffer_count, (void)buffers, (void)places;
  TRY(submit(queue, &(fake_command){0}, false, (ordering){count, after, event}));
  run(arguments);
  return CL_SUCCESS;
}
