#include "runtime.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static _Thread_local cudaError_t last_error;

typedef struct {
  cudaError_t code;
  const char *name, *meaning;
} known_error;

static known_error describe(cudaError_t code) {
#define ROW(name, code, meaning) {name, #name, meaning},
  static const known_error ERRORS[] = {DLGPU_CC_ERRORS(ROW)};
  for (size_t i = 0; i < sizeof ERRORS / sizeof *ERRORS; i++)
    if (ERRORS[i].code == code) return ERRORS[i];
  return (known_error){cudaErrorUnknown, "unrecognized error code", "unrecognized error code"};
}

const char *cudaGetErrorName(cudaError_t error) {
  return describe(error).name;
}

const char *cudaGetErrorString(cudaError_t error) {
  return describe(error).meaning;
}

cudaError_t cudaPeekAtLastError(void) {
  return last_error;
}

cudaError_t cudaGetLastError(void) {
  cudaError_t error = last_error;
  last_error = cudaSuccess;
  return error;
}

void dlgcc_note(cudaError_t error) {
  last_error = error;
}

const char *dlgcc_cause(void) {
  const char *sentence = dlgpu_last_error(), *after_call = strstr(sentence, ": ");
  return after_call ? after_call + 2 : sentence;
}

void dlgcc_tell(const char *format, ...) {
  va_list values;
  va_start(values, format);
  flockfile(stderr);
  fputs("dlgpu: ", stderr);
  vfprintf(stderr, format, values);
  fputc('\n', stderr);
  funlockfile(stderr);
  va_end(values);
}

bool dlgcc_is_checked(void) {
  const char *setting = getenv("DLGPU_CHECK");
  return setting && *setting && strcmp(setting, "0") != 0 && strcasecmp(setting, "off") != 0;
}

cudaError_t dlgcc_error_of_loss(void) {
  if (dlgpu_last_error_is_assertion()) return cudaErrorAssert;
  cudaError_t native = describe((cudaError_t)dlgpu_last_native_error()).code;
  return native >= cudaErrorIllegalAddress && native <= cudaErrorLaunchFailure
             ? native
             : cudaErrorLaunchFailure;
}

/* Every later call fails in the same way, so it is told once. A checked run must fail even if the
 * program ignores the error. */
static cudaError_t report_loss(void) {
  static atomic_flag was_told = ATOMIC_FLAG_INIT;
  if (!atomic_flag_test_and_set(&was_told)) dlgcc_tell("%s", dlgcc_cause());
  if (dlgcc_is_checked()) {
    fflush(NULL);
    _Exit(EXIT_FAILURE);
  }
  return dlgcc_error_of_loss();
}

static cudaError_t translate(dlgpu_status status) {
  switch (status) {
  case DLGPU_ERR_INVALID:
  case DLGPU_ERR_LIMIT: return cudaErrorInvalidValue;
  case DLGPU_ERR_OUT_OF_MEMORY: return cudaErrorMemoryAllocation;
  case DLGPU_ERR_DEVICE_LOST: return report_loss();
  default: break;
  }
  dlgcc_tell("%s", dlgcc_cause());
  switch (status) {
  case DLGPU_ERR_UNAVAILABLE: return cudaErrorNoDevice;
  case DLGPU_ERR_UNSUPPORTED: return cudaErrorNotSupported;
  case DLGPU_ERR_COMPILE: return cudaErrorNoKernelImageForDevice;
  case DLGPU_ERR_NOT_FOUND: return cudaErrorInvalidSymbol;
  case DLGPU_ERR_FORKED: return cudaErrorInitializationError;
  default: return cudaErrorUnknown;
  }
}

cudaError_t dlgcc_check(dlgpu_status status) {
  return status == DLGPU_OK ? cudaSuccess : dlgcc_fail(translate(status));
}

cudaError_t dlgcc_check_aloud(dlgpu_status status) {
  if (status == DLGPU_ERR_INVALID || status == DLGPU_ERR_LIMIT) dlgcc_tell("%s", dlgcc_cause());
  return dlgcc_check(status);
}

void *dlgcc_new(size_t size) {
  void *made = calloc(1, size);
  if (made) return made;
  dlgcc_tell("out of memory");
  abort();
}

void dlgpu_cc_called_device_function(const char *name) {
  dlgcc_tell("the host has called %s, which is a function of the device", name);
  abort();
}
