/* The declarations of a namespace or a class. Each is first outlined by its brackets alone, so that
 * one that cannot be read costs only the names that it declares. */
#include "lang/cuda/parser.h"

static bool takes_brackets(const dlg_token *token) {
  int word = token->symbol->word;
  return word == CU_WORD_ATTRIBUTE || word == CU_WORD_TYPEOF;
}

static bool is_last(const dlg_token *token) {
  return token->kind == DLG_TOKEN_END || dlg_is(token, "}") || dlg_is(token, ";");
}

static bool opens_parameters(const dlg_token *token) {
  const dlg_token *first = token + 1;
  return dlg_is(token, "(") && (first->kind == DLG_TOKEN_NAME || dlg_is(first, ")") ||
                                dlg_is(first, "::") || dlg_is(first, "...") || dlg_is(first, "["));
}

/* Steps over one piece of what comes before a function's parameters, or a variable's value. */
static const dlg_token *outline_head(ir_compiler *c, cu_declaration *d, const dlg_token *at) {
  d->flags |= dlg_cu_flag_of(at);
  if (takes_brackets(at) && dlg_is(at + 1, "(")) return dlg_cu_after(c, at + 1);
  bool is_operator = dlg_is(at, "operator");
  if (!is_operator && !dlg_is_identifier(at)) return dlg_cu_after(c, at);
  d->name = at;
  if (!d->qualified || !dlg_is(at - 1 - dlg_is(at - 1, "~"), "::")) d->qualified = at;
  const dlg_token *next = at + 1;
  if (is_operator) {
    for (next = dlg_cu_after(c, next); !dlg_is(next, "(") && !is_last(next);)
      next = dlg_cu_after(c, next);
  } else if (dlg_is(next, "<")) {
    const dlg_token *after = dlg_cu_after_angles(c, next);
    if (after) next = after;
  }
  if (opens_parameters(next) && !(d->flags & CU_IS_TYPEDEF)) d->open = next;
  return next;
}

static cu_declaration *outline(ir_compiler *c) {
  cu_declaration *d = dlg_ir_alloc(c, sizeof *d);
  const dlg_token *at = c->here.at;
  d->scope = d->home = c->here.scope;
  while (dlg_is(at, "template") && dlg_is(at + 1, "<") && dlg_cu_after_angles(c, at + 1)) {
    d->outer_header = d->header;
    d->is_out_of_line = d->header;
    d->header = at + 1;
    at = dlg_cu_after_angles(c, at + 1);
  }
  d->start = at;
  while (!is_last(at) && !d->open && !dlg_is(at, "=") && !dlg_is(at, "{") && !dlg_is(at, ":"))
    at = outline_head(c, d, at);
  bool has_value = false;
  bool has_initializers = false;
  for (; !is_last(at); at = dlg_cu_after(c, at)) {
    has_value |= dlg_is(at, "=");
    has_initializers |= dlg_is(at, ":");
    if (!dlg_is(at, "{") || has_value) continue;
    d->has_body = true;
    bool follows_name = dlg_is_identifier(at - 1) || dlg_is(at - 1, ">");
    if (d->open && !(has_initializers && follows_name) && !dlg_is(dlg_cu_after(c, at), "catch"))
      break;
  }
  d->end = dlg_is(at, "}") ? at : dlg_cu_after(c, at);
  return d;
}

/* ---- Functions and templates ---- */

static bool is_destructor(const cu_declaration *d) {
  return d->name > d->start && dlg_is(d->name - 1, "~");
}

/* Whether a function is `= default`, `= delete` or `{}`, with nothing between. */
static bool does_nothing(ir_compiler *c, const cu_declaration *d) {
  const dlg_token *rest = dlg_cu_after(c, d->open);
  if (dlg_is(rest, "noexcept")) rest++;
  return dlg_is(rest, "=") || (dlg_is(rest, "{") && dlg_is(rest + 1, "}"));
}

static bool names_own_class(ir_compiler *c, const cu_declaration *d, const dlg_token *at) {
  ir_list found = {0};
  dlg_cu_find(c, at->symbol, &found);
  const cu_symbol *symbol = found.count ? found.items[0] : NULL;
  return symbol && symbol->kind == CU_NAMES_TYPE && symbol->type->record == d->home->record &&
         !dlg_is(at + 1, "::");
}

static bool takes_one_argument(ir_compiler *c, const cu_declaration *d) {
  const dlg_token *end = dlg_cu_item_end(c, d->open + 1);
  if (!dlg_is(end, ",")) return true;
  for (const dlg_token *at = end, *next = dlg_cu_item_end(c, end + 1); at < next; at++)
    if (dlg_is(at, "=")) return true;
  return false;
}

static void read_parameter_type(ir_compiler *c, void *data) {
  *(const ir_type **)data = dlg_cu_read_parameter(c)->type;
}

static bool copies(ir_compiler *c, const cu_declaration *d) {
  bool may_copy = false;
  for (const dlg_token *at = d->open + 1, *end = dlg_cu_item_end(c, at); at < end; at++)
    may_copy |= dlg_is_identifier(at) && names_own_class(c, d, at);
  if (d->header || !may_copy || !takes_one_argument(c, d)) return false;
  ir_place place = dlg_cu_go(c, d->open + 1, dlg_cu_new_scope(c, d->scope));
  const ir_type *type = NULL;
  dlg_ir_try(c, read_parameter_type, (void *)&type);
  c->here = place;
  return type && type->kind == IR_REFERENCE && type->of->record == d->home->record;
}

/* Whether this constructor does something for an object that is declared with no arguments. */
static bool constructs_by_default(ir_compiler *c, const cu_declaration *d) {
  const dlg_token *at = d->open + 1;
  if (dlg_is(at + dlg_is(at, "void"), ")")) return !does_nothing(c, d);
  const dlg_token *end = dlg_cu_item_end(c, at);
  while (at < end && !dlg_is(at, "="))
    at = dlg_cu_after(c, at);
  return at < end;
}

/* `template <class T> S(T &)` is a better copy constructor than the class's own. */
static bool takes_any_reference(ir_compiler *c, const cu_declaration *d) {
  const dlg_token *first = d->open + 1;
  return d->header && dlg_is_identifier(first) && dlg_is_listed(first[1].symbol->text, "& &&") &&
         takes_one_argument(c, d);
}

static bool is_defaulted(const cu_declaration *d) {
  return dlg_is(d->end - 2, "default");
}

/* These note what a member means for its class, and return whether it can be called. */
static bool admit_destructor(ir_compiler *c, const cu_declaration *d, cu_record *own,
                             bool is_on_device) {
  own->may_copy_itself |= !is_defaulted(d);
  own->lacks_implicit_move = true;
  if (!is_on_device || does_nothing(c, d)) return false;
  return c->cuda->has_destructors = own->has_destructor = own->needs_destruction = true;
}

static bool admit_assignment(ir_compiler *c, const cu_declaration *d, cu_record *own,
                             bool is_on_device) {
  bool takes_own_class = false;
  for (const dlg_token *at = d->open; !dlg_is(at, ")"); at++)
    takes_own_class |= names_own_class(c, d, at);
  own->may_copy_itself |= !is_defaulted(d);
  own->lacks_implicit_move |= takes_own_class && !d->header;
  own->assigns_itself |= takes_own_class && !is_defaulted(d) && is_on_device;
  return !is_defaulted(d);
}

static bool admit_constructor(ir_compiler *c, cu_declaration *d, cu_record *own,
                              bool is_on_device) {
  if (is_on_device && takes_any_reference(c, d))
    ir_refuse(c, d->name, "a constructor template that may copy");
  d->flags |= is_defaulted(d) ? CU_IS_DEVICE : 0;
  d->is_copier = copies(c, d);
  if (!d->is_copier) {
    own->has_constructors |= !is_defaulted(d);
    own->needs_construction |= is_on_device && constructs_by_default(c, d);
    return true;
  }
  bool has_body = is_on_device && !is_defaulted(d) && !dlg_is(d->end - 2, "delete");
  if (has_body && (d->flags & CU_IS_EXPLICIT))
    ir_refuse(c, d->name, "an explicit copy constructor");
  own->declares_copier = true;
  own->may_copy_itself |= !is_defaulted(d);
  own->needs_copier |= has_body;
  own->has_constructors |= has_body;
  return true;
}

static bool admit_member(ir_compiler *c, cu_declaration *d, ir_record *record) {
  bool is_on_device = (d->flags & (CU_IS_DEVICE | CU_IS_CONSTEXPR)) || c->cuda->is_all_device ||
                      ir_is_in_library(c, d->name);
  bool is_special = d->name->symbol == record->at->symbol || dlg_is(d->name + 1, "=");
  const ir_failure *doubt = is_special && !is_on_device ? dlg_cu_doubt_about_head(c, d) : NULL;
  if (doubt) dlg_ir_throw(c, doubt);
  if (d->flags & CU_IS_VIRTUAL) ir_refuse(c, d->name, "a virtual function");
  if (is_destructor(d)) return admit_destructor(c, d, record->cuda, is_on_device);
  if (dlg_is(d->name + 1, "=")) return admit_assignment(c, d, record->cuda, is_on_device);
  return is_special ? admit_constructor(c, d, record->cuda, is_on_device) : !is_defaulted(d);
}

/* For `A::f`, finds A. Returns false if that is a template, which then keeps the declaration. */
static bool find_home(ir_compiler *c, cu_declaration *d) {
  bool has_two_headers = d->is_out_of_line;
  cu_scope *scope = NULL;
  d->is_out_of_line = true;
  for (c->here.at = d->qualified; c->here.at < d->name - is_destructor(d);
       dlg_parse_expect(c, "::")) {
    cu_name name = {.at = dlg_parse_expect_identifier(c), .qualifier = scope};
    name.spelling = name.at->symbol;
    if (scope)
      dlg_cu_find_in(c, scope, name.spelling, &name.symbols);
    else
      dlg_cu_find(c, name.spelling, &name.symbols);
    name.symbol = name.symbols.count ? name.symbols.items[0] : NULL;
    if (name.symbol && name.symbol->kind == CU_NAMES_TEMPLATE) {
      /* Of two headers the first is the class's, and only `template <>` names one instance. */
      if (has_two_headers ? !dlg_is(d->header - 3, "<") : dlg_cu_is_template(d)) {
        dlg_ir_push(c, &name.symbol->declaration->outside_members, d);
        return false;
      }
      name.arguments = dlg_cu_read_template_arguments(c);
      name.symbol = dlg_cu_instance(c, name.symbol->declaration, &name);
      if (!has_two_headers) d->header = NULL;
      has_two_headers = false;
    }
    scope = dlg_cu_scope_named(c, &name);
  }
  d->home = d->scope = scope;
  return scope;
}

static void declare_function(ir_compiler *c, cu_declaration *d) {
  ir_record *record = d->home->record;
  bool is_qualified = d->qualified != d->name;
  c->cuda->overloads_comma |= dlg_is(d->name + 1, ",");
  d->spelling = dlg_is(d->name, "operator") ? dlg_cu_operator_name(c, d->name) : d->name->symbol;
  if (is_qualified ? d->qualified->symbol == d->spelling || d->name[-2].symbol == d->spelling
                   : record && record->at->symbol == d->spelling)
    d->spelling = dlg_ir_spelling(c, CU_CONSTRUCTOR);
  if (is_destructor(d)) d->spelling = dlg_ir_spelling(c, CU_DESTRUCTOR);
  if (d->flags & CU_IS_FRIEND) {
    if (!d->has_body) return;
    d->home = dlg_cu_namespace_of(d->scope);
  } else if (record && !admit_member(c, d, record)) {
    return;
  }
  if (is_qualified && !find_home(c, d)) return;
  /* A friend of an instance is there for code that came before the instance. */
  dlg_cu_bind(c, d->home, d->spelling, CU_NAMES_FUNCTION, d->name, d);
  if ((d->flags & CU_IS_KERNEL) && d->has_body && !d->header) dlg_ir_push(c, &c->cuda->kernels, d);
}

/* `template <> const int A<int>::x = 2;` must not leave the value that the template gave. */
static void check_static_member(ir_compiler *c, cu_declaration *d) {
  if (!dlg_cu_is_specialization(d) || !find_home(c, d)) return;
  const cu_symbol *member = dlg_cu_own_symbol(c, d->home, d->name->symbol);
  if (member && member->kind == CU_NAMES_VARIABLE && member->variable->initial)
    ir_refuse(c, d->name, "specialising a static member that has a value");
}

static void declare_template(ir_compiler *c, cu_declaration *d) {
  if (!d->name || (d->flags & CU_IS_FRIEND)) return;
  if (dlg_is(d->name, "final")) d->name = d->qualified = d->name - 1;
  const dlg_token *name = d->name;
  ir_list found = {0};
  c->here.at = d->end;
  cu_scope *home = d->home;
  if (d->qualified != name) {
    bool is_record = d->start->symbol->word == CU_WORD_RECORD;
    if (!is_record) check_static_member(c, d);
    if (!is_record || !find_home(c, d)) return;
    home = d->home;
    d->scope = c->here.scope;
  }
  dlg_cu_find_in(c, home, name->symbol, &found);
  const cu_symbol *older = found.count ? found.items[0] : NULL;
  cu_declaration *primary = older && older->kind == CU_NAMES_TEMPLATE ? older->declaration : NULL;
  if (dlg_is(name + 1, "<")) {
    if (primary) dlg_ir_push(c, &primary->specializations, d);
  } else if (primary && older == dlg_cu_own_symbol(c, home, name->symbol) &&
             !ir_is_in_library(c, older->at)) {
    if (d->has_body) primary->definition = d;
  } else {
    dlg_cu_bind(c, home, name->symbol, CU_NAMES_TEMPLATE, name, d);
  }
}

/* ---- Namespaces and using ---- */

static void read_using(ir_compiler *c) {
  cu_scope *scope = c->here.scope;
  if (dlg_parse_accept(c, "namespace")) {
    dlg_ir_push(c, &scope->used, dlg_cu_scope_named(c, dlg_cu_read_name(c, NULL)));
  } else if (dlg_is(c->here.at + 1, "=")) {
    const dlg_token *name = dlg_parse_expect_identifier(c);
    dlg_parse_take(c);
    dlg_cu_bind(c, scope, name->symbol, CU_NAMES_TYPE, name, dlg_cu_read_type(c));
  } else {
    dlg_parse_accept(c, "typename");
    const cu_name *name = dlg_cu_read_name(c, NULL);
    if (!name->symbol) dlg_cu_undeclared(c, name);
    if (scope->record && name->qualifier && name->qualifier->record &&
        name->qualifier->record->at->symbol == name->spelling)
      ir_refuse(c, name->at, "inheriting constructors");
    for (size_t i = name->symbols.count; i-- > 0;) {
      const cu_symbol *symbol = name->symbols.items[i];
      dlg_cu_bind(c, scope, name->spelling, symbol->kind, name->at, symbol->any);
    }
  }
}

bool dlg_cu_read_special_declaration(ir_compiler *c) {
  const dlg_token *at = c->here.at;
  if (dlg_parse_accept(c, "using")) {
    read_using(c);
  } else if (dlg_parse_accept(c, "namespace")) {
    const dlg_token *name = dlg_parse_expect_identifier(c);
    dlg_parse_expect(c, "=");
    dlg_cu_bind(c, c->here.scope, name->symbol, CU_NAMES_NAMESPACE, name,
                dlg_cu_scope_named(c, dlg_cu_read_name(c, NULL)));
  } else if (dlg_parse_accept(c, "static_assert")) {
    const dlg_token *end = dlg_cu_after(c, dlg_parse_expect(c, "("));
    ir_node *holds = dlg_parse_fold_whole(c, dlg_cu_condition(c, dlg_cu_read_assignment(c)));
    if (ir_is_integer_of(holds, 0))
      dlg_ir_fail(c, IR_FALSE_ASSERTION, at, "static assertion failed%s%s",
                  dlg_parse_sees(c, ",") ? ": " : "",
                  dlg_parse_sees(c, ",") ? c->here.at[1].symbol->text : "");
    c->here.at = end;
  } else {
    return false;
  }
  dlg_parse_expect(c, ";");
  return true;
}

static cu_scope *enter_namespace(ir_compiler *c, cu_scope *outer, const dlg_token *name) {
  const cu_symbol *known = dlg_cu_own_symbol(c, outer, name->symbol);
  if (known && known->kind == CU_NAMES_NAMESPACE) return known->scope;
  cu_scope *scope = dlg_cu_new_scope(c, outer);
  scope->prefix = dlg_ir_format(c, "%s%s::", outer->prefix, name->symbol->text);
  scope->is_built_in = ir_is_in_library(c, name);
  dlg_cu_bind(c, outer, name->symbol, CU_NAMES_NAMESPACE, name, scope);
  return scope;
}

/* A namespace or `extern "C" {`. An unnamed namespace is no scope of its own. */
static bool read_group(ir_compiler *c) {
  cu_scope *outer = c->here.scope;
  const dlg_token *at = c->here.at;
  bool is_inline = dlg_is(at, "inline");
  at += is_inline;
  bool is_linkage = dlg_is(at, "extern") && at[1].kind == DLG_TOKEN_STRING;
  if (!outer->prefix || (!is_linkage && !dlg_is(at, "namespace"))) return false;
  const dlg_token *open = at + 1 + is_linkage;
  while (!is_linkage && (dlg_is_identifier(open) || dlg_is(open, "::")))
    open++;
  if (!dlg_is(open, "{")) return false;
  for (; at < open; at++)
    if (dlg_is_identifier(at)) c->here.scope = enter_namespace(c, c->here.scope, at);
  if (is_inline && c->here.scope != outer) dlg_ir_push(c, &outer->used, c->here.scope);
  c->here.at = open + 1;
  dlg_cu_read_declarations(c);
  c->here.at++;
  c->here.scope = outer;
  return true;
}

/* ---- One declaration ---- */

/* One of anything but a kernel changes nothing, since an instance is made where it is needed. */
static void note_instantiation(ir_compiler *c, cu_declaration *d) {
  if (!dlg_is(d->start, "template") || !(d->flags & CU_IS_KERNEL) || !d->open || d->has_body)
    return;
  d->start++;
  d->spelling = d->name->symbol;
  dlg_ir_push(c, &c->cuda->instantiations, d);
}

static void read_outlined(ir_compiler *c, void *data) {
  cu_declaration *d = data;
  bool is_instantiation = dlg_is(d->start + dlg_is(d->start, "extern"), "template");
  if (is_instantiation) note_instantiation(c, d);
  if (is_instantiation || (!d->header && dlg_cu_read_special_declaration(c))) return;
  if (d->open)
    declare_function(c, d);
  else if (d->header)
    declare_template(c, d);
  else if (!(d->flags & CU_IS_FRIEND))
    dlg_cu_read_simple_declaration(c, NULL);
}

/* Whatever looks like a name that it declares now stands for its failure. */
static void spoil_names(ir_compiler *c, const cu_declaration *d, const ir_failure *failure) {
  bool is_enum = false;
  for (const dlg_token *at = d->start; at < d->end;) {
    const dlg_token *next = at + 1;
    is_enum |= dlg_is(at, "enum");
    bool is_declared = dlg_is_identifier(at) &&
                       (next->symbol->word == CU_WORD_ATTRIBUTE ||
                        dlg_is_one_of(next->symbol->text[0], ";,=[({})")) &&
                       !(dlg_is(next, "(") && dlg_is(next + 1, "*")) &&
                       (dlg_is(d->start, "using") || !dlg_is(at - 1, "::"));
    const cu_symbol *own = is_declared ? dlg_cu_own_symbol(c, d->scope, at->symbol) : NULL;
    bool is_read = own && own->at == at && own->kind != CU_NAMES_VALUE && !is_enum;
    if (is_declared && !is_read && !dlg_is(at - 1, "namespace"))
      dlg_cu_bind(c, d->scope, at->symbol, CU_NAMES_FAILURE, at, failure);
    bool enters = (is_enum && dlg_is(at, "{")) || (dlg_is(at, "(") && dlg_is(next, "*"));
    at = dlg_is(at, "=") ? dlg_cu_item_end(c, at) : enters ? next : dlg_cu_after(c, at);
  }
}

/* `template <> int A<T>::f() {}` may be for any instance of A, if we cannot tell what T is. */
static void doubt_template(ir_compiler *c, const cu_declaration *d, const ir_failure *doubt) {
  const cu_scope *scope = d->scope;
  for (const dlg_token *at = d->qualified; at && at < d->name; at++) {
    if (dlg_is(at, "<")) return;
    const cu_symbol *symbol = dlg_cu_own_symbol(c, scope, at->symbol);
    if (symbol && symbol->kind == CU_NAMES_NAMESPACE) scope = symbol->scope;
    if (symbol && symbol->kind == CU_NAMES_TEMPLATE) symbol->declaration->doubt = doubt;
  }
}

static void give_up(ir_compiler *c, const cu_declaration *d, const ir_failure *failure) {
  ir_record *record = d->scope->record;
  bool is_assertion = dlg_is(d->start, "static_assert");
  bool is_false = is_assertion && failure->blame == IR_FALSE_ASSERTION;
  if (record) {
    bool shapes_it = is_assertion ? is_false
                                  : !(d->flags & (CU_IS_STATIC | CU_IS_TYPEDEF | CU_IS_FRIEND)) &&
                                        !(dlg_is(d->start, "using") && dlg_is(d->start + 2, "="));
    if (shapes_it && !record->failure) record->failure = failure;
  } else {
    /* A kernel must not vanish into a neighbour that lacks its semicolon. */
    for (const dlg_token *at = d->start; at < d->end; at = dlg_cu_after(c, at))
      if (is_false || (dlg_is(at, "__global__") && !d->open)) dlg_ir_abandon(c, failure);
  }
  if (failure->is_doubt && d->header) doubt_template(c, d, failure);
  if (!d->open) spoil_names(c, d, failure);
}

void dlg_cu_read_declarations(ir_compiler *c) {
  dlg_ir_descend(c);
  while (dlg_cu_pass_gaps(c), !dlg_parse_sees(c, "}") && c->here.at->kind != DLG_TOKEN_END) {
    const dlg_token *at = c->here.at;
    c->here.at += dlg_is(at, ";");
    if (dlg_is(at, ";") || read_group(c)) continue;
    if (dlg_is(at + 1, ":") && dlg_is_listed(at->symbol->text, "public private protected")) {
      c->here.at += 2;
      continue;
    }
    cu_declaration *d = outline(c);
    const ir_failure *failure = dlg_ir_try(c, read_outlined, d);
    if (failure) give_up(c, d, failure);
    c->here.at = d->end;
  }
  dlg_ir_ascend(c);
}
