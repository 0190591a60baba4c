#include "lang/opencl/forms.h"

/* In the order of the bits IR_TAKES_CHAR and on. */
static const char *const ELEMENTS[IR_TAKES_KINDS] = {"char", "uchar", "short", "ushort", "int",
                                                     "uint", "long",  "ulong", "float",  "double"};
enum { INT = 4, LONG = 6, FLOAT = 8, DOUBLE };

const char *dlg_cl_core_name(dlg_lang_unit *unit, const char *name) {
  return dlg_starts_with(name, "atom_") ? dlg_lang_format(unit, "atomic%s", name + strlen("atom"))
                                        : name;
}

bool dlg_cl_takes_lanes(const ir_built_in_info *row, unsigned lanes) {
  if (row->forms.elements & IR_TAKES_FROM_THREE) return lanes == 3 || lanes == 4;
  return !lanes || (strchr(row->forms.letters, 'g') &&
                    (lanes <= 4 || !(row->forms.elements & IR_TAKES_UP_TO_FOUR)));
}

static cl_form_param parameter_for(char letter, size_t element, unsigned lanes) {
  size_t like_it = element == FLOAT ? INT : element == DOUBLE ? LONG : element / 2 * 2;
  if (dlg_is_one_of(letter, "inIx")) element = INT + (letter == 'x');
  if (dlg_is_one_of(letter, "uz")) element = like_it + (letter == 'u');
  return (cl_form_param){ELEMENTS[element], dlg_is_one_of(letter, "snSx") ? 0 : lanes,
                         dlg_is_one_of(letter, "GIS"), letter == 'S'};
}

/* For scalars, a form that mixes them with vectors would only repeat the first. */
static void add_forms(dlg_lang_unit *unit, const ir_built_in_info *row, const char *form,
                      size_t element, cl_forms *out) {
  static const unsigned LANES[] = {0, 2, 3, 4, 8, 16};
  const char *letters = form + strlen("g:");
  size_t count = strcspn(letters, " ");
  bool repeats_first = form != row->forms.letters && letters[count - 1] != 'z';
  for (size_t i = repeats_first; i < DLG_COUNT(LANES); i++) {
    if (!dlg_cl_takes_lanes(row, LANES[i])) continue;
    cl_form *items = dlg_lang_grow(unit, out->items, out->count, sizeof *items);
    if (!items) return;
    out->items = items;
    cl_form *added = &items[out->count++];
    for (added->count = 0; added->count < count; added->count++)
      added->params[added->count] = parameter_for(letters[added->count], element, LANES[i]);
  }
}

cl_forms dlg_cl_forms_of(dlg_lang_unit *unit, const char *name) {
  cl_forms out = {0};
  const ir_built_in_info *row = dlg_ir_built_in_named(dlg_cl_core_name(unit, name));
  if (!row || !row->forms.letters || row->nature == IR_POSITION) return out;
  for (size_t element = 0; element < IR_TAKES_KINDS; element++) {
    if (!(row->forms.elements >> element & 1)) continue;
    for (const char *form = row->forms.letters; form;
         form = strchr(form, ' ') ? strchr(form, ' ') + 1 : NULL)
      add_forms(unit, row, form, element, &out);
  }
  return out;
}
