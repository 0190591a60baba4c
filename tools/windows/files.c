/* What ../common/files.c and stopwatch.h are elsewhere. The manifest has made paths UTF-8. */
#include "files.h"
#include "stopwatch.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

enum { MAX_LONG_PATH = 4096 };

static HANDLE open_existing(const char *path, DWORD access) {
  return CreateFileA(path, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                     OPEN_EXISTING, 0, NULL);
}

static bool identify(const char *path, BY_HANDLE_FILE_INFORMATION *out) {
  HANDLE file = open_existing(path, 0);
  if (file == INVALID_HANDLE_VALUE) return false;
  bool is_known = GetFileInformationByHandle(file, out);
  CloseHandle(file);
  return is_known;
}

bool is_same_file(const char *a, const char *b) {
  BY_HANDLE_FILE_INFORMATION first, second;
  return identify(a, &first) && identify(b, &second) &&
         first.dwVolumeSerialNumber == second.dwVolumeSerialNumber &&
         first.nFileIndexHigh == second.nFileIndexHigh &&
         first.nFileIndexLow == second.nFileIndexLow;
}

static bool set_errno(DWORD error) {
  errno = error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND     ? ENOENT
          : error == ERROR_ACCESS_DENIED || error == ERROR_SHARING_VIOLATION ? EACCES
          : error == ERROR_DISK_FULL                                         ? ENOSPC
          : error == ERROR_INVALID_NAME                                      ? EINVAL
                                                                             : EIO;
  return false;
}

static bool fill_and_close(HANDLE file, const char *data, size_t size) {
  bool is_written = true;
  for (DWORD count = 0; size && is_written; data += count, size -= count)
    is_written = WriteFile(file, data, size < MAXLONG ? (DWORD)size : MAXLONG, &count, NULL) ||
                 set_errno(GetLastError());
  CloseHandle(file);
  return is_written;
}

static bool fill_and_move(const char *path, const void *data, size_t size) {
  char temporary[MAX_LONG_PATH + 32];
  snprintf(temporary, sizeof temporary, "%s.%lu.tmp", path, GetCurrentProcessId());
  HANDLE file = CreateFileA(temporary, GENERIC_WRITE, 0, NULL, CREATE_NEW, 0, NULL);
  if (file == INVALID_HANDLE_VALUE) return set_errno(GetLastError());
  bool is_saved =
      fill_and_close(file, data, size) &&
      (MoveFileExA(temporary, path, MOVEFILE_REPLACE_EXISTING) || set_errno(GetLastError()));
  if (!is_saved) DeleteFileA(temporary);
  return is_saved;
}

bool save_file(const char *path, const void *data, size_t size) {
  HANDLE old = open_existing(path, GENERIC_WRITE);
  if (old == INVALID_HANDLE_VALUE)
    return GetLastError() == ERROR_FILE_NOT_FOUND ? fill_and_move(path, data, size)
                                                  : set_errno(GetLastError());
  /* Moving would put a plain file in the place of NUL, a pipe or a symbolic link. */
  if (GetFileType(old) != FILE_TYPE_DISK) return fill_and_close(old, data, size);
  char target[MAX_LONG_PATH];
  DWORD length = GetFinalPathNameByHandleA(old, target, sizeof target, 0);
  CloseHandle(old);
  return fill_and_move(length && length < sizeof target ? target : path, data, size);
}

double seconds_now(void) {
  LARGE_INTEGER now, rate;
  QueryPerformanceCounter(&now);
  QueryPerformanceFrequency(&rate);
  return (double)now.QuadPart / (double)rate.QuadPart;
}
