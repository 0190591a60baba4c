/* Deciding which step fails, and failing driver calls, file operations and thread starts. */
#include "faults.h"

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <stdarg.h>
#include <sys/stat.h>

static atomic_bool is_failing;
static atomic_size_t steps, failed_waits;

static void note_site(size_t number) {
  enum { DEPTH = 8, SLOTS = 1 << 16 };
  static atomic_bool was_seen[SLOTS];
  void *callers[DEPTH];
  uint64_t hash = 0;
  for (int i = backtrace(callers, DEPTH); i--;)
    hash = (hash + (uintptr_t)callers[i]) * 0x9E3779B97F4A7C15;
  if (number >= MAX_STEPS) fail_run("the scenario has too many steps");
  shared->is_new_site[number] = !atomic_exchange(&was_seen[(hash >> 32) % SLOTS], true);
}

bool step_fails(step_kind kind, const char *name) {
  if (!is_failing || kind != planned.cause->kind) return false;
  size_t number = ++steps;
  if (!planned.number) note_site(number);
  if (number == planned.number) {
    snprintf(shared->failed_step, sizeof shared->failed_step, "%s", name);
    shared->has_failed = true;
    return true;
  }
  return planned.is_lasting && planned.number && number > planned.number;
}

bool has_failed(void) {
  return planned.number && steps >= planned.number;
}

bool has_failed_at(step_kind kind) {
  return has_failed() && planned.cause->kind == kind;
}

bool waits_have_failed(void) {
  return planned.is_lasting && failed_waits;
}

static int driver_code(const char *call) {
  bool is_push = !strcmp(call, "cuCtxPushCurrent_v2");
  /* Without its context nothing could be released, and leaks would not show. */
  if ((is_push && has_failed()) || !step_fails(DRIVER_CALL, call)) return 0;
  failed_waits += is_push || strstr(call, "Synchronize") || !strcmp(call, "clFinish") ||
                  !strcmp(call, "clWaitForEvents");
  if (call[0] == 'n') return planned.cause->nvrtc_code;
  return call[1] == 'l' ? planned.cause->opencl_code : planned.cause->cuda_code;
}

void set_failing(bool is_on) {
  fake_driver *const drivers[] = {&fake_cuda, &fake_opencl, &fake_nvrtc};
  for (size_t i = 0; i < COUNT(drivers); i++)
    fake_fail(drivers[i], (fake_fault){.choose = driver_code});
  is_failing = is_on;
}

WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument)) {
  if (step_fails(THREAD_START, "pthread_create")) return EAGAIN;
  return __real_pthread_create(thread, attributes, run, argument);
}

static bool file_fails(const char *name) {
  if (!step_fails(FILE_OPERATION, name)) return false;
  errno = EIO;
  return true;
}

#define WRAP_FILE(type, name, parameters, failure, ...)                \
  WRAP(type, name, parameters) {                                       \
    return file_fails(#name) ? (failure) : __real_##name(__VA_ARGS__); \
  }

WRAP_FILE(ssize_t, read, (int file, void *bytes, size_t size), -1, file, bytes, size)
WRAP_FILE(ssize_t, pread64, (int file, void *bytes, size_t size, off64_t at), -1, file, bytes, size,
          at)
WRAP_FILE(ssize_t, write, (int file, const void *bytes, size_t size), -1, file, bytes, size)
WRAP_FILE(ssize_t, readlink, (const char *path, char *out, size_t size), -1, path, out, size)
WRAP_FILE(int, stat64, (const char *path, struct stat64 *out), -1, path, out)
WRAP_FILE(int, mkostemp64, (char *pattern, int flags), -1, pattern, flags)
WRAP_FILE(int, access, (const char *path, int mode), -1, path, mode)
WRAP_FILE(int, mkdir, (const char *path, mode_t mode), -1, path, mode)
WRAP_FILE(int, rename, (const char *from, const char *to), -1, from, to)
WRAP_FILE(int, unlink, (const char *path), -1, path)
WRAP_FILE(int, utimensat, (int folder, const char *path, const struct timespec *times, int flags),
          -1, folder, path, times, flags)
WRAP_FILE(FILE *, fopen64, (const char *path, const char *mode), NULL, path, mode)
WRAP_FILE(int, fflush, (FILE * file), EOF, file)
WRAP_FILE(int, fseek, (FILE * file, long offset, int origin), -1, file, offset, origin)

WRAP(int, open64, (const char *path, int flags, ...)) {
  va_list rest;
  va_start(rest, flags);
  mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return file_fails("open") ? -1 : __real_open64(path, flags, mode);
}

/* On Linux the file is closed even when this fails. */
WRAP(int, close, (int file)) {
  int result = __real_close(file);
  return file_fails("close") ? -1 : result;
}

WRAP(int, glob64,
     (const char *pattern, int flags, int (*on_error)(const char *, int), glob64_t *out)) {
  if (step_fails(ALLOCATION, "glob")) return GLOB_NOSPACE;
  return file_fails("glob") ? GLOB_ABORTED : __real_glob64(pattern, flags, on_error, out);
}

/* The machine's own libraries are never opened. */
WRAP(void *, dlopen, (const char *name, int flags)) {
  if (!name) return __real_dlopen(NULL, flags);
  bool is_ours = !strncmp(name, BUILD_FOLDER, strlen(BUILD_FOLDER)) || strstr(name, "/kernels-");
  return __real_dlopen(is_ours && !file_fails("dlopen") ? name : "/absent/library", flags);
}
