/* Reading from the host's object which kernels it may launch. A stub of a template holds a string
 * such as "DlgpuKernel = TAG<float, 4>]", from __PRETTY_FUNCTION__. */
#include "sides.h"
#include "texts.h"

#include <dlgpu_cc/unit.h>
#include <stdlib.h>
#include <string.h>

/* The device's source has no unnamed namespaces. */
static const char *without_unnamed(const char *text) {
  static const char *const SPELLINGS[] = {
      "{anonymous}::", "<unnamed>::", "(anonymous namespace)::"};
  char *kept = scrap(strlen(text) + 1), *end = kept;
  while (*text) {
    size_t skipped = 0;
    for (size_t i = 0; i < sizeof SPELLINGS / sizeof *SPELLINGS; i++)
      if (starts_with(text, SPELLINGS[i])) skipped = strlen(SPELLINGS[i]);
    if (!skipped) *end++ = *text++;
    text += skipped;
  }
  return kept;
}

static bool has(const word_list *list, const char *text) {
  for (size_t i = 0; i < list->count; i++)
    if (strcmp(list->words[i], text) == 0) return true;
  return false;
}

static void add_instance(kernel_list *out, const outline *host, const declaration *kernel,
                         const char *key, const char *arguments) {
  const char *name = without_unnamed(scrap_text(
      "%s%.*s", kernel->device_name, (int)(strrchr(key, '>') + 1 - arguments), arguments));
  if (strstr(name, "<lambda") || strstr(name, "(lambda"))
    refuse_at(&host->tokens.items[kernel->name],
              "dlgpu cc cannot give a lambda of the host's code to the kernel %s; pass a struct "
              "with an operator()",
              kernel->device_name);
  add_word(&out->keys, key);
  if (!has(&out->instances, name)) add_word(&out->names, name);
  add_word(&out->instances, name);
}

static word_list find_keys(const char *object, size_t size) {
  word_list keys = {0};
  const char *end = object + size;
  for (const char *at = object;
       (at = memmem(at, (size_t)(end - at), DLGPU_CC_KEY_MARK, strlen(DLGPU_CC_KEY_MARK))); at++)
    if (ends_with(at, ">]") && !has(&keys, at)) add_word(&keys, at);
  return keys;
}

kernel_list list_kernels(const outline *host, const char *unit, const char *object, size_t size) {
  kernel_list found = {0};
  word_list keys = find_keys(object, size);
  size_t index = 0;
  for (const declaration *d = host->declarations; d; d = d->next) {
    if (!d->device_name) continue;
    const char *opening = scrap_text("%s<", tag_of(unit, index++));
    if (!d->header || is_specialization(d)) add_word(&found.names, d->device_name);
    if (is_specialization(d)) {
      add_word(&found.keys, d->device_name);
      add_word(&found.instances, d->device_name);
    }
    for (size_t i = 0; i < keys.count; i++) {
      const char *tag = strstr(keys.words[i], opening);
      if (tag) add_instance(&found, host, d, keys.words[i], tag + strlen(opening) - 1);
    }
  }
  return found;
}
