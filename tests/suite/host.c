#include "host.h"

#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

char *new_folder(void) {
  char *path = format("%s/my files XXXXXX", temporary_folder);
  assert_non_null(mkdtemp(path));
  return path;
}

char *write_file(const char *folder, const char *name, const void *bytes, size_t size) {
  char *path = format("%s/%s", folder, name);
  int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  assert_int_equal(write(file, bytes, size), size);
  assert_int_equal(close(file), 0);
  return path;
}

char *write_text(const char *folder, const char *name, const char *text) {
  return write_file(folder, name, text, strlen(text));
}

char *read_file(const char *path, size_t *size) {
  struct stat about;
  assert_int_equal(stat(path, &about), 0);
  size_t length = (size_t)about.st_size;
  char *bytes = host_zeros(length);
  int file = open(path, O_RDONLY);
  assert_int_equal(read(file, bytes, length), length);
  assert_int_equal(close(file), 0);
  if (size) *size = length;
  return bytes;
}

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
  bool passed = status == 0 && strstr(printed, "\n1 passed,");
  /* The simulator's reports are looked for in this process's output. */
  if (!passed || on_simulator()) fprintf(stderr, "The child printed:\n%s", printed);
  if (!passed) fail_msg("the child ended with wait status %#x", (unsigned)status);
}

void run_child(const char *name, const char *const *variables) {
  finish_child(start_child(name, variables));
}

typedef struct worker {
  pthread_t thread;
  dlgpu_status (*work)(size_t index, void *user);
  size_t index;
  void *user;
  dlgpu_status result;
} worker;

static void *run_worker(void *argument) {
  worker *self = argument;
  self->result = self->work(self->index, self->user);
  if (self->result != DLGPU_OK)
    fprintf(stderr, "thread %zu: %s\n", self->index, dlgpu_last_error());
  return NULL;
}

void run_threads(size_t count, dlgpu_status (*work)(size_t index, void *user), void *user) {
  worker *workers = host_zeros(count * sizeof *workers);
  for (size_t i = 0; i < count; i++) {
    workers[i] = (worker){.work = work, .index = i, .user = user};
    assert_int_equal(pthread_create(&workers[i].thread, NULL, run_worker, &workers[i]), 0);
  }
  for (size_t i = 0; i < count; i++)
    pthread_join(workers[i].thread, NULL);
  for (size_t i = 0; i < count; i++)
    assert_int_equal(workers[i].result, DLGPU_OK);
}
