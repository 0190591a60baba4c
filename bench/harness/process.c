#include "harness/process.h"

#include "harness/check.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char scratch[PATH_MAX];

static pid_t spawn_self(const char *const *arguments, int output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  pid_t child;
  int error =
      posix_spawn(&child, "/proc/self/exe", &actions, NULL, (char *const *)arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error) fail("cannot start a child process: %s", strerror(error));
  return child;
}

bool run_child(const char *task, const char *first, const char *second, double *result) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC)) fail("cannot make a pipe: %s", strerror(errno));
  pid_t child =
      spawn_self((const char *[]){"compare", "--child", task, first, second, NULL}, ends[1]);
  close(ends[1]);

  FILE *output = fdopen(ends[0], "r");
  if (!output) fail("cannot read from a child process: %s", strerror(errno));
  /* A driver may print too; the result comes last. */
  char line[256] = "", *end;
  while (fgets(line, sizeof line, output))
    continue;
  fclose(output);
  *result = strtod(line, &end);

  int status;
  while (waitpid(child, &status, 0) < 0)
    if (errno != EINTR) fail("cannot wait for a child process: %s", strerror(errno));
  if (WIFSIGNALED(status))
    fprintf(stderr, "compare: the %s child ended: %s\n", task, strsignal(WTERMSIG(status)));
  return status == 0 && end != line;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
  (void)facts, (void)kind, (void)place;
  remove(path);
  return 0;
}

static void remove_scratch(void) {
  nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void make_folder(char path[PATH_MAX], const char *parent) {
  if (snprintf(path, PATH_MAX, "%s/dlgpu-compare-XXXXXX", parent) >= PATH_MAX || !mkdtemp(path))
    fail("cannot make a folder in %s; set TMPDIR to a better place", parent);
}

static void point_at_new_folder(const char *variable) {
  char path[PATH_MAX];
  make_folder(path, scratch);
  setenv(variable, path, 1);
}

void renew_kernel_cache(void) {
  point_at_new_folder("DLGPU_CACHE_DIR");
}

void use_scratch_caches(void) {
  const char *parent = getenv("TMPDIR");
  make_folder(scratch, parent && *parent ? parent : "/tmp");
  atexit(remove_scratch);
  renew_kernel_cache();
  unsetenv("DLGPU_CACHE_SIZE");
  point_at_new_folder("CUDA_CACHE_PATH");
  point_at_new_folder("POCL_CACHE_DIR");
}
