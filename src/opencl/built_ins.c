/* Macros that take the place of built-in functions whose values a driver gets wrong. */
#include "opencl/mending.h"

#include <stdio.h>

extern const char dlg_opencl_own_built_ins[], dlg_opencl_own_fma[];

static const char *const ROUNDINGS[] = {"", "_rte", "_rtz", "_rtp", "_rtn"};
static const char *const WIDTHS[] = {"", "2", "3", "4", "8", "16"};
static const char *const TYPES[] = {"char", "uchar", "short", "ushort", "int", "uint",
                                    "long", "ulong", "float", "double", "half"};
enum { INTEGER_TYPES = 8 };

typedef void macro_writer(dlg_text *out, const char *name);

/* For all widths, since macros often paste these names together. */
static void add_widths(dlg_mending *mending, const char *start, const char *ending,
                       macro_writer *add, dlg_text *out) {
  for (size_t w = 0; w < DLG_COUNT(WIDTHS); w++) {
    char name[DLG_LONGEST_BUILT_IN];
    snprintf(name, sizeof name, "%s%s%s", start, WIDTHS[w], ending);
    if (dlg_take_name(mending, name)) add(out, name);
  }
}

static void add_conversions(dlg_mending *mending, bool saturate, macro_writer *add, dlg_text *out) {
  for (size_t t = 0; t < (saturate ? INTEGER_TYPES : DLG_COUNT(TYPES)); t++)
    for (size_t r = 0; r < DLG_COUNT(ROUNDINGS); r++) {
      char start[16], ending[16];
      snprintf(start, sizeof start, "convert_%s", TYPES[t]);
      snprintf(ending, sizeof ending, "%s%s", saturate ? "_sat" : "", ROUNDINGS[r]);
      add_widths(mending, start, ending, add, out);
    }
}

/* ---- Saturation ---- */

static const char WITHOUT_NAN[] =
    "#define dlgpu_without_nan(x) (__extension__({ __auto_type dlgpu_value = x;\\\n"
    "  dlgpu_value == dlgpu_value ? dlgpu_value : (__typeof__(dlgpu_value))0;}))\n";

/* Where a name is a macro already, PoCL's stands for the same name after _cl_, and NVIDIA's for the
 * scalar's name. Only a variadic macro takes a list in braces, and NVIDIA has only GNU's kind. */
static void add_without_nan(dlg_text *out, const char *name) {
  dlg_text_format(out, "#ifdef %s\n#define _cl_%s(x...) _cl_%s(dlgpu_without_nan((x)))\n", name,
                  name, name);
  dlg_text_format(out, "#else\n#define %s(x...) dlgpu_hidden(%s(dlgpu_without_nan((x))))\n#endif\n",
                  name, name);
}

/* ---- Results that the optimiser must not know ---- */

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

/* For the remedies that other drivers have too. */
static const char UNLESS_HIDDEN[] =
    "#ifndef dlgpu_hidden\n#define dlgpu_hidden(call) call\n#endif\n";

static void add_hidden(dlg_text *out, const char *name) {
  dlg_text_format(out, "#ifndef %s\n#define %s(...) dlgpu_hidden(%s(__VA_ARGS__))\n#endif\n", name,
                  name, name);
}

static void add_shown(dlg_text *out, const char *name) {
  dlg_text_format(out,
                  "#ifndef %s\n#define %s(a, b, c) dlgpu_shown(%s, dlgpu_%s, a, b, c)\n#endif\n",
                  name, name, name, name);
}

/* The driver was not seen to look into the transcendental functions, which stay calls. Those that
 * have another remedy are hidden there. */
static void add_hidden_results(dlg_mending *mending, dlg_text *out) {
  static const char *const NAMES[] = {
      "abs",     "abs_diff", "add_sat",    "all",      "any",           "bitselect",
      "ceil",    "clamp",    "clz",        "copysign", "cross",         "ctz",
      "degrees", "distance", "dot",        "fabs",     "fast_distance", "fast_length",
      "fdim",    "floor",    "fmax",       "fmin",     "hadd",          "half_sqrt",
      "ilogb",   "isfinite", "isinf",      "isnan",    "isnormal",      "length",
      "mad24",   "mad_hi",   "max",        "maxmag",   "min",           "minmag",
      "mix",     "mul24",    "mul_hi",     "nan",      "native_sqrt",   "popcount",
      "radians", "rhadd",    "rint",       "rotate",   "round",         "select",
      "sign",    "signbit",  "smoothstep", "sqrt",     "sub_sat",       "trunc",
      "upsample"};
  bool may_paste = dlg_mentions(mending, "##");
  dlg_text_add(out, HIDDEN_RESULTS);
  for (size_t i = 0; i < DLG_COUNT(NAMES); i++)
    if ((may_paste || dlg_mentions(mending, NAMES[i])) && dlg_take_name(mending, NAMES[i]))
      add_hidden(out, NAMES[i]);
  if (dlg_take_mentioned(mending, "fma")) add_shown(out, "fma");
  if (dlg_take_mentioned(mending, "mad")) add_shown(out, "mad");
  if (dlg_mentions(mending, "convert_")) add_conversions(mending, false, add_hidden, out);
  if (!dlg_mentions(mending, "vload")) return;
  add_widths(mending, "vload", "", add_hidden, out);
  add_widths(mending, "vload_half", "", add_hidden, out);
  add_widths(mending, "vloada_half", "", add_hidden, out);
}

/* ---- The other functions ---- */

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

static void add_own_functions(dlg_mending *mending, dlg_text *out) {
  const dlg_quirks *quirks = mending->quirks;
  const struct {
    const char *name;
    bool is_wrong;
  } functions[] = {{"abs", quirks->guards_short_abs && dlg_mentions(mending, "short")},
                   {"fast_normalize", quirks->guards_normalize},
                   {"mad_sat", quirks->needs_own_mad_sat},
                   {"normalize", quirks->guards_normalize},
                   {"shuffle", quirks->needs_own_shuffle},
                   {"step", quirks->needs_own_step}};
  size_t before = out->length;
  for (size_t i = 0; i < DLG_COUNT(functions); i++)
    if (functions[i].is_wrong && dlg_take_mentioned(mending, functions[i].name))
      dlg_text_format(out, "#define DLGPU_OWN_%s\n", functions[i].name);
  if (out->length > before) dlg_text_format(out, "%s%s", UNLESS_HIDDEN, dlg_opencl_own_built_ins);
  /* It is long, and fmax is no reason for it. */
  if (quirks->needs_own_fma && dlg_opencl_find_name(mending->text, "fma") &&
      dlg_take_name(mending, "fma"))
    dlg_text_add(out, dlg_opencl_own_fma);
}

static void add_exact_stores(dlg_mending *mending, dlg_text *out) {
  for (size_t r = 0; r < DLG_COUNT(ROUNDINGS); r++) {
    char name[DLG_LONGEST_BUILT_IN];
    snprintf(name, sizeof name, "vstorea_half3%s", ROUNDINGS[r]);
    if (dlg_take_name(mending, name))
      dlg_text_format(
          out, "#undef %s\n#define %s(x, at, p) vstore_half3%s(x, 0, (p) + 4 * (size_t)(at))\n",
          name, name, ROUNDINGS[r]);
  }
}

void dlg_opencl_mend_built_ins(dlg_mending *mending, dlg_text *out) {
  const dlg_quirks *quirks = mending->quirks;
  if (quirks->guards_alpha && dlg_mentions(mending, "read_image")) dlg_text_add(out, GUARDED_ALPHA);
  if (quirks->hides_results && mending->avoids_lanes)
    dlg_text_add(out, dlg_opencl_without_lanes);
  else if (quirks->hides_results)
    add_hidden_results(mending, out);
  if (quirks->guards_saturations && dlg_mentions(mending, "_sat")) {
    dlg_text_format(out, "%s%s", UNLESS_HIDDEN, WITHOUT_NAN);
    add_conversions(mending, true, add_without_nan, out);
  }
  add_own_functions(mending, out);
  if (quirks->overruns_three_halves && dlg_mentions(mending, "vstorea_half"))
    add_exact_stores(mending, out);
}
