#include "nvrtc/internal.h"

#include <stdlib.h>
#include <string.h>

/* In probe.cuh each parameter becomes one number: 16 times its size (for a pointer, the alignment
 * of what it points to) plus its dlgpu_param_kind. They come back in the lowered name as "Lj68E".
 */
_Static_assert(DLGPU_PARAM_POINTER == 1 && DLGPU_PARAM_INT == 3 && DLGPU_PARAM_UINT == 4 &&
                   DLGPU_PARAM_FLOAT == 5 && DLGPU_PARAM_BOOL == 6 && DLGPU_PARAM_BYTES == 7,
               "the probe spells out these numbers");

/* From bit 24 on, a pointer has the place of its element in this list, counted from the end. */
enum { POINTEE_SHIFT = 24 };
static const char *const POINTERS[] = {
    "float*",         "double*",         "int*",       "unsigned int*",
    "long*",          "unsigned long*",  "long long*", "unsigned long long*",
    "short*",         "unsigned short*", "char*",      "signed char*",
    "unsigned char*", "bool*",           "__half*",    "__half2*",
    "__nv_bfloat16*", "__nv_bfloat162*", "float2*",    "float3*",
    "float4*",        "double2*",        "int2*",      "int3*",
    "int4*",          "uint2*",          "uint3*",     "uint4*",
    "uchar4*"};

char *dlg_probe_expression(dlg_arena *arena, const char *kernel) {
  return dlg_arena_format(arena,
                          "dlgpu_probe::Dlg_ask<dlgpu_probe::Dlg_Of<decltype(&%s)>::Dlg_type>",
                          kernel + (*kernel == '&'));
}

dlgpu_status dlg_probes_add(dlg_arena *arena, dlg_probes *probes, const char *kernel) {
  const char **kernels = dlg_arena_grow(arena, probes->kernels, probes->count, sizeof *kernels);
  if (!kernels || !kernel) return dlg_no_memory();
  kernels[probes->count++] = kernel;
  probes->kernels = kernels;
  return DLGPU_OK;
}

enum { FURTHEST = 400 }; /* that a declaration reaches, on either side of __global__ */

/* Whether the declaration around `at` opens a template, or sits in a directive or a comment. */
static bool is_not_plain(const char *text, const char *at) {

  bool on_its_line = true;
  for (const char *c = at; c > text && at - c < FURTHEST && !strchr(";{}", c[-1]); c--) {
    on_its_line &= c[-1] != '\n';
    if (dlg_starts_with(c - 1, "template") || (on_its_line && strchr("#/*", c[-1]))) return true;
  }
  return false;
}

dlgpu_status dlg_probes_guess(dlg_arena *arena, dlg_probes *probes, const char *text) {
  for (const char *at = strstr(text, "__global__"); at; at = strstr(at + 1, "__global__")) {
    if (is_not_plain(text, at)) continue;
    /* The name is the first word before a parenthesis that is not an attribute's. */
    for (const char *word = at + dlg_word_length(at);
         *word && !strchr(";{", *word) && word - at < FURTHEST; word += *word != '\0') {
      const char *end = word + dlg_word_length(word);
      if (end > word && end[strspn(end, " \t\n")] == '(' && !dlg_starts_with(word, "__")) {
        DLG_TRY(dlg_probes_add(arena, probes, dlg_arena_copy(arena, word, (size_t)(end - word))));
        break;
      }
      word = end;
    }
  }
  return DLGPU_OK;
}

static void describe_pointer(size_t code, dlgpu_param *param) {
  size_t place = code >> POINTEE_SHIFT;
  param->alignment = (code - (place << POINTEE_SHIFT)) / 16;
  if (!place || place > DLG_COUNT(POINTERS)) return;
  const char *name = POINTERS[DLG_COUNT(POINTERS) - place];
  /* On Windows a long is an int. */
  if (param->alignment == 4 && strstr(name, "long")) name = *name == 'u' ? "unsigned int*" : "int*";
  param->type_name = name;
}

void dlg_probe_apply(const char *lowered, dlg_signature *signature) {
  size_t count = 0;
  for (const char *at = strstr(lowered, "Lj"); at; at = strstr(at + 1, "Lj"))
    count++;
  if (count != signature->param_count) return;
  dlgpu_param *param = signature->params;
  for (const char *at = strstr(lowered, "Lj"); at; at = strstr(at + 1, "Lj"), param++) {
    size_t code = strtoul(at + 2, NULL, 10);
    param->kind = (dlgpu_param_kind)(code % 16);
    if (param->kind == DLGPU_PARAM_POINTER) describe_pointer(code, param);
  }
}
