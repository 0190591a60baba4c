/* A driver that links each kernel into a library, and keeps those in a cache of its own, trusts
 * that both work. So dlgpu looks first. The cache holds XX/HASH/KERNEL/BLOCK/KERNEL.so. */
#include "base/log.h"
#include "opencl/driver.h"

enum { HASH_LENGTH = 40, HEADER_BYTES = 128 };

/* ---- The linker ---- */

static void note_match(const char *path, void *found) {
  dlg_file_facts facts;
  if (dlg_file_examine(path, &facts) && facts.is_regular) *(bool *)found = true;
}

/* What could not be searched may hold one. */
static bool holds(const char *folder, const char *pattern) {
  bool found = false;
  return !dlg_folder_match(folder, pattern, note_match, &found) || found;
}

static bool is_on_path(const char *pattern) {
  const char *path = dlg_getenv("PATH");
  bool found = false;
  while (path && *path && !found) {
    dlg_text folder = {0};
    size_t length = strcspn(path, ":");
    dlg_text_append(&folder, length ? path : ".", dlg_max(length, 1));
    found = folder.failed || holds(folder.data, pattern);
    dlg_text_release(&folder);
    path += length + (path[length] == ':');
  }
  return found;
}

/* Clang looks in its own folder and in GCC's before it looks on the PATH. */
static bool is_beside_compiler(const dlg_device *device) {
  /* A handle starts with the address of a table in its driver. */
  const char *driver = dlg_library_holding(*(void *const *)device->handle);
  /* Nix and Guix give the driver a linker of its own. */
  if (driver && strstr(driver, "/store/")) return true;
  dlg_text folder = {0};
  if (driver) dlg_text_format(&folder, "%.*s../bin", (int)dlg_path_folder_length(driver), driver);
  bool found =
      folder.failed || (folder.length && (holds(folder.data, "ld") || holds(folder.data, "*-ld")));
  dlg_text_release(&folder);
  return found || holds("/usr/lib", "llvm*/bin/ld") || holds("/usr", "*-pc-linux-*/bin/ld") ||
         holds("/usr", "*-suse-linux/bin/ld");
}

dlgpu_status dlg_opencl_check_linker(const dlg_device *device) {
  if (!device->quirks.needs_linker || !DLG_KERNELS_ARE_LINKED_BY_LD) return DLGPU_OK;
  if (is_on_path("ld") || is_on_path("*-ld") || is_beside_compiler(device)) return DLGPU_OK;
  return dlg_fail(DLGPU_ERR_UNAVAILABLE,
                  "the driver of %s links each kernel with `ld`, which is not on the PATH; install "
                  "binutils, or add its folder",
                  device->info.name);
}

bool dlg_opencl_is_kernel_file(const char *path) {
  const char *parts[3] = {"", "", ""}; /* the last three, from the end */
  for (; (path = strchr(path, '/')); parts[0] = ++path) {
    parts[2] = parts[1];
    parts[1] = parts[0];
  }
  size_t length = strcspn(parts[2], "/");
  return length && !strncmp(parts[2], parts[0], length) && !strcmp(parts[0] + length, ".so");
}

/* ---- The cache ---- */

static void add_cache_folder(dlg_text *out) {
  const char *chosen = dlg_getenv("POCL_CACHE_DIR"), *caches = dlg_getenv("XDG_CACHE_HOME");
  const char *home = dlg_getenv("HOME");
  if (chosen)
    dlg_text_add(out, chosen);
  else if (caches || !home)
    dlg_text_format(out, "%s/pocl/kcache", caches ? caches : "/tmp");
  else
    dlg_text_format(out, "%s/.cache/pocl/kcache", home);
}

static void discard(const char *path, bool *any) {
  if (!dlg_file_remove(path)) return;
  dlg_log(DLGPU_LOG_INFO, "removed %s, which was damaged", path);
  *any = true;
}

static void discard_if_empty(const char *path, void *any) {
  dlg_file_facts facts;
  if (dlg_file_examine(path, &facts) && facts.is_regular && !facts.size) discard(path, any);
}

/* A library of another name is one that the driver is still linking, perhaps in another process. */
static void discard_if_cut(const char *path, void *any) {
  if (dlg_opencl_is_kernel_file(path) && dlg_library_is_cut_short(path)) discard(path, any);
}

/* The driver makes again what is missing. */
static void mend_program(const char *folder, bool *any) {
  dlg_folder_match(folder, "program.bc", discard_if_empty, any);
  dlg_folder_match(folder, "*/*/*.so", discard_if_cut, any);
}

static bool is_hash(const char *at) {
  for (size_t i = 0; i < HASH_LENGTH; i++)
    if (i == 2 ? at[i] != '/' : at[i] < 'A' || at[i] > 'P') return false;
  return !at[HASH_LENGTH];
}

void dlg_opencl_mend_for_load(const dlg_device *device, const dlg_compiled *compiled) {
  if (!device->quirks.mends_driver_cache) return;
  for (size_t at = 0; at < HEADER_BYTES && at + HASH_LENGTH < compiled->size; at++) {
    if (!is_hash(compiled->code + at)) continue;
    dlg_text folder = {0};
    add_cache_folder(&folder);
    dlg_text_format(&folder, "/%s", compiled->code + at);
    if (!folder.failed) mend_program(folder.data, &(bool){false});
    dlg_text_release(&folder);
    return;
  }
}

typedef struct search {
  int64_t since_ns;
  bool any;
} search;

static void mend_if_just_used(const char *stamp, void *argument) {
  search *run = argument;
  dlg_file_facts facts;
  if (!dlg_file_examine(stamp, &facts) || facts.modified_ns < run->since_ns) return;
  dlg_text folder = {0};
  dlg_text_append(&folder, stamp, dlg_path_folder_length(stamp) - 1);
  if (!folder.failed) mend_program(folder.data, &run->any);
  dlg_text_release(&folder);
}

/* The driver tells a program's hash only with its code, and to ask for that can already crash. But
 * it stamps the folder of each program that it builds. */
bool dlg_opencl_mend_after_build(const dlg_device *device, int64_t started) {
  if (!device->quirks.mends_driver_cache) return false;
  search run = {.since_ns = (started - 1) * 1000000000};
  dlg_text folder = {0};
  add_cache_folder(&folder);
  if (!folder.failed)
    dlg_folder_match(folder.data, "[A-P][A-P]/*/last_accessed", mend_if_just_used, &run);
  dlg_text_release(&folder);
  return run.any;
}
