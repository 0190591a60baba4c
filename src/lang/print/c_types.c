/* Only what a pointer points to keeps its `const`: C++ asks more of a const object than C does, and
 * the parser has made the checks. */
#include "lang/print/c_types.h"

/* Its suffix is not _t, with which `char16` would become a keyword. */
static const char *tag_of(printer *p, const ir_record *record) {
  void **slot = dlg_ir_slot(p->c, record, p, 0);
  if (*slot) return *slot;
  const char *tag = dlg_print_unique_name(p, p, record->name, "s");
  dlg_text_format(&p->declarations, "typedef %s %s %s;\n", record->is_union ? "union" : "struct",
                  tag, tag);
  dlg_ir_push(p->c, &p->pending, record);
  return *slot = (void *)tag;
}

/* Returns whether a field is placed otherwise than its type asks. */
static bool add_fields(printer *p, const ir_record *record, ir_list *lines) {
  bool is_unusual = false;
  for (size_t i = 0; i < record->fields.count; i++) {
    const ir_field *field = record->fields.items[i];
    const char *text = dlg_c_declarator(p, field->type, dlg_print_field_name(p, field));
    if (field->alignment != dlg_ir_alignment(field->type)) {
      text =
          dlg_ir_format(p->c, "%s __attribute__((packed, aligned(%zu)))", text, field->alignment);
      is_unusual = true;
    }
    dlg_ir_push(p->c, lines, text);
  }
  return is_unusual;
}

static void define_record(printer *p, const ir_record *record) {
  if (!record->is_complete || record->failure || !dlg_ir_is_first(p->c, p, record)) return;
  ir_list lines = {0};
  dlg_ir_descend(p->c);
  bool is_unusual = add_fields(p, record, &lines);
  dlg_ir_ascend(p->c);
  const char *tag = tag_of(p, record);
  dlg_text *out = &p->declarations;
  dlg_text_format(out, "%s __attribute__((aligned(%zu))) %s {",
                  record->is_union ? "union" : "struct", record->alignment, tag);
  for (size_t i = 0; i < lines.count; i++)
    dlg_text_format(out, " %s;", (const char *)lines.items[i]);
  dlg_text_add(out, lines.count || !record->size ? " };\n" : " char dlg_nothing; };\n");
  if (is_unusual)
    dlg_text_format(
        out, "static_assert(sizeof(%s) == %zu, \"this compiler lays the struct out otherwise\");\n",
        tag, record->size);
}

void dlg_c_define_pending(printer *p) {
  for (size_t i = 0; i < p->pending.count; i++)
    define_record(p, p->pending.items[i]);
  p->pending = (ir_list){0};
}

/* OpenCL's char is signed, and its long has 64 bits, on every system. */
static const char *base_name(printer *p, const ir_type *type) {
  static const char *const names[] = {"void",
                                      "bool",
                                      "signed char",
                                      "signed char",
                                      "unsigned char",
                                      "short",
                                      "unsigned short",
                                      "int",
                                      "unsigned",
                                      "long long",
                                      "unsigned long long",
                                      "long long",
                                      "unsigned long long",
                                      "float",
                                      "double",
                                      "unsigned long long"};
  return type->kind == IR_RECORD ? tag_of(p, type->record) : names[dlg_ir_scalar_kind(type)];
}

static const char *qualifiers_of(const ir_type *type, bool is_pointed_to) {
  static const char *const words[] = {"", "const ", "volatile ", "const volatile "};
  return words[type->qualifiers & (is_pointed_to ? IR_CONST | IR_VOLATILE : IR_VOLATILE)];
}

static const char *declarator(printer *p, const ir_type *type, const char *inner) {
  ir_compiler *c = p->c;
  bool is_pointed_to = false;
  for (; type->of; type = type->of) {
    if (type->kind == IR_ARRAY) {
      inner = dlg_ir_format(c, *inner == '*' ? "(%s)[%.0zu]" : "%s[%.0zu]", inner,
                            (size_t)type->length);
      continue;
    }
    inner = dlg_ir_format(c, "*%s%s%s", qualifiers_of(type, is_pointed_to),
                          type->qualifiers & IR_RESTRICT ? "__restrict__ " : "", inner);
    is_pointed_to = true;
  }
  if (type->kind == IR_RECORD && *inner != '*') define_record(p, type->record);
  return dlg_ir_format(c, "%s%s%s%s", qualifiers_of(type, is_pointed_to), base_name(p, type),
                       *inner ? " " : "", inner);
}

/* Casts name the same few types again and again. */
const char *dlg_c_declarator(printer *p, const ir_type *type, const char *inner) {
  if (*inner) return declarator(p, type, inner);
  void **known = dlg_ir_slot(p->c, type, p, 0);
  if (!*known) *known = (void *)declarator(p, type, "");
  return *known;
}

const char *dlg_c_type_of(printer *p, const ir_node *node) {
  return dlg_c_declarator(p, node->type->bare, "");
}

/* To CUDA on Windows a `long` has 32 bits. */
static const char *with_long_longs(ir_compiler *c, const char *format) {
  dlg_text text = {0};
  bool is_converting = false;
  for (; *format; format++) {
    dlg_text_append(&text, format, 1);
    if (is_converting && *format == 'l' && dlg_is_one_of(format[1], "diouxX"))
      dlg_text_add(&text, "l");
    is_converting = is_converting ? dlg_is_one_of(*format, "-+ #.0123456789") : *format == '%';
  }
  return dlg_ir_keep(c, &text);
}

bool dlg_c_put_printf(printer *p, const char *function, const ir_node *call) {
  ir_nodes args = call->built_in.args;
  const char *format = with_long_longs(p->c, dlg_ir_string_behind(args.items[0])->string);
  dlg_text_format(&p->text, "%s(", function);
  dlg_text_quote(&p->text, format);
  for (size_t i = 1; i < args.count; i++) {
    dlg_print(p, ", ");
    dlg_print_operand(p, args.items[i], PRINT_ASSIGNMENT);
  }
  dlg_print(p, ")");
  return true;
}
