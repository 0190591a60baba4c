/* The drivers' settings, and what every call goes through: the lock, counts and faults. */
#include "fake/common/common.h"

#include <pthread.h>
#include <stdarg.h>
#include <unistd.h>

static fake_state states[3];

fake_driver fake_cuda = {.version = 13000,
                         .device_count = 1,
                         .devices = {{.name = "Fake CUDA GPU", .card = 0x11}},
                         .state = &states[0]};
fake_driver fake_opencl = {.version = 1020,
                           .device_count = 1,
                           .devices = {{.name = "Fake OpenCL GPU", .card = 0x22}},
                           .state = &states[1]};
fake_driver fake_nvrtc = {
    .version = 12040, .oldest_arch = 50, .newest_arch = 90, .state = &states[2]};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *present_call;
static const char *first_violation;

/* Present under ThreadSanitizer, which must not see this lock: it orders every driver call after
 * every other, and so would hide the races of the code that makes them. */
typedef void annotation(const char *file, int line);
#ifdef _WIN32
#define annotate(note) (void)0
#else
__attribute__((weak)) annotation AnnotateIgnoreSyncBegin, AnnotateIgnoreSyncEnd,
    AnnotateIgnoreWritesBegin, AnnotateIgnoreWritesEnd;

static void annotate(annotation *note) {
  if (note) note(__FILE__, __LINE__);
}
#endif

void fake_lock(void) {
  annotate(AnnotateIgnoreSyncBegin);
  annotate(AnnotateIgnoreWritesBegin); /* and reads */
  pthread_mutex_lock(&lock);
}

void fake_unlock(void) {
  pthread_mutex_unlock(&lock);
  annotate(AnnotateIgnoreWritesEnd);
  annotate(AnnotateIgnoreSyncEnd);
}

static size_t *count_of(fake_state *state, const char *call) {
  size_t i = 0;
  while (state->calls[i].name[0] && strcmp(state->calls[i].name, call) != 0)
    i++;
  if (!state->calls[i].name[0])
    snprintf(state->calls[i].name, sizeof state->calls[i].name, "%s", call);
  return &state->calls[i].count;
}

static int next_fault(fake_state *state, const char *call) {
  fake_fault *fault = &state->fault;
  if (fault->choose) return fault->choose(call);
  if (!fault->code || (fault->call && strcmp(fault->call, call) != 0)) return 0;
  if (state->faults_met && !fault->lasting) return 0;
  if (fault->skip) {
    fault->skip--;
    return 0;
  }
  state->faults_met++;
  return fault->code;
}

int fake_enter(fake_driver *driver, const char *function) {
  fake_state *state = driver->state;
  fake_lock();
  present_call = function + strlen("fake_");
  if (state->process && state->process != getpid() && driver != &fake_nvrtc) {
    fprintf(stderr, "%s was called in a forked child, where a real driver hangs\n", present_call);
    abort();
  }
  state->process = getpid();
  state->call_count++;
  ++*count_of(state, present_call);
  return next_fault(state, present_call);
}

void fake_leave(const int *fault) {
  (void)fault;
  fake_unlock();
}

void fake_violation(const char *format, ...) {
  enum { CAPACITY = 512 };
  if (first_violation) return;
  char *text = fake_keep(CAPACITY);
  int length = snprintf(text, CAPACITY, "%s: ", present_call);
  va_list args;
  va_start(args, format);
  vsnprintf(text + length, CAPACITY - (size_t)length, format, args);
  va_end(args);
  first_violation = text;
}

const char *fake_take_violation(void) {
  fake_lock();
  const char *text = first_violation;
  first_violation = NULL;
  fake_unlock();
  return text;
}

bool fake_exports(const fake_driver *driver, const char *name) {
  for (const char *word = driver->missing_symbols; word && *word; word += strspn(word, " ")) {
    size_t length = strcspn(word, " ");
    if (length == strlen(name) && !strncmp(word, name, length)) return false;
    word += length;
  }
  return true;
}

void fake_fail(fake_driver *driver, fake_fault fault) {
  fake_lock();
  driver->state->fault = fault;
  driver->state->faults_met = 0;
  fake_unlock();
}

static size_t read_locked(const size_t *count) {
  fake_lock();
  size_t value = *count;
  fake_unlock();
  return value;
}

size_t fake_faults_met(fake_driver *driver) {
  return read_locked(&driver->state->faults_met);
}

size_t fake_live(fake_driver *driver, fake_kind kind) {
  return read_locked(&driver->state->live[kind]);
}

size_t fake_pending(fake_driver *driver) {
  return read_locked(&driver->state->pending);
}

size_t fake_calls(fake_driver *driver, const char *call) {
  fake_lock();
  size_t count = call ? *count_of(driver->state, call) : driver->state->call_count;
  fake_unlock();
  return count;
}

fake_launch fake_last_launch(fake_driver *driver) {
  fake_lock();
  fake_launch launch = driver->state->last_launch;
  fake_unlock();
  return launch;
}
