/* What dlgpu gets of a .cu file. NVRTC reads no code of the host's, so only what the kernels reach
 * is kept. That goes by names alone, and so may keep more than it must. */
#include "sides.h"
#include "texts.h"

#include <string.h>

/* The system's headers are left out, and dlgpu's own take their place. The macros turn what the
 * system's macros have become back into their names. DLGPU_TABLE is the hidden field of a class
 * with virtual functions, which the translator lacks. */
static const char PRELUDE[] =
    "#include <assert.h>\n#include <math.h>\n#include <stddef.h>\n"
    "#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
    "#include <string.h>\n#include <sys/types.h>\n"
    "#define __null NULL\n#define __extension__\n#define __clock_t long\n"
    "#define __builtin_inff() INFINITY\n"
    "#define __builtin_huge_valf() INFINITY\n"
    "#define __builtin_huge_val() HUGE_VAL\n"
    "#define __builtin_nanf(payload) NAN\n"
    "#ifdef __DLGPU_TRANSLATOR\n#define DLGPU_TABLE void *dlgpu_table;\n"
    "#define DLGPU_FOR_NVRTC(text)\n"
    "#else\n#define DLGPU_FOR_NVRTC(text) text\n"
    "#define DLGPU_TABLE __device__ virtual void dlgpu_table() {}\n#endif\n";

/* Each costs time, and some need the CUDA Toolkit. So one is included only if the device's code has
 * a name with that part in it, and the program has included the last. NVRTC can read CUB's parts,
 * but not the whole. */
static const struct {
  const char *header, *part, *included;
} HEADERS[] = {{"limits", "numeric_limits", "cmath"},
               {"type_traits", "std", "cmath"},
               {"utility", "std", "cmath"},
               {"array", "array", "array"},
               {"tuple", "std", "tuple"},
               {"cuda/std/utility", "cuda", "cuda/std/utility"},
               {"cuda_fp16.h", "half", "cuda_fp16.h"},
               {"cuda_bf16.h", "bfloat16", "cuda_bf16.h"},
               {"cuda_fp8.h", "fp8", "cuda_fp8.h"},
               {"cuComplex.h", "Complex", "cuComplex.h"},
               {"cuComplex.h", "cuC", "cuComplex.h"},
               {"curand_kernel.h", "curand", "curand_kernel.h"},
               {"cooperative_groups.h", "cooperative_groups", "cooperative_groups.h"},
               {"cooperative_groups/reduce.h", "reduce", "cooperative_groups/reduce.h"},
               {"cooperative_groups/scan.h", "scan", "cooperative_groups/scan.h"},
               {"mma.h", "nvcuda", "mma.h"},
               {"cub/warp/warp_reduce.cuh", "cub", "cub/cub.cuh"},
               {"cub/warp/warp_scan.cuh", "WarpScan", "cub/cub.cuh"},
               {"cub/block/block_adjacent_difference.cuh", "BlockAdjacent", "cub/cub.cuh"},
               {"cub/block/block_discontinuity.cuh", "BlockDiscontinuity", "cub/cub.cuh"},
               {"cub/block/block_exchange.cuh", "BlockExchange", "cub/cub.cuh"},
               {"cub/block/block_load.cuh", "Load", "cub/cub.cuh"},
               {"cub/block/block_radix_sort.cuh", "BlockRadixSort", "cub/cub.cuh"},
               {"cub/block/block_reduce.cuh", "BlockReduce", "cub/cub.cuh"},
               {"cub/block/block_scan.cuh", "BlockScan", "cub/cub.cuh"},
               {"cub/block/block_store.cuh", "Store", "cub/cub.cuh"}};

/* ---- What a device can have ---- */

static bool is_for_device(const declaration *function) {
  return function->flags & (IS_KERNEL | IS_DEVICE | IS_CONSTEXPR | IS_DEFAULTED) &&
         !(function->flags & IS_INSTANTIATION);
}

static bool names_only_hosts(const word *name) {
  for (const declarer *each = name->declarers; each; each = each->next) {
    const declaration *d = each->declaration;
    bool is_constant = d->flags & (IS_CONST | IS_CONSTEXPR);
    if (d->kind == FUNCTION ? is_for_device(d) : d->kind != VARIABLES || is_constant) return false;
  }
  return name->declarers;
}

/* A kernel's own variable may have the name of such a constant or alias. */
static bool uses_hosts_library(const token_list *list, const declaration *d) {
  for (const token *t = &list->items[d->first]; t < &list->items[d->end]; t++)
    if (!t->word->declarers && is(t, "chrono clock filesystem function list map new rand set "
                                     "string string_view thread time unordered_map vector"))
      return true;
  return false;
}

/* A kernel may read a constant of the host's, unless its value is made when the program starts. */
static bool is_plain_constant(const token_list *list, const declaration *d) {
  if (d->flags & IS_CONSTEXPR) return true;
  for (const token *t = &list->items[d->first]; t < &list->items[d->end]; t++)
    if (*t->word->text == '"' || names_only_hosts(t->word)) return false;
  return (d->flags & (IS_CONST | IS_EXTERN)) == IS_CONST && !uses_hosts_library(list, d);
}

static bool may_keep(const token_list *list, const declaration *d) {
  if (d->kind == FUNCTION) return is_for_device(d);
  if (d->kind != VARIABLES)
    return d->kind == TYPES && (d->type_end || !uses_hosts_library(list, d));
  return is_device_variable(d) || d->flags & IS_SHARED || is_plain_constant(list, d);
}

static bool is_known_namespace(const token_list *list, const declaration *directive) {
  const token *last = &list->items[directive->end - 2];
  for (const declarer *each = last->word->declarers; each; each = each->next)
    if (each->declaration->kind == TYPES) return true; /* an alias */
  return last->word->is_namespace || is(last, "std cuda cub cooperative_groups nvcuda wmma");
}

/* Those that no name leads to. A `for` over a range calls begin and end. */
static bool is_root(const outline *o, const declaration *d) {
  const token_list *list = &o->tokens;
  if (d->kind == PRAGMA) return starts_with(list->items[d->first].word->text, "#pragma pack");
  if (d->kind == USING_NAMESPACE) return is_known_namespace(list, d);
  if (d->kind != FUNCTION) return is_device_variable(d) && !(d->flags & IS_EXTERN);
  if (d->device_name) return !d->header || is_specialization(d);
  if (is(&list->items[d->name], "begin end")) return d->flags & IS_DEVICE && !class_of(o, d);
  return is(&list->items[d->name], "operator") && !class_of(o, d) && is_for_device(d);
}

/* ---- What the kernels reach ---- */

typedef struct {
  token_list *list;
  declaration **pending;
  size_t count, capacity;
} search;

static void keep(search *s, declaration *d) {
  if (d->is_kept) return;
  d->is_kept = true;
  s->pending = grow(s->pending, s->count, &s->capacity, sizeof *s->pending);
  s->pending[s->count++] = d;
}

static void reach(search *s, word *name) {
  if (name->is_reached) return;
  name->is_reached = true;
  for (const declarer *each = name->declarers; each; each = each->next)
    if (may_keep(s->list, each->declaration)) keep(s, each->declaration);
}

static void reach_from_text(search *s, const char *text) {
  token_list parts = read_tokens(scrap_text("%s", text));
  for (size_t at = 1; at < parts.end; at++) {
    const char *name = parts.items[at].word->text, *suffix = strstr(name, OVERLOAD_MARK);
    reach(s, word_for(s->list, name, suffix ? (size_t)(suffix - name) : strlen(name)));
  }
}

/* After a . or a -> stands a member, which comes with its class, or else a type. */
static void reach_from_token(search *s, const token *t) {
  bool is_member = is(t - 1, ". ->");
  for (const declarer *each = t->word->declarers; each && is_member; each = each->next)
    is_member = each->declaration->kind != TYPES;
  if (!is_member) reach(s, t->word);
  if (starts_with(t->word->text, "#pragma unroll")) reach_from_text(s, t->word->text + 1);
}

static void find_reached(outline *o, const kernel_list *kernels) {
  search s = {.list = &o->tokens};
  for (declaration *d = o->declarations; d; d = d->next)
    if (!d->owner && is_root(o, d)) keep(&s, d);
  for (size_t i = 0; i < kernels->instances.count; i++)
    reach_from_text(&s, kernels->instances.words[i]);
  while (s.count) {
    const declaration *d = s.pending[--s.count];
    for (const token *t = &s.list->items[d->first]; t < &s.list->items[d->end]; t++)
      if (!t->instead) reach_from_token(&s, t);
  }
}

/* ---- Edits ---- */

/* A virtual function gives a class a hidden field, and a constructor lets a derived class use its
 * padding. So those leave one of the device's behind, which keeps the host's layout. */
static void drop_hosts_member(token_list *list, const declaration *d) {
  token *name = &list->items[d->name];
  drop(list, d->first, d->end);
  if (d->flags & IS_VIRTUAL && !d->owner->has_bases)
    list->items[d->owner->type_brace].after = " DLGPU_TABLE ";
  else if (d->flags & IS_VIRTUAL)
    name->instead = scrap_text("__device__ virtual void dlgpu_virtual%zu() {}", d->name);
  else if (name->word->is_base && name->word == list->items[d->owner->name].word)
    name->instead = scrap_text("__device__ %s(char (*)[%zu]) {}", name->word->text, d->name);
}

static void check_is_defined(const token *name) {
  for (const declarer *each = name->word->declarers; each; each = each->next)
    if (is_device_variable(each->declaration) && !(each->declaration->flags & IS_EXTERN)) return;
  refuse_at(name, "%s is defined in another file, and dlgpu cc does not link device code (-rdc)",
            name->word->text);
}

/* The runtime finds a variable by a name that a static one lacks, and copies a managed one itself.
 */
static void edit_variable(token_list *list, const declaration *d) {
  if (d->flags & IS_EXTERN && d->name_count) check_is_defined(&list->items[d->names[0]]);
  for (token *t = &list->items[d->first]; t < &list->items[d->end]; t++) {
    if (is(t, "static")) t->instead = "";
    if (is(t, "__managed__")) t->instead = d->flags & IS_DEVICE ? "" : "__device__";
  }
}

/* A new name cannot be declared from outside its namespace. */
static void move_into_namespace(outline *o, const declaration *d) {
  token_list *list = &o->tokens;
  size_t start = start_of_name(o, d);
  if (start == d->name) return;
  list->items[d->first].before = scrap_text("namespace %s { ", excerpt(list, start, d->name - 1));
  list->items[d->end - 1].after = " }";
  drop(list, start, d->name);
}

/* A specialization becomes a plain kernel. We cannot tell which overload a mere declaration is of,
 * and seldom need it. */
static void edit_kernel(outline *o, const declaration *d) {
  token_list *list = &o->tokens;
  if (!d->body && d->namesakes->is_renamed) drop(list, d->first, d->end);
  if (!d->body && d->namesakes->is_renamed) return;
  for (token *t = &list->items[d->first]; t < &list->items[d->name]; t++)
    if (is(t, is_specialization(d) ? "static __global__" : "static"))
      t->instead = " "; /* NVRTC might leave a static one out as unused */
  if (is_specialization(d)) {
    drop(list, d->header, d->header_end);
    drop(list, d->name + 1, d->params);
    list->items[d->header].instead = "__global__ ";
  }
  list->items[d->name].after = d->body ? strstr(d->device_name, OVERLOAD_MARK) : NULL;
  if (list->items[d->name].after) move_into_namespace(o, d);
}

/* As in `struct options { ... } chosen;`. */
static bool has_hosts_variable(const token_list *list, const declaration *d) {
  return d->type_end && d->kind == TYPES && !(d->flags & IS_TYPEDEF) && !is_plain_constant(list, d);
}

static void edit(outline *o, const declaration *d) {
  token_list *list = &o->tokens;
  if (!d->is_kept) {
    drop(list, d->first, d->end);
  } else if (is_device_variable(d)) {
    edit_variable(list, d);
  } else if (d->flags & IS_KERNEL && d->kind == FUNCTION) {
    edit_kernel(o, d);
  } else if (has_hosts_variable(list, d)) {
    drop(list, d->type_end, d->end - 1);
    if (is(&list->items[d->first], "static")) drop(list, d->first, d->first + 1);
  }
}

/* What GCC has and NVRTC lacks. A compound literal `(T){...}` becomes `T{...}`. */
static void respell(token *t) {
  if (is(t, "__builtin_offsetof")) t->instead = "offsetof";
  if (is(t, "__const__") && !is(t - 1, "(")) t->instead = "const";
  bool is_operand =
      is(t - 1, "return = ( , ? : {") && !is(t - 2, "operator") && !is(t - 3, "operator");
  if (is_operand && is(t, "(") && t[1].word->is_name && is(t + 2, ")") && is(t + 3, "{"))
    t[0].instead = t[2].instead = " ";
}

/* The first token of the last statement in a block, if that is an expression; else 0. */
static size_t last_expression(const token_list *list, size_t brace) {
  size_t close = list->items[brace].partner, last = brace + 1;
  bool is_expression = false;
  for (size_t at = last, first = last; at < close; at = step(list, at)) {
    const token *t = &list->items[at];
    last = first;
    is_expression = !is(&list->items[first], "if else for while do switch { ;");
    if (is(t, ";") || is_pragma(t) || (is(t, "{") && !is_expression)) first = step(list, at);
  }
  return is_expression ? last : 0;
}

/* For NVRTC, `({ a; b; })` becomes `([&]() { a; return b; }())`. One that returns is left for it to
 * refuse, as it does any other jump out of a lambda. */
static void respell_statements(token_list *list, size_t brace) {
  token *open = &list->items[brace], *close = &list->items[open->partner];
  if (!is(open, "{") || !is(open - 1, "(") || !is(close + 1, ")")) return;
  bool has_statements = false;
  for (size_t at = brace + 1; at < open->partner; at = step(list, at))
    has_statements |= is(&list->items[at], "; if for while switch");
  for (const token *t = open; t < close && has_statements; t++)
    has_statements = !is(t, "return");
  if (!has_statements) return;
  size_t value = last_expression(list, brace);
  open[-1].after = " DLGPU_FOR_NVRTC([&]()) ";
  if (value) list->items[value].before = " DLGPU_FOR_NVRTC(return) ";
  close->after = " DLGPU_FOR_NVRTC(()) ";
}

/* ---- The text ---- */

static bool is_dropped(const token *t) {
  return t->instead && !*t->instead;
}

static bool mentions(const token_list *list, const kernel_list *kernels, const char *part) {
  for (size_t i = 0; i < kernels->instances.count; i++)
    if (strstr(kernels->instances.words[i], part)) return true;
  for (const token *t = list->items; t < list->items + list->end; t++)
    if (!is_dropped(t) && t->word->is_name && strstr(t->word->text, part)) return true;
  return false;
}

static bool was_included(const token_list *list, const char *header) {
  const char *end = scrap_text("/%s\"", header);
  for (size_t i = 0; i < list->system_files.count; i++)
    if (ends_with(list->system_files.words[i], end)) return true;
  return false;
}

static void write_gap(FILE *out, const token *previous, const token *t) {
  enum { MOST_EMPTY_LINES = 8 };
  size_t lines = t->line - previous->line;
  if (t->file != previous->file || lines > MOST_EMPTY_LINES ||
      (!lines && (is_pragma(t) || is_pragma(previous))))
    fprintf(out, "\n#line %zu %s\n", t->line, t->file);
  else if (lines)
    fprintf(out, "%.*s", (int)lines, "\n\n\n\n\n\n\n\n");
  else if (t->start != previous->start + previous->length)
    fputc(' ', out);
}

static char *print(const token_list *list, const kernel_list *kernels) {
  writing w;
  FILE *out = start_writing(&w);
  fputs(PRELUDE, out);
  for (size_t i = 0; i < sizeof HEADERS / sizeof *HEADERS; i++)
    if (was_included(list, HEADERS[i].included) && mentions(list, kernels, HEADERS[i].part))
      fprintf(out, "#include <%s>\n", HEADERS[i].header);
  const token *previous = list->items;
  for (const token *t = list->items + 1; t < list->items + list->end; t++) {
    if (is_dropped(t)) continue;
    write_gap(out, previous, t);
    write_token(out, t);
    previous = t;
  }
  fputc('\n', out);
  return finish_writing(&w);
}

char *device_side(outline *o, const kernel_list *kernels) {
  token_list *list = &o->tokens;
  for (const declaration *d = o->declarations; d; d = d->next)
    if (d->owner && d->kind == FUNCTION && !is_for_device(d)) drop_hosts_member(list, d);
  find_reached(o, kernels);
  for (const declaration *d = o->declarations; d; d = d->next)
    if (!d->owner) edit(o, d);
  /* What such a namespace holds must have a name by which the runtime can ask for it. */
  for (size_t i = 0; i < o->unnamed_count; i++) {
    size_t brace = o->unnamed[i] + 1, close = list->items[brace].partner;
    drop(list, brace - 1, brace + 1);
    drop(list, close, close + 1);
  }
  keep_hosts_layouts(list);
  for (size_t at = 3; at + 3 < list->end; at++) {
    if (!list->items[at].instead) respell(&list->items[at]);
    if (!list->items[at].instead) respell_statements(list, at);
  }
  return print(list, kernels);
}
