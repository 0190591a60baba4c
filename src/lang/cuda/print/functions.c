/* Statements and functions in OpenCL C. */
#include "lang/cuda/print/printer.h"

enum { MAX_BLANK_LINES = 3, PUN_ALIGNMENT = 16, MAX_INDENT = 32, LARGEST_IN_REGISTERS = 256 };

static void new_line(cu_printer *p) {
  if (p->text.length && p->text.data[p->text.length - 1] == '\n') return;
  dlg_cu_put(p, "\n");
  p->line++;
}

/* What shared a line in the source does here too. */
static void move_to(cu_printer *p, const dlg_token *at) {
  uint32_t line = at->line ? at->line : 1;
  if (at->file != p->file || line < p->line || line - p->line > MAX_BLANK_LINES) {
    new_line(p);
    dlg_cu_put(p,
               dlg_cu_format(p->c, "#line %u%s", (unsigned)line, at->file != p->file ? " " : ""));
    if (at->file != p->file) dlg_text_quote(&p->text, at->file);
    dlg_cu_put(p, "\n");
    p->file = at->file;
    p->line = line;
  }
  for (; p->line < line; p->line++)
    dlg_cu_put(p, "\n");
  bool starts_line = p->text.length && p->text.data[p->text.length - 1] == '\n';
  dlg_cu_put(p, starts_line
                    ? dlg_cu_format(p->c, "%*s", (int)dlg_min(2 * p->indent, MAX_INDENT), "")
                    : " ");
}

static const char *declaration_of(cu_printer *p, cu_variable *variable, const cu_type *type,
                                  cu_region *home) {
  cu_region *region = dlg_cu_region_of(p->c, p->k, variable);
  return dlg_cu_declarator(p, variable->at, type, home,
                           type == variable->type ? dlg_cu_target_of(p->c, region) : region,
                           dlg_cu_variable_name(p, variable));
}

/* A driver may give every copy of a function its own variables, so those of all calls add up. */
static void count_private(cu_printer *p, size_t bytes) {
  p->f->private_bytes = dlg_min(p->f->private_bytes + bytes, CU_MAX_OBJECT_BYTES);
}

static void put_declaration(cu_printer *p, cu_variable *variable, const cu_node *value) {
  cu_region *region = dlg_cu_region_of(p->c, p->k, variable);
  dlg_cu_put(p, declaration_of(p, variable, variable->type, region));
  size_t size = dlg_cu_size(variable->type);
  if (region->space == CU_PRIVATE && size > LARGEST_IN_REGISTERS) count_private(p, size);
  size_t alignment = variable->alignment;
  if (region->uses & CU_IS_PUNNED)
    alignment = dlg_max(alignment, dlg_max(PUN_ALIGNMENT, dlg_cu_alignment(variable->type)));
  if (alignment) dlg_cu_put(p, dlg_cu_format(p->c, " __attribute__((aligned(%zu)))", alignment));
  if (value) dlg_cu_put(p, " = ");
  if (value) dlg_cu_put_initializer(p, value);
  dlg_cu_put(p, ";");
}

static void put_statement(cu_printer *p, const cu_node *node);

static void put_statements(cu_printer *p, const cu_node *block) {
  for (size_t i = 0; i < block->count; i++)
    put_statement(p, block->kids[i]);
  p->indent--;
  if (block->close && block->close->file == p->file && block->close->line > p->line)
    move_to(p, block->close);
  else
    dlg_cu_put(p, " ");
  dlg_cu_put(p, "}");
}

static void put_block(cu_printer *p, const cu_node *block) {
  dlg_cu_put(p, "{");
  p->indent++;
  put_statements(p, block);
}

static void put_head(cu_printer *p, const char *keyword, const cu_node *value) {
  dlg_cu_put(p, keyword);
  dlg_cu_put_expression(p, value);
  dlg_cu_put(p, ") ");
}

static void put_loop(cu_printer *p, const cu_node *loop, const cu_node *start) {
  if (loop->text) {
    new_line(p);
    dlg_cu_put(p, loop->text);
    new_line(p);
  }
  move_to(p, loop->at);
  if (loop->value) {
    dlg_cu_put(p, "do ");
    put_block(p, loop->kids[1]);
    put_head(p, " while (", loop->kids[0]);
    dlg_cu_put(p, ";");
    return;
  }
  dlg_cu_put(p, "for (");
  if (start)
    put_declaration(p, start->variable, start->kids[0]);
  else
    dlg_cu_put(p, ";");
  dlg_cu_put(p, " ");
  if (loop->kids[0]->kind != CU_INTEGER || !loop->kids[0]->value)
    dlg_cu_put_expression(p, loop->kids[0]);
  dlg_cu_put(p, "; ");
  if (loop->kids[2]->kind != CU_INTEGER) dlg_cu_put_expression(p, loop->kids[2]);
  dlg_cu_put(p, ") ");
  put_block(p, loop->kids[1]);
}

static void put_if(cu_printer *p, const cu_node *node) {
  put_head(p, "if (", node->kids[0]);
  put_block(p, node->kids[1]);
  const cu_node *otherwise = node->kids[2];
  if (!otherwise->count) return;
  dlg_cu_put(p, " else");
  if (otherwise->count == 1 && otherwise->kids[0]->kind == CU_IF) {
    put_statement(p, otherwise->kids[0]);
    return;
  }
  dlg_cu_put(p, " ");
  put_block(p, otherwise);
}

static void put_label(cu_printer *p, const char *name) {
  void **slot = dlg_cu_slot(p->c, p->f, name, 0);
  if (!*slot) *slot = (void *)dlg_cu_unique_name(p, p->f, name, "l");
  dlg_cu_put(p, *slot);
}

static void put_simple(cu_printer *p, const cu_node *node) {
  static const char keywords[][9] = {"case ", "", "goto ", "break", "continue", "return"};
  dlg_cu_put(p, node->kind == CU_CASE && !node->count ? "default" : keywords[node->kind - CU_CASE]);
  if (node->kind == CU_LABEL || node->kind == CU_GOTO) put_label(p, node->text);
  if (node->kind == CU_RETURN && node->count) dlg_cu_put(p, " ");
  if (node->count) dlg_cu_put_expression(p, node->kids[0]);
  dlg_cu_put(p, node->kind <= CU_LABEL ? ":;" : ";");
}

static bool is_counted_loop(const cu_node *node) {
  return node->kind == CU_BLOCK && node->count == 2 && node->kids[0]->kind == CU_DECLARE &&
         node->kids[0]->count && node->kids[1]->kind == CU_LOOP && !node->kids[1]->value &&
         node->kids[1]->at == node->at;
}

static void put_statement(cu_printer *p, const cu_node *node) {
  if (is_counted_loop(node) || node->kind == CU_LOOP) {
    put_loop(p, node->kind == CU_LOOP ? node : node->kids[1],
             node->kind == CU_LOOP ? NULL : node->kids[0]);
    return;
  }
  if (node->kind == CU_BLOCK && !node->count) return;
  move_to(p, node->at);
  if (node->type) {
    dlg_cu_put_expression(p, node);
    dlg_cu_put(p, ";");
  } else if (node->kind == CU_BLOCK) {
    put_block(p, node);
  } else if (node->kind == CU_DECLARE) {
    put_declaration(p, node->variable, node->count ? node->kids[0] : NULL);
  } else if (node->kind == CU_IF) {
    put_if(p, node);
  } else if (node->kind == CU_SWITCH) {
    put_head(p, "switch (", node->kids[0]);
    put_block(p, node->kids[1]);
  } else {
    put_simple(p, node);
  }
}

/* ---- Functions ---- */

static void note_outer(cu_printer *p, cu_variable *variable) {
  void **is_noted = dlg_cu_slot(p->c, p->f, variable, 0);
  if (!*is_noted) dlg_cu_push(p->c, &p->f->outer, variable);
  *is_noted = p;
}

/* OpenCL has no variables outside kernels, so a function is handed those that it needs. */
static void find_outer(cu_printer *p, const cu_node *node) {
  dlg_cu_spend(p->c, 1);
  if (node->kind == CU_VARIABLE && node->variable->storage >= CU_SHARED)
    note_outer(p, node->variable);
  if (node->kind == CU_CALL) count_private(p, node->function->private_bytes);
  for (size_t i = 0; node->kind == CU_CALL && i < node->function->outer.count; i++)
    note_outer(p, node->function->outer.items[i]);
  for (size_t i = 0; i < node->count && node->kind != CU_LIST; i++)
    find_outer(p, node->kids[i]);
}

static const cu_type *handle_type(cu_compiler *c, const cu_variable *variable) {
  return dlg_cu_pointer(c, variable->type->kind == CU_ARRAY ? variable->type->of : variable->type);
}

static void add_parameter(cu_printer *p, const char *text) {
  if (p->text.length && p->text.data[p->text.length - 1] != '(') dlg_cu_put(p, ", ");
  dlg_cu_put(p, text);
}

static void start_function(cu_printer *p, cu_function *f) {
  p->f = f;
  p->c->site = f->site;
  p->text.length = 0;
  p->file = f->at->file;
  p->line = f->at->line ? f->at->line : 1;
  p->indent = 1;
  find_outer(p, f->body);
  f->needs_double = dlg_cu_needs_double(p->c, f);
  dlg_cu_put(p, "(");
}

static void put_body(cu_printer *p, const char *opening) {
  const cu_function *f = p->f;
  for (size_t i = 0; i < f->temporaries.count; i++) {
    cu_variable *variable = f->temporaries.items[i];
    dlg_cu_put(p, " ");
    /* A thread that is masked off passes these on without ever setting them. */
    const cu_type *type = dlg_cu_use(p->c, f->at, variable)->type;
    cu_node *zero = f->syncs && type->kind != CU_ARRAY ? dlg_cu_zero(p->c, f->at, type) : NULL;
    put_declaration(p, variable, zero);
  }
  dlg_cu_put(p, opening);
  if (strchr(opening, '\n')) p->file = NULL; /* so that the next statement says its line */
  put_statements(p, f->body);
  dlg_cu_define_pending(p);
}

static const char *at_its_line(cu_printer *p, const char *function) {
  const dlg_token *at = p->f->at;
  dlg_text text = {0};
  dlg_text_format(&text, "\n#line %u ", (unsigned)(at->line ? at->line : 1));
  dlg_text_quote(&text, at->file);
  dlg_text_format(&text, "\n%s\n", function);
  return dlg_lang_keep(&p->c->unit, &text);
}

/* Copies that come out the same are written once. */
static void print_helper(cu_printer *p, cu_function *f) {
  cu_compiler *c = p->c;
  start_function(p, f);
  for (size_t i = 0; i < f->params.count; i++) {
    cu_variable *param = f->params.items[i];
    add_parameter(p, declaration_of(p, param, param->type, NULL));
  }
  for (size_t i = 0; i < f->outer.count; i++)
    add_parameter(p, declaration_of(p, f->outer.items[i], handle_type(c, f->outer.items[i]), NULL));
  dlg_cu_put(p, f->params.count || f->outer.count ? ") {" : "void) {");
  size_t head_length = p->text.length - strlen(" {");
  cu_region *target = dlg_cu_target_of(c, dlg_cu_region_of(c, p->k, f->returned));
  const char *result = dlg_cu_declarator(p, f->at, f->result->bare, NULL, target, "@");
  put_body(p, "");
  if (p->text.failed) return;
  const char *text = dlg_text_get(&p->text);
  void **name =
      dlg_cu_slot(c, dlg_cu_spelling(c, text), dlg_cu_spelling(c, result), (uintptr_t)f->at);
  if (!*name) {
    const char *unique = dlg_cu_unique_name(p, p, f->name, "f");
    size_t before = strcspn(result, "@");
    const char *whole =
        dlg_cu_format(c, "DLG_INLINE %.*s%s%.*s%s%s", (int)before, result, unique, (int)head_length,
                      text, result + before + 1, text + head_length);
    dlg_cu_add_lines(p, &p->functions, f->needs_double, at_its_line(p, whole));
    *name = (void *)unique;
  }
  f->printed = *name;
}

/* PoCL 3 reads such an argument from the wrong place, so it comes as words and is copied. */
static bool is_overaligned(const cu_variable *param) {
  return dlg_cu_alignment(param->type) > sizeof(uint64_t);
}

static const char *words_type(cu_printer *p, const cu_variable *param) {
  size_t count = dlg_cu_size(param->type) / sizeof(uint64_t);
  const char *type = dlg_cu_format(p->c, "struct dlg_words%zu", count);
  if (dlg_cu_is_new(p, type))
    dlg_text_format(&p->declarations, "%s { ulong words[%zu]; } __attribute__((may_alias));\n",
                    type, count);
  return type;
}

/* A driver may move what a restrict pointer writes across a barrier. */
static void add_kernel_parameter(cu_printer *p, cu_variable *param) {
  if (is_overaligned(param)) {
    add_parameter(
        p, dlg_cu_format(p->c, "%s %swords", words_type(p, param), dlg_cu_variable_name(p, param)));
    return;
  }
  cu_region *target = dlg_cu_target_of(p->c, dlg_cu_region_of(p->c, p->k, param));
  bool is_restrict = param->type->kind == CU_POINTER && (param->type->qualifiers & CU_RESTRICT) &&
                     !(p->f->syncs && (target->uses & CU_IS_WRITTEN));
  const char *name =
      dlg_cu_format(p->c, "%s%s", is_restrict ? "restrict " : "", dlg_cu_variable_name(p, param));
  add_parameter(p, dlg_cu_declarator(p, param->at, param->type->bare, NULL, target, name));
}

static const char *hidden_parameter(cu_printer *p, dlg_hidden_arg arg) {
  switch (arg.kind) {
  case DLG_HIDDEN_OFFSET: return dlg_cu_format(p->c, "ulong dlg_offset%zu", arg.param);
  case DLG_HIDDEN_VARIABLES: return "__global char *dlg_variables";
  case DLG_HIDDEN_SHARED: return "__local uint4 *dlg_shared";
  default: return "__global uint *dlg_failure";
  }
}

static void put_kernel_parameters(cu_printer *p, dlg_translated_kernel *out) {
  const cu_function *f = p->f;
  for (size_t i = 0; i < f->params.count; i++)
    add_kernel_parameter(p, f->params.items[i]);
  dlg_signature *signature = &out->signature;
  bool takes_variables = dlg_takes(signature, DLG_HIDDEN_VARIABLES),
       takes_shared = dlg_takes(signature, DLG_HIDDEN_SHARED),
       can_fail = dlg_takes(signature, DLG_HIDDEN_FAILURE);
  for (size_t i = 0; i < f->outer.count; i++) {
    const cu_variable *variable = f->outer.items[i];
    takes_variables |= variable->storage == CU_IN_BUFFER;
    takes_shared |= variable->storage == CU_DYNAMIC_SHARED;
    can_fail |= variable->storage == CU_FAILURE_RECORD;
  }
  dlg_hidden_arg *hidden = dlg_cu_alloc(p->c, DLG_MOST_HIDDEN(f->params.count) * sizeof *hidden);
  size_t count = 0;
  for (size_t i = 0; i < f->params.count && p->with_offsets; i++)
    if (((cu_variable *)f->params.items[i])->type->kind == CU_POINTER)
      hidden[count++] = (dlg_hidden_arg){DLG_HIDDEN_OFFSET, i};
  if (takes_variables) hidden[count++].kind = DLG_HIDDEN_VARIABLES;
  if (takes_shared) hidden[count++].kind = DLG_HIDDEN_SHARED;
  if (can_fail) hidden[count++].kind = DLG_HIDDEN_FAILURE;
  for (size_t i = 0; i < count; i++)
    add_parameter(p, hidden_parameter(p, hidden[i]));
  signature->hidden = hidden;
  signature->hidden_count = count;
  dlg_cu_put(p, ") {");
}

static void put_kernel_variable(cu_printer *p, cu_variable *variable) {
  dlg_cu_put(p, " ");
  if (variable->storage == CU_SHARED) {
    put_declaration(p, variable, NULL);
    return;
  }
  const cu_type *type = handle_type(p->c, variable);
  const char *cast =
      dlg_cu_declarator(p, variable->at, type, NULL, dlg_cu_region_of(p->c, p->k, variable), "");
  dlg_cu_put(p, declaration_of(p, variable, type, NULL));
  const char *source = variable->storage == CU_IN_BUFFER
                           ? dlg_cu_format(p->c, "(dlg_variables + %zu)", variable->offset)
                       : variable->storage == CU_FAILURE_RECORD ? "dlg_failure"
                                                                : "dlg_shared";
  dlg_cu_put(p, dlg_cu_format(p->c, " = (%s)%s;", cast, source));
}

static void prepare_parameter(cu_printer *p, cu_variable *param, size_t index) {
  cu_compiler *c = p->c;
  const char *name = param->printed;
  if (is_overaligned(param)) {
    dlg_cu_put(p, " ");
    put_declaration(p, param, NULL);
    dlg_cu_put(p, dlg_cu_format(c, " *(%s *)&%s = %swords;", words_type(p, param), name, name));
  } else if (p->with_offsets && param->type->kind == CU_POINTER) {
    const char *type = dlg_cu_declarator(p, param->at, param->type->bare, NULL,
                                         dlg_cu_target_of(c, param->region), "");
    dlg_cu_put(p, dlg_cu_format(c, " %s = (%s)((__global char *)%s + dlg_offset%zu);", name, type,
                                name, index));
  }
}

const char *dlg_cu_print_kernel(cu_printer *p, cu_kernel *k, const char *entry, const char *opening,
                                dlg_translated_kernel *out) {
  cu_compiler *c = p->c;
  cu_function *f = k->entry;
  p->k = k;
  p->pending = (cu_list){0};
  for (size_t i = 0; i + 1 < k->functions.count; i++) {
    print_helper(p, k->functions.items[i]);
    if (p->text.failed) dlg_lang_no_memory(&c->unit);
    dlg_cu_check(c);
  }
  start_function(p, f);
  put_kernel_parameters(p, out);
  for (size_t i = 0; i < f->outer.count; i++)
    put_kernel_variable(p, f->outer.items[i]);
  for (size_t i = 0; i < f->params.count; i++)
    prepare_parameter(p, f->params.items[i], i);
  put_body(p, opening);
  out->private_bytes = dlg_max(out->private_bytes, f->private_bytes);
  const char *hint = k->takes_turns ? DLG_IN_TURNS " " : "";
  return at_its_line(p,
                     dlg_cu_format(c, "__kernel %svoid %s%s", hint, entry, dlg_text_get(&p->text)));
}
