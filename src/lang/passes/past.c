/* Keeps the accesses since the last barrier, and pairs each new one with them. */
#include "lang/passes/walk.h"

enum { MOST_ALIKE = 32 }; /* reads, or stores, of one memory that are told apart */

static const link *linked(walker *w, ir_access *access, const link *next) {
  link *first = dlg_ir_alloc(w->c, sizeof *first);
  *first = (link){next, access};
  return first;
}

static bool are_alike(const ir_access *a, const ir_access *b) {
  return a->memory == b->memory && a->writes == b->writes && a->is_atomic == b->is_atomic;
}

/* Where there are too many alike, the first or the last stands for them, without its address. */
static const link *with_access(walker *w, const link *list, ir_access *access, bool keeps_first) {
  const ir_access *kept = access;
  size_t alike = 0;
  for (const link *each = list; each; each = each->next) {
    if (!are_alike(each->access, access)) continue;
    alike++;
    if ((each->access->time < kept->time) == keeps_first) kept = each->access;
  }
  if (alike < MOST_ALIKE) return linked(w, access, list);
  ir_access *many = dlg_ir_alloc(w->c, sizeof *many);
  *many = *kept;
  many->address = NULL;
  const link *rest = NULL;
  for (const link *each = list; each; each = each->next)
    if (!are_alike(each->access, access)) rest = linked(w, each->access, rest);
  return linked(w, many, rest);
}

void dlg_walk_merge(walker *w, past *into, const past *from) {
  into->heads |= from->heads;
  into->is_reached |= from->is_reached;
  if (!into->accesses) into->accesses = from->accesses;
  if (into->accesses == from->accesses) return;
  w->merges++;
  for (const link *each = into->accesses; each; each = each->next)
    each->access->merged = w->merges;
  for (const link *each = from->accesses; each; each = each->next)
    if (each->access->merged != w->merges)
      into->accesses = with_access(w, into->accesses, each->access, false);
}

void dlg_walk_jump_to(walker *w, past *target) {
  dlg_walk_merge(w, target, &w->now);
  w->now = (past){0};
}

void dlg_walk_pass_barrier(walker *w) {
  w->now = (past){.is_reached = w->now.is_reached};
}

static void add_pair(walker *w, ir_pair pair) {
  if (pair.first->memory != pair.second->memory || !(pair.first->writes || pair.second->writes) ||
      (pair.first->is_atomic && pair.second->is_atomic))
    return;
  ir_pair *kept = dlg_ir_alloc(w->c, sizeof *kept);
  *kept = pair;
  dlg_ir_push(w->c, &w->pairs, kept);
}

/* Where all pointers share one region, an address may yet tell its space. */
static ir_space space_at(const ir_region *memory, const ir_sum *address) {
  for (size_t i = 0; i < address->count; i++)
    IR_FOR_FACTORS (factor, address->terms[i])
      if ((*factor)->kind == IR_OBJECT) return (*factor)->space;
  return memory->space;
}

void dlg_walk_note(walker *w, const ir_access *given) {
  ir_space space = space_at(given->memory, given->address);
  if (w->is_looking_ahead || !(given->memory->uses & IR_IS_WRITTEN) ||
      (space != IR_LOCAL && space != IR_GLOBAL))
    return;
  ir_access *access = dlg_ir_alloc(w->c, sizeof *access);
  *access = *given;
  access->is_shared = space == IR_LOCAL;
  access->time = ++w->time;
  access->guards = w->guards;
  access->spot = w->spot;
  for (const link *each = w->now.accesses; each; each = each->next) {
    ir_access *earlier = each->access;
    if (!earlier->writes && access->writes && earlier->address &&
        dlg_sums_are_equal(earlier->address, access->address))
      earlier->update = access->update = access;
    add_pair(w, (ir_pair){earlier, access, SIZE_MAX, NULL});
  }
  w->now.accesses = with_access(w, w->now.accesses, access, false);
  for (construct *in = w->inside; in; in = in->outer)
    if (w->now.heads & in->head) in->exposed = with_access(w, in->exposed, access, true);
}

/* ---- Loops, switches and functions ---- */

construct *dlg_walk_enter(walker *w, ir_kind kind) {
  construct *in = dlg_ir_alloc(w->c, sizeof *in);
  in->outer = w->inside;
  in->kind = kind;
  in->since = w->a->next_number;
  in->time = w->time;
  in->changes = w->changes.count;
  in->guards = w->guards;
  in->entered = w->now;
  return w->inside = in;
}

void dlg_walk_start_rounds(walker *w, construct *in) {
  in->head = (uint64_t)1 << dlg_min(w->loops++, 63);
  w->now.heads |= in->head;
}

void dlg_walk_end_rounds(walker *w, construct *in, const past *end, ir_node *body) {
  for (const link *first = end->accesses; first; first = first->next)
    for (const link *second = in->exposed; second && first->access->time > in->time;
         second = second->next)
      add_pair(w, (ir_pair){first->access, second->access, in->since, body});
  if (in->left.heads & in->head) dlg_walk_merge(w, &in->left, end);
  if (--w->loops < 63) in->left.heads &= ~in->head;
}

void dlg_walk_leave(walker *w) {
  w->now = w->inside->left;
  w->guards = w->inside->guards;
  w->inside = w->inside->outer;
}
