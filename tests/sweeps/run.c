/* One run of a scenario, and what it is held to. */
#include "faults.h"

#include <dirent.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <unistd.h>

enum { ABANDONED = 1, ABSENT, MAX_FILES = 32 };

static jmp_buf way_out;
static bool is_recovering, has_been_reported, has_wrapped;
static size_t observation_count;

void fail_run(const char *pattern, ...) {
  va_list args;
  va_start(args, pattern);
  vfprintf(stderr, pattern, args);
  va_end(args);
  fprintf(stderr, "\nThe last error: %s\n", dlgpu_last_error());
  abort();
}

void begin_failing(void) {
  set_failing(!is_recovering);
}

void stop_failing(void) {
  set_failing(false);
}

void observe_bytes(const void *bytes, size_t size) {
  uint64_t hash = size;
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001B3;
  EXPECT(observation_count < MAX_OBSERVATIONS);
  uint64_t *known = &shared->observations[observation_count++];
  if (!planned.number) *known = hash;
  if (*known != hash)
    fail_run("with no failure, this was different: %.*s", (int)size, (const char *)bytes);
}

void observe(const char *pattern, ...) {
  char text[1024];
  va_list args;
  va_start(args, pattern);
  vsnprintf(text, sizeof text, pattern, args);
  va_end(args);
  observe_bytes(text, strlen(text));
}

static bool says(const char *words) {
  return strstr(dlgpu_last_error(), words);
}

static bool names_the_drivers_code(void) {
  int code = dlgpu_last_native_error();
  return code && says("failed with");
}

static bool is_right_failure(dlgpu_status status) {
  const cause *made = planned.cause;
  switch (made->kind) {
  case ALLOCATION: return status == made->status && says("out of host memory");
  case THREAD_START: return status == made->status && says("thread");
  case FILE_OPERATION:
    return (status == DLGPU_ERR_NOT_FOUND || status == DLGPU_ERR_UNAVAILABLE) &&
           (says("cannot") || says("could not"));
  default:
    if (says("clSVMAlloc")) return status == DLGPU_ERR_OUT_OF_MEMORY; /* it gives no code */
    /* The libraries have no code for a lost device. */
    return names_the_drivers_code() &&
           status == (says("_INTERNAL_ERROR") ? DLGPU_ERR_DRIVER : made->status);
  }
}

bool must_repeat(dlgpu_status status, const char *call) {
  if (status == DLGPU_OK) return false;
  if (!has_failed() || has_been_reported || is_recovering)
    fail_run("%s gave %s, though no step of it was made to fail", call, dlgpu_status_name(status));
  if (!is_right_failure(status))
    fail_run("%s gave %s, or the wrong message", call, dlgpu_status_name(status));
  has_been_reported = true;
  if (planned.is_lasting) longjmp(way_out, ABANDONED);
  return true;
}

dlgpu_status unless_absent(dlgpu_status status) {
  if (status != DLGPU_ERR_UNAVAILABLE || !has_failed() || planned.cause->kind == ALLOCATION)
    return status;
  EXPECT(says("no device matches") || says("NVRTC") || says("cannot be loaded"));
  longjmp(way_out, ABSENT);
}

void note_wrapping(void) {
  has_wrapped = true;
}

static void check_driver(fake_driver *driver) {
  if (has_wrapped && waits_have_failed()) return;
  for (fake_kind kind = 0; kind < FAKE_KIND_COUNT; kind++)
    if (fake_live(driver, kind)) fail_run("a driver's %s leaked", fake_kind_name(kind));
  EXPECT(waits_have_failed() || !fake_pending(driver));
}

static int count_open_files(void) {
  int count = 0;
  for (int file = 0; file < MAX_FILES; file++)
    count += fcntl(file, F_GETFD) >= 0;
  return count;
}

static bool has_files(void) {
  DIR *folder = opendir(".");
  int count = 0;
  while (folder && readdir(folder))
    count++;
  if (folder) closedir(folder);
  return count != 2; /* "." and ".." */
}

static void check_that_nothing_is_left(void) {
  const char *violation = fake_take_violation();
  /* A fake that is only made to report a lost device does not drop its work. */
  bool seems_lost = waits_have_failed() && planned.cause->status == DLGPU_ERR_DEVICE_LOST;
  if (violation && !(seems_lost && strstr(violation, " still uses the ")))
    fail_run("%s", violation);
  check_driver(&fake_cuda);
  check_driver(&fake_opencl);
  check_driver(&fake_nvrtc);
}

/* Whether the library has still to show that it works. */
static bool run_body(void) {
  switch (setjmp(way_out)) {
  case ABANDONED: return true;
  case ABSENT: return false;
  default: planned.body(); return planned.is_lasting && has_failed() && !is_recovering;
  }
}

void run_plan(void) {
  int files_before = count_open_files();
  prepare_fakes();
  for (bool goes_on = true; goes_on; is_recovering = true) {
    observation_count = 0;
    goes_on = run_body();
    release_all();
    dlgpu_shutdown();
    set_failing(false);
    /* What could not be waited for was kept until now. */
    if (waits_have_failed()) dlgpu_shutdown();
    check_that_nothing_is_left();
  }
  check_heap();
  /* A trace stays open. */
  EXPECT(count_open_files() <= files_before + (getenv("DLGPU_TRACE") != NULL));
  shared->has_files = has_files();
  shared->has_passed = true;
}
