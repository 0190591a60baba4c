/* Functions in CUDA C++. A kernel stays an ordinary function, which other kernels may call. Its
 * entry is a __global__ function beside it, which turns CUDA's arguments into the kernel's. */
#include "lang/print/cuda.h"

enum { MAX_BLOCK_THREADS = 1024, ARRAY_ALIGNMENT = 16 };

const char *dlg_cuda_declaration(printer *p, ir_variable *variable) {
  const char *text = dlg_c_declarator(p, variable->type, dlg_print_variable_name(p, variable));
  size_t alignment = variable->alignment;
  /* Programs read arrays of small elements through wider types, and drivers let them. */
  if (variable->storage > IR_TEMPORARY && variable->type->kind == IR_ARRAY)
    alignment = dlg_max(alignment, ARRAY_ALIGNMENT);
  if (alignment > dlg_ir_alignment(variable->type))
    text = dlg_ir_format(p->c, "%s __attribute__((aligned(%zu)))", text, alignment);
  if (variable->storage == IR_SHARED) return dlg_ir_format(p->c, "__shared__ %s", text);
  if (variable->storage != IR_CONSTANT) return text;
  /* A `const` in front of a pointer would be that of what it points to. */
  bool holds_pointers = dlg_ir_element(variable->type)->kind == IR_POINTER;
  return dlg_ir_format(p->c, "__constant__ %s%s", holds_pointers ? "" : "const ", text);
}

/* No statement declares a temporary or a shared variable. */
static void declare_unnamed(printer *p, const ir_node *node) {
  dlg_ir_spend(p->c, 1);
  ir_variable *variable = node->kind == IR_VARIABLE ? node->variable : NULL;
  if (variable && !variable->printed &&
      (variable->storage == IR_TEMPORARY || variable->storage == IR_SHARED)) {
    dlg_print(p, " ");
    dlg_print_declaration(p, variable, NULL);
  }
  IR_FOR_CHILDREN (child, node)
    declare_unnamed(p, *child);
}

static void put_parameter(printer *p, const char *text) {
  dlg_print_separator(p);
  dlg_print(p, text);
}

static const char *head_of(printer *p, ir_function *f) {
  dlg_print_start_function(p, f);
  for (size_t i = 0; i < f->params.count; i++) {
    ir_variable *param = f->params.items[i];
    put_parameter(p, dlg_c_declarator(p, param->type, dlg_print_variable_name(p, param)));
  }
  if (cuda_takes_range(p)) put_parameter(p, "const dlg_range &dlg_space");
  const char *inner = dlg_ir_format(p->c, "%s%s)", f->printed, dlg_text_get(&p->text));
  const char *manner = f->must_stay_a_call  ? "__noinline__ "
                       : f->must_be_inlined ? "__forceinline__ "
                                            : "";
  return dlg_ir_format(p->c, "%s%s", manner, dlg_c_declarator(p, f->result->bare, inner));
}

/* Each is declared ahead, so their order does not matter. */
static void print_function(printer *p, ir_function *f) {
  const char *head = head_of(p, f);
  dlg_text_format(&p->declarations, "%s;\n", head);
  dlg_print_line_of_function(p, &p->functions);
  dlg_text_add(&p->functions, head);
  p->text.length = 0;
  dlg_print(p, " {");
  declare_unnamed(p, f->body);
  dlg_print_body(p);
  dlg_text_append(&p->functions, p->text.data, p->text.length);
}

void dlg_cuda_print_routine(printer *p, ir_routine *routine) {
  p->routine = routine;
  if (cuda_takes_range(p)) dlg_print_require(p, "dlg_range");
  for (size_t i = 0; i < routine->functions.count; i++) {
    ir_function *f = routine->functions.items[i];
    f->printed = dlg_print_unique_name(p, p, f->name, "f");
  }
  for (size_t i = routine->functions.count; i-- > 0;)
    print_function(p, routine->functions.items[i]);
  dlg_c_define_pending(p);
}

/* Such a parameter comes as an offset into CUDA's one dynamic block. */
static bool is_local(const ir_variable *param) {
  return param->type->kind == IR_POINTER && (param->type->of->qualifiers & IR_IN_LOCAL);
}

static void put_entry_call(printer *p, const ir_function *f) {
  dlg_text_format(&p->text, " { %s(", f->printed);
  for (size_t i = 0; i < f->params.count; i++) {
    const ir_variable *param = f->params.items[i];
    dlg_print_separator(p);
    if (is_local(param)) dlg_print_require(p, "dlg_local_block");
    if (is_local(param))
      dlg_text_format(&p->text, "(%s)(dlg_local_block + %s)",
                      dlg_c_declarator(p, param->type->bare, ""), param->printed);
    else
      dlg_print(p, param->printed);
  }
  if (cuda_takes_range(p)) put_parameter(p, "dlg_space");
  dlg_print(p, "); }");
}

void dlg_cuda_print_entry(printer *p, const ir_kernel *kernel, const char *entry) {
  ir_function *f = kernel->function;
  dlg_print_start_function(p, f);
  for (size_t i = 0; i < f->params.count; i++) {
    const ir_variable *param = f->params.items[i];
    put_parameter(
        p, dlg_c_declarator(p, is_local(param) ? dlg_ir_basic(p->c, IR_UINT) : param->type->bare,
                            param->printed));
  }
  if (cuda_takes_range(p)) put_parameter(p, "dlg_range dlg_space");
  dlg_print(p, ")");
  put_entry_call(p, f);
  const size_t *block = kernel->required_block;
  size_t threads = 1;
  for (size_t i = 0; i < 3; i++)
    threads *= dlg_min(block[i], MAX_BLOCK_THREADS + 1);
  const char *bounds = threads && threads <= MAX_BLOCK_THREADS
                           ? dlg_ir_format(p->c, "__launch_bounds__(%zu) ", threads)
                           : "";
  const char *whole = dlg_ir_format(p->c, "extern \"C\" __global__ void %s%s%s", bounds, entry,
                                    dlg_text_get(&p->text));
  dlg_text_add(&p->functions, dlg_print_at_its_line(p, whole));
}
