/* Text, files and assertions. */
#include "base/os.h"
#include "fake/common/common.h"
#include "harness.h"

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

const char *scratch(const char *path) {
  char *whole = text_of("%s/%s", getenv("TEST_SCRATCH"), path);
  dlg_folder_create(text_of("%.*s", (int)dlg_path_folder_length(whole), whole));
  return whole;
}

#ifndef __GLIBC__
/* Here a fake cannot hide a symbol, so it is hidden on the way to the library. */
__typeof__(dlg_library_symbol) __real_dlg_library_symbol, __wrap_dlg_library_symbol;
dlg_function __wrap_dlg_library_symbol(void *library, const char *name) {
  bool is_there = fake_exports(&fake_cuda, name) && fake_exports(&fake_opencl, name) &&
                  fake_exports(&fake_nvrtc, name);
  return is_there ? __real_dlg_library_symbol(library, name) : NULL;
}
#endif

void expect_words(const char *text, const char *words, const char *file, int line) {
  if (text && (!*words || strcasestr(text, words))) return;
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
