/* Finding devices.
 *
 * A selector is a comma-separated list of choices, best first; NULL and "" mean "auto". A choice is
 * colon-separated filters: auto, none, cuda, opencl, host, gpu, cpu, fp64, compiler, name=TEXT,
 * uuid=TEXT, ordinal=N, and last a position among the matches: a number or local-rank. Letter case
 * and spaces do not matter. For example: "gpu", "cuda:1", "opencl:cpu", "gpu:fp64,cpu".
 *
 * "host" is this machine's CPU with no driver. Only a choice that names it finds it, as in
 * "gpu,host", unless DLGPU_DEVICES does; with DLGPU_DEVICES=host:as-gpu even "gpu" finds it.
 *
 * Asking starts a driver, which can take a few hundred milliseconds, once. A process that will
 * fork should ask in the child. */
#ifndef DLGPU_DEVICE_H
#define DLGPU_DEVICE_H

#include "status.h"

typedef enum dlgpu_backend {
  DLGPU_BACKEND_CUDA = 1,
  DLGPU_BACKEND_OPENCL,
  DLGPU_BACKEND_HOST
} dlgpu_backend;

typedef enum dlgpu_device_type {
  DLGPU_DEVICE_GPU = 1,
  DLGPU_DEVICE_CPU,
  DLGPU_DEVICE_OTHER
} dlgpu_device_type;

/* Owned by the library for the life of the process, read-only; grows at its end. Text that the
 * driver does not tell is "", and a number is 0. */
typedef struct dlgpu_device {
  dlgpu_backend backend;
  dlgpu_device_type type;
  const char *selector; /* for dlgpu_context_create: by UUID where it has one */
  int ordinal;          /* its number within its back end */
  const char *name, *vendor, *driver_version;
  const char *arch; /* "sm_90" on CUDA; on OpenCL the device's version, as "OpenCL 3.0" */
  const char *uuid, *pci_address;
  const char *category; /* in words, what gives it its place in "auto" */
  uint64_t total_memory, max_allocation, constant_memory, cache_bytes;
  size_t max_block_threads, max_block[3], max_grid[3];
  size_t max_shared_bytes;     /* for one block, with what a launch may add */
  size_t default_shared_bytes; /* the part that a kernel may declare with a fixed size */
  size_t warp_size, compute_units, clock_mhz;
  int compute_major, compute_minor; /* NVIDIA's compute capability */
  bool has_fp64, has_watchdog, is_integrated;
  bool has_compiler;      /* it can build from source here */
  size_t max_image[3][3]; /* of a 1D, 2D and 3D image, along each axis; 0 if it has none */
} dlgpu_device;

/* Owned by the library for the life of the process, read-only; grows at its end. */
typedef struct dlgpu_backend_info {
  const char *name; /* "cuda", "opencl" or "host" */
  bool loaded;      /* its driver library was loaded */
  bool usable;      /* and has a device */
  /* What is missing, what was tried and what to do about it; "" if all is well. A usable back end
   * has a reason too if it lacks a compiler. */
  const char *reason;
  const char *library_path, *compiler_path; /* "" for none */
  int version_major, version_minor, compiler_major, compiler_minor;
} dlgpu_backend_info;

/* Whether a device matches. On false, dlgpu_last_error() says why. It loads no more drivers than
 * the answer needs, and the answer does not change. */
DLGPU_API bool dlgpu_available(const char *selector);

/* How many match. On 0, dlgpu_last_error() says why. One card seen by two drivers counts once,
 * unless the selector names the back end. */
DLGPU_API size_t dlgpu_device_count(const char *selector);

/* The match at `index`, best first, borrowed. Fails with DLGPU_ERR_INVALID for a malformed selector
 * and DLGPU_ERR_UNAVAILABLE if there are not so many. */
DLGPU_API dlgpu_status dlgpu_device_get(const char *selector, size_t index,
                                        const dlgpu_device **out);

/* Starts the back end, unless DLGPU_DEVICES rules it out, and tells how that went. Back ends
 * count from 1; NULL past the last, and in a forked child. */
DLGPU_API const dlgpu_backend_info *dlgpu_backend_get(dlgpu_backend backend);

/* Writes the report that `dlgpu info` prints: the devices, which one the selector picks and why,
 * and the state of each back end. Returns the whole length, as snprintf does. */
DLGPU_API size_t dlgpu_describe(const char *selector, char *text, size_t capacity);

#endif
