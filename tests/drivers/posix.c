/* The harness's processes and libraries. Windows has its own, in ../windows. */
#include "runner.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *own_path(void) {
  char program[PATH_MAX] = "";
  assert_true(readlink("/proc/self/exe", program, sizeof program - 1) > 0);
  return text_of("%s", program);
}

const char *built(const char *path) {
  /* The variable still tells after a restart from a copy of this program. */
  const char *folder = getenv("TEST_BUILT");
  char resolved[PATH_MAX];
  if (!folder) {
    const char *program = own_path();
    folder = text_of("%.*s", (int)(strrchr(program, '/') - program), program);
  }
  if (!realpath(text_of("%s/%s", folder, path), resolved)) fail_msg("%s was not built", path);
  return text_of("%s", resolved);
}

const char *fake_path(const char *name) {
  return built(text_of("fake/libfake-%s.so", name));
}

bool is_loaded(const char *path) {
  void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  return library && dlclose(library) == 0;
}

dlgpu_function function_of(const char *path, const char *name) {
  void *library = dlopen(path, RTLD_NOW);
  assert_non_null(library);
  union {
    void *address;
    dlgpu_function function;
  } found = {dlsym(library, name)};
  assert_non_null(found.address);
  return found.function;
}

const char *install(const char *from, const char *path) {
  const char *to = scratch(path);
  int source = open(from, O_RDONLY), copy = open(to, O_WRONLY | O_CREAT | O_EXCL, S_IRWXU);
  ssize_t sent;
  do
    sent = sendfile(copy, source, NULL, 64 * MIB);
  while (sent > 0);
  assert_int_equal(sent, 0);
  close(source);
  close(copy);
  return to;
}

static pid_t start_child(void) {
  fflush(NULL);
  pid_t child = fork();
  assert_int_not_equal(child, -1);
  if (!child) alarm(DEADLOCK_SECONDS);
  return child;
}

/* As a shell reports it. */
static int exit_code_of(pid_t child) {
  int status;
  assert_int_equal(waitpid(child, &status, 0), child);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void in_child(void (*step)(const void *row), const void *row) {
  pid_t child = start_child();
  if (!child) {
    step(row);
    check_that_nothing_is_left();
    exit(EXIT_SUCCESS);
  }
  assert_int_equal(exit_code_of(child), EXIT_SUCCESS);
}

void in_child_of_started(void (*step)(void)) {
  pid_t child = start_child();
  if (!child) {
    step();
    _exit(EXIT_SUCCESS);
  }
  assert_int_equal(exit_code_of(child), EXIT_SUCCESS);
}

static _Noreturn void become_test(const char *program, const char *name) {
  /* In a cross build, the emulator. */
  if (getenv("MESON_EXE_WRAPPER"))
    execl("/bin/sh", "sh", "-c", "exec $MESON_EXE_WRAPPER \"$0\" --here \"$1\"", program, name,
          NULL);
  execl(program, "drivers", "--here", name, NULL);
  abort();
}

void restart(const char *program) {
  setenv("TEST_RESTARTED", "1", 1);
  become_test(program ? program : own_path(), running_test);
}

int run_alone(const char *name) {
  pid_t child = start_child();
  if (!child) become_test(own_path(), name);
  return exit_code_of(child);
}
