/* Ends each branch and each round of a loop that has a barrier with one more.
 *
 *     if (all_or_none) {            if (all_or_none) {
 *       barrier(...);                 barrier(...);
 *       if (t < n) out[t] = 1;        if (t < n) out[t] = 1;
 *     }                               dlgpu_meet();
 *                                   }
 *
 * Otherwise the threads may reach what follows by several ways. A driver that copies the code for
 * each way, and asks the first thread which copy to run, then sends the others where it went.
 * For the same reason, a thread that leaves a loop after a round's last barrier now finishes the
 * round idle, and leaves at the head with the others.
 *
 * A barrier goes only where the whole block must arrive, so what cannot be read is left alone. */
#include "lang/rewrite/outline.h"

#define MEET "dlgpu_meet()"

/* Ahead of the program, its words are safe from the program's macros and names. */
static const char DEFINITION[] =
    "#line 1 \"<dlgpu>\"\nvoid dlgpu_meet(void);\n"
    "__attribute__((always_inline)) void dlgpu_meet(void) { barrier(CLK_LOCAL_MEM_FENCE); }\n"
    "int dlgpu_goes_on(int *, int);\n"
    "__attribute__((always_inline)) int dlgpu_goes_on(int *leaves, int answer) {\n"
    "  *leaves = 0; dlgpu_meet(); return answer;\n}\n";

enum { BREAKS = 1, CONTINUES = 2, LEAVES = 4 };

typedef struct statement {
  size_t end;
  unsigned jumps;       /* out of it */
  bool waits;           /* at a barrier that no `if` passes by */
  bool has_met;         /* and no thread can have jumped away since */
  bool ends_in_barrier; /* so it needs no other */
  size_t last_jump;     /* the token of a jump that is its last statement, or 0 */
} statement;

/* A `break` or a `return` of the innermost loop. */
typedef struct way_out {
  size_t token;
  const struct way_out *earlier;
} way_out;

typedef struct reader {
  cl_outline *o;
  size_t end, depth; /* of the function's body */
  size_t last_wait;
  const way_out *ways_out;
  bool is_lost, has_edited, needs_flags;
} reader;

static statement read_statement(reader *r, size_t at);

static bool is_at(const reader *r, size_t at, const char *text) {
  return at <= r->end && dlg_is(&r->o->tokens[at], text);
}

static size_t semicolon_from(const reader *r, size_t at, size_t end) {
  while (at < end && !is_at(r, at, ";"))
    at = dlg_cl_step(r->o, at);
  return at;
}

static statement give_up(reader *r) {
  r->is_lost = true;
  return (statement){.end = r->end};
}

/* Its `word` says that the function of this name waits. */
static dlg_spelling *mark_of(cl_outline *o, const dlg_token *name) {
  return dlg_cl_note_on(o, "||", name);
}

static bool surely_waits(reader *r, size_t first, size_t end) {
  for (size_t at = first; at < end; at++) {
    const dlg_token *token = &r->o->tokens[at];
    if (dlg_is_listed(token->symbol->text, "? && || { sizeof")) return false;
    if (!dlg_is_identifier(token) || !dlg_is(token + 1, "(")) continue;
    if (!dlg_cl_is_barrier(token) && !mark_of(r->o, token)->word) continue;
    r->last_wait = dlg_max(r->last_wait, at);
    return true;
  }
  return false;
}

static bool may_edit(reader *r) {
  r->has_edited |= !r->is_lost;
  return !r->is_lost;
}

/* `first` is where the statement starts. A pragma may stand just before it. */
static void end_with_meeting(reader *r, size_t first, statement s) {
  if (!s.has_met || s.ends_in_barrier || s.last_jump == first || !may_edit(r)) return;
  dlg_rewrite *edits = &r->o->edits;
  if (s.last_jump) {
    dlg_prepend(edits, s.last_jump, MEET ";");
  } else if (is_at(r, first, "{")) {
    dlg_prepend(edits, s.end - 1, MEET ";");
  } else {
    dlg_append(edits, first - 1, "{");
    dlg_append(edits, s.end - 1, MEET ";}");
  }
}

static void note_way_out(reader *r, size_t token) {
  way_out *way = dlg_lang_alloc(&r->o->unit, 1, sizeof *way);
  if (!way) return;
  *way = (way_out){token, r->ways_out};
  r->ways_out = way;
}

static statement read_simple(reader *r, size_t first) {
  size_t end = semicolon_from(r, first, r->end);
  if (end >= r->end) return give_up(r);
  unsigned jumps = is_at(r, first, "break")                               ? BREAKS
                   : is_at(r, first, "continue")                          ? CONTINUES
                   : is_at(r, first, "return") || is_at(r, first, "goto") ? LEAVES
                                                                          : 0;
  if (jumps && jumps != CONTINUES && end == first + 1) note_way_out(r, first);
  bool waits = surely_waits(r, first, end);
  return (statement){.end = end + 1,
                     .jumps = jumps,
                     .waits = waits,
                     .has_met = waits && !jumps,
                     .ends_in_barrier = dlg_cl_is_barrier(&r->o->tokens[first]),
                     .last_jump = jumps ? first : 0};
}

/* `has_met` and `ends_in_barrier` tell of the place before a last jump. */
static statement read_block(reader *r, size_t open) {
  size_t close = r->o->partner[open];
  statement block = {.end = close + 1};
  for (size_t at = open + 1; at < close && !r->is_lost;) {
    statement s = read_statement(r, at);
    block.jumps |= s.jumps;
    block.waits |= s.waits;
    if (s.last_jump == at && s.end == close) {
      block.last_jump = at;
    } else {
      block.has_met = !s.last_jump && (s.has_met || (block.has_met && !s.jumps));
      block.ends_in_barrier = s.ends_in_barrier;
    }
    at = s.end;
  }
  return block;
}

static statement read_if(reader *r, size_t condition) {
  size_t first = r->o->partner[condition] + 1;
  statement taken = read_statement(r, first), other = {.end = taken.end};
  if (is_at(r, taken.end, "else")) other = read_statement(r, taken.end + 1);
  end_with_meeting(r, first, taken);
  end_with_meeting(r, taken.end + 1, other);
  unsigned jumps = taken.jumps | other.jumps;
  bool waits = (taken.waits && other.waits) || surely_waits(r, condition, first);
  return (statement){.end = other.end, .jumps = jumps, .waits = waits, .has_met = waits && !jumps};
}

static statement read_switch(reader *r, size_t condition) {
  const way_out *outer = r->ways_out;
  statement body = read_statement(r, r->o->partner[condition] + 1);
  r->ways_out = outer;
  return (statement){.end = body.end, .jumps = body.jumps & ~(unsigned)BREAKS};
}

/* ---- Loops ---- */

typedef struct loop {
  size_t keyword, head, end;
  size_t condition, condition_end, close; /* what follows the condition in a `for` is its step */
} loop;

static bool find_condition(const reader *r, loop *l) {
  l->condition = l->head + 1;
  l->condition_end = l->close = r->o->partner[l->head];
  if (!is_at(r, l->keyword, "for")) return true;
  l->condition = semicolon_from(r, l->condition, l->close) + 1;
  l->condition_end = semicolon_from(r, l->condition, l->close);
  return l->condition_end < l->close;
}

/* Turns the jumps after the last barrier into flags. Returns whether there were any. */
static bool put_off_leaving(reader *r, const loop *l) {
  dlg_rewrite *edits = &r->o->edits;
  bool is_in_block = dlg_is_listed(r->o->tokens[l->keyword - 1].symbol->text, "{ } ;");
  bool breaks = false, returns = false;
  for (const way_out *way = r->ways_out; way && way->token > r->last_wait; way = way->earlier) {
    bool is_return = is_at(r, way->token, "return");
    if (is_return && !is_in_block) continue;
    *(is_return ? &returns : &breaks) = true;
    dlg_replace(edits, way->token,
                is_return ? "{dlgpu_leaves = dlgpu_returns = 1; continue"
                          : "{dlgpu_leaves = 1; continue");
    dlg_replace(edits, way->token + 1, ";}");
  }
  if (returns) dlg_append(edits, l->end - 1, "if (dlgpu_returns) return;");
  r->needs_flags |= breaks || returns;
  return breaks || returns;
}

static void leave_at_head(reader *r, const loop *l) {
  dlg_rewrite *edits = &r->o->edits;
  dlg_append(edits, l->condition - 1, "dlgpu_goes_on(&dlgpu_leaves, !dlgpu_leaves && (");
  dlg_prepend(edits, l->condition_end, l->condition == l->condition_end ? "1))" : "))");
  if (l->condition_end + 1 < l->close)
    dlg_wrap(edits, l->condition_end + 1, l->close, "dlgpu_leaves ? (void)0 : (void)(", ")");
}

/* In the loop's head, so that `continue` leads there too. */
static void meet_between_rounds(reader *r, const loop *l) {
  dlg_rewrite *edits = &r->o->edits;
  if (is_at(r, l->keyword, "do")) {
    dlg_replace(edits, l->head, "(" MEET ",");
  } else if (is_at(r, l->keyword, "while")) {
    dlg_replace(edits, l->keyword, "for");
    dlg_replace(edits, l->head, "(;");
    dlg_replace(edits, l->close, ";" MEET ")");
  } else {
    dlg_replace(edits, l->close, is_at(r, l->close - 1, ";") ? MEET ")" : "," MEET ")");
  }
}

static void mend_loop(reader *r, loop *l, statement body) {
  bool is_closed = body.ends_in_barrier && !body.last_jump && !(body.jumps & CONTINUES);
  if (is_closed || !find_condition(r, l) || !may_edit(r)) return;
  if (put_off_leaving(r, l)) leave_at_head(r, l);
  meet_between_rounds(r, l);
}

static statement read_loop(reader *r, size_t keyword) {
  bool is_do = is_at(r, keyword, "do");
  const way_out *outer = r->ways_out;
  r->ways_out = NULL;
  statement body = read_statement(r, is_do ? keyword + 1 : r->o->partner[keyword + 1] + 1);
  loop l = {.keyword = keyword, .head = is_do ? body.end + 1 : keyword + 1};
  if (!is_at(r, l.head, "(")) return give_up(r);
  size_t past_head = r->o->partner[l.head] + 1;
  l.end = is_do ? past_head + 1 : body.end;
  bool waits = body.waits || surely_waits(r, l.head, past_head);
  if (waits && !dlg_is_cxx(&r->o->unit)) mend_loop(r, &l, body);
  r->ways_out = outer;
  unsigned jumps = body.jumps & LEAVES;
  return (statement){.end = l.end, .jumps = jumps, .waits = waits, .has_met = waits && !jumps};
}

/* ---- Any statement, and functions ---- */

/* Threads that have met no barrier may come to a label, which so counts as a jump. */
static statement read_labelled(reader *r, size_t at) {
  bool is_case = is_at(r, at, "case") || is_at(r, at, "default");
  while (at < r->end && !is_at(r, at, ":"))
    at = dlg_cl_step(r->o, at);
  statement s = read_statement(r, at + 1);
  return (statement){
      .end = s.end, .jumps = s.jumps | (is_case ? BREAKS : LEAVES), .waits = s.waits};
}

static statement read_by_kind(reader *r, size_t at) {
  const dlg_token *token = &r->o->tokens[at];
  const char *word = token->symbol->text;
  if (cl_word_of(token) == CL_WORD_ATTRIBUTE) return read_statement(r, dlg_cl_step(r->o, at));
  if (dlg_is(token, "{")) return read_block(r, at);
  if (dlg_is(token, "do")) return read_loop(r, at);
  if (dlg_is_listed(word, "case default") || is_at(r, at + 1, ":")) return read_labelled(r, at);
  if (!dlg_is_listed(word, "if switch for while")) return read_simple(r, at);
  if (!is_at(r, at + 1, "(")) return give_up(r);
  if (dlg_is(token, "if")) return read_if(r, at + 1);
  return dlg_is(token, "switch") ? read_switch(r, at + 1) : read_loop(r, at);
}

static statement read_statement(reader *r, size_t at) {
  if (at >= r->end || r->is_lost || r->depth == DLG_MAX_NESTING) return give_up(r);
  r->depth++;
  statement s = read_by_kind(r, at);
  r->depth--;
  return s;
}

static size_t count_returns(const cl_outline *o, size_t first, size_t end) {
  size_t count = 0;
  for (; first < end; first++)
    count += dlg_is(&o->tokens[first], "return");
  return count;
}

/* What follows an early return is a branch too. */
static bool add_to_function(cl_outline *o, const cl_declaration *function) {
  reader r = {.o = o, .end = o->partner[function->body]};
  statement body = read_block(&r, function->body);
  if (count_returns(o, function->body, body.last_jump ? body.last_jump : r.end))
    end_with_meeting(&r, function->body, body);
  if (r.needs_flags)
    dlg_cl_open_body_with(o, function->body,
                          "int dlgpu_leaves = 0, dlgpu_returns = 0; (void)dlgpu_returns;");
  if (function->params && body.waits && !r.is_lost)
    mark_of(o, &o->tokens[function->params - 1])->word = true;
  return r.has_edited;
}

void dlg_cl_add_meetings(cl_outline *o, dlg_text *preface) {
  bool has_edited = false;
  for (size_t i = 0; i < o->declaration_count && o->unit.status == DLGPU_OK; i++)
    if (o->declarations[i].body) has_edited |= add_to_function(o, &o->declarations[i]);
  if (has_edited) dlg_text_add(preface, DEFINITION);
}
