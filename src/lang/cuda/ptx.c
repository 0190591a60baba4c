/* Inline PTX of one instruction, which becomes a call of its function in library/cuda/ptx.cuh.
 *
 *     asm("ex2.approx.f32 %0, %1;" : "=f"(y) : "f"(x));      y = __ptx_ex2_approx_f32(x);
 *     asm("mov.u32 %0, %%laneid;" : "=r"(lane));             lane = __ptx_mov_u32(__ptx_laneid());
 */
#include "lang/cuda/parser.h"

#include "lang/pp/constant.h"

enum { MOST_LANES = 4 };

typedef struct instruction {
  const dlg_token *at;
  const char *text, *rest; /* the whole, and what has not been read of it */
  ir_list operands;
  const char *function;
  bool is_volatile, is_real;
} instruction;

_Noreturn static void refuse(ir_compiler *c, const instruction *in) {
  ir_refuse(c, in->at, "the inline PTX \"%.*s\"", (int)dlg_min(strcspn(in->text, "\n"), 60),
            in->text);
}

/* ---- The text ---- */

static bool accept(instruction *in, const char *mark) {
  in->rest += strspn(in->rest, " \t\n");
  if (!dlg_starts_with(in->rest, mark)) return false;
  in->rest += strlen(mark);
  return true;
}

static bool is_transfer(const instruction *in) {
  return dlg_starts_with(in->function, "__ptx_ld") || dlg_starts_with(in->function, "__ptx_st");
}

/* Only a load or a store has hints for the caches, and those that pass one by make it volatile. */
static void read_opcode(ir_compiler *c, instruction *in) {
  in->function = "__ptx";
  do {
    size_t length = strcspn(in->rest, ". \t\n;");
    const char *part = dlg_intern(&c->unit, in->rest, length)->text;
    in->rest += length;
    in->is_real = dlg_is_listed(part, "f32 f64");
    bool is_hint = dlg_is_listed(part, "global nc ca cg cs lu cv wb wt volatile v2 v4") ||
                   dlg_starts_with(part, "L1") || dlg_starts_with(part, "L2");
    in->is_volatile |= dlg_is_listed(part, "cg cv wt volatile");
    if (!is_hint) in->function = dlg_ir_format(c, "%s_%s", in->function, part);
  } while (*in->rest == '.' && in->rest++);
}

static ir_node *call(ir_compiler *c, const instruction *in, const char *function, ir_node *args) {
  if (!dlg_cu_own_symbol(c, c->cuda->global, dlg_ir_spelling(c, function))) refuse(c, in);
  return dlg_cu_call_library(c, function, args);
}

static ir_node *read_register(ir_compiler *c, instruction *in) {
  uint64_t number;
  if (!accept(in, "%") || !dlg_is_digit(*in->rest)) refuse(c, in);
  in->rest = dlg_read_integer(in->rest, &number);
  if (!in->rest || number >= in->operands.count) refuse(c, in);
  return in->operands.items[number];
}

/* A register is only bits, which an instruction takes for its own type. */
static ir_node *as_kind(ir_compiler *c, const instruction *in, ir_node *value, bool is_real) {
  size_t size = dlg_ir_size(value->type);
  if (!dlg_ir_is_arithmetic(value->type)) refuse(c, in);
  if (dlg_ir_is_floating(value->type) == is_real) return value;
  if (size < 4) refuse(c, in);
  const ir_type *other = is_real ? dlg_ir_basic(c, size == 4 ? IR_FLOAT : IR_DOUBLE)
                                 : dlg_ir_integer_of_size(c, size, false);
  return dlg_ir_built_in(c, in->at, IR_FN_BITS, other, IR_NODES(value));
}

static ir_node *read_source(ir_compiler *c, instruction *in) {
  uint64_t number;
  accept(in, "");
  if (dlg_is_digit(*in->rest) && !in->is_real) {
    if (!(in->rest = dlg_read_integer(in->rest, &number))) refuse(c, in);
    return dlg_ir_number(c, in->at, IR_ULONG, number);
  }
  if (in->rest[0] != '%' || dlg_is_digit(in->rest[1]))
    return as_kind(c, in, dlg_cu_value(c, read_register(c, in)), in->is_real);
  const char *name = in->rest + strspn(in->rest, "%");
  in->rest = name + dlg_word_length(name);
  return call(c, in, dlg_ir_format(c, "__ptx_%.*s", (int)(in->rest - name), name),
              dlg_cu_arguments(c, in->at, NULL, NULL));
}

/* ---- Instructions ---- */

static ir_node *set(ir_compiler *c, const instruction *in, ir_node *place, ir_node *value) {
  if (!dlg_cu_is_lvalue(place) || place->has_effects || !dlg_ir_is_arithmetic(place->type))
    refuse(c, in);
  value = as_kind(c, in, value, dlg_ir_is_floating(place->type));
  return dlg_ir_store(c, place, dlg_cu_coerce(c, value, place->type->bare));
}

static ir_node *compute(ir_compiler *c, instruction *in) {
  ir_node *args = dlg_cu_arguments(c, in->at, NULL, NULL);
  accept(in, "");
  ir_node *place = *in->rest == '%' ? read_register(c, in) : NULL;
  while (place && accept(in, ","))
    dlg_ir_append(c, args, read_source(c, in));
  ir_node *result = call(c, in, in->function, args);
  return place ? set(c, in, place, result) : result;
}

static ir_node *read_address(ir_compiler *c, instruction *in, ir_node *steps) {
  if (!accept(in, "[")) refuse(c, in);
  ir_node *pointer = dlg_cu_value(c, read_register(c, in));
  if (!accept(in, "]") || pointer->type->kind != IR_POINTER) refuse(c, in);
  return dlg_ir_hold(c, steps, pointer);
}

static size_t read_lanes(ir_compiler *c, instruction *in, ir_node *lanes[MOST_LANES]) {
  bool is_vector = accept(in, "{");
  size_t count = 0;
  do
    lanes[count++] = read_register(c, in);
  while (is_vector && count < MOST_LANES && accept(in, ","));
  if (is_vector && !accept(in, "}")) refuse(c, in);
  return count;
}

static ir_node *lane_at(ir_compiler *c, const instruction *in, ir_node *pointer, size_t lane) {
  return dlg_cu_arguments(c, in->at, pointer, dlg_ir_number(c, in->at, IR_INT, lane));
}

static ir_node *transfer(ir_compiler *c, instruction *in) {
  bool loads = dlg_starts_with(in->function, "__ptx_ld");
  ir_node *steps = dlg_ir_sequence(c, in->at, IR_NO_NODES), *lanes[MOST_LANES], *pointer = NULL;
  if (!loads) pointer = read_address(c, in, steps);
  if (!loads && !accept(in, ",")) refuse(c, in);
  size_t count = read_lanes(c, in, lanes);
  if (loads && !accept(in, ",")) refuse(c, in);
  if (loads) pointer = read_address(c, in, steps);
  const char *function = dlg_ir_format(c, "%s%s", in->function, in->is_volatile ? "_volatile" : "");
  /* Every lane is read before any is written, since the operands may lie in that same memory. */
  ir_node *values[MOST_LANES];
  for (size_t i = 0; i < count; i++)
    values[i] = dlg_ir_hold(c, steps,
                            loads ? call(c, in, function, lane_at(c, in, pointer, i))
                                  : as_kind(c, in, dlg_cu_value(c, lanes[i]), in->is_real));
  for (size_t i = 0; i < count; i++) {
    ir_node *args = lane_at(c, in, pointer, i);
    dlg_ir_append(c, args, values[i]);
    dlg_ir_append(c, steps, loads ? set(c, in, lanes[i], values[i]) : call(c, in, function, args));
  }
  return steps;
}

/* ---- The statement ---- */

/* operands: (string "(" expression ")"),*
 * An instruction may name one twice or never, so an input with effects is worked out beforehand. */
static void read_operands(ir_compiler *c, instruction *in, ir_node *block, bool are_inputs) {
  for (bool has_more = c->here.at->kind == DLG_TOKEN_STRING && dlg_is(c->here.at + 1, "(");
       has_more; has_more = dlg_parse_accept(c, ",")) {
    dlg_parse_literal(c);
    dlg_parse_expect(c, "(");
    ir_node *operand = dlg_cu_read_expression(c);
    dlg_parse_expect(c, ")");
    if (are_inputs && operand->has_effects)
      operand = dlg_cu_named_variable(c, in->at,
                                      dlg_cu_add_local(c, in->at, dlg_cu_auto(c), operand, block));
    dlg_ir_push(c, &in->operands, operand);
  }
}

/* statement: "volatile"? "(" string (":" operands (":" operands (":" string,*)?)?)? ")" ";" */
void dlg_cu_read_ptx(ir_compiler *c, ir_node *block, const dlg_token *at) {
  bool is_kept = strstr(c->here.at->symbol->text, "volatile") && dlg_parse_take(c);
  const dlg_token *end = dlg_cu_after(c, c->here.at);
  dlg_parse_expect(c, "(");
  if (c->here.at->kind != DLG_TOKEN_STRING) dlg_parse_unexpected(c, "a string");
  instruction in = {.at = at, .text = dlg_parse_literal(c)->string};
  in.rest = in.text += strspn(in.text, " \t\n");
  if (dlg_parse_accept(c, ":")) read_operands(c, &in, block, false);
  if (dlg_parse_accept(c, ":") || dlg_parse_accept(c, "::")) read_operands(c, &in, block, true);
  c->here.at = end;
  dlg_parse_expect(c, ";");
  /* With no text, it only keeps the compiler from moving accesses across it. */
  if (!*in.text) in.rest = dlg_is(end - 2, "\"memory\"") ? "membar.cta;" : "nothing;";
  read_opcode(c, &in);
  in.is_volatile |= is_kept && dlg_starts_with(in.text, "ld") && !strstr(in.text, ".nc");
  dlg_ir_append(c, block, is_transfer(&in) ? transfer(c, &in) : compute(c, &in));
  if (!accept(&in, ";") || in.rest[strspn(in.rest, " \t\n")]) refuse(c, &in);
}
