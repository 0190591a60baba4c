/* Finds the functions in which a barrier lies within two branches or loops, and a branch or a jump
 * may lead past one. What follows a jump is a branch too, and a call counts for what it calls.
 *
 *     for (...) if (u) barrier(...);                         is found
 *     if (u) { if (v) return; barrier(...); }                is found
 *     for (...) for (...) barrier(...);                      is not
 *     for (...) { barrier(...); if (u) break; }              is not
 *
 * It goes by tokens, since it is asked about the kernels that our parser cannot read. */
#include "lang/rewrite/outline.h"

enum { DEEP = 2 };
enum { BREAKS = 1, CONTINUES = 2, LEAVES = 4 };

/* What a statement or a function holds. */
typedef struct contents {
  const dlg_token *barrier; /* the deepest, or a call that leads to it; NULL if there is none */
  size_t depth;             /* of that, but at most DEEP */
  bool is_branched;
  unsigned jumps; /* out of it */
} contents;

typedef struct reader {
  cl_outline *o;
  size_t at, end, nesting;
} reader;

static contents read_statement(reader *r);

static dlg_spelling *note_on(cl_outline *o, const dlg_token *function) {
  return dlg_cl_note_on(o, "{}", function);
}

static bool sees(const reader *r, const char *words) {
  return r->at < r->end && dlg_is_listed(r->o->tokens[r->at].symbol->text, words);
}

static contents merged(contents a, contents b) {
  contents both = b.barrier && (!a.barrier || b.depth > a.depth) ? b : a;
  both.is_branched = a.is_branched || b.is_branched;
  both.jumps = a.jumps | b.jumps;
  return both;
}

static contents nested(contents inner, bool is_branch) {
  if (!inner.barrier) return inner;
  inner.depth = dlg_min(inner.depth + 1, DEEP);
  inner.is_branched |= is_branch;
  return inner;
}

/* Up to `end`. It is enough to take all that follows a choice for one branch. */
static contents read_expression(reader *r, size_t end) {
  contents all = {0};
  for (bool has_choice = false; r->at < dlg_min(end, r->end); r->at++) {
    const dlg_token *token = &r->o->tokens[r->at];
    has_choice |= sees(r, "? && || if switch for while do");
    if (!dlg_is_identifier(token) || !dlg_is(token + 1, "(")) continue;
    const contents *callee = note_on(r->o, token)->meaning;
    if (!dlg_cl_is_barrier(token) && !(callee && callee->barrier)) continue;
    contents call = {token, callee ? callee->depth : 0, callee && callee->is_branched, 0};
    all = merged(all, has_choice ? nested(call, true) : call);
  }
  return all;
}

static size_t past_next(reader r, const char *ending) {
  while (r.at < r.end && !sees(&r, ending))
    r.at = dlg_cl_step(r.o, r.at);
  return r.at + 1;
}

static contents read_simple(reader *r) {
  unsigned jumps = sees(r, "break")         ? BREAKS
                   : sees(r, "continue")    ? CONTINUES
                   : sees(r, "return goto") ? LEAVES
                                            : 0;
  contents found = read_expression(r, past_next(*r, ";"));
  found.jumps = jumps;
  return found;
}

static contents read_block(reader *r) {
  size_t outer_end = r->end, close = r->end = r->o->partner[r->at++];
  contents all = {0};
  while (r->at < close) {
    contents next = read_statement(r);
    all = merged(all, all.jumps ? nested(next, true) : next);
  }
  r->at = close + 1;
  r->end = outer_end;
  return all;
}

/* A keyword, and the brackets after it. */
static contents read_head(reader *r) {
  return read_expression(r, dlg_cl_step(r->o, r->at + 1));
}

static contents read_branch(reader *r) {
  bool is_switch = sees(r, "switch");
  contents head = read_head(r), ways = read_statement(r);
  if (!is_switch && sees(r, "else")) {
    r->at++;
    ways = merged(ways, read_statement(r));
  }
  if (is_switch) ways.jumps &= ~(unsigned)BREAKS;
  return merged(head, nested(ways, true));
}

static contents read_loop(reader *r) {
  bool is_do = sees(r, "do");
  r->at += is_do;
  contents round = is_do ? read_statement(r) : read_head(r);
  round = merged(round, is_do ? read_simple(r) : read_statement(r));
  round = nested(round, round.jumps);
  round.jumps &= LEAVES;
  return round;
}

static contents read_by_kind(reader *r) {
  const dlg_token *token = &r->o->tokens[r->at];
  if (sees(r, "{")) return read_block(r);
  if (sees(r, "if switch")) return read_branch(r);
  if (sees(r, "for while do")) return read_loop(r);
  if (cl_word_of(token) == CL_WORD_ATTRIBUTE)
    r->at = dlg_cl_step(r->o, r->at);
  else if (sees(r, "case") || dlg_is(token + 1, ":"))
    r->at = past_next(*r, ":");
  else
    return read_simple(r);
  return read_statement(r);
}

static contents read_statement(reader *r) {
  if (r->at >= r->end) return (contents){0};
  if (r->nesting == DLG_MAX_NESTING) return read_expression(r, r->end);
  r->nesting++;
  contents found = read_by_kind(r);
  r->nesting--;
  return found;
}

/* Overloads share a note. Returns whether that has changed. */
static bool read_function(cl_outline *o, const cl_declaration *function) {
  dlg_spelling *note = note_on(o, &o->tokens[function->params - 1]);
  contents found = read_block(&(reader){o, function->body, o->last, 0});
  if (!found.barrier) return false;
  if (!note->meaning) note->meaning = dlg_lang_alloc(&o->unit, 1, sizeof found);
  contents *known = note->meaning;
  if (!known) return false;
  const contents before = *known;
  *known = merged(before, found);
  known->jumps = 0;
  return known->barrier != before.barrier || known->depth != before.depth ||
         known->is_branched != before.is_branched;
}

/* A function may be called before it is defined, and each round follows such calls one step. */
void dlg_cl_find_nested_barriers(cl_outline *o) {
  bool has_changed = true;
  for (size_t round = 0; has_changed && round < DLG_MAX_NESTING; round++) {
    has_changed = false;
    for (size_t i = 0; i < o->declaration_count && o->unit.status == DLGPU_OK; i++)
      if (o->declarations[i].params && o->declarations[i].body)
        has_changed |= read_function(o, &o->declarations[i]);
  }
}

const dlg_token *dlg_cl_nested_barrier_of(cl_outline *o, const dlg_token *function) {
  const contents *known = note_on(o, function)->meaning;
  return known && known->depth == DEEP && known->is_branched ? known->barrier : NULL;
}
