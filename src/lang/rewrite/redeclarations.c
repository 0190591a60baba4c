/* Keeps built-in functions and a program's overloads of them apart, for a driver that does not.
 *
 * Such a driver declares a built-in function only where its name means nothing else, so we declare
 * all its forms. It also takes any function of that name that is still called for its own, so the
 * program's are inlined first. */
#include "lang/opencl/forms.h"
#include "lang/rewrite/outline.h"

static bool is_overload(const cl_outline *o, const cl_declaration *read) {
  if (!read->params || read->is_typedef) return false;
  for (size_t at = read->first; at < read->end; at++)
    if (dlg_is_listed(o->tokens[at].symbol->text, "overloadable __overloadable__")) return true;
  return false;
}

static bool takes(const cl_form *form, const char *elements) {
  return dlg_is_listed(form->params[0].element, elements);
}

/* The condition under which the driver has this form for pointers to `space`. */
static const char *condition_for(const char *name, const cl_form *form, const char *space) {
  bool has_pointer = form->params[form->count - 1].is_pointer;
  if (!form->params[0].is_volatile) {
    if (*space && !has_pointer) return NULL;
    bool needs_doubles = takes(form, strcmp(name, "nan") == 0 ? "ulong" : "double");
    if (!*space) return needs_doubles ? "defined cl_khr_fp64" : "1";
    return needs_doubles ? "defined cl_khr_fp64 && !DLGPU_GENERIC" : "!DLGPU_GENERIC";
  }
  if (!*space || takes(form, dlg_starts_with(name, "atom_") ? "float" : "long ulong")) return NULL;
  return takes(form, "long ulong") ? "defined cl_khr_int64_extended_atomics" : "1";
}

static void write_types(const cl_form *form, const char *space, bool as_values, dlg_text *out) {
  for (size_t i = 0; i < form->count; i++) {
    const cl_form_param *param = &form->params[i];
    dlg_text_format(out, "%s%s%s%s%s%.0u%s%s", i ? ", " : "", as_values ? "(" : "",
                    param->is_volatile ? "volatile " : "", param->is_pointer ? space : "",
                    param->element, param->lanes, param->is_pointer ? " *" : "",
                    as_values ? ")0" : "");
  }
}

/* The first declaration hides the built-in function, so all its results are named before that. */
static void write_forms(const char *name, cl_forms forms, bool names_results, dlg_text *out) {
  static const char *const SPACES[] = {"", "__global ", "__local "};
  for (size_t i = 0; i < forms.count * DLG_COUNT(SPACES); i++) {
    const cl_form *form = &forms.items[i / DLG_COUNT(SPACES)];
    const char *space = SPACES[i % DLG_COUNT(SPACES)];
    const char *condition = condition_for(name, form, space);
    if (!condition) continue;
    dlg_text_format(out, "#if %s\n", condition);
    if (names_results)
      dlg_text_format(out, "typedef __typeof__(%s(", name);
    else
      dlg_text_format(out, "__attribute__((overloadable)) dlgpu_%s_%zu %s(", name, i, name);
    write_types(form, space, names_results, out);
    if (names_results)
      dlg_text_format(out, ")) dlgpu_%s_%zu;\n#endif\n", name, i);
    else
      dlg_text_add(out, ");\n#endif\n");
  }
}

void dlg_cl_redeclare_built_ins(cl_outline *o, dlg_text *preface) {
  static const char GENERIC[] =
      "#line 1 \"<dlgpu>\"\n"
      "#if __OPENCL_C_VERSION__ == 200 || defined __opencl_c_generic_address_space\n"
      "#define DLGPU_GENERIC 1\n#else\n#define DLGPU_GENERIC 0\n#endif\n";
  for (size_t i = 0; i < o->declaration_count && o->unit.status == DLGPU_OK; i++) {
    const cl_declaration *read = &o->declarations[i];
    if (!is_overload(o, read)) continue;
    dlg_prepend(&o->edits, read->first, "__attribute__((always_inline)) ");
    const char *name = o->tokens[read->params - 1].symbol->text;
    /* No token can spell this symbol. */
    dlg_spelling *done = dlg_spelling_of(&o->unit, dlg_lang_format(&o->unit, "=%s", name));
    cl_forms forms = done->is_settled ? (cl_forms){0} : dlg_cl_forms_of(&o->unit, name);
    done->is_settled = true;
    if (forms.count) dlg_text_add(preface, GENERIC);
    write_forms(name, forms, true, preface);
    write_forms(name, forms, false, preface);
  }
}
