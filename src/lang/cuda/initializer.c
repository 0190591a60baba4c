/* The kernel that gives __device__ and __constant__ variables their initial values. */
#include "lang/cuda/kernels.h"

enum { SMALL_TABLE_BYTES = 64, MAX_TABLE_BYTES = 32 << 10 };

typedef struct attempt {
  cu_printer *p;
  const dlg_quirks *quirks;
  cu_list variables;
  cu_printed_kernel printed;
} attempt;

/* A long list is copied from a table, which compiles far sooner than an assignment for each. */
static cu_node *initialization(cu_compiler *c, cu_variable *variable, size_t *table_bytes) {
  const dlg_token *at = variable->at;
  cu_node *place = dlg_cu_use(c, at, variable);
  size_t size = dlg_cu_size(variable->type);
  if (size <= SMALL_TABLE_BYTES || *table_bytes + size > MAX_TABLE_BYTES ||
      !dlg_cu_is_literal(c, variable->initial))
    return dlg_cu_store(c, place, variable->initial);
  *table_bytes += size;
  cu_variable *table =
      dlg_cu_new_variable(c, at, variable->name, variable->type->bare, CU_CONSTANT);
  table->initial = variable->initial;
  const cu_type *bytes = dlg_cu_pointer(c, dlg_cu_basic(c, CU_VOID));
  cu_node *args =
      dlg_cu_make(c, CU_BRACES, at, NULL, dlg_cu_coerce(c, dlg_cu_address(c, place), bytes),
                  dlg_cu_address(c, dlg_cu_use(c, at, table)));
  return dlg_cu_call_library(
      c, "memcpy", dlg_cu_add(c, args, dlg_cu_integer(c, at, dlg_cu_basic(c, CU_ULONG), size)));
}

static void translate(cu_compiler *c, void *data) {
  attempt *a = data;
  const dlg_token *at = ((cu_variable *)c->variables.items[0])->at;
  cu_function *f = dlg_cu_alloc(c, sizeof *f);
  *f = (cu_function){.at = at,
                     .name = DLG_VARIABLES_KERNEL,
                     .result = dlg_cu_basic(c, CU_VOID),
                     .body = dlg_cu_block(c, at)};
  size_t table_bytes = 0;
  for (size_t i = 0; i < a->variables.count; i++) {
    cu_variable *variable = a->variables.items[i];
    const cu_node *value = variable->initial;
    if (value && (value->kind != CU_LIST || value->count))
      dlg_cu_add(c, f->body, initialization(c, variable, &table_bytes));
  }
  static const dlg_hidden_arg BUFFER = {.kind = DLG_HIDDEN_VARIABLES};
  dlg_translated_kernel kernel = {.signature = {.hidden = &BUFFER, .hidden_count = 1}};
  a->printed = dlg_cu_translate_kernel(a->p, a->quirks, f, f->name, &kernel);
}

/* Tries each variable alone, and returns those that the device can initialise. */
static cu_list sift(attempt all, bool has_double) {
  cu_compiler *c = all.p->c;
  cu_list kept = {0};
  for (size_t i = 0; i < all.variables.count; i++) {
    cu_variable *variable = all.variables.items[i];
    attempt alone = {all.p, all.quirks, {all.variables.items + i, 1}, {0}};
    variable->failure = dlg_cu_try(c, translate, &alone);
    if (!variable->failure && (has_double || !alone.printed.needs_double))
      dlg_cu_push(c, &kept, variable);
  }
  return kept;
}

void dlg_cu_add_initializer(cu_printer *p, const dlg_quirks *quirks) {
  cu_compiler *c = p->c;
  attempt all = {p, quirks, c->variables, {0}};
  if (dlg_cu_try(c, translate, &all)) {
    all.variables = sift(all, true);
    translate(c, &all);
  }
  const char *text = all.printed.text;
  if (all.printed.needs_double && !p->device_macros) {
    all.variables = sift(all, false);
    translate(c, &all);
    text = dlg_cu_format(c, "#ifdef cl_khr_fp64%s#else%s#endif\n", text, all.printed.text);
  }
  dlg_text_add(&p->functions, text);
}
