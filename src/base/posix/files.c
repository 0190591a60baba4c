#include "base/error.h"
#include "base/os.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

/* The other errors mean that for this user nothing is there. glob takes it as its error handler. */
static int leaves_doubt(const char *path, int error) {
  (void)path;
  return error != ENOENT && error != ENOTDIR && error != EACCES && error != ENAMETOOLONG &&
         error != ELOOP;
}

bool dlg_file_examine(const char *path, dlg_file_facts *out) {
  struct stat facts;
  if (stat(path, &facts) != 0) {
    out->is_in_doubt = leaves_doubt(path, errno);
    return false;
  }
  *out = (dlg_file_facts){
      .size = (uint64_t)facts.st_size,
      .modified_ns = (int64_t)facts.st_mtim.tv_sec * 1000000000 + facts.st_mtim.tv_nsec,
      .is_folder = S_ISDIR(facts.st_mode),
      .is_regular = S_ISREG(facts.st_mode),
      .is_private = facts.st_uid == geteuid() && !(facts.st_mode & (S_IWGRP | S_IWOTH)),
  };
  return true;
}

static dlgpu_status file_failure(const char *verb, const char *path) {
  return dlg_fail(DLGPU_ERR_NOT_FOUND, "cannot %s \"%s\": %s", verb, path, strerror(errno));
}

static dlgpu_status read_all(int file, const char *path, size_t limit, dlg_text *out) {
  char chunk[16384];
  for (size_t total = 0;;) {
    ssize_t count = read(file, chunk, sizeof chunk);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return file_failure("read", path);
    total += (size_t)count;
    if (total > limit)
      return dlg_fail(DLGPU_ERR_LIMIT, "\"%s\" is past the limit of %zu bytes", path, limit);
    dlg_text_append(out, chunk, (size_t)count);
    if (out->failed) return dlg_no_memory();
    if (count == 0) return DLGPU_OK;
  }
}

dlgpu_status dlg_file_read(const char *path, size_t limit, dlg_text *out) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return file_failure("read", path);
  dlgpu_status status = read_all(file, path, limit, out);
  close(file);
  return status;
}

static bool write_all(int file, const char *bytes, size_t size) {
  while (size) {
    ssize_t count = write(file, bytes, size);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    bytes += count;
    size -= (size_t)count;
  }
  return true;
}

static dlgpu_status write_and_rename(char *temporary, const char *path, const void *bytes,
                                     size_t size) {
  int file = mkostemp(temporary, O_CLOEXEC);
  if (file < 0) return file_failure("write", path);
  bool written = write_all(file, bytes, size);
  if (close(file) == 0 && written && rename(temporary, path) == 0) return DLGPU_OK;
  dlgpu_status status = file_failure("write", path);
  unlink(temporary);
  return status;
}

dlgpu_status dlg_file_replace(const char *path, const void *bytes, size_t size) {
  dlg_text temporary = {0};
  dlg_text_format(&temporary, "%s.XXXXXX", path);
  dlgpu_status status =
      temporary.failed ? dlg_no_memory() : write_and_rename(temporary.data, path, bytes, size);
  dlg_text_release(&temporary);
  return status;
}

FILE *dlg_file_create(const char *path) {
  return fopen(path, "wbe");
}

void dlg_file_touch(const char *path) {
  utimensat(AT_FDCWD, path, NULL, 0);
}

bool dlg_file_remove(const char *path) {
  return unlink(path) == 0 || errno == ENOENT;
}

bool dlg_folder_create(const char *path) {
  dlg_text prefix = {0};
  for (const char *c = path; *c; c++) {
    dlg_text_append(&prefix, c, 1);
    if (!prefix.failed && (c[1] == '/' || !c[1])) mkdir(prefix.data, S_IRWXU);
  }
  dlg_text_release(&prefix);
  dlg_file_facts facts;
  return dlg_file_examine(path, &facts) && facts.is_folder;
}

bool dlg_folder_match(const char *folder, const char *pattern,
                      void (*visit)(const char *path, void *user), void *user) {
  dlg_text whole = {0};
  for (const char *c = folder; *c; c++)
    dlg_text_format(&whole, strchr("*?[\\", *c) ? "\\%c" : "%c", *c);
  dlg_text_format(&whole, "/%s", pattern);
  glob_t matches = {0};
  /* Of several folders, one that cannot be read does not hide the others. */
  int result = whole.failed
                   ? GLOB_NOSPACE
                   : glob(whole.data, 0, strchr(pattern, '/') ? NULL : leaves_doubt, &matches);
  if (result == GLOB_NOSPACE) dlg_count_shortage(NULL);
  for (size_t i = 0; result == 0 && i < matches.gl_pathc; i++)
    visit(matches.gl_pathv[i], user);
  globfree(&matches);
  dlg_text_release(&whole);
  return result == 0 || result == GLOB_NOMATCH;
}

bool dlg_path_is_absolute(const char *path) {
  return path[0] == '/';
}

size_t dlg_path_folder_length(const char *path) {
  const char *last = strrchr(path, '/');
  return last ? (size_t)(last - path) + 1 : 0;
}

char *dlg_path_resolve(dlg_arena *arena, const char *path) {
  char *resolved = realpath(path, NULL);
  if (!resolved && errno == ENOMEM) dlg_count_shortage(NULL);
  char *copy = resolved ? dlg_arena_string(arena, resolved) : NULL;
  free(resolved);
  return copy;
}
