/* The packs of variadic templates. A pattern such as `f(args)...` is read once for each element, in
 * a scope where the pack's name stands for that element. */
#include "lang/cuda/parser.h"

#include "lang/pp/constant.h"

/* ---- As a template's argument ---- */

const ir_type *dlg_cu_pack(ir_compiler *c, ir_list elements) {
  const void *key = c->cuda;
  for (size_t i = 0; i < elements.count; i++)
    key = dlg_ir_slot(c, key, elements.items[i], 0);
  void **list = dlg_ir_slot(c, key, NULL, IR_PACK);
  if (!*list) *list = memcpy(dlg_ir_alloc(c, sizeof elements), &elements, sizeof elements);
  ir_type *pack = (ir_type *)dlg_ir_derived(c, IR_PACK, NULL, (uintptr_t)*list);
  for (size_t i = 0; i < elements.count; i++)
    pack->is_dependent |= ((const ir_type *)elements.items[i])->is_dependent;
  return pack;
}

ir_list dlg_cu_unpacked(ir_compiler *c, const ir_list *arguments) {
  ir_list all = {0};
  for (size_t i = 0; i < arguments->count; i++) {
    const ir_type *argument = arguments->items[i];
    bool is_pack = argument && argument->kind == IR_PACK;
    const ir_list *elements =
        is_pack ? (ir_list *)(uintptr_t)argument->key : &(ir_list){arguments->items + i, 1};
    dlg_ir_spend(c, elements->count);
    for (size_t k = 0; k < elements->count; k++)
      dlg_ir_push(c, &all, elements->items[k]);
  }
  return all;
}

void dlg_cu_bind_pack(ir_compiler *c, cu_scope *scope, const dlg_token *name, ir_list symbols) {
  scope->has_packs = true;
  dlg_cu_bind(c, scope, name->symbol, CU_NAMES_PACK, name,
              memcpy(dlg_ir_alloc(c, sizeof symbols), &symbols, sizeof symbols));
}

/* ---- Expanding ---- */

const dlg_token *dlg_cu_find_dots(ir_compiler *c, const dlg_token *at, const char *ends) {
  for (int angles = 0; at->kind != DLG_TOKEN_END; at = dlg_cu_after(c, at)) {
    if (at->kind != DLG_TOKEN_PUNCT) continue;
    if (dlg_is_one_of(at->symbol->text[0], ";)]}")) return NULL;
    if (!angles && dlg_is(at, "...") && !dlg_is(at - 1, "sizeof")) return at;
    if (!angles && dlg_is_listed(at->symbol->text, ends)) return NULL;
    angles += dlg_is(at, "<") && at[-1].kind == DLG_TOKEN_NAME && dlg_cu_after_angles(c, at);
    angles -= dlg_is(at, ">") + 2 * dlg_is(at, ">>");
    if (angles < 0 && strchr(ends, '>')) return NULL;
    if (angles < 0) angles = 0;
  }
  return NULL;
}

/* Within an expansion too, a pack's name leads to the whole. */
static const ir_list *pack_named(ir_compiler *c, const dlg_token *name) {
  if (!dlg_is_identifier(name) || name->symbol->tag ||
      dlg_is_listed(name[-1].symbol->text, ". -> ::"))
    return NULL;
  ir_list found = {0};
  dlg_cu_find(c, name->symbol, &found);
  const cu_symbol *symbol = found.count ? found.items[0] : NULL;
  return !symbol ? NULL : symbol->kind == CU_NAMES_PACK ? symbol->pack : symbol->element_of;
}

static bool is_folding_operator(const dlg_token *token) {
  return dlg_precedence(token) > 0 || dlg_is(token, ",") || dlg_cu_assigns(token);
}

static const dlg_token *dots_of_fold(ir_compiler *c, const dlg_token *open) {
  const dlg_token *dots = dlg_is(open, "(") ? dlg_cu_find_dots(c, open + 1, "") : NULL;
  return dots && (dots == open + 1 || is_folding_operator(dots - 1)) ? dots : NULL;
}

/* The end of an expansion that starts here, or NULL. Its packs are not those of a pattern around
 * it. */
static const dlg_token *after_expansion(ir_compiler *c, const dlg_token *at, const dlg_token *end) {
  bool starts_item = dlg_is_listed(at[-1].symbol->text, "( [ { < ,");
  const dlg_token *dots =
      starts_item ? dlg_cu_find_dots(c, at, dlg_is(at - 1, "<") ? ", > >>" : ",") : NULL;
  if (dots && dots < end) return dots + 1;
  if (dlg_is(at, "sizeof") && dlg_is(at + 1, "...")) return dlg_cu_after(c, at + 2);
  return dots_of_fold(c, at) ? dlg_cu_after(c, at) : NULL;
}

static void bind_element(ir_compiler *c, cu_scope *scope, const dlg_token *name,
                         const ir_list *pack, size_t index) {
  const cu_symbol *element = pack->items[index];
  dlg_cu_bind(c, scope, name->symbol, element->kind, name, element->any)->element_of = pack;
}

/* False if it names no pack. */
static bool make_scopes(ir_compiler *c, const dlg_token *at, const dlg_token *end,
                        ir_list *scopes) {
  bool has_pack = false;
  for (const dlg_token *after; at < end; at = after ? after : at + 1) {
    dlg_ir_spend(c, 1);
    after = after_expansion(c, at, end);
    const ir_list *pack = after ? NULL : pack_named(c, at);
    if (!pack) continue;
    if (has_pack && pack->count != scopes->count)
      ir_refuse(c, at, "a pattern with packs of different lengths");
    for (size_t i = 0; i < pack->count; i++) {
      if (!has_pack) dlg_ir_push(c, scopes, dlg_cu_new_scope(c, c->here.scope));
      bind_element(c, scopes->items[i], at, pack, i);
    }
    has_pack = true;
  }
  return has_pack;
}

ir_list dlg_cu_expand(ir_compiler *c, const dlg_token *end, void *(*read)(ir_compiler *c)) {
  const ir_place start = c->here;
  ir_list scopes = {0}, results = {0};
  if (!make_scopes(c, start.at, end, &scopes)) ir_error(c, end, "there is no pack to expand here");
  for (size_t i = 0; i < scopes.count; i++) {
    c->here.scope = scopes.items[i];
    dlg_ir_push(c, &results, read(c));
    if (c->here.at != end) dlg_parse_unexpected(c, "the end of the pattern");
    c->here = start;
  }
  c->here.at = end;
  return results;
}

void dlg_cu_read_item(ir_compiler *c, const char *ends, void *(*read)(ir_compiler *c),
                      ir_list *into) {
  const dlg_token *dots = c->here.scope->has_packs ? dlg_cu_find_dots(c, c->here.at, ends) : NULL;
  if (!dots) {
    dlg_ir_push(c, into, read(c));
    return;
  }
  ir_list items = dlg_cu_expand(c, dots, read);
  for (size_t i = 0; i < items.count; i++)
    dlg_ir_push(c, into, items.items[i]);
  dlg_parse_take(c);
}

ir_node *dlg_cu_read_pack_size(ir_compiler *c) {
  dlg_parse_expect(c, "(");
  const dlg_token *name = dlg_parse_expect_identifier(c);
  const ir_list *pack = pack_named(c, name);
  if (!pack) ir_error(c, name, "'%s' is no pack", name->symbol->text);
  const cu_symbol *first = pack->count ? pack->items[0] : NULL;
  if (first && first->kind == CU_NAMES_TYPE && first->type->is_dependent)
    ir_error(c, name, "'%s' has no length yet", name->symbol->text);
  dlg_parse_expect(c, ")");
  return dlg_ir_number(c, name, IR_ULONG, pack->count);
}

/* ---- Folds ---- */

const dlg_token *dlg_cu_sees_fold(ir_compiler *c) {
  return c->here.scope->has_packs && dlg_parse_sees(c, "(") ? dots_of_fold(c, c->here.at) : NULL;
}

static void *read_operand(ir_compiler *c) {
  dlg_ir_descend(c);
  ir_node *operand = dlg_cu_read_unary(c);
  dlg_ir_ascend(c);
  return operand;
}

/* Adds the operands of one side, and returns whether those came from a pack. */
static bool read_side(ir_compiler *c, const dlg_token *end, ir_list *operands) {
  if (!make_scopes(c, c->here.at, end, &(ir_list){0})) {
    dlg_ir_push(c, operands, read_operand(c));
    return false;
  }
  ir_list own = dlg_cu_expand(c, end, read_operand);
  for (size_t i = 0; i < own.count; i++)
    dlg_ir_push(c, operands, own.items[i]);
  return true;
}

static ir_node *join(ir_compiler *c, const dlg_token *op, ir_node *left, ir_node *right) {
  if (dlg_cu_assigns(op)) return dlg_cu_assign(c, op, left, right);
  if (!dlg_is(op, ","))
    return dlg_cu_binary(c, op, dlg_ir_binary_operator(op->symbol->text), left, right);
  if (c->cuda->overloads_comma && left->type->record)
    ir_refuse(c, op, "a comma in a program that overloads it");
  if (right->type->kind == IR_ARRAY) right = dlg_cu_value(c, right);
  return dlg_ir_sequence(c, op, IR_NODES(dlg_cu_value(c, left), right));
}

static ir_node *fold_of_nothing(ir_compiler *c, const dlg_token *op) {
  if (!dlg_is_listed(op->symbol->text, "&& || ,"))
    dlg_ir_fail(c, IR_MISMATCH, op, "an empty pack cannot be folded with '%s'", op->symbol->text);
  ir_node *truth = dlg_ir_truth(c, op, dlg_is(op, "&&"));
  return dlg_is(op, ",") ? dlg_cu_cast(c, truth, dlg_ir_basic(c, IR_VOID), false) : truth;
}

ir_node *dlg_cu_read_fold(ir_compiler *c, const dlg_token *dots) {
  const dlg_token *close = dlg_cu_after(c, c->here.at) - 1, *op = NULL;
  bool in_angles = c->here.in_angles, starts_with_pack = false;
  ir_list operands = {0};
  c->here.in_angles = false;
  dlg_parse_take(c);
  if (c->here.at != dots) {
    starts_with_pack = read_side(c, dots - 1, &operands);
    op = dlg_parse_take(c);
  }
  dlg_parse_expect(c, "...");
  if (!op || c->here.at != close) {
    if (!is_folding_operator(c->here.at)) dlg_parse_unexpected(c, "an operator");
    op = dlg_parse_take(c);
    bool ends_with_pack = read_side(c, close, &operands);
    if (starts_with_pack && ends_with_pack) ir_refuse(c, op, "a fold with a pack on both sides");
  }
  dlg_parse_expect(c, ")");
  c->here.in_angles = in_angles;
  if (!operands.count) return fold_of_nothing(c, op);
  ir_node **items = (ir_node **)operands.items;
  size_t last = operands.count - 1;
  ir_node *result = items[starts_with_pack ? last : 0];
  for (size_t i = 1; i <= last; i++)
    result =
        starts_with_pack ? join(c, op, items[last - i], result) : join(c, op, result, items[i]);
  return result;
}
