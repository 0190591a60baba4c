/* Address spaces, by unification: the objects that one pointer may point to form one region, and a
 * region lies in one space. A field that is a pointer has one target in the whole kernel. */
#include "lang/cuda/passes/passes.h"

typedef struct inference {
  cu_compiler *c;
  cu_kernel *k;
  cu_function *f;
} inference;

static cu_region *new_region(cu_compiler *c, cu_space space) {
  cu_region *region = dlg_cu_alloc(c, sizeof *region);
  region->space = space;
  return region;
}

cu_region *dlg_cu_root(cu_region *region) {
  while (region->merged_into) {
    if (region->merged_into->merged_into) region->merged_into = region->merged_into->merged_into;
    region = region->merged_into;
  }
  return region;
}

cu_region *dlg_cu_target_of(cu_compiler *c, cu_region *region) {
  region = dlg_cu_root(region);
  if (!region->target) region->target = new_region(c, CU_ANYWHERE);
  return dlg_cu_root(region->target);
}

cu_region *dlg_cu_field_target(cu_compiler *c, const cu_kernel *k, const cu_field *field) {
  void **slot = dlg_cu_slot(c, field, k, 0);
  if (!*slot) *slot = new_region(c, CU_ANYWHERE);
  return dlg_cu_root(*slot);
}

cu_region *dlg_cu_region_of(cu_compiler *c, cu_kernel *k, cu_variable *variable) {
  static const cu_space spaces[] = {
      [CU_AUTOMATIC] = CU_PRIVATE,    [CU_TEMPORARY] = CU_PRIVATE,    [CU_CONSTANT] = CU_READ_ONLY,
      [CU_SHARED] = CU_LOCAL,         [CU_DYNAMIC_SHARED] = CU_LOCAL, [CU_IN_BUFFER] = CU_GLOBAL,
      [CU_FAILURE_RECORD] = CU_GLOBAL};
  if (variable->region) return dlg_cu_root(variable->region);
  variable->region = new_region(c, spaces[variable->storage]);
  if (variable->storage != CU_DYNAMIC_SHARED) return variable->region;
  const cu_type *element = dlg_cu_element(variable->type)->bare;
  if (!k->dynamic_shared) k->dynamic_shared = variable->region, k->dynamic_type = element;
  variable->region = dlg_cu_root(k->dynamic_shared);
  if (element != k->dynamic_type) variable->region->uses |= CU_IS_PUNNED;
  return variable->region;
}

static void merge(cu_compiler *c, const dlg_token *at, cu_region *a, cu_region *b) {
  static const char names[][9] = {"", "private", "global", "shared", "constant"};
  while (a && b && (a = dlg_cu_root(a)) != (b = dlg_cu_root(b))) {
    if (a->space && b->space && a->space != b->space)
      cu_refuse(c, at, "a pointer that may point to %s or to %s memory", names[a->space],
                names[b->space]);
    b->merged_into = a;
    if (!a->space) a->space = b->space;
    a->uses |= b->uses;
    if (!a->target) a->target = b->target;
    a = a->target;
    b = b->target;
  }
}

static void flow_into(inference *n, cu_variable *variable, const cu_node *value) {
  cu_region *region = dlg_cu_region_of(n->c, n->k, variable);
  if (dlg_cu_is_pointer(variable->type))
    merge(n->c, value->at, dlg_cu_target_of(n->c, region), value->target);
}

static void infer_lvalue(inference *n, cu_node *node) {
  cu_compiler *c = n->c;
  if (node->kind == CU_VARIABLE) node->region = dlg_cu_region_of(c, n->k, node->variable);
  if (node->kind == CU_MEMBER) node->region = node->kids[0]->region;
  if (node->kind == CU_DEREFERENCE) node->region = node->kids[0]->target;
  if (!node->region)
    node->region = new_region(c, node->kind == CU_STRING ? CU_READ_ONLY : CU_PRIVATE);
  if (node->type->kind == CU_POINTER)
    node->target = node->kind == CU_MEMBER ? dlg_cu_field_target(c, n->k, node->field)
                                           : dlg_cu_target_of(c, node->region);
}

static void infer_address(inference *n, cu_node *node) {
  const cu_node *place = node->kids[0];
  node->target = place->region;
  dlg_cu_root(node->target)->uses |= CU_IS_POINTED_TO;
  if (place->kind == CU_MEMBER && dlg_cu_is_pointer(dlg_cu_element(place->type)))
    merge(n->c, node->at, dlg_cu_target_of(n->c, place->region),
          dlg_cu_field_target(n->c, n->k, place->field));
}

static unsigned uses_by_built_in(const cu_node *call) {
  if (!cu_calls(call, "atom")) return CU_IS_WRITTEN;
  const cu_node *step = call->kids[1];
  bool counts = strstr(call->function->opencl, "_add") && step->kind == CU_INTEGER &&
                step->value - 1 < INT32_MAX;
  return CU_IS_WRITTEN | CU_IS_ATOMIC | (counts ? 0 : CU_IS_MORE_THAN_COUNTED);
}

static void infer_call(inference *n, cu_node *node) {
  cu_function *callee = node->function;
  for (size_t i = 0; i < node->count && !callee->is_variadic; i++) {
    if (!callee->opencl)
      flow_into(n, callee->params.items[i], node->kids[i]);
    else if (node->kids[i]->target)
      dlg_cu_root(node->kids[i]->target)->uses |= uses_by_built_in(node);
  }
  if (node->type->kind == CU_POINTER)
    node->target = dlg_cu_target_of(n->c, dlg_cu_region_of(n->c, n->k, callee->returned));
}

static void infer_cast(cu_node *node) {
  const cu_node *from = node->kids[0];
  if (node->type->kind != CU_POINTER) return;
  node->target = from->target;
  const cu_type *to = dlg_cu_element(node->type->of)->bare;
  if (to->kind != CU_VOID && to != dlg_cu_element(from->type->of)->bare)
    dlg_cu_root(node->target)->uses |= CU_IS_PUNNED;
}

/* The operands that are pointers point to one region, and so does the result. */
static void infer_operator(inference *n, cu_node *node) {
  cu_region *target = NULL;
  for (size_t i = node->kind == CU_SEQUENCE ? node->count - 1 : 0; i < node->count; i++) {
    if (target) merge(n->c, node->at, target, node->kids[i]->target);
    if (!target) target = node->kids[i]->target;
  }
  if (node->type->kind == CU_POINTER) node->target = target;
  if (node->kind == CU_ASSIGN || node->kind == CU_POSTFIX)
    dlg_cu_root(node->kids[0]->region)->uses |= CU_IS_WRITTEN;
}

static void infer(inference *n, cu_node *node) {
  dlg_cu_spend(n->c, 1);
  if (node->kind == CU_LIST) return;
  for (size_t i = 0; i < node->count; i++) {
    cu_node *kid = node->kids[i];
    infer(n, kid);
    if (kid->kind == CU_INTEGER && kid->target && node->kind != CU_BINARY)
      dlg_cu_root(kid->target)->uses |= CU_MAY_BE_NULL;
  }
  if (node->kind == CU_INTEGER && node->type->kind == CU_POINTER && !node->target)
    node->target = new_region(n->c, CU_ANYWHERE);
  else if (node->kind >= CU_STRING && node->kind <= CU_DEREFERENCE)
    infer_lvalue(n, node);
  else if (node->kind == CU_ADDRESS || node->kind == CU_DECAY)
    infer_address(n, node);
  else if (node->kind == CU_CAST)
    infer_cast(node);
  else if (node->kind >= CU_UNARY && node->kind <= CU_SEQUENCE)
    infer_operator(n, node);
  else if (node->kind == CU_CALL)
    infer_call(n, node);
  else if ((node->kind == CU_DECLARE || node->kind == CU_RETURN) && node->count)
    flow_into(n, node->kind == CU_RETURN ? n->f->returned : node->variable, node->kids[0]);
}

void dlg_cu_infer_spaces(cu_compiler *c, cu_kernel *k) {
  for (size_t i = 0; i < k->entry->params.count; i++) {
    cu_variable *param = k->entry->params.items[i];
    if (param->type->kind == CU_POINTER)
      merge(c, param->at, dlg_cu_target_of(c, dlg_cu_region_of(c, k, param)),
            new_region(c, CU_GLOBAL));
  }
  /* Callers come first, so that a conflict is met in the line that mixes the two. */
  for (size_t i = k->functions.count; i-- > 0;) {
    cu_function *f = k->functions.items[i];
    c->site = f->site;
    infer(&(inference){c, k, f}, f->body);
  }
}
