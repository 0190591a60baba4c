/* Gives each kernel a byte offset for each of its buffers. It reads only the outermost
 * declarations, and looks inside bodies only for calls of kernels. */
#include "lang/rewrite/outline.h"

/* What a parameter or a typedef is, as far as it matters here. */
typedef struct shape {
  bool is_pointer, is_array;
  bool is_fixed;   /* a typedef has made the pointer itself const */
  unsigned space;  /* of what it points to, or of itself if it is no pointer */
  size_t name;     /* a token, or 0 */
  size_t constant; /* the `const` that applies to the pointer itself, or 0 */
} shape;

typedef struct kernel {
  size_t buffer_count;
} kernel;

static size_t next_comma(const cl_outline *o, size_t at, size_t end) {
  while (at < end && !dlg_is(&o->tokens[at], ","))
    at = dlg_cl_step(o, at);
  return dlg_min(at, end);
}

/* Reads the specifiers into `out`, and returns where the declarator starts. */
static size_t read_specifiers(const cl_outline *o, size_t at, size_t end, shape *out) {
  *out = (shape){0};
  unsigned space = 0;
  bool has_type = false;
  for (; at < end; at = dlg_cl_step(o, at)) {
    const dlg_token *token = &o->tokens[at];
    cl_word word = cl_word_of(token);
    if (word >= CL_WORD_GLOBAL && word <= CL_WORD_LOCAL) space = word;
    if (word == CL_WORD_CONST) out->constant = at;
    if (word == CL_WORD_BASIC_TYPE || dlg_is(token, "{")) has_type = true;
    if (word == CL_WORD_TYPEOF) at++;
    if (word == CL_WORD_TYPEOF) has_type = true;
    if (word != CL_WORD_NONE || dlg_is(token, "{")) continue;
    if (has_type || token->kind != DLG_TOKEN_NAME) break;
    has_type = true;
    bool is_tag = at && cl_word_of(&o->tokens[at - 1]) >= CL_WORD_RECORD;
    const shape *named = is_tag ? NULL : token->symbol->tag;
    if (named)
      *out = (shape){named->is_pointer, named->is_array, named->is_fixed, named->space, 0,
                     out->constant};
  }
  if (space && !out->is_pointer) out->space = space;
  return at;
}

static shape read_declarator(const cl_outline *o, size_t at, size_t end, shape out) {
  while (at < end) {
    const dlg_token *token = &o->tokens[at];
    if (dlg_is(token, "*")) out = (shape){.is_pointer = true, .space = out.space};
    if (cl_word_of(token) == CL_WORD_CONST) out.constant = at;
    if (dlg_is_identifier(token) && !out.name) out.name = at;
    if (dlg_is(token, "[") && !out.is_array && (!out.is_pointer || at == out.name + 1)) {
      out = (shape){.is_array = true, .space = out.space, .name = out.name};
      for (size_t i = at + 1; cl_word_of(&o->tokens[i]) != CL_WORD_NONE; i++)
        if (cl_word_of(&o->tokens[i]) == CL_WORD_CONST) out.constant = i;
      break;
    }
    at = dlg_is(token, "(") ? at + 1 : dlg_cl_step(o, at);
  }
  return out;
}

static void read_typedef(cl_outline *o, size_t first, size_t end) {
  shape base;
  for (size_t at = read_specifiers(o, first, end, &base); at < end;
       at = next_comma(o, at, end) + 1) {
    shape *declared = dlg_lang_alloc(&o->unit, 1, sizeof *declared);
    if (!declared) return;
    *declared = read_declarator(o, at, next_comma(o, at, end), base);
    declared->is_fixed |= declared->is_pointer && declared->constant;
    if (declared->name) o->tokens[declared->name].symbol->tag = declared;
  }
}

/* Appends the statement that moves a parameter. A pointer that a typedef has made const cannot be
 * assigned to, so the parameter is renamed and a variable takes its name. */
static void move_pointer(cl_outline *o, const shape *param, size_t first, size_t end, size_t index,
                         dlg_text *out) {
  const char *space = param->space == CL_WORD_CONSTANT ? "__constant" : "__global";
  const char *source = o->tokens[param->name].symbol->text;
  const char *target = source;
  if (param->is_fixed) {
    target = dlg_excerpt(&o->edits, first, end);
    source = dlg_lang_format(&o->unit, "__dlgpu_base%zu", index);
    dlg_replace(&o->edits, param->name, source);
  }
  /* C++ does not convert a pointer to void by itself. */
  const char *type = dlg_is_cxx(&o->unit) ? dlg_lang_format(&o->unit, "decltype(+%s)", source)
                                          : dlg_lang_format(&o->unit, "%s void *", space);
  dlg_text_format(out, " %s = (%s)((%s char *)%s + __dlgpu_offset%zu);", target, type, space,
                  source, index);
}

/* `body` is the kernel's opening brace, or 0 for a prototype. */
static void rewrite_kernel(cl_outline *o, size_t open, size_t body) {
  kernel *found = dlg_lang_alloc(&o->unit, 1, sizeof *found);
  if (!found) return;
  o->tokens[open - 1].symbol->meaning = found;
  size_t close = o->partner[open];
  dlg_text added = {0};
  dlg_text moves = {0};
  for (size_t first = open + 1, end; first < close; first = end + 1) {
    end = next_comma(o, first, close);
    shape base;
    size_t declarator = read_specifiers(o, first, end, &base);
    shape param = read_declarator(o, declarator, end, base);
    if ((!param.is_pointer && !param.is_array) || param.space == CL_WORD_LOCAL) continue;
    size_t index = found->buffer_count++;
    dlg_text_format(&added, ", ulong __dlgpu_offset%zu", index);
    /* With an array typedef, const belongs to the elements. */
    if (param.constant && (param.is_pointer || param.constant > declarator))
      dlg_replace(&o->edits, param.constant, "");
    if (body && param.name) move_pointer(o, &param, first, end, index, &moves);
  }
  dlg_prepend(&o->edits, close, dlg_lang_keep(&o->unit, &added));
  if (body) dlg_cl_open_body_with(o, body, dlg_lang_keep(&o->unit, &moves));
}

/* A kernel that another calls is given pointers that have been moved already. */
static void rewrite_calls(cl_outline *o, size_t body) {
  for (size_t at = body; at < o->partner[body]; at++) {
    const kernel *called = o->tokens[at].symbol->meaning;
    if (!called || !dlg_is(&o->tokens[at + 1], "(")) continue;
    for (size_t i = 0; i < called->buffer_count; i++)
      dlg_prepend(&o->edits, o->partner[at + 1], ", 0");
  }
}

void dlg_cl_add_offsets(cl_outline *o) {
  for (size_t i = 0; i < o->declaration_count && o->unit.status == DLGPU_OK; i++) {
    const cl_declaration *read = &o->declarations[i];
    if (read->is_typedef)
      read_typedef(o, read->first, read->end);
    else if (read->is_kernel && read->params)
      rewrite_kernel(o, read->params, read->body);
    else if (read->is_kernel)
      dlg_lang_fail(&o->unit, DLGPU_ERR_UNSUPPORTED, &o->tokens[read->first],
                    "cannot find this kernel's parameters");
    if (read->body) rewrite_calls(o, read->body);
  }
}
