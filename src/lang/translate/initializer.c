/* The kernel that gives __device__ and __constant__ variables their initial values. */
#include "lang/translate/kernels.h"
#include "lang/translate/languages.h"

enum { SMALL_TABLE_BYTES = 64, MAX_TABLE_BYTES = 32 << 10 };

typedef struct attempt {
  printer *p;
  const dlg_quirks *quirks;
  ir_list variables;
  printed_kernel printed;
} attempt;

/* A long list is copied from a table, which compiles far sooner than an assignment for each. */
static ir_node *initialization(ir_compiler *c, ir_variable *variable, size_t *table_bytes) {
  const dlg_token *at = variable->at;
  ir_node *place = dlg_ir_use(c, at, variable);
  size_t size = dlg_ir_size(variable->type);
  if (size <= SMALL_TABLE_BYTES || *table_bytes + size > MAX_TABLE_BYTES ||
      dlg_ir_has_pointers(variable->type) || !dlg_ir_is_literal(c, variable->initial))
    return dlg_ir_store(c, place, variable->initial);
  *table_bytes += size;
  ir_variable *table =
      dlg_ir_new_variable(c, at, variable->name, variable->type->bare, IR_CONSTANT);
  table->initial = variable->initial;
  const ir_type *bytes = dlg_ir_pointer(c, dlg_ir_basic(c, IR_UCHAR));
  ir_node *to = dlg_ir_cast(c, dlg_ir_address(c, place), bytes);
  ir_node *from = dlg_ir_cast(c, dlg_ir_address(c, dlg_ir_use(c, at, table)), bytes);
  return dlg_ir_action(c, at, IR_FN_COPY_TABLE,
                       IR_NODES(to, from, dlg_ir_number(c, at, IR_UINT, size)));
}

ir_function *dlg_initializer_of(ir_compiler *c, ir_list variables) {
  const dlg_token *at = ((ir_variable *)c->variables.items[0])->at;
  ir_function *f = dlg_ir_alloc(c, sizeof *f);
  *f = (ir_function){.at = at,
                     .name = DLG_VARIABLES_KERNEL,
                     .result = dlg_ir_basic(c, IR_VOID),
                     .body = dlg_ir_block(c, at)};
  size_t table_bytes = 0;
  for (size_t i = 0; i < variables.count; i++) {
    ir_variable *variable = variables.items[i];
    const ir_node *value = variable->initial;
    if (value && !variable->in_buffer.failure &&
        (value->kind != IR_AGGREGATE || value->elements.count))
      dlg_ir_append(c, f->body, initialization(c, variable, &table_bytes));
  }
  return f;
}

static void translate(ir_compiler *c, void *data) {
  attempt *a = data;
  ir_function *f = dlg_initializer_of(c, a->variables);
  static const dlg_hidden_arg BUFFER = {.kind = DLG_HIDDEN_VARIABLES};
  dlg_signature kernel = {.hidden = &BUFFER, .hidden_count = 1};
  a->printed = dlg_kernel_to_opencl(a->p, a->quirks, f, f->name, &kernel);
}

/* Tries each variable alone, and returns those that the device can initialise. */
static ir_list sift(attempt all, bool has_double) {
  ir_compiler *c = all.p->c;
  ir_list kept = {0};
  for (size_t i = 0; i < all.variables.count; i++) {
    ir_variable *variable = all.variables.items[i];
    attempt alone = {all.p, all.quirks, {all.variables.items + i, 1}, {0}};
    if (variable->in_buffer.failure) continue;
    variable->in_buffer.failure = dlg_ir_try(c, translate, &alone);
    if (!variable->in_buffer.failure && (has_double || !alone.printed.needs_double))
      dlg_ir_push(c, &kept, variable);
  }
  return kept;
}

void dlg_add_initializer(printer *p, const dlg_quirks *quirks) {
  ir_compiler *c = p->c;
  attempt all = {p, quirks, c->variables, {0}};
  if (dlg_ir_try(c, translate, &all)) {
    all.variables = sift(all, true);
    translate(c, &all);
  }
  const char *text = all.printed.text;
  if (all.printed.needs_double && !opencl_of(p)->device_macros) {
    all.variables = sift(all, false);
    translate(c, &all);
    text = dlg_ir_format(c, "#ifdef cl_khr_fp64%s#else%s#endif\n", text, all.printed.text);
  }
  dlg_text_add(&p->functions, text);
}
