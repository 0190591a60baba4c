/* The checks that need the address spaces. */
#include "lang/cuda/passes/passes.h"

static cu_space space_of(cu_region *region) {
  return dlg_cu_root(region)->space;
}

static void check_lvalue(cu_compiler *c, const cu_node *node, bool is_accessed) {
  if (node->kind == CU_MEMBER && node->field->owner->is_union && node->field->owner->has_pointers)
    cu_refuse(c, node->at, "a union that holds a pointer");
  if (!is_accessed) return;
  if (dlg_cu_has_pointers(node->type) && space_of(node->region) == CU_GLOBAL)
    cu_refuse(c, node->at, "a pointer stored in device memory");
  if (node->type->qualifiers & CU_VOLATILE)
    dlg_cu_root(node->region)->uses |= CU_IS_USED_AS_VOLATILE;
}

static bool have_same_shape(const cu_type *a, const cu_type *b) {
  for (a = dlg_cu_element(a), b = dlg_cu_element(b);
       a->kind == CU_POINTER && b->kind == CU_POINTER;)
    a = dlg_cu_element(a->of), b = dlg_cu_element(b->of);
  return a->bare == b->bare;
}

/* Reading a pointer's bytes as something else would lose its space. */
static void check_cast(cu_compiler *c, const cu_node *node) {
  if (node->type->kind != CU_POINTER || space_of(node->target) == CU_GLOBAL) return;
  const cu_type *from = node->kids[0]->type->of;
  const cu_type *to = node->type->of;
  if ((dlg_cu_has_pointers(from) || dlg_cu_has_pointers(to)) && !have_same_shape(from, to) &&
      !dlg_cu_derives_from(c, from, to) && !dlg_cu_derives_from(c, to, from))
    cu_refuse(c, node->at, "reading stored pointers as another type");
}

/* Shared memory starts at address 0 on some devices, so such a test is settled here. */
static void check_null_test(cu_compiler *c, cu_node *node) {
  if (!node->kids[0]->target || !dlg_is_listed(node->text, "== !=")) return;
  const cu_region *region = dlg_cu_root(node->kids[0]->target);
  if (region->space != CU_LOCAL ||
      (node->kids[0]->kind != CU_INTEGER && node->kids[1]->kind != CU_INTEGER))
    return;
  if ((region->uses & CU_MAY_BE_NULL) || dlg_cu_has_effects(c, node))
    cu_refuse(c, node->at, "a pointer to shared memory that may be null");
  node->value = *node->text == '!';
  node->kind = CU_INTEGER;
  node->count = 0;
}

static void check(cu_compiler *c, cu_node *node, bool is_accessed) {
  dlg_cu_spend(c, 1);
  if (node->kind == CU_LIST) return;
  bool names_place = node->kind == CU_MEMBER || node->kind == CU_ADDRESS || node->kind == CU_DECAY;
  for (size_t i = 0; i < node->count; i++)
    check(c, node->kids[i], !names_place);
  if (node->region) check_lvalue(c, node, is_accessed);
  if (node->kind == CU_CAST) check_cast(c, node);
  if (node->kind == CU_BINARY) check_null_test(c, node);
  if ((node->kind == CU_ASSIGN || node->kind == CU_POSTFIX) &&
      space_of(node->kids[0]->region) == CU_READ_ONLY)
    cu_refuse(c, node->at, "writing to a constant");
  if (cu_calls(node, "atom") && space_of(node->kids[0]->target) != CU_LOCAL &&
      space_of(node->kids[0]->target) != CU_GLOBAL && space_of(node->kids[0]->target))
    cu_refuse(c, node->at, "an atomic operation outside global and shared memory");
}

/* The object is copied out of its constructor, so it must not point into itself. */
static void check_construction(cu_compiler *c, cu_kernel *k, const cu_function *f,
                               const cu_record *record) {
  for (size_t i = 0; i < record->fields.count && record->has_pointers; i++) {
    const cu_field *field = record->fields.items[i];
    const cu_type *type = dlg_cu_element(field->type);
    dlg_cu_spend(c, 1);
    if (type->kind == CU_RECORD) check_construction(c, k, f, type->record);
    if (dlg_cu_is_pointer(type) &&
        dlg_cu_field_target(c, k, field) == dlg_cu_region_of(c, k, f->self))
      cu_refuse(c, f->at, "an object that may point into itself");
  }
}

void dlg_cu_check_pointers(cu_compiler *c, cu_kernel *k) {
  for (size_t i = 0; i < k->functions.count; i++) {
    cu_function *f = k->functions.items[i];
    c->site = f->site;
    check(c, f->body, true);
    if (f->is_constructor) check_construction(c, k, f, f->result->record);
    for (size_t n = 0; f->is_constructor && n < f->params.count; n++) {
      cu_region *given = dlg_cu_target_of(c, dlg_cu_region_of(c, k, f->params.items[n]));
      if (dlg_cu_target_of(c, given) == dlg_cu_region_of(c, k, f->self))
        cu_refuse(c, f->at, "a constructor that hands out `this`");
    }
  }
}
