/* Types in OpenCL C. */
#include "lang/print/opencl.h"

/* A record with pointers is another type in each kernel, where they may point elsewhere. */
static void **record_slot(printer *p, const ir_record *record, uint64_t purpose) {
  return dlg_ir_slot(p->c, record, record->has_pointers ? (const void *)p->routine : p, purpose);
}

enum { FOR_TAG = 1, FOR_DEFINITION };

static const char *tag_of(printer *p, const ir_record *record) {
  void **slot = record_slot(p, record, FOR_TAG);
  if (*slot) return *slot;
  const char *tag = dlg_ir_format(p->c, "%s %s", record->is_union ? "union" : "struct",
                                  dlg_print_unique_name(p, p, record->name, "t"));
  dlg_text_format(&p->declarations, "%s;\n", tag);
  return *slot = (void *)tag;
}

static const char *field_declaration(printer *p, const dlg_token *at, const ir_field *field) {
  ir_region *target = dlg_ir_is_pointer(dlg_ir_element(field->type))
                          ? dlg_region_field_target(p->c, p->routine, field)
                          : NULL;
  const char *text =
      dlg_opencl_declarator(p, at, field->type, NULL, target, dlg_print_field_name(p, field));
  if (field->alignment == dlg_ir_alignment(field->type)) return text;
  return dlg_ir_format(p->c, "%s __attribute__((packed, aligned(%zu)))", text, field->alignment);
}

/* CUDA code reads one type as another freely, so every record may alias anything. */
static void define_record(printer *p, const dlg_token *at, const ir_record *record) {
  void **is_defined = record_slot(p, record, FOR_DEFINITION);
  if (*is_defined || !record->is_complete || record->failure) return;
  ir_list fields = {0};
  dlg_ir_descend(p->c);
  for (size_t i = 0; i < record->fields.count; i++)
    dlg_ir_push(p->c, &fields, field_declaration(p, at, record->fields.items[i]));
  dlg_ir_ascend(p->c);
  const char *tag = tag_of(p, record);
  dlg_text text = {0};
  dlg_text_format(&text, "%s {", tag);
  for (size_t i = 0; i < fields.count; i++)
    dlg_text_format(&text, "\n  %s;", (const char *)fields.items[i]);
  dlg_text_format(&text, "%s\n} __attribute__((may_alias, aligned(%zu)));\n",
                  fields.count ? "" : "\n  char dlg_nothing;", record->alignment);
  const char *definition = dlg_lang_keep(&p->c->unit, &text);
  dlg_opencl_add_lines(p, &p->declarations, dlg_holds_double(p->c, record->type), definition);
  *is_defined = p;
}

void dlg_opencl_define_pending(printer *p) {
  while (p->pending.count) {
    ir_list records = p->pending;
    p->pending = (ir_list){0};
    for (size_t i = 0; i < records.count; i++)
      define_record(p, p->routine->entry->at, records.items[i]);
  }
}

static const char *base_name(printer *p, const dlg_token *at, const ir_type *type, bool is_punned) {
  static const char names[][7] = {"void",   "uchar", "char",   "char", "uchar", "short",
                                  "ushort", "int",   "uint",   "long", "ulong", "long",
                                  "ulong",  "float", "double", "ulong"};
  if (type->kind == IR_RECORD) return tag_of(p, type->record);
  if (type->kind == IR_DOUBLE && p->c->lacks_doubles)
    ir_refuse(p->c, at, "'double', which this device lacks,");
  const char *name = names[dlg_ir_scalar_kind(type)];
  if (!is_punned || dlg_ir_size(type) == 1) return name;
  const char *alias = dlg_ir_format(p->c, "dlg_any_%s", name);
  if (dlg_print_is_new(p, alias))
    dlg_opencl_add_lines(
        p, &p->declarations, type->kind == IR_DOUBLE,
        dlg_ir_format(p->c, "typedef %s __attribute__((may_alias)) %s;\n", name, alias));
  return alias;
}

const char *dlg_opencl_declarator(printer *p, const dlg_token *at, const ir_type *type,
                                  ir_region *home, ir_region *target, const char *inner) {
  static const char spaces[][12] = {"__global ", "", "__global ", "__local ", "__constant "};
  ir_compiler *c = p->c;
  bool is_pointed_to = false;
  for (;; type = type->of) {
    const char *qualifiers = dlg_ir_format(c, "%s%s", home ? spaces[ir_space_of(home)] : "",
                                           type->qualifiers & IR_VOLATILE ? "volatile " : "");
    if (type->kind == IR_ARRAY) {
      inner = dlg_ir_format(c, *inner == '*' ? "(%s)[%zu]" : "%s[%zu]", inner,
                            (size_t)dlg_max((size_t)type->length, 1));
    } else if (dlg_ir_is_pointer(type)) {
      inner = dlg_ir_format(c, "*%s%s", qualifiers, inner);
      home = target;
      target = dlg_region_target(c, home);
      is_pointed_to = true;
    } else {
      if (type->kind == IR_RECORD && is_pointed_to && *inner == '*')
        dlg_ir_push(c, &p->pending, type->record);
      else if (type->kind == IR_RECORD)
        define_record(p, at, type->record);
      bool is_punned = is_pointed_to && home && (dlg_region_root(home)->uses & IR_IS_PUNNED);
      return dlg_ir_format(c, "%s%s%s%s", qualifiers, base_name(p, at, type, is_punned),
                           *inner ? " " : "", inner);
    }
  }
}
