#include "cuda.h"

dlg_lang_input cuda_input(const char *text) {
  dlg_lang_input input = input_of(text, NULL);
  input.file.name = "test.cu";
  return input;
}

dlgpu_status translate(const char *text, const char *const *instances, dlg_translation *out) {
  static const char *const device[] = {"cl_khr_fp64=1", "cl_khr_int64_base_atomics=1",
                                       "cl_khr_int64_extended_atomics=1", NULL};
  dlg_lang_input input = cuda_input(text);
  return dlg_cuda_to_opencl(&arena, &input, instances, device, false, out);
}

static dlg_translation translated(const char *source) {
  dlg_translation out;
  if (translate(source, NULL, &out) != DLGPU_OK) fail_msg("%s\n%s", source, dlg_cause());
  assert_true(out.kernel_count > 0);
  return out;
}

const char *text_of(const char *source) {
  dlg_translation out = translated(source);
  for (size_t i = 0; i < out.kernel_count; i++)
    if (out.kernels[i].refusal) fail_msg("%s\n%s", source, out.kernels[i].refusal);
  return out.text;
}

const char *refusal_of(const char *source) {
  dlg_translation out = translated(source);
  const char *refusal = out.kernels[out.kernel_count - 1].refusal;
  if (!refusal) fail_msg("this is not refused: %s", source);
  return refusal;
}

size_t count_of(const char *text, const char *part) {
  size_t count = 0;
  for (const char *at = text; (at = strstr(at, part)); at++)
    count++;
  return count;
}

void assert_pairs(const char *(*outcome)(const char *source), const pair *pairs, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const char *text = outcome(pairs[i][0]);
    if (!strstr(text, pairs[i][1]))
      fail_msg("%s\ngives no \"%s\" but:\n%s", pairs[i][0], pairs[i][1], text);
  }
}
