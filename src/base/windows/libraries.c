/* Loading DLLs without the system's usual search, which takes in the working directory. */
#include "base/windows/win32.h"

#include <errno.h>

/* The program's folder, System32, and what the program gave to AddDllDirectory. */
static const DWORD SAFE_FOLDERS = LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;

/* Each of these gives an error code, which is ERROR_FILE_NOT_FOUND if there is no such file. */

static DWORD open_file(const char *path, HMODULE *out) {
  dlg_wide wide;
  if (!dlg_widen_path(path, &wide)) return GetLastError();
  if (GetFileAttributesW(wide.text) == INVALID_FILE_ATTRIBUTES) return ERROR_FILE_NOT_FOUND;
  *out = LoadLibraryExW(wide.text, NULL, SAFE_FOLDERS | LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR);
  return *out ? ERROR_SUCCESS : GetLastError();
}

static DWORD open_on_path(const char *name, HMODULE *out) {
  DWORD error = ERROR_FILE_NOT_FOUND;
  for (const char *entry = dlg_getenv("PATH"); entry && *entry && !*out;) {
    bool is_quoted = *entry == '"';
    entry += is_quoted;
    size_t length = strcspn(entry, is_quoted ? "\"" : ";");
    dlg_text path = {0};
    dlg_text_format(&path, "%.*s\\%s", (int)length, entry, name);
    /* One that does not load, as when it has 32 bits, does not end the search. */
    DWORD result = length && dlg_path_is_absolute(entry) && !path.failed ? open_file(path.data, out)
                                                                         : ERROR_FILE_NOT_FOUND;
    if (result != ERROR_FILE_NOT_FOUND) error = result;
    dlg_text_release(&path);
    entry += length + (entry[length] != '\0');
  }
  return error;
}

static DWORD open_by_name(const char *name, HMODULE *out) {
  dlg_wide wide;
  if (dlg_widen(name, &wide) && (*out = LoadLibraryExW(wide.text, NULL, SAFE_FOLDERS)))
    return ERROR_SUCCESS;
  DWORD first = GetLastError(), second = open_on_path(name, out);
  return first == ERROR_MOD_NOT_FOUND ? second : first;
}

dlgpu_status dlg_library_load(const char *name, void **out) {
  HMODULE library = NULL;
  DWORD mode;
  /* A damaged file would open a dialog. */
  SetThreadErrorMode(SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX, &mode);
  DWORD error =
      dlg_path_folder_length(name) ? open_file(name, &library) : open_by_name(name, &library);
  SetThreadErrorMode(mode, NULL);
  *out = library;
  if (library) return DLGPU_OK;
  if (error == ERROR_FILE_NOT_FOUND) return dlg_fail(DLGPU_ERR_NOT_FOUND, "%s", strerror(ENOENT));
  if (error == ERROR_MOD_NOT_FOUND)
    dlg_note_cause("a DLL that it needs is not beside it, beside the program or in System32");
  else if (error == ERROR_BAD_EXE_FORMAT)
    dlg_note_cause("it is not a DLL for 64-bit programs");
  else
    dlg_note_system_error(error);
  return DLGPU_ERR_UNAVAILABLE;
}

void dlg_library_close(void *library) {
  FreeLibrary(library);
}

const void *dlg_library_variable(void *library, const char *name) {
  return (const void *)(uintptr_t)dlg_library_symbol(library, name);
}

dlg_function dlg_library_symbol(void *library, const char *name) {
  return (dlg_function)GetProcAddress(library, name);
}

void dlg_text_add_module(dlg_text *out, HMODULE module) {
  dlg_wide wide;
  DWORD length = GetModuleFileNameW(module, wide.text, DLG_WIDE_CAPACITY);
  if (length && length < DLG_WIDE_CAPACITY) dlg_text_add_wide_path(out, wide.text);
}

const char *dlg_library_path(void *library, const char *symbol) {
  (void)symbol;
  dlg_text path = {0};
  dlg_text_add_module(&path, library);
  return dlg_text_keep(&path);
}

const char *dlg_library_holding(const void *address) {
  HMODULE module;
  DWORD flags =
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
  return GetModuleHandleExW(flags, address, &module) ? dlg_library_path(module, "") : NULL;
}

/* Here a tool takes the loader's own place. */
const char *dlg_library_preloaded(const char *symbol) {
  (void)symbol;
  return NULL;
}

bool dlg_library_is_cut_short(const char *path) {
  dlg_file_facts facts;
  return dlg_file_examine(path, &facts) && facts.is_regular && !facts.size;
}
