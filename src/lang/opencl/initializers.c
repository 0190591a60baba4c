/* Initialisers. C++17 has no designators, so a list that uses them is put in order. */
#include "lang/opencl/parser.h"

#include "lang/pp/constant.h"

typedef struct item {
  size_t position; /* of the member that it initialises */
  size_t first, end;
} item;

typedef struct list {
  const cl_type *type;
  item *items;
  size_t count, extent;
  bool is_designated;
  bool is_adrift; /* braces were left out, and we no longer know which member comes next */
} list;

static bool is_aggregate(const cl_type *type) {
  return type->kind == CL_ARRAY || type->kind == CL_RECORD;
}

static bool is_text_for(const cl_parser *p, const cl_type *type, size_t ahead) {
  return type->kind == CL_ARRAY && type->of->kind == CL_NUMBER &&
         cl_peek(p, ahead)->kind == DLG_TOKEN_STRING;
}

/* C++ wants room for the NUL, and a plain char; so the bytes are listed. */
static void text_as_bytes(cl_parser *p, const cl_type *array) {
  size_t first = p->at;
  dlg_text bytes = {0};
  dlg_text out = {0};
  while (cl_peek(p, 0)->kind == DLG_TOKEN_STRING)
    dlg_string_value(&p->tokens[dlg_cl_take(p)], &bytes);
  for (size_t i = 0; i < bytes.length + array->is_unsized; i++)
    dlg_text_format(&out, "%d,", (signed char)dlg_text_get(&bytes)[i]);
  out.failed |= bytes.failed;
  dlg_text_release(&bytes);
  dlg_erase(p->edits, first, p->at);
  dlg_replace(p->edits, first, dlg_lang_keep(p->unit, &out));
}

/* Whether an item for `type` may go to a vector without our knowing. True sets all its bits. */
static bool may_be_vector(const cl_parser *p, const cl_type *type, const list *within) {
  const cl_type *element = dlg_cl_element(p, within->is_adrift ? within->type : type);
  return element->kind == CL_RECORD && element->members->holds_vector;
}

/* Returns whether the initialiser covers all of `type`, and not just its first part. */
static bool initialize(cl_parser *p, const cl_type *type, const list *within) {
  size_t first = p->at;
  if (is_text_for(p, type, 0)) {
    text_as_bytes(p, type);
    dlg_wrap(p->edits, first, p->at, "{", "}");
    return true;
  }
  if (cl_sees(p, "{")) {
    dlg_cl_initializer(p, type);
    return true;
  }
  const cl_type *given = dlg_cl_assignment(p).type;
  if (within && cl_is_made_of(given, "bool") && may_be_vector(p, type, within))
    dlg_cl_refuse(p, first, "a bool in a list that has vectors and leaves out inner braces");
  dlg_cl_convert(p, (cl_argument){given, first, p->at}, dlg_cl_element(p, type));
  return !is_aggregate(type) || (given->kind == CL_RECORD && given->members == type->members);
}

static const cl_member *designated_field(cl_parser *p, const cl_type *record) {
  size_t name = dlg_cl_expect_name(p);
  const dlg_token *token = &p->tokens[name];
  const cl_member *field =
      record->kind == CL_RECORD ? dlg_cl_find_field(p, record->members, token->symbol) : NULL;
  if (!field) dlg_lang_error(p->unit, token, "there is no field called '%s'", token->symbol->text);
  return field;
}

/* designator: ("." name | "[" index "]") "=" */
static size_t designator(cl_parser *p, const cl_type *type) {
  size_t first = p->at;
  size_t position = 0;
  if (dlg_cl_accept(p, ".")) {
    const cl_member *field = designated_field(p, type);
    if (field) position = field->position;
  } else {
    if (type->kind != CL_ARRAY) dlg_cl_unexpected(p, "an initialiser");
    dlg_cl_take(p);
    position = dlg_cl_known_size(p, "a designator");
    dlg_cl_expect(p, "]");
  }
  if (position == SIZE_MAX || cl_sees(p, ".") || cl_sees(p, "["))
    dlg_cl_refuse(p, first, "a designator that reaches into a member");
  dlg_cl_expect(p, "=");
  return cl_ok(p) ? position : 0;
}

static const cl_type *member_type(const list *l, size_t position) {
  const cl_type *type = l->type;
  if (type->kind == CL_ARRAY) return type->of;
  if (type->lanes) return cl_has_16_bit_elements(type) ? &dlg_cl_short : &dlg_cl_scalar;
  if (type->kind != CL_RECORD) return type;
  if (l->is_adrift || position >= type->members->count) return &dlg_cl_scalar;
  return type->members->items[position].type;
}

static void put_in_order(cl_parser *p, const list *l, size_t open) {
  if (l->is_adrift) dlg_cl_refuse(p, open, "leaving braces out of a list with designators");
  const char **texts = dlg_lang_alloc(p->unit, l->extent, sizeof *texts);
  if (!texts) return;
  for (size_t i = 0; i < l->count; i++)
    texts[l->items[i].position] = dlg_excerpt(p->edits, l->items[i].first, l->items[i].end);
  /* To NVRTC, a vector made from {} is no constant. */
  const char *zero = p->needs_constants ? "{0}" : "{}";
  dlg_text text = {0};
  for (size_t i = 0; i < l->extent; i++)
    dlg_text_format(&text, "%s, ", texts[i] ? texts[i] : zero);
  dlg_erase(p->edits, open + 1, p->at - 1);
  dlg_append(p->edits, open, dlg_lang_keep(p->unit, &text));
}

/* A list can give only a union's first member in C++, so any other is assigned. */
static void assign_union_member(cl_parser *p, const list *l, size_t open) {
  const item *last = &l->items[l->count - 1];
  const cl_member *member = &l->type->members->items[last->position];
  if (!p->result || l->count > 1 || l->is_adrift || member->type->kind == CL_ARRAY) {
    dlg_cl_refuse(p, open, "this way of initialising a union's later member");
    return;
  }
  const char *text = dlg_lang_format(p->unit, "%s([&](auto &__made) { __made.%s = %s; })",
                                     dlg_cl_helper(p, "made_by"),
                                     dlg_excerpt(p->edits, member->name, member->name + 1),
                                     dlg_excerpt(p->edits, last->first, last->end));
  dlg_erase(p->edits, open, p->at);
  dlg_replace(p->edits, open, text);
}

static void read_items(cl_parser *p, list *l) {
  for (size_t position = 0; cl_ok(p) && !cl_sees(p, "}"); position++) {
    if (cl_sees(p, ".") || cl_sees(p, "[")) {
      l->is_designated = true;
      position = designator(p, l->type);
    }
    size_t first = p->at;
    l->is_adrift |= !initialize(p, member_type(l, position), l);
    item *items = dlg_lang_grow(p->unit, l->items, l->count, sizeof *items);
    if (!items) return;
    items[l->count++] = (item){position, first, p->at};
    l->items = items;
    l->extent = dlg_max(l->extent, position + 1);
    if (!dlg_cl_accept(p, ",")) return;
  }
}

/* initializer: assignment | "{" (designator? initializer),* ","? "}" */
void dlg_cl_initializer(cl_parser *p, const cl_type *type) {
  if (!cl_sees(p, "{")) {
    initialize(p, type, NULL);
    return;
  }
  size_t open = dlg_cl_take(p);
  list l = {.type = type};
  dlg_cl_descend(p);
  if (is_text_for(p, type, 0))
    text_as_bytes(p, type);
  else
    read_items(p, &l);
  dlg_cl_ascend(p);
  dlg_cl_expect(p, "}");
  if (!l.is_designated || !l.count || !cl_ok(p)) return;
  if (type->kind == CL_RECORD && type->members->is_union && l.extent > 1)
    assign_union_member(p, &l, open);
  else
    put_in_order(p, &l, open);
}
