/* What differs between the threads of a block. A private variable does if it is given such a value,
 * or is assigned where only some threads are. Memory read at one address is the same for all, as it
 * is in any program without a race, unless the kernel may be racing on purpose: on what is
 * volatile, atomic, or global and written. Everything starts uniform and rises until nothing
 * changes. */
#include "lang/cuda/passes/passes.h"

enum { WARP = 32, WARP_BITS = 5 };

/* A loop or a switch around the statement at hand. */
typedef struct construct {
  cu_node *node;
  struct construct *outer;
} construct;

typedef struct analysis {
  cu_compiler *c;
  cu_kernel *k;
  cu_function *f;
  construct *inside;
  size_t loops, switches;
  size_t partings;    /* the branches and loops around here that only some threads take */
  bool some_returned; /* or took a goto */
  bool some_continued;
  bool has_changed;
} analysis;

static cu_variance most(cu_variance a, cu_variance b) {
  return a > b ? a : b;
}

static cu_variance of_control(const analysis *a) {
  return a->partings || a->some_returned || a->some_continued ? CU_UNSURE : CU_UNIFORM;
}

static void raise_node(analysis *a, cu_node *node, cu_variance variance) {
  a->has_changed |= variance > node->variance;
  node->variance = (uint8_t)most(node->variance, variance);
}

static void raise_region(analysis *a, cu_region *region, cu_variance variance) {
  region = dlg_cu_root(region);
  variance = most(variance, of_control(a));
  if (variance && region->reset) {
    /* The next round of an inner loop meets this value before the reset comes again. */
    if (a->loops > region->reset_depth) raise_node(a, region->reset, CU_UNSURE);
    region->reset = NULL;
  }
  if (region->space != CU_PRIVATE || variance <= region->variance) return;
  region->variance = variance;
  a->has_changed = true;
}

static cu_variance of_value(analysis *a, cu_node *node);

static cu_variance of_address(analysis *a, cu_node *place) {
  if (place->kind == CU_MEMBER) return of_address(a, place->kids[0]);
  if (place->kind == CU_DEREFERENCE) return of_value(a, place->kids[0]);
  return place->kind == CU_VARIABLE || place->kind == CU_STRING ? CU_UNIFORM : of_value(a, place);
}

static cu_variance of_contents(const cu_node *place) {
  const cu_region *region = dlg_cu_root(place->region);
  if (region->space == CU_PRIVATE) return region->reset ? CU_UNIFORM : region->variance;
  unsigned racy = region->space == CU_LOCAL ? CU_IS_ATOMIC : CU_IS_WRITTEN;
  return (region->uses & racy) || (place->type->qualifiers & CU_VOLATILE) ? CU_UNSURE : CU_UNIFORM;
}

static cu_variance of_store(analysis *a, cu_node *node) {
  cu_node *place = node->kids[0];
  cu_variance variance = node->count > 1 ? of_value(a, node->kids[1]) : CU_UNIFORM;
  variance = most(variance, of_address(a, place));
  if (!dlg_cu_is_op(node, CU_ASSIGN, "=")) variance = most(variance, of_contents(place));
  raise_region(a, place->region, variance);
  return variance;
}

static cu_variance of_built_in(analysis *a, const cu_node *call, cu_variance args) {
  if (cu_calls(call, "dlg_block_")) return CU_UNIFORM;
  if (cu_calls(call, "get_local_id")) return CU_BY_LANE;
  if (cu_calls(call, "dlg_warp_")) return CU_BY_WARP; /* at least */
  if (cu_calls(call, "atom") || cu_calls(call, "printf")) return CU_UNSURE;
  for (size_t i = 0; i < call->count; i++)
    if (call->kids[i]->target) raise_region(a, call->kids[i]->target, args);
  return args;
}

static cu_variance of_call(analysis *a, const cu_node *call) {
  cu_function *callee = call->function;
  bool is_own = !callee->opencl && !callee->is_plain;
  cu_variance args = CU_UNIFORM;
  for (size_t i = 0; i < call->count; i++) {
    cu_variance arg = of_value(a, call->kids[i]);
    if (is_own) raise_region(a, dlg_cu_region_of(a->c, a->k, callee->params.items[i]), arg);
    args = most(args, arg);
  }
  if (callee->opencl) return of_built_in(a, call, args);
  cu_variance result = dlg_cu_region_of(a->c, a->k, callee->returned)->variance;
  if (!is_own) return most(result, args);
  a->has_changed |= of_control(a) && !callee->is_divergent;
  callee->is_divergent |= of_control(a) != CU_UNIFORM;
  return result;
}

/* Whether it gives the same for all the lanes of a warp, if its left is a thread's index. */
static bool forgets_lane(const cu_node *node) {
  if (node->kind != CU_BINARY || node->kids[1]->kind != CU_INTEGER) return false;
  uint64_t right = node->kids[1]->value;
  if (dlg_is_listed(node->text, "/ < >=")) return right % WARP == 0;
  if (dlg_is_listed(node->text, "<= >")) return right % WARP == WARP - 1;
  return strcmp(node->text, ">>") == 0 && right >= WARP_BITS;
}

static cu_variance of_value(analysis *a, cu_node *node) {
  dlg_cu_spend(a->c, 1);
  switch (node->kind) {
  case CU_VARIABLE:
  case CU_MEMBER:
  case CU_DEREFERENCE: return most(of_address(a, node), of_contents(node));
  case CU_ADDRESS:
  case CU_DECAY: return of_address(a, node->kids[0]);
  case CU_ASSIGN:
  case CU_POSTFIX: return of_store(a, node);
  case CU_CALL: return of_call(a, node);
  case CU_LIST: return CU_UNIFORM;
  default: break;
  }
  cu_variance variance = node->count ? of_value(a, node->kids[0]) : CU_UNIFORM;
  bool parts = variance && (node->kind == CU_LOGICAL || node->kind == CU_CHOICE);
  a->partings += parts;
  for (size_t i = 1; i < node->count; i++)
    variance = most(variance, of_value(a, node->kids[i]));
  a->partings -= parts;
  if (node->kind == CU_CAST && node->kids[0]->target && !node->target)
    variance = most(variance, CU_UNSURE);
  return variance == CU_BY_LANE && forgets_lane(node) ? CU_BY_WARP : variance;
}

static void follow(analysis *a, cu_node *node);

static void follow_branches(analysis *a, cu_node *node) {
  bool is_loop = node->kind == CU_LOOP;
  bool some_continued = a->some_continued;
  construct inside = {node, a->inside};
  if (node->kind != CU_IF) a->inside = &inside;
  /* A switch with a barrier is always masked. */
  if (node->syncs && (node->kind == CU_SWITCH || (!is_loop && a->k->masks_every_branch)))
    raise_node(a, node, CU_UNSURE);
  if (!is_loop) raise_node(a, node, of_value(a, node->kids[0]));
  bool parts = node->variance;
  a->partings += parts;
  a->loops += is_loop;
  a->switches += node->kind == CU_SWITCH;
  if (is_loop) raise_node(a, node, of_value(a, node->kids[0]));
  follow(a, node->kids[1]);
  if (is_loop) a->some_continued = some_continued;
  if (node->count > 2) follow(a, node->kids[2]);
  a->partings -= parts;
  a->loops -= is_loop;
  a->switches -= node->kind == CU_SWITCH;
  a->inside = inside.outer;
}

static void follow_jump(analysis *a, cu_node *node) {
  bool is_far = node->kind != CU_BREAK && node->kind != CU_CONTINUE;
  if (node->count)
    raise_region(a, dlg_cu_region_of(a->c, a->k, a->f->returned), of_value(a, node->kids[0]));
  unsigned passed = is_far ? a->f->syncs : node->left ? node->left->syncs : 0;
  bool is_masked = node->kind <= CU_GOTO || (passed && a->k->masks_every_branch);
  raise_node(a, node, is_masked ? CU_UNSURE : of_control(a));
  a->some_returned |= is_far && node->variance;
  a->some_continued |= node->kind == CU_CONTINUE && node->variance;
  for (const construct *around = a->inside; around; around = around->outer) {
    if (node->kind != CU_CONTINUE) raise_node(a, around->node, node->variance);
    if (is_far || (node->kind == CU_CONTINUE && around->node->kind != CU_LOOP)) continue;
    a->has_changed |= !node->left;
    node->left = around->node;
    return;
  }
}

/* C programs use one counter for many loops. So a variable that all threads set to one value is
 * uniform until the block ends, whatever it holds elsewhere. Returns its region if this sets one.
 */
static cu_region *follow_reset(analysis *a, cu_node *node) {
  bool declares = node->kind == CU_DECLARE && node->count;
  if (!declares && !(dlg_cu_is_op(node, CU_ASSIGN, "=") && node->kids[0]->kind == CU_VARIABLE)) {
    follow(a, node);
    return NULL;
  }
  cu_region *region =
      dlg_cu_region_of(a->c, a->k, declares ? node->variable : node->kids[0]->variable);
  cu_variance variance = of_value(a, node->kids[node->count - 1]);
  raise_region(a, region, variance);
  if (variance || of_control(a) || node->variance || region->reset || a->switches ||
      a->f->gotos.count || region->space != CU_PRIVATE || (region->uses & CU_IS_POINTED_TO))
    return NULL;
  region->reset = node;
  region->reset_depth = a->loops;
  return region;
}

static void follow_block(analysis *a, const cu_node *block) {
  cu_list resets = {0};
  for (size_t i = 0; i < block->count; i++) {
    cu_region *region = follow_reset(a, block->kids[i]);
    if (region) dlg_cu_push(a->c, &resets, region);
  }
  for (size_t i = 0; i < resets.count; i++)
    ((cu_region *)resets.items[i])->reset = NULL;
}

static void follow(analysis *a, cu_node *node) {
  dlg_cu_spend(a->c, 1);
  if (node->type) {
    of_value(a, node);
  } else if (node->kind == CU_BLOCK) {
    follow_block(a, node);
  } else if (node->kind >= CU_IF && node->kind <= CU_SWITCH) {
    follow_branches(a, node);
  } else if (node->kind >= CU_LABEL) {
    follow_jump(a, node);
  }
}

void dlg_cu_find_variance(cu_compiler *c, cu_kernel *k) {
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (size_t i = k->functions.count; i-- > 0;) {
      cu_function *f = k->functions.items[i];
      analysis a = {.c = c, .k = k, .f = f, .partings = f->is_divergent};
      follow(&a, f->body);
      has_changed |= a.has_changed;
    }
  }
}
