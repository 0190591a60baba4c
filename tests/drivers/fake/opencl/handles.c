/* The conventions that OpenCL's calls have in common. */
#include "fake/opencl/driver.h"

cl_int answer(reply to, const void *value, size_t size) {
  if (to.value && to.capacity < size) return CL_INVALID_VALUE;
  if (to.value) memcpy(to.value, value, size);
  if (to.size) *to.size = size;
  if (to.size && fake_opencl.lie.is_size)
    fake_tell(&fake_opencl, to.call, to.what, to.size, sizeof size);
  if (to.value && !fake_opencl.lie.is_size)
    fake_tell(&fake_opencl, to.call, to.what, to.value, size);
  return CL_SUCCESS;
}

cl_int answer_text(reply to, const char *text) {
  return answer(to, text, strlen(text) + 1);
}

cl_int check(const void *handle, fake_kind kind, const void *sibling) {
  static const cl_int CODES[FAKE_KIND_COUNT] = {
      [FAKE_CONTEXT] = CL_INVALID_CONTEXT, [FAKE_QUEUE] = CL_INVALID_COMMAND_QUEUE,
      [FAKE_EVENT] = CL_INVALID_EVENT,     [FAKE_BUFFER] = CL_INVALID_MEM_OBJECT,
      [FAKE_PROGRAM] = CL_INVALID_PROGRAM, [FAKE_KERNEL] = CL_INVALID_KERNEL};
  const fake_object *context = sibling ? ((const fake_object *)sibling)->context : NULL;
  return fake_check(handle, kind, context) ? CL_SUCCESS : CODES[kind];
}

cl_int retain(void *handle, fake_kind kind) {
  TRY(check(handle, kind, NULL));
  ((fake_object *)handle)->references++;
  return CL_SUCCESS;
}

cl_int release(void *handle, fake_kind kind, int fault) {
  TRY(check(handle, kind, NULL));
  fake_release(handle);
  return fault;
}

void *hand_over(void *made, cl_int result, cl_int *error) {
  if (error) *error = result;
  return result ? NULL : made;
}
