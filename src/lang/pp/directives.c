/* Reading files: conditions, includes and the other directives. */
#include "lang/pp/state.h"

#include "base/error.h"
#include "lang/pp/constant.h"

typedef struct dlg_condition {
  struct dlg_condition *outer;
  dlg_token at;
  bool is_skipping; /* the current group */
  bool is_decided;  /* no later group will be taken */
  bool has_else;
} condition;

typedef struct dlg_open_file {
  struct dlg_open_file *outer;
  dlg_source_file source;
  dlg_lexer lexer;
  const condition *conditions; /* those that were open when it was entered */
  size_t depth;
} open_file;

typedef struct dlg_pushed_macro {
  struct dlg_pushed_macro *earlier;
  dlg_macro *macro;
  bool is_settled;
} pushed_macro;

static void pass_on(dlg_pp *pp, const dlg_token *at, const char *text) {
  dlg_preprocessed *out = pp->out;
  dlg_kept_line *all = dlg_lang_grow(pp->unit, out->directives, out->directive_count, sizeof *all);
  if (!all) return;
  all[out->directive_count++] = (dlg_kept_line){out->tokens.count, *at, text};
  out->directives = all;
}

/* Spaces everywhere keep apart what macros have put side by side. */
static const char *spell(dlg_pp *pp, const dlg_tokens *tokens, bool space_all) {
  size_t length = 0;
  for (size_t i = 0; i < tokens->count; i++) {
    if (space_all) tokens->items[i].spaced = true;
    length += tokens->items[i].symbol->length;
  }
  dlg_text text = {0};
  if (length > DLG_MAX_SOURCE_BYTES)
    dlg_lang_fail(pp->unit, DLGPU_ERR_LIMIT, tokens->items, "the directive is longer than %d MiB",
                  DLG_MAX_SOURCE_BYTES >> 20);
  else
    dlg_tokens_spell(tokens->items, tokens->count, &text);
  return dlg_lang_keep(pp->unit, &text);
}

static void expand_in_place(dlg_pp *pp, dlg_tokens *line) {
  dlg_tokens expanded = {0};
  dlg_pp_expand(pp, line->items, line->count, &expanded);
  dlg_tokens_release(pp->unit, line);
  *line = expanded;
}

static bool starts_with_name(dlg_pp *pp, const dlg_token *at, const dlg_tokens *line) {
  if (line->count && line->items[0].kind == DLG_TOKEN_NAME) return true;
  dlg_lang_error(pp->unit, at, "#%s needs the name of a macro", at->symbol->text);
  return false;
}

/* ---- Conditions ---- */

static void count_include(dlg_pp *pp, const dlg_token *at) {
  if (++pp->include_count > DLG_MAX_INCLUDES)
    dlg_lang_fail(pp->unit, DLGPU_ERR_LIMIT, at, "more than %d #include lines were read",
                  DLG_MAX_INCLUDES);
}

/* False if there is none, or if the search has failed the unit. */
static bool find_header(dlg_pp *pp, const dlg_token *at, const char *name, bool angled,
                        dlg_source_file *out) {
  const dlg_lang_input *input = pp->setup->input;
  const dlg_source_file *built_in = pp->setup->built_in_header;
  if (pp->unit->status != DLGPU_OK) return false; /* the search would replace the cause */
  *out = built_in && !strcmp(name, built_in->name) ? *built_in : (dlg_source_file){0};
  if (out->text || !input->include) return out->text;
  dlgpu_status status = input->include(input->user, &pp->file->source, name, angled, out);
  if (status != DLGPU_OK) dlg_lang_fail(pp->unit, status, at, "%s", dlg_cause());
  return status == DLGPU_OK && out->text;
}

/* Only a header that is somewhere counts, and not one that a translator stands in for. */
static bool has_header(dlg_pp *pp, const dlg_tokens *operand) {
  const char *text = spell(pp, operand, false);
  size_t length = strlen(text);
  if (length < 3 || pp->unit->status != DLGPU_OK) return false;
  const char *name = dlg_intern(pp->unit, text + 1, length - 2)->text;
  dlg_source_file source;
  return find_header(pp, operand->items, name, text[0] == '<', &source) && source.identity[0];
}

static void answer_has_include(dlg_pp *pp, dlg_tokens *line) {
  size_t kept = 0;
  for (size_t i = 0; i < line->count; i++) {
    dlg_token token = line->items[i];
    if (dlg_is(&token, "__has_include")) {
      count_include(pp, &token);
      size_t first = dlg_min(i + 2, line->count);
      for (i = first; i < line->count && !dlg_is(&line->items[i], ")");)
        i++;
      bool is_there =
          has_header(pp, &(dlg_tokens){.items = line->items + first, .count = i - first});
      token = dlg_respell(pp->unit, token, DLG_TOKEN_NUMBER, is_there ? "1" : "0");
    }
    line->items[kept++] = token;
  }
  line->count = kept;
}

/* Turns the names that the program has settled into 0, and tells whether any others are left. What
 * stands in the brackets after one of those is its operand, and stays. */
static bool resolve_names(dlg_pp *pp, dlg_tokens *line) {
  bool has_unknown = false;
  size_t depth = 0;
  for (size_t i = 0; i < line->count; i++) {
    dlg_token *token = &line->items[i];
    if (dlg_is(token, "(") && (depth || (i && token[-1].kind == DLG_TOKEN_NAME))) depth++;
    if (dlg_is(token, ")") && depth) depth--;
    if (token->kind != DLG_TOKEN_NAME || depth) continue;
    if (token->symbol->is_settled)
      *token = dlg_respell(pp->unit, *token, DLG_TOKEN_NUMBER, "0");
    else
      has_unknown = true;
  }
  return has_unknown;
}

/* What we cannot evaluate, such as a call of the next preprocessor's macro, is taken for false. */
static bool guess(dlg_pp *pp, const dlg_token *at, const dlg_tokens *line) {
  if (pp->unit->status != DLGPU_OK) return false;
  bool holds = dlg_evaluate(pp->unit, at, line->items, line->count) != 0;
  if (pp->unit->status != DLGPU_ERR_COMPILE) return holds;
  pp->unit->status = DLGPU_OK;
  return false;
}

static bool test_expression(dlg_pp *pp, const dlg_token *at, dlg_tokens *line) {
  pp->in_condition = true;
  expand_in_place(pp, line);
  pp->in_condition = false;
  answer_has_include(pp, line);
  if (!resolve_names(pp, line) || !pp->setup->is_first_of_two)
    return dlg_evaluate(pp->unit, at, line->items, line->count) != 0;
  bool holds = guess(pp, at, line);
  return dlg_pp_decide(pp, at, spell(pp, line, true), holds);
}

static bool test(dlg_pp *pp, const dlg_token *at, dlg_tokens *line) {
  if (dlg_is(at, "else")) return true;
  if (dlg_is(at, "if") || dlg_is(at, "elif")) return test_expression(pp, at, line);
  if (!starts_with_name(pp, at, line)) return false;
  dlg_pp_tell(pp, DLG_PP_TESTS_DEFINED, line->items, NULL);
  const dlg_spelling *name = line->items[0].symbol;
  bool is_defined = name->is_settled ? name->macro != NULL : name->is_assumed;
  if (!name->is_settled && pp->setup->is_first_of_two)
    is_defined =
        dlg_pp_decide(pp, at, dlg_lang_format(pp->unit, "defined %s", name->text), is_defined);
  return is_defined == dlg_is_listed(at->symbol->text, "ifdef elifdef");
}

static bool is_skipping(const dlg_pp *pp) {
  return pp->conditions && pp->conditions->is_skipping;
}

static void enter_group(dlg_pp *pp, const dlg_token *at, dlg_tokens *line) {
  condition *open = pp->conditions;
  open->has_else = dlg_is(at, "else");
  open->is_skipping = open->is_decided || !test(pp, at, line);
  open->is_decided |= !open->is_skipping;
}

static void do_if(dlg_pp *pp, const dlg_token *at, dlg_tokens *line) {
  condition *open = dlg_lang_alloc(pp->unit, 1, sizeof *open);
  if (!open) return;
  *open = (condition){.outer = pp->conditions, .at = *at, .is_decided = is_skipping(pp)};
  pp->conditions = open;
  enter_group(pp, at, line);
}

static void do_else_or_end(dlg_pp *pp, const dlg_token *at, dlg_tokens *line) {
  if (!pp->conditions || pp->conditions == pp->file->conditions)
    dlg_lang_error(pp->unit, at, "#%s without #if", at->symbol->text);
  else if (dlg_is(at, "endif"))
    pp->conditions = pp->conditions->outer;
  else if (pp->conditions->has_else)
    dlg_lang_error(pp->unit, at, "#%s after #else", at->symbol->text);
  else
    enter_group(pp, at, line);
}

/* ---- Files ---- */

/* A symbol that no token can spell, settled once the file has said #pragma once. */
static dlg_spelling *once_mark(dlg_pp *pp, const dlg_source_file *source) {
  return dlg_spelling_of(pp->unit, dlg_lang_format(pp->unit, "\n%s", source->identity));
}

static void enter_file(dlg_pp *pp, const dlg_token *at, const dlg_source_file *source) {
  size_t depth = pp->file ? pp->file->depth + 1 : 0;
  pp->bytes_read += source->length;
  if (depth > DLG_MAX_INCLUDE_DEPTH)
    dlg_lang_fail(pp->unit, DLGPU_ERR_LIMIT, at, "#include nests more than %d deep",
                  DLG_MAX_INCLUDE_DEPTH);
  if (pp->bytes_read > DLG_MAX_SOURCE_BYTES)
    dlg_lang_fail(pp->unit, DLGPU_ERR_LIMIT, at, "the program and its headers exceed %d MiB",
                  DLG_MAX_SOURCE_BYTES >> 20);
  open_file *file = pp->unit->status == DLGPU_OK ? dlg_lang_alloc(pp->unit, 1, sizeof *file) : NULL;
  if (!file) return;
  *file = (open_file){
      .outer = pp->file, .source = *source, .conditions = pp->conditions, .depth = depth};
  dlg_lexer_start(&file->lexer, pp->unit, source->name, source->text);
  pp->file = file;
  pp->lexer = &file->lexer;
  if (!depth) pp->out->text = file->lexer.text;
}

static void leave_file(dlg_pp *pp) {
  if (pp->conditions && pp->conditions != pp->file->conditions)
    dlg_lang_error(pp->unit, &pp->conditions->at, "#%s without #endif",
                   pp->conditions->at.symbol->text);
  pp->file = pp->file->outer;
  pp->lexer = pp->file ? &pp->file->lexer : NULL;
}

static void do_include(dlg_pp *pp, const dlg_token *at, dlg_tokens *line) {
  expand_in_place(pp, line);
  if (line->count && !dlg_is(line->items, "<")) line->count = 1;
  const char *text = spell(pp, line, false);
  size_t length = strlen(text);
  if (length < 3 || !dlg_is_one_of(text[0], "<\"") ||
      text[length - 1] != (text[0] == '<' ? '>' : '"'))
    dlg_lang_error(pp->unit, at, "#include needs \"name\" or <name>");
  count_include(pp, at);
  if (pp->unit->status != DLGPU_OK) return;
  const char *name = dlg_intern(pp->unit, text + 1, length - 2)->text;
  dlg_source_file source;
  if (!find_header(pp, at, name, text[0] == '<', &source)) {
    dlg_lang_error(pp->unit, at, "cannot find the header '%s'; name its folder with -I", name);
    return;
  }
  /* The mark is assumed once the file has been read at all. */
  dlg_spelling *once = once_mark(pp, &source);
  bool is_skipped = once->is_settled || (once->is_assumed && dlg_is(at, "import"));
  once->is_assumed = true;
  once->is_settled |= dlg_is(at, "import");
  if (!is_skipped) enter_file(pp, at, &source);
}

/* ---- The other directives ---- */

static void do_define_or_undef(dlg_pp *pp, const dlg_token *at, dlg_tokens *line) {
  if (!starts_with_name(pp, at, line)) return;
  dlg_spelling *name = line->items[0].symbol;
  if (dlg_is(line->items, "defined")) dlg_lang_error(pp->unit, at, "'defined' cannot be a macro");
  /* From here on the name is ours, whatever the next preprocessor made of it. */
  bool was_theirs = !name->is_settled || (name->macro && name->macro->is_predefined);
  if (was_theirs && pp->setup->is_first_of_two && pp->in_program)
    pass_on(pp, at, dlg_lang_format(pp->unit, "#undef %s", name->text));
  name->is_settled = true;
  name->macro = NULL;
  if (dlg_is(at, "define")) dlg_pp_define(pp, line);
}

static void do_line(dlg_pp *pp, const dlg_token *at, dlg_tokens *line) {
  expand_in_place(pp, line);
  const char *digits = line->count ? line->items[0].symbol->text : "";
  uint64_t number = 0;
  for (; dlg_is_digit(*digits) && number <= INT32_MAX; digits++)
    number = number * 10 + dlg_digit_value(*digits);
  if (!line->count || *digits || number > INT32_MAX ||
      (line->count > 1 && line->items[1].kind != DLG_TOKEN_STRING)) {
    dlg_lang_error(pp->unit, at, "#line needs a line number, and then at most a file name");
    return;
  }
  dlg_text name = {0};
  if (line->count > 1) dlg_string_value(&line->items[1], &name);
  const char *file = line->count > 1 ? dlg_lang_keep(pp->unit, &name) : pp->lexer->file;
  dlg_lexer_renumber(pp->lexer, file, (uint32_t)number);
}

static void do_message(dlg_pp *pp, const dlg_token *at, dlg_tokens *line) {
  if (pp->setup->leaves_messages)
    pass_on(pp, at, dlg_lang_format(pp->unit, "#%s %s", at->symbol->text, spell(pp, line, false)));
  else if (dlg_is(at, "error"))
    dlg_lang_error(pp->unit, at, "#error %s", spell(pp, line, false));
  else
    dlg_lang_warn(pp->unit, at, "%s", spell(pp, line, false));
}

static void do_nothing(dlg_pp *pp, const dlg_token *at, dlg_tokens *line) {
  (void)pp, (void)at, (void)line;
}

static void push_or_pop_macro(dlg_pp *pp, const dlg_token *at, const dlg_tokens *line) {
  const dlg_token *words = line->items;
  if (line->count < 4 || !dlg_is(&words[1], "(") || words[2].kind != DLG_TOKEN_STRING ||
      !dlg_is(&words[3], ")")) {
    dlg_lang_error(pp->unit, at, "#pragma %s needs a string in brackets", words->symbol->text);
    return;
  }
  dlg_spelling *name = dlg_intern(pp->unit, words[2].symbol->text + 1, words[2].symbol->length - 2);
  if (dlg_is(words, "push_macro")) {
    pushed_macro *saved = dlg_lang_alloc(pp->unit, 1, sizeof *saved);
    if (!saved) return;
    *saved = (pushed_macro){name->pushed, name->macro, name->is_settled};
    name->pushed = saved;
  } else if (name->pushed) {
    name->macro = name->pushed->macro;
    name->is_settled = name->pushed->is_settled;
    name->pushed = name->pushed->earlier;
  }
}

static void do_pragma(dlg_pp *pp, const dlg_token *at, dlg_tokens *line) {
  if (!line->count) return;
  const char *word = line->items[0].symbol->text;
  if (strcmp(word, "once") == 0) {
    once_mark(pp, &pp->file->source)->is_settled = true;
    return;
  }
  if (dlg_is_listed(word, "push_macro pop_macro")) {
    push_or_pop_macro(pp, at, line);
    /* The macro may be one of the next preprocessor's own. */
    if (!pp->setup->is_first_of_two) return;
  }
  /* The compilers expand macros in these, and the next one will not know ours. */
  if (dlg_is_listed(word, "unroll unroll_and_jam pack clang GCC message")) {
    line->items[0].painted = true;
    expand_in_place(pp, line);
  }
  for (size_t i = 0; i < line->count; i++)
    if (line->items[i].kind == DLG_TOKEN_STRAY) return;
  pass_on(pp, at, dlg_lang_format(pp->unit, "#pragma %s", spell(pp, line, true)));
}

static void obey(dlg_pp *pp, const dlg_token *at, dlg_tokens *line) {
  static const struct {
    const char *names;
    void (*run)(dlg_pp *pp, const dlg_token *at, dlg_tokens *line);
    bool counts_when_skipped;
  } directives[] = {{"define undef", do_define_or_undef, false},
                    {"if ifdef ifndef", do_if, true},
                    {"elif elifdef elifndef else endif", do_else_or_end, true},
                    {"include import", do_include, false},
                    {"ident sccs", do_nothing, false},
                    {"pragma", do_pragma, false},
                    {"line", do_line, false},
                    {"error warning", do_message, false}};
  dlg_pp_tell(pp, is_skipping(pp) ? DLG_PP_SKIPPED_DIRECTIVE : DLG_PP_DIRECTIVE, at, line);
  for (size_t i = 0; i < DLG_COUNT(directives); i++) {
    if (!dlg_is_listed(at->symbol->text, directives[i].names)) continue;
    if (directives[i].counts_when_skipped || !is_skipping(pp)) directives[i].run(pp, at, line);
    return;
  }
  if (!is_skipping(pp)) dlg_lang_error(pp->unit, at, "#%s is not a directive", at->symbol->text);
}

static void read_directive(dlg_pp *pp) {
  if (pp->lexer->ahead.starts_line) return;
  /* Preprocessors write #line without the word. */
  dlg_token at = pp->lexer->ahead.kind == DLG_TOKEN_NUMBER
                     ? dlg_respell(pp->unit, pp->lexer->ahead, DLG_TOKEN_NAME, "line")
                     : dlg_lexer_next(pp->lexer);
  dlg_tokens line = {0};
  dlg_lexer_rest_of_line(pp->lexer, &line);
  if (pp->unit->status == DLGPU_OK) obey(pp, &at, &line);
  dlg_tokens_release(pp->unit, &line);
}

dlg_token dlg_pp_file_token(dlg_pp *pp) {
  for (;;) {
    dlg_token token = dlg_lexer_next(pp->lexer);
    if (token.starts_line && dlg_is(&token, "#"))
      read_directive(pp);
    else if (token.kind == DLG_TOKEN_END || !is_skipping(pp))
      return token;
    else
      dlg_pp_tell(pp, DLG_PP_SKIPPED_TOKEN, &token, NULL);
  }
}

static void read_pragma_operator(dlg_pp *pp, const dlg_token *at) {
  dlg_token opening = dlg_pp_next(pp);
  dlg_token string = dlg_pp_next(pp);
  dlg_token closing = dlg_pp_next(pp);
  if (!dlg_is(&opening, "(") || string.kind != DLG_TOKEN_STRING || !dlg_is(&closing, ")")) {
    dlg_lang_error(pp->unit, at, "_Pragma needs a string literal in brackets");
    return;
  }
  dlg_text text = {0};
  dlg_string_value(&string, &text);
  dlg_lexer lexer;
  dlg_lexer_start(&lexer, pp->unit, at->file, dlg_lang_keep(pp->unit, &text));
  lexer.ahead.starts_line = lexer.ahead.kind == DLG_TOKEN_END;
  dlg_tokens line = {0};
  dlg_lexer_rest_of_line(&lexer, &line);
  do_pragma(pp, at, &line);
  dlg_tokens_release(pp->unit, &line);
}

/* ---- The whole ---- */

/* Reads a file with all that it includes, and returns the token that ends it. */
static dlg_token read_source(dlg_pp *pp, const dlg_source_file *source) {
  dlg_token token = {.symbol = &pp->unit->nothing, .file = source->name, .line = 1};
  enter_file(pp, &token, source);
  while (pp->file) {
    token = dlg_pp_next(pp);
    if (token.kind == DLG_TOKEN_END)
      leave_file(pp);
    else if (token.kind == DLG_TOKEN_STRAY || token.kind == DLG_TOKEN_HEADER ||
             token.symbol->text[0] == '#')
      dlg_lang_error(pp->unit, &token, "stray or unclosed %.40s", token.symbol->text);
    else if (dlg_is(&token, "_Pragma"))
      read_pragma_operator(pp, &token);
    else
      dlg_tokens_add(pp->unit, &pp->out->tokens, token);
  }
  return token;
}

static void read_text(dlg_pp *pp, const char *name, const char *text) {
  read_source(pp, &(dlg_source_file){name, name, text, strlen(text)});
}

/* Each option is a file of its own and one line long, so it can define its macro and no more. */
static void read_option(dlg_pp *pp, const char *option) {
  if (!dlg_starts_with(option, "-D") && !dlg_starts_with(option, "-U")) return;
  const char *name = option + 2;
  int name_length = (int)strcspn(name, "=\n");
  const char *value = name[name_length] == '=' ? name + name_length + 1 : "1";
  read_text(pp, "<options>",
            dlg_lang_format(pp->unit, "#%s %.*s %.*s", option[1] == 'D' ? "define" : "undef",
                            name_length, name, (int)strcspn(value, "\n"), value));
}

dlgpu_status dlg_preprocess(dlg_lang_unit *unit, const dlg_pp_setup *setup, dlg_preprocessed *out) {
  *out = (dlg_preprocessed){0};
  dlg_pp pp = {.unit = unit, .setup = setup, .out = out};
  dlg_pp_define_dynamic_macros(&pp);
  read_text(&pp, "<built in>", setup->predefined);
  pp.in_program = true;
  for (const char *const *option = setup->input->options; option && *option; option++)
    read_option(&pp, *option);
  dlg_tokens_add(unit, &out->tokens, read_source(&pp, &setup->input->file));
  dlg_pp_drop_expansions(&pp);
  return unit->status;
}
