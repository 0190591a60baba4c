#include "outline.h"

#include "texts.h"

#include <ctype.h>
#include <string.h>

enum { MOST_NESTING = 256 };

typedef struct reader {
  outline *o;
  token_list *list;
  declaration **last;
  size_t depth, unnamed_capacity;
} reader;

/* One declaration, while it is read. */
typedef struct progress {
  declaration *d;
  size_t at, candidate, name_capacity;
  bool is_in_value; /* after a declarator's = */
} progress;

static void read_declarations(reader *r, size_t at, size_t end, const char *scope,
                              const declaration *owner);

static token *token_at(const reader *r, size_t at) {
  return &r->list->items[at < r->list->end ? at : r->list->end];
}

static unsigned flag_of(const token *t) {
  static const char *const WORDS[] = {
      "__global__",      "__device__", "__host__", "__constant__", "__managed__", "__shared__",
      "const __const__", "constexpr",  "static",   "extern",       "typedef",     "virtual",
      "friend",          NULL};
  for (unsigned i = 0; WORDS[i]; i++)
    if (is(t, WORDS[i])) return 1U << i;
  return 0;
}

static size_t past_attribute(const reader *r, size_t at) {
  const token *t = token_at(r, at);
  if (is(t, "[") && is(t + 1, "[")) return step(r->list, at);
  bool has_operand =
      is(t, "__attribute__ __launch_bounds__ __align__ __builtin_align__ __maxnreg__ "
            "alignas asm __asm__ decltype typeof __typeof__ noexcept throw");
  return has_operand && is(t + 1, "(") ? step(r->list, at + 1) : at;
}

void add_declarer(word *name, declaration *d) {
  declarer *added = scrap(sizeof *added);
  *added = (declarer){d, name->declarers};
  name->declarers = added;
}

static void declare(declaration *d, word *name) {
  if (!d->owner) add_declarer(name, d);
}

static void add_name(const reader *r, progress *p, size_t at) {
  declaration *d = p->d;
  p->candidate = 0;
  if (!at) return;
  d->names = grow(d->names, d->name_count, &p->name_capacity, sizeof *d->names);
  d->names[d->name_count++] = at;
  declare(d, token_at(r, at)->word);
}

/* ---- Classes and enumerations ---- */

static void read_enumerators(const reader *r, declaration *d, size_t open) {
  for (size_t at = open + 1; at < token_at(r, open)->partner; at = step(r->list, at))
    if (is(token_at(r, at - 1), "{ ,")) declare(d, token_at(r, at)->word);
}

/* From the end of its name. */
static void read_type_body(reader *r, progress *p, bool is_enum) {
  declaration *d = p->d;
  d->has_bases = is(token_at(r, p->at), ":");
  for (; p->at < r->list->end && !is(token_at(r, p->at), "{ ;"); p->at = step(r->list, p->at))
    token_at(r, p->at)->word->is_base = true;
  size_t open = p->at;
  if (!is(token_at(r, open), "{")) return;
  p->at = step(r->list, d->type_brace = open);
  while (is(token_at(r, p->at), "__attribute__ __align__ __builtin_align__"))
    p->at = step(r->list, p->at + 1);
  d->type_end = p->at;
  if (is_enum)
    read_enumerators(r, d, open);
  else
    read_declarations(r, open + 1, token_at(r, open)->partner, d->scope, d);
}

/* From its keyword. One that is only named, as in `struct A *p`, declares nothing. */
static void read_type(reader *r, progress *p) {
  bool is_enum = is(token_at(r, p->at), "enum");
  size_t keyword = p->at + is(token_at(r, p->at + 1), "class struct"), at = keyword + 1, name = 0;
  for (size_t next;; at = next) {
    const token *t = token_at(r, at);
    if ((next = past_attribute(r, at)) != at) continue;
    if (is(t, "<") && (next = past_angles(r->list, at))) continue;
    bool is_name = t->word->is_name && (!name || is(t - 1, "::"));
    if (!is_name && !is(t, ":: final")) break;
    if (is_name) name = at;
    next = at + 1;
  }
  p->at = at;
  if (!is(token_at(r, at), "{ : ;")) return;
  p->d->kind = TYPES;
  p->d->name = name;
  p->d->type_keyword = keyword;
  if (name) declare(p->d, token_at(r, name)->word);
  if (name) token_at(r, name)->word->is_class = true;
  read_type_body(r, p, is_enum);
}

/* ---- Functions ---- */

/* From its parameters to its end. Among a constructor's initialisers, a brace may follow a name. */
static void read_function(const reader *r, progress *p, size_t name, size_t end) {
  declaration *d = p->d;
  d->kind = FUNCTION;
  d->name = name;
  d->params = p->at;
  bool has_initializers = false;
  for (; p->at < end && !is(token_at(r, p->at), ";") && !d->body; p->at = step(r->list, p->at)) {
    const token *t = token_at(r, p->at);
    has_initializers |= is(t, ":");
    if (is(t, "default delete") || (is(t, "->") && token_at(r, name)->word->is_class))
      d->flags |= IS_DEFAULTED;
    if (is(t, "{") && !(has_initializers && (t[-1].word->is_name || is(t - 1, ">"))))
      d->body = p->at;
  }
  word *owner = class_of(r->o, d);
  declare(d, owner ? owner : token_at(r, name)->word);
}

static void read_operator(const reader *r, progress *p, size_t end) {
  size_t name = p->at++;
  if (is(token_at(r, p->at), "(")) p->at = step(r->list, p->at);
  while (p->at < end && !is(token_at(r, p->at), "( ;"))
    p->at++;
  read_function(r, p, name, end);
}

/* Parameters, a declarator as in `(*f)(int)`, or a variable's first value. */
static void read_parentheses(const reader *r, progress *p, size_t end) {
  const token *inside = token_at(r, p->at + 1);
  if (is(inside, "* &")) {
    while (is(inside, "* & const volatile __restrict__"))
      inside++;
    add_name(r, p, (size_t)(inside - r->list->items));
    p->is_in_value = true;
  } else if (p->d->flags & IS_TYPEDEF || isdigit((unsigned char)*inside->word->text) ||
             is(inside, "-") || *inside->word->text == '"') {
    add_name(r, p, p->candidate);
  } else if (p->candidate) {
    read_function(r, p, p->candidate, end);
    return;
  }
  p->at = step(r->list, p->at);
}

/* ---- Any declaration ---- */

static void read_template_header(const reader *r, progress *p) {
  size_t end = is(token_at(r, p->at + 1), "<") ? past_angles(r->list, p->at + 1) : 0;
  if (end) {
    p->d->header = p->at;
    p->d->header_end = end;
  } else if (!is(token_at(r, p->at - 1), "::")) {
    p->d->flags |= IS_INSTANTIATION;
  }
  p->at = end ? end : p->at + 1;
}

static void read_plain_token(const reader *r, progress *p) {
  const token *t = token_at(r, p->at);
  if (!p->is_in_value) p->d->flags |= flag_of(t);
  if (is(t, "= , [ {")) add_name(r, p, p->candidate);
  if (is(t, "= ,")) p->is_in_value = is(t, "=");
  if (t->word->is_name && !p->is_in_value) p->candidate = p->at;
  p->at = step(r->list, p->at);
}

static void read_part(reader *r, progress *p, size_t end) {
  const token *t = token_at(r, p->at);
  size_t next = past_attribute(r, p->at);
  if (next != p->at || (is(t, "<") && t[-1].word->is_name && (next = past_angles(r->list, p->at))))
    p->at = next;
  else if (p->is_in_value || !is(t, "template struct class union enum operator ("))
    read_plain_token(r, p);
  else if (is(t, "template"))
    read_template_header(r, p);
  else if (is(t, "operator"))
    read_operator(r, p, end);
  else if (is(t, "("))
    read_parentheses(r, p, end);
  else
    read_type(r, p);
}

static void classify(reader *r, declaration *d) {
  const token *first = token_at(r, d->header ? d->header_end : d->first);
  if (is(first, "static_assert _Static_assert"))
    d->kind = ASSERTION;
  else if (is(first, "using") && is(first + 1, "namespace"))
    d->kind = USING_NAMESPACE;
  else if (d->flags & IS_TYPEDEF || is(first, "using namespace"))
    d->kind = TYPES;
  else if (d->kind == TYPES && d->flags & (IS_DEVICE | IS_CONSTANT | IS_MANAGED))
    d->kind = VARIABLES;
  if (d->kind == FUNCTION) meet_namesakes(r->o, d);
}

static size_t read_declaration(reader *r, declaration *d, size_t end) {
  *r->last = d;
  r->last = &d->next;
  if (is_pragma(token_at(r, d->first))) {
    d->kind = PRAGMA;
    return d->end = d->first + 1;
  }
  progress p = {.d = d, .at = d->first};
  while (p.at < end && !is(token_at(r, p.at), ";") && !d->body)
    read_part(r, &p, end);
  if (d->kind != FUNCTION) add_name(r, &p, p.candidate);
  d->end = p.at + (p.at < end && !d->body);
  classify(r, d);
  return d->end;
}

/* ---- Scopes ---- */

/* The brace of `namespace name {` or `extern "C" {`, or 0. */
static size_t brace_of_enclosure(const reader *r, size_t at) {
  const token *t = token_at(r, at);
  if (is(t, "extern") && *t[1].word->text == '"') return is(t + 2, "{") ? at + 2 : 0;
  if (!is(t + is(t, "inline"), "namespace")) return 0;
  while (at < r->list->end && !is(token_at(r, at), "{ = ;"))
    at = step(r->list, at);
  return is(token_at(r, at), "{") ? at : 0;
}

static void read_enclosure(reader *r, size_t at, size_t brace, const char *scope) {
  outline *o = r->o;
  at += is(token_at(r, at), "inline");
  if (at + 1 == brace) {
    o->unnamed = grow(o->unnamed, o->unnamed_count, &r->unnamed_capacity, sizeof *o->unnamed);
    o->unnamed[o->unnamed_count++] = at;
  } else if (is(token_at(r, at), "namespace")) {
    scope = scrap_text("%s%s::", scope, excerpt(r->list, at + 1, brace));
    for (; at < brace; at++)
      token_at(r, at)->word->is_namespace = true;
  }
  read_declarations(r, brace + 1, token_at(r, brace)->partner, scope, NULL);
}

static void read_declarations(reader *r, size_t at, size_t end, const char *scope,
                              const declaration *owner) {
  if (++r->depth > MOST_NESTING)
    refuse_at(token_at(r, at), "classes and namespaces are nested more than %d deep", MOST_NESTING);
  while (at < end) {
    size_t brace = brace_of_enclosure(r, at);
    if (brace) {
      read_enclosure(r, at, brace, scope);
      at = step(r->list, brace);
    } else if (is(token_at(r, at), "; : public private protected")) {
      at++;
    } else {
      declaration *d = scrap(sizeof *d);
      *d = (declaration){.kind = VARIABLES, .first = at, .scope = scope, .owner = owner};
      at = read_declaration(r, d, end);
    }
  }
  r->depth--;
}

outline read_outline(char *preprocessed) {
  outline o = {.tokens = read_tokens(preprocessed)};
  reader r = {.o = &o, .list = &o.tokens, .last = &o.declarations};
  read_declarations(&r, 1, o.tokens.end, "", NULL);
  return o;
}

/* ---- Questions ---- */

/* The name before the `::` at `at`, which may have a template's arguments. */
static size_t qualifier_before(const token *tokens, size_t at) {
  size_t depth = 0;
  for (at--; at && (depth || is(&tokens[at], ">")); at--)
    depth = depth + is(&tokens[at], ">") - is(&tokens[at], "<");
  return tokens[at].word->is_name ? at : 0;
}

size_t start_of_name(const outline *o, const declaration *function) {
  const token *tokens = o->tokens.items;
  size_t at = function->name;
  while (is(&tokens[at - 1], "::") && qualifier_before(tokens, at - 1))
    at = qualifier_before(tokens, at - 1);
  return at;
}

word *class_of(const outline *o, const declaration *function) {
  const token *tokens = o->tokens.items;
  size_t before = function->name - 1 - is(&tokens[function->name - 1], "~");
  word *qualifier = tokens[is(&tokens[before], "::") ? qualifier_before(tokens, before) : 0].word;
  return qualifier->is_class ? qualifier : NULL;
}

bool is_specialization(const declaration *d) {
  return d->header && d->header_end == d->header + 3;
}

bool is_device_variable(const declaration *d) {
  return d->kind == VARIABLES && !d->owner && !(d->flags & IS_SHARED) &&
         d->flags & (IS_DEVICE | IS_CONSTANT | IS_MANAGED);
}
