/* Where NVIDIA's libraries are installed on Linux. */
#include "base/error.h"
#include "base/loader.h"

#include <string.h>

typedef struct search {
  dlg_arena *arena;
  const char *stem;
  const char *const *versions;
  dlg_paths *found;
  bool failed;
} search;

static void add(const char *path, void *user) {
  search *s = user;
  char *copy = path ? dlg_arena_string(s->arena, path) : NULL;
  const char **items = dlg_arena_grow(s->arena, s->found->items, s->found->count, sizeof *items);
  s->failed |= !copy || !items;
  if (s->failed) return;
  items[s->found->count++] = copy;
  s->found->items = items;
}

static void add_folder(const char *folder, void *user) {
  search *s = user;
  for (const char *const *version = s->versions; *version; version++) {
    char *path = dlg_arena_format(s->arena, "%s/lib%s.so.%s", folder, s->stem, *version);
    dlg_file_facts facts;
    if (!path || dlg_file_examine(path, &facts)) add(path, s);
  }
}

static void add_prefix(const char *prefix, void *user) {
  static const char *const LAYOUTS[] = {"lib64", "lib", "targets/*/lib",
                                        "lib/python3*/*-packages/nvidia/*/lib"};
  /* A relative prefix would load code from the working directory. */
  if (!prefix || !dlg_path_is_absolute(prefix)) return;
  for (size_t i = 0; i < DLG_COUNT(LAYOUTS); i++)
    dlg_folder_match(prefix, LAYOUTS[i], add_folder, user);
}

dlgpu_status dlg_toolkit_candidates(dlg_arena *arena, const char *stem, const char *const *versions,
                                    dlg_paths *out) {
  static const char *const VARIABLES[] = {"CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"};
  search s = {arena, stem, versions, out, false};
  *out = (dlg_paths){0};

  dlg_text program = {0};
  dlg_program_folder(&program);
  if (program.length) add_folder(program.data, &s);
  for (size_t i = 0; i < DLG_COUNT(VARIABLES); i++)
    add_prefix(dlg_getenv(VARIABLES[i]), &s);
  for (const char *const *version = versions; *version; version++)
    add(dlg_arena_format(arena, "lib%s.so.%s", stem, *version), &s);
  /* An installed program's prefix. Above any other folder, lib/ may be anybody's. */
  if (!strcmp(dlg_text_get(&program) + dlg_path_folder_length(dlg_text_get(&program)), "bin"))
    dlg_folder_match(program.data, "..", add_prefix, &s);
  dlg_text_release(&program);

  dlg_folder_match("/usr/local", "cuda*", add_prefix, &s);
  add_prefix("/opt/cuda", &s);
  add_prefix("/usr/local", &s);
  const char *home = dlg_getenv("HOME");
  if (home) dlg_folder_match(home, ".local", add_prefix, &s);
  return s.failed ? dlg_no_memory() : DLGPU_OK;
}
