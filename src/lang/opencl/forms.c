#include "lang/opencl/forms.h"

/* The forms of a built-in function. A form has a letter for each parameter:
 *   g  a scalar or a vector of one of the elements    s  that element
 *   i  ints in the lanes of g                         n  one int
 *   u  g as unsigned integers                         z  g as signed integers
 *   G  a pointer to g      I  a pointer to i          S  a pointer to a volatile s */
typedef struct family {
  const char *elements, *forms, *names;
} family;

#define REALS "float double"
#define INTEGERS "char uchar short ushort int uint long ulong"
#define ATOMICS "int uint long ulong"

static const family FAMILIES[] = {
    {REALS, "g",
     "acos acosh asin asinh atan atanh cbrt ceil cosh cospi erf erfc exp2 expm1 fabs floor "
     "lgamma log1p logb rint round rsqrt sinh sinpi sqrt tan tanh tgamma trunc cos exp exp10 "
     "log log10 log2 sin acospi asinpi atanpi tanpi ilogb degrees radians sign isfinite isinf "
     "isnan isnormal signbit length normalize"},
    {"float", "g",
     "native_cos native_exp native_exp2 native_exp10 native_log native_log2 native_log10 "
     "native_recip native_rsqrt native_sin native_sqrt native_tan half_cos half_exp half_exp2 "
     "half_exp10 half_log half_log2 half_log10 half_recip half_rsqrt half_sin half_sqrt "
     "half_tan fast_length fast_normalize"},
    {REALS, "gg",
     "atan2 atan2pi copysign fdim fmod hypot nextafter pow powr remainder maxmag minmag dot cross "
     "distance isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater "
     "isordered isunordered"},
    {REALS, "gg gs", "fmax fmin"},
    {REALS, "ggg", "fma mad"},
    {REALS, "ggg ggs", "mix"},
    {REALS, "gg sg", "step"},
    {REALS, "ggg ssg", "smoothstep"},
    {REALS, "gi gn", "ldexp"},
    {REALS, "gi", "pown rootn"},
    {REALS, "gG", "fract modf sincos"},
    {REALS, "gI", "frexp lgamma_r"},
    {REALS, "ggI", "remquo"},
    {"float", "gg", "native_divide native_powr half_divide half_powr fast_distance"},
    {INTEGERS " " REALS, "gg gs", "min max"},
    {INTEGERS " " REALS, "ggg gss", "clamp"},
    {INTEGERS " " REALS, "ggg", "bitselect"},
    {INTEGERS " " REALS, "ggu ggz", "select"},
    {INTEGERS, "g", "abs clz popcount"},
    {INTEGERS, "gg", "abs_diff add_sat sub_sat hadd rhadd rotate mul_hi"},
    {INTEGERS, "ggg", "mad_hi mad_sat"},
    {"char uchar short ushort int uint", "gu", "upsample"},
    {"char short int long", "g", "any all"},
    {"int uint", "gg", "mul24"},
    {"int uint", "ggg", "mad24"},
    {"uint ulong", "g", "nan"},
    {ATOMICS, "S", "atomic_inc atomic_dec"},
    {ATOMICS, "Ss", "atomic_add atomic_sub atomic_and atomic_or atomic_xor atomic_min atomic_max"},
    {ATOMICS " float", "Ss", "atomic_xchg"},
    {ATOMICS, "Sss", "atomic_cmpxchg"}};

const char *dlg_cl_core_name(dlg_lang_unit *unit, const char *name) {
  return dlg_starts_with(name, "atom_") ? dlg_lang_format(unit, "atomic%s", name + strlen("atom"))
                                        : name;
}

/* Takes the first of some words, or gives NULL at their end. */
static const char *take_word(dlg_lang_unit *unit, const char **words) {
  size_t length = strcspn(*words, " ");
  const char *word = length ? dlg_intern(unit, *words, length)->text : NULL;
  *words += length + strspn(*words + length, " ");
  return unit->status == DLGPU_OK ? word : NULL;
}

static const char *integer_like(const char *element, bool is_unsigned) {
  static const char *const NAMES[][3] = {{"char uchar", "char", "uchar"},
                                         {"short ushort", "short", "ushort"},
                                         {"int uint float", "int", "uint"}};
  for (size_t i = 0; i < DLG_COUNT(NAMES); i++)
    if (dlg_is_listed(element, NAMES[i][0])) return NAMES[i][1 + is_unsigned];
  return is_unsigned ? "ulong" : "long";
}

static cl_form_param parameter_for(char letter, const char *element, unsigned lanes) {
  if (dlg_is_one_of(letter, "inI")) element = "int";
  if (dlg_is_one_of(letter, "uz")) element = integer_like(element, letter == 'u');
  return (cl_form_param){element, dlg_is_one_of(letter, "snS") ? 0 : lanes,
                         dlg_is_one_of(letter, "GIS"), letter == 'S'};
}

/* For scalars, a form that mixes them with vectors would only repeat the first. */
static bool has_lanes(const char *name, const char *form, bool is_first_form, unsigned lanes) {
  if (!lanes) return strcmp(name, "cross") != 0 && (is_first_form || strchr(form, 'z'));
  if (form[0] == 'S') return false;
  if (strcmp(name, "cross") == 0) return lanes == 3 || lanes == 4;
  return lanes <= 4 ||
         (!dlg_is_listed(name, "dot distance length normalize") && !dlg_starts_with(name, "fast_"));
}

static void add_forms(dlg_lang_unit *unit, const char *name, const family *all, const char *element,
                      cl_forms *out) {
  static const unsigned LANES[] = {0, 2, 3, 4, 8, 16};
  bool is_first = true;
  for (const char *rest = all->forms, *form; (form = take_word(unit, &rest)); is_first = false) {
    for (size_t i = 0; i < DLG_COUNT(LANES); i++) {
      if (!has_lanes(name, form, is_first, LANES[i])) continue;
      cl_form *items = dlg_lang_grow(unit, out->items, out->count, sizeof *items);
      if (!items) return;
      out->items = items;
      cl_form *added = &items[out->count++];
      for (added->count = 0; form[added->count]; added->count++)
        added->params[added->count] = parameter_for(form[added->count], element, LANES[i]);
    }
  }
}

cl_forms dlg_cl_forms_of(dlg_lang_unit *unit, const char *name) {
  cl_forms out = {0};
  name = dlg_cl_core_name(unit, name);
  for (const family *row = FAMILIES; row < FAMILIES + DLG_COUNT(FAMILIES); row++) {
    if (!dlg_is_listed(name, row->names)) continue;
    for (const char *rest = row->elements, *element; (element = take_word(unit, &rest));)
      add_forms(unit, name, row, element, &out);
  }
  return out;
}
