/* Programs. A binary is a mark, the source and its options; a source with "#error" does not build.
 */
#include "fake/opencl/driver.h"

static const char MARK[] = "fake binary\n", OPTIONS[] = "\1";
enum { MARK_LENGTH = sizeof MARK - 1 };

static cl_int create_program(cl_context context, const char *binary, cl_program *out) {
  TRY(check(context, FAKE_CONTEXT, NULL));
  *out = fake_create(&context->object, FAKE_PROGRAM, sizeof **out);
  (*out)->text = binary;
  return CL_SUCCESS;
}

static size_t length_of(const char **parts, const size_t *lengths, cl_uint index) {
  return lengths && lengths[index] ? lengths[index] : strlen(parts[index]);
}

cl_program fake_clCreateProgramWithSource(cl_context context, cl_uint count, const char **parts,
                                          const size_t *lengths, cl_int *error) {
  FAKE_ENTER(&fake_opencl);
  size_t size = sizeof MARK;
  for (cl_uint i = 0; i < count; i++)
    size += length_of(parts, lengths, i);
  char *text = fake_keep(size), *end = stpcpy(text, MARK);
  for (cl_uint i = 0; i < count; i++)
    end = mempcpy(end, parts[i], length_of(parts, lengths, i));
  cl_program program = NULL;
  cl_int result = fault ? fault : create_program(context, text, &program);
  return hand_over(program, result, error);
}

static cl_int load_binary(cl_context context, const unsigned char *binary, size_t size,
                          cl_program *out) {
  if (size <= MARK_LENGTH || memcmp(binary, MARK, MARK_LENGTH) != 0 || binary[size - 1])
    return FAKE_REFUSE(CL_INVALID_BINARY, "a damaged binary crashes some drivers");
  TRY(create_program(context, memcpy(fake_keep(size), binary, size), out));
  (*out)->is_binary = true;
  return CL_SUCCESS;
}

cl_program fake_clCreateProgramWithBinary(cl_context context, cl_uint count,
                                          const cl_device_id *devices, const size_t *sizes,
                                          const unsigned char **binaries, cl_int *statuses,
                                          cl_int *error) {
  FAKE_ENTER(&fake_opencl);
  (void)count, (void)devices;
  cl_program program = NULL;
  cl_int result = fault ? fault : load_binary(context, *binaries, *sizes, &program);
  if (statuses) *statuses = result;
  return hand_over(program, result, error);
}

cl_int fake_clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                           const char *options, void (*notify)(cl_program, void *), void *user) {
  ENTER();
  (void)count, (void)devices, (void)notify, (void)user;
  TRY(check(program, FAKE_PROGRAM, NULL));
  if (!program->is_binary && settings_of(program)->lacks_compiler) return CL_COMPILER_NOT_AVAILABLE;
  if (strstr(program->text, "#error")) return CL_BUILD_PROGRAM_FAILURE;
  char *built = fake_keep(strlen(program->text) + strlen(options ? options : "") + sizeof OPTIONS);
  stpcpy(stpcpy(mempcpy(built, program->text, strcspn(program->text, OPTIONS)), OPTIONS),
         options ? options : "");
  if (program->is_binary && options && strcmp(built, program->text) != 0)
    fake_violation("a binary must be built with the options that it was made with");
  program->text = built;
  program->kernels = read_kernels(program->text);
  program->has_argument_info =
      !program->is_binary && options && strstr(options, "-cl-kernel-arg-info");
  program->is_built = true;
  return CL_SUCCESS;
}

static cl_int answer_kernel_names(cl_program program, reply to) {
  if (!program->is_built) return CL_INVALID_PROGRAM_EXECUTABLE;
  char *names = fake_keep(strlen(program->text)), *end = names;
  for (const definition *kernel = program->kernels; kernel; kernel = kernel->next)
    end = stpcpy(stpcpy(end, kernel->name), kernel->next ? ";" : "");
  return answer_text(to, names);
}

cl_int fake_clGetProgramInfo(cl_program program, cl_program_info what, size_t capacity, void *value,
                             size_t *size) {
  ENTER();
  reply to = REPLY;
  TRY(check(program, FAKE_PROGRAM, NULL));
  size_t binary_size = strlen(program->text) + 1;
  switch (what) {
  case CL_PROGRAM_NUM_DEVICES: return ANSWER(to, cl_uint, 1);
  case CL_PROGRAM_DEVICES: return ANSWER(to, cl_device_id, device_of(program));
  case CL_PROGRAM_KERNEL_NAMES: return answer_kernel_names(program, to);
  case CL_PROGRAM_BINARY_SIZES: return ANSWER(to, size_t, binary_size);
  case CL_PROGRAM_BINARIES:
    if (capacity < sizeof(char *)) return CL_INVALID_VALUE;
    return answer((reply){__func__, 0, binary_size, *(char **)value, NULL}, program->text,
                  binary_size);
  default: return CL_INVALID_VALUE;
  }
}

cl_int fake_clGetProgramBuildInfo(cl_program program, cl_device_id device,
                                  cl_program_build_info what, size_t capacity, void *value,
                                  size_t *size) {
  ENTER();
  TRY(check(program, FAKE_PROGRAM, NULL));
  if (device != device_of(program)) return FAKE_REFUSE(CL_INVALID_DEVICE, "not the program's");
  if (what != CL_PROGRAM_BUILD_LOG) return CL_INVALID_VALUE;
  const char *error = strstr(program->text, "#error");
  return answer_text(REPLY, error ? error : "");
}

cl_int fake_clReleaseProgram(cl_program program) {
  FAKE_ENTER(&fake_opencl);
  return release(program, FAKE_PROGRAM, fault);
}
