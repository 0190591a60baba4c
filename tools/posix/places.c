#include "places.h"

#include "scraps.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#if defined(__linux__)
#include <sys/auxv.h>
#elif defined(__APPLE__)
#include <mach-o/dyld.h>
#endif

const char *own_path(void) {
#if defined(__linux__)
  /* This one is right also without /proc, and for a program that was handed to ld.so. */
  const char *path = (const char *)getauxval(AT_EXECFN);
  if (path && access(path, X_OK) == 0) return path;
#elif defined(__APPLE__)
  static char path[PATH_MAX];
  if (_NSGetExecutablePath(path, &(uint32_t){sizeof path}) == 0) return path;
#endif
  return "/proc/self/exe";
}

static word_list temporary_paths;

static void remove_temporary_paths(void) {
  for (size_t i = temporary_paths.count; i--;)
    if (unlink(temporary_paths.words[i]) != 0) rmdir(temporary_paths.words[i]);
}

static void end_tidily(int number) {
  remove_temporary_paths();
  raise(number);
}

/* Whoever waits for a compiler, or a driver that hangs, may well press Ctrl-C. */
static void remove_them_at_any_end(void) {
  static const int SIGNALS[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
  struct sigaction before, tidy = {.sa_handler = end_tidily, .sa_flags = (int)SA_RESETHAND};
  atexit(remove_temporary_paths);
  for (size_t i = 0; i < sizeof SIGNALS / sizeof *SIGNALS; i++)
    if (sigaction(SIGNALS[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
      sigaction(SIGNALS[i], &tidy, NULL);
}

void remove_at_end(const char *path) {
  add_word(&temporary_paths, path);
  if (temporary_paths.count == 1) remove_them_at_any_end();
}

const char *temporary_folder(const char *purpose) {
  const char *chosen = getenv("TMPDIR");
  const char *const PLACES[] = {chosen && *chosen ? chosen : "/tmp", "/tmp", "/dev/shm",
                                "/var/tmp"};
  for (size_t i = 0; i < sizeof PLACES / sizeof *PLACES; i++) {
    char *folder = mkdtemp(scrap_text("%s/dlgpu-%s-XXXXXX", PLACES[i], purpose));
    if (!folder) continue;
    remove_at_end(folder);
    return folder;
  }
  return NULL;
}
