#include "base/windows/win32.h"

static const uint64_t TICKS_UNTIL_1970 = 116444736000000000, NS_PER_TICK = 100;

/* Others may meanwhile replace or remove the file, as on any system. */
static HANDLE open_existing(const char *path, DWORD access, DWORD flags) {
  dlg_wide wide;
  if (!dlg_widen_path(path, &wide)) return INVALID_HANDLE_VALUE;
  return CreateFileW(wide.text, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                     NULL, OPEN_EXISTING, flags, NULL);
}

static HANDLE open_file_or_folder(const char *path) {
  return open_existing(path, FILE_READ_ATTRIBUTES | READ_CONTROL, FILE_FLAG_BACKUP_SEMANTICS);
}

static uint64_t joined(DWORD high, DWORD low) {
  return (uint64_t)high << 32 | low;
}

bool dlg_leaves_doubt(DWORD error) {
  return error == ERROR_NOT_ENOUGH_MEMORY || error == ERROR_OUTOFMEMORY ||
         error == ERROR_NO_SYSTEM_RESOURCES || error == ERROR_TOO_MANY_OPEN_FILES ||
         error == ERROR_SHARING_VIOLATION || error == ERROR_CRC || error == ERROR_IO_DEVICE ||
         error == ERROR_UNEXP_NET_ERR || error == ERROR_NETNAME_DELETED;
}

bool dlg_file_examine(const char *path, dlg_file_facts *out) {
  HANDLE file = open_file_or_folder(path);
  if (file == INVALID_HANDLE_VALUE) {
    out->is_in_doubt = dlg_leaves_doubt(GetLastError());
    return false;
  }
  BY_HANDLE_FILE_INFORMATION facts;
  *out = (dlg_file_facts){0};
  if (GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &facts)) {
    uint64_t ticks =
        joined(facts.ftLastWriteTime.dwHighDateTime, facts.ftLastWriteTime.dwLowDateTime);
    out->size = joined(facts.nFileSizeHigh, facts.nFileSizeLow);
    out->modified_ns = (int64_t)((ticks - TICKS_UNTIL_1970) * NS_PER_TICK);
    out->is_folder = facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
    out->is_regular = !out->is_folder;
    out->is_private = dlg_is_ours(file);
  }
  CloseHandle(file);
  return true;
}

static dlgpu_status file_failure(const char *verb, const char *path) {
  dlg_note_system_error(GetLastError());
  return dlg_fail(DLGPU_ERR_NOT_FOUND, "cannot %s \"%s\": %s", verb, path, dlg_cause());
}

static dlgpu_status read_all(HANDLE file, const char *path, size_t limit, dlg_text *out) {
  char chunk[16384];
  for (size_t total = 0;;) {
    DWORD count = 0;
    /* That is how a pipe ends. */
    if (!ReadFile(file, chunk, sizeof chunk, &count, NULL) && GetLastError() != ERROR_BROKEN_PIPE)
      return file_failure("read", path);
    if ((total += count) > limit)
      return dlg_fail(DLGPU_ERR_LIMIT, "\"%s\" is past the limit of %zu bytes", path, limit);
    dlg_text_append(out, chunk, count);
    if (out->failed || !count) return out->failed ? dlg_no_memory() : DLGPU_OK;
  }
}

dlgpu_status dlg_file_read(const char *path, size_t limit, dlg_text *out) {
  HANDLE file = open_existing(path, GENERIC_READ, 0);
  if (file == INVALID_HANDLE_VALUE) return file_failure("read", path);
  dlgpu_status status = read_all(file, path, limit, out);
  CloseHandle(file);
  return status;
}

static bool write_all(HANDLE file, const char *bytes, size_t size) {
  for (DWORD count; size; bytes += count, size -= count)
    if (!WriteFile(file, bytes, (DWORD)dlg_min(size, 1 << 24), &count, NULL) || !count)
      return false;
  return true;
}

static dlgpu_status write_and_rename(const char *temporary, const char *path, const void *bytes,
                                     size_t size) {
  dlg_wide from, to;
  if (!dlg_widen_path(temporary, &from) || !dlg_widen_path(path, &to))
    return file_failure("write", path);
  HANDLE file = dlg_create_private(from.text);
  if (file == INVALID_HANDLE_VALUE) return file_failure("write", path);
  dlgpu_status status = write_all(file, bytes, size) ? DLGPU_OK : file_failure("write", path);
  CloseHandle(file);
  if (status == DLGPU_OK && !MoveFileExW(from.text, to.text, MOVEFILE_REPLACE_EXISTING))
    status = file_failure("write", path);
  if (status != DLGPU_OK) DeleteFileW(from.text);
  return status;
}

dlgpu_status dlg_file_replace(const char *path, const void *bytes, size_t size) {
  dlg_text temporary = {0};
  dlg_text_format(&temporary, "%s.%lx-%x", path, GetCurrentThreadId(), (unsigned)dlg_now_ns());
  dlgpu_status status =
      temporary.failed ? dlg_no_memory() : write_and_rename(temporary.data, path, bytes, size);
  dlg_text_release(&temporary);
  return status;
}

FILE *dlg_file_create(const char *path) {
  dlg_wide wide;
  return dlg_widen_path(path, &wide) ? _wfopen(wide.text, L"wbN") : NULL;
}

void dlg_file_touch(const char *path) {
  HANDLE file = open_existing(path, FILE_WRITE_ATTRIBUTES, 0);
  if (file == INVALID_HANDLE_VALUE) return;
  FILETIME now;
  GetSystemTimeAsFileTime(&now);
  SetFileTime(file, NULL, NULL, &now);
  CloseHandle(file);
}

bool dlg_file_remove(const char *path) {
  dlg_wide wide;
  return dlg_widen_path(path, &wide) &&
         (DeleteFileW(wide.text) || GetLastError() == ERROR_FILE_NOT_FOUND);
}

char *dlg_path_resolve(dlg_arena *arena, const char *path) {
  HANDLE file = open_file_or_folder(path);
  if (file == INVALID_HANDLE_VALUE) return NULL;
  dlg_wide wide;
  DWORD length = GetFinalPathNameByHandleW(file, wide.text, DLG_WIDE_CAPACITY, 0);
  CloseHandle(file);
  /* Some drives, such as RAM disks, do not answer that. */
  if ((!length || length >= DLG_WIDE_CAPACITY) && !dlg_widen_path(path, &wide)) return NULL;
  dlg_text resolved = {0};
  dlg_text_add_wide_path(&resolved, wide.text);
  return dlg_text_finish(&resolved, arena);
}
