/* Text, files and assertions. */
#include "foreign.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

char *text_of(const char *pattern, ...) {
  static char pool[1 << 20];
  static size_t used;
  va_list args;
  va_start(args, pattern);
  char *text = pool + used;
  used += (size_t)vsnprintf(text, sizeof pool - used, pattern, args) + 1;
  va_end(args);
  if (used >= sizeof pool) abort();
  return text;
}

const char *built(const char *path) {
  /* The variable still tells after a restart from a copy of this program. */
  const char *folder = getenv("TEST_BUILT");
  char program[PATH_MAX] = "", resolved[PATH_MAX];
  if (!folder) {
    assert_true(readlink("/proc/self/exe", program, sizeof program - 1) > 0);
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

const char *scratch(const char *path) {
  char *whole = text_of("%s/%s", getenv("TEST_SCRATCH"), path);
  for (char *slash = strchr(whole + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(whole, S_IRWXU);
    *slash = '/';
  }
  return whole;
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

void expect_words(const char *text, const char *words, const char *file, int line) {
  if (text && strcasestr(text, words)) return;
  print_error("\"%s\" is not in: %s\n", words, text ? text : "(nothing)");
  _fail(file, line);
}

void expect_status(dlgpu_status got, dlgpu_status wanted, const char *words, const char *file,
                   int line) {
  if (got != wanted) {
    const char *violation = fake_take_violation();
    print_error("%s instead of %s; the last error: %s\n%s\n", dlgpu_status_name(got),
                dlgpu_status_name(wanted), dlgpu_last_error(), violation ? violation : "");
    _fail(file, line);
  }
  expect_words(dlgpu_last_error(), words, file, line);
}
