#include "system_calls.h"

#include "command.h"
#include "files.h"
#include "posix/places.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* It is found from the command, so that an installation can be moved. The second place is that of
 * a build folder. */
const char *home_folder(void) {
  static const char *const PLACES[] = {DLGPU_CC_HOME, "../cc"};
  char own[PATH_MAX], *home = scrap(PATH_MAX);
  if (!realpath(own_path(), own)) exit(fail("cannot find this command: %s", strerror(errno)));
  *strrchr(own, '/') = '\0';
  for (size_t i = 0; i < sizeof PLACES / sizeof *PLACES; i++)
    if (realpath(scrap_text("%s/%s", own, PLACES[i]), home) &&
        access(scrap_text("%s/include/cuda_runtime.h", home), R_OK) == 0)
      return home;
  exit(fail("cc needs its headers and runtime in %s/%s; install dlgpu's files for developers", own,
            DLGPU_CC_HOME));
}

const char *temporary_file(const char *ending) {
  static const char *folder;
  static unsigned count;
  if (!folder && !(folder = temporary_folder("cc")))
    exit(fail("cannot make a temporary folder: %s", strerror(errno)));
  const char *path = scrap_text("%s/%u%s", folder, count++, ending);
  remove_at_end(path);
  return path;
}

char *read_whole(const char *path, size_t *size) {
  struct stat facts;
  FILE *file = fopen(path, "rb");
  if (!file || fstat(fileno(file), &facts) != 0)
    exit(fail("cannot read %s: %s", path, strerror(errno)));
  char *bytes = scrap((size_t)facts.st_size + 1);
  size_t count = fread(bytes, 1, (size_t)facts.st_size, file);
  if (ferror(file)) exit(fail("cannot read %s: %s", path, strerror(errno)));
  fclose(file);
  if (size) *size = count;
  return bytes;
}

void write_whole(const char *path, const char *text) {
  if (!save_file(path, text, strlen(text)))
    exit(fail("cannot write %s: %s", path, strerror(errno)));
}

void run_program(const word_list *words, bool is_verbose) {
  for (size_t i = 0; is_verbose && i < words->count; i++)
    fprintf(stderr, "%s%c", words->words[i], i + 1 < words->count ? ' ' : '\n');
  const char *name = words->words[0];
  pid_t id;
  int status = 0;
  signal(SIGCHLD, SIG_DFL); /* while it is ignored, no child's status is kept */
  int error = posix_spawnp(&id, name, NULL, NULL, (char **)words->words, environ);
  if (!error && waitpid(id, &status, 0) < 0) error = errno;
  if (error) exit(fail("cannot run %s: %s", name, strerror(error)));
  if (WIFSIGNALED(status)) exit(fail("%s ended: %s", name, strsignal(WTERMSIG(status))));
  if (WEXITSTATUS(status)) exit(EXIT_FAILURE);
}
