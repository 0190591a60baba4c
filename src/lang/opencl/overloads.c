/* Calls of overloaded functions.
 *
 * Clang chooses among overloads by the rules of C++, so C++ is left to choose here too. Where a
 * program overloads a built-in function, each form of the built-in is declared beside its own. We
 * need only the shape of the result, on which all that could be chosen must agree. */
#include "lang/opencl/parser.h"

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

/* A name that is in no row, but in the prelude, takes one float or double argument. */
static const family FAMILIES[] = {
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
static const family ONE_REAL = {REALS, "g", ""};
static const family ONE_FLOAT = {"float", "g", ""};

static bool starts_with_any(const char *name, const char *const *prefixes) {
  while (*prefixes && !dlg_starts_with(name, *prefixes))
    prefixes++;
  return *prefixes;
}

/* Whether a name is like those of the built-in functions whose forms we do not list. */
static bool is_unlisted(const char *name) {
  static const char *const PREFIXES[] = {"get_", "shuffle", "async_", "__", NULL};
  return starts_with_any(name, PREFIXES) ||
         dlg_is_listed(name, "barrier mem_fence read_mem_fence write_mem_fence wait_group_events "
                             "prefetch");
}

static const family *family_of(cl_parser *p, const dlg_spelling *function) {
  static const char *const ROUGH[] = {"native_", "half_", "fast_", NULL};
  const char *name = dlg_cl_prelude_name(p, function->text);
  if (!dlg_prelude_offers(dlg_spelling_of(p->unit, name)) || is_unlisted(name)) return NULL;
  for (size_t i = 0; i < DLG_COUNT(FAMILIES); i++)
    if (dlg_is_listed(name, FAMILIES[i].names)) return &FAMILIES[i];
  return starts_with_any(name, ROUGH) ? &ONE_FLOAT : &ONE_REAL;
}

/* Takes the first of some words, or gives NULL at their end. */
static const char *take_word(cl_parser *p, const char **words) {
  size_t length = strcspn(*words, " ");
  const char *word = length ? dlg_intern(p->unit, *words, length)->text : NULL;
  *words += length + strspn(*words + length, " ");
  return cl_ok(p) ? word : NULL;
}

/* ---- The forms of a built-in function ---- */

static const char *integer_like(const char *element, bool is_unsigned) {
  static const char *const NAMES[][3] = {{"char uchar", "char", "uchar"},
                                         {"short ushort", "short", "ushort"},
                                         {"int uint float", "int", "uint"}};
  for (size_t i = 0; i < DLG_COUNT(NAMES); i++)
    if (dlg_is_listed(element, NAMES[i][0])) return NAMES[i][1 + is_unsigned];
  return is_unsigned ? "ulong" : "long";
}

static cl_member parameter_for(cl_parser *p, char letter, const char *element, unsigned lanes) {
  if (dlg_is_one_of(letter, "inI")) element = "int";
  if (dlg_is_one_of(letter, "uz")) element = integer_like(element, letter == 'u');
  cl_type *type = dlg_cl_copy_type(p, dlg_cl_number(p, dlg_is_one_of(letter, "snS") ? 0 : lanes));
  const cl_type *scalar = dlg_cl_built_in_type(p, element);
  type->scalar = scalar->scalar;
  type->qualifiers = letter == 'S' ? CL_VOLATILE : 0;
  return (cl_member){.type = dlg_is_one_of(letter, "GIS") ? dlg_cl_pointer_to(p, type) : type};
}

static bool has_lanes(const char *name, const char *form, bool is_first_form, unsigned lanes) {
  if (!lanes) return strcmp(name, "cross") != 0 && (is_first_form || strchr(form, 'z'));
  if (form[0] == 'S') return false;
  if (strcmp(name, "cross") == 0) return lanes == 3 || lanes == 4;
  return lanes <= 4 ||
         (!dlg_is_listed(name, "dot distance length normalize") && !dlg_starts_with(name, "fast_"));
}

static void add_forms(cl_parser *p, const char *name, const family *all, const char *element,
                      cl_members *out) {
  static const unsigned LANES[] = {0, 2, 3, 4, 8, 16};
  bool is_first = true;
  for (const char *rest = all->forms, *form; (form = take_word(p, &rest)); is_first = false) {
    for (size_t i = 0; i < DLG_COUNT(LANES); i++) {
      if (!has_lanes(name, form, is_first, LANES[i])) continue;
      cl_members *params = dlg_lang_alloc(p->unit, 1, sizeof *params);
      for (const char *letter = form; params && *letter; letter++)
        dlg_cl_add_member(p, params, parameter_for(p, *letter, element, LANES[i]));
      cl_type function = {.kind = CL_FUNCTION, .members = params};
      dlg_cl_add_member(p, out, (cl_member){.type = dlg_cl_copy_type(p, &function)});
    }
  }
}

/* As a template, it gives way to a program's own function with the same parameters. */
static void declare_form(cl_parser *p, const char *name, const cl_members *params) {
  dlg_text_format(p->hoisted, "template <int __n = 0> auto %s(%s", name,
                  p->takes_range ? "const __cl::range &, " : "");
  for (size_t i = 0; i < params->count; i++) {
    const cl_type *type = params->items[i].type;
    const cl_type *number = cl_is_address(type) ? type->of : type;
    dlg_text_format(p->hoisted, "%s%s%s %s__%zu", i ? ", " : "",
                    number->qualifiers ? "volatile " : "", dlg_cl_spell_number(p, number),
                    number == type ? "" : "*", i);
  }
  /* Arguments that depend on the template keep a form from being compiled unless it is called. */
  dlg_text_format(p->hoisted, ") { return %s(", dlg_cl_helper(p, dlg_cl_prelude_name(p, name)));
  for (size_t i = 0; i < params->count; i++)
    dlg_text_format(p->hoisted, "%s%s<__n>(__%zu)", i ? ", " : "", dlg_cl_helper(p, "later"), i);
  dlg_text_add(p->hoisted, "); } ");
}

void dlg_cl_declare_built_in(cl_parser *p, cl_binding *function) {
  if (function->hidden) function->built_in_forms = function->hidden->built_in_forms;
  const family *all =
      function->is_overloadable && !function->hidden ? family_of(p, function->symbol) : NULL;
  cl_members *forms = all ? dlg_lang_alloc(p->unit, 1, sizeof *forms) : NULL;
  if (!forms) return;
  const char *name = function->symbol->text;
  if (p->scope) dlg_cl_refuse(p, p->at - 1, "overloading a built-in function inside a function");
  for (const char *rest = all->elements, *element; (element = take_word(p, &rest));)
    add_forms(p, name, all, element, forms);
  for (size_t i = 0; i < forms->count && cl_ok(p); i++)
    declare_form(p, name, forms->items[i].type->members);
  function->built_in_forms = forms;
}

/* ---- The result of a call ---- */

/* How well an argument suits a parameter, as far as we follow types. */
typedef enum fit { NO_FIT, WIDENED, SAME_SHAPE, EXACT } fit;

static bool same_shape(const cl_type *a, const cl_type *b) {
  if (cl_is_address(a) && cl_is_address(b))
    return a->of->lanes == b->of->lanes && a->of->members == b->of->members;
  return a->kind == b->kind && a->lanes == b->lanes && a->members == b->members;
}

static fit fit_of(const cl_type *param, const cl_type *given) {
  if (!same_shape(param, given))
    return given->kind == CL_NUMBER && !given->lanes ? WIDENED : NO_FIT;
  if (param->kind == CL_RECORD) return EXACT;
  if (param->kind != CL_NUMBER || !param->scalar || !given->scalar) return SAME_SHAPE;
  if (strcmp(param->scalar, given->scalar) == 0) return EXACT;
  return given->lanes ? NO_FIT : SAME_SHAPE;
}

static fit fit_of_call(const cl_members *params, const cl_call *call) {
  fit worst = params->count == call->count ? EXACT : NO_FIT;
  for (size_t i = 0; i < call->count && worst != NO_FIT; i++) {
    fit each = fit_of(params->items[i].type, call->args[i].type);
    if (each < worst) worst = each;
  }
  return worst;
}

/* The candidates that fit best so far. */
typedef struct choice {
  fit best;
  const cl_type *result;
  bool is_torn;
  const cl_members *params; /* if there is only one candidate */
} choice;

static void consider(cl_parser *p, choice *chosen, fit how, const cl_type *result,
                     const cl_members *params) {
  if (how > chosen->best) {
    *chosen = (choice){.best = how, .result = result, .params = params};
  } else if (how == chosen->best && how != NO_FIT && how != EXACT) {
    chosen->is_torn |= !same_shape(chosen->result, result);
    if (result->kind == CL_NUMBER) chosen->result = dlg_cl_number(p, result->lanes);
    chosen->params = NULL;
  }
}

static bool takes_record(const cl_call *call) {
  for (size_t i = 0; i < call->count; i++) {
    const cl_type *type = call->args[i].type;
    if ((cl_is_address(type) ? type->of : type)->kind == CL_RECORD) return true;
  }
  return false;
}

/* Whether the call may be for a built-in function that has no forms to compete with. */
static bool may_be_for_unlisted(cl_parser *p, const dlg_spelling *function, const cl_call *call) {
  static const char *const TRANSFERS[] = {"vload", "vstore", NULL};
  const char *name = function->text;
  if (takes_record(call)) return false;
  if (dlg_starts_with(name, "shuffle") && (!call->count || !call->args[0].type->lanes))
    return false;
  if (dlg_starts_with(name, "as_")) return dlg_cl_is_built_in_type(name + strlen("as_"));
  if (dlg_starts_with(name, "convert_")) {
    name += strlen("convert_");
    return dlg_cl_is_built_in_type(dlg_intern(p->unit, name, strcspn(name, "_"))->text);
  }
  return (starts_with_any(name, TRANSFERS) && strpbrk(name, "23468_")) ||
         (dlg_prelude_offers(function) && is_unlisted(name));
}

/* A bool that is widened sets every bit. */
static void convert_arguments(cl_parser *p, const choice *chosen, const cl_call *call) {
  for (size_t i = 0; i < call->count && chosen->best == WIDENED; i++) {
    if (!cl_is_made_of(call->args[i].type, "bool")) continue;
    if (!chosen->params)
      dlg_cl_refuse(p, call->args[i].first, "a bool for overloads that take vectors");
    else if (chosen->params->items[i].type->lanes)
      dlg_cl_convert(p, call->args[i], chosen->params->items[i].type);
  }
}

const cl_type *dlg_cl_overloaded_result(cl_parser *p, const cl_binding *newest,
                                        const cl_call *call) {
  choice chosen = {.best = NO_FIT};
  for (const cl_binding *b = newest; b && b->is_overloadable; b = b->hidden)
    consider(p, &chosen, fit_of_call(b->type->members, call), b->type->of, b->type->members);
  if (chosen.best == NO_FIT) return NULL;
  if (chosen.best != EXACT && may_be_for_unlisted(p, newest->symbol, call))
    dlg_cl_refuse(p, call->name,
                  dlg_lang_format(p->unit, "choosing between the built-in %s and an overload of it",
                                  newest->symbol->text));
  const cl_members *forms = cl_ok(p) ? newest->built_in_forms : NULL;
  for (size_t i = 0; forms && i < forms->count; i++) {
    const cl_members *params = forms->items[i].type->members;
    fit how = fit_of_call(params, call);
    if (how >= chosen.best) consider(p, &chosen, how, dlg_cl_built_in_result(p, call), params);
  }
  if (chosen.is_torn)
    dlg_cl_refuse(p, call->name, "overloading on element types with results of different shapes");
  convert_arguments(p, &chosen, call);
  return chosen.result;
}
