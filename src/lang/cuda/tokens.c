/* From text to C++ tokens, and looking ahead among them by their brackets. */
#include "lang/cuda/parser.h"

#include "lang/pp/lexer.h"

enum { LOOKAHEAD = 4 };

/* In the order of cu_word, and then of the flags. */
static const char *const KEYWORDS[] = {
    "",
    ("alignof __alignof __alignof__ asm __asm __asm__ break case catch const_cast continue "
     "default delete do dynamic_cast else false for goto if namespace new noexcept nullptr "
     "operator private protected public reinterpret_cast return sizeof static_assert static_cast "
     "switch template this throw true try typeid using while"),
    ("__attribute__ __attribute __align__ __builtin_align__ alignas __launch_bounds__ __declspec "
     "__maxnreg__ __cluster_dims__"),
    "void bool char short int long float double signed unsigned",
    "struct class union",
    "decltype typeof __typeof __typeof__ __underlying_type",
    "enum typename auto",
    "const __const",
    "volatile __volatile__",
    "__restrict__ __restrict",
    "typedef",
    "static",
    "extern",
    "constexpr consteval",
    "__device__ __managed__",
    "__global__",
    "__shared__",
    "__constant__",
    "friend",
    "explicit",
    "virtual",
    "mutable",
    ("inline __inline __inline__ __forceinline__ __forceinline __noinline__ __inline_hint__ "
     "__host__ register __extension__ __grid_constant__")};

static void add_instance(ir_compiler *c, const char *text) {
  dlg_lexer lexer;
  dlg_lexer_start(&lexer, &c->unit, "<instances>", text);
  dlg_token token;
  do {
    token = dlg_lexer_next(&lexer);
    dlg_tokens_add(&c->unit, &c->source->program.tokens, token);
  } while (token.kind != DLG_TOKEN_END);
}

static void pair_brackets(ir_compiler *c) {
  const dlg_tokens *tokens = &c->source->program.tokens;
  uint32_t open[DLG_MAX_NESTING];
  size_t depth = 0;
  uint32_t *partners = c->cuda->partners = dlg_ir_alloc(c, tokens->count * sizeof *partners);
  for (uint32_t i = 0; i < tokens->count; i++) {
    const dlg_token *token = &tokens->items[i];
    const char *text = token->kind == DLG_TOKEN_PUNCT ? token->symbol->text : "";
    const dlg_token *last = depth ? &tokens->items[open[depth - 1]] : NULL;
    if (token->kind == DLG_TOKEN_END && last)
      dlg_lang_error(&c->unit, last, "this '%s' is never closed", last->symbol->text);
    if (dlg_is_one_of(*text, "([{")) {
      if (depth == DLG_MAX_NESTING) dlg_ir_exceed(c, token, "the nesting", DLG_MAX_NESTING);
      open[depth++] = i;
    } else if (dlg_is_one_of(*text, ")]}")) {
      if (!last || (dlg_is(last, "{") && *text != '}'))
        dlg_lang_error(&c->unit, token, "this '%s' closes nothing", text);
      else if (!dlg_is(last, *text == ')' ? "(" : *text == ']' ? "[" : "{"))
        dlg_lang_error(&c->unit, last, "this '%s' is never closed", last->symbol->text);
      else
        depth--, partners[open[depth]] = i - open[depth];
    }
    dlg_ir_check(c);
  }
}

void dlg_cu_read_tokens(ir_compiler *c, const dlg_lang_input *input, const char *const *instances) {
  const dlg_tokens *tokens = &c->source->program.tokens;
  cu_includer includer = {c, input};
  cu_watcher watcher = {.c = c};
  dlg_lang_input lenient = *input;
  lenient.include = dlg_cu_include;
  lenient.user = &includer;

  c->unit.is_cxx = true;
  dlg_ir_spelling(c, "true")->assumed_as = 1;
  dlg_cu_assume_implicit_macros(c);
  dlg_pp_setup setup = {.input = &lenient,
                        .predefined = dlg_cu_library_text(c, input->options),
                        .watch = dlg_cu_watch,
                        .watcher = &watcher};
  dlg_preprocess(&c->unit, &setup, &c->source->program);
  for (; instances && *instances; instances++)
    add_instance(c, *instances);
  for (size_t i = 0; i < LOOKAHEAD; i++)
    add_instance(c, "");
  dlg_ir_check(c);
  size_t user_start = 0;
  while (tokens->items[user_start].file == tokens->items->file)
    user_start++;
  size_t inserted = dlg_cu_declare_used(c, user_start);
  c->user_start = tokens->items + user_start + inserted;
  dlg_parse_start(c);
  dlg_cu_place_doubts(c, &watcher, inserted);
  dlg_mark_words(&c->unit, KEYWORDS, DLG_COUNT(KEYWORDS));
  pair_brackets(c);
}

unsigned dlg_cu_flag_of(const dlg_token *token) {
  return token->symbol->word >= CU_WORD_FLAG ? 1U << (token->symbol->word - CU_WORD_FLAG) : 0;
}

const dlg_token *dlg_cu_after(ir_compiler *c, const dlg_token *token) {
  dlg_ir_spend(c, 1);
  if (token->kind == DLG_TOKEN_END) return token;
  return token + c->cuda->partners[token - c->source->program.tokens.items] + 1;
}

static bool ends_list(const dlg_token *token) {
  return token->kind == DLG_TOKEN_END ||
         (token->kind == DLG_TOKEN_PUNCT && dlg_is_one_of(token->symbol->text[0], ";)]}"));
}

const dlg_token *dlg_cu_after_angles(ir_compiler *c, const dlg_token *token) {
  int depth = 1;
  for (token++; !ends_list(token); token = dlg_cu_after(c, token)) {
    if (dlg_is(token, "<") && token[-1].kind == DLG_TOKEN_NAME) depth++;
    depth -= dlg_is(token, ">") + 2 * dlg_is(token, ">>");
    if (depth <= 0) return token + 1;
  }
  return NULL;
}

const dlg_token *dlg_cu_item_end(ir_compiler *c, const dlg_token *token) {
  while (!ends_list(token) && !dlg_is(token, ",")) {
    bool may_open = dlg_is(token, "<") && token[-1].kind == DLG_TOKEN_NAME;
    const dlg_token *after = may_open ? dlg_cu_after_angles(c, token) : NULL;
    token = after ? after : dlg_cu_after(c, token);
  }
  return token;
}

ir_place dlg_cu_go(ir_compiler *c, const dlg_token *at, cu_scope *scope) {
  ir_place before = c->here;
  c->here = (ir_place){.at = at, .scope = scope, .links = before.links};
  return before;
}
