#include "lang/opencl/environment.h"

#include "lang/pp/constant.h"

const char *dlg_cl_standard_macros(void);
extern const char dlg_cl_cuda_macros[];

/* A program that asks for an optional feature has a way to do without it, so no is always safe. */
static const char FEATURE_TESTS[] = "#define __has_builtin(x) 0\n#define __has_attribute(x) 0\n"
                                    "#define __has_feature(x) 0\n#define __has_extension(x) 0\n";

static int version_named(const char *name) {
  bool is_plain = dlg_lower(name[0]) == 'c' && dlg_lower(name[1]) == 'l' && dlg_is_digit(name[2]) &&
                  name[3] == '.' && dlg_is_digit(name[4]);
  return is_plain ? (name[2] - '0') * 100 + (name[4] - '0') * 10 : 0;
}

dlg_cl_options dlg_cl_read_options(const char *const *options) {
  dlg_cl_options out = {.version = 120};
  for (; options && *options; options++) {
    const char *option = *options;
    out.fast_math |= dlg_is_listed(option, "--fast-math -cl-fast-relaxed-math");
    out.flushes_denormals |= strcmp(option, "-cl-denorms-are-zero") == 0;
    out.single_constants |= strcmp(option, "-cl-single-precision-constant") == 0;
    out.quiet |= strcmp(option, "-w") == 0;
    out.warnings_are_errors |= strcmp(option, "-Werror") == 0;
    if (!dlg_starts_with(option, "-cl-std=")) continue;
    out.standard = option;
    out.version = version_named(option + strlen("-cl-std="));
  }
  return out;
}

/* The standard's macros, with those that the options decide. */
static const char *standard_macros(dlg_lang_unit *unit, const dlg_lang_input *input, int newest) {
  dlg_cl_options options = dlg_cl_read_options(input->options);
  return dlg_lang_format(unit, "%s#define __OPENCL_C_VERSION__ %d\n%s", dlg_cl_standard_macros(),
                         options.version < newest ? options.version : newest,
                         options.fast_math ? "#define __FAST_RELAXED_MATH__ 1\n" : "");
}

static dlgpu_status preprocess(dlg_lang_unit *unit, dlg_pp_setup setup, dlg_preprocessed *out) {
  const char *text = dlg_device_header();
  dlg_source_file header = {"dlgpu_device.h", "<dlgpu_device.h>", text, strlen(text)};
  setup.built_in_header = &header;
  return dlg_preprocess(unit, &setup, out);
}

dlgpu_status dlg_cl_preprocess_for_cuda(dlg_lang_unit *unit, const dlg_lang_input *input,
                                        dlg_preprocessed *out) {
  const char *macros = dlg_lang_format(unit, "%s%s%s", standard_macros(unit, input, 120),
                                       dlg_cl_cuda_macros, FEATURE_TESTS);
  return preprocess(unit, (dlg_pp_setup){.input = input, .predefined = macros}, out);
}

/* `text` is a name and then, after a space or an equals sign, a value. A value that is not a plain
 * integer is left at 0, which the guards catch if it matters. */
static void assume(dlg_lang_unit *unit, const char *text) {
  size_t length = strcspn(text, " =(\n");
  dlg_spelling *symbol = dlg_intern(unit, text, length);
  uint64_t value = 1;
  if (text[length]) dlg_read_integer(text + length + 1, &value);
  symbol->is_assumed = true;
  symbol->assumed_as = (int64_t)value;
}

dlgpu_status dlg_cl_preprocess_for_driver(dlg_lang_unit *unit, const dlg_lang_input *input,
                                          const char *const *device_macros, dlg_preprocessed *out) {
  static const char define[] = "\n#define ";
  for (const char *at = standard_macros(unit, input, INT32_MAX); (at = strstr(at, define));) {
    at += strlen(define);
    assume(unit, at);
  }
  for (; device_macros && *device_macros; device_macros++)
    assume(unit, *device_macros);
  return preprocess(
      unit, (dlg_pp_setup){.input = input, .predefined = FEATURE_TESTS, .is_first_of_two = true},
      out);
}
