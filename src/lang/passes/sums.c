/* Arithmetic on sums of products of symbols. */
#include "lang/passes/sums.h"

#include <stdlib.h>

enum { MOST_TERMS = 16 };

typedef struct builder {
  ir_term terms[MOST_TERMS];
  size_t count;
  bool is_too_large;
} builder;

static int compare_products(const ir_term *a, const ir_term *b) {
  for (size_t i = 0; i < MOST_FACTORS; i++) {
    size_t first = a->factors[i] ? a->factors[i]->number : 0;
    size_t second = b->factors[i] ? b->factors[i]->number : 0;
    if (first != second) return first < second ? -1 : 1;
  }
  return 0;
}

static void add_factor(builder *b, ir_term *term, ir_symbol *factor) {
  size_t i = MOST_FACTORS - 1;
  b->is_too_large |= term->factors[i] != NULL;
  for (; i > 0 && (!term->factors[i - 1] || term->factors[i - 1]->number > factor->number); i--)
    term->factors[i] = term->factors[i - 1];
  term->factors[i] = factor;
}

static void add_term(builder *b, ir_term term) {
  size_t i = 0;
  while (i < b->count && compare_products(&b->terms[i], &term) < 0)
    i++;
  if (i < b->count && !compare_products(&b->terms[i], &term)) {
    term.times += b->terms[i].times;
    memmove(b->terms + i, b->terms + i + 1, (--b->count - i) * sizeof term);
  }
  b->is_too_large |= b->count == MOST_TERMS || term.times > LARGEST_COEFFICIENT ||
                     term.times < -LARGEST_COEFFICIENT;
  if (b->is_too_large || !term.times) return;
  memmove(b->terms + i + 1, b->terms + i, (b->count++ - i) * sizeof term);
  b->terms[i] = term;
}

static const ir_sum *built(ir_compiler *c, const builder *b) {
  if (b->is_too_large) return NULL;
  ir_sum *sum = dlg_ir_alloc(c, sizeof *sum + b->count * sizeof *sum->terms);
  sum->count = b->count;
  memcpy(sum->terms, b->terms, b->count * sizeof *sum->terms);
  return sum;
}

static const ir_sum *of_term(ir_compiler *c, ir_term term) {
  builder b = {0};
  add_term(&b, term);
  return built(c, &b);
}

const ir_sum *dlg_sum_number(ir_compiler *c, int64_t number) {
  return of_term(c, (ir_term){.times = number});
}

const ir_sum *dlg_sum_of(ir_compiler *c, ir_symbol *symbol) {
  return of_term(c, (ir_term){1, {symbol}});
}

const ir_sum *dlg_sum_add(ir_compiler *c, const ir_sum *a, int64_t times, const ir_sum *b) {
  if (!a || !b) return NULL;
  builder result = {.count = a->count};
  memcpy(result.terms, a->terms, a->count * sizeof *a->terms);
  for (size_t i = 0; i < b->count; i++) {
    ir_term term = b->terms[i];
    term.times *= times;
    add_term(&result, term);
  }
  return built(c, &result);
}

const ir_sum *dlg_sum_plus(ir_compiler *c, const ir_sum *a, int64_t number) {
  return dlg_sum_add(c, a, 1, dlg_sum_number(c, number));
}

const ir_sum *dlg_sum_product(ir_compiler *c, const ir_sum *a, const ir_sum *b) {
  if (!a || !b) return NULL;
  builder result = {0};
  for (size_t i = 0; i < a->count * b->count; i++) {
    ir_term term = a->terms[i / b->count];
    term.times *= b->terms[i % b->count].times;
    IR_FOR_FACTORS (factor, b->terms[i % b->count])
      add_factor(&result, &term, *factor);
    add_term(&result, term);
  }
  return built(c, &result);
}

const ir_sum *dlg_sum_shrunk(ir_compiler *c, const ir_sum *sum, int64_t by) {
  builder result = {0};
  for (size_t i = 0; i < sum->count; i++) {
    ir_term term = sum->terms[i];
    term.times /= by;
    add_term(&result, term);
  }
  return built(c, &result);
}

static ir_symbol *twin_of(ir_compiler *c, ir_symbol *symbol) {
  if (symbol->twin) return symbol->twin;
  ir_symbol *twin = dlg_ir_alloc(c, sizeof *twin);
  *twin = *symbol;
  twin->number++;
  return symbol->twin = twin;
}

const ir_sum *dlg_sum_twin(ir_compiler *c, const ir_sum *sum, unsigned axes, size_t since) {
  if (!sum) return NULL;
  builder result = {0};
  for (size_t i = 0; i < sum->count; i++) {
    ir_term term = {.times = sum->terms[i].times};
    IR_FOR_FACTORS (factor, sum->terms[i]) {
      bool differs = (*factor)->sources.axes & axes || (*factor)->sources.newest >= since;
      add_factor(&result, &term, differs ? twin_of(c, *factor) : *factor);
    }
    add_term(&result, term);
  }
  return built(c, &result);
}

const ir_sum *dlg_sum_divide(ir_compiler *c, const ir_sum *sum, const ir_symbol *factor,
                             const ir_sum **rest) {
  builder quotient = {0}, others = {0};
  for (size_t i = 0; i < sum->count; i++) {
    ir_term term = {.times = sum->terms[i].times};
    bool has_it = false;
    IR_FOR_FACTORS (each, sum->terms[i]) {
      if (has_it || *each != factor) add_factor(&quotient, &term, *each);
      has_it |= *each == factor;
    }
    add_term(has_it ? &quotient : &others, term);
  }
  *rest = built(c, &others);
  return built(c, &quotient);
}

/* ---- Questions ---- */

bool dlg_sums_are_equal(const ir_sum *a, const ir_sum *b) {
  if (a->count != b->count) return false;
  for (size_t i = 0; i < a->count; i++)
    if (a->terms[i].times != b->terms[i].times || compare_products(&a->terms[i], &b->terms[i]))
      return false;
  return true;
}

uint64_t dlg_sum_hash(const ir_sum *sum) {
  enum { PRIME = 1000003 };
  uint64_t hash = sum->count;
  for (size_t i = 0; i < sum->count; i++) {
    hash = hash * PRIME + (uint64_t)sum->terms[i].times;
    IR_FOR_FACTORS (factor, sum->terms[i])
      hash = hash * PRIME + (*factor)->number;
  }
  return hash;
}

int64_t dlg_sum_coefficient(const ir_sum *sum, const ir_symbol *symbol) {
  for (size_t i = 0; i < sum->count; i++)
    if (sum->terms[i].factors[0] == symbol && !sum->terms[i].factors[1]) return sum->terms[i].times;
  return 0;
}

ir_symbol *dlg_sum_symbol(const ir_sum *sum) {
  bool is_alone = sum->count == 1 && sum->terms[0].times == 1 && !sum->terms[0].factors[1];
  return is_alone ? sum->terms[0].factors[0] : NULL;
}

bool dlg_sum_is_natural(const ir_sum *sum) {
  for (size_t i = 0; i < sum->count; i++) {
    if (sum->terms[i].times < 0) return false;
    IR_FOR_FACTORS (factor, sum->terms[i])
      if (!(*factor)->is_natural) return false;
  }
  return true;
}

ir_sources dlg_sources_of_both(ir_sources a, ir_sources b) {
  return (ir_sources){dlg_max(a.newest, b.newest), a.axes | b.axes, a.is_obscure || b.is_obscure,
                      a.is_loaded || b.is_loaded};
}

ir_sources dlg_sources_of(const ir_sum *sum) {
  ir_sources sources = {0};
  for (size_t i = 0; i < sum->count; i++)
    IR_FOR_FACTORS (factor, sum->terms[i])
      sources = dlg_sources_of_both(sources, (*factor)->sources);
  return sources;
}

int64_t dlg_common_divisor(int64_t a, int64_t b) {
  while (b) {
    int64_t rest = a % b;
    a = b;
    b = rest;
  }
  return llabs(a);
}
