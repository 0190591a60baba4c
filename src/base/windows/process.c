#include "base/alloc.h"
#include "base/windows/win32.h"

#include <malloc.h>

atomic_bool dlg_is_forked_child; /* never */

/* The system's copy, because the program may have another C library than ours. */
const char *dlg_getenv(const char *name) {
  dlg_wide wide;
  DWORD size = dlg_widen(name, &wide) ? GetEnvironmentVariableW(wide.text, NULL, 0) : 0;
  wchar_t *value = size ? dlg_alloc(size * sizeof *value) : NULL;
  dlg_text text = {0};
  if (value && GetEnvironmentVariableW(wide.text, value, size) < size)
    dlg_text_add_wide(&text, value);
  dlg_release(value);
  return dlg_text_keep(&text);
}

void dlg_program_folder(dlg_text *out) {
  dlg_text path = {0};
  dlg_text_add_module(&path, NULL);
  if (path.length) dlg_text_append(out, path.data, dlg_path_folder_length(path.data) - 1);
  dlg_text_release(&path);
}

void dlg_user_cache_folder(dlg_text *out) {
  const char *folder = dlg_getenv("LOCALAPPDATA");
  if (folder && dlg_path_is_absolute(folder)) dlg_text_add(out, folder);
}

long dlg_process_id(void) {
  return (long)GetCurrentProcessId();
}

void dlg_process_commit(void) {
  static atomic_bool is_pinned;
  HMODULE self;
  if (!atomic_exchange(&is_pinned, true))
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (const void *)&is_pinned, &self);
}

/* By the time that a DLL hears of the exit, the drivers' threads have been ended. */
void dlg_at_exit(void (*step)(void)) {
  (void)step;
}

/* What stands for signal handlers here is the filter, which LLVM sets too. */
void dlg_keeping_signals(void (*step)(void *), void *argument) {
  LPTOP_LEVEL_EXCEPTION_FILTER before = SetUnhandledExceptionFilter(NULL);
  SetUnhandledExceptionFilter(before);
  step(argument);
  SetUnhandledExceptionFilter(before);
}

/* No driver handles the exception here. */
void dlg_share_divisions(bool (*is_kernel)(const char *path)) {
  (void)is_kernel;
}

/* A loader is only ever given a copy of a variable. */
void dlg_keeping_variable(const char *name, void (*step)(void *), void *argument) {
  (void)name;
  step(argument);
}

bool dlg_children_are_ignored(void) {
  return false;
}

void *dlg_pages_alloc(size_t size) {
  return _aligned_malloc(dlg_round_up(size, 4096), 4096);
}

void dlg_pages_release(void *pages) {
  _aligned_free(pages);
}
