/* Macros that take the place of built-in functions whose values a driver gets wrong. */
#include "opencl/driver.h"
#include "opencl/tokens.h"

#include <stdio.h>

extern const char dlg_opencl_own_built_ins[], dlg_opencl_own_fma[];

/* ---- A program may take a function's name for its own ---- */

static bool is_name(const char *at, const char *name) {
  return dlg_word_length(at) == strlen(name) && dlg_starts_with(at, name);
}

/* Whether a function or a macro of that name is in plain sight. */
static bool defines(const char *text, const char *name) {
  for (const char *at = text; *at; at = dlg_opencl_skip_token(at)) {
    if (!is_name(at, name) && !is_name(at, "define")) continue;
    const char *next = dlg_opencl_skip_blanks(dlg_opencl_skip_token(at));
    if (is_name(next, name)) return true;
    const char *end = *next == '(' ? dlg_opencl_skip_parentheses(next) : NULL;
    if (end && *dlg_opencl_skip_blanks(end) == '{') return true;
  }
  return false;
}

bool dlg_opencl_may_call(const char *text, const char *options, const char *name) {
  return dlg_opencl_mentions(text, options, name) && !defines(text, name);
}

static bool has_name(const char *text, const char *name) {
  for (const char *at = text; *at; at = dlg_opencl_skip_token(at))
    if (is_name(at, name)) return true;
  return false;
}

/* ---- The macros ---- */

static void add_guarded(dlg_text *out, const char *name) {
  dlg_text_format(out,
                  "#ifndef %s\n"
                  "#define %s(...) (__extension__({\\\n"
                  "  __auto_type dlgpu_vector = (__VA_ARGS__);\\\n"
                  "  __auto_type dlgpu_size = ceil(fabs(dlgpu_vector));\\\n"
                  "  dot(dlgpu_size, dlgpu_size) == 0 ? dlgpu_vector : %s(dlgpu_vector);}))\n"
                  "#endif\n",
                  name, name, name);
}

static void add_guarded_normalize(dlg_text *out, const char *text, const char *options) {
  if (dlg_opencl_may_call(text, options, "normalize")) add_guarded(out, "normalize");
  if (dlg_opencl_may_call(text, options, "fast_normalize")) add_guarded(out, "fast_normalize");
}

static const char *const INTEGERS[] = {"char", "uchar", "short", "ushort",
                                       "int",  "uint",  "long",  "ulong"};
static const char *const ROUNDINGS[] = {"", "_rte", "_rtz", "_rtp", "_rtn"};
static const char *const WIDTHS[] = {"", "2", "3", "4", "8", "16"};

/* The program's own overloads of abs join these. */
static void add_own_abs(dlg_text *out) {
  for (size_t t = 0; t < DLG_COUNT(INTEGERS); t++)
    for (size_t w = 0; w < DLG_COUNT(WIDTHS); w++)
      dlg_text_format(
          out,
          "static __attribute__((overloadable, unused)) %s%s dlgpu_abs(%s%s x) { return %s; }\n",
          INTEGERS[t | 1], WIDTHS[w], INTEGERS[t], WIDTHS[w],
          strcmp(INTEGERS[t], "short") != 0 ? "abs(x)" : "abs_diff(x, (__typeof__(x))0)");
  dlg_text_add(out, "#define abs(x) dlgpu_abs(x)\n");
}

static const char WITHOUT_NAN[] =
    "#define dlgpu_without_nan(x) (__extension__({ __auto_type dlgpu_value = x;\\\n"
    "  dlgpu_value == dlgpu_value ? dlgpu_value : (__typeof__(dlgpu_value))0;}))\n";

/* All of them, since macros often paste these names together. Where a name is a macro already,
 * it is PoCL's, for the same name after _cl_. Only a variadic macro takes a list in braces. */
static void add_guarded_saturations(dlg_text *out, const dlg_quirks *quirks) {
  const char *takes = quirks->lacks_variadic_macros ? "x" : "...";
  const char *passes =
      quirks->lacks_variadic_macros ? "dlgpu_without_nan((x))" : "dlgpu_without_nan((__VA_ARGS__))";
  dlg_text_add(out, WITHOUT_NAN);
  for (size_t t = 0; t < DLG_COUNT(INTEGERS); t++)
    for (size_t w = 0; w < DLG_COUNT(WIDTHS); w++)
      for (size_t r = 0; r < DLG_COUNT(ROUNDINGS); r++) {
        char name[32];
        snprintf(name, sizeof name, "convert_%s%s_sat%s", INTEGERS[t], WIDTHS[w], ROUNDINGS[r]);
        dlg_text_format(out, "#ifdef %s\n#define _cl_%s(%s) _cl_%s(%s)\n", name, name, takes, name,
                        passes);
        dlg_text_format(out, "#else\n#define %s(%s) %s(%s)\n#endif\n", name, takes, name, passes);
      }
}

/* The driver looks into a built-in function only after it has put the threads in lanes. If it then
 * sees that no lane takes some branch, it may drop all that follows the branch. So each result goes
 * through a mask that only at run time turns out to be empty, which keeps a NaN's bits too.
 * Products are too hot for that, and are shown to the driver early. */
static const char HIDDEN_RESULTS[] =
    "#define dlgpu_hidden(call) (__extension__({ __auto_type dlgpu_result = call;\\\n"
    "  typedef __typeof__(dlgpu_result) dlgpu_type;\\\n"
    "  (bitselect)(dlgpu_result, (dlgpu_type)(int)(get_work_dim() * 2654435761u),\\\n"
    "              (dlgpu_type)-(int)(get_work_dim() / 4));}))\n"
    "#define dlgpu_shown(name, how, a, b, c) (__extension__({\\\n"
    "  __auto_type dlgpu_a = a; __auto_type dlgpu_b = b; __auto_type dlgpu_c = c;\\\n"
    "  typedef __typeof__(name(dlgpu_a, dlgpu_b, dlgpu_c)) dlgpu_real;\\\n"
    "  how((dlgpu_real)dlgpu_a, (dlgpu_real)dlgpu_b, (dlgpu_real)dlgpu_c);}))\n"
    "#define dlgpu_mad(a, b, c) (a * b + c)\n"
    "#if __has_builtin(__builtin_elementwise_fma)\n"
    "#define dlgpu_fma __builtin_elementwise_fma\n"
    "#else\n"
    "#define dlgpu_fma(a, b, c) dlgpu_hidden((fma)(a, b, c))\n"
    "#endif\n";

static void add_hidden(dlg_text *out, const char *name) {
  dlg_text_format(out, "#ifndef %s\n#define %s(...) dlgpu_hidden(%s(__VA_ARGS__))\n#endif\n", name,
                  name, name);
}

static void add_shown(dlg_text *out, const char *name) {
  dlg_text_format(out,
                  "#ifndef %s\n#define %s(a, b, c) dlgpu_shown(%s, dlgpu_%s, a, b, c)\n#endif\n",
                  name, name, name, name);
}

/* The functions that are not listed stay calls, of which the driver knows nothing. */
static void add_hidden_results(dlg_text *out, const char *text, const char *options) {
  static const char *const NAMES[] = {
      "abs",      "abs_diff", "add_sat",     "all",      "any",        "bitselect", "ceil",
      "clamp",    "clz",      "copysign",    "ctz",      "dot",        "fabs",      "fdim",
      "floor",    "fmax",     "fmin",        "hadd",     "isfinite",   "isinf",     "isnan",
      "isnormal", "length",   "mad24",       "mad_hi",   "max",        "min",       "mix",
      "mul24",    "mul_hi",   "native_sqrt", "popcount", "rhadd",      "rint",      "rotate",
      "round",    "select",   "sign",        "signbit",  "smoothstep", "sqrt",      "sub_sat",
      "trunc",    "upsample"};
  dlg_text_add(out, HIDDEN_RESULTS);
  for (size_t i = 0; i < DLG_COUNT(NAMES); i++)
    if (dlg_opencl_may_call(text, options, NAMES[i])) add_hidden(out, NAMES[i]);
  if (dlg_opencl_may_call(text, options, "fma")) add_shown(out, "fma");
  if (dlg_opencl_may_call(text, options, "mad")) add_shown(out, "mad");
  if (!dlg_opencl_mentions(text, options, "convert_")) return;
  for (size_t t = 0; t <= DLG_COUNT(INTEGERS); t++)
    for (size_t w = 0; w < DLG_COUNT(WIDTHS); w++) {
      char name[32];
      snprintf(name, sizeof name, "convert_%s%s", t < DLG_COUNT(INTEGERS) ? INTEGERS[t] : "float",
               WIDTHS[w]);
      add_hidden(out, name);
    }
}

/* PoCL, whose fault this is, has made a macro of each name, for the same one after _cl_. It aborts
 * if asked for the channels of a buffer's image, but has the same inside every kind of image. */
static const char GUARDED_ALPHA[] =
    "#define dlgpu_order(image) get_image_channel_order(__builtin_choose_expr( \\\n"
    "  __builtin_types_compatible_p(__typeof__(image), __read_only image1d_buffer_t), \\\n"
    "  __builtin_astype(image, __read_only image1d_t), image))\n"
    "#define dlgpu_alpha(image) (dlgpu_order(image) == CLK_R || dlgpu_order(image) == CLK_RG)\n"
    "#define _cl_read_imagei(image, ...) \\\n"
    "  (_cl_read_imagei(image, __VA_ARGS__) | (int4)(0, 0, 0, dlgpu_alpha(image)))\n"
    "#define _cl_read_imageui(image, ...) \\\n"
    "  (_cl_read_imageui(image, __VA_ARGS__) | (uint4)(0, 0, 0, dlgpu_alpha(image)))\n"
    "#define _cl_read_imagef(image, ...) select(_cl_read_imagef(image, __VA_ARGS__), \\\n"
    "  (float4)1, (int4)(0, 0, 0, -dlgpu_alpha(image)))\n";

static void add_own_functions(dlg_text *out, const dlg_quirks *quirks, const char *text,
                              const char *options) {
  size_t before = out->length;
  if (quirks->needs_own_mad_sat && dlg_opencl_may_call(text, options, "mad_sat"))
    dlg_text_add(out, "#define DLGPU_OWN_MAD_SAT\n");
  if (quirks->needs_own_step && dlg_opencl_may_call(text, options, "step"))
    dlg_text_add(out, "#ifndef step\n#define DLGPU_OWN_STEP\n#endif\n");
  if (quirks->needs_own_shuffle && dlg_opencl_may_call(text, options, "shuffle"))
    dlg_text_add(out, "#ifndef shuffle\n#define DLGPU_OWN_SHUFFLE\n#endif\n");
  if (out->length > before) dlg_text_add(out, dlg_opencl_own_built_ins);
}

static void add_exact_stores(dlg_text *out) {
  for (size_t r = 0; r < DLG_COUNT(ROUNDINGS); r++)
    dlg_text_format(
        out,
        "#undef vstorea_half3%s\n"
        "#define vstorea_half3%s(x, at, p) vstore_half3%s(x, 0, (p) + 4 * (size_t)(at))\n",
        ROUNDINGS[r], ROUNDINGS[r], ROUNDINGS[r]);
}

void dlg_opencl_mend_built_ins(dlg_text *out, const dlg_quirks *quirks, const char *text,
                               const char *options) {
  if (quirks->guards_alpha && dlg_opencl_mentions(text, options, "read_image"))
    dlg_text_add(out, GUARDED_ALPHA);
  if (quirks->guards_normalize) add_guarded_normalize(out, text, options);
  if (quirks->guards_saturations && dlg_opencl_mentions(text, options, "_sat"))
    add_guarded_saturations(out, quirks);
  if (quirks->guards_short_abs && dlg_opencl_mentions(text, options, "short") &&
      dlg_opencl_mentions(text, options, "abs"))
    add_own_abs(out);
  if (quirks->hides_results) add_hidden_results(out, text, options);
  if (quirks->needs_own_fma && has_name(text, "fma") && !defines(text, "fma"))
    dlg_text_add(out, dlg_opencl_own_fma);
  add_own_functions(out, quirks, text, options);
  if (quirks->overruns_three_halves && dlg_opencl_mentions(text, options, "vstorea_half"))
    add_exact_stores(out);
}
