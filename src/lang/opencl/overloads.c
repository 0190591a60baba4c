/* Calls of overloaded functions.
 *
 * Clang chooses among overloads by the rules of C++, so C++ is left to choose here too. Where a
 * program overloads a built-in function, each form of the built-in is declared beside its own. We
 * need only the shape of the result, on which all that could be chosen must agree. */
#include "lang/opencl/parser.h"

#include "lang/opencl/forms.h"

static bool starts_with_any(const char *name, const char *const *prefixes) {
  while (*prefixes && !dlg_starts_with(name, *prefixes))
    prefixes++;
  return *prefixes;
}

/* Whether a name is like those of the built-in functions that forms.h leaves out. */
static bool is_unlisted(const char *name) {
  static const char *const PREFIXES[] = {"get_", "shuffle", "async_", "__", NULL};
  return starts_with_any(name, PREFIXES) ||
         dlg_is_listed(name, "barrier mem_fence read_mem_fence write_mem_fence wait_group_events "
                             "prefetch");
}

/* ---- The forms of a built-in function ---- */

static cl_member function_for(cl_parser *p, const cl_form *form) {
  cl_members *params = dlg_lang_alloc(p->unit, 1, sizeof *params);
  for (size_t i = 0; params && i < form->count; i++) {
    const cl_form_param *param = &form->params[i];
    cl_type *type = dlg_cl_copy_type(p, dlg_cl_number(p, param->lanes));
    type->scalar = dlg_cl_built_in_type(p, param->element)->scalar;
    type->qualifiers = param->is_volatile ? CL_VOLATILE : 0;
    dlg_cl_add_member(p, params,
                      (cl_member){.type = param->is_pointer ? dlg_cl_pointer_to(p, type) : type});
  }
  return (cl_member){.type =
                         dlg_cl_copy_type(p, &(cl_type){.kind = CL_FUNCTION, .members = params})};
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
  dlg_text_format(p->hoisted, ") { return %s(", dlg_cl_helper(p, dlg_cl_core_name(p->unit, name)));
  for (size_t i = 0; i < params->count; i++)
    dlg_text_format(p->hoisted, "%s%s<__n>(__%zu)", i ? ", " : "", dlg_cl_helper(p, "later"), i);
  dlg_text_add(p->hoisted, "); } ");
}

void dlg_cl_declare_built_in(cl_parser *p, cl_binding *function) {
  if (function->hidden) function->built_in_forms = function->hidden->built_in_forms;
  if (function->hidden || !function->is_overloadable) return;
  const char *name = function->symbol->text;
  cl_forms all = dlg_cl_forms_of(p->unit, name);
  cl_members *forms = all.count ? dlg_lang_alloc(p->unit, 1, sizeof *forms) : NULL;
  if (!forms) return;
  if (p->scope) dlg_cl_refuse(p, p->at - 1, "overloading a built-in function inside a function");
  for (size_t i = 0; i < all.count; i++)
    dlg_cl_add_member(p, forms, function_for(p, &all.items[i]));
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
