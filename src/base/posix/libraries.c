#include "base/error.h"
#include "base/os.h"
#include "base/posix/elf.h"

#include <dlfcn.h>
#include <string.h>

void *dlg_library_open(const char *name) {
  /* A driver would bring a second libc into such a program, and crash. */
  if (!dlsym(RTLD_DEFAULT, "getpid")) {
    dlg_note_cause("a program linked with -static cannot load drivers; link libc dynamically");
    return NULL;
  }
#ifdef __ELF__
  if (dlg_check_library_file(name) != DLGPU_OK) return NULL;
#endif
  void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  if (library) return library;
  const char *reason = dlerror();
  if (!reason) reason = "it cannot be loaded";
  /* The caller names the file already. */
  if (dlg_starts_with(reason, name) && dlg_starts_with(reason + strlen(name), ": "))
    reason += strlen(name) + 2;
  dlg_note_cause("%s", reason);
  return NULL;
}

void dlg_library_close(void *library) {
  dlclose(library);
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
