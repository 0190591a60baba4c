/* Child processes. Windows has its own, in ../windows. */
#include "host.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static size_t list_length(const char *const *list) {
  size_t length = 0;
  while (list && list[length])
    length++;
  return length;
}

/* Of two variables with one name, getenv finds the first. */
static char **environment_with(const char *const *variables, char *one_more) {
  size_t added = list_length(variables), inherited = list_length((const char *const *)environ);
  char **all = host_zeros((added + inherited + 2) * sizeof *all);
  all[0] = one_more;
  if (added) memcpy(all + 1, variables, added * sizeof *all);
  if (inherited) memcpy(all + 1 + added, environ, inherited * sizeof *all);
  return all;
}

child start_child(const char *name, const char *const *variables) {
  /* Its temporary folder goes inside ours, so that even a killed child leaves nothing behind. */
  char *folder = new_folder();
  char **environment = environment_with(variables, format("TMPDIR=%s", temporary_folder));
  const char *const *arguments = LIST("suite", device->selector, name);
  child started = {.output = write_text(folder, "output", "")};

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, started.output, O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  char *self = at_test_end(free, realpath("/proc/self/exe", NULL));
  int error =
      posix_spawn(&started.pid, self, &actions, NULL, (char *const *)arguments, environment);
  posix_spawn_file_actions_destroy(&actions);
  assert_int_equal(error, 0);
  return started;
}

void finish_child(child started) {
  int status;
  assert_int_equal(waitpid(started.pid, &status, 0), started.pid);
  const char *printed = read_file(started.output, NULL);
  skip_unless(status != 0 || !strstr(printed, "\n0 passed, 0 failed, 1 skipped"),
              "what its child needs");
  bool passed = status == 0 && strstr(printed, "\n1 passed,");
  /* The simulator's reports are looked for in this process's output. */
  if (!passed || on_simulator()) fprintf(stderr, "The child printed:\n%s", printed);
  if (!passed) fail_msg("the child ended with wait status %#x", (unsigned)status);
}
