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

static void add_instance(kernel_list *out, const outline *host, const declaration *kernel,
                         const char *key, const char *arguments) {
  const token *own = &host->tokens.items[kernel->device_name ? kernel->name : kernel->names[0]];
  const char *stem = kernel->device_name ? kernel->device_name
                                         : scrap_text("&%s%s", kernel->scope, own->word->text);
  const char *name = without_unnamed(
      scrap_text("%s%.*s", stem, (int)(strrchr(key, '>') + 1 - arguments), arguments));
  if (strstr(name, "<lambda") || strstr(name, "(lambda"))
    refuse_at(own,
              "dlgpu cc cannot give a lambda of the host's code to the kernel %s; pass a struct "
              "with an operator()",
              stem);
  add_word(&out->keys, key);
  if (kernel->device_name) add_word(&out->names, name);
  add_word(&out->instances, name);
}

static int compare_keys(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static word_list find_keys(const char *object, size_t size) {
  word_list keys = {0};
  const char *end = object + size;
  for (const char *at = object;
       (at = memmem(at, (size_t)(end - at), DLGPU_CC_KEY_MARK, strlen(DLGPU_CC_KEY_MARK))); at++)
    if (ends_with(at, ">]")) add_word(&keys, at);
  if (keys.count) qsort((void *)keys.words, keys.count, sizeof *keys.words, compare_keys);
  return keys;
}

kernel_list list_kernels(const outline *host, const char *unit, const char *object, size_t size) {
  kernel_list found = {0};
  const declaration **by_index = NULL;
  size_t count = 0, capacity = 0;
  for (const declaration *d = host->declarations; d; d = d->next) {
    if (!has_stub(host, d)) continue;
    by_index = (const declaration **)grow((void *)by_index, count, &capacity, sizeof(void *));
    by_index[count++] = d;
    if (!d->header || is_specialization(d)) add_word(&found.names, d->device_name);
  }
  word_list keys = find_keys(object, size);
  const char *stem = scrap_text("%s" TAG_MARK, unit);
  for (size_t i = 0; i < keys.count; i++) {
    char *arguments;
    const char *key = keys.words[i], *tag = strstr(key, stem);
    if (!tag || (i && strcmp(key, keys.words[i - 1]) == 0)) continue;
    size_t index = strtoul(tag + strlen(stem), &arguments, 10);
    if (index < count) add_instance(&found, host, by_index[index], key, arguments);
  }
  return found;
}
