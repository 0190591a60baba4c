/* The expressions that C writes in its own way: the built-ins, and what C leaves undefined where
 * the tree does not. */
#include "lang/library/sections.h"
#include "lang/print/c.h"

extern const char dlg_c_helpers[];

/* Its helpers go by the rows' own names. */
static const char *spelling(const ir_built_in_info *row) {
  (void)row;
  return NULL;
}

static void define_constant(printer *p, ir_variable *variable) {
  const char *head = dlg_c_declaration(p, variable);
  const char *value = dlg_print_initializer_aside(p, variable->initial);
  dlg_text_format(&p->declarations, "static %s = %s;\n", head, value);
}

/* ---- Helpers ---- */

static const char *short_name(const ir_type *type) {
  if (!dlg_ir_is_arithmetic(type)) return type->kind == IR_VOID ? "void" : "pointer";
  if (dlg_ir_is_floating(type)) return type->kind == IR_FLOAT ? "float" : "double";
  static const char *const NAMES[][2] = {[1] = {"uchar", "char"},
                                         [2] = {"ushort", "short"},
                                         [4] = {"uint", "int"},
                                         [8] = {"ulong", "long"}};
  return NAMES[dlg_ir_size(type)][dlg_ir_is_signed(type)];
}

/* Adds the section of that name for these types, and returns what it is then called. */
static const char *instance_of(printer *p, const char *name, const ir_type *result,
                               const ir_type *operand) {
  ir_compiler *c = p->c;
  const char *wanted = dlg_ir_format(c, "dlg_%s", name);
  const char *own = dlg_ir_format(c, "%s_%s_%s", wanted, short_name(result), short_name(operand));
  if (!dlg_print_is_new(p, own)) return own;
  bool is_real = dlg_ir_is_floating(operand);
  dlg_section section = dlg_section_named(dlg_c_helpers, wanted);
  dlg_print_require_all(p, section.needs);
  size_t bits = dlg_ir_is_arithmetic(operand) ? 8 * dlg_ir_size(operand) : 64;
  dlg_text_format(
      &p->declarations,
      "#define F %s\n#define R dlg_%s\n#define T dlg_%s\n#define U dlg_uint%zu\n"
      "#define M(name) __builtin_##name%s\n%.*s#undef F\n#undef R\n#undef T\n#undef U\n#undef M\n",
      own, short_name(result), short_name(operand), bits, is_real && bits == 32 ? "##f" : "",
      (int)section.length, section.text);
  return own;
}

static void put_operands(printer *p, ir_nodes operands) {
  for (size_t i = 0; i < operands.count; i++) {
    dlg_print_separator(p);
    dlg_print_operand(p, operands.items[i], PRINT_ASSIGNMENT);
  }
  dlg_print(p, ")");
}

static bool put_helper(printer *p, const char *name, const ir_type *result, ir_nodes operands) {
  dlg_text_format(&p->text, "%s(", instance_of(p, name, result, operands.items[0]->type));
  put_operands(p, operands);
  return true;
}

static bool has_section(printer *p, const char *name) {
  void **known = dlg_ir_slot(p->c, dlg_ir_spelling(p->c, name), dlg_c_helpers, 0);
  if (!*known)
    *known = dlg_section_named(dlg_c_helpers, dlg_ir_format(p->c, "dlg_%s", name)).text
                 ? p
                 : (void *)p->c;
  return *known == p;
}

/* The faster kin of a function is that function. */
static const char *plain_name(const char *name) {
  static const char *const KIN[] = {"native_", "half_", "fast_"};
  for (size_t i = 0; i < DLG_COUNT(KIN); i++)
    if (dlg_starts_with(name, KIN[i])) return name + strlen(KIN[i]);
  return name;
}

/* A function without a section is the C library's. */
static bool put_built_in(printer *p, const ir_node *node) {
  ir_nodes args = node->built_in.args;
  const char *name = dlg_ir_built_ins[node->built_in.which].name;
  if (!has_section(p, name)) name = plain_name(name);
  const ir_type *operand = args.count ? args.items[0]->type : node->type;
  if (operand->kind == IR_FLOAT && has_section(p, dlg_ir_format(p->c, "%s_of_float", name)))
    name = dlg_ir_format(p->c, "%s_of_float", name);
  if (ir_has_nature(node, IR_ATOMIC)) operand = node->type;
  if (ir_has_nature(node, IR_ATOMIC) && node->built_in.is_within_block)
    name = dlg_ir_format(p->c, "own_%s", name);
  if (has_section(p, name))
    dlg_text_format(&p->text, "%s(", instance_of(p, name, node->type, operand));
  else if (dlg_ir_is_floating(operand))
    dlg_text_format(&p->text, "__builtin_%s%s(", name, operand->kind == IR_FLOAT ? "f" : "");
  else
    return false;
  if (dlg_print_asks_for_thread(node)) dlg_print(p, "dlg_at");
  put_operands(p, args);
  return true;
}

static bool put_recursion(printer *p) {
  dlg_text_format(&p->text, "%s(", p->f->goes_back_to->printed);
  for (size_t i = 0; i < p->f->params.count; i++)
    dlg_text_format(&p->text, "%s, ", dlg_print_variable_name(p, p->f->params.items[i]));
  dlg_print(p, "dlg_at)");
  return true;
}

/* ---- Operators ---- */

static bool is_safe_divisor(const ir_node *divisor) {
  return divisor->kind == IR_INTEGER && divisor->integer + 1 > 1;
}

/* The helper that stands for it, or NULL. A GPU divides by zero, and shifts everything out. */
static const char *guard_for(ir_operator op, const ir_type *type, const ir_node *right) {
  if (!dlg_ir_is_integer(type)) return NULL;
  if (op == IR_DIVIDE || op == IR_REMAINDER)
    return is_safe_divisor(right) ? NULL : op == IR_DIVIDE ? "quotient" : "rest";
  if (!ir_is_shift(op) || (right->kind == IR_INTEGER && right->integer < 8 * dlg_ir_size(type) &&
                           (op == IR_SHIFT_RIGHT || !dlg_ir_is_signed(type))))
    return NULL;
  return op == IR_SHIFT_LEFT ? "shift_left" : "shift_right";
}

static bool is_product(const ir_node *node) {
  return ir_is_binary(node, IR_MULTIPLY) && dlg_ir_is_floating(node->type);
}

/* Only what one expression of the source adds and multiplies is fused, as in OpenCL C. */
static bool put_binary(printer *p, const ir_node *node) {
  ir_node *left = node->binary.left, *right = node->binary.right;
  const char *guard = guard_for(node->binary.op, node->type, right);
  if (guard) return put_helper(p, guard, node->type, IR_NODES(left, right));
  if (node->binary.op != IR_ADD || c_printer_of(p)->forbids_contraction) return false;
  const ir_node *product = is_product(left) ? left : right;
  return is_product(product) && put_helper(p, "mad", node->type,
                                           IR_NODES(product->binary.left, product->binary.right,
                                                    product == left ? right : left));
}

static bool put_update(printer *p, const ir_node *node) {
  ir_compiler *c = p->c;
  ir_node *place = node->store.place, *value = node->store.value;
  const ir_type *type =
      ir_is_shift(node->store.op) ? dlg_ir_promoted(c, place->type) : value->type->bare;
  bool fuses = node->store.op == IR_ADD && is_product(value) && !place->has_effects;
  if (!dlg_ir_is_arithmetic(place->type) || !(fuses || guard_for(node->store.op, type, value)))
    return false;
  ir_node *pointer = NULL;
  dlg_print(p, place->has_effects ? "({ " : "(");
  if (place->has_effects) {
    pointer = dlg_ir_held(c, node->at, dlg_ir_pointer(c, place->type));
    dlg_print_declaration(p, pointer->variable, dlg_ir_address(c, place));
    place = dlg_ir_dereference(c, pointer);
  }
  ir_node *result = dlg_ir_binary(c, node->store.op, dlg_ir_convert(c, place, type), value);
  dlg_print_operand(p, dlg_ir_store(c, place, dlg_ir_convert(c, result, place->type->bare)),
                    PRINT_COMMA);
  dlg_print(p, pointer ? "; })" : ")");
  return true;
}

static bool put_own(printer *p, const ir_node *node, print_slot slot) {
  switch (node->kind) {
  case IR_INTEGER: return node->type->kind == IR_POINTER && dlg_print_converted(p, node, slot);
  case IR_DECAY: return node->place->kind == IR_STRING && dlg_print_converted(p, node, slot);
  case IR_CAST:
    return dlg_ir_is_floating(node->source->type) && dlg_ir_is_integer(node->type) &&
           put_helper(p, "saturated", node->type, IR_NODES(node->source));
  case IR_BINARY: return put_binary(p, node);
  case IR_ASSIGN: return node->store.op != IR_SET && put_update(p, node);
  case IR_AGGREGATE: dlg_text_format(&p->text, "(%s)", dlg_c_type_of(p, node)); return false;
  case IR_EACH_THREAD: dlg_print_each_thread(p, node); return true;
  case IR_BUILT_IN:
    if (ir_is_built_in(node, IR_FN_RECURSE)) return put_recursion(p);
    if (ir_is_built_in(node, IR_FN_PRINTF)) return dlg_c_put_printf(p, "__builtin_printf", node);
    return ir_is_built_in(node, IR_FN_NEXT_THREAD) ? dlg_print_next_thread(p)
                                                   : put_built_in(p, node);
  default: return false;
  }
}

const print_target dlg_c_target = {.library = dlg_c_helpers,
                                   .long_suffix = "LL",
                                   .zeros = "{0}",
                                   .infinity = "(__builtin_inff())",
                                   .not_a_number = "(__builtin_nanf(\"\"))",
                                   .unroll = "GCC unroll",
                                   .spelling = spelling,
                                   .type_of = dlg_c_type_of,
                                   .declaration = dlg_c_declaration,
                                   .define_constant = define_constant,
                                   .put_own = put_own,
                                   .put_hidden_arguments = dlg_print_thread_argument};
