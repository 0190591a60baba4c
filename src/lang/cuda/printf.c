/* printf, whose format means something else to OpenCL.
 *
 * There `l` is for every integer of 64 bits and for a double, which some drivers otherwise print as
 * a float. The other lengths are dropped, and the value is converted instead. */
#include "lang/cuda/parser.h"

typedef struct printing {
  ir_node *args, *call;
  size_t used; /* of the arguments */
  const char *at;
  char *out;
} printing;

enum { LONGEST_WIDTH = 12 };

static bool is_text(const ir_node *node) {
  while (node->kind == IR_CAST)
    node = node->source;
  if (node->kind == IR_CHOICE) return is_text(node->choice.yes) && is_text(node->choice.no);
  return dlg_ir_string_behind(node);
}

static ir_node *next_value(ir_compiler *c, printing *p) {
  if (p->used == p->args->given.count) ir_refuse(c, p->args->at, "a printf with too few values");
  return dlg_cu_widened(c, dlg_cu_value(c, p->args->given.items[p->used++]));
}

/* OpenCL has no `*`. A negative width is the flag `-`, and a negative precision is none. */
static void write_starred(ir_compiler *c, printing *p) {
  const ir_node *value = dlg_parse_fold_whole(c, next_value(c, p));
  if (value->kind != IR_INTEGER)
    ir_refuse(c, p->args->at, "a printf whose width or precision is no constant");
  int number = (int32_t)value->integer;
  const char *digits = dlg_ir_format(c, "%d", number);
  if (number < 0 && p->out[-1] == '.')
    p->out--;
  else
    p->out = (char *)memcpy(p->out, digits, strlen(digits) + 1) + strlen(digits);
}

static ir_node *printed_integer(ir_compiler *c, ir_node *value, char conversion,
                                const char *length) {
  bool is_signed = dlg_is_one_of(conversion, "di");
  if (*length && *length != 'h')
    return dlg_ir_size(value->type) == 8 ? dlg_cu_coerce(c, value, dlg_ir_basic(c, IR_LONG)) : NULL;
  ir_type_kind kind = !*length    ? IR_INT
                      : length[1] ? (is_signed ? IR_SCHAR : IR_UCHAR)
                                  : (is_signed ? IR_SHORT : IR_USHORT);
  return dlg_cu_coerce(c, dlg_cu_coerce(c, value, dlg_ir_basic(c, kind)), dlg_ir_basic(c, IR_INT));
}

/* A float stays one, so that it can be printed where there are no doubles. */
static ir_node *printed_real(ir_compiler *c, ir_node *value) {
  ir_node *narrow = value->type->kind == IR_DOUBLE && c->lacks_doubles
                        ? dlg_cu_narrowed(c, value, CU_EXACTLY)
                        : NULL;
  return narrow ? narrow : value;
}

/* NULL for a mismatch, which would print what the device likes. */
static ir_node *printed_value(ir_compiler *c, ir_node *value, char conversion, const char *length) {
  const ir_type *type = value->type;
  if (dlg_is_one_of(conversion, "fFeEgGaA"))
    return dlg_ir_is_floating(type) && strlen(length) == strspn(length, "l")
               ? printed_real(c, value)
               : NULL;
  if (*length && !dlg_is_one_of(conversion, "diouxX")) return NULL;
  if (dlg_is_one_of(conversion, "diouxXc"))
    return dlg_ir_is_integer(type) ? printed_integer(c, value, conversion, length) : NULL;
  bool fits = conversion == 's' ? is_text(value) : conversion == 'p' && type->kind == IR_POINTER;
  return fits ? value : NULL;
}

/* From after its %. */
static void rewrite_conversion(ir_compiler *c, printing *p) {
  for (; dlg_is_one_of(*p->at, "-+ #.0123456789*"); p->at++) {
    if (*p->at == '*')
      write_starred(c, p);
    else
      *p->out++ = *p->at;
  }
  const char *length = dlg_ir_format(c, "%.*s", (int)strspn(p->at, "hlLzjt"), p->at);
  p->at += strlen(length);
  if (!*p->at) ir_refuse(c, p->args->at, "a printf whose format ends in a conversion");
  if (*p->at != '%') {
    ir_node *given = next_value(c, p);
    ir_node *value = printed_value(c, given, *p->at, length);
    if (!value)
      ir_refuse(c, given->at, "printing this '%s' with %%%s%c", dlg_ir_type_name(c, given->type),
                length, *p->at);
    if (dlg_ir_is_arithmetic(value->type) && dlg_ir_size(value->type) == 8) *p->out++ = 'l';
    dlg_ir_append(c, p->call, value);
  }
  *p->out++ = *p->at++;
}

ir_node *dlg_cu_printf(ir_compiler *c, ir_node *args) {
  ir_node *format = dlg_cu_value(c, args->given.items[0]);
  if (format->kind != IR_DECAY || format->place->kind != IR_STRING)
    ir_refuse(c, args->at, "a printf whose format is not a literal");
  const char *text = format->place->string;
  char *rewritten = dlg_ir_alloc(c, strlen(text) + args->given.count * LONGEST_WIDTH);
  ir_node *call =
      dlg_ir_built_in(c, args->at, IR_FN_PRINTF, dlg_ir_basic(c, IR_INT), IR_NODES(format));
  printing p = {args, call, 1, text, rewritten};
  while (*p.at)
    if ((*p.out++ = *p.at++) == '%') rewrite_conversion(c, &p);
  *p.out = '\0';
  for (size_t i = p.used; i < args->given.count; i++)
    if (args->given.items[i]->has_effects) ir_refuse(c, args->at, "a printf with too many values");
  call->built_in.args.items[0] = dlg_cu_value(c, dlg_ir_string(c, args->at, rewritten));
  return call;
}
