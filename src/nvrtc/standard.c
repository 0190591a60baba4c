/* Giving NVRTC the standard headers, which it lacks, and what nvcc defines before every file. */
#include "base/os.h"
#include "headers/headers.h"
#include "nvrtc/internal.h"

#include <stdio.h>
#include <string.h>

static bool is_in_folder(dlg_arena *arena, const char *option, const char *name, bool *failed) {
  static const char *const PREFIXES[] = {"-I", "--include-path="};
  for (size_t i = 0; i < DLG_COUNT(PREFIXES); i++) {
    if (!dlg_starts_with(option, PREFIXES[i])) continue;
    const char *path = dlg_arena_format(arena, "%s/%s", option + strlen(PREFIXES[i]), name);
    dlg_file_facts facts;
    *failed |= !path;
    return path && dlg_file_examine(path, &facts) && facts.is_regular && !dlg_is_hosts(path);
  }
  return false;
}

typedef struct offer {
  const dlg_nvrtc *nvrtc;
  const dlg_job *job;
  dlg_arena *arena;
  dlg_nvrtc_headers *list;
  bool failed;
} offer;

static void add(offer *o, const char *name, const char *text) {
  dlg_nvrtc_headers *list = o->list;
  const char **names = dlg_arena_grow(o->arena, list->names, list->count, sizeof *names);
  const char **texts = dlg_arena_grow(o->arena, list->texts, list->count, sizeof *texts);
  o->failed |= !names || !texts || !name || !text;
  if (o->failed) return;
  names[list->count] = name;
  texts[list->count] = text;
  *list = (dlg_nvrtc_headers){names, texts, list->count + 1};
}

/* NVRTC prefers a header in memory to one in a folder, so ours must not be offered then. */
static bool is_elsewhere(offer *o, const dlg_header *header, const char *name) {
  for (size_t i = 0; i < o->job->header_count; i++)
    if (!strcmp(o->job->headers[i].name, name)) return true;
  bool is_there = false;
  bool is_readable = !dlg_starts_with(header->names, "dlgpu-toolkit-host ");
  for (const char *const *option = o->job->options; *option; option++) {
    is_there |= is_in_folder(o->arena, *option, name, &o->failed);
    is_readable |= dlg_is_listed(*option + strspn(*option, "-"),
                                 "default-device device-as-default-execution-space");
  }
  return is_there || (o->nvrtc->include_options[0] && dlg_is_toolkits(header) && is_readable);
}

static void add_header(offer *o, const dlg_header *header) {
  const char *own = dlg_arena_copy(o->arena, header->names, strcspn(header->names, " \n"));
  add(o, own, dlg_arena_copy(o->arena, header->text, header->length));
  if (o->failed) return;
  const char *text = dlg_arena_format(o->arena, "#include <dlgpu-start>\n#include <%s>\n", own);
  for (const char *at = header->names + strlen(own) + 1; at < header->text;) {
    size_t length = strcspn(at, " \n");
    const char *name = dlg_arena_copy(o->arena, at, length);
    if (!name || !is_elsewhere(o, header, name)) add(o, name, text);
    at += length + 1;
  }
}

dlgpu_status dlg_nvrtc_list_headers(dlg_arena *arena, const dlg_nvrtc *nvrtc, const dlg_job *job,
                                    dlg_nvrtc_headers *out) {
  offer o = {nvrtc, job, arena, out, false};
  *out = (dlg_nvrtc_headers){0};
  for (size_t i = 0; i < job->header_count; i++)
    add(&o, job->headers[i].name, job->headers[i].text);
  for (dlg_header header = {0}; !job->is_translated && dlg_next_header(&header);)
    add_header(&o, &header);
  return o.failed ? dlg_no_memory() : DLGPU_OK;
}

/* Appends the words of every #if and #elif, and of their kin, with a space on both sides of each.
 */
static void add_tested_words(dlg_text *words, const char *text) {
  for (const char *at = strchr(text, '#'); at; at = strchr(at, '#')) {
    at += 1 + strspn(at + 1, " \t");
    if (!dlg_starts_with(at, "if") && !dlg_starts_with(at, "elif")) continue;
    for (; *at && (*at != '\n' || at[-1] == '\\'); at++)
      dlg_text_append(words, dlg_is_word_char(*at) ? at : " ", 1);
    dlg_text_add(words, " ");
  }
}

static void define_tested(dlg_text *out, const dlg_header *header, const char *words) {
  for (dlg_header_macro macro = {0}; dlg_next_header_macro(header, &macro);) {
    char word[64];
    (void)snprintf(word, sizeof word, " %.*s ", (int)macro.name_length, macro.name);
    if (strstr(words, word))
      dlg_text_format(out, "#ifndef%s\n#define%s%.*s\n#endif\n", word, word,
                      (int)macro.value_length, macro.value);
  }
}

const char *dlg_nvrtc_preamble(dlg_arena *arena, const dlg_job *job, bool has_implicit) {
  if (job->is_translated) return "";
  dlg_text words = {0}, out = {0};
  add_tested_words(&words, job->text);
  for (size_t i = 0; i < job->header_count; i++)
    add_tested_words(&words, job->headers[i].text);
  dlg_text_add(&out, "#include <dlgpu-predefined>\n");
  if (has_implicit) dlg_text_add(&out, "#include <dlgpu-start>\n#include <dlgpu-implicit>\n");
  dlg_header header;
  for (const char *const *name = dlg_implicit_headers; *name; name++)
    if (dlg_find_header(*name, &header)) define_tested(&out, &header, dlg_text_get(&words));
  out.failed |= words.failed;
  dlg_text_release(&words);
  return dlg_text_finish(&out, arena);
}
