/* printf, whose format means something else to OpenCL.
 *
 * There `l` is for every integer of 64 bits and for a double, which some drivers otherwise print as
 * a float. The other lengths are dropped, and the value is converted instead. */
#include "lang/cuda/front/front.h"

typedef struct printing {
  cu_node *args, *call;
  size_t used; /* of the arguments */
  const char *at;
  char *out;
} printing;

enum { LONGEST_WIDTH = 12 };

static bool is_text(const cu_node *node) {
  while (node->kind == CU_DECAY || node->kind == CU_CAST)
    node = node->kids[0];
  if (node->kind == CU_CHOICE) return is_text(node->kids[1]) && is_text(node->kids[2]);
  return node->kind == CU_STRING;
}

static cu_node *next_value(cu_compiler *c, printing *p) {
  if (p->used == p->args->count) cu_refuse(c, p->args->at, "a printf with too few values");
  return dlg_cu_value(c, p->args->kids[p->used++]);
}

/* OpenCL has no `*`. A negative width is the flag `-`, and a negative precision is none. */
static void write_starred(cu_compiler *c, printing *p) {
  const cu_node *value = dlg_cu_fold_whole(c, next_value(c, p));
  if (value->kind != CU_INTEGER)
    cu_refuse(c, p->args->at, "a printf whose width or precision is no constant");
  int number = (int32_t)value->value;
  const char *digits = dlg_cu_format(c, "%d", number);
  if (number < 0 && p->out[-1] == '.')
    p->out--;
  else
    p->out = (char *)memcpy(p->out, digits, strlen(digits) + 1) + strlen(digits);
}

static cu_node *printed_integer(cu_compiler *c, cu_node *value, char conversion,
                                const char *length) {
  bool is_signed = dlg_is_one_of(conversion, "di");
  if (*length && *length != 'h')
    return dlg_cu_size(value->type) == 8 ? dlg_cu_coerce(c, value, dlg_cu_basic(c, CU_LONG)) : NULL;
  cu_type_kind kind = !*length    ? CU_INT
                      : length[1] ? (is_signed ? CU_SCHAR : CU_UCHAR)
                                  : (is_signed ? CU_SHORT : CU_USHORT);
  return dlg_cu_coerce(c, dlg_cu_coerce(c, value, dlg_cu_basic(c, kind)), dlg_cu_basic(c, CU_INT));
}

/* A float stays one, so that it can be printed where there are no doubles. */
static cu_node *printed_real(cu_compiler *c, cu_node *value) {
  cu_node *narrow = value->type->kind == CU_DOUBLE && c->lacks_doubles
                        ? dlg_cu_narrowed(c, value, CU_EXACTLY)
                        : NULL;
  return narrow ? narrow : value;
}

/* NULL for a mismatch, which would print what the device likes. */
static cu_node *printed_value(cu_compiler *c, cu_node *value, char conversion, const char *length) {
  const cu_type *type = value->type;
  if (dlg_is_one_of(conversion, "fFeEgGaA"))
    return dlg_cu_is_floating(type) && strlen(length) == strspn(length, "l")
               ? printed_real(c, value)
               : NULL;
  if (*length && !dlg_is_one_of(conversion, "diouxX")) return NULL;
  if (dlg_is_one_of(conversion, "diouxXc"))
    return dlg_cu_is_integer(type) ? printed_integer(c, value, conversion, length) : NULL;
  bool fits = conversion == 's' ? is_text(value) : conversion == 'p' && type->kind == CU_POINTER;
  return fits ? value : NULL;
}

/* From after its %. */
static void rewrite_conversion(cu_compiler *c, printing *p) {
  for (; dlg_is_one_of(*p->at, "-+ #.0123456789*"); p->at++) {
    if (*p->at == '*')
      write_starred(c, p);
    else
      *p->out++ = *p->at;
  }
  const char *length = dlg_cu_format(c, "%.*s", (int)strspn(p->at, "hlLzjt"), p->at);
  p->at += strlen(length);
  if (!*p->at) cu_refuse(c, p->args->at, "a printf whose format ends in a conversion");
  if (*p->at != '%') {
    cu_node *given = next_value(c, p);
    cu_node *value = printed_value(c, given, *p->at, length);
    if (!value)
      cu_refuse(c, given->at, "printing this '%s' with %%%s%c", dlg_cu_type_name(c, given->type),
                length, *p->at);
    if (dlg_cu_is_arithmetic(value->type) && dlg_cu_size(value->type) == 8) *p->out++ = 'l';
    dlg_cu_add(c, p->call, value);
  }
  *p->out++ = *p->at++;
}

cu_node *dlg_cu_printf(cu_compiler *c, cu_function *function, cu_node *args) {
  const cu_node *format = dlg_cu_value(c, args->kids[0]);
  if (format->kind != CU_DECAY || format->kids[0]->kind != CU_STRING)
    cu_refuse(c, args->at, "a printf whose format is not a literal");
  const char *text = format->kids[0]->text;
  char *rewritten = dlg_cu_alloc(c, strlen(text) + args->count * LONGEST_WIDTH);
  cu_node *call = dlg_cu_make(c, CU_CALL, args->at, function->result, args->kids[0], NULL);
  call->function = function;
  printing p = {args, call, 1, text, rewritten};
  while (*p.at)
    if ((*p.out++ = *p.at++) == '%') rewrite_conversion(c, &p);
  *p.out = '\0';
  for (size_t i = p.used; i < args->count; i++)
    if (dlg_cu_has_effects(c, args->kids[i]))
      cu_refuse(c, args->at, "a printf with too many values");
  call->kids[0] = dlg_cu_value(c, dlg_cu_string(c, args->at, rewritten));
  return call;
}
