/* CUDA's runtime, on dlgpu's public calls.
 *
 * An error becomes the thread's last one where it is made, by dlgcc_fail or dlgcc_check. One lock
 * guards all tables and the order among streams, and is not held while waiting for a device. */
#ifndef DLGCC_RUNTIME_H
#define DLGCC_RUNTIME_H

#include <cuda_runtime.h>
#include <dlgpu.h>
#include <dlgpu_cc/stubs.h>

#pragma GCC visibility push(hidden)

/* ---- errors.c ---- */

#define TRY(call)                           \
  do {                                      \
    cudaError_t tried = (call);             \
    if (tried != cudaSuccess) return tried; \
  } while (0)

void dlgcc_note(cudaError_t error);

static inline cudaError_t dlgcc_fail(cudaError_t error) {
  dlgcc_note(error);
  return error;
}

static inline cudaError_t dlgcc_require(bool holds) {
  return holds ? cudaSuccess : dlgcc_fail(cudaErrorInvalidValue);
}

cudaError_t dlgcc_check(dlgpu_status status);
/* For a call with rules that NVIDIA's lacks. It also prints why an argument is invalid. */
cudaError_t dlgcc_check_aloud(dlgpu_status status);
/* For the failure of queued work that dlgpu_last_error() tells of. It notes and prints nothing. */
cudaError_t dlgcc_error_of_loss(void);
bool dlgcc_is_checked(void);

/* dlgpu's last error, without the name of a call that the program never made. */
const char *dlgcc_cause(void);

/* Many programs never look at an error. One that would not have come with nvcc is also printed. */
__attribute__((format(printf, 1, 2))) void dlgcc_tell(const char *format, ...);

static inline cudaError_t dlgcc_refuse(const char *what) {
  dlgcc_tell("%s is not supported", what);
  return dlgcc_fail(cudaErrorNotSupported);
}

/* For the runtime's own small records. It is all zero; without memory, the program ends. */
__attribute__((returns_nonnull)) void *dlgcc_new(size_t size);

/* ---- devices.c ---- */

enum { DLGCC_MOST_DEVICES = 64 };

typedef struct dlgcc_device dlgcc_device;
typedef struct dlgcc_capture dlgcc_capture;

struct CUstream_st {
  dlgcc_device *device;
  dlgpu_stream *queue;
  dlgcc_capture *capture;
  unsigned flags;
  int priority;
  /* The commands that the legacy stream was given, or how many of those this one follows. */
  uint64_t count;
  bool is_busy; /* it has work that the legacy stream does not yet follow */
  cudaStream_t next_busy, next_captured;
};

struct dlgcc_device {
  int number;
  const dlgpu_device *info;
  dlgpu_context *context; /* NULL until it is used */
  struct CUstream_st legacy;
  cudaStream_t busy;
  _Atomic size_t limits[cudaLimitMallocHeapSize + 1]; /* on CUDA, the driver has them instead */
};

void dlgcc_lock(void);
void dlgcc_unlock(void);

/* Without a context, and with one. */
cudaError_t dlgcc_device_at(int number, dlgcc_device **out);
cudaError_t dlgcc_current_device(dlgcc_device **out);

/* A call of NVIDIA's driver stands between these two. The second is given its result. */
cudaError_t dlgcc_enter_driver(const dlgcc_device *device, const char *name, dlgpu_function *out);
cudaError_t dlgcc_leave_driver(const dlgcc_device *device, int result);

/* ---- streams.c ---- */

static inline bool dlgcc_names_legacy(cudaStream_t handle) {
  return !handle || handle == cudaStreamLegacy;
}

/* The stream behind a handle, which may stand for the legacy one. */
cudaError_t dlgcc_stream_of(cudaStream_t handle, cudaStream_t *out);

/* Every command stands between these two, which keep the legacy stream's order. It goes on `queue`,
 * which in a capture is the recorder. The second hands on the command's result. */
typedef struct dlgcc_command {
  cudaStream_t stream;
  dlgpu_stream *queue;
} dlgcc_command;

cudaError_t dlgcc_begin(cudaStream_t handle, dlgcc_command *out);
cudaError_t dlgcc_end(dlgcc_command command, cudaError_t result);

/* Follows every wait for a device, and hands on its result. */
cudaError_t dlgcc_after_wait(dlgpu_status status);

/* ---- graphs.c ---- */

dlgpu_stream *dlgcc_recorder_of(const dlgcc_capture *capture);
/* Events outlive a capture, and so know it by its number. Both are called under the lock. */
uint64_t dlgcc_number_of(const dlgcc_capture *capture);
cudaError_t dlgcc_join_capture(cudaStream_t stream, uint64_t number);
/* Under the lock. The legacy stream is of no use while a stream that it follows is captured. */
cudaError_t dlgcc_admit_legacy_work(const dlgcc_device *device);
/* For a call that cannot be captured, which spoils the capture. */
cudaError_t dlgcc_forbid_capture(cudaStream_t stream);

/* ---- ranges.c: sets of ranges of addresses, used under the lock ---- */

/* The first member of whatever is kept in a set. It is not empty. */
typedef struct dlgcc_range {
  uintptr_t start;
  size_t size;
} dlgcc_range;

/* False if it overlaps another. */
bool dlgcc_range_add(void **set, dlgcc_range *range);
void dlgcc_range_remove(void **set, const dlgcc_range *range);
void *dlgcc_range_at(void *const *set, uintptr_t address);

/* ---- allocations.c ---- */

/* What a pointer points to. */
typedef struct dlgcc_place {
  enum cudaMemoryType type;
  dlgcc_device *device;  /* NULL for the host's ordinary memory */
  dlgpu_mem rest;        /* from there to the end of its allocation */
  dlgpu_mem for_kernels; /* the same, or null where kernels cannot reach it */
  size_t room;           /* its size, which registered memory has too */
  bool is_mapped;        /* to the program it is the host's, though it is managed */
} dlgcc_place;

dlgcc_place dlgcc_place_of(const void *pointer);

static inline bool dlgcc_is_on_device(dlgcc_place place) {
  return place.type == cudaMemoryTypeDevice || place.type == cudaMemoryTypeManaged;
}

/* Gives a pointer to a program's variable. */
cudaError_t dlgcc_adopt(dlgcc_device *device, dlgpu_mem mem, void **pointer);

/* ---- units.c ---- */

typedef struct dlgcc_unit dlgcc_unit;

/* The name that the device has for the key of a kernel or a variable. */
const char *dlgcc_name_for(const struct dlgpu_cc_unit *unit, const char *key);

/* These two are called under the lock. */
dlgcc_unit *dlgcc_unit_of(const struct dlgpu_cc_unit *given);
dlgpu_status dlgcc_load_all(dlgcc_device *device);

cudaError_t dlgcc_global_of(dlgcc_unit *unit, dlgcc_device *device, const char *name,
                            dlgpu_mem *out);
cudaError_t dlgcc_open_kernel(dlgpu_cc_kernel *kernel, dlgcc_device *device, dlgpu_kernel **out);
cudaError_t dlgcc_kernel_of_stub(const void *stub, dlgpu_cc_kernel **out);
/* Whether this is the first time that something is told of the kernel. */
bool dlgcc_is_first_complaint(dlgpu_cc_kernel *kernel);

/* ---- variables.c ---- */

/* A __managed__ variable is copied to the device before kernels run, and back after a wait. */
bool dlgcc_has_managed_variables(void);
cudaError_t dlgcc_lend_managed(dlgcc_device *device);
cudaError_t dlgcc_take_back_managed(void);
/* Called once kernels are queued, since another thread's wait may have come between. */
void dlgcc_note_lent(const dlgcc_device *device);
/* The bytes from an address in such a variable to its end, or 0. */
size_t dlgcc_managed_room(const void *pointer);
/* The device's side of an address in such a variable, or the null dlgpu_mem. */
cudaError_t dlgcc_managed_at(const void *pointer, dlgcc_device *device, dlgpu_mem *out);

/* ---- arrays.c ---- */

struct cudaArray {
  dlgpu_image image;
  dlgpu_image_shape shape;
  size_t texel_bytes;
};

/* Fills in the channels and the type. */
cudaError_t dlgcc_describe_format(struct cudaChannelFormatDesc format, struct cudaArray *out);
cudaError_t dlgcc_copy_with_array(const struct cudaMemcpy3DParms *copy, cudaStream_t stream);

/* ---- What a reset ends, in this order and under the lock ---- */

void dlgcc_forget_variables(const dlgcc_device *device);
void dlgcc_free_all(const dlgcc_device *device);
void dlgcc_unload_all(const dlgcc_device *device);

#pragma GCC visibility pop

#endif
