/* Makes kernels start with DLG_DECOY.
 *
 * The fault that this avoids needs a barrier: the kernel's own, or one that the driver puts into a
 * loop. A kernel that provably has neither runs faster without the decoy, and is left as it is. */
#include "lang/rewrite/outline.h"

/* In a function ahead of the program, its words are safe from the program's macros and names. It is
 * not static, which OpenCL C 1.1 forbids. */
static const char DEFINITION[] =
    "#line 1 \"<dlgpu>\"\nvoid dlgpu_decoy(void);\n"
    "__attribute__((always_inline)) void dlgpu_decoy(void) { " DLG_DECOY " }\n";

/* What is known of the functions of one name. */
typedef enum verdict { UNDECLARED, STRAIGHT, MAY_LOOP } verdict;

static dlg_spelling *verdict_on(cl_outline *o, const dlg_token *name) {
  return dlg_cl_note_on(o, "()", name);
}

static bool is_number_type(cl_outline *o, const char *name) {
  size_t length = strcspn(name, "0123456789");
  return !name[length + strspn(name + length, "0123456789")] &&
         dlg_is_listed(dlg_intern(&o->unit, name, length)->text,
                       "char uchar short ushort int uint long ulong float double size_t");
}

/* The functions of a driver's library are compiled into the kernel, and many of them have loops. */
static bool is_straight_built_in(const char *name) {
  return dlg_starts_with(name, "as_") ||
         dlg_is_listed(name,
                       "get_global_id get_global_size get_global_offset get_local_id "
                       "get_local_size get_group_id get_num_groups get_work_dim min max clamp "
                       "mad mul24 mad24 abs fabs fmin fmax sqrt select");
}

/* The name before a closing bracket counts too, as in `(f)(x)`. */
static bool is_called(const dlg_token *name) {
  const dlg_token *next = name + 1;
  while (dlg_is(next, ")"))
    next++;
  return dlg_is(next, "(");
}

static bool may_loop_at(cl_outline *o, const dlg_token *token) {
  const char *text = token->symbol->text;
  if (cl_word_of(token) == CL_WORD_STATEMENT) return dlg_is_listed(text, "for while do goto");
  if (cl_word_of(token) == CL_WORD_ASM) return true;
  if (!dlg_is_identifier(token) || !is_called(token)) return false;
  verdict known = (verdict)verdict_on(o, token)->word;
  if (known != UNDECLARED) return known == MAY_LOOP;
  return !is_straight_built_in(text) && !is_number_type(o, text);
}

/* C++ calls functions that it does not name, and a prototype may stand for anything. */
static bool may_loop(cl_outline *o, const cl_declaration *function) {
  if (dlg_is_cxx(&o->unit) || !function->body) return true;
  for (size_t at = function->body; at < o->partner[function->body]; at++)
    if (may_loop_at(o, &o->tokens[at])) return true;
  return false;
}

void dlg_cl_add_decoys(cl_outline *o, dlg_text *preface) {
  bool is_needed = false;
  for (size_t i = 0; i < o->declaration_count && o->unit.status == DLGPU_OK; i++) {
    const cl_declaration *read = &o->declarations[i];
    if (read->is_typedef || (!read->params && !read->body)) continue;
    bool loops = may_loop(o, read);
    if (read->params) {
      dlg_spelling *known = verdict_on(o, &o->tokens[read->params - 1]);
      if (known->word != MAY_LOOP) known->word = loops ? MAY_LOOP : STRAIGHT;
    }
    /* A body whose name we cannot tell, as after parameters in the old style, may be a kernel's. */
    if (!read->body || !loops || (!read->is_kernel && read->params)) continue;
    dlg_cl_open_body_with(o, read->body, "dlgpu_decoy();");
    is_needed = true;
  }
  if (is_needed) dlg_text_add(preface, DEFINITION);
}
