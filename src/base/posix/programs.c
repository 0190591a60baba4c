/* Other programs, and the processor that they run on. */
#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
#include <crt_externs.h>
#define environ (*_NSGetEnviron())
#endif

const char *dlg_program_find(dlg_arena *arena, const char *name) {
  if (strchr(name, '/')) return access(name, X_OK) == 0 ? name : NULL;
  const char *folders = dlg_getenv("PATH");
  if (!folders) folders = "/usr/bin:/bin";
  for (size_t length; *folders; folders += length + (folders[length] == ':')) {
    length = strcspn(folders, ":");
    /* A library should run nothing from whichever folder its program happens to be in. */
    if (*folders != '/') continue;
    const char *path = dlg_arena_format(arena, "%.*s/%s", (int)length, folders, name);
    if (path && access(path, X_OK) == 0) return path;
  }
  return NULL;
}

/* The calling thread may be one of ours, which has every signal blocked. */
static int spawn(const char *const *words, const posix_spawn_file_actions_t *files, pid_t *child) {
  posix_spawnattr_t attributes;
  sigset_t none, children;
  sigemptyset(&none);
  sigemptyset(&children);
  sigaddset(&children, SIGCHLD);
  int error = posix_spawnattr_init(&attributes);
  if (error) return error;
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &children);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  error = posix_spawn(child, words[0], files, &attributes, (char *const *)words, environ);
  posix_spawnattr_destroy(&attributes);
  return error;
}

dlgpu_status dlg_program_run(const char *const *words, const char *log) {
  posix_spawn_file_actions_t files;
  pid_t child = 0;
  if (posix_spawn_file_actions_init(&files)) return dlg_no_memory();
  int error = posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!error)
    error = posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log, O_WRONLY | O_CREAT, 0600);
  if (!error) error = posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  if (!error) error = spawn(words, &files, &child);
  posix_spawn_file_actions_destroy(&files);
  if (error)
    return dlg_fail(error == ENOMEM || error == EAGAIN ? DLGPU_ERR_OUT_OF_MEMORY
                                                       : DLGPU_ERR_UNAVAILABLE,
                    "%s could not be started: %s", words[0], strerror(error));
  int ending = 0;
  while (waitpid(child, &ending, 0) < 0 && errno == EINTR) {
  }
  return WIFSIGNALED(ending) ? dlg_fail(DLGPU_ERR_UNAVAILABLE, "%s was ended by signal %d",
                                        words[0], WTERMSIG(ending))
                             : DLGPU_OK;
}

dlgpu_status dlg_folder_for_now(dlg_arena *arena, const char **out) {
  const char *parent = dlg_getenv("TMPDIR");
  if (!parent || !dlg_path_is_absolute(parent)) parent = "/tmp";
  char *path = dlg_arena_format(arena, "%s/dlgpu-XXXXXX", parent);
  if (!path) return dlg_no_memory();
  if ((*out = mkdtemp(path))) return DLGPU_OK;
  return dlg_fail(DLGPU_ERR_UNAVAILABLE,
                  "no folder could be made in %s: %s. Set TMPDIR to one that can be written to",
                  parent, strerror(errno));
}

void dlg_folder_remove(const char *path) {
  rmdir(path);
}

bool dlg_is_being_debugged(void) {
  enum { MOST_BYTES = 1 << 16 };
  dlg_text status = {0};
  (void)dlg_file_read("/proc/self/status", MOST_BYTES, &status);
  const char *line = strstr(dlg_text_get(&status), "\nTracerPid:\t");
  bool has_tracer = line && line[strlen("\nTracerPid:\t")] != '0';
  dlg_text_release(&status);
  return has_tracer;
}

/* What follows the colon on the first line with this key, or `otherwise`. */
static const char *field_of(dlg_arena *arena, const char *text, const char *key,
                            const char *otherwise) {
  const char *line = strstr(text, key);
  const char *value = line ? strchr(line, ':') : NULL;
  if (!value) return otherwise;
  value += strspn(value, ": ");
  return dlg_arena_copy(arena, value, strcspn(value, "\n"));
}

bool dlg_describe_processor(dlg_arena *arena, dlg_processor *out) {
  enum { MOST_BYTES = 16 << 20 };
  struct utsname system = {0};
  dlg_text text = {0};
  uname(&system);
  (void)dlg_file_read("/proc/cpuinfo", MOST_BYTES, &text);
  const char *all = dlg_text_get(&text);
  *out = (dlg_processor){
      .name = field_of(arena, all, "model name", "CPU"),
      .vendor = field_of(arena, all, "vendor_id", "unknown"),
      .architecture = dlg_arena_string(arena, system.machine),
      /* Without a list, the machine's name must stand for it. */
      .features = field_of(arena, all, strstr(all, "\nflags") ? "\nflags" : "\nFeatures",
                           dlg_arena_string(arena, system.nodename)),
      .memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE)};
  dlg_text_release(&text);
  return out->name && out->vendor && out->architecture && out->features;
}
