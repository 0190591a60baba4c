/* What a program finds without files: the library, the standard headers, and their macros that
 * nvcc defines unasked. A header in angle brackets that is nowhere is passed over; doubts.c sees
 * to it that no kernel then depends on it. */
#include "lang/cuda/parser.h"

#include "headers/headers.h"
#include "lang/library/sections.h"
#include "lang/pp/constant.h"

extern const char dlg_cuda_predefined[], dlg_cuda_library[], dlg_cuda_extras[];

/* ---- The library ---- */

static const char *standard_of(const char *const *options) {
  static const char standards[][2][7] = {
      {"c++03", "199711"}, {"c++11", "201103"}, {"c++14", "201402"}, {"c++20", "202002"}};
  const char *value = "201703";
  for (; options && *options; options++)
    for (size_t i = 0; i < DLG_COUNT(standards); i++)
      if (dlg_starts_with(*options + strspn(*options, "-"), "std") &&
          strstr(*options, standards[i][0]))
        value = standards[i][1];
  return value;
}

static bool turns_assertions_off(const char *const *options) {
  bool is_off = false;
  for (; options && *options; options++)
    if (dlg_is_listed(*options, "-DNDEBUG -UNDEBUG") || dlg_starts_with(*options, "-DNDEBUG="))
      is_off = (*options)[1] == 'D';
  return is_off;
}

/* Appends each header whose first name starts with `prefix`, and not with `except`. */
static void add_headers(dlg_text *out, const char *prefix, const char *except) {
  for (dlg_header header = {0}; dlg_next_header(&header);)
    if (dlg_starts_with(header.names, prefix) && !(except && dlg_starts_with(header.names, except)))
      dlg_text_append(out, header.text, header.length);
}

const char *dlg_cu_library_text(ir_compiler *c, const char *const *options) {
  dlg_text text = {0};
  dlg_text_format(&text, "#define __cplusplus %sL\n", standard_of(options));
  dlg_text_add(&text, dlg_cuda_predefined);
  if (turns_assertions_off(options)) dlg_text_add(&text, "#define NDEBUG\n");
  add_headers(&text, "dlgpu-predefined", NULL);
  add_headers(&text, "dlgpu-declare-", "dlgpu-declare-std-");
  add_headers(&text, "dlgpu-limits", NULL);
  add_headers(&text, "dlgpu-assert", NULL);
  dlg_text_add(&text, dlg_cuda_library);
  const char *whole = dlg_lang_keep(&c->unit, &text);
  dlg_ir_check(c);
  return whole;
}

/* ---- What is declared only if it is named ---- */

/* A program for NVRTC may declare these names itself, so they are no macros until their header is
 * included. Conditions take them for defined, and a name that is used becomes a constant. */
static void assume_macros_of(ir_compiler *c, const char *name) {
  dlg_header header;
  if (!dlg_find_header(name, &header)) return;
  for (dlg_header_macro macro = {0}; dlg_next_header_macro(&header, &macro);) {
    dlg_spelling *spelling = dlg_intern(&c->unit, macro.name, macro.name_length);
    dlg_ir_check(c);
    bool is_negative = dlg_starts_with(macro.value, "(-");
    uint64_t value = 0;
    const char *rest = dlg_read_integer(macro.value + (is_negative ? 2 : 0), &value);
    value += rest && dlg_starts_with(rest, " - 1)");
    spelling->is_assumed = true;
    spelling->assumed_as = (int64_t)(is_negative ? 0 - value : value);
  }
}

void dlg_cu_assume_implicit_macros(ir_compiler *c) {
  for (const char *const *name = dlg_implicit_headers; *name; name++)
    assume_macros_of(c, *name);
}

static void declare_used_macros(ir_compiler *c, const char *name, dlg_text *out) {
  dlg_header header;
  if (strcmp(name, "dlgpu-limits") == 0 || !dlg_find_header(name, &header)) return;
  for (dlg_header_macro macro = {0}; dlg_next_header_macro(&header, &macro);)
    if (dlg_intern(&c->unit, macro.name, macro.name_length)->built_in)
      dlg_text_format(out, "const auto %.*s = %.*s;\n", (int)macro.name_length, macro.name,
                      (int)macro.value_length, macro.value);
}

/* What a program cannot use without a name that holds one of these, such as __float2half. */
enum { HALF = 1, BFLOAT = 2, FP8 = 4, CURAND = 8, COMPLEX = 16, PACKED = 32, DIRECTED = 64 };

static unsigned families_of(const char *word) {
  static const struct {
    const char *part;
    unsigned family;
  } PARTS[] = {{"half", HALF},     {"bfloat16", BFLOAT}, {"fp8", FP8},
               {"curand", CURAND}, {"cuC", COMPLEX},     {"Complex", COMPLEX}};
  unsigned families = 0;
  for (size_t i = 0; i < DLG_COUNT(PARTS); i++)
    if (strstr(word, PARTS[i].part)) families |= PARTS[i].family;
  if (!dlg_starts_with(word, "__")) return families;
  if (word[2] == 'v') families |= PACKED;
  /* A 2 is the mark of a conversion, which the library always has. */
  if (dlg_is_listed(strrchr(word, '_'), "_rz _ru _rd") && !strchr(word, '2')) families |= DIRECTED;
  return families;
}

#define TEXTURES "tex1Dfetch tex1D tex2D tex3D"
#define SURFACES "surf1Dread surf2Dread surf3Dread surf1Dwrite surf2Dwrite surf3Dwrite"

/* Each section is read for a program that uses one of its families, or one of its names. It comes
 * after those that it needs. */
static const struct {
  const char *section;
  unsigned families;
  const char *names;
} EXTRAS[] = {
    {"short_atomics", HALF | BFLOAT | FP8, "atomicCAS atomicCAS_block atomicCAS_system"},
    {"small_floats", HALF | BFLOAT | FP8, ""},
    {"half", HALF | FP8, ""},
    {"bfloat16", BFLOAT | FP8, ""},
    {"fp8", FP8, ""},
    {"curand", CURAND, ""},
    {"complex", COMPLEX, ""},
    {"packed", PACKED, ""},
    {"directed", DIRECTED, ""},
    {"dot_products", 0, "__dp4a __dp2a_lo __dp2a_hi"},
    {"seldom_used", 0,
     "__fns __nv_bswap16 __nv_bswap32 __nv_bswap64 __isnanf __isinff __finitef __signbitf __tanhf "
     "fdivide scalbln scalblnf __uni_sync __match_all_sync"},
    {"norms", 0, "norm normf rnorm rnormf"},
    {"error_functions", 0,
     "erfcx erfcxf erfinv erfinvf erfcinv erfcinvf normcdf normcdff normcdfinv normcdfinvf"},
    {"bessel", 0,
     "j0 j0f j1 j1f jn jnf y0 y0f y1 y1f yn ynf cyl_bessel_i0 cyl_bessel_i0f cyl_bessel_i1 "
     "cyl_bessel_i1f"},
    {"groups", 0, "coalesced_group coalesced_threads inclusive_scan exclusive_scan"},
    {"ptx", 0, "asm __asm __asm__"},
    {"extents", 0, "cudaPitchedPtr cudaExtent cudaPos"},
    {"texture_basics", 0,
     "cudaTextureObject_t cudaSurfaceObject_t CUtexObject CUsurfObject " TEXTURES " " SURFACES},
    {"textures", 0, TEXTURES},
    {"surfaces", 0, SURFACES},
    {"places", 0, "std"},
    {"cub", 0, "cub"},
    {"cub_sort", 0, "BlockRadixSort"}};

static bool uses_any(ir_compiler *c, const char *names) {
  for (size_t length; (length = strcspn(names, " ")); names += length + (names[length] == ' '))
    if (dlg_intern(&c->unit, names, length)->built_in) return true;
  return false;
}

static void add_extra(dlg_text *out, const char *name) {
  dlg_section section = dlg_section_named(dlg_cuda_extras, name);
  dlg_text_append(out, section.text, section.length);
  dlg_text_add(out, "\n");
}

static void add_standard_library(ir_compiler *c, dlg_text *out) {
  dlg_text_add(out, "#define __DLGPU_TRANSLATOR\n#define __LP64__\n");
  add_headers(out, "dlgpu-predefined", NULL);
  add_headers(out, "dlgpu-declare-std-", "dlgpu-declare-std-tuples-");
  if (uses_any(c, "pair make_pair array tuple make_tuple tie tuple_size tuple_element"))
    add_headers(out, "dlgpu-declare-std-tuples-pair", NULL);
  if (uses_any(c, "array")) add_headers(out, "dlgpu-declare-std-tuples-array", NULL);
  if (uses_any(c, "tuple make_tuple tie")) add_headers(out, "dlgpu-declare-std-tuples-tuple", NULL);
}

static const char *used_declarations(ir_compiler *c, size_t user_start) {
  dlg_tokens *tokens = &c->source->program.tokens;
  unsigned families = 0;
  for (size_t i = user_start; i < tokens->count; i++) {
    dlg_spelling *word = tokens->items[i].symbol;
    if (!word->built_in && tokens->items[i].kind == DLG_TOKEN_NAME)
      families |= families_of(word->text);
    word->built_in = c;
  }
  /* Without their headers these names are the program's own, and ours must not compete. */
  if (!uses_any(c, "curand_kernel.h")) families &= ~(unsigned)CURAND;
  if (!uses_any(c, "cuComplex.h cublas.h cublas_v2.h cufft.h cusparse.h"))
    families &= ~(unsigned)COMPLEX;
  dlg_text text = {0};
  for (size_t i = 0; i < DLG_COUNT(EXTRAS); i++)
    if (families & EXTRAS[i].families || uses_any(c, EXTRAS[i].names))
      add_extra(&text, EXTRAS[i].section);
  if (c->is_for_host && uses_any(c, "clock clock64")) add_extra(&text, "clocks");
  if (c->is_for_host && uses_any(c, "malloc free")) add_extra(&text, "heap");
  if (uses_any(c, "std")) add_standard_library(c, &text);
  for (const char *const *name = dlg_implicit_headers; *name; name++)
    declare_used_macros(c, *name, &text);
  declare_used_macros(c, "float.h", &text);
  declare_used_macros(c, "math_constants.h", &text);
  return dlg_lang_keep(&c->unit, &text);
}

/* The program has been preprocessed, and its macros must not reach into our text. */
static void forget_macros(dlg_lang_unit *unit) {
  for (size_t i = 0; i < unit->bucket_count; i++)
    for (dlg_spelling *each = unit->buckets[i]; each; each = each->next)
      each->macro = NULL;
}

static dlg_tokens preprocess_anew(ir_compiler *c, const char *text) {
  dlg_preprocessed out = {0};
  if (!*text) return out.tokens;
  forget_macros(&c->unit);
  dlg_lang_input nothing = {.file = {"", "", "\n", 1}};
  dlg_preprocess(&c->unit, &(dlg_pp_setup){.input = &nothing, .predefined = text}, &out);
  out.tokens.count -= out.tokens.count > 0;
  return out.tokens;
}

size_t dlg_cu_declare_used(ir_compiler *c, size_t user_start) {
  dlg_tokens *tokens = &c->source->program.tokens;
  dlg_tokens added = preprocess_anew(c, used_declarations(c, user_start));
  size_t rest = tokens->count - user_start;
  for (size_t i = 0; i < added.count; i++)
    dlg_tokens_add(&c->unit, tokens, added.items[i]);
  size_t count = added.count;
  if (count && c->unit.status == DLGPU_OK) {
    dlg_token *place = tokens->items + user_start;
    memmove(place + count, place, rest * sizeof *place);
    memcpy(place, added.items, count * sizeof *place);
  }
  dlg_tokens_release(&c->unit, &added);
  dlg_ir_check(c);
  for (size_t i = 0; i < c->source->program.directive_count; i++)
    if (c->source->program.directives[i].before >= user_start)
      c->source->program.directives[i].before += count;
  return count;
}

/* ---- Finding a header ---- */

/* The library has what it can of these. The toolkit's own files are more than we can read, so they
 * are not looked for; but a program may have a "cuda.h", or a folder "cuda", of its own. */
static bool is_of_toolkit(const char *name, bool angled) {
  static const char names[] =
      "cuda_fp16.h cuda_bf16.h cuda_fp8.h mma.h cuComplex.h cooperative_groups.h "
      "cuda_profiler_api.h cuda_gl_interop.h cuda_pipeline.h curand.h curand_kernel.h cublas.h "
      "cublas_v2.h cufft.h cusparse.h nvrtc.h cooperative_groups/* cuda/* cub/* thrust/*";
  if (!angled && dlg_cu_matches(name, "cuda.h cuda/*")) return false;
  dlg_header header;
  return dlg_cu_matches(name, names) ||
         (dlg_find_header(name, &header) && dlg_is_toolkits(&header));
}

/* Its text is empty if the library has read it. */
static bool find_standard(ir_compiler *c, const char *name, dlg_source_file *out) {
  dlg_header header;
  if (dlg_starts_with(name, "cuda/std/")) name += strlen("cuda/std/");
  if (!dlg_find_header(name, &header)) return false;
  size_t length = dlg_starts_with(header.names, "dlgpu-declare-") ? 0 : header.length;
  const char *identity = dlg_intern(&c->unit, header.names, strcspn(header.names, " \n"))->text;
  *out = (dlg_source_file){name, identity, dlg_intern(&c->unit, header.text, length)->text, length};
  return true;
}

dlgpu_status dlg_cu_include(void *user, const dlg_source_file *from, const char *name, bool angled,
                            dlg_source_file *out) {
  static const char passed_over[] = "#undef " CU_PASSED_OVER "\n";
  const cu_includer *self = user;
  const dlg_lang_input *input = self->input;
  bool is_ours = dlg_starts_with(from->identity, "dlgpu-") && dlg_starts_with(name, "dlgpu-");
  if (input->include && !is_ours && !is_of_toolkit(name, angled)) {
    dlgpu_status status = input->include(input->user, from, name, angled, out);
    if (status != DLGPU_OK || out->text) return status;
  }
  if (find_standard(self->c, name, out)) return DLGPU_OK;
  if (!angled && !is_of_toolkit(name, true) && !dlg_cu_is_systems(name)) return DLGPU_OK;
  /* A header counts among the names that the program uses. */
  dlg_spelling_of(&self->c->unit, name)->built_in = self->c;
  /* To __has_include, a header without an identity is not there. */
  bool is_in_library = dlg_is_listed(
      name, "cuda_fp16.h cuda_bf16.h cuda_fp8.h cuComplex.h curand_kernel.h cooperative_groups.h");
  *out = (dlg_source_file){name, is_in_library ? name : "", passed_over, strlen(passed_over)};
  return DLGPU_OK;
}
