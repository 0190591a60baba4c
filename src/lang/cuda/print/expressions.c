/* Expressions in OpenCL C. */
#include "lang/cuda/print/printer.h"

#include "lang/pp/constant.h"

extern const char dlg_cuda_support[];

/* Binary operators bind with BINARY plus their precedence. */
enum { COMMA, ASSIGNMENT, CONDITIONAL, BINARY = CONDITIONAL, PREFIX = BINARY + 11, POSTFIX };

static void put_operand(cu_printer *p, const cu_node *node, int least);

void dlg_cu_put(cu_printer *p, const char *text) {
  size_t before = p->text.length;
  dlg_text_add(&p->text, text);
  dlg_cu_spend(p->c, 1 + (p->text.length - before) / 8);
}

static const char *type_of(cu_printer *p, const cu_node *node) {
  return dlg_cu_declarator(p, node->at, node->type->bare, NULL, node->target, "");
}

static void define_table(cu_printer *p, cu_variable *variable) {
  cu_region *region = dlg_cu_region_of(p->c, p->k, variable);
  const char *name = dlg_cu_unique_name(p, p, variable->name, "c");
  size_t start = p->text.length;
  dlg_cu_put(p, dlg_cu_declarator(p, variable->at, variable->type, region, NULL, name));
  dlg_cu_put(p, " __attribute__((aligned(16))) = ");
  dlg_cu_put_initializer(p, variable->initial);
  dlg_cu_add_lines(p, &p->declarations, dlg_cu_holds_double(p->c, variable->type),
                   dlg_cu_format(p->c, "%s;\n", dlg_text_get(&p->text) + start));
  if (p->text.data) p->text.data[p->text.length = start] = '\0';
  variable->printed = name;
}

const char *dlg_cu_variable_name(cu_printer *p, cu_variable *variable) {
  if (variable->printed) return variable->printed;
  if (variable->storage != CU_CONSTANT) {
    bool is_own = variable->storage <= CU_TEMPORARY;
    variable->printed =
        dlg_cu_unique_name(p, is_own ? (void *)p->f : p->k, variable->name, is_own ? "" : "g");
    return variable->printed;
  }
  void **table = dlg_cu_slot(p->c, variable->initial, p, 0);
  if (!*table) define_table(p, variable);
  if (!*table) *table = (void *)variable->printed;
  return variable->printed = *table;
}

/* Whether its name here is a pointer to it, or to its first element. */
static bool is_handed(const cu_printer *p, const cu_node *node) {
  if (node->kind != CU_VARIABLE) return false;
  cu_storage storage = node->variable->storage;
  return storage > CU_SHARED || (storage == CU_SHARED && p->f != p->k->entry);
}

static void put_integer(cu_printer *p, const cu_node *node) {
  const cu_type *type = node->type;
  if (node->target) dlg_cu_put(p, dlg_cu_format(p->c, "(%s)", type_of(p, node)));
  bool is_long = dlg_cu_is_integer(type) && dlg_cu_size(type) == 8;
  bool is_unsigned = dlg_cu_is_integer(type) && !dlg_cu_is_signed(type) && dlg_cu_size(type) >= 4;
  const char *suffix = &"UL"[!is_unsigned];
  unsigned long long value = node->value;
  bool is_negative = dlg_cu_is_signed(type) && (int64_t)value < 0;
  /* The most negative number is no literal. */
  bool is_least = is_negative && dlg_cu_size(type) >= 4 && dlg_cu_wrapped(type, 0 - value) == value;
  dlg_cu_put(p, dlg_cu_format(p->c,
                              is_least      ? "(-%llu%.*s - 1)"
                              : is_negative ? "(-%llu%.*s)"
                                            : "%llu%.*s",
                              is_negative ? 0 - value - is_least : value, is_unsigned + is_long,
                              suffix));
}

static void put_real(cu_printer *p, const cu_node *node, const cu_node *as) {
  if (as->type->kind == CU_DOUBLE) type_of(p, as);
  dlg_cu_put(p, node->text);
  if (as->type->kind == CU_FLOAT) dlg_cu_put(p, "f");
}

static void put_list(cu_printer *p, const cu_node *node, size_t first) {
  for (size_t i = first; i < node->count; i++) {
    if (i > first) dlg_cu_put(p, ", ");
    dlg_cu_put_initializer(p, node->kids[i]);
  }
}

void dlg_cu_put_initializer(cu_printer *p, const cu_node *node) {
  if (node->kind != CU_LIST) {
    put_operand(p, node, ASSIGNMENT);
    return;
  }
  dlg_cu_put(p, node->count ? "{" : "{0");
  put_list(p, node, 0);
  dlg_cu_put(p, "}");
}

/* support.cl has a section for each helper, which starts with a line of its name and comments. */
static void require_helper(cu_printer *p, const cu_node *call) {
  const char *name = call->function->opencl;
  if (dlg_starts_with(name, "atom_")) {
    bool is_basic = dlg_is_listed(name, "atom_add atom_xchg atom_cmpxchg");
    if (!dlg_cu_device_has(p, is_basic ? "cl_khr_int64_base_atomics"
                                       : "cl_khr_int64_extended_atomics"))
      cu_refuse(p->c, call->at, "a 64-bit atomic operation, which this device lacks,");
  }
  p->has_device_fence |= strcmp(name, "dlg_fence") == 0;
  if (!dlg_starts_with(name, "dlg_") || !dlg_cu_is_new(p, name)) return;
  const char *start = strstr(dlg_cuda_support, dlg_cu_format(p->c, "//: %s\n", name));
  while (start && dlg_starts_with(start, "//"))
    start = strchr(start, '\n') + 1;
  const char *next = start ? strstr(start, "\n//: ") : NULL;
  if (start)
    dlg_text_append(&p->declarations, start, next ? (size_t)(next - start) : strlen(start));
}

static void put_call(cu_printer *p, const cu_node *node) {
  const cu_function *callee = node->function;
  if (callee->opencl && strstr(callee->opencl, "_barrier")) {
    dlg_cu_put(p, "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)");
    return;
  }
  for (size_t i = 0; i < node->count; i++)
    if (node->kids[i]->type->kind == CU_DOUBLE) type_of(p, node->kids[i]);
  if (callee->opencl) require_helper(p, node);
  dlg_cu_put(p, callee->opencl ? callee->opencl : callee->printed);
  dlg_cu_put(p, "(");
  put_list(p, node, 0);
  for (size_t i = 0; i < callee->outer.count; i++) {
    cu_variable *variable = callee->outer.items[i];
    bool is_pointer =
        variable->type->kind == CU_ARRAY || variable->storage != CU_SHARED || p->f != p->k->entry;
    dlg_cu_put(p, i || node->count ? ", " : "");
    dlg_cu_put(p, is_pointer ? "" : "&");
    dlg_cu_put(p, dlg_cu_variable_name(p, variable));
  }
  dlg_cu_put(p, ")");
}

static bool changes_nothing(cu_printer *p, const cu_node *cast) {
  const cu_node *from = cast->kids[0];
  if (cast->type->kind == CU_VOID) return false;
  if (cast->type == from->type->bare) return true;
  return cast->target && strcmp(type_of(p, cast), type_of(p, from)) == 0;
}

/* CUDA saturates, first to 32 bits, where OpenCL's plain cast is undefined. */
static void put_cast(cu_printer *p, const cu_node *node) {
  const cu_node *from = node->kids[0];
  const cu_type *to = node->type;
  if (to->kind == CU_FLOAT && from->kind == CU_REAL && !p->has_double) {
    put_real(p, from, node);
    return;
  }
  bool saturates = dlg_cu_is_floating(from->type) && dlg_cu_is_integer(to);
  if (!saturates || dlg_cu_size(to) < 4)
    dlg_cu_put(p, dlg_cu_format(p->c, "(%s)", type_of(p, node)));
  if (saturates)
    dlg_cu_put(p, dlg_cu_format(p->c, "convert_%s%s_sat(", dlg_cu_is_signed(to) ? "" : "u",
                                dlg_cu_size(to) == 8 ? "long" : "int"));
  put_operand(p, from, saturates ? ASSIGNMENT : PREFIX);
  if (saturates) dlg_cu_put(p, ")");
}

/* CUDA shifts everything out where OpenCL would take the count modulo the width. */
static bool is_open_shift(const cu_node *node) {
  const cu_node *count = node->kids[1];
  if (!dlg_is_listed(node->text, "<< >>")) return false;
  while (count->kind == CU_CAST && dlg_cu_is_integer(count->kids[0]->type) &&
         dlg_cu_size(count->type) >= 4)
    count = count->kids[0];
  if (dlg_cu_is_op(count, CU_BINARY, "&")) count = count->kids[1];
  return count->kind != CU_INTEGER || count->value >= 8 * dlg_cu_size(node->type);
}

static void put_shift(cu_printer *p, const cu_node *node) {
  const char *type = type_of(p, node);
  const char *name = dlg_cu_format(p->c, "dlg_%s_%s", *node->text == '<' ? "shl" : "shr", type);
  size_t bits = 8 * dlg_cu_size(node->type);
  bool keeps_sign = *node->text == '>' && dlg_cu_is_signed(node->type);
  if (dlg_cu_is_new(p, name))
    dlg_text_format(&p->declarations,
                    "static %s %s(%s x, uint n) { return n < %zu ? x %s n : %s; }\n", type, name,
                    type, bits, node->text, keeps_sign ? "-(x < 0)" : "0");
  dlg_cu_put(p, name);
  dlg_cu_put(p, "(");
  put_list(p, node, 0);
  dlg_cu_put(p, ")");
}

static bool is_subscript(const cu_node *node) {
  return node->kind == CU_DEREFERENCE && dlg_cu_is_op(node->kids[0], CU_BINARY, "+");
}

static bool is_increment(const cu_node *node) {
  return node->kind == CU_ASSIGN && dlg_is_listed(node->text, "+= -=") &&
         node->kids[1]->kind == CU_INTEGER && node->kids[1]->value == 1;
}

static int binding_of(const cu_printer *p, const cu_node *node) {
  switch (node->kind) {
  case CU_INTEGER: return node->target ? PREFIX : POSTFIX;
  case CU_VARIABLE: return is_handed(p, node) && node->type->kind != CU_ARRAY ? PREFIX : POSTFIX;
  case CU_DEREFERENCE: return is_subscript(node) ? POSTFIX : PREFIX;
  case CU_ADDRESS:
  case CU_CAST:
  case CU_UNARY: return PREFIX;
  case CU_BINARY:
  case CU_LOGICAL: {
    dlg_spelling op = {.text = node->text, .length = (uint32_t)strlen(node->text)};
    if (is_open_shift(node)) return POSTFIX;
    return BINARY + dlg_precedence(&(dlg_token){.symbol = &op, .kind = DLG_TOKEN_PUNCT});
  }
  case CU_ASSIGN: return is_increment(node) ? PREFIX : ASSIGNMENT;
  case CU_CHOICE: return CONDITIONAL;
  case CU_SEQUENCE: return COMMA;
  default: return POSTFIX;
  }
}

static void put_place(cu_printer *p, const cu_node *node) {
  const cu_node *first = node->count ? node->kids[0] : NULL;
  if (!first) {
    dlg_cu_put(p, binding_of(p, node) == PREFIX ? "*" : "");
    dlg_cu_put(p, dlg_cu_variable_name(p, node->variable));
  } else if (node->kind == CU_MEMBER) {
    bool is_arrow = first->kind == CU_DEREFERENCE && !is_subscript(first);
    put_operand(p, is_arrow ? first->kids[0] : first, POSTFIX);
    dlg_cu_put(p, is_arrow ? "->" : ".");
    dlg_cu_put(p, dlg_cu_field_name(p, node->field));
  } else if (is_subscript(node)) {
    put_operand(p, first->kids[0], POSTFIX);
    dlg_cu_put(p, "[");
    put_operand(p, first->kids[1], COMMA);
    dlg_cu_put(p, "]");
  } else {
    dlg_cu_put(p, "*");
    put_operand(p, first, PREFIX);
  }
}

static void put_address(cu_printer *p, const cu_node *node) {
  const cu_node *place = node->kids[0];
  bool is_decayed = is_handed(p, place) && place->type->kind == CU_ARRAY;
  dlg_cu_put(p, is_decayed ? dlg_cu_format(p->c, "(%s)", type_of(p, node)) : "&");
  put_operand(p, place, POSTFIX);
}

static void put_operator(cu_printer *p, const cu_node *node, int binding) {
  if (is_increment(node)) {
    dlg_cu_put(p, *node->text == '+' ? "++" : "--");
    put_operand(p, node->kids[0], PREFIX);
  } else if (node->kind == CU_UNARY) {
    dlg_cu_put(p, node->text);
    put_operand(p, node->kids[0], POSTFIX);
  } else if (node->kind == CU_POSTFIX) {
    put_operand(p, node->kids[0], POSTFIX);
    dlg_cu_put(p, node->text);
  } else if (node->kind == CU_CHOICE) {
    for (size_t i = 0; i < 3; i++) {
      put_operand(p, node->kids[i], CONDITIONAL + 1);
      dlg_cu_put(p, i == 0 ? " ? " : i == 1 ? " : " : "");
    }
  } else if (binding == POSTFIX) {
    put_shift(p, node);
  } else {
    put_operand(p, node->kids[0], node->kind == CU_ASSIGN ? PREFIX : binding);
    dlg_cu_put(p, " ");
    dlg_cu_put(p, node->text);
    dlg_cu_put(p, " ");
    put_operand(p, node->kids[1], binding + (node->kind != CU_ASSIGN));
  }
}

static void put_operand(cu_printer *p, const cu_node *node, int least) {
  while (node->kind == CU_DECAY || (node->kind == CU_CAST && changes_nothing(p, node)))
    node = node->kids[0];
  int binding = binding_of(p, node);
  if (binding < least) dlg_cu_put(p, "(");
  switch (node->kind) {
  case CU_INTEGER: put_integer(p, node); break;
  case CU_REAL: put_real(p, node, node); break;
  case CU_STRING:
    dlg_text_quote(&p->text, node->text);
    dlg_cu_spend(p->c, strlen(node->text) / 8);
    break;
  case CU_VARIABLE:
  case CU_MEMBER:
  case CU_DEREFERENCE: put_place(p, node); break;
  case CU_ADDRESS: put_address(p, node); break;
  case CU_CAST: put_cast(p, node); break;
  case CU_SEQUENCE: put_list(p, node, 0); break;
  case CU_CALL: put_call(p, node); break;
  default: put_operator(p, node, binding);
  }
  if (binding < least) dlg_cu_put(p, ")");
}

void dlg_cu_put_expression(cu_printer *p, const cu_node *node) {
  put_operand(p, node, COMMA);
}
