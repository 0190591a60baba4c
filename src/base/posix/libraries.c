#include "base/error.h"
#include "base/os.h"
#include "base/posix/elf.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

dlgpu_status dlg_library_load(const char *name, void **out) {
  *out = NULL;
  /* A driver would bring a second libc into such a program, and crash. */
  if (!dlsym(RTLD_DEFAULT, "getpid"))
    return dlg_fail(DLGPU_ERR_UNAVAILABLE,
                    "a program linked with -static cannot load drivers; link libc dynamically");
#ifdef __ELF__
  DLG_TRY(dlg_check_library_file(name));
#endif
  if ((*out = dlopen(name, RTLD_NOW | RTLD_LOCAL))) return DLGPU_OK;
  const char *reason = dlerror();
  if (!reason) reason = "it cannot be loaded";
  /* The caller names the file already. */
  if (dlg_starts_with(reason, name) && dlg_starts_with(reason + strlen(name), ": "))
    reason += strlen(name) + 2;
  /* dlopen sets no errno, so the system's own words are all that there is to go by. */
  bool is_absent = strstr(reason, strerror(ENOENT));
  return dlg_fail(is_absent ? DLGPU_ERR_NOT_FOUND : DLGPU_ERR_UNAVAILABLE, "%s", reason);
}

void dlg_library_close(void *library) {
  dlclose(library);
}

const void *dlg_library_variable(void *library, const char *name) {
  return dlsym(library, name);
}

dlg_function dlg_library_symbol(void *library, const char *name) {
  /* ISO C has no cast from an object pointer to a function pointer. */
  void *address = dlsym(library, name);
  dlg_function function;
  memcpy(&function, &address, sizeof function);
  return function;
}

const char *dlg_library_holding(const void *address) {
  Dl_info info;
  return address && dladdr(address, &info) ? info.dli_fname : NULL;
}

const char *dlg_library_path(void *library, const char *symbol) {
  return dlg_library_holding(dlsym(library, symbol));
}

const char *dlg_library_preloaded(const char *symbol) {
#ifdef __APPLE__
  const char *preloaded = dlg_getenv("DYLD_INSERT_LIBRARIES");
#else
  const char *preloaded = dlg_getenv("LD_PRELOAD");
#endif
  const char *path = preloaded ? dlg_library_path(RTLD_DEFAULT, symbol) : NULL;
  return path && strstr(preloaded, path + dlg_path_folder_length(path)) ? path : NULL;
}

bool dlg_library_is_cut_short(const char *path) {
  dlg_file_facts facts;
  if (!dlg_file_examine(path, &facts) || !facts.is_regular) return false;
#ifdef __ELF__
  if (dlg_is_damaged_elf(path)) return true;
#endif
  return !facts.size;
}
