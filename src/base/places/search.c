#include "base/error.h"
#include "base/places.h"

const char *dlg_places_root = "";

typedef struct search {
  dlg_arena *arena;
  const dlg_system *system;
  const char *const *files;
  dlg_paths *found;
} search;

static void add(search *s, const char *path) {
  const char **items = dlg_arena_grow(s->arena, s->found->items, s->found->count, sizeof *items);
  if (!path || !items) return;
  items[s->found->count++] = path;
  s->found->items = items;
}

/* These are not looked for first, because macOS keeps its own libraries off the disk. */
static void add_table(search *s) {
  for (const char *const *file = s->files; *file; file++)
    add(s, dlg_arena_format(s->arena, "%s%s", **file == '/' ? dlg_places_root : "", *file));
}

static void add_folder(const char *folder, void *user) {
  search *s = user;
  for (const char *const *file = s->files; *file; file++) {
    char *path = dlg_arena_format(s->arena, "%s/%s", folder, *file);
    dlg_file_facts facts;
    if (!path || dlg_file_examine(path, &facts)) add(s, path);
  }
}

static void add_prefix(const char *prefix, void *user) {
  const search *s = user;
  /* A relative prefix would load code from the working directory. */
  if (!prefix || !dlg_path_is_absolute(prefix)) return;
  for (const char *const *layout = s->system->layouts; *layout; layout++)
    dlg_folder_match(prefix, *layout, add_folder, user);
}

static void add_toolkits(search *s) {
  static const char *const VARIABLES[] = {"CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"};
  dlg_text program = {0};
  dlg_program_folder(&program);
  if (program.length) add_folder(program.data, s);
  for (size_t i = 0; i < DLG_COUNT(VARIABLES); i++)
    add_prefix(dlg_getenv(VARIABLES[i]), s);
  add_table(s);
  /* An installed program's prefix. Above any other folder, lib/ may be anybody's. */
  if (!strcmp(dlg_text_get(&program) + dlg_path_folder_length(dlg_text_get(&program)), "bin"))
    dlg_folder_match(program.data, "..", add_prefix, s);
  dlg_text_release(&program);

  for (const dlg_prefix *place = s->system->prefixes; place->pattern; place++) {
    const char *top = place->variable ? dlg_getenv(place->variable) : dlg_places_root;
    if (top) dlg_folder_match(top, place->pattern, add_prefix, s);
  }
}

dlgpu_status dlg_candidates(dlg_arena *arena, const dlg_system *system, dlgpu_library library,
                            size_t too_new, dlg_paths *out) {
  *out = (dlg_paths){0};
  if (!system->files[library]) return DLGPU_OK;
  size_t shortages = dlg_shortages();
  search s = {arena, system, system->files[library] + too_new, out};
  if (library == DLGPU_LIB_NVRTC || library == DLGPU_LIB_CUBLAS || library == DLGPU_LIB_CUDNN)
    add_toolkits(&s);
  else
    add_table(&s);
  return dlg_unless_short(shortages, DLGPU_OK);
}

char *dlg_builtins_path(dlg_arena *arena, const dlg_system *system, const char *path, int major,
                        int minor) {
  const char *const *name = system->builtins;
  return dlg_arena_format(arena, "%.*s%s%d%s%d%s", (int)dlg_path_folder_length(path), path, name[0],
                          major, name[1], minor, name[2]);
}
