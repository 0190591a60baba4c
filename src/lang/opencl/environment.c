#include "lang/opencl/environment.h"

#include "lang/pp/constant.h"

extern const char dlg_cl_standard_macros[];
extern const char dlg_cl_translated_macros[];

/* Only we know the headers, so this test is ours on every device. */
static const char HAS_INCLUDE[] = "#define __has_include __has_include\n";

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
  return dlg_lang_format(unit, "%s#define __OPENCL_C_VERSION__ %d\n%s", dlg_cl_standard_macros,
                         options.version < newest ? options.version : newest,
                         options.fast_math ? "#define __FAST_RELAXED_MATH__ 1\n" : "");
}

static dlgpu_status preprocess(dlg_lang_unit *unit, dlg_pp_setup setup, dlg_preprocessed *out) {
  const char *text = dlg_device_header;
  dlg_source_file header = {"dlgpu_device.h", "<dlgpu_device.h>", text, strlen(text)};
  setup.built_in_header = &header;
  setup.is_like_clang = true;
  return dlg_preprocess(unit, &setup, out);
}

dlgpu_status dlg_cl_preprocess_to_translate(dlg_lang_unit *unit, const dlg_lang_input *input,
                                            dlg_cl_place place, dlg_preprocessed *out) {
  static const char *const OWN[] = {[DLG_CL_ON_CUDA] =
                                        "#define __DLGPU_CUDA__ 1\n#define cl_nv_pragma_unroll 1\n"
                                        "#define FP_FAST_FMA 1\n#define FP_FAST_FMAF 1\n",
                                    [DLG_CL_ON_HOST] = "#define __DLGPU_HOST__ 1\n"};
  const char *macros = dlg_lang_format(unit, "%s%s%s%s", standard_macros(unit, input, 120),
                                       dlg_cl_translated_macros, OWN[place], HAS_INCLUDE);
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

/* A name that expands to itself is no macro, or one with parameters, and stays the driver's. */
static void borrow(dlg_lang_unit *unit, const char *definition, dlg_text *predefined) {
  const char *text = definition + strlen(DLG_EXPANDS);
  dlg_spelling *name = dlg_intern(unit, text, strcspn(text, " "));
  if (unit->status != DLGPU_OK) return;
  name->keeps_spelling = true;
  if (strcmp(text + name->length + 1, name->text) != 0)
    dlg_text_format(predefined, "%s\n", definition);
}

static void expect_of_driver(dlg_lang_unit *unit, const char *fact, dlg_text *predefined) {
  if (dlg_starts_with(fact, DLG_EXPANDS))
    borrow(unit, fact, predefined);
  else if (fact[0] == DLG_HOLDS[0] || fact[0] == DLG_DOES_NOT_HOLD[0])
    dlg_pp_foresee(unit, fact + 1, fact[0] == DLG_HOLDS[0]);
  else
    assume(unit, fact);
}

dlgpu_status dlg_cl_preprocess_for_driver(dlg_lang_unit *unit, const dlg_lang_input *input,
                                          const char *const *device_macros, bool leaves_messages,
                                          dlg_preprocessed *out) {
  static const char define[] = "\n#define ";
  static const char *const FEATURE_TESTS[] = {"__has_attribute", "__has_builtin", "__has_extension",
                                              "__has_feature", "__is_identifier"};
  const char *standard = dlg_cl_read_options(input->options).standard;
  unit->is_cxx = standard && strstr(standard, "++");
  for (const char *at = standard_macros(unit, input, INT32_MAX); (at = strstr(at, define));) {
    at += strlen(define);
    assume(unit, at);
  }
  for (size_t i = 0; i < DLG_COUNT(FEATURE_TESTS); i++)
    assume(unit, FEATURE_TESTS[i]);
  dlg_text predefined = {0};
  dlg_text_add(&predefined, HAS_INCLUDE);
  for (; device_macros && *device_macros; device_macros++)
    expect_of_driver(unit, *device_macros, &predefined);
  return preprocess(unit,
                    (dlg_pp_setup){.input = input,
                                   .predefined = dlg_lang_keep(unit, &predefined),
                                   .is_first_of_two = true,
                                   .leaves_messages = leaves_messages},
                    out);
}
