/* Names and types in OpenCL C. */
#include "lang/cuda/print/printer.h"

#include <stdlib.h>

enum { LONGEST_NAME = 64 };

/* What follows the macro's name in the device's list, or NULL. */
static const char *definition_of(const cu_printer *p, const char *macro) {
  for (const char *const *each = p->device_macros; each && *each; each++)
    if (dlg_starts_with(*each, macro) && !dlg_is_word_char((*each)[strlen(macro)]))
      return *each + strlen(macro);
  return NULL;
}

bool dlg_cu_device_has(const cu_printer *p, const char *macro) {
  return !p->device_macros || definition_of(p, macro);
}

size_t dlg_cu_device_number(const cu_printer *p, const char *macro) {
  const char *definition = definition_of(p, macro);
  return definition ? (size_t)strtoull(definition + strspn(definition, "="), NULL, 10) : SIZE_MAX;
}

bool dlg_cu_is_new(cu_printer *p, const char *name) {
  void **slot = dlg_cu_slot(p->c, p, dlg_cu_spelling(p->c, name), 0);
  bool is_first = !*slot;
  *slot = p;
  return is_first;
}

static const char *plain_letters(cu_compiler *c, const char *name) {
  char word[LONGEST_NAME + 1];
  size_t length = 0;
  for (name += strspn(name, "_"); *name && length < LONGEST_NAME; name++)
    if (dlg_is_word_char(*name) && (length || !dlg_is_digit(*name))) word[length++] = *name;
  word[length] = '\0';
  return dlg_cu_spelling(c, length ? word : "unnamed")->text;
}

const char *dlg_cu_unique_name(cu_printer *p, const void *scope, const char *name,
                               const char *sort) {
  name = plain_letters(p->c, name);
  void **uses = dlg_cu_slot(p->c, scope, name, (uint64_t)*sort + 1);
  size_t count = (uintptr_t)*uses + 1;
  *uses = (void *)(uintptr_t)count;
  if (count == 1) return dlg_cu_format(p->c, "%s_%s", name, sort);
  return dlg_cu_format(p->c, "%s_%s%zu", name, *sort ? sort : "v", count);
}

/* Whether OpenCL C may have a use for the name, or one of our suffixes could end it. */
static bool may_be_taken(cu_printer *p, const char *name) {
  static const char words[] =
      "global local constant private generic kernel half quad complex imaginary pipe uniform main "
      "restrict all any select bitselect shuffle dot cross length distance normalize clamp mix "
      "step "
      "smoothstep sign degrees radians mad fract rotate clz ctz popcount hadd rhadd upsample "
      "barrier prefetch maxmag minmag pown powr rootn acospi asinpi atanpi tanpi isequal isgreater "
      "isless isnormal isordered signbit uchar vec_step mul_hi mad_hi mad_sat add_sat sub_sat "
      "abs_diff mem_fence lgamma_r";
  static const char families[][9] = {"get_",  "convert_", "as_",    "atom",  "native_", "half_",
                                     "fast_", "vload",    "vstore", "read_", "write_",  "async_",
                                     "wait_", "work_",    "sub_",   "image", "cl",      "dlg_",
                                     "is",    "to_",      "amd_",   "intel_"};
  const char *last = strrchr(name, '_');
  size_t stem = strcspn(name, "0123456789");
  for (size_t i = 0; i < DLG_COUNT(families); i++)
    if (dlg_starts_with(name, families[i])) return true;
  const cu_symbol *oldest = dlg_cu_own_symbol(p->c, p->c->global, dlg_cu_spelling(p->c, name));
  while (oldest && oldest->older)
    oldest = oldest->older;
  return (oldest && cu_is_built_in(p->c, oldest->at)) || name[0] < 'A' ||
         !strpbrk(name, "abcdefghijklmnopqrstuvwxyz") ||
         (last && (!last[1] || !last[2] || dlg_is_digit(last[2]))) ||
         dlg_is_listed(dlg_cu_format(p->c, "%.*s", (int)stem, name), words) ||
         dlg_is_listed(dlg_cu_format(p->c, "%.*s", (int)stem, name),
                       "char short ushort int uint long ulong float double bool mul atan");
}

const char *dlg_cu_kernel_name(cu_printer *p, const char *name) {
  const char *plain = plain_letters(p->c, name);
  void **is_claimed = dlg_cu_slot(p->c, p, plain, 0);
  if (*is_claimed || strcmp(plain, name) != 0 || may_be_taken(p, name))
    return dlg_cu_unique_name(p, p, name, "k");
  *is_claimed = p;
  return plain;
}

const char *dlg_cu_field_name(cu_printer *p, const cu_field *field) {
  void **slot = dlg_cu_slot(p->c, field, p, 0);
  if (!*slot)
    *slot = (void *)dlg_cu_unique_name(p, field->owner, field->name ? field->name : "part", "");
  return *slot;
}

/* A record with pointers is another type in each kernel, where they may point elsewhere. */
static void **record_slot(cu_printer *p, const cu_record *record, uint64_t purpose) {
  return dlg_cu_slot(p->c, record, record->has_pointers ? (const void *)p->k : p, purpose);
}

enum { FOR_TAG = 1, FOR_DEFINITION };

static const char *tag_of(cu_printer *p, const cu_record *record) {
  void **slot = record_slot(p, record, FOR_TAG);
  if (*slot) return *slot;
  const char *tag = dlg_cu_format(p->c, "%s %s", record->is_union ? "union" : "struct",
                                  dlg_cu_unique_name(p, p, record->name, "t"));
  dlg_text_format(&p->declarations, "%s;\n", tag);
  return *slot = (void *)tag;
}

static const char *field_declaration(cu_printer *p, const dlg_token *at, const cu_field *field) {
  cu_region *target = dlg_cu_is_pointer(dlg_cu_element(field->type))
                          ? dlg_cu_field_target(p->c, p->k, field)
                          : NULL;
  const char *text =
      dlg_cu_declarator(p, at, field->type, NULL, target, dlg_cu_field_name(p, field));
  if (field->alignment == dlg_cu_alignment(field->type)) return text;
  return dlg_cu_format(p->c, "%s __attribute__((packed, aligned(%zu)))", text, field->alignment);
}

/* CUDA code reads one type as another freely, so every record may alias anything. */
static void define_record(cu_printer *p, const dlg_token *at, const cu_record *record) {
  void **is_defined = record_slot(p, record, FOR_DEFINITION);
  if (*is_defined || !record->is_complete || record->failure) return;
  cu_list fields = {0};
  dlg_cu_descend(p->c);
  for (size_t i = 0; i < record->fields.count; i++)
    dlg_cu_push(p->c, &fields, field_declaration(p, at, record->fields.items[i]));
  dlg_cu_ascend(p->c);
  const char *tag = tag_of(p, record);
  dlg_text text = {0};
  dlg_text_format(&text, "%s {", tag);
  for (size_t i = 0; i < fields.count; i++)
    dlg_text_format(&text, "\n  %s;", (const char *)fields.items[i]);
  dlg_text_format(&text, "%s\n} __attribute__((may_alias, aligned(%zu)));\n",
                  fields.count ? "" : "\n  char dlg_nothing;", record->alignment);
  const char *definition = dlg_lang_keep(&p->c->unit, &text);
  dlg_cu_add_lines(p, &p->declarations, dlg_cu_holds_double(p->c, record->type), definition);
  *is_defined = p;
}

void dlg_cu_define_pending(cu_printer *p) {
  while (p->pending.count) {
    cu_list records = p->pending;
    p->pending = (cu_list){0};
    for (size_t i = 0; i < records.count; i++)
      define_record(p, p->k->entry->at, records.items[i]);
  }
}

static const char *base_name(cu_printer *p, const dlg_token *at, const cu_type *type,
                             bool is_punned) {
  static const char names[][7] = {"void",   "uchar", "char",   "char", "uchar", "short",
                                  "ushort", "int",   "uint",   "long", "ulong", "long",
                                  "ulong",  "float", "double", "ulong"};
  if (type->kind == CU_RECORD) return tag_of(p, type->record);
  if (type->kind == CU_DOUBLE && !p->has_double)
    cu_refuse(p->c, at, "'double', which this device lacks,");
  const char *name = names[dlg_cu_kind(type)];
  if (!is_punned || dlg_cu_size(type) == 1) return name;
  const char *alias = dlg_cu_format(p->c, "dlg_any_%s", name);
  if (dlg_cu_is_new(p, alias))
    dlg_cu_add_lines(
        p, &p->declarations, type->kind == CU_DOUBLE,
        dlg_cu_format(p->c, "typedef %s __attribute__((may_alias)) %s;\n", name, alias));
  return alias;
}

const char *dlg_cu_declarator(cu_printer *p, const dlg_token *at, const cu_type *type,
                              cu_region *home, cu_region *target, const char *inner) {
  static const char spaces[][12] = {"__global ", "", "__global ", "__local ", "__constant "};
  cu_compiler *c = p->c;
  bool is_pointed_to = false;
  for (;; type = type->of) {
    const char *qualifiers = dlg_cu_format(c, "%s%s", home ? spaces[dlg_cu_root(home)->space] : "",
                                           type->qualifiers & CU_VOLATILE ? "volatile " : "");
    if (type->kind == CU_ARRAY) {
      inner = dlg_cu_format(c, *inner == '*' ? "(%s)[%zu]" : "%s[%zu]", inner,
                            (size_t)dlg_max((size_t)type->count, 1));
    } else if (dlg_cu_is_pointer(type)) {
      inner = dlg_cu_format(c, "*%s%s", qualifiers, inner);
      home = target;
      target = dlg_cu_target_of(c, home);
      is_pointed_to = true;
    } else {
      if (type->kind == CU_RECORD && is_pointed_to && *inner == '*')
        dlg_cu_push(c, &p->pending, type->record);
      else if (type->kind == CU_RECORD)
        define_record(p, at, type->record);
      bool is_punned = is_pointed_to && (dlg_cu_root(home)->uses & CU_IS_PUNNED);
      return dlg_cu_format(c, "%s%s%s%s", qualifiers, base_name(p, at, type, is_punned),
                           *inner ? " " : "", inner);
    }
  }
}
