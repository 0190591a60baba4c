#include "base/alloc.h"
#include "base/os.h"

#include <dlfcn.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __APPLE__
#define CACHES "Library/Caches"
#else
#define CACHES ".cache"
#endif

atomic_bool dlg_is_forked_child;

const char *dlg_getenv(const char *name) {
#ifdef __linux__
  const char *value = secure_getenv(name);
#else
  const char *value = issetugid() ? NULL : getenv(name);
#endif
  return value && *value ? value : NULL;
}

void dlg_program_folder(dlg_text *out) {
  char path[PATH_MAX] = "";
  if (readlink("/proc/self/exe", path, sizeof path - 1) > 0 && dlg_path_is_absolute(path))
    dlg_text_append(out, path, dlg_path_folder_length(path) - 1);
}

void dlg_user_cache_folder(dlg_text *out) {
  const char *chosen = dlg_getenv("XDG_CACHE_HOME"), *home = dlg_getenv("HOME");
  if (chosen && dlg_path_is_absolute(chosen))
    dlg_text_add(out, chosen);
  else if (home)
    dlg_text_format(out, "%s/" CACHES, home);
}

long dlg_process_id(void) {
  return getpid();
}

static void note_fork(void) {
  atomic_store(&dlg_is_forked_child, true);
}

static void commit(void) {
  pthread_atfork(NULL, NULL, note_fork);
  /* Our threads and the drivers' callbacks point into this image, be it libdlgpu or a plugin
   * that links it statically. For the main program the call fails, harmlessly. */
  Dl_info self;
  if (dladdr(&dlg_is_forked_child, &self) &&
      !dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE))
    dlerror();
}

void dlg_process_commit(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, commit);
}

void dlg_keeping_signals(void (*step)(void *), void *argument) {
  enum { STANDARD_SIGNALS = 32 };
  struct sigaction before[STANDARD_SIGNALS] = {0}, after;
  stack_t stack;
  for (int number = 1; number < STANDARD_SIGNALS; number++)
    sigaction(number, NULL, &before[number]);
  sigaltstack(NULL, &stack);

  step(argument);

  sigaltstack(&stack, NULL);
  /* SIGFPE stays the driver's: PoCL needs it so that a kernel may divide by zero. */
  for (int number = 1; number < STANDARD_SIGNALS; number++)
    if (number != SIGFPE && sigaction(number, NULL, &after) == 0 &&
        after.sa_handler != before[number].sa_handler)
      sigaction(number, &before[number], NULL);
}

void dlg_keeping_variable(const char *name, void (*step)(void *), void *argument) {
  char *value = getenv(name), *before = value ? dlg_copy_string(value) : NULL;
  step(argument);
  if (before && getenv(name) == value && strcmp(value, before) != 0)
    memcpy(value, before, strlen(before) + 1);
  dlg_release(before);
}

bool dlg_children_are_ignored(void) {
  struct sigaction action;
  return sigaction(SIGCHLD, NULL, &action) == 0 &&
         (action.sa_handler == SIG_IGN || (action.sa_flags & SA_NOCLDWAIT));
}

void *dlg_pages_alloc(size_t size) {
  void *pages;
  return posix_memalign(&pages, 4096, dlg_round_up(size, 4096)) == 0 ? pages : NULL;
}

void dlg_pages_release(void *pages) {
  free(pages);
}
