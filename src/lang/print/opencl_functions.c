/* Functions and kernels in OpenCL C. */
#include "lang/print/opencl.h"

enum { PUN_ALIGNMENT = 16, LARGEST_IN_REGISTERS = 256 };

static const char *declaration_of(printer *p, ir_variable *variable, const ir_type *type,
                                  ir_region *home) {
  ir_region *region = dlg_region_of(p->c, p->routine, variable);
  return dlg_opencl_declarator(p, variable->at, type, home,
                               type == variable->type ? dlg_region_target(p->c, region) : region,
                               dlg_print_variable_name(p, variable));
}

/* A driver may give every copy of a function its own variables, so those of all calls add up. */
static void count_private(printer *p, size_t bytes) {
  p->f->private_bytes = dlg_min(p->f->private_bytes + bytes, IR_MAX_OBJECT_BYTES);
}

const char *dlg_opencl_declaration(printer *p, ir_variable *variable) {
  ir_region *region = dlg_region_of(p->c, p->routine, variable);
  const char *text = declaration_of(p, variable, variable->type, region);
  size_t size = dlg_ir_size(variable->type);
  if (region->space == IR_PRIVATE && size > LARGEST_IN_REGISTERS) count_private(p, size);
  size_t alignment = variable->alignment;
  if (region->uses & IR_IS_PUNNED)
    alignment = dlg_max(alignment, dlg_max(PUN_ALIGNMENT, dlg_ir_alignment(variable->type)));
  return alignment ? dlg_ir_format(p->c, "%s __attribute__((aligned(%zu)))", text, alignment)
                   : text;
}

/* ---- Functions ---- */

static void note_outer(printer *p, ir_variable *variable) {
  if (dlg_ir_is_first(p->c, p->f, variable)) dlg_ir_push(p->c, &p->f->outer, variable);
}

/* OpenCL has no variables outside kernels, so a function is handed those that it needs. */
static void find_outer(printer *p, const ir_node *node) {
  dlg_ir_spend(p->c, 1);
  if (node->kind == IR_VARIABLE && node->variable->storage >= IR_SHARED)
    note_outer(p, node->variable);
  const ir_function *callee = node->kind == IR_CALL ? node->call.function : NULL;
  if (callee) count_private(p, callee->private_bytes);
  for (size_t i = 0; callee && i < callee->outer.count; i++)
    note_outer(p, callee->outer.items[i]);
  if (node->kind == IR_AGGREGATE) return;
  IR_FOR_CHILDREN (child, node)
    find_outer(p, *child);
}

static const ir_type *handle_type(ir_compiler *c, const ir_variable *variable) {
  return dlg_ir_pointer(c, variable->type->kind == IR_ARRAY ? variable->type->of : variable->type);
}

static void add_parameter(printer *p, const char *text) {
  dlg_print_separator(p);
  dlg_print(p, text);
}

static void start_function(printer *p, ir_function *f) {
  dlg_print_start_function(p, f);
  find_outer(p, f->body);
  f->needs_double = dlg_needs_double(p->c, f);
}

static void put_body(printer *p, const char *opening) {
  const ir_function *f = p->f;
  for (size_t i = 0; i < f->temporaries.count; i++) {
    ir_variable *variable = f->temporaries.items[i];
    dlg_print(p, " ");
    /* A thread that is masked off passes these on without ever setting them. */
    const ir_type *type = dlg_ir_use(p->c, f->at, variable)->type;
    ir_node *zero = f->syncs && type->kind != IR_ARRAY ? dlg_ir_zero(p->c, f->at, type) : NULL;
    dlg_print_declaration(p, variable, zero);
  }
  dlg_print(p, opening);
  if (strchr(opening, '\n')) p->file = NULL; /* so that the next statement says its line */
  dlg_print_body(p);
  dlg_opencl_define_pending(p);
}

/* Copies that come out the same are written once. */
static void print_helper(printer *p, ir_function *f) {
  ir_compiler *c = p->c;
  start_function(p, f);
  size_t bare_length = p->text.length;
  for (size_t i = 0; i < f->params.count; i++) {
    ir_variable *param = f->params.items[i];
    add_parameter(p, declaration_of(p, param, param->type, NULL));
  }
  for (size_t i = 0; i < f->outer.count; i++)
    add_parameter(p, declaration_of(p, f->outer.items[i], handle_type(c, f->outer.items[i]), NULL));
  dlg_opencl_put_handles(p, f, true);
  if (p->routine->is_one_item && dlg_print_needs_of(p, f))
    add_parameter(p, "const dlg_thread *dlg_at");
  dlg_print(p, p->text.length > bare_length ? ") {" : "void) {");
  size_t head_length = p->text.length - strlen(" {");
  ir_region *target = dlg_region_target(c, dlg_region_of(c, p->routine, f->returned));
  const char *result = dlg_opencl_declarator(p, f->at, f->result->bare, NULL, target, "@");
  put_body(p, "");
  const char *text = dlg_text_get(&p->text);
  void **name =
      dlg_ir_slot(c, dlg_ir_spelling(c, text), dlg_ir_spelling(c, result), (uintptr_t)f->at);
  if (!*name) {
    const char *unique = dlg_print_unique_name(p, p, f->name, "f");
    size_t before = strcspn(result, "@");
    const char *whole =
        dlg_ir_format(c, "DLG_INLINE %.*s%s%.*s%s%s", (int)before, result, unique, (int)head_length,
                      text, result + before + 1, text + head_length);
    dlg_opencl_add_lines(p, &p->functions, f->needs_double, dlg_print_at_its_line(p, whole));
    *name = (void *)unique;
  }
  f->printed = *name;
}

/* ---- Kernels ---- */

/* Whether OpenCL C may have a use for the name, or one of our suffixes could end it. */
static bool may_be_taken(printer *p, const char *name) {
  static const char words[] =
      "global local constant private generic kernel half quad complex imaginary pipe uniform main "
      "restrict all any select bitselect shuffle dot cross length distance normalize clamp mix "
      "step "
      "smoothstep sign degrees radians mad fract rotate clz ctz popcount hadd rhadd upsample "
      "barrier prefetch maxmag minmag pown powr rootn acospi asinpi atanpi tanpi isequal isgreater "
      "isless isnormal isordered signbit uchar vec_step mul_hi mad_hi mad_sat add_sat sub_sat "
      "abs_diff mem_fence lgamma_r";
  static const char families[][9] = {"get_",  "convert_", "as_",    "atom",  "native_", "half_",
                                     "fast_", "vload",    "vstore", "read_", "write_",  "async_",
                                     "wait_", "work_",    "sub_",   "image", "cl",      "dlg_",
                                     "is",    "to_",      "amd_",   "intel_"};
  const char *last = strrchr(name, '_');
  size_t stem = strcspn(name, "0123456789");
  for (size_t i = 0; i < DLG_COUNT(families); i++)
    if (dlg_starts_with(name, families[i])) return true;
  return name[0] < 'A' || !strpbrk(name, "abcdefghijklmnopqrstuvwxyz") ||
         (last && (!last[1] || !last[2] || dlg_is_digit(last[2]))) ||
         dlg_is_listed(dlg_ir_format(p->c, "%.*s", (int)stem, name), words) ||
         dlg_is_listed(dlg_ir_format(p->c, "%.*s", (int)stem, name),
                       "char short ushort int uint long ulong float double bool mul atan");
}

const char *dlg_opencl_kernel_name(printer *p, const ir_kernel *kernel) {
  const char *name = kernel->function->name;
  const char *plain = dlg_print_plain_name(p->c, name);
  void **is_claimed = dlg_ir_slot(p->c, p, plain, 0);
  if (*is_claimed || strcmp(plain, name) != 0 || kernel->has_library_name || may_be_taken(p, name))
    return dlg_print_unique_name(p, p, name, "k");
  *is_claimed = p;
  return plain;
}

/* PoCL 3 reads an argument that is aligned to more than a word from the wrong place, and OpenCL C
 * allows none that holds pointers. So such a one comes as words, and is copied. */
static bool comes_as_words(const ir_variable *param) {
  return dlg_ir_alignment(param->type) > sizeof(uint64_t) ||
         (param->type->kind == IR_RECORD && dlg_ir_has_pointers(param->type));
}

static const char *words_type(printer *p, const ir_variable *param) {
  bool is_packed = dlg_ir_alignment(param->type) < sizeof(uint64_t);
  size_t count = dlg_ir_size(param->type) / (is_packed ? 1 : sizeof(uint64_t));
  const char *type = dlg_ir_format(p->c, "struct dlg_%s%zu", is_packed ? "bytes" : "words", count);
  if (dlg_print_is_new(p, type))
    dlg_text_format(&p->declarations, "%s { %s words[%zu]; } __attribute__((may_alias));\n", type,
                    is_packed ? "uchar" : "ulong", count);
  return type;
}

/* Nor does it allow a pointer to pointers. */
static bool comes_untyped(const ir_variable *param) {
  return param->type->kind == IR_POINTER && dlg_ir_is_pointer(dlg_ir_element(param->type->of));
}

/* A driver may move what a restrict pointer writes across a barrier. */
static void add_kernel_parameter(printer *p, ir_variable *param) {
  if (comes_as_words(param)) {
    add_parameter(p, dlg_ir_format(p->c, "%s %swords", words_type(p, param),
                                   dlg_print_variable_name(p, param)));
    return;
  }
  if (comes_untyped(param)) {
    add_parameter(p,
                  dlg_ir_format(p->c, "__global void *%sgiven", dlg_print_variable_name(p, param)));
    return;
  }
  ir_region *target = dlg_region_target(p->c, dlg_region_of(p->c, p->routine, param));
  bool is_restrict = param->type->kind == IR_POINTER && (param->type->qualifiers & IR_RESTRICT) &&
                     !(p->f->syncs && (target->uses & IR_IS_WRITTEN));
  const char *name = dlg_ir_format(p->c, "%s%s", is_restrict ? "restrict " : "",
                                   dlg_print_variable_name(p, param));
  add_parameter(p, dlg_opencl_declarator(p, param->at, param->type->bare, NULL, target, name));
}

static const char *hidden_parameter(printer *p, dlg_hidden_arg arg) {
  switch (arg.kind) {
  case DLG_HIDDEN_OFFSET: return dlg_ir_format(p->c, "ulong dlg_offset%zu", arg.param);
  case DLG_HIDDEN_VARIABLES: return "__global char *dlg_variables";
  case DLG_HIDDEN_SHARED: return "__local uint4 *dlg_shared";
  default: return "__global uint *dlg_failure";
  }
}

static void put_kernel_parameters(printer *p, dlg_signature *signature) {
  const ir_function *f = p->f;
  for (size_t i = 0; i < f->params.count; i++)
    add_kernel_parameter(p, f->params.items[i]);
  bool takes_variables = dlg_takes(signature, DLG_HIDDEN_VARIABLES),
       takes_shared = dlg_takes(signature, DLG_HIDDEN_SHARED),
       can_fail = dlg_takes(signature, DLG_HIDDEN_FAILURE);
  for (size_t i = 0; i < f->outer.count; i++) {
    const ir_variable *variable = f->outer.items[i];
    takes_variables |= variable->storage == IR_IN_BUFFER;
    takes_shared |= variable->storage == IR_DYNAMIC_SHARED;
    can_fail |= variable->storage == IR_FAILURE_RECORD;
  }
  dlg_hidden_arg *hidden = dlg_ir_alloc(p->c, DLG_MOST_HIDDEN(f->params.count) * sizeof *hidden);
  size_t count = 0;
  for (size_t i = 0; i < f->params.count && opencl_of(p)->with_offsets; i++)
    if (((ir_variable *)f->params.items[i])->type->kind == IR_POINTER)
      hidden[count++] = (dlg_hidden_arg){DLG_HIDDEN_OFFSET, i};
  if (takes_variables) hidden[count++].kind = DLG_HIDDEN_VARIABLES;
  if (takes_shared) hidden[count++].kind = DLG_HIDDEN_SHARED;
  if (can_fail) hidden[count++].kind = DLG_HIDDEN_FAILURE;
  for (size_t i = 0; i < count; i++)
    add_parameter(p, hidden_parameter(p, hidden[i]));
  signature->hidden = hidden;
  signature->hidden_count = count;
  dlg_print(p, ") {");
}

static void put_kernel_variable(printer *p, ir_variable *variable) {
  dlg_print(p, " ");
  if (variable->storage == IR_SHARED) {
    dlg_print_declaration(p, variable, NULL);
    return;
  }
  const ir_type *type = handle_type(p->c, variable);
  const char *cast = dlg_opencl_declarator(p, variable->at, type, NULL,
                                           dlg_region_of(p->c, p->routine, variable), "");
  dlg_print(p, declaration_of(p, variable, type, NULL));
  const char *source =
      variable->storage == IR_IN_BUFFER
          ? dlg_ir_format(p->c, "(dlg_variables + %zu)", variable->in_buffer.offset)
      : variable->storage == IR_FAILURE_RECORD ? "dlg_failure"
                                               : "dlg_shared";
  dlg_print(p, dlg_ir_format(p->c, " = (%s)%s;", cast, source));
}

static void prepare_parameter(printer *p, ir_variable *param, size_t index) {
  ir_compiler *c = p->c;
  const char *name = param->printed;
  if (comes_as_words(param) || comes_untyped(param)) {
    dlg_print(p, " ");
    dlg_print_declaration(p, param, NULL);
  }
  if (comes_as_words(param))
    dlg_print(p, dlg_ir_format(c, " *(%s *)&%s = %swords;", words_type(p, param), name, name));
  if (comes_untyped(param)) dlg_print(p, dlg_ir_format(c, " %s = %sgiven;", name, name));
  if (opencl_of(p)->with_offsets && param->type->kind == IR_POINTER) {
    const char *type = dlg_opencl_declarator(p, param->at, param->type->bare, NULL,
                                             dlg_region_target(c, param->region), "");
    dlg_print(p, dlg_ir_format(c, " %s = (%s)((__global char *)%s + dlg_offset%zu);", name, type,
                               name, index));
  }
}

static void start_kernel(printer *p, ir_routine *routine) {
  p->routine = routine;
  p->pending = (ir_list){0};
  for (size_t i = 0; i + 1 < routine->functions.count; i++)
    print_helper(p, routine->functions.items[i]);
  start_function(p, routine->entry);
}

void dlg_opencl_print_as_function(printer *p, ir_routine *routine) {
  ir_function *kernel = routine->entry, caller = *kernel;
  routine->entry = &caller;
  p->routine = routine;
  p->pending = (ir_list){0};
  for (size_t i = 0; i < routine->functions.count; i++)
    print_helper(p, routine->functions.items[i]);
  routine->entry = kernel;
}

const char *dlg_opencl_print_kernel(printer *p, ir_routine *routine, const char *entry,
                                    const char *opening, dlg_signature *out) {
  ir_function *f = routine->entry;
  if (routine->is_one_item) dlg_print_require(p, "dlg_at");
  start_kernel(p, routine);
  put_kernel_parameters(p, out);
  for (size_t i = 0; i < f->outer.count; i++)
    put_kernel_variable(p, f->outer.items[i]);
  for (size_t i = 0; i < f->params.count; i++)
    prepare_parameter(p, f->params.items[i], i);
  put_body(p, opening);
  out->private_bytes = dlg_max(out->private_bytes, f->private_bytes);
  const char *hint = routine->takes_turns   ? DLG_IN_TURNS " "
                     : routine->is_one_item ? "__attribute__((reqd_work_group_size(1, 1, 1))) "
                                            : "";
  return dlg_print_at_its_line(
      p, dlg_ir_format(p->c, "__kernel %svoid %s%s", hint, entry, dlg_text_get(&p->text)));
}
