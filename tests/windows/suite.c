/* The child processes of ../suite. */
#include "host.h"
#include "spawn.h"

enum { DEADLOCK_SECONDS = 600 };

typedef struct variable {
  const char *name, *value;
} variable;

static void restore(void *before) {
  setenv(((variable *)before)->name, ((variable *)before)->value, true);
}

static void set_for_this_test(const char *setting) {
  const char *name = format("%.*s", (int)strcspn(setting, "="), setting);
  const char *value = format("%s", getenv(name) ? getenv(name) : "");
  variable *before = at_test_end(restore, host_zeros(sizeof *before));
  *before = (variable){name, value};
  setenv(name, setting + strlen(name) + 1, true);
}

child start_child(const char *name, const char *const *variables) {
  set_for_this_test(format("TMPDIR=%s", temporary_folder));
  for (; variables && *variables; variables++)
    set_for_this_test(*variables);
  const char *output = write_text(new_folder(), "output", "");
  return (child){(pid_t)spawn(NULL, format("\"%s\" %s", device->selector, name), output), output};
}

void finish_child(child started) {
  int code = exit_code_of((void *)started.pid, DEADLOCK_SECONDS);
  const char *printed = read_file(started.output, NULL);
  if (code == 0 && strstr(printed, "\n0 passed, 0 failed, 1 skipped")) skip();
  if (code != 0 || !strstr(printed, "\n1 passed,"))
    fail_msg("the child ended with %#x, and printed:\n%s", (unsigned)code, printed);
}
