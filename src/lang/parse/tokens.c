/* Moving among tokens, and the pragmas that stand between them. */
#include "lang/parse/parse.h"

#include "lang/pp/constant.h"
#include "lang/pp/lexer.h"

enum { BASE_STEPS = 16 << 20, STEPS_PER_TOKEN = 256, MAX_PACK_DEPTH = 32 };

typedef struct pack_stack {
  uint8_t values[MAX_PACK_DEPTH + 1];
  size_t depth;
} pack_stack;

static void obey_pack(ir_compiler *c, pack_stack *stack, const char *text, const dlg_token *at) {
  bool pushes = strstr(text, " push ");
  bool pops = strstr(text, " pop ");
  if (pushes && stack->depth == MAX_PACK_DEPTH)
    dlg_ir_exceed(c, at, "the depth of #pragma pack", MAX_PACK_DEPTH);
  const char *label = strstr(text, " pop , ");
  if (label && !dlg_is_digit(label[strlen(" pop , ")]))
    ir_refuse(c, at, "a #pragma pack that pops to a name");
  if (pushes) stack->values[stack->depth + 1] = stack->values[stack->depth];
  stack->depth += pushes;
  stack->depth -= pops && stack->depth;
  const char *number = text;
  while (*number && !(number[0] == ' ' && dlg_is_digit(number[1])))
    number++;
  uint64_t value = 0;
  if (*number) dlg_read_integer(number + 1, &value);
  if ((*number || (!pushes && !pops)) && value <= 16 && !(value & (value - 1)))
    stack->values[stack->depth] = (uint8_t)value;
}

static void follow_packing(ir_compiler *c) {
  parse_source *source = c->source;
  pack_stack stack = {0};
  size_t from = 0;
  size_t count = source->program.tokens.count;
  for (size_t i = 0; i < source->program.directive_count; i++) {
    const dlg_kept_line *line = &source->program.directives[i];
    if (!dlg_starts_with(line->text, "#pragma pack ")) continue;
    if (!source->packings) source->packings = dlg_ir_alloc(c, count);
    memset(source->packings + from, stack.values[stack.depth], line->before - from);
    from = line->before;
    obey_pack(c, &stack, line->text, source->program.tokens.items + from);
  }
  if (source->packings) memset(source->packings + from, stack.values[stack.depth], count - from);
}

void dlg_parse_start(ir_compiler *c) {
  const dlg_tokens *tokens = &c->source->program.tokens;
  c->step_limit = c->steps + BASE_STEPS + STEPS_PER_TOKEN * tokens->count;
  c->here.at = tokens->items;
  c->user_end = tokens->items + tokens->count;
  follow_packing(c);
}

const dlg_token *dlg_parse_take(ir_compiler *c) {
  dlg_ir_spend(c, 1);
  if (c->source->check_token) c->source->check_token(c, c->here.at);
  c->here.is_half_read = false;
  return c->here.at->kind == DLG_TOKEN_END ? c->here.at : c->here.at++;
}

bool dlg_parse_accept(ir_compiler *c, const char *text) {
  return dlg_parse_sees(c, text) && dlg_parse_take(c);
}

void dlg_parse_unexpected(ir_compiler *c, const char *wanted) {
  const dlg_token *at = c->here.at;
  if (dlg_parse_sees(c, "...")) ir_refuse(c, at, "a variadic template or function");
  if (at->kind == DLG_TOKEN_END) ir_error(c, at - 1, "expected %s, but the program ends", wanted);
  /* A semicolon is missing from the line of the token before. */
  ir_error(c, at - (strcmp(wanted, "';'") == 0), "expected %s before '%.40s'", wanted,
           at->symbol->text);
}

void dlg_parse_bad_operands(ir_compiler *c, ir_blame blame, const dlg_token *at, const char *op,
                            const ir_node *first, const ir_node *second) {
  dlg_ir_fail(c, blame, at, "there is no operator %s for '%s'%s%s%s", op,
              dlg_ir_type_name(c, first->type), second ? " and '" : "",
              second ? dlg_ir_type_name(c, second->type) : "", second ? "'" : "");
}

const dlg_token *dlg_parse_expect(ir_compiler *c, const char *text) {
  if (!dlg_parse_sees(c, text)) dlg_parse_unexpected(c, dlg_ir_format(c, "'%s'", text));
  return dlg_parse_take(c);
}

const dlg_token *dlg_parse_expect_identifier(ir_compiler *c) {
  if (!dlg_is_identifier(c->here.at)) dlg_parse_unexpected(c, "a name");
  return dlg_parse_take(c);
}

size_t dlg_parse_packing(const ir_compiler *c, const dlg_token *token) {
  const parse_source *source = c->source;
  return source->packings ? source->packings[token - source->program.tokens.items] : 0;
}

/* The last one that stands just before the token, or NULL. A token from elsewhere has none. */
static const char *directive_before(const dlg_preprocessed *program, const dlg_token *token) {
  size_t position = ((uintptr_t)token - (uintptr_t)program->tokens.items) / sizeof *token;
  size_t low = 0;
  for (size_t high = program->directive_count; low < high;) {
    size_t middle = (low + high) / 2;
    if (program->directives[middle].before <= position)
      low = middle + 1;
    else
      high = middle;
  }
  return low && program->directives[low - 1].before == position ? program->directives[low - 1].text
                                                                : NULL;
}

uint16_t dlg_parse_unroll(ir_compiler *c, const dlg_token *token) {
  static const char unroll[] = "#pragma unroll";
  const char *text = directive_before(&c->source->program, token);
  if (!text) return 0;
  if (strcmp(text, "#pragma nounroll") == 0) return 1;
  if (!dlg_starts_with(text, unroll)) return 0;
  text += strlen(unroll);
  if (!*text) return IR_UNROLL_ALL;
  if (text[strspn(text, " ()+-*/<0123456789uU")]) return 0;
  dlg_lexer lexer;
  dlg_tokens tokens = {0};
  dlg_lexer_start(&lexer, &c->unit, token->file, text);
  dlg_lexer_renumber(&lexer, token->file, token->line);
  for (dlg_token next = dlg_lexer_next(&lexer); next.kind != DLG_TOKEN_END;
       next = dlg_lexer_next(&lexer))
    dlg_tokens_add(&c->unit, &tokens, next);
  int64_t count = dlg_evaluate(&c->unit, token, tokens.items, tokens.count);
  dlg_tokens_release(&c->unit, &tokens);
  dlg_ir_check(c);
  return count > 0 && count < IR_UNROLL_ALL ? (uint16_t)count : 0;
}
