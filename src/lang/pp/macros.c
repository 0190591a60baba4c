/* Defining and expanding macros.
 *
 * A macro's replacement goes on a stack of expansions, from which tokens are read before the file
 * is. While it is there the macro is active, and a token that names an active macro is painted so
 * that it never expands. That is why expansion ends; the step limit makes it end soon. */
#include "lang/pp/state.h"

#include "base/alloc.h"

typedef struct dlg_expansion {
  struct dlg_expansion *outer;
  const dlg_token *next;
  size_t left;
  dlg_macro *macro; /* NULL for an argument or a directive, past whose end nothing is read */
  dlg_tokens owned;
} expansion;

typedef struct argument {
  dlg_tokens written, expanded;
  bool is_expanded;
} argument;

/* ---- Definitions ---- */

void dlg_pp_define_dynamic_macros(dlg_pp *pp) {
  static const char *const names[] = {"__FILE__", "__LINE__", "__COUNTER__"};
  for (size_t i = 0; i < DLG_COUNT(names); i++) {
    dlg_macro *macro = dlg_lang_alloc(pp->unit, 1, sizeof *macro);
    if (!macro) return;
    macro->kind = (dlg_macro_kind)(DLG_MACRO_FILE + i);
    dlg_spelling *symbol = dlg_spelling_of(pp->unit, names[i]);
    symbol->macro = macro;
    symbol->is_settled = true;
  }
}

/* Numbers the parameters in their symbols, and returns where the body starts. */
static size_t read_params(dlg_pp *pp, const dlg_tokens *line, dlg_macro *macro) {
  const dlg_token *tokens = line->items;
  if (line->count > 2 && dlg_is(&tokens[2], ")")) return 3;
  for (size_t i = 2; i + 1 < line->count; i += 2) {
    macro->is_variadic = dlg_is(&tokens[i], "...");
    dlg_spelling *name =
        macro->is_variadic ? dlg_spelling_of(pp->unit, "__VA_ARGS__") : tokens[i].symbol;
    if ((!macro->is_variadic && tokens[i].kind != DLG_TOKEN_NAME) || name->param) break;
    if (macro->param_count == DLG_MAX_MACRO_PARAMS) {
      dlg_lang_fail(pp->unit, DLGPU_ERR_LIMIT, tokens, "a macro may have at most %d parameters",
                    DLG_MAX_MACRO_PARAMS);
      break;
    }
    name->param = (uint16_t)++macro->param_count;
    if (!macro->is_variadic && i + 2 < line->count && dlg_is(&tokens[i + 1], "...")) {
      macro->is_variadic = true;
      i++;
    }
    if (dlg_is(&tokens[i + 1], ")")) return i + 2;
    if (macro->is_variadic || !dlg_is(&tokens[i + 1], ",")) break;
  }
  dlg_lang_error(pp->unit, tokens, "the parameter list of macro '%s' is malformed",
                 tokens->symbol->text);
  return line->count;
}

static void check_operators(dlg_pp *pp, const dlg_macro *macro) {
  for (size_t i = 0; i < macro->length; i++) {
    const dlg_token *token = &macro->body[i];
    bool is_last = i + 1 == macro->length;
    if (dlg_is(token, "##") && (i == 0 || is_last))
      dlg_lang_error(pp->unit, token, "'##' cannot stand at either end of a macro");
    if (dlg_is(token, "#") && macro->kind == DLG_MACRO_FUNCTION && (is_last || !token[1].param))
      dlg_lang_error(pp->unit, token, "'#' is not followed by a macro parameter");
  }
}

void dlg_pp_define(dlg_pp *pp, const dlg_tokens *line) {
  dlg_macro *macro = dlg_lang_alloc(pp->unit, 1, sizeof *macro + line->count * sizeof(dlg_token));
  if (!macro) return;
  macro->is_predefined = !pp->in_program;
  size_t start = 1;
  if (line->count > 1 && dlg_is(&line->items[1], "(") && !line->items[1].spaced) {
    macro->kind = DLG_MACRO_FUNCTION;
    start = read_params(pp, line, macro);
  }
  for (size_t i = start; i < line->count; i++) {
    dlg_token token = line->items[i];
    token.param = token.symbol->param;
    token.is_from_macro = true;
    macro->body[macro->length++] = token;
  }
  for (size_t i = 0; i < start; i++)
    line->items[i].symbol->param = 0;
  if (macro->is_variadic) dlg_spelling_of(pp->unit, "__VA_ARGS__")->param = 0;
  check_operators(pp, macro);
  line->items[0].symbol->macro = macro;
}

/* ---- The stack of expansions ---- */

static expansion *push(dlg_pp *pp, const dlg_token *tokens, size_t count) {
  expansion *top = pp->spare_expansions;
  if (top)
    pp->spare_expansions = top->outer;
  else
    top = dlg_lang_alloc(pp->unit, 1, sizeof *top);
  if (!top) return NULL;
  *top = (expansion){.outer = pp->expansion, .next = tokens, .left = count};
  pp->expansion = top;
  return top;
}

static void pop(dlg_pp *pp) {
  expansion *top = pp->expansion;
  if (top->macro) top->macro->is_active = false;
  dlg_tokens_release(pp->unit, &top->owned);
  pp->expansion = top->outer;
  top->outer = pp->spare_expansions;
  pp->spare_expansions = top;
}

void dlg_pp_drop_expansions(dlg_pp *pp) {
  while (pp->expansion)
    pop(pp);
}

/* The expansion that the next token comes from, or NULL for the file. */
static expansion *current(dlg_pp *pp) {
  while (pp->expansion && !pp->expansion->left && pp->expansion->macro)
    pop(pp);
  return pp->expansion;
}

static dlg_token next_unexpanded(dlg_pp *pp) {
  expansion *top = current(pp);
  if (!top) return dlg_pp_file_token(pp);
  if (!top->left || pp->unit->status != DLGPU_OK) return dlg_end_token(pp->unit);
  top->left--;
  dlg_token token = *top->next++;
  if (token.symbol->macro && token.symbol->macro->is_active) token.painted = true;
  return token;
}

static bool next_is_bracket(dlg_pp *pp) {
  const expansion *top = current(pp);
  return top ? top->left && dlg_is(top->next, "(") : dlg_is(&pp->lexer->ahead, "(");
}

static void spend(dlg_pp *pp, const dlg_token *at, size_t steps) {
  pp->steps += steps;
  if (pp->steps > DLG_MAX_EXPANSION_STEPS)
    dlg_lang_fail(pp->unit, DLGPU_ERR_LIMIT, at, "expanding macros takes more than %d steps",
                  DLG_MAX_EXPANSION_STEPS);
}

/* ---- Replacement ---- */

static void read_arguments(dlg_pp *pp, const dlg_token *name, const dlg_macro *macro,
                           argument *args) {
  size_t index = 0;
  size_t depth = 0;
  bool has_surplus = false;
  dlg_token token = next_unexpanded(pp);
  while (token = next_unexpanded(pp), depth || !dlg_is(&token, ")")) {
    if (token.kind == DLG_TOKEN_END) {
      dlg_lang_error(pp->unit, name, "the arguments of macro '%s' never end", name->symbol->text);
      return;
    }
    spend(pp, name, 1);
    depth += dlg_is(&token, "(");
    depth -= dlg_is(&token, ")");
    bool takes_rest = macro->is_variadic && index + 1 == macro->param_count;
    if (!depth && !takes_rest && dlg_is(&token, ","))
      index++;
    else if (index < macro->param_count)
      dlg_tokens_add(pp->unit, &args[index].written, token);
    else
      has_surplus = true;
  }
  if (!token.is_from_macro) pp->call_line = token.line;
  if (has_surplus || index >= dlg_max(macro->param_count, 1) ||
      index + 1 + macro->is_variadic < macro->param_count)
    dlg_lang_error(pp->unit, name, "macro '%s' takes %zu arguments, but is given %zu",
                   name->symbol->text, macro->param_count, index + 1);
}

static dlg_token token_from(dlg_pp *pp, dlg_token at, dlg_token_kind kind, dlg_text *text) {
  if (text->failed) dlg_lang_no_memory(pp->unit);
  spend(pp, &at, text->length);
  at = dlg_respell(pp->unit, at, kind, dlg_text_get(text));
  dlg_text_release(text);
  return at;
}

static dlg_token stringify(dlg_pp *pp, dlg_token at, const dlg_tokens *tokens) {
  dlg_text text = {0};
  dlg_text_add(&text, "\"");
  for (size_t i = 0; i < tokens->count && pp->unit->status == DLGPU_OK; i++) {
    const dlg_token *token = &tokens->items[i];
    bool is_literal = token->kind == DLG_TOKEN_STRING || token->kind == DLG_TOKEN_CHAR;
    spend(pp, &at, token->symbol->length);
    dlg_pp_rely_on_spelling(pp, token);
    if (i > 0 && token->spaced) dlg_text_add(&text, " ");
    for (const char *c = token->symbol->text; *c; c++) {
      if (is_literal && (*c == '"' || *c == '\\')) dlg_text_add(&text, "\\");
      dlg_text_append(&text, c, 1);
    }
  }
  dlg_text_add(&text, "\"");
  dlg_token_kind kind;
  if (dlg_scan_token(dlg_text_get(&text), &kind) != text.length) kind = DLG_TOKEN_STRAY;
  return token_from(pp, at, kind, &text);
}

static dlg_token paste(dlg_pp *pp, dlg_token left, const dlg_token *right) {
  dlg_text text = {0};
  dlg_pp_rely_on_spelling(pp, &left);
  dlg_pp_rely_on_spelling(pp, right);
  dlg_text_add(&text, left.symbol->text);
  dlg_text_add(&text, right->symbol->text);
  dlg_token_kind kind;
  if (!text.failed && dlg_scan_token(dlg_text_get(&text), &kind) != text.length)
    dlg_lang_error(pp->unit, &left, "pasting '%s' and '%s' does not give one token",
                   left.symbol->text, right->symbol->text);
  return token_from(pp, left, text.failed ? DLG_TOKEN_STRAY : kind, &text);
}

typedef struct replacement {
  const dlg_token *name;
  dlg_tokens tokens;
  bool pastes;        /* the next piece follows a ## */
  bool left_is_empty; /* and what stands before that ## came to nothing */
  bool owes_space;
} replacement;

/* Appends what one element of a macro's body stands for. */
static void add_piece(dlg_pp *pp, replacement *r, const dlg_token *tokens, size_t count,
                      bool spaced) {
  bool joins = r->pastes && !r->left_is_empty && r->tokens.count;
  if (!r->pastes) r->owes_space |= spaced;
  spend(pp, r->name, count + 1);
  for (size_t i = 0; i < count && pp->unit->status == DLGPU_OK; i++) {
    dlg_token token = tokens[i];
    token.file = r->name->file;
    token.line = r->name->line;
    token.indent = r->name->indent;
    if (i == 0) token.spaced = r->owes_space;
    r->owes_space = false;
    if (i == 0 && joins) token = paste(pp, r->tokens.items[--r->tokens.count], &token);
    dlg_tokens_add(pp->unit, &r->tokens, token);
  }
  r->left_is_empty = !count && !joins;
  r->pastes = false;
}

static const dlg_tokens *expansion_of(dlg_pp *pp, argument *arg) {
  if (arg->is_expanded) return &arg->expanded;
  uint32_t call_line = pp->call_line;
  dlg_pp_expand(pp, arg->written.items, arg->written.count, &arg->expanded);
  pp->call_line = call_line;
  for (size_t i = 0; i < arg->expanded.count; i++)
    arg->expanded.items[i].was_expanded = true;
  arg->is_expanded = true;
  return &arg->expanded;
}

static void add_argument(dlg_pp *pp, replacement *r, const dlg_macro *macro, size_t position,
                         argument *arg) {
  const dlg_token *token = &macro->body[position];
  bool is_pasted = r->pastes || (position + 1 < macro->length && dlg_is(token + 1, "##"));
  /* GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma if nothing follows it. */
  if (r->pastes && macro->is_variadic && token->param == macro->param_count &&
      dlg_is(token - 2, ",") && r->tokens.count) {
    r->pastes = false;
    if (!arg->written.count) r->tokens.count--;
  }
  const dlg_tokens *tokens = is_pasted ? &arg->written : expansion_of(pp, arg);
  add_piece(pp, r, tokens->items, tokens->count, token->spaced);
}

/* The position of the bracket that closes a `__VA_OPT__(` at `position`; 0 if none stands there. */
static size_t end_of_optional(const dlg_macro *macro, size_t position) {
  if (!macro->is_variadic || !dlg_is(&macro->body[position], "__VA_OPT__")) return 0;
  size_t depth = 0;
  for (size_t i = position + 1; i < macro->length; i++) {
    depth += dlg_is(&macro->body[i], "(");
    if (!depth) break;
    if (dlg_is(&macro->body[i], ")") && !--depth) return i;
  }
  return 0;
}

static void replace(dlg_pp *pp, const dlg_token *name, dlg_macro *macro, argument *args) {
  replacement r = {.name = name};
  size_t optional_end = 0;
  for (size_t i = 0; i < macro->length && pp->unit->status == DLGPU_OK; i++) {
    const dlg_token *token = &macro->body[i];
    if (optional_end && i == optional_end) {
      optional_end = 0;
    } else if (args && !optional_end && end_of_optional(macro, i)) {
      size_t end = end_of_optional(macro, i++);
      if (end > i + 1 && expansion_of(pp, &args[macro->param_count - 1])->count) {
        optional_end = end;
        r.owes_space |= token->spaced;
      } else {
        add_piece(pp, &r, token, 0, token->spaced);
        spend(pp, name, end - i);
        i = end;
      }
    } else if (dlg_is(token, "##")) {
      r.pastes = true;
    } else if (args && dlg_is(token, "#")) {
      dlg_token string = stringify(pp, *name, &args[macro->body[++i].param - 1].written);
      add_piece(pp, &r, &string, 1, token->spaced);
    } else if (args && token->param) {
      add_argument(pp, &r, macro, i, &args[token->param - 1]);
    } else {
      add_piece(pp, &r, token, 1, token->spaced);
    }
  }
  if (r.tokens.count) r.tokens.items[0].spaced = name->spaced;
  pp->owes_space = !r.tokens.count && name->spaced;
  expansion *top = push(pp, r.tokens.items, r.tokens.count);
  if (!top) {
    dlg_tokens_release(pp->unit, &r.tokens);
    return;
  }
  top->owned = r.tokens;
  top->macro = macro;
  macro->is_active = true;
}

static void call(dlg_pp *pp, const dlg_token *name, dlg_macro *macro) {
  argument *args = dlg_alloc(macro->param_count * sizeof *args);
  if (!args) {
    dlg_lang_no_memory(pp->unit);
    return;
  }
  read_arguments(pp, name, macro, args);
  replace(pp, name, macro, args);
  for (size_t i = 0; i < macro->param_count; i++) {
    dlg_tokens_release(pp->unit, &args[i].written);
    dlg_tokens_release(pp->unit, &args[i].expanded);
  }
  dlg_release(args);
}

static dlg_token dynamic_value(dlg_pp *pp, dlg_token name, dlg_macro_kind kind) {
  dlg_text text = {0};
  /* In a macro's body, clang's __LINE__ is where the call ends. */
  uint32_t line = name.is_from_macro && pp->setup->is_like_clang ? pp->call_line : name.line;
  if (kind == DLG_MACRO_FILE)
    dlg_text_quote(&text, name.file);
  else
    dlg_text_format(&text, "%zu", kind == DLG_MACRO_LINE ? line : pp->counter++);
  return token_from(pp, name, kind == DLG_MACRO_FILE ? DLG_TOKEN_STRING : DLG_TOKEN_NUMBER, &text);
}

dlg_token dlg_pp_next(dlg_pp *pp) {
  for (;;) {
    dlg_token token = next_unexpanded(pp);
    if (pp->owes_space) token.spaced = true;
    pp->owes_space = false;
    if (token.kind == DLG_TOKEN_NAME)
      dlg_pp_tell(pp, pp->in_condition ? DLG_PP_TESTS_VALUE : DLG_PP_NAME, &token, NULL);
    dlg_macro *macro = token.symbol->macro;
    if (!macro || token.painted || token.kind != DLG_TOKEN_NAME) return token;
    if (macro->kind == DLG_MACRO_OBJECT && !token.is_from_macro) pp->call_line = token.line;
    if (macro->kind == DLG_MACRO_OBJECT)
      replace(pp, &token, macro, NULL);
    else if (macro->kind != DLG_MACRO_FUNCTION)
      return dynamic_value(pp, token, macro->kind);
    else if (next_is_bracket(pp))
      call(pp, &token, macro);
    else
      return token;
  }
}

/* `defined NAME` is decided here if the program has settled it, and else left to the evaluator. */
static void add_defined(dlg_pp *pp, dlg_token keyword, dlg_tokens *out) {
  bool is_bracketed = next_is_bracket(pp);
  if (is_bracketed) next_unexpanded(pp);
  dlg_token name = next_unexpanded(pp);
  dlg_token closing = is_bracketed ? next_unexpanded(pp) : name;
  if (name.kind != DLG_TOKEN_NAME || (is_bracketed && !dlg_is(&closing, ")")))
    dlg_lang_error(pp->unit, &keyword, "'defined' needs the name of a macro");
  dlg_pp_tell(pp, DLG_PP_TESTS_DEFINED, &name, NULL);
  if (name.symbol->is_settled)
    name = dlg_respell(pp->unit, name, DLG_TOKEN_NUMBER, name.symbol->macro ? "1" : "0");
  else
    dlg_tokens_add(pp->unit, out, keyword);
  dlg_tokens_add(pp->unit, out, name);
}

/* These tests take their operand as it is written, and so does __has_include a <name>. */
static bool shields_operand(dlg_pp *pp, const dlg_token *test) {
  if (!dlg_starts_with(test->symbol->text, "__") || !next_is_bracket(pp)) return false;
  const expansion *top = current(pp);
  if (dlg_is(test, "__has_include")) return top && top->left > 1 && dlg_is(top->next + 1, "<");
  return dlg_is_listed(test->symbol->text,
                       "__has_builtin __has_feature __has_extension __is_identifier");
}

static void add_shielded(dlg_pp *pp, dlg_token token, dlg_tokens *out) {
  for (; token.kind != DLG_TOKEN_END; token = next_unexpanded(pp)) {
    dlg_tokens_add(pp->unit, out, token);
    if (dlg_is(&token, ")")) return;
  }
}

void dlg_pp_expand(dlg_pp *pp, const dlg_token *tokens, size_t count, dlg_tokens *out) {
  if (!count) return;
  const expansion *outer = pp->expansion;
  if (++pp->nesting > DLG_MAX_NESTING)
    dlg_lang_fail(pp->unit, DLGPU_ERR_LIMIT, tokens, "macro calls nest more than %d deep",
                  DLG_MAX_NESTING);
  push(pp, tokens, count);
  for (dlg_token token; token = dlg_pp_next(pp), token.kind != DLG_TOKEN_END;) {
    if (pp->in_condition && dlg_is(&token, "defined"))
      add_defined(pp, token, out);
    else if (pp->in_condition && shields_operand(pp, &token))
      add_shielded(pp, token, out);
    else
      dlg_tokens_add(pp->unit, out, token);
  }
  while (pp->expansion != outer)
    pop(pp);
  pp->nesting--;
}
