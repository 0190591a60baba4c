/* Controls the fake CUDA, OpenCL and NVRTC libraries, and reads what they saw.
 *
 * A test links only the fakes' common part, so it can set them up before dlgpu loads them, and can
 * tell whether it did. The fakes test our side of the contract, and prove nothing about a GPU.
 *
 * They are stricter than real drivers. Work runs only when a wait needs it, so that a missing
 * dependency shows every time; and misuse, also the kind that a real driver lets pass, is recorded
 * as a violation. They run these kernels, known by name; any other launch is only recorded:
 *
 *   add(uint *to, const uint *from, uint amount, uint count)   to[i] = from[i] + amount
 *   fault()                                                    loses the device
 *   fail(uint *record)            claims a dlg_failure_record, and writes no end to its text
 *   drop()                        OpenCL: fails, and only its own event tells */
#ifndef FAKE_H
#define FAKE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FAKE_MAX_DEVICES = 8, FAKE_MAX_PARAMS = 64, FAKE_MAX_ARGUMENT_BYTES = 1024 };
enum { FAKE_SHARED_BYTES = 48 << 10, FAKE_OPT_IN_SHARED_BYTES = 96 << 10 };

typedef enum fake_device_type { FAKE_GPU, FAKE_CPU, FAKE_ACCELERATOR } fake_device_type;

/* Zero means the default. */
typedef struct fake_device {
  const char *name;
  uint64_t memory; /* 1 GiB */
  uint8_t card;    /* every byte of the UUID, and the PCI bus; on OpenCL, 0 hides both */
  bool is_integrated;
  /* CUDA */
  bool lacks_concurrent_managed;
  int capability; /* 80, for sm_80 */
  /* OpenCL */
  fake_device_type type;
  unsigned platform;
  bool lacks_uuid, lacks_fp64, lacks_compiler;
  bool is_amd; /* it tells its address and its largest block only through AMD's queries */
  const char *driver_version;
} fake_device;

/* Replaces an answer of one function about the first device: with the low bytes of `value`,
 * repeated if it is longer. Of a function that lists, it replaces the count. */
typedef struct fake_lie {
  const char *call; /* NULL: there is no lie */
  unsigned what;    /* the query or the attribute, if the function takes one */
  bool is_size;     /* OpenCL: it is the size of the answer that is replaced */
  uint64_t value;
} fake_lie;

/* Set these before the library is first called. Each driver starts with one GPU. */
typedef struct fake_driver {
  const char *missing_symbols; /* not exported; separated by spaces */
  int version;                 /* as CUDA counts: 12040 is 12.4 */
  int start_code;              /* from cuInit or clGetPlatformIDs */
  size_t device_count;
  fake_device devices[FAKE_MAX_DEVICES];
  fake_lie lie;
  const char *platform_name; /* OpenCL */
  bool finishes_early;       /* OpenCL: clFinish does not wait for what was flushed before */
  bool commits_late;         /* OpenCL: memory runs out at a buffer's first use */
  bool takes_signals; /* OpenCL: enumeration replaces handlers and the stack, as PoCL's does */
  int oldest_arch, newest_arch; /* NVRTC */
  const char *ptx;              /* NVRTC: what follows the header, whatever the source */
  const char *(*lower)(const char *expression); /* NVRTC: otherwise no name is lowered */
  struct fake_state *state;
} fake_driver;

extern fake_driver fake_cuda, fake_opencl, fake_nvrtc;

/* A call that releases something does so even when it is made to fail, so that leaks still show. */
typedef struct fake_fault {
  const char *call; /* NULL: any */
  size_t skip;      /* how many such calls succeed first, from now */
  int code;         /* 0: none fails */
  bool lasting;     /* every such call from then on, instead of one */
  /* If set, it alone gives each call's code. It runs under the fakes' lock. */
  int (*choose)(const char *call);
} fake_fault;

void fake_fail(fake_driver *driver, fake_fault fault);
/* How many calls the latest fault has failed. A sweep is over when a run meets none. */
size_t fake_faults_met(fake_driver *driver);

typedef enum fake_kind {
  FAKE_CONTEXT,
  FAKE_QUEUE,
  FAKE_EVENT,
  FAKE_BUFFER,
  FAKE_PROGRAM,
  FAKE_KERNEL,
  FAKE_GRAPH,
  FAKE_EXECUTABLE,
  FAKE_KIND_COUNT
} fake_kind;

const char *fake_kind_name(fake_kind kind);
size_t fake_live(fake_driver *driver, fake_kind kind);
/* Calls so far of one function, or with NULL of all. */
size_t fake_calls(fake_driver *driver, const char *call);
/* Commands that are queued and have not run. */
size_t fake_pending(fake_driver *driver);

/* The first violation since this was last called, or NULL. */
const char *fake_take_violation(void);

typedef struct fake_launch {
  char kernel[256];
  size_t threads[3], block[3], offset[3];
  size_t shared_bytes; /* added by the launch */
  size_t reach;        /* OpenCL: how many addresses its kernel was last told of */
  size_t count, starts[FAKE_MAX_PARAMS], sizes[FAKE_MAX_PARAMS];
  unsigned char bytes[FAKE_MAX_ARGUMENT_BYTES];
} fake_launch;

/* The launch that ran last. */
fake_launch fake_last_launch(fake_driver *driver);

#endif
