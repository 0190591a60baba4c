/* Proves that claims about sums contradict each other, by Fourier and Motzkin's elimination. Each
 * product of symbols is an unknown of its own, and bounds are rounded since all are integers.
 *
 *     t - u - w = 0,  w - t - 1 >= 0,  u >= 0        adding them up leaves -1 >= 0
 *
 * Whatever does not fit is left out, which can only cost a proof. */
#include "lang/passes/sums.h"

#include <stdlib.h>

enum { MOST_COLUMNS = 32, MOST_ROWS = 96, MOST_EFFORT = 1 << 20 };

/* The first column has the constant. */
typedef struct row {
  int64_t at[MOST_COLUMNS];
  bool is_equation;
} row;

struct ir_solver {
  const ir_term *unknowns[MOST_COLUMNS];
  row rows[MOST_ROWS], earlier[MOST_ROWS];
  size_t columns, count, effort;
  bool is_impossible;
};

ir_solver *dlg_new_solver(ir_compiler *c) {
  void **slot = dlg_ir_slot(c, &dlg_pass_lockstep, NULL, 0);
  if (!*slot) *slot = dlg_ir_alloc(c, sizeof(ir_solver));
  ir_solver *s = *slot;
  s->effort = 0;
  return s;
}

bool dlg_solver_is_tired(const ir_solver *s) {
  return s->effort > MOST_EFFORT;
}

/* Returns whether the row says anything of the unknowns, and is small enough. */
static bool reduce(ir_solver *s, row *r) {
  int64_t divisor = 0;
  for (size_t i = 1; i < s->columns && divisor != 1; i++)
    if (r->at[i]) divisor = dlg_common_divisor(divisor, r->at[i]);
  int64_t rest = divisor ? r->at[0] % divisor : r->at[0];
  s->is_impossible |= r->is_equation ? rest != 0 : !divisor && rest < 0;
  if (!divisor) return false;
  if (rest < 0) r->at[0] -= divisor;
  for (size_t i = 0; i < s->columns; i++)
    if (llabs(r->at[i] /= divisor) > LARGEST_COEFFICIENT) return false;
  return true;
}

static void add_row(ir_solver *s, row *r) {
  s->effort++;
  if (!reduce(s, r)) return;
  for (row *other = s->rows; other < s->rows + s->count && !r->is_equation; other++) {
    if (other->is_equation || memcmp(other->at + 1, r->at + 1, sizeof r->at - sizeof *r->at) != 0)
      continue;
    if (r->at[0] < other->at[0]) other->at[0] = r->at[0];
    return;
  }
  if (s->count < MOST_ROWS) s->rows[s->count++] = *r;
}

static void add_combined(ir_solver *s, int64_t m, const row *a, int64_t n, const row *b) {
  row r = {.is_equation = a->is_equation};
  for (size_t i = 0; i < s->columns; i++)
    r.at[i] = m * a->at[i] + n * b->at[i];
  add_row(s, &r);
}

/* ---- Reading the claims ---- */

/* MOST_COLUMNS if there is no room. */
static size_t column_of(ir_solver *s, const ir_term *term) {
  if (!term->factors[0]) return 0;
  for (size_t i = 1; i < s->columns; i++)
    if (!memcmp(s->unknowns[i]->factors, term->factors, sizeof term->factors)) return i;
  if (s->columns == MOST_COLUMNS) return MOST_COLUMNS;
  size_t column = s->columns++;
  s->unknowns[column] = term;
  row natural = {0};
  natural.at[column] = 1;
  IR_FOR_FACTORS (factor, *term)
    if (!(*factor)->is_natural) return column;
  add_row(s, &natural);
  return column;
}

static void add_claim(ir_solver *s, const ir_guard *claim) {
  row r = {.is_equation = claim->claim == IR_IS_ZERO};
  for (size_t i = 0; i < claim->sum->count; i++) {
    size_t column = column_of(s, &claim->sum->terms[i]);
    if (column == MOST_COLUMNS) return;
    r.at[column] = claim->sum->terms[i].times;
  }
  add_row(s, &r);
}

/* ---- Eliminating ---- */

/* Moves the rows to `earlier`, and returns how many they are. */
static size_t start_anew(ir_solver *s) {
  size_t count = s->count;
  memcpy(s->earlier, s->rows, count * sizeof *s->rows);
  s->count = 0;
  return count;
}

/* An equation that gives one unknown in terms of the others takes its place everywhere. */
static void use_equation(ir_solver *s, size_t index) {
  row equation = s->rows[index];
  s->rows[index] = s->rows[--s->count];
  size_t column = 1;
  while (column < s->columns && llabs(equation.at[column]) != 1)
    column++;
  equation.is_equation = false;
  if (column == s->columns) {
    add_combined(s, 1, &equation, 0, &equation);
    add_combined(s, -1, &equation, 0, &equation);
    return;
  }
  for (size_t i = 0, count = start_anew(s); i < count; i++)
    add_combined(s, 1, &s->earlier[i], -s->earlier[i].at[column] * equation.at[column], &equation);
}

/* The one that makes the fewest rows, and if possible loses nothing of the rounding; or 0. */
static size_t best_column(const ir_solver *s) {
  size_t best = 0, least = SIZE_MAX;
  for (size_t column = 1; column < s->columns; column++) {
    size_t bounds[2] = {0}, coarse[2] = {0};
    for (size_t i = 0; i < s->count; i++) {
      int64_t times = s->rows[i].at[column];
      bounds[times < 0] += times != 0;
      coarse[times < 0] += times > 1 || times < -1;
    }
    size_t cost = bounds[0] * bounds[1] + coarse[0] * coarse[1] * MOST_ROWS * MOST_ROWS;
    if (bounds[0] + bounds[1] && cost < least) best = column, least = cost;
  }
  return best;
}

static void eliminate(ir_solver *s, size_t column) {
  const row *end = s->earlier + start_anew(s);
  s->effort += (size_t)(end - s->earlier);
  for (const row *r = s->earlier; r < end; r++)
    if (!r->at[column]) s->rows[s->count++] = *r;
  for (const row *low = s->earlier; low < end; low++)
    for (const row *high = s->earlier; high < end && low->at[column] > 0; high++)
      if (high->at[column] < 0) add_combined(s, -high->at[column], low, low->at[column], high);
}

static size_t first_equation(const ir_solver *s) {
  size_t i = 0;
  while (i < s->count && !s->rows[i].is_equation)
    i++;
  return i;
}

bool dlg_is_impossible(ir_solver *s, const ir_guard *claims) {
  if (dlg_solver_is_tired(s)) return false;
  s->columns = 1;
  s->count = 0;
  s->is_impossible = false;
  for (; claims; claims = claims->outer)
    if (claims->claim != IR_DECIDES) add_claim(s, claims);
  while (!s->is_impossible && first_equation(s) < s->count)
    use_equation(s, first_equation(s));
  while (!s->is_impossible && s->count)
    eliminate(s, best_column(s));
  return s->is_impossible;
}
