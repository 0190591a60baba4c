/* Whether two lanes of one warp can use the same bytes, each in one access of a pair. The second
 * lane gets a twin of every symbol that may differ, and the addresses are set equal.
 *
 *     if (t < w) s[t] += s[t + w];       t = t' + w, but t < w and t' >= 0: they cannot
 *     s[t] = x; y = s[t + 1];            t = t' + 1: they clearly do
 *
 * Three things are taken for granted, since a kernel without them is wrong on a GPU too: subscripts
 * stay within their arrays, indices do not overflow, and lanes that work out an address from their
 * own place do not overwrite each other in one store. */
#include "lang/passes/accesses.h"

#include <stdlib.h>

enum { MOST_GUARDS = 16, MOST_DEFINITIONS = 24, SHORT_ROW = 8 };

typedef struct trial {
  ir_algebra *a;
  ir_solver *solver;
  const ir_pair *pair;
  unsigned axes; /* along which the two lanes may differ */
  const ir_guard *claims;
  bool is_second;          /* claims are being made for that lane... */
  size_t key, definitions; /* ...whose symbols are marked with this, and these many defined */
} trial;

/* ---- What needs no proof ---- */

static unsigned axes_of(const ir_access *access) {
  unsigned axes = dlg_sources_of(access->address).axes;
  const ir_guard *guard = access->guards;
  for (size_t i = 0; guard && i < MOST_GUARDS; i++, guard = guard->outer)
    axes |= dlg_sources_of(guard->sum).axes;
  return axes;
}

static const ir_symbol *object_of(const ir_sum *address) {
  for (size_t i = 0; i < address->count; i++) {
    const ir_symbol *symbol = address->terms[i].factors[0];
    if (symbol && symbol->kind == IR_OBJECT) return symbol;
  }
  return NULL;
}

/* Whether it is meant to differ from lane to lane, unlike `s[0]` or `s[t / 8]`. */
static bool is_for_one_lane(const ir_access *access) {
  unsigned axes = 0;
  for (size_t i = 0; i < access->address->count; i++)
    IR_FOR_FACTORS (factor, access->address->terms[i])
      if ((*factor)->op != IR_DIVIDE) axes |= (*factor)->sources.axes;
  return axes && axes == axes_of(access);
}

static bool lies_within(const ir_guard *inner, const ir_guard *outer) {
  for (size_t i = 0; inner && inner != outer && i < MOST_GUARDS; i++)
    inner = inner->outer;
  return inner == outer;
}

/* Whether each lane comes back to an element that it has stored to itself. Where data chose a
 * shared element, that may be to see which lane has won it. */
static bool keeps_to_own(const ir_pair *pair) {
  const ir_access *first = pair->first, *second = pair->second;
  ir_sources sources = dlg_sources_of(first->address);
  if (!dlg_sums_are_equal(first->address, second->address) || sources.newest >= pair->since)
    return false;
  const ir_access *store = first->writes ? first : second, *other = first->writes ? second : first;
  bool may_be_contest = first->is_shared && sources.is_loaded && !ir_is_across_rounds(pair);
  return !may_be_contest && !store->is_atomic && !other->is_atomic && is_for_one_lane(store) &&
         is_for_one_lane(other) && (!first->writes || lies_within(other->guards, store->guards));
}

static bool is_harmless(const ir_algebra *a, const ir_pair *pair) {
  const ir_access *first = pair->first, *second = pair->second;
  if (!a->asks_for_thread) return true;
  if (!first->address || !second->address) return false;
  const ir_symbol *one = object_of(first->address), *other = object_of(second->address);
  return (one && other && one != other) || keeps_to_own(pair);
}

bool dlg_is_own_update(const ir_access *access) {
  return access->address && access->update && is_for_one_lane(access->update);
}

/* ---- Claims ---- */

static const ir_sum *as_second(const trial *t, const ir_sum *sum) {
  return dlg_sum_twin(t->a->c, sum, t->axes, t->pair->since);
}

static void define(trial *t, const ir_sum *sum);

static void claim(trial *t, ir_claim kind, const ir_sum *sum) {
  if (!sum || kind == IR_DECIDES) return;
  define(t, sum);
  t->claims = dlg_guarded(t->a, t->claims, kind, t->is_second ? as_second(t, sum) : sum);
}

static void claim_below(trial *t, const ir_sum *value, const ir_sum *limit) {
  ir_compiler *c = t->a->c;
  claim(t, IR_IS_NATURAL, value);
  claim(t, IR_IS_NATURAL, dlg_sum_plus(c, dlg_sum_add(c, limit, -1, value), -1));
}

static void define_symbol(trial *t, ir_symbol *symbol) {
  ir_compiler *c = t->a->c;
  bool is_bounded = symbol->kind == IR_THREAD_INDEX || symbol->op == IR_DIVIDE;
  if (!is_bounded || symbol->seen == t->key || t->definitions++ >= MOST_DEFINITIONS) return;
  symbol->seen = t->key;
  const ir_sum *value = dlg_sum_of(c, symbol);
  if (symbol->op == IR_DIVIDE)
    value = dlg_sum_add(c, symbol->left, -1, dlg_sum_product(c, value, symbol->right));
  claim_below(t, value, symbol->right);
}

static void define(trial *t, const ir_sum *sum) {
  for (size_t i = 0; i < sum->count; i++)
    IR_FOR_FACTORS (factor, sum->terms[i])
      define_symbol(t, *factor);
}

static void describe(trial *t, const ir_access *access, bool is_second) {
  t->is_second = is_second;
  t->key = t->a->next_number += 2;
  t->definitions = 0;
  define_symbol(t, t->a->warp);
  const ir_guard *guard = access->bounds;
  define(t, access->address);
  for (size_t i = 0; guard && i < MOST_GUARDS; i++, guard = guard->outer)
    claim(t, guard->claim, guard->sum);
}

static bool rules_out(const trial *t, const ir_sum *natural) {
  return natural && dlg_is_impossible(t->solver, &(ir_guard){t->claims, IR_IS_NATURAL, natural});
}

/* Whether `stride * rows + rest` can be zero only if both parts are. */
static bool is_within_stride(const trial *t, ir_symbol *stride, const ir_sum *rows,
                             const ir_sum *rest) {
  ir_compiler *c = t->a->c;
  int64_t times = 0;
  for (size_t i = 0; i < rows->count; i++)
    times = dlg_common_divisor(times, rows->terms[i].times);
  const ir_sum *back = dlg_sum_add(c, dlg_sum_number(c, 0), -times, dlg_sum_of(c, stride));
  return !rest->count || (rules_out(t, dlg_sum_add(c, back, 1, rest)) &&
                          rules_out(t, dlg_sum_add(c, back, -1, rest)));
}

/* The solver knows nothing of products, so an equation is first taken apart at its strides. */
static void claim_zero(trial *t, const ir_sum *sum) {
  for (size_t i = 0; i < sum->count; i++) {
    IR_FOR_FACTORS (stride, sum->terms[i]) {
      const ir_sources *sources = &(*stride)->sources;
      if (!sum->terms[i].factors[1] || sources->axes || sources->newest >= t->pair->since) continue;
      const ir_sum *rest, *rows = dlg_sum_divide(t->a->c, sum, *stride, &rest);
      if (!is_within_stride(t, *stride, rows, rest)) continue;
      claim_zero(t, rows);
      claim_zero(t, rest);
      return;
    }
  }
  t->claims = dlg_guarded(t->a, t->claims, IR_IS_ZERO, sum);
}

/* Under `t % stride == 0`, the index is a multiple of that stride. */
static const ir_sum *address_of(const trial *t, const ir_access *access) {
  const ir_guard *guard = access->guards;
  const ir_symbol *x = t->a->thread[0];
  for (size_t i = 0; guard && i < MOST_GUARDS; i++, guard = guard->outer) {
    if (guard->claim != IR_IS_ZERO || dlg_sum_coefficient(guard->sum, x) != 1) continue;
    const ir_sum *address =
        dlg_sum_add(t->a->c, access->address, -dlg_sum_coefficient(access->address, x), guard->sum);
    if (address) return address;
  }
  return access->address;
}

static const ir_sum *gap_of(const trial *t) {
  return dlg_sum_add(t->a->c, address_of(t, t->pair->first), -1,
                     as_second(t, address_of(t, t->pair->second)));
}

static void claim_overlap(trial *t, const ir_sum *gap) {
  ir_compiler *c = t->a->c;
  int64_t first = (int64_t)t->pair->first->size, second = (int64_t)t->pair->second->size;
  if (first == second) {
    claim_zero(t, gap);
    return;
  }
  t->claims = dlg_guarded(t->a, t->claims, IR_IS_NATURAL, dlg_sum_plus(c, gap, first - 1));
  t->claims = dlg_guarded(t->a, t->claims, IR_IS_NATURAL,
                          dlg_sum_add(c, dlg_sum_number(c, second - 1), -1, gap));
}

/* Of lanes that differ along that axis, and along no later one. */
static bool are_apart(trial *t, size_t axis) {
  ir_compiler *c = t->a->c;
  if (dlg_solver_is_tired(t->solver)) return false;
  t->axes = (2U << axis) - 1;
  const ir_sum *gap = gap_of(t), *place = dlg_sum_of(c, t->a->thread[axis]);
  if (!gap) return false;
  describe(t, t->pair->first, false);
  describe(t, t->pair->second, true);
  claim_overlap(t, gap);
  const ir_sum *ahead = dlg_sum_add(c, place, -1, as_second(t, place));
  return rules_out(t, dlg_sum_plus(c, ahead, -1)) &&
         rules_out(t, dlg_sum_add(c, dlg_sum_number(c, -1), -1, ahead));
}

/* Lanes that differ only where neither access looks do the very same. */
static unsigned axes_that_matter(const ir_pair *pair) {
  unsigned axes = axes_of(pair->first) | axes_of(pair->second);
  return axes ? axes : ALONG_X;
}

bool dlg_lanes_may_meet(ir_algebra *a, ir_solver *solver, const ir_pair *pair) {
  if (is_harmless(a, pair)) return false;
  if (!pair->first->address || !pair->second->address) return true;
  for (size_t axis = 0; axis < 3; axis++)
    if (axes_that_matter(pair) >> axis & 1 &&
        !are_apart(&(trial){.a = a, .solver = solver, .pair = pair}, axis))
      return true;
  return false;
}

/* ---- What is plain to see ---- */

static bool is_plain_gap(const ir_pair *pair, const ir_sum *gap) {
  for (size_t i = 0; gap && i < gap->count; i++)
    IR_FOR_FACTORS (factor, gap->terms[i])
      if ((*factor)->sources.is_obscure &&
          !((*factor)->kind == IR_STRIDE && (*factor)->number >= pair->since))
        return false;
  return gap != NULL;
}

static bool has_plain_guards(const ir_access *access) {
  const ir_guard *guard = access->guards;
  for (size_t i = 0; guard && i < MOST_GUARDS; i++, guard = guard->outer)
    if (guard->claim == IR_DECIDES && dlg_sources_of(guard->sum).axes) return false;
  return !guard;
}

/* As in `rows[t * 16 + k]`, where only the caller may know that k stays below 16. */
static bool walks_own_row(const ir_algebra *a, const ir_access *access, const ir_access *other) {
  int64_t row = dlg_sum_coefficient(access->address, a->thread[0]);
  for (size_t i = 0; i < access->address->count; i++)
    IR_FOR_FACTORS (factor, access->address->terms[i])
      if ((*factor)->kind == IR_ROUND && llabs(access->address->terms[i].times) < llabs(row))
        return row == dlg_sum_coefficient(other->address, a->thread[0]);
  return false;
}

/* Only the first warp is asked, since a block may have no other; and rows are often short. */
bool dlg_lanes_clearly_meet(ir_algebra *a, ir_solver *solver, const ir_pair *pair) {
  const ir_access *first = pair->first, *second = pair->second;
  if (!first->address || !second->address || dlg_solver_is_tired(solver)) return false;
  if (is_harmless(a, pair) || !(axes_that_matter(pair) & ALONG_X) || !has_plain_guards(first) ||
      !has_plain_guards(second) || walks_own_row(a, first, second) ||
      walks_own_row(a, second, first))
    return false;
  trial t = {.a = a, .solver = solver, .pair = pair, .axes = ALONG_X};
  t.claims = dlg_guarded(a, NULL, IR_IS_ZERO, dlg_sum_of(a->c, a->warp));
  if (axes_that_matter(pair) != ALONG_X)
    t.claims =
        dlg_guarded(a, t.claims, IR_IS_NATURAL,
                    dlg_sum_add(a->c, dlg_sum_number(a->c, SHORT_ROW), -1, a->thread[0]->right));
  return is_plain_gap(pair, gap_of(&t)) && !are_apart(&t, 0) && !dlg_solver_is_tired(solver);
}
