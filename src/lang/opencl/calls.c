/* Calls, and choosing among overloads, which Clang does by the rules of C++. A program's overloads
 * of a built-in function compete with that function's own forms. */
#include "lang/opencl/parser.h"

#include "lang/opencl/forms.h"

typedef enum rank { EXACT, ADDS_QUALIFIER, PROMOTES, CONVERTS, WIDENS, ONLY_IN_C, NO_MATCH } rank;

typedef struct candidate {
  cl_function *function; /* NULL for a form of the built-in function */
  const ir_type **params;
  rank *ranks;
} candidate;

void dlg_cl_require_count(ir_compiler *c, const dlg_token *name, ir_nodes args, size_t count) {
  if (args.count != count)
    ir_error(c, name, "'%s' takes %zu arguments, but is given %zu", name->symbol->text, count,
             args.count);
}

void dlg_cl_no_such_call(ir_compiler *c, const dlg_token *name, ir_nodes args) {
  const char *types = "";
  for (size_t i = 0; i < dlg_min(args.count, DLG_MAX_NESTING); i++)
    types =
        dlg_ir_format(c, "%s%s%s", types, i ? ", " : "", dlg_ir_type_name(c, args.items[i]->type));
  ir_error(c, name, "no one overload of '%s' takes (%s)", name->symbol->text, types);
}

ir_node *dlg_cl_call(ir_compiler *c, const dlg_token *at, ir_function *function, ir_nodes args) {
  dlg_cl_require_count(c, at, args, function->params.count);
  if (function->result->kind != IR_VOID) dlg_cl_complete(c, at, function->result);
  ir_node *call = dlg_ir_call(c, at, function, function->result);
  for (size_t i = 0; i < args.count; i++) {
    const ir_variable *param = function->params.items[i];
    ir_node *arg = param->is_sampler ? dlg_parse_fold_whole(c, args.items[i]) : args.items[i];
    dlg_ir_append(c, call, dlg_cl_convert(c, arg, param->type));
  }
  return call;
}

/* ---- Overloads ---- */

static rank rank_pointer(const ir_type *from, const ir_type *to) {
  if ((from->qualifiers & IR_SPACES) != (to->qualifiers & IR_SPACES)) return NO_MATCH;
  if (from->qualifiers & ~to->qualifiers & (IR_CONST | IR_VOLATILE)) return ONLY_IN_C;
  if (from->bare == to->bare) return from == to ? EXACT : ADDS_QUALIFIER;
  return to->kind == IR_VOID ? CONVERTS : ONLY_IN_C;
}

static rank rank_of(ir_compiler *c, const ir_node *arg, const ir_type *to) {
  const ir_type *from = arg->type->bare;
  if (from == to) return EXACT;
  if (to->kind == IR_POINTER && ir_is_integer_of(arg, 0)) return CONVERTS;
  if (from->kind == IR_POINTER)
    return to->kind == IR_POINTER ? rank_pointer(from->of, to->of)
           : to->kind == IR_BOOL  ? CONVERTS
                                  : NO_MATCH;
  if (!cl_is_scalar_number(from) || !cl_is_number(to)) return NO_MATCH;
  if (cl_lanes(to)) return WIDENS;
  if (cl_is_half(from)) return to->kind == IR_FLOAT ? PROMOTES : CONVERTS;
  return to == dlg_ir_promoted(c, from) || (from->kind == IR_FLOAT && to->kind == IR_DOUBLE)
             ? PROMOTES
             : CONVERTS;
}

static void consider(ir_compiler *c, ir_list *viable, cl_function *f, const ir_type *const *params,
                     ir_nodes args) {
  dlg_ir_spend(c, args.count + 1);
  for (size_t i = 0; i < args.count; i++)
    if (rank_of(c, args.items[i], params[i]) == NO_MATCH) return;
  candidate *added = dlg_ir_alloc(c, sizeof *added);
  *added = (candidate){f, dlg_ir_alloc(c, (args.count + 1) * sizeof *params),
                       dlg_ir_alloc(c, (args.count + 1) * sizeof(rank))};
  for (size_t i = 0; i < args.count; i++)
    added->ranks[i] = rank_of(c, args.items[i], added->params[i] = params[i]);
  dlg_ir_push(c, viable, added);
}

static void consider_own(ir_compiler *c, ir_list *viable, const ir_list *functions, ir_nodes args) {
  const ir_type **params = dlg_ir_alloc(c, (args.count + 1) * sizeof *params);
  for (size_t i = 0; i < functions->count; i++) {
    cl_function *f = functions->items[i];
    if (f->ir.params.count != args.count) continue;
    for (size_t k = 0; k < args.count; k++)
      params[k] = ((const ir_variable *)f->ir.params.items[k])->type->bare;
    consider(c, viable, f, params, args);
  }
}

/* A built-in function has a form for every address space, so it takes that of the argument. */
static const ir_type *type_of_form(ir_compiler *c, const cl_form_param *param, const ir_node *arg) {
  const ir_type *type = dlg_cl_vector(c, dlg_cl_built_in_type(c, param->element), param->lanes);
  if (!param->is_pointer) return type;
  unsigned space = arg->type->kind == IR_POINTER ? arg->type->of->qualifiers & IR_SPACES : 0;
  return dlg_ir_pointer(c,
                        dlg_ir_qualified(c, type, space | (param->is_volatile ? IR_VOLATILE : 0)));
}

static const cl_forms *forms_of(ir_compiler *c, const dlg_token *name) {
  void **known = dlg_ir_slot(c, c->opencl, name->symbol, 0);
  if (*known) return *known;
  cl_forms *forms = dlg_ir_alloc(c, sizeof *forms);
  *forms = dlg_cl_forms_of(&c->unit, name->symbol->text);
  dlg_ir_check(c);
  return *known = forms;
}

static void consider_forms(ir_compiler *c, ir_list *viable, const cl_forms *forms, ir_nodes args) {
  for (const cl_form *form = forms->items; form && form < forms->items + forms->count; form++) {
    const ir_type *params[DLG_COUNT(form->params)];
    if (form->count != args.count) continue;
    for (size_t i = 0; i < args.count; i++)
      params[i] = type_of_form(c, &form->params[i], args.items[i]);
    consider(c, viable, NULL, params, args);
  }
}

static bool is_last_resort(const candidate *one, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (one->ranks[i] == ONLY_IN_C) return true;
  return false;
}

/* Where they are as good, the program's own has redeclared the built-in's. */
static bool wins(const candidate *a, const candidate *b, size_t count) {
  if (is_last_resort(a, count) != is_last_resort(b, count)) return is_last_resort(b, count);
  bool is_better = a == b || (a->function && !b->function);
  for (size_t i = 0; i < count; i++) {
    if (a->ranks[i] > b->ranks[i]) return false;
    is_better |= a->ranks[i] < b->ranks[i];
  }
  return is_better;
}

static const candidate *best_of(const ir_list *viable, size_t count) {
  const candidate *best = viable->count ? viable->items[0] : NULL;
  for (size_t i = 1; i < viable->count; i++)
    if (wins(viable->items[i], best, count)) best = viable->items[i];
  for (size_t i = 0; i < viable->count; i++)
    if (!wins(best, viable->items[i], count)) return NULL;
  return best;
}

static bool is_exact(const candidate *chosen, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (chosen->ranks[i] > ADDS_QUALIFIER) return false;
  return true;
}

/* ---- Built-in functions ---- */

/* NULL if there is none of that name. */
static ir_node *call_built_in(ir_compiler *c, const dlg_token *name, ir_nodes args) {
  const ir_built_in_info *row =
      dlg_ir_built_in_named(dlg_cl_core_name(&c->unit, name->symbol->text));
  return row && row->forms.letters ? dlg_cl_call_built_in(c, name, row, args)
                                   : dlg_cl_call_family(c, name, args);
}

typedef struct attempt {
  const dlg_token *name;
  ir_nodes args;
  ir_node *call;
} attempt;

static void try_built_in(ir_compiler *c, void *data) {
  attempt *a = data;
  a->call = call_built_in(c, a->name, a->args);
}

/* A function such as convert_int has too many forms to list. They fit exactly, if at all. */
static ir_node *call_overloaded(ir_compiler *c, const dlg_token *name, const ir_list *functions,
                                ir_nodes args) {
  const cl_forms *forms = forms_of(c, name);
  ir_list viable = {0};
  consider_own(c, &viable, functions, args);
  bool has_own = viable.count;
  consider_forms(c, &viable, forms, args);
  const candidate *best = best_of(&viable, args.count);
  attempt other = {name, args, NULL};
  if (!has_own || (!forms->count && !(best && is_exact(best, args.count))))
    dlg_ir_try(c, try_built_in, &other);
  if (other.call) return other.call;
  if (!best) dlg_cl_no_such_call(c, name, args);
  if (best->function) return dlg_cl_call(c, name, &best->function->ir, args);
  for (size_t i = 0; i < args.count; i++)
    args.items[i] = dlg_cl_convert(c, args.items[i], best->params[i]);
  return call_built_in(c, name, args);
}

ir_node *dlg_cl_read_call(ir_compiler *c, const dlg_token *name, const ir_list *functions) {
  ir_nodes args = dlg_cl_read_arguments(c);
  ir_note_site(c, name);
  cl_function *first = functions ? functions->items[0] : NULL;
  if (first && functions->count == 1 && !first->is_overloadable)
    return dlg_cl_call(c, name, &first->ir, args);
  ir_node *call = first ? call_overloaded(c, name, functions, args) : call_built_in(c, name, args);
  if (!call) dlg_cl_undeclared(c, name);
  return call;
}
