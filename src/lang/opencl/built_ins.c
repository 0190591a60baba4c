/* Calls of OpenCL's built-in functions. Most only get their prelude's name; the families whose
 * names carry a type, a width or a rounding mode become template arguments. */
#include "lang/opencl/parser.h"

#include "lang/opencl/forms.h"

static const char *name_of(const cl_parser *p, const cl_call *call) {
  return p->tokens[call->name].symbol->text;
}

static void call_template(cl_parser *p, const cl_call *call, const char *helper,
                          const char *arguments) {
  dlg_replace(p->edits, call->name,
              dlg_lang_format(p->unit, "%s<%s>", dlg_cl_helper(p, helper), arguments));
}

static bool skip(const char **text, const char *prefix) {
  if (!dlg_starts_with(*text, prefix)) return false;
  *text += strlen(prefix);
  return true;
}

/* The prelude's name for the rounding mode that a name ends in, or NULL if it ends otherwise. */
static const char *rounding(cl_parser *p, const char *ending) {
  if (!*ending) return dlg_cl_helper(p, "usual_rounding");
  return dlg_is_listed(ending, "_rte _rtz _rtp _rtn") ? dlg_cl_helper(p, ending + 1) : NULL;
}

static const cl_type *read_type(cl_parser *p, const char **text) {
  size_t length = strcspn(*text, "_");
  if (strcmp(*text + length, "_t") == 0) length += 2;
  const cl_type *type = dlg_cl_built_in_type(p, dlg_intern(p->unit, *text, length)->text);
  *text += length;
  return type && type->kind == CL_NUMBER ? type : NULL;
}

/* convert_TYPE[_sat][_MODE] and as_TYPE */
static const cl_type *conversion(cl_parser *p, const cl_call *call) {
  const char *rest = name_of(p, call);
  bool keeps_bits = skip(&rest, "as_");
  const cl_type *type = keeps_bits || skip(&rest, "convert_") ? read_type(p, &rest) : NULL;
  if (!type || (keeps_bits && *rest)) return NULL;
  if (keeps_bits) {
    call_template(p, call, "as", dlg_cl_spell_number(p, type));
    return type;
  }
  bool saturates = skip(&rest, "_sat");
  const char *mode = rounding(p, rest);
  if (!mode) return NULL;
  call_template(p, call, "convert",
                dlg_lang_format(p->unit, "%s, %s, %s", dlg_cl_spell_number(p, type),
                                saturates ? "true" : "false", mode));
  return type;
}

/* vloadN, vstoreN, vload[a]_half[N] and vstore[a]_half[N][_MODE] */
static const cl_type *transfer(cl_parser *p, const cl_call *call) {
  const char *rest = name_of(p, call);
  bool loads = skip(&rest, "vload");
  if (!loads && !skip(&rest, "vstore")) return NULL;
  bool is_aligned = skip(&rest, "a_half");
  bool is_half = is_aligned || skip(&rest, "_half");
  unsigned lanes = dlg_cl_read_lanes(&rest);
  if ((!lanes && !is_half) || (*rest && (loads || !is_half))) return NULL;
  const char *shape = dlg_lang_format(p->unit, "%zu, %zu", dlg_max(lanes, 1),
                                      is_aligned && lanes == 3 ? 4 : dlg_max(lanes, 1));
  if (!is_half) {
    const cl_type *memory = call->count ? call->args[call->count - 1].type : &dlg_cl_scalar;
    if (cl_is_address(memory)) dlg_cl_need_value(p, memory->of, call->name);
    call_template(p, call, loads ? "load" : "store", dlg_lang_format(p->unit, "%u", lanes));
  } else if (loads) {
    call_template(p, call, "load_halves", shape);
  } else {
    const char *mode = rounding(p, rest);
    if (!mode) return NULL;
    call_template(p, call, "store_halves", dlg_lang_format(p->unit, "%s, %s", shape, mode));
  }
  return loads ? dlg_cl_number(p, lanes) : &dlg_cl_void;
}

/* Written out in place, with '#' for the axis, these compile to what CUDA's own idioms do. */
static bool expand_work_item(cl_parser *p, const cl_call *call) {
  static const struct {
    const char *name, *text;
    bool needs_grid;
  } forms[] = {{"get_global_id", "::blockIdx.# * ::blockDim.# + ::threadIdx.#", true},
               {"get_global_size", "::gridDim.# * ::blockDim.#", true},
               {"get_group_id", "::blockIdx.#", true},
               {"get_num_groups", "::gridDim.#", true},
               {"get_local_id", "::threadIdx.#", false},
               {"get_local_size", "::blockDim.#", false}};
  if (call->count != 1 || call->args[0].end != call->args[0].first + 1) return false;
  const char *axis = p->tokens[call->args[0].first].symbol->text;
  if (!dlg_is_listed(axis, "0 1 2")) return false;
  for (size_t i = 0; i < DLG_COUNT(forms); i++) {
    if (strcmp(name_of(p, call), forms[i].name) != 0 || (forms[i].needs_grid && p->takes_range))
      continue;
    dlg_text text = {0};
    dlg_text_add(&text, "((unsigned long long)");
    for (const char *c = forms[i].text; *c; c++)
      dlg_text_append(&text, *c == '#' ? &"xyz"[axis[0] - '0'] : c, 1);
    dlg_text_add(&text, ")");
    dlg_erase(p->edits, call->name, p->at);
    dlg_replace(p->edits, call->name, dlg_lang_keep(p->unit, &text));
    return true;
  }
  return false;
}

const cl_type *dlg_cl_built_in_result(cl_parser *p, const cl_call *call) {
  const char *name = name_of(p, call);
  if (dlg_is_listed(name, "any all dot length distance fast_length fast_distance"))
    return &dlg_cl_scalar;
  if (dlg_is_listed(name,
                    "barrier mem_fence read_mem_fence write_mem_fence prefetch wait_group_events"))
    return &dlg_cl_void;
  /* The widest argument, but for a shuffle, whose mask comes last and decides. */
  unsigned lanes = 0;
  for (size_t i = 0; i < call->count; i++)
    if (call->args[i].type->lanes > lanes || dlg_starts_with(name, "shuffle"))
      lanes = call->args[i].type->lanes;
  return dlg_cl_number(p, lanes);
}

/* Whether a function has a form that takes this argument as a scalar beside vectors. */
static bool stays_scalar(const char *name, size_t index, size_t count) {
  if (dlg_is_listed(name, "step smoothstep")) return index + 1 < count;
  return strcmp(name, "mix") == 0 ? index == 2
                                  : index && dlg_is_listed(name, "min max clamp fmin fmax ldexp");
}

/* A bool that becomes a vector sets every bit. */
static void widen_truths(cl_parser *p, const cl_call *call) {
  const cl_type *vector = NULL;
  for (size_t i = 0; i < call->count; i++)
    if (call->args[i].type->lanes) vector = call->args[i].type;
  for (size_t i = 0; vector && i < call->count; i++)
    if (cl_is_made_of(call->args[i].type, "bool") &&
        !stays_scalar(name_of(p, call), i, call->count))
      dlg_cl_convert(p, call->args[i], vector);
}

static void report_unknown(cl_parser *p, const cl_call *call) {
  p->at = call->name;
  if (cl_peek(p, 0)->symbol->meaning)
    dlg_lang_error(p->unit, cl_peek(p, 0), "no overload of '%s' takes these arguments",
                   name_of(p, call));
  dlg_cl_unexpected(p, NULL);
}

const cl_type *dlg_cl_built_in_call(cl_parser *p, const cl_call *call) {
  if (!cl_ok(p) || expand_work_item(p, call)) return &dlg_cl_scalar;
  const char *name = name_of(p, call);
  if (strcmp(name, "printf") == 0) return dlg_cl_printf(p, call);
  const cl_type *type = conversion(p, call);
  if (!type) type = transfer(p, call);
  if (type) return type;
  name = dlg_cl_core_name(p->unit, name);
  if (!dlg_prelude_offers(dlg_spelling_of(p->unit, name))) {
    report_unknown(p, call);
    return &dlg_cl_scalar;
  }
  dlg_replace(p->edits, call->name, dlg_cl_helper(p, name));
  widen_truths(p, call);
  if (dlg_starts_with(name, "get_")) {
    if (call->count) dlg_append(p->edits, p->at - 2, ", ");
    dlg_append(p->edits, p->at - 2, p->takes_range ? "__range" : "__cl::grid()");
  }
  return dlg_cl_built_in_result(p, call);
}
