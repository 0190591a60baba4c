/* From text to C++ tokens, and moving among them. */
#include "lang/cuda/front/front.h"

#include "lang/pp/constant.h"
#include "lang/pp/lexer.h"

enum { LOOKAHEAD = 4, BASE_STEPS = 16 << 20, STEPS_PER_TOKEN = 256, MAX_PACK_DEPTH = 32 };

static void mark_words(cu_compiler *c) {
  static const char *const spellings[] = {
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
  for (size_t word = 0; word < DLG_COUNT(spellings); word++) {
    for (const char *at = spellings[word]; *at; at += strspn(at, " ")) {
      size_t length = strcspn(at, " ");
      dlg_spelling *symbol = dlg_intern(&c->unit, at, length);
      dlg_cu_check(c);
      symbol->word = (int)word;
      at += length;
    }
  }
}

static void add_instance(cu_compiler *c, const char *text) {
  dlg_lexer lexer;
  dlg_lexer_start(&lexer, &c->unit, "<instances>", text);
  dlg_token token;
  do {
    token = dlg_lexer_next(&lexer);
    dlg_tokens_add(&c->unit, &c->program.tokens, token);
  } while (token.kind != DLG_TOKEN_END);
}

static void pair_brackets(cu_compiler *c) {
  const dlg_token *tokens = c->program.tokens.items;
  uint32_t open[DLG_MAX_NESTING];
  size_t depth = 0;
  c->partners = dlg_cu_alloc(c, c->program.tokens.count * sizeof *c->partners);
  for (uint32_t i = 0; i < c->program.tokens.count; i++) {
    const dlg_token *token = &tokens[i];
    const char *text = token->kind == DLG_TOKEN_PUNCT ? token->symbol->text : "";
    const dlg_token *last = depth ? &tokens[open[depth - 1]] : NULL;
    if (token->kind == DLG_TOKEN_END && last)
      dlg_lang_error(&c->unit, last, "this '%s' is never closed", last->symbol->text);
    if (dlg_is_one_of(*text, "([{")) {
      if (depth == DLG_MAX_NESTING) dlg_cu_exceed(c, token, "the nesting", DLG_MAX_NESTING);
      open[depth++] = i;
    } else if (dlg_is_one_of(*text, ")]}")) {
      if (!last || (dlg_is(last, "{") && *text != '}'))
        dlg_lang_error(&c->unit, token, "this '%s' closes nothing", text);
      else if (!dlg_is(last, *text == ')' ? "(" : *text == ']' ? "[" : "{"))
        dlg_lang_error(&c->unit, last, "this '%s' is never closed", last->symbol->text);
      else
        depth--, c->partners[open[depth]] = i - open[depth];
    }
    dlg_cu_check(c);
  }
}

static void follow_packing(cu_compiler *c) {
  uint8_t stack[MAX_PACK_DEPTH + 1] = {0};
  size_t depth = 0;
  size_t from = 0;
  size_t count = c->program.tokens.count;
  for (size_t i = 0; i < c->program.directive_count; i++) {
    const dlg_kept_line *line = &c->program.directives[i];
    if (!dlg_starts_with(line->text, "#pragma pack ")) continue;
    if (!c->packings) c->packings = dlg_cu_alloc(c, count);
    memset(c->packings + from, stack[depth], line->before - from);
    from = line->before;
    bool pushes = strstr(line->text, " push ");
    bool pops = strstr(line->text, " pop ");
    if (pushes && depth == MAX_PACK_DEPTH)
      dlg_cu_exceed(c, c->program.tokens.items + from, "the depth of #pragma pack", MAX_PACK_DEPTH);
    const char *label = strstr(line->text, " pop , ");
    if (label && !dlg_is_digit(label[strlen(" pop , ")]))
      cu_refuse(c, c->program.tokens.items + from, "a #pragma pack that pops to a name");
    if (pushes) depth++, stack[depth] = stack[depth - 1];
    if (pops && depth) depth--;
    const char *number = line->text;
    while (*number && !(number[0] == ' ' && dlg_is_digit(number[1])))
      number++;
    uint64_t value = 0;
    if (*number) dlg_read_integer(number + 1, &value);
    if ((*number || (!pushes && !pops)) && value <= 16 && !(value & (value - 1)))
      stack[depth] = (uint8_t)value;
  }
  if (c->packings) memset(c->packings + from, stack[depth], count - from);
}

void dlg_cu_read_tokens(cu_compiler *c, const dlg_lang_input *input, const char *const *instances) {
  cu_includer includer = {c, input};
  cu_watcher watcher = {.c = c};
  dlg_lang_input lenient = *input;
  lenient.include = dlg_cu_include;
  lenient.user = &includer;

  c->unit.is_cxx = true;
  dlg_cu_spelling(c, "true")->assumed_as = 1;
  dlg_cu_assume_implicit_macros(c);
  dlg_pp_setup setup = {.input = &lenient,
                        .predefined = dlg_cu_library_text(c, input->options),
                        .watch = dlg_cu_watch,
                        .watcher = &watcher};
  dlg_preprocess(&c->unit, &setup, &c->program);
  for (; instances && *instances; instances++)
    add_instance(c, *instances);
  for (size_t i = 0; i < LOOKAHEAD; i++)
    add_instance(c, "");
  dlg_cu_check(c);
  size_t user_start = 0;
  while (c->program.tokens.items[user_start].file == c->program.tokens.items->file)
    user_start++;
  size_t inserted = dlg_cu_declare_used(c, user_start);
  c->step_limit = c->steps + BASE_STEPS + STEPS_PER_TOKEN * c->program.tokens.count;
  c->here.at = c->program.tokens.items;
  c->user_start = c->here.at + user_start + inserted;
  dlg_cu_place_doubts(c, &watcher, inserted);
  mark_words(c);
  pair_brackets(c);
  follow_packing(c);
}

bool dlg_cu_is_identifier(const dlg_token *token) {
  return token->kind == DLG_TOKEN_NAME && token->symbol->word == CU_WORD_NONE;
}

unsigned dlg_cu_flag_of(const dlg_token *token) {
  return token->symbol->word >= CU_WORD_FLAG ? 1U << (token->symbol->word - CU_WORD_FLAG) : 0;
}

bool dlg_cu_sees(const cu_compiler *c, const char *text) {
  return c->here.is_half_read ? strcmp(text, ">") == 0 : dlg_is(c->here.at, text);
}

const dlg_token *dlg_cu_take(cu_compiler *c) {
  dlg_cu_spend(c, 1);
  if (c->doubts) dlg_cu_check_doubt(c, c->here.at);
  c->here.is_half_read = false;
  return c->here.at->kind == DLG_TOKEN_END ? c->here.at : c->here.at++;
}

bool dlg_cu_accept(cu_compiler *c, const char *text) {
  return dlg_cu_sees(c, text) && dlg_cu_take(c);
}

void dlg_cu_unexpected(cu_compiler *c, const char *wanted) {
  const dlg_token *at = c->here.at;
  if (dlg_cu_sees(c, "...")) cu_refuse(c, at, "a variadic template or function");
  if (at->kind == DLG_TOKEN_END) cu_error(c, at, "expected %s at the end", wanted);
  cu_error(c, at, "expected %s before '%.40s'", wanted, at->symbol->text);
}

const dlg_token *dlg_cu_expect(cu_compiler *c, const char *text) {
  if (!dlg_cu_sees(c, text)) dlg_cu_unexpected(c, dlg_cu_format(c, "'%s'", text));
  return dlg_cu_take(c);
}

const dlg_token *dlg_cu_expect_identifier(cu_compiler *c) {
  if (!dlg_cu_is_identifier(c->here.at)) dlg_cu_unexpected(c, "a name");
  return dlg_cu_take(c);
}

const dlg_token *dlg_cu_after(cu_compiler *c, const dlg_token *token) {
  dlg_cu_spend(c, 1);
  if (token->kind == DLG_TOKEN_END) return token;
  return token + c->partners[token - c->program.tokens.items] + 1;
}

static bool ends_list(const dlg_token *token) {
  return token->kind == DLG_TOKEN_END ||
         (token->kind == DLG_TOKEN_PUNCT && dlg_is_one_of(token->symbol->text[0], ";)]}"));
}

const dlg_token *dlg_cu_after_angles(cu_compiler *c, const dlg_token *token) {
  int depth = 1;
  for (token++; !ends_list(token); token = dlg_cu_after(c, token)) {
    if (dlg_is(token, "<") && token[-1].kind == DLG_TOKEN_NAME) depth++;
    depth -= dlg_is(token, ">") + 2 * dlg_is(token, ">>");
    if (depth <= 0) return token + 1;
  }
  return NULL;
}

const dlg_token *dlg_cu_item_end(cu_compiler *c, const dlg_token *token) {
  while (!ends_list(token) && !dlg_is(token, ",")) {
    bool may_open = dlg_is(token, "<") && token[-1].kind == DLG_TOKEN_NAME;
    const dlg_token *after = may_open ? dlg_cu_after_angles(c, token) : NULL;
    token = after ? after : dlg_cu_after(c, token);
  }
  return token;
}

cu_place dlg_cu_go(cu_compiler *c, const dlg_token *at, cu_scope *scope) {
  cu_place before = c->here;
  c->here = (cu_place){.at = at, .scope = scope};
  return before;
}

const char *dlg_cu_unroll_pragma(cu_compiler *c, const dlg_token *token) {
  static const char unroll[] = "#pragma unroll";
  size_t position = (size_t)(token - c->program.tokens.items);
  size_t low = 0;
  for (size_t high = c->program.directive_count; low < high;) {
    size_t middle = (low + high) / 2;
    if (c->program.directives[middle].before <= position)
      low = middle + 1;
    else
      high = middle;
  }
  if (!low || c->program.directives[low - 1].before != position) return NULL;
  const char *text = c->program.directives[low - 1].text;
  if (!dlg_starts_with(text, unroll)) return NULL;
  const char *count = text + strlen(unroll);
  bool is_plain = !count[strspn(count, " 0123456789")] && strlen(count) < 5;
  return is_plain && !dlg_starts_with(count, " 0") ? text : NULL;
}
