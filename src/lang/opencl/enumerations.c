/* Enumerations, with the types that clang gives them, as OpenCL's drivers do.
 *
 * An enumeration is unsigned unless a value is negative, and is long if its values need that. An
 * enumerator is an int if it fits in one, and else has the type of its enumeration. The constants
 * are defined ahead of the declaration, and an integer type stands where the enumeration did. */
#include "lang/opencl/parser.h"

typedef struct enumerator {
  cl_binding *binding;
  size_t name, end;
} enumerator;

typedef struct enumerators {
  enumerator *items;
  size_t count;
  bool has_unknown, has_negative;
} enumerators;

static void read_enumerators(cl_parser *p, enumerators *out) {
  int64_t value = 0;
  bool has_value = true;
  while (cl_ok(p) && !cl_sees(p, "}")) {
    size_t name = dlg_cl_expect_name(p);
    if (dlg_cl_accept(p, "=")) {
      dlg_cl_conditional(p);
      has_value = dlg_cl_evaluate(p, name + 2, &value);
    }
    has_value &= value <= INT32_MAX;
    cl_binding *binding = dlg_cl_bind(p, p->tokens[name].symbol, CL_ENUMERATOR, &dlg_cl_scalar);
    enumerator *items = dlg_lang_grow(p->unit, out->items, out->count, sizeof *items);
    if (!binding || !items) return;
    items[out->count++] = (enumerator){binding, name, p->at};
    out->items = items;
    out->has_unknown |= !has_value;
    out->has_negative |= has_value && value < 0;
    binding->has_value = has_value;
    if (has_value) binding->value = value++;
    if (!dlg_cl_accept(p, ",")) break;
  }
  dlg_cl_expect(p, "}");
}

static const char *name_of(cl_parser *p, const enumerator *each) {
  return dlg_excerpt(p->edits, each->name, each->name + 1);
}

/* One whose value only C++ can work out is an enumeration of its own, of the type that fits it. */
static void define_apart(cl_parser *p, const enumerator *each) {
  const char *value = each->end > each->name + 1
                          ? dlg_excerpt(p->edits, each->name + 2, each->end)
                          : dlg_lang_format(p->unit, "%s + 1LL", name_of(p, each - 1));
  dlg_text_format(p->hoisted, "enum : %s<(%s)> { %s = %s }; ", dlg_cl_helper(p, "enumerator_type"),
                  value, name_of(p, each), value);
}

static const cl_type *define_unknown(cl_parser *p, const enumerators *all, size_t keyword) {
  const char *name = dlg_lang_format(p->unit, "__enum_%zu", keyword);
  const cl_type *type = dlg_cl_copy_type(p, &(cl_type){.kind = CL_NUMBER, .scalar = name});
  for (const enumerator *each = all->items; each < all->items + all->count; each++) {
    each->binding->enumeration = name;
    if (each->binding->has_value)
      dlg_text_format(p->hoisted, "enum : int { %s = %d }; ", name_of(p, each),
                      (int)each->binding->value);
    else
      define_apart(p, each);
  }
  dlg_text_format(p->hoisted, "typedef %s<", dlg_cl_helper(p, "enumeration_type"));
  for (size_t i = 0; i < all->count; i++)
    dlg_text_format(p->hoisted, "%s+%s", i ? ", " : "", name_of(p, &all->items[i]));
  dlg_text_format(p->hoisted, "> %s; ", name);
  return type;
}

static const cl_type *define_known(cl_parser *p, const enumerators *all) {
  dlg_text_add(p->hoisted, "enum : int {");
  for (size_t i = 0; i < all->count; i++)
    dlg_text_format(p->hoisted, " %s = %d,", name_of(p, &all->items[i]),
                    (int)all->items[i].binding->value);
  dlg_text_add(p->hoisted, " }; ");
  return dlg_cl_built_in_type(p, all->has_negative ? "int" : "uint");
}

static void drop_attributes(cl_parser *p) {
  size_t first = p->at;
  dlg_cl_attributes(p, &(cl_attributes){0});
  if (*dlg_cut(p->edits, first, p->at)) dlg_cl_refuse(p, first, "a packed or aligned enum");
}

/* What was declared before the definition has been made an int, which C allows if the values fit.
 */
static const cl_type *define(cl_parser *p, size_t keyword, dlg_spelling *tag) {
  enumerators all = {0};
  read_enumerators(p, &all);
  drop_attributes(p);
  if (!cl_ok(p)) return &dlg_cl_scalar;
  const cl_type *type = all.has_unknown ? define_unknown(p, &all, keyword) : define_known(p, &all);
  const cl_binding *earlier = tag ? tag->tag : NULL;
  if (earlier && earlier->is_forward && earlier->scope == p->scope) {
    if (all.has_unknown)
      dlg_cl_refuse(p, keyword, "using an enum before a definition with such values");
    return earlier->type;
  }
  if (tag) dlg_cl_bind(p, tag, CL_TAG, type);
  return type;
}

static const cl_type *look_up(cl_parser *p, dlg_spelling *tag) {
  const cl_binding *known = tag->tag;
  if (known && known->type->kind == CL_NUMBER) return known->type;
  const cl_type *type = dlg_cl_built_in_type(p, "int");
  cl_binding *forward = dlg_cl_bind(p, tag, CL_TAG, type);
  if (forward) forward->is_forward = true;
  return type;
}

/* enumeration: "enum" attributes name? ("{" (name ("=" conditional)?),* ","? "}" attributes)? */
const cl_type *dlg_cl_enumeration(cl_parser *p) {
  size_t keyword = dlg_cl_take(p);
  drop_attributes(p);
  dlg_spelling *tag = cl_sees(p, "{") ? NULL : p->tokens[dlg_cl_expect_name(p)].symbol;
  bool is_defined = dlg_cl_accept(p, "{");
  const cl_type *type = is_defined || !tag ? define(p, keyword, tag) : look_up(p, tag);
  dlg_erase(p->edits, keyword, p->at);
  dlg_replace(p->edits, keyword, type->scalar);
  return type;
}

void dlg_cl_use_enumerator(cl_parser *p, const cl_binding *used, size_t token) {
  if (used->has_value || !used->enumeration) {
    dlg_wrap(p->edits, token, token + 1, "(+", ")");
    return;
  }
  dlg_wrap(p->edits, token, token + 1,
           dlg_lang_format(p->unit, "%s<%s, +", dlg_cl_helper(p, "enumerator"), used->enumeration),
           ">()");
}
