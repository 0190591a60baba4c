#include "files.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool is_same_file(const char *a, const char *b) {
  struct stat first, second;
  return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

static bool write_and_close(FILE *file, const void *data, size_t size) {
  if (!file) return false;
  bool written = fwrite(data, 1, size, file) == size;
  return fclose(file) == 0 && written;
}

static bool write_and_rename(const char *path, const void *data, size_t size) {
  char temporary[PATH_MAX + 32];
  snprintf(temporary, sizeof temporary, "%s.%ld.tmp", path, (long)getpid());
  FILE *file = fopen(temporary, "wbx");
  if (!file) return false;
  if (write_and_close(file, data, size) && rename(temporary, path) == 0) return true;
  int cause = errno;
  remove(temporary);
  errno = cause;
  return false;
}

bool save_file(const char *path, const void *data, size_t size) {
  struct stat old;
  if (stat(path, &old) != 0) return errno == ENOENT && write_and_rename(path, data, size);
  /* Renaming would put a plain file in the place of /dev/null, a pipe or a symbolic link. */
  if (!S_ISREG(old.st_mode)) return write_and_close(fopen(path, "wb"), data, size);
  char target[PATH_MAX];
  return access(path, W_OK) == 0 && realpath(path, target) && write_and_rename(target, data, size);
}
