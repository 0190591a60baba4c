/* The processes and libraries of the harness in ../drivers. */
#include "runner.h"

#undef OPTIONAL
#include "base/windows/win32.h"
#include "spawn.h"

static dlg_arena kept;

const char *built(const char *path) {
  const char *folder = getenv("TEST_BUILT");
  dlg_text program = {0};
  dlg_program_folder(&program);
  char *resolved =
      dlg_path_resolve(&kept, folder ? text_of("%s/%s", folder, path)
                                     : text_of("%s/../drivers/%s", program.data, path));
  dlg_text_release(&program);
  if (!resolved) fail_msg("%s was not built", path);
  return resolved;
}

const char *fake_path(const char *name) {
  return built(text_of("fake/libfake-%s.dll", name));
}

bool is_loaded(const char *path) {
  dlg_wide wide;
  assert_true(dlg_path_folder_length(path) ? dlg_widen_path(path, &wide) : dlg_widen(path, &wide));
  return GetModuleHandleW(wide.text);
}

dlgpu_function function_of(const char *path, const char *name) {
  dlgpu_function found = dlg_library_symbol(dlg_library_open(path), name);
  assert_non_null(found);
  return found;
}

const char *install(const char *from, const char *path) {
  const char *to = scratch(path);
  dlg_wide source, copy;
  assert_true(dlg_widen_path(from, &source) && dlg_widen_path(to, &copy));
  assert_true(CopyFileW(source.text, copy.text, FALSE));
  return to;
}

static int run_program(const char *program, const char *name) {
  return exit_code_of(spawn(program, text_of("--here %s", name), NULL), DEADLOCK_SECONDS);
}

int run_alone(const char *name) {
  return run_program(NULL, name);
}

void restart(const char *program) {
  setenv("TEST_RESTARTED", "1", true);
  exit(run_program(program, running_test));
}

/* There is no fork, so the child runs the test from its top, and passes over the other rows. */
void in_child(void (*step)(const void *row), const void *row) {
  static int count;
  const char *mine = text_of("%d", count++), *wanted = getenv("TEST_ROW");
  if (!wanted) {
    setenv("TEST_ROW", mine, true);
    assert_int_equal(run_alone(running_test), EXIT_SUCCESS);
    unsetenv("TEST_ROW");
  } else if (!strcmp(wanted, mine)) {
    step(row);
    check_that_nothing_is_left();
    exit(EXIT_SUCCESS);
  }
}

void in_child_of_started(void (*step)(void)) {
  (void)step;
  skip_test("there is no fork");
}
