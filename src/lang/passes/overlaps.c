/* Telling a compiler that a loop's rounds are independent also lets it reorder the accesses of one
 * round, as if those never overlapped. So it is told only where no access follows a store that may
 * be to the same place. Elsewhere it compares the addresses as the loop runs.
 *
 *     out[i] = a[i] + b[i];              may be reordered
 *     a[i].x = 1; a[i].y = b[i].x;       may not, since `b` may be `a` */
#include "lang/passes/loops.h"

enum { MOST_REGIONS = 16 };

typedef struct watcher {
  ir_compiler *c;
  const ir_region *stored[MOST_REGIONS];
  size_t count;
  bool has_overlap;
} watcher;

/* Arrays in shared memory lie apart, but two arguments may be one buffer. NULL may be anywhere. */
static bool may_overlap(const ir_region *a, const ir_region *b) {
  if (!a || !b || a == b || a->space == IR_ANYWHERE || b->space == IR_ANYWHERE) return true;
  return a->space != IR_LOCAL && b->space != IR_LOCAL;
}

static bool is_memory(const ir_node *node) {
  return node->kind == IR_DEREFERENCE ||
         (node->kind == IR_VARIABLE && !ir_is_private(node->variable));
}

static const ir_region *region_of(const ir_node *place) {
  return place->region ? dlg_region_root(place->region) : NULL;
}

static void note_store(watcher *w, const ir_node *place) {
  while (place->kind == IR_MEMBER)
    place = place->member.object;
  if (!is_memory(place)) return;
  w->has_overlap |= w->count == MOST_REGIONS;
  if (!w->has_overlap) w->stored[w->count++] = region_of(place);
}

static void watch(watcher *w, const ir_node *node) {
  dlg_ir_spend(w->c, 1);
  size_t before = w->count;
  IR_FOR_CHILDREN (child, node)
    if (!ir_is_store(node) || child != &node->store.place) watch(w, *child);
  if (ir_is_store(node)) {
    watch(w, node->store.place);
    note_store(w, node->store.place);
  }
  if (node->kind == IR_CALL && !node->call.function->is_plain) watch(w, node->call.function->body);
  /* Its next round follows its own store. */
  w->has_overlap |= node->kind == IR_LOOP && w->count > before;
  for (size_t i = 0; is_memory(node) && i < w->count; i++)
    w->has_overlap |= may_overlap(w->stored[i], region_of(node));
}

bool dlg_may_be_reordered(ir_compiler *c, const ir_node *body) {
  watcher w = {.c = c};
  watch(&w, body);
  return !w.has_overlap;
}
