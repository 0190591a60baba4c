/* Reads a function of library/opencl/built_ins.cl, for the types that a call needs. */
#include "lang/opencl/parser.h"

#include "lang/library/sections.h"
#include "lang/pp/lexer.h"

extern const char dlg_cl_library[];

typedef struct lexed_section {
  dlg_section section;
  dlg_token *tokens;
} lexed_section;

static dlg_token *lex(ir_compiler *c, dlg_section section) {
  dlg_lexer lexer;
  dlg_lexer_start(&lexer, &c->unit, "<dlgpu>",
                  dlg_ir_format(c, "%.*s", (int)section.length, section.text));
  dlg_token *tokens = NULL;
  for (size_t count = 0, ends = 0; ends < CL_LOOKAHEAD; count++) {
    tokens = dlg_lang_grow(&c->unit, tokens, count, sizeof *tokens);
    dlg_ir_check(c);
    tokens[count] = dlg_lexer_next(&lexer);
    ends += tokens[count].kind == DLG_TOKEN_END;
  }
  dlg_ir_check(c);
  return tokens;
}

static const lexed_section *section_named(ir_compiler *c, const dlg_spelling *name) {
  void **known = dlg_ir_slot(c, dlg_cl_library, name, 0);
  if (*known) return *known;
  lexed_section *lexed = dlg_ir_alloc(c, sizeof *lexed);
  lexed->section = dlg_section_named(dlg_cl_library, name->text);
  if (lexed->section.text) lexed->tokens = lex(c, lexed->section);
  return *known = lexed;
}

static void read_section(ir_compiler *c, const lexed_section *lexed) {
  const char *needed = lexed->section.needs;
  if (dlg_word_length(needed) && dlg_starts_with(needed, "texels")) needed = c->opencl->texels;
  if (dlg_word_length(needed))
    read_section(c, section_named(c, dlg_intern(&c->unit, needed, dlg_word_length(needed))));
  for (c->here = (ir_place){.at = lexed->tokens}; c->here.at->kind != DLG_TOKEN_END;)
    dlg_cl_read_declaration(c, (cl_attributes){0}, NULL);
}

static void bind_type(ir_compiler *c, const char *name, const ir_type *type) {
  dlg_cl_bind(c, dlg_ir_spelling(c, name), CL_TYPEDEF)->type = type;
}

static void bind_number(ir_compiler *c, const char *name, const ir_type *type, uint64_t value) {
  dlg_cl_bind(c, dlg_ir_spelling(c, name), CL_ENUMERATOR)->value =
      dlg_ir_integer(c, c->here.at, type, value);
}

/* The head of built_ins.cl explains these. */
static void bind_parameters(ir_compiler *c, const ir_type *operand, const ir_type *result) {
  const ir_type *lane = cl_lane_type(operand);
  const ir_type *integer = dlg_ir_basic(c, IR_INT);
  size_t size = dlg_min(dlg_ir_size(lane), 8);
  bind_type(c, "G", operand);
  bind_type(c, "T", lane);
  bind_type(c, "U", dlg_ir_integer_of_size(c, size, false));
  bind_type(c, "S", dlg_ir_integer_of_size(c, size, true));
  bind_type(c, "R", result);
  bind_number(c, "N", integer, dlg_max(cl_lanes(operand), 1));
  bind_number(c, "RANK", integer, operand->record ? operand->record->image_rank : 0);
  bind_number(c, "BITS", integer, 8 * size);
  bind_number(c, "IS_REAL", integer, dlg_ir_is_floating(lane));
  bind_number(c, "IS_RELAXED", integer, c->opencl->options.fast_math);
  if (!dlg_ir_is_integer(result)) return;
  uint64_t highest = UINT64_MAX >> (64 - 8 * dlg_ir_size(result) + dlg_ir_is_signed(result));
  bind_number(c, "HIGHEST", result, highest);
  bind_number(c, "LOWEST", result, ~highest);
}

static ir_function *instantiate(ir_compiler *c, dlg_spelling *name, const ir_type *operand,
                                const ir_type *result) {
  cl_parser *parser = c->opencl;
  const cl_parser before = *parser;
  ir_place place = c->here;
  /* It nests only a little, and the program is not to blame for that. */
  size_t depth = c->depth;
  c->depth /= 2;
  dlg_cl_open_scope(c);
  parser->floor = parser->scope;
  parser->is_in_constant = false;
  bind_parameters(c, operand, result);
  read_section(c, section_named(c, name));
  cl_function *f = ((cl_binding *)name->meaning)->functions->items[0];
  dlg_cl_close_scope(c);
  parser->floor = before.floor;
  parser->is_in_constant = before.is_in_constant;
  c->depth = depth;
  c->here = place;
  return &f->ir;
}

ir_function *dlg_cl_library_function(ir_compiler *c, const char *name, const ir_type *operand,
                                     const ir_type *result) {
  dlg_spelling *spelling = dlg_ir_spelling(c, name);
  const lexed_section *lexed = section_named(c, spelling);
  if (!lexed->tokens) return NULL;
  void **known = dlg_ir_slot(c, dlg_ir_slot(c, lexed, operand, 0), result, 0);
  if (!*known) *known = instantiate(c, spelling, operand, result);
  return *known;
}
