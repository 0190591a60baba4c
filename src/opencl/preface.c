/* What goes ahead of a program for its driver's sake: mostly macros that stand in for built-in
 * functions which the driver gets wrong. Each is added only to a program that may need it. */
#include "opencl/driver.h"
#include "opencl/tokens.h"

#include <stdio.h>

extern const char dlg_opencl_own_fma[];

static bool mentions(const char *text, const char *options, const char *part) {
  return strstr(text, part) || strstr(options, part);
}

/* ---- The functions that take an axis ---- */

static bool has_computed_axis(const char *text, const char *name) {
  for (const char *at = text; (at = strstr(at, name)); at++) {
    const char *after = at + strlen(name);
    if (after[0] != '(' || after[1] < '0' || after[1] > '2' || after[2] != ')') return true;
  }
  return false;
}

/* A macro may also paste the name together. */
static bool may_compute_axis(const char *text, const char *options, const char *name) {
  return has_computed_axis(text, name) || has_computed_axis(options, name) ||
         mentions(text, options, "##");
}

static void add_constant_axes(dlg_text *out, const char *text, const char *options) {
  static const struct {
    const char *name;
    int past_the_last;
  } FUNCTIONS[] = {{"get_global_id", 0},     {"get_local_id", 0},    {"get_group_id", 0},
                   {"get_global_offset", 0}, {"get_global_size", 1}, {"get_local_size", 1},
                   {"get_num_groups", 1}};
  for (size_t i = 0; i < DLG_COUNT(FUNCTIONS); i++) {
    const char *name = FUNCTIONS[i].name;
    if (!may_compute_axis(text, options, name)) continue;
    dlg_text_format(out,
                    "size_t dlgpu_any_%s(uint);\n"
                    "__attribute__((always_inline)) size_t dlgpu_any_%s(uint dlgpu_axis) {\n"
                    "  return (dlgpu_axis == 0) * %s(0) + (dlgpu_axis == 1) * %s(1) +\n"
                    "         (dlgpu_axis == 2) * %s(2) + (dlgpu_axis > 2) * %d;\n}\n"
                    "#ifndef %s\n#define %s(axis) dlgpu_any_%s(axis)\n#endif\n",
                    name, name, name, name, name, FUNCTIONS[i].past_the_last, name, name, name);
  }
}

/* ---- Functions whose names a program may take for its own ---- */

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

static bool may_call(const char *text, const char *options, const char *name) {
  return mentions(text, options, name) && !defines(text, name);
}

static bool has_name(const char *text, const char *name) {
  for (const char *at = text; *at; at = dlg_opencl_skip_token(at))
    if (is_name(at, name)) return true;
  return false;
}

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
  if (may_call(text, options, "normalize")) add_guarded(out, "normalize");
  if (may_call(text, options, "fast_normalize")) add_guarded(out, "fast_normalize");
}

static const char *const INTEGERS[] = {"char", "uchar", "short", "ushort",
                                       "int",  "uint",  "long",  "ulong"};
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
  static const char *const ROUNDINGS[] = {"", "_rte", "_rtz", "_rtp", "_rtn"};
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
      "abs",      "abs_diff", "add_sat",  "all",         "any",      "bitselect",  "ceil",
      "clamp",    "clz",      "copysign", "ctz",         "dot",      "fabs",       "fdim",
      "floor",    "fmax",     "fmin",     "hadd",        "isfinite", "isinf",      "isnan",
      "isnormal", "length",   "mad24",    "mad_hi",      "mad_sat",  "max",        "min",
      "mix",      "mul24",    "mul_hi",   "native_sqrt", "popcount", "rhadd",      "rint",
      "rotate",   "round",    "select",   "sign",        "signbit",  "smoothstep", "sqrt",
      "step",     "sub_sat",  "trunc",    "upsample"};
  dlg_text_add(out, HIDDEN_RESULTS);
  for (size_t i = 0; i < DLG_COUNT(NAMES); i++)
    if (may_call(text, options, NAMES[i])) add_hidden(out, NAMES[i]);
  if (may_call(text, options, "fma")) add_shown(out, "fma");
  if (may_call(text, options, "mad")) add_shown(out, "mad");
  if (!mentions(text, options, "convert_")) return;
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

/* Where a switch has a case for every value, its default becomes a dead end. PoCL then takes the
 * next barrier for a conditional one, and adds another at the last branch that leads there, which
 * only some threads may reach. This makes that last branch one that no thread takes. It is volatile
 * so that the optimiser does not merge those of several barriers, which can crash PoCL. */
static const char OWN_DEAD_END[] =
    "volatile int dlgpu_never = 0; if (dlgpu_never) __builtin_trap();";

/* The store keeps a barrier from being the last thing in its branch. */
static const char PADDING[] = "volatile int dlgpu_after = 0; (void)dlgpu_after;";

static void add_mended_barriers(dlg_text *out, const dlg_quirks *quirks, const char *text,
                                const char *options) {
  static const char *const NAMES[] = {"barrier", "work_group_barrier"};
  bool has_dead_ends = quirks->mistakes_dead_ends &&
                       (strstr(text, "switch") || strstr(text, "__builtin_unreachable"));
  for (size_t i = 0; i < DLG_COUNT(NAMES) && (has_dead_ends || quirks->pads_barriers); i++)
    if (may_call(text, options, NAMES[i]))
      dlg_text_format(
          out, "#ifndef %s\n#define %s(...) (__extension__({%s %s(__VA_ARGS__); %s}))\n#endif\n",
          NAMES[i], NAMES[i], has_dead_ends ? OWN_DEAD_END : "", NAMES[i],
          quirks->pads_barriers ? PADDING : "");
}

/* ---- The whole preface ---- */

static const char UNOPTIMISED_TURNS[] =
    "#define " DLG_IN_TURNS " __attribute__((vec_type_hint(int4), optnone))\n";

static dlgpu_status join(dlg_text *preface, const char *text, dlg_arena *arena, const char **out) {
  *out = text;
  if (!preface->length && !preface->failed) return DLGPU_OK;
  dlg_text_format(preface, "#line 1\n%s", text);
  *out = dlg_text_finish(preface, arena);
  return *out ? DLGPU_OK : dlg_no_memory();
}

dlgpu_status dlg_opencl_add_preface(const dlg_device *device, const char *text, const char *options,
                                    dlg_arena *arena, dlg_opencl_prefaced *out) {
  dlg_text harmless = {0}, expressions = {0};
  if (device->quirks.must_not_optimise_turns && strstr(text, DLG_IN_TURNS))
    dlg_text_add(&harmless, UNOPTIMISED_TURNS);
  if (device->quirks.needs_constant_axes) add_constant_axes(&harmless, text, options);
  DLG_TRY(join(&harmless, text, arena, &out->second));
  if (device->quirks.guards_alpha && mentions(text, options, "read_image"))
    dlg_text_add(&expressions, GUARDED_ALPHA);
  if (device->quirks.guards_normalize) add_guarded_normalize(&expressions, text, options);
  if (device->quirks.guards_saturations && mentions(text, options, "_sat"))
    add_guarded_saturations(&expressions, &device->quirks);
  if (device->quirks.guards_short_abs && mentions(text, options, "short") &&
      mentions(text, options, "abs"))
    add_own_abs(&expressions);
  if (device->quirks.hides_results) add_hidden_results(&expressions, text, options);
  if (device->quirks.needs_own_fma && has_name(text, "fma") && !defines(text, "fma"))
    dlg_text_add(&expressions, dlg_opencl_own_fma);
  add_mended_barriers(&expressions, &device->quirks, text, options);
  return join(&expressions, out->second, arena, &out->first);
}
