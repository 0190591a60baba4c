/* Gives each kernel a byte offset for each of its buffers.
 *
 * The result goes to an OpenCL driver, whose language may be wider than the one we translate
 * (images, half, its own types). So this does not parse: it reads only the outermost
 * declarations, by their brackets, and looks inside bodies only for calls of kernels. */
#include "lang/lang.h"

#include "base/error.h"
#include "lang/opencl/environment.h"
#include "lang/opencl/words.h"
#include "lang/pp/rewrite.h"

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

typedef struct scanner {
  dlg_lang_unit unit;
  dlg_preprocessed program;
  dlg_rewrite edits;
  const dlg_token *tokens;
  size_t last;     /* the end token */
  size_t *partner; /* for an opening bracket its closing one; for any other token, itself */
} scanner;

static bool is_bracket(const dlg_token *token, const char *brackets) {
  return token->kind == DLG_TOKEN_PUNCT && dlg_is_one_of(token->symbol->text[0], brackets);
}

/* While a bracket is open, its partner holds the one that encloses it. */
static dlgpu_status pair_brackets(scanner *s) {
  s->partner = dlg_lang_alloc(&s->unit, s->last + 1, sizeof *s->partner);
  if (!s->partner) return s->unit.status;
  size_t open = SIZE_MAX;
  for (size_t i = 0; i <= s->last; i++) {
    s->partner[i] = i;
    if (is_bracket(&s->tokens[i], "([{")) {
      s->partner[i] = open;
      open = i;
    } else if (is_bracket(&s->tokens[i], ")]}")) {
      if (open == SIZE_MAX) dlg_lang_error(&s->unit, &s->tokens[i], "this bracket closes nothing");
      if (open == SIZE_MAX) break;
      size_t outer = s->partner[open];
      s->partner[open] = i;
      open = outer;
    }
  }
  if (open != SIZE_MAX) dlg_lang_error(&s->unit, &s->tokens[open], "this bracket is never closed");
  return s->unit.status;
}

/* The position after a token, or after all that it opens: brackets, or an attribute's. */
static size_t step(const scanner *s, size_t at) {
  if (cl_word_of(&s->tokens[at]) == CL_WORD_ATTRIBUTE && dlg_is(&s->tokens[at + 1], "(")) at++;
  return s->partner[at] + 1;
}

static size_t next_comma(const scanner *s, size_t at, size_t end) {
  while (at < end && !dlg_is(&s->tokens[at], ","))
    at = step(s, at);
  return dlg_min(at, end);
}

/* Reads the specifiers into `out`, and returns where the declarator starts. */
static size_t read_specifiers(const scanner *s, size_t at, size_t end, shape *out) {
  *out = (shape){0};
  unsigned space = 0;
  bool has_type = false;
  for (; at < end; at = step(s, at)) {
    const dlg_token *token = &s->tokens[at];
    cl_word word = cl_word_of(token);
    if (word >= CL_WORD_GLOBAL && word <= CL_WORD_LOCAL) space = 1U << word;
    if (word == CL_WORD_CONST) out->constant = at;
    if (word == CL_WORD_BASIC_TYPE || dlg_is(token, "{")) has_type = true;
    if (word == CL_WORD_TYPEOF) at++;
    if (word == CL_WORD_TYPEOF) has_type = true;
    if (word != CL_WORD_NONE || dlg_is(token, "{")) continue;
    if (has_type || token->kind != DLG_TOKEN_NAME) break;
    has_type = true;
    bool is_tag = at && cl_word_of(&s->tokens[at - 1]) >= CL_WORD_RECORD;
    const shape *named = is_tag ? NULL : token->symbol->tag;
    if (named)
      *out = (shape){named->is_pointer, named->is_array, named->is_fixed, named->space, 0,
                     out->constant};
  }
  if (space && !out->is_pointer) out->space = space;
  return at;
}

static shape read_declarator(const scanner *s, size_t at, size_t end, shape out) {
  while (at < end) {
    const dlg_token *token = &s->tokens[at];
    if (dlg_is(token, "*")) out = (shape){.is_pointer = true, .space = out.space};
    if (cl_word_of(token) == CL_WORD_CONST) out.constant = at;
    if (cl_is_identifier(token) && !out.name) out.name = at;
    if (dlg_is(token, "[") && !out.is_array && (!out.is_pointer || at == out.name + 1)) {
      out = (shape){.is_array = true, .space = out.space, .name = out.name};
      for (size_t i = at + 1; cl_word_of(&s->tokens[i]) != CL_WORD_NONE; i++)
        if (cl_word_of(&s->tokens[i]) == CL_WORD_CONST) out.constant = i;
      break;
    }
    at = dlg_is(token, "(") ? at + 1 : step(s, at);
  }
  return out;
}

static void read_typedef(scanner *s, size_t first, size_t end) {
  shape base;
  for (size_t at = read_specifiers(s, first, end, &base); at < end;
       at = next_comma(s, at, end) + 1) {
    shape *declared = dlg_lang_alloc(&s->unit, 1, sizeof *declared);
    if (!declared) return;
    *declared = read_declarator(s, at, next_comma(s, at, end), base);
    declared->is_fixed |= declared->is_pointer && declared->constant;
    if (declared->name) s->tokens[declared->name].symbol->tag = declared;
  }
}

/* Appends the statement that moves a parameter. A pointer that a typedef has made const cannot be
 * assigned to, so the parameter is renamed and a variable takes its name. */
static void move_pointer(scanner *s, const shape *param, size_t first, size_t end, size_t index,
                         dlg_text *out) {
  const char *space = param->space == CL_CONSTANT ? "__constant" : "__global";
  const char *source = s->tokens[param->name].symbol->text;
  const char *target = source;
  if (param->is_fixed) {
    target = dlg_excerpt(&s->edits, first, end);
    source = dlg_lang_format(&s->unit, "__dlgpu_base%zu", index);
    dlg_replace(&s->edits, param->name, source);
  }
  dlg_text_format(out, " %s = (%s void *)((%s char *)%s + __dlgpu_offset%zu);", target, space,
                  space, source, index);
}

/* `body` is the kernel's opening brace, or 0 for a prototype. */
static void rewrite_kernel(scanner *s, size_t open, size_t body) {
  kernel *found = dlg_lang_alloc(&s->unit, 1, sizeof *found);
  if (!found) return;
  s->tokens[open - 1].symbol->meaning = found;
  size_t close = s->partner[open];
  dlg_text added = {0};
  dlg_text moves = {0};
  for (size_t first = open + 1, end; first < close; first = end + 1) {
    end = next_comma(s, first, close);
    shape base;
    size_t declarator = read_specifiers(s, first, end, &base);
    shape param = read_declarator(s, declarator, end, base);
    if ((!param.is_pointer && !param.is_array) || param.space == CL_LOCAL) continue;
    size_t index = found->buffer_count++;
    dlg_text_format(&added, ", ulong __dlgpu_offset%zu", index);
    /* With an array typedef, const belongs to the elements. */
    if (param.constant && (param.is_pointer || param.constant > declarator))
      dlg_replace(&s->edits, param.constant, "");
    if (body && param.name) move_pointer(s, &param, first, end, index, &moves);
  }
  dlg_prepend(&s->edits, close, dlg_lang_keep(&s->unit, &added));
  if (body) dlg_append(&s->edits, body, dlg_lang_keep(&s->unit, &moves));
}

/* A kernel that another calls is given pointers that have been moved already. */
static void rewrite_calls(scanner *s, size_t body) {
  for (size_t at = body; at < s->partner[body]; at++) {
    const kernel *called = s->tokens[at].symbol->meaning;
    if (!called || !dlg_is(&s->tokens[at + 1], "(")) continue;
    for (size_t i = 0; i < called->buffer_count; i++)
      dlg_prepend(&s->edits, s->partner[at + 1], ", 0");
  }
}

static bool is_kernel_keyword(const dlg_token *token) {
  return cl_word_of(token) == CL_WORD_KERNEL || dlg_is(token, "kernel_exec") ||
         dlg_is(token, "__kernel_exec");
}

/* Reads one outermost declaration or function, and returns what follows it. */
static size_t read_declaration(scanner *s, size_t first) {
  bool is_typedef = false;
  bool is_kernel = false;
  size_t params = 0;
  size_t at = first;
  for (; at < s->last && !dlg_is(&s->tokens[at], ";"); at = step(s, at)) {
    const dlg_token *token = &s->tokens[at];
    is_typedef |= cl_word_of(token) == CL_WORD_TYPEDEF;
    is_kernel |= is_kernel_keyword(token);
    if (dlg_is(token, "{") && params && !is_typedef) break;
    if (at > first && dlg_is(token, "(") && cl_is_identifier(token - 1)) params = at;
  }
  size_t body = dlg_is(&s->tokens[at], "{") ? at : 0;
  if (is_typedef)
    read_typedef(s, first, at);
  else if (params && (is_kernel || s->tokens[params - 1].symbol->meaning))
    rewrite_kernel(s, params, body);
  else if (is_kernel)
    dlg_lang_fail(&s->unit, DLGPU_ERR_UNSUPPORTED, &s->tokens[first],
                  "cannot find this kernel's parameters");
  if (body) rewrite_calls(s, body);
  return step(s, at);
}

static dlgpu_status add_offsets(scanner *s) {
  s->tokens = s->program.tokens.items;
  s->last = s->program.tokens.count - 1;
  DLG_TRY(pair_brackets(s));
  dlg_cl_mark_words(&s->unit);
  for (size_t at = 0; at < s->last && s->unit.status == DLGPU_OK;)
    at = read_declaration(s, at);
  return s->unit.status;
}

static dlgpu_status rewrite(scanner *s, const dlg_lang_input *input,
                            const char *const *device_macros, bool with_offsets, dlg_text *out) {
  DLG_TRY(dlg_cl_preprocess_for_driver(&s->unit, input, device_macros, &s->program));
  DLG_TRY(dlg_rewrite_start(&s->edits, &s->unit, &s->program));
  if (with_offsets) DLG_TRY(add_offsets(s));
  dlg_rewrite_print(&s->edits, out);
  return s->unit.status;
}

static dlgpu_status write_for_driver(dlg_arena *arena, const dlg_lang_input *input,
                                     const char *const *device_macros, bool with_offsets,
                                     const char **out) {
  scanner s = {0};
  dlg_text text = {0};
  dlg_lang_start(&s.unit);
  dlgpu_status status = rewrite(&s, input, device_macros, with_offsets, &text);
  *out = status == DLGPU_OK ? dlg_text_finish(&text, arena) : NULL;
  dlg_text_release(&text);
  dlg_tokens_release(&s.unit, &s.program.tokens);
  dlg_lang_release(&s.unit);
  return status == DLGPU_OK && !*out ? dlg_no_memory() : status;
}

dlgpu_status dlg_opencl_with_offsets(dlg_arena *arena, const dlg_lang_input *input,
                                     const char *const *device_macros, const char **out) {
  return write_for_driver(arena, input, device_macros, true, out);
}

dlgpu_status dlg_opencl_preprocessed(dlg_arena *arena, const dlg_lang_input *input,
                                     const char *const *device_macros, const char **out) {
  return write_for_driver(arena, input, device_macros, false, out);
}
