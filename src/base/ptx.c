/* Reading kernel signatures from PTX:
 *
 *     .visible .entry _Z5saxpyifPf(.param .u32 a, .param .f32 b, .param .align 8 .b8 c[24]) */
#include "base/ptx.h"

#include "base/error.h"
#include "base/ptx_tokens.h"

#include <stdlib.h>
#include <string.h>

const char *dlg_source_name(dlg_arena *arena, const char *symbol) {
  if (dlg_starts_with(symbol, DLG_TRANSLATED_PREFIX)) return symbol + strlen(DLG_TRANSLATED_PREFIX);
  if (!dlg_starts_with(symbol, "_Z")) return symbol;
  bool is_nested = symbol[2] == 'N';
  const char *at = symbol + 2 + is_nested;
  dlg_text name = {0};
  do {
    char *part;
    size_t length = strtoul(at + (*at == 'L'), &part, 10);
    if (!length || strnlen(part, length) < length) break;
    if (!dlg_starts_with(part, "_GLOBAL__N") && !dlg_starts_with(part, "_INTERNAL_"))
      dlg_text_format(&name, "%s%.*s", name.length ? "::" : "", (int)length, part);
    at = part + length;
  } while (is_nested);
  const char *found = dlg_text_finish(&name, arena);
  return found && (!*found || *at == 'I') ? symbol : found;
}

/* Reads from after ".param" through the comma or parenthesis that ends it, which it returns. */
static token read_param(const char **at, dlgpu_param *param) {
  *param = (dlgpu_param){.name = "", .type_name = ""};
  for (;;) {
    token word = next_token(at);
    if (!word.length || is(word, ",") || is(word, ")")) return word;
    size_t bits = word.length > 2 && word.text[0] == '.' && strchr("usbf", word.text[1])
                      ? strtoul(word.text + 2, NULL, 10)
                      : 0;
    if (bits) param->size = bits / 8;
    if (bits >= 32 && word.text[1] == 'f') param->kind = DLGPU_PARAM_FLOAT;
    if (is(word, "[")) {
      param->size *= strtoul(*at, NULL, 10);
      param->kind = DLGPU_PARAM_BYTES;
    }
  }
}

static dlgpu_status read_entry(const char **at, dlg_compiled *compiled) {
  dlg_arena *arena = &compiled->arena;
  token name = next_token(at);
  dlg_signature signature = {.entry = dlg_arena_copy(arena, name.text, name.length)};
  if (!signature.entry || !(signature.name = dlg_source_name(arena, signature.entry)))
    return dlg_no_memory();

  bool more = *skip_blanks(*at) == '(' && next_token(at).length;
  while (more && is(next_token(at), ".param")) {
    signature.params =
        dlg_arena_grow(arena, signature.params, signature.param_count, sizeof *signature.params);
    if (!signature.params) return dlg_no_memory();
    more = is(read_param(at, &signature.params[signature.param_count++]), ",");
  }
  /* Past the parameters and directives, a prototype has a semicolon in place of a body. */
  const char *ahead = *at;
  token word = next_token(&ahead);
  while (word.length && !is(word, "{") && !is(word, ";") && !is(word, ".entry"))
    word = next_token(&ahead);
  if (!is(word, "{")) return DLGPU_OK;
  compiled->kernels =
      dlg_arena_grow(arena, compiled->kernels, compiled->kernel_count, sizeof signature);
  if (!compiled->kernels) return dlg_no_memory();
  compiled->kernels[compiled->kernel_count++] = signature;
  return DLGPU_OK;
}

dlgpu_status dlg_ptx_read_signatures(const char *ptx, dlg_compiled *compiled) {
  const char *at = ptx;
  if (!is(next_token(&at), ".version"))
    return dlg_invalid("the data is not a bundle, PTX, a cubin or a fatbin");
  long depth = 0;
  bool has_code = false, is_between_items = false;
  for (token word = next_token(&at); word.length; word = next_token(&at)) {
    if (is(word, ".entry")) DLG_TRY(read_entry(&at, compiled));
    depth += is(word, "{") - is(word, "}");
    if (is(word, "}") || is(word, ";")) has_code = is_between_items = true;
    if (is(word, ".entry") || is(word, ".func") || is(word, ".visible")) is_between_items = false;
  }
  return depth == 0 && has_code && is_between_items ? DLGPU_OK
                                                    : dlg_invalid("the PTX is cut short");
}
