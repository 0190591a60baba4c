/* Pointers that come from outside the kernel's sight: from global memory, from a struct argument or
 * from an integer. They are taken to point to global memory, so no other may go that way.
 *
 *     float *row = rows[i];           __global float *row = rows[i];
 *     rows[i] = &x;                   refused: private or global
 *
 * All that they point to is one region, since any two of them may be equal. */
#include "lang/passes/passes.h"

typedef struct search {
  ir_compiler *c;
  ir_routine *routine;
  const ir_node *from_integer; /* a cast of the user's that makes a pointer of one */
  ir_list to_integers;         /* the casts that do the opposite */
} search;

/* The pointers in an object of that type are addresses. `target` is for one that is no record. */
static void hold_addresses(search *s, const dlg_token *at, const ir_type *type, ir_region *target) {
  ir_compiler *c = s->c;
  dlg_ir_spend(c, 1);
  type = dlg_ir_element(type);
  if (!dlg_ir_has_pointers(type)) return;
  s->routine->follows_addresses = true;
  if (type->kind != IR_RECORD) {
    dlg_region_merge(c, s->routine, at, target, s->routine->addressed);
    return;
  }
  if (!dlg_ir_is_first(c, s->routine->addressed, type->record)) return;
  dlg_ir_descend(c);
  for (size_t i = 0; i < type->record->fields.count; i++) {
    const ir_field *field = type->record->fields.items[i];
    hold_addresses(s, at, field->type, dlg_region_field_target(c, s->routine, field));
  }
  dlg_ir_ascend(c);
}

/* What has no space by now is only reached through such pointers. */
static bool is_outside(ir_region *region) {
  ir_space space = ir_space_of(region);
  return space == IR_GLOBAL || space == IR_MIXED || space == IR_ANYWHERE;
}

/* Its pointers may then be copied as bytes, from global memory or to it. */
static void note_pun(search *s, const ir_node *node) {
  const ir_type *from = node->source->type->of, *to = node->type->of;
  if (dlg_types_hold_pointers_alike(from, to)) return;
  ir_region *target = dlg_region_target(s->c, node->target);
  if (!dlg_is_raw_memory(node->source)) hold_addresses(s, node->at, from, target);
  hold_addresses(s, node->at, to, target);
}

static void note_cast(search *s, const ir_node *node) {
  if (node->target && node->source->target) {
    note_pun(s, node);
  } else if (node->target) {
    s->routine->follows_addresses = true;
    if (!ir_is_in_library(s->c, node->at)) s->from_integer = node;
  } else if (node->source->target && dlg_ir_is_integer(node->type)) {
    dlg_ir_push(s->c, &s->to_integers, node);
  }
}

static void visit(search *s, const ir_node *node, bool is_accessed) {
  dlg_ir_spend(s->c, 1);
  if (node->kind == IR_AGGREGATE) return;
  IR_FOR_CHILDREN (child, node)
    visit(s, *child, !ir_names_place(node));
  if (node->kind == IR_CAST) note_cast(s, node);
  if (node->kind == IR_MEMBER && node->member.field->owner->is_union)
    hold_addresses(s, node->at, node->member.object->type, NULL);
  if (node->region && is_accessed && is_outside(node->region))
    hold_addresses(s, node->at, node->type, node->target);
}

/* Nothing follows an integer from where it was a pointer to where it becomes one again. */
static void merge_through_integers(const search *s) {
  for (size_t i = 0; s->from_integer && i < s->to_integers.count; i++) {
    const ir_node *cast = s->to_integers.items[i];
    dlg_region_merge(s->c, s->routine, s->from_integer->at, cast->source->target,
                     s->routine->addressed);
  }
}

static void run(ir_compiler *c, ir_routine *routine) {
  search s = {.c = c, .routine = routine};
  for (size_t i = 0; i < routine->entry->params.count; i++) {
    const ir_variable *param = routine->entry->params.items[i];
    if (param->type->kind == IR_RECORD) hold_addresses(&s, param->at, param->type, NULL);
  }
  for (size_t i = 0; i < routine->functions.count; i++) {
    const ir_function *f = routine->functions.items[i];
    c->site = f->site;
    visit(&s, f->body, true);
  }
  merge_through_integers(&s);
}

const ir_pass dlg_pass_addresses = {"addresses", run};
