/* OpenCL's printf as the tree's, which knows no vectors, and takes each value at exactly the size
 * that its conversion names. */
#include "lang/opencl/parser.h"

enum { MAX_VALUES = 32 }; /* CUDA's limit for one call */

typedef struct printing {
  ir_nodes args;
  size_t used; /* of the arguments */
  ir_node *steps, *call;
  const char *format; /* so far */
} printing;

static ir_node *printed_integer(ir_compiler *c, ir_node *value, char letter, const char *length) {
  size_t size = dlg_is_one_of(length[0], "lz")         ? 8
                : dlg_starts_with(length, "hh")        ? 1
                : length[0] == 'h' && length[1] != 'l' ? 2
                                                       : 4;
  value = dlg_cl_convert(c, value, dlg_ir_integer_of_size(c, size, dlg_is_one_of(letter, "dic")));
  return dlg_ir_convert(c, value, dlg_ir_promoted(c, value->type));
}

static ir_node *printed_value(ir_compiler *c, ir_node *value, char letter, const char *length) {
  if (dlg_is_one_of(letter, "diouxXc")) return printed_integer(c, value, letter, length);
  if (dlg_is_one_of(letter, "sp"))
    return value->type->kind == IR_POINTER
               ? value
               : dlg_cl_convert(c, value, dlg_ir_pointer(c, dlg_ir_basic(c, IR_VOID)));
  return dlg_ir_is_floating(value->type) ? value
                                         : dlg_cl_convert(c, value, dlg_ir_basic(c, IR_DOUBLE));
}

/* conversion: "%" flags width precision ("v" lanes)? length letter. Returns what follows it. */
static const char *add_conversion(ir_compiler *c, printing *p, const char *percent) {
  const dlg_token *at = p->call->at;
  int style = 1 + (int)strspn(percent + 1, "-+ #0123456789.");
  const char *length = percent + style;
  unsigned lanes = dlg_cl_skip(&length, "v") ? dlg_cl_read_lanes(&length) : 0;
  const char *letter = length + strspn(length, "hlz");
  if (!dlg_is_one_of(*letter, "diouxXcspfFeEgGaA"))
    ir_error(c, at, "printf's conversion %zu is not one of OpenCL's", p->used);
  if (p->used == p->args.count || cl_lanes(p->args.items[p->used]->type) != lanes)
    ir_error(c, at, "printf's conversion %zu has no argument that fits it", p->used);
  ir_node *given = p->args.items[p->used++];
  if (lanes) given = dlg_ir_hold(c, p->steps, given);
  for (unsigned i = 0; i < dlg_max(lanes, 1); i++) {
    ir_node *value = printed_value(c, dlg_cl_lane(c, given, i), *letter, length);
    bool is_long = dlg_ir_is_arithmetic(value->type) && dlg_ir_size(value->type) == 8;
    p->format = dlg_ir_format(c, "%s%s%.*s%s%c", p->format, i ? "," : "", style, percent,
                              is_long ? "l" : "", *letter == 'F' ? 'f' : *letter);
    dlg_ir_append(c, p->call, value);
  }
  if (p->call->built_in.args.count > 1 + MAX_VALUES)
    ir_refuse(c, at, "a printf of more than %d values", MAX_VALUES);
  return letter + 1;
}

/* Up to the next conversion; a `%%` is none. */
static size_t plain_length(const char *text) {
  size_t length = strcspn(text, "%");
  while (text[length] && text[length + 1] == '%')
    length += 2 + strcspn(text + length + 2, "%");
  return length;
}

ir_node *dlg_cl_printf(ir_compiler *c, const dlg_token *at, ir_nodes args) {
  if (!args.count) ir_error(c, at, "printf needs a format");
  const ir_node *literal = dlg_ir_string_behind(args.items[0]);
  if (!literal) ir_refuse(c, at, "a printf whose format is not a string literal");
  const ir_type *integer = dlg_ir_basic(c, IR_INT);
  printing p = {args, 1, dlg_ir_sequence(c, at, IR_NO_NODES),
                dlg_ir_built_in(c, at, IR_FN_PRINTF, integer, IR_NODES(args.items[0])), ""};
  for (const char *rest = literal->string; *rest;) {
    size_t length = plain_length(rest);
    p.format = dlg_ir_format(c, "%s%.*s", p.format, (int)length, rest);
    rest = rest[length] ? add_conversion(c, &p, rest + length) : "";
  }
  for (; p.used < args.count; p.used++)
    if (args.items[p.used]->has_effects) dlg_ir_append(c, p.steps, args.items[p.used]);
  p.call->built_in.args.items[0] = dlg_ir_decay(c, dlg_ir_string(c, at, p.format));
  /* OpenCL's result is 0, or -1 after a failure. */
  ir_node *has_failed = dlg_ir_binary(c, IR_LESS, p.call, dlg_ir_zero(c, at, integer));
  return dlg_ir_conclude(c, p.steps,
                         dlg_ir_unary(c, IR_NEGATE, dlg_ir_convert(c, has_failed, integer)));
}
