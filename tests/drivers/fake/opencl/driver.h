/* What the files of the fake OpenCL library share. It plays the loader and its drivers at once. */
#ifndef FAKE_OPENCL_DRIVER_H
#define FAKE_OPENCL_DRIVER_H

#include "fake/common/common.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#define REQUIRED(name) __typeof__(name) fake_##name;
#include "opencl/symbols.h"
#undef REQUIRED
/* Of OpenCL 2. */
void *fake_clSVMAlloc(cl_context context, cl_bitfield flags, size_t size, cl_uint alignment);
void fake_clSVMFree(cl_context context, void *address);
cl_int fake_clSetKernelExecInfo(cl_kernel kernel, cl_uint what, size_t size, const void *value);
enum { DEVICE_SVM_CAPABILITIES = 0x1053, KERNEL_EXEC_INFO_SVM_PTRS = 0x11B6 };

enum { MAX_GROUP = 256 };

/* What NVIDIA's driver answers after a kernel's fault. */
#define DEVICE_LOST (-9999)

/* Returns a failure to the caller. */
#define TRY(call)            \
  do {                       \
    cl_int tried = (call);   \
    if (tried) return tried; \
  } while (0)

/* Opens a function that returns a code, and returns at once if it is to fail. */
#define ENTER()             \
  FAKE_ENTER(&fake_opencl); \
  TRY(fault)

struct _cl_context {
  fake_object object;
};

struct _cl_command_queue {
  fake_queue queue;
};

struct _cl_mem {
  fake_buffer buffer;
  cl_mem_flags flags;
  size_t pitch; /* of an image */
};

typedef struct parameter {
  char name[64], type[64];
  cl_kernel_arg_address_qualifier space;
  size_t size; /* 0 for a type that the fake does not know */
} parameter;

typedef struct definition {
  struct definition *next;
  char name[128];
  size_t count;
  parameter parameters[FAKE_MAX_PARAMS];
} definition;

struct _cl_program {
  fake_object object;
  const char *text;
  bool is_binary, is_built, has_argument_info;
  definition *kernels;
};

/* A clGet*Info, and its last four arguments. */
typedef struct reply {
  const char *call;
  unsigned what; /* 0 where no lie is to be told */
  size_t capacity;
  void *value;
  size_t *size;
} reply;
#define REPLY ((reply){__func__, what, capacity, value, size})

cl_int answer(reply to, const void *value, size_t size);
cl_int answer_text(reply to, const char *text);
#define ANSWER(to, type, ...) answer(to, &(type){__VA_ARGS__}, sizeof(type))

/* The last three arguments of every clEnqueue*. */
typedef struct ordering {
  cl_uint count;
  const cl_event *after;
  cl_event *event;
} ordering;

/* Whether the handle is live, and of the same context as `sibling` unless that is NULL. */
cl_int check(const void *handle, fake_kind kind, const void *sibling);
cl_int retain(void *handle, fake_kind kind);
cl_int release(void *handle, fake_kind kind, int fault);
/* Ends a function that returns a handle. */
void *hand_over(void *made, cl_int result, cl_int *error);

cl_device_id device_of(const void *handle);
const fake_device *settings_of(const void *handle);
uint64_t max_allocation(size_t device);

/* Checks that the queue may use the buffer, and commits its memory. */
cl_int place_in(cl_command_queue queue, cl_mem memory, size_t offset, fake_place *out);
cl_int submit(cl_command_queue handle, const fake_command *command, bool blocks, ordering order);

/* One end of a copy: a buffer, or else host memory. */
typedef struct side {
  cl_mem memory;
  const void *host;
  const size_t *origin;
  size_t pitch;
} side;

#define IN_BUFFER(memory, offset) ((side){memory, NULL, (size_t[3]){offset}, 0})
#define ON_HOST(host) ((side){NULL, host, (size_t[3]){0}, 0})

cl_int create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_mem *out);
cl_int copy(cl_command_queue queue, side to, side from, const size_t *region, bool blocks,
            ordering order);

extern fake_point last_launch_with_reach;
/* Checks the addresses that a kernel is told of. */
cl_int note_reach(void *const *addresses, size_t count);

/* The kernels that a source defines, in order. */
definition *read_kernels(const char *text);

#endif
