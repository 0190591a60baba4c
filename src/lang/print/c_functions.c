/* Functions in C. A kernel is a function for one block, with a dlg_host_kernel that describes it.
 */
#include "base/host_block.h"
#include "lang/print/c.h"

enum { PUN_ALIGNMENT = 16 };

const char *dlg_c_declaration(printer *p, ir_variable *variable) {
  const char *text = dlg_c_declarator(p, variable->type, dlg_print_variable_name(p, variable));
  /* Programs read arrays of small elements through wider types, and GPUs let them. */
  size_t alignment =
      dlg_max(variable->alignment, variable->type->kind == IR_ARRAY ? PUN_ALIGNMENT : 0);
  if (!alignment || alignment <= dlg_ir_alignment(variable->type)) return text;
  return dlg_ir_format(p->c, "%s __attribute__((aligned(%zu)))", text, alignment);
}

static void put_body(printer *p, const ir_function *f) {
  for (size_t i = 0; i < f->temporaries.count; i++) {
    ir_variable *variable = f->temporaries.items[i];
    bool is_number = f == p->routine->entry && dlg_ir_is_arithmetic(variable->type);
    dlg_print(p, " ");
    dlg_print_declaration(p, variable, is_number ? dlg_ir_zero(p->c, f->at, variable->type) : NULL);
  }
  dlg_print_body(p);
  dlg_c_define_pending(p);
}

/* A call that is left standing keeps its loop from becoming vectors. One that serves many calls is
 * left to the compiler, since their number may double with each level. */
static const char *manner_of(const ir_function *f) {
  if (f->must_stay_a_call) return "static __attribute__((noinline))";
  return !f->is_plain || f->body->height < 12 ? "DLG_INLINE" : "static inline";
}

/* Starts `text` anew, with all that comes before the function's body. */
static void put_head(printer *p, ir_function *f) {
  dlg_print_start_function(p, f);
  for (size_t i = 0; i < f->params.count; i++) {
    ir_variable *param = f->params.items[i];
    dlg_print_separator(p);
    dlg_print(p, dlg_c_declarator(p, param->type, dlg_print_variable_name(p, param)));
  }
  if (dlg_print_needs_of(p, f)) dlg_print_separator(p);
  dlg_print(p, dlg_print_needs_of(p, f) ? "const dlg_thread *dlg_at"
               : f->params.count        ? ""
                                        : "void");
  if (!f->printed) f->printed = dlg_print_unique_name(p, p, f->name, "f");
  const char *head = dlg_c_declarator(
      p, f->result->bare, dlg_ir_format(p->c, "%s%s)", f->printed, dlg_text_get(&p->text)));
  p->text.length = 0;
  dlg_text_format(&p->text, "%s %s", manner_of(f), head);
}

static void print_helper(printer *p, ir_function *f) {
  if (f->goes_back_to && !f->goes_back_to->printed) {
    put_head(p, f->goes_back_to);
    dlg_text_format(&p->functions, "%s;\n", dlg_text_get(&p->text));
  }
  put_head(p, f);
  dlg_print(p, " {");
  put_body(p, f);
  dlg_text_add(&p->functions, dlg_print_at_its_line(p, dlg_text_get(&p->text)));
}

/* A __local pointer comes as its place in the launch's shared memory. */
static void take_argument(printer *p, ir_variable *param, size_t index) {
  const char *name = dlg_print_variable_name(p, param);
  bool is_local = param->type->kind == IR_POINTER && param->type->of->qualifiers & IR_IN_LOCAL;
  dlg_text_format(&p->text, " %s; %s(%s, %zu);", dlg_c_declarator(p, param->type->bare, name),
                  is_local ? "DLG_TAKE_LOCAL" : "DLG_TAKE", name, index);
}

static bool uses_variables(const ir_routine *routine) {
  return routine->entry->outer.count;
}

static void put_description(printer *p, const ir_routine *routine, const char *symbol) {
  unsigned flags = (routine->may_wait ? DLG_MAY_WAIT_FOR_BLOCKS : 0) |
                   (routine->is_checked ? DLG_IS_CHECKED : 0) |
                   (dlg_print_may_join_blocks(p, routine) ? DLG_JOINS_BLOCKS : 0) |
                   (c_printer_of(p)->flushes_denormals ? DLG_FLUSHES_DENORMALS : 0);
  dlg_text_format(&p->text, " DLG_DESCRIBE(%s, %s, %zu, %zu, %zu, %u, \"%s\");", symbol,
                  routine->takes_turns ? "ONE_VERSION" : "VERSIONS", routine->shared_bytes,
                  routine->kept_bytes, p->c->large_bytes, flags, routine->entry->name);
}

static void print_entry(printer *p, ir_routine *routine, const char *symbol) {
  ir_function *f = routine->entry;
  dlg_print_start_function(p, f);
  p->text.length = 0;
  dlg_text_format(&p->text, "DLG_ENTRY(%s) { DLG_START", symbol);
  if (routine->has_recursion) dlg_print(p, " dlg_at->stack_top = __builtin_frame_address(0);");
  for (size_t i = 0; i < f->params.count; i++)
    take_argument(p, f->params.items[i], i);
  if (uses_variables(routine))
    dlg_text_format(&p->text, " DLG_TAKE(dlg_at->block.variables, %zu);", f->params.count);
  put_body(p, f);
  put_description(p, routine, symbol);
  dlg_text_add(&p->functions, dlg_print_at_its_line(p, dlg_text_get(&p->text)));
}

void dlg_c_print_kernel(printer *p, ir_routine *routine, const char *symbol) {
  p->routine = routine;
  for (size_t i = 0; i + 1 < routine->functions.count; i++)
    print_helper(p, routine->functions.items[i]);
  print_entry(p, routine, symbol);
}
