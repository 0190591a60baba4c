/* Choosing among overloads, and making the call. */
#include "lang/cuda/parser.h"

typedef struct match {
  int rank;
  const ir_type *param;
} match;

typedef struct candidate {
  ir_function *function;
  match *matches; /* for each operand */
} candidate;

/* The operands are the object, which may be NULL, and then the arguments. */
typedef struct resolution {
  const cu_call *call;
  ir_list viable;
  const ir_failure *unreadable; /* an overload that might have fitted */
  bool has_host_function;
} resolution;

ir_node *dlg_cu_arguments(ir_compiler *c, const dlg_token *at, ir_node *first, ir_node *second) {
  ir_node *args = dlg_ir_node(c, IR_BRACES, at, dlg_ir_basic(c, IR_VOID));
  if (first) dlg_ir_append(c, args, first);
  return second ? dlg_ir_append(c, args, second) : args;
}

static ir_node *object_of(const cu_call *call) {
  return call->is_operator ? call->args->given.items[0] : call->object;
}

/* How many of the arguments are not for the declared parameters. */
static size_t skipped(const cu_call *call, bool is_method) {
  return call->is_operator && is_method;
}

static match *match_operands(ir_compiler *c, const cu_call *call, const ir_function *f) {
  const ir_node *args = call->args;
  size_t skip = skipped(call, f->is_method);
  size_t declared = f->params.count - f->is_method;
  size_t count = args->given.count - skip;
  if (count > declared && !f->cuda->is_variadic) return NULL;
  match *matches = dlg_ir_alloc(c, (args->given.count + 1) * sizeof *matches);
  if (f->is_method) {
    const ir_node *object = object_of(call);
    const ir_type *self = f->self->type->of;
    if (!object || !dlg_cu_derives_from(c, object->type, self) ||
        (object->type->qualifiers & ~self->qualifiers))
      return NULL;
    matches[skip].param = f->self->type;
  }
  for (size_t i = 0; i < declared; i++) {
    const ir_variable *param = f->params.items[f->is_method + i];
    if (i >= count) return param->default_argument ? matches : NULL;
    int rank = dlg_cu_rank(c, args->given.items[skip + i], param->type, !call->is_implicit);
    if (rank == CU_NO_MATCH) return NULL;
    matches[1 + skip + i] = (match){rank, param->type};
  }
  return matches;
}

/* Of two references, && is better than &, and then the one with fewer qualifiers. */
static bool is_closer(match a, match b) {
  if (a.rank != b.rank) return a.rank < b.rank;
  if (!a.param || !b.param || a.param->kind != IR_REFERENCE || b.param->kind != IR_REFERENCE)
    return false;
  if (a.param->is_rvalue != b.param->is_rvalue) return a.param->is_rvalue;
  const ir_type *own = a.param->of;
  const ir_type *other = b.param->of;
  return own != other && own->bare == other->bare && !(own->qualifiers & ~other->qualifiers);
}

static bool may_take(ir_compiler *c, const cu_declaration *d, size_t count) {
  if (!d->open) return !count;
  const dlg_token *close = dlg_cu_after(c, d->open) - 1;
  size_t most = 0;
  size_t least = 0;
  for (const dlg_token *at = d->open + 1, *end; at < close; at = end + 1, most++) {
    bool has_default = false;
    for (end = dlg_cu_item_end(c, at); at < end; at = dlg_cu_after(c, at)) {
      if (dlg_is(at, "...") || (dlg_is(at, "(") && dlg_is(at + 2, "..."))) return true;
      has_default |= dlg_is(at, "=");
    }
    least += !has_default && !dlg_is(end - 1, "void");
  }
  return count >= least && count <= most;
}

static bool is_on_device(const ir_compiler *c, const cu_declaration *d) {
  return (d->flags & (CU_IS_DEVICE | CU_IS_KERNEL | CU_IS_CONSTEXPR)) || c->cuda->is_all_device ||
         ir_is_in_library(c, d->name);
}

static void consider(ir_compiler *c, resolution *r, cu_declaration *d) {
  const cu_call *call = r->call;
  size_t skip = skipped(call, dlg_cu_is_method(d));
  size_t count = call->args->given.count - skip;
  if (dlg_cu_is_specialization(d) || (d->is_out_of_line && d->home->record)) return;
  if (d->is_copier != call->copies || (call->is_implicit && (d->flags & CU_IS_EXPLICIT))) return;
  r->has_host_function |= !is_on_device(c, d);
  const ir_failure *doubt = is_on_device(c, d) ? NULL : dlg_cu_doubt_about_head(c, d);
  if (doubt) r->unreadable = doubt;
  if (!is_on_device(c, d) || (call->name->has_arguments && !d->header) || !may_take(c, d, count))
    return;
  ir_nodes args = {dlg_ir_children(call->args).items + skip, count};
  ir_function *f = d->header
                       ? dlg_cu_function_instance(c, d, &call->name->arguments, args.items, count)
                   : d->is_generic ? dlg_cu_generic_signature(c, d, args)
                                   : dlg_cu_signature(c, d, d->scope);
  if (f && f->failure && !(r->unreadable && r->unreadable->is_doubt)) r->unreadable = f->failure;
  match *matches = f && !f->failure ? match_operands(c, call, f) : NULL;
  if (!matches) return;
  candidate *added = dlg_ir_alloc(c, sizeof *added);
  *added = (candidate){f, matches};
  dlg_ir_push(c, &r->viable, added);
}

/* Whether `a` is to be preferred to `b`; or is as good, being the same function declared again. */
static bool wins(ir_compiler *c, const resolution *r, const candidate *a, const candidate *b) {
  bool is_better = false;
  for (size_t i = 0; i <= r->call->args->given.count; i++) {
    if (is_closer(b->matches[i], a->matches[i])) return false;
    is_better |= is_closer(a->matches[i], b->matches[i]);
  }
  dlg_ir_spend(c, r->call->args->given.count + 1);
  if (is_better || a->function == b->function) return true;
  cu_declaration *own = a->function->cuda->declaration;
  cu_declaration *other = b->function->cuda->declaration;
  if (!own->header != !other->header) return !own->header;
  if (own->header && dlg_cu_is_more_specialized(c, own, other)) return true;
  if (own->header && dlg_cu_is_more_specialized(c, other, own)) return false;
  if (!dlg_cu_same_parameters(a->function, b->function)) return false;
  bool is_built_in = ir_is_in_library(c, own->name);
  if (is_built_in != ir_is_in_library(c, other->name))
    return is_built_in != (is_built_in ? other : own)->has_body;
  return own->home == other->home;
}

static const candidate *best_of(ir_compiler *c, const resolution *r) {
  const candidate *best = r->viable.items[0];
  for (size_t i = 1; i < r->viable.count; i++)
    if (!wins(c, r, best, r->viable.items[i])) best = r->viable.items[i];
  for (size_t i = 0; i < r->viable.count; i++)
    if (!wins(c, r, best, r->viable.items[i])) return NULL;
  return best;
}

/* <cmath> computes in double where the arguments are integers, or of mixed types. */
static const candidate *double_overload(ir_compiler *c, const resolution *r) {
  const candidate *found = NULL;
  if (dlg_is_listed(r->call->name->spelling->text, "min max abs")) return NULL;
  for (size_t i = 0; i < r->viable.count; i++) {
    const candidate *each = r->viable.items[i];
    if (!ir_is_in_library(c, each->function->at)) return NULL;
    size_t doubles = 0;
    for (size_t k = 0; k < each->function->params.count; k++) {
      const ir_type *type = ((ir_variable *)each->function->params.items[k])->type;
      doubles += type->kind == IR_DOUBLE;
    }
    if (doubles && (!found || doubles == each->function->params.count)) found = each;
  }
  return found;
}

/* So it does for `atan2(x, 1)`, though the overload for floats fits better. */
static bool mixes_in_integer(const ir_compiler *c, const resolution *r) {
  static const char names[] = "atan2 copysign fdim fma fmax fmin fmod hypot nextafter remainder";
  const ir_node *args = r->call->args;
  const char *name = r->call->name->spelling->text;
  size_t count = dlg_is_listed(name, names) ? args->given.count : strcmp(name, "pow") == 0;
  bool has_integer = false;
  for (size_t i = 0; i < dlg_min(count, args->given.count); i++)
    has_integer |= dlg_ir_is_integer(args->given.items[i]->type);
  return has_integer && !c->lacks_doubles;
}

static const candidate *choose(ir_compiler *c, const resolution *r) {
  bool prefers_double = mixes_in_integer(c, r);
  const candidate *wide = prefers_double ? double_overload(c, r) : NULL;
  const candidate *best = wide ? wide : best_of(c, r);
  return best || prefers_double ? best : double_overload(c, r);
}

static const char *type_names(ir_compiler *c, const ir_node *args) {
  const char *names = "";
  for (size_t i = 0; i < dlg_min(args->given.count, DLG_MAX_NESTING); i++)
    names = dlg_ir_format(c, "%s%s%s", names, i ? ", " : "",
                          dlg_ir_type_name(c, args->given.items[i]->type));
  return names;
}

/* A friend that is defined in its class is found only through an argument of that class. */
static bool may_be_hidden(ir_compiler *c, const cu_declaration *d, const ir_node *args) {
  if (!(d->flags & CU_IS_FRIEND) || !d->scope->record) return false;
  for (size_t i = 0; i < args->given.count; i++) {
    const ir_type *type = args->given.items[i]->type;
    while (type->of)
      type = type->of;
    if (type->kind == IR_RECORD && dlg_cu_derives_from(c, type, d->scope->record->type))
      return false;
  }
  return true;
}

/* Where C++ might choose otherwise, by rules that are not followed here. */
static void check_choice(ir_compiler *c, const resolution *r, const candidate *best) {
  const cu_name *name = r->call->name;
  if (r->viable.count > 1 && may_be_hidden(c, best->function->cuda->declaration, r->call->args))
    ir_refuse(c, name->at, "choosing between a friend and another '%s'", name->spelling->text);
}

static ir_function *resolve(ir_compiler *c, resolution *r) {
  const cu_name *name = r->call->name;
  ir_note_site(c, name->at);
  dlg_ir_descend(c);
  for (size_t i = 0; i < name->symbols.count; i++) {
    const cu_symbol *symbol = name->symbols.items[i];
    if (symbol->kind == CU_NAMES_FUNCTION) consider(c, r, symbol->declaration);
  }
  dlg_ir_ascend(c);
  const candidate *best = r->viable.count ? choose(c, r) : NULL;
  bool is_exact = best;
  for (size_t i = 0; best && i <= r->call->args->given.count; i++)
    is_exact &= best->matches[i].rank < CU_PROMOTION;
  /* A type from a missing header may be the argument's own, and would then beat a template. */
  if (is_exact && r->unreadable && r->unreadable->is_doubt)
    is_exact =
        !best->function->cuda->declaration->header && !ir_is_in_library(c, best->function->at);
  if (r->unreadable && !is_exact) dlg_ir_throw(c, r->unreadable);
  if (r->viable.count && !best)
    ir_error(c, name->at, "the call %s(%s) is ambiguous", name->spelling->text,
             type_names(c, r->call->args));
  if (best) check_choice(c, r, best);
  return best ? best->function : NULL;
}

ir_function *dlg_cu_resolve(ir_compiler *c, const cu_call *call) {
  return resolve(c, &(resolution){.call = call});
}

static ir_node *read_default(ir_compiler *c, const ir_function *f, const ir_variable *param) {
  ir_place place = dlg_cu_go(c, param->default_argument, f->cuda->scope->outer);
  ir_node *value = dlg_cu_read_assignment(c);
  c->here = place;
  return value;
}

static ir_node *pass_object(ir_compiler *c, ir_node *object, const ir_type *self) {
  ir_node *part = dlg_cu_part_of(c, object, self->record);
  return dlg_cu_coerce(c, dlg_ir_address(c, part), dlg_ir_pointer(c, self));
}

/* The library makes a small float of a double in a way that needs doubles. A constant needs none.
 */
static ir_node *small_float_of_constant(ir_compiler *c, const cu_call *call, const ir_function *f) {
  if (!ir_is_in_library(c, f->at) ||
      !dlg_is_listed(f->name, "__half __double2half __nv_bfloat16 __double2bfloat16") ||
      call->args->given.count != 1 || call->args->given.items[0]->type->kind != IR_DOUBLE)
    return NULL;
  ir_node *value = dlg_cu_narrowed(c, dlg_cu_value(c, call->args->given.items[0]), CU_TO_ODD);
  if (!value) return NULL;
  return dlg_cu_call_library(c, strstr(f->name, "half") ? "__float2half" : "__float2bfloat16",
                             dlg_cu_arguments(c, call->name->at, value, NULL));
}

void dlg_cu_aim_call(ir_compiler *c, ir_node *call, ir_function *f) {
  call->call.function = f;
  if (!f->cuda->built_in) return;
  *call = *dlg_ir_built_in(c, call->at, ir_which(f->cuda->built_in), call->type, call->call.args);
}

ir_node *dlg_cu_invoke(ir_compiler *c, const cu_call *call, ir_function *f) {
  const dlg_token *at = call->name->at;
  if (f->cuda->is_deleted) ir_error(c, at, "'%s' is deleted", f->name);
  if (f->cuda->declaration->flags & CU_IS_KERNEL)
    ir_refuse(c, at, "calling a kernel from a kernel");
  if (f->cuda->is_variadic) return dlg_cu_printf(c, call->args);
  ir_node *small = small_float_of_constant(c, call, f);
  if (small) return small;
  const ir_type *result = f->result;
  if (result->is_dependent) {
    const ir_function *defined = dlg_cu_definition(c, f);
    if (defined) result = defined->result;
    if (result->is_dependent) ir_error(c, at, "the result of '%s' is not known yet", f->name);
  }
  if (result->kind == IR_RECORD) dlg_cu_complete(c, at, result);
  bool is_reference = result->kind == IR_REFERENCE;
  ir_node *node =
      dlg_ir_call(c, at, f, is_reference ? dlg_ir_pointer(c, result->of) : result->bare);
  if (f->is_method) dlg_ir_append(c, node, pass_object(c, object_of(call), f->self->type->of));
  for (size_t i = f->is_method, k = skipped(call, f->is_method); i < f->params.count; i++, k++) {
    const ir_variable *param = f->params.items[i];
    ir_node *arg =
        k < call->args->given.count ? call->args->given.items[k] : read_default(c, f, param);
    arg = dlg_cu_convert(c, arg, param->type);
    if (dlg_cu_needs_destruction(param->type)) arg = dlg_ir_address_of_copy(c, arg);
    dlg_ir_append(c, node, arg);
  }
  dlg_cu_aim_call(c, node, f);
  return is_reference ? dlg_cu_referent(c, node, result) : dlg_parse_fold(c, node);
}

ir_node *dlg_cu_call_named(ir_compiler *c, const cu_call *call) {
  resolution r = {.call = call};
  ir_function *f = resolve(c, &r);
  if (f) return dlg_cu_invoke(c, call, f);
  const cu_name *name = call->name;
  const char *text = name->spelling->text;
  if (!name->symbols.count) dlg_cu_undeclared(c, name);
  const cu_symbol *first = name->symbols.items[0];
  if (strcmp(text, CU_CONSTRUCTOR) == 0) text = first->at->symbol->text;
  const char *types = type_names(c, call->args);
  if (ir_is_in_library(c, first->at)) ir_refuse(c, name->at, "the call %s(%s)", text, types);
  dlg_ir_fail(c, IR_MISMATCH, name->at, "no %sfunction fits the call %s(%s)",
              r.has_host_function ? "__device__ " : "", text, types);
}

cu_name *dlg_cu_member_name(ir_compiler *c, const dlg_token *at, const ir_type *type,
                            const char *text) {
  cu_name *name = dlg_ir_alloc(c, sizeof *name);
  *name = (cu_name){.at = at, .spelling = dlg_ir_spelling(c, text)};
  if (type->kind != IR_RECORD) return name;
  name->qualifier = dlg_cu_complete(c, at, type)->record->cuda->scope;
  /* Constructors are not inherited. */
  bool is_own = dlg_cu_own_symbol(c, name->qualifier, name->spelling);
  if (is_own || (strcmp(text, CU_CONSTRUCTOR) != 0 && strcmp(text, "operator=") != 0))
    dlg_cu_find_in(c, name->qualifier, name->spelling, &name->symbols);
  return name;
}

ir_node *dlg_cu_overloaded(ir_compiler *c, const dlg_token *at, const char *op, ir_node *args) {
  bool has_class = false;
  bool has_enum = false;
  for (size_t i = 0; i < args->given.count; i++) {
    has_class |= args->given.items[i]->type->kind == IR_RECORD;
    has_enum |= args->given.items[i]->type->kind == IR_ENUM;
  }
  if (!has_class && !has_enum) return NULL;
  cu_name *name =
      dlg_cu_member_name(c, at, args->given.items[0]->type, dlg_ir_format(c, "operator%s", op));
  ir_list others = {0};
  if (!dlg_is_listed(op, "= [ ( ->")) {
    dlg_cu_find(c, name->spelling, &others);
    dlg_cu_find_by_arguments(c, name->spelling, args, &others);
  }
  for (size_t i = 0; i < others.count; i++) {
    const cu_symbol *symbol = others.items[i];
    if (symbol->kind == CU_NAMES_FUNCTION && !symbol->declaration->home->record)
      dlg_ir_push(c, &name->symbols, symbol);
  }
  cu_call call = {.name = name, .args = args, .is_operator = true, .is_implicit = !has_class};
  ir_function *f = dlg_cu_resolve(c, &call);
  /* One that is reached only by converting every operand loses to the language's own. */
  bool is_meant = f && f->is_method;
  for (size_t i = 0; f && i < args->given.count; i++) {
    const ir_type *type = dlg_ir_referred(((ir_variable *)f->params.items[i])->type);
    const ir_type *given = args->given.items[i]->type;
    is_meant |=
        type->record && (type->record == given->record || dlg_cu_derives_from(c, given, type));
  }
  bool has_rival = false;
  for (size_t i = 0; f && i < args->given.count; i++)
    has_rival |=
        dlg_cu_member_name(c, at, args->given.items[i]->type, CU_CONVERSION)->symbols.count > 0;
  return is_meant || (f && has_class && !has_rival) ? dlg_cu_invoke(c, &call, f) : NULL;
}

ir_node *dlg_cu_call_library(ir_compiler *c, const char *name, ir_node *args) {
  cu_name found = {.at = args->at, .spelling = dlg_ir_spelling(c, name)};
  for (cu_symbol *s = dlg_cu_own_symbol(c, c->cuda->global, found.spelling); s; s = s->older)
    if (ir_is_in_library(c, s->at)) dlg_ir_push(c, &found.symbols, s);
  return dlg_cu_call_named(c, &(cu_call){.name = &found, .args = args});
}
