/* Building and loading kernels. OpenCL C and CUDA C++ both build on both back ends: the one that
 * is not the back end's own is translated, or refused by name. */
#ifndef DLGPU_PROGRAM_H
#define DLGPU_PROGRAM_H

#include "memory.h"
#include "param.h"

typedef struct dlgpu_program dlgpu_program;
typedef struct dlgpu_kernel dlgpu_kernel;
typedef struct dlgpu_binary dlgpu_binary;

typedef enum dlgpu_language {
  DLGPU_LANGUAGE_DETECT,
  DLGPU_LANGUAGE_OPENCL,
  DLGPU_LANGUAGE_CUDA
} dlgpu_language;

typedef struct dlgpu_header {
  const char *name, *text;
} dlgpu_header;

/* Zero means the default. Every list ends in NULL, `headers` in a NULL name. Nothing here need
 * outlive the call that it is given to. */
typedef struct dlgpu_source {
  const char *name; /* for messages; ".cl" or ".cu" tells the language, else the text does */
  const char *text; /* NULL: read the file called `name` */
  dlgpu_language language;
  /* One option each. -D, -U, -I and --fast-math work everywhere. -cl-* and -Werror are for OpenCL
   * C; any other option is for NVRTC, and reaches only it. */
  const char *const *options;
  /* #include looks here, then beside the including file, then in the -I folders. */
  const dlgpu_header *headers;
  const char *const *instances; /* CUDA C++ name expressions, such as "scale<float>" */
  /* The same kernels in the other language. The back end's own language is preferred. */
  const struct dlgpu_source *alternative;
  void *reserved[4]; /* must be zero */
} dlgpu_source;

/* Owned by the kernel, read-only; grows at its end. */
typedef struct dlgpu_kernel_info {
  const char *name;
  size_t param_count;
  const dlgpu_param *const *params;
  size_t max_block_threads;
  size_t required_block[3]; /* from reqd_work_group_size, or all 0 */
  size_t shared_bytes;      /* declared with a fixed size */
  size_t private_bytes;     /* for each thread, beyond its registers */
  size_t registers;         /* for each thread; 0 where the driver does not tell */
  const char *symbol;       /* its name in the compiled code */
} dlgpu_kernel_info;

typedef enum dlgpu_part_kind {
  DLGPU_PART_SOURCE = 1,
  DLGPU_PART_PTX,
  DLGPU_PART_CUBIN
} dlgpu_part_kind;

/* One part of a bundle. Owned by the binary, read-only; grows at its end. Each list ends in NULL.
 */
typedef struct dlgpu_part {
  dlgpu_part_kind kind;
  dlgpu_language language; /* of the source, or of what the code was compiled from */
  size_t size;             /* in bytes */
  /* For source; else empty. The first file is the main one. */
  const char *const *files, *const *options, *const *instances;
  /* For PTX and cubins; else "", 0 and empty. What only a driver knows of a kernel is 0. */
  const char *target;             /* "compute_75", "sm_90" */
  int driver_major, driver_minor; /* it loads on a driver for this CUDA version or a later one */
  const dlgpu_kernel_info *const *kernels;
} dlgpu_part;

/* Compiles, or takes the result from the kernel cache. Fails with DLGPU_ERR_COMPILE and the whole
 * log, DLGPU_ERR_NOT_FOUND for a source file that cannot be read, DLGPU_ERR_UNAVAILABLE without a
 * compiler, and DLGPU_ERR_UNSUPPORTED for a construct that cannot be translated. CUDA C++ on
 * OpenCL fails so only if none of its kernels can be; the log names those that are left out. */
DLGPU_API dlgpu_status dlgpu_program_build(dlgpu_context *context, const dlgpu_source *source,
                                           dlgpu_program **out);

/* Loads a bundle, PTX, a cubin or a fatbin; `data` need not outlive the call. Of a bundle it takes
 * the best part that the driver accepts: a cubin, then PTX, then source, which can fail as
 * dlgpu_program_build does. Fails with DLGPU_ERR_INVALID if the data is none of these, is cut short
 * or is damaged, and DLGPU_ERR_UNSUPPORTED if it is not for this device, driver or dlgpu, or is a
 * cubin that NVIDIA's assembler has got wrong. */
DLGPU_API dlgpu_status dlgpu_program_load(dlgpu_context *context, const void *data, size_t size,
                                          dlgpu_program **out);

/* What the C file defines that `dlgpu compile FILE --target host` writes. */
typedef struct dlgpu_host_code dlgpu_host_code;

/* The same, but on the host it takes the bundle's kernels from `code`, and so needs no compiler.
 * That may be NULL. Fails with DLGPU_ERR_INVALID if the two come from different sources or options.
 */
DLGPU_API dlgpu_status dlgpu_program_load_with(dlgpu_context *context, const void *data,
                                               size_t size, const dlgpu_host_code *code,
                                               dlgpu_program **out);

/* Whichever goes last, of a program and its kernels, waits for the context's streams if any of them
 * was ever launched. */
DLGPU_API void dlgpu_program_destroy(dlgpu_program *program);

/* The compiler's warnings, owned by the program. Never NULL. */
DLGPU_API const char *dlgpu_program_log(const dlgpu_program *program);

/* Lends the memory of a __constant__ or __device__ variable, such as "physics::table". It is
 * stale once the program and its kernels are gone, and is not for dlgpu_free. Fails with
 * DLGPU_ERR_NOT_FOUND, and for OpenCL C, which has none, with DLGPU_ERR_UNSUPPORTED. */
DLGPU_API dlgpu_status dlgpu_program_global(dlgpu_program *program, const char *name,
                                            dlgpu_mem *out);

/* `name` is the kernel's name in the source (it needs no extern "C"), one of the instances, or its
 * symbol; in a compressed fatbin, only its symbol. Fails with DLGPU_ERR_NOT_FOUND, listing the
 * kernels that there are, and with DLGPU_ERR_UNSUPPORTED for one that could not be translated. */
DLGPU_API dlgpu_status dlgpu_kernel_create(dlgpu_program *program, const char *name,
                                           dlgpu_kernel **out);

/* May wait, as dlgpu_program_destroy says. */
DLGPU_API void dlgpu_kernel_destroy(dlgpu_kernel *kernel);

/* Its parameters and its limits on this device. */
DLGPU_API const dlgpu_kernel_info *dlgpu_kernel_describe(const dlgpu_kernel *kernel);

/* Compiles with no device or driver. The target is "compute_75" (PTX), "sm_90" (a cubin), "cuda"
 * (the CUDA C++ that NVRTC would be given), "opencl" (OpenCL C that includes nothing) or "host" (C
 * that defines a dlgpu_host_code called DLGPU_HOST_NAME). The first two need NVRTC. Fails as
 * dlgpu_program_build does. "bundle" packs the source and PTX for dlgpu_program_load on any device,
 * and "bundle:sm_75,sm_90" those cubins too. "bundle:source" packs source only; so do the others
 * without NVRTC, and warn in the log. */
DLGPU_API dlgpu_status dlgpu_compile(const dlgpu_source *source, const char *target,
                                     dlgpu_binary **out);

/* The program as a bundle. One that came from a bundle gives that bundle again. One that was built
 * gives its source and, on CUDA, PTX and a cubin for its device, which are compiled now. Fails with
 * DLGPU_ERR_UNSUPPORTED for one that came from PTX, a cubin or a fatbin. */
DLGPU_API dlgpu_status dlgpu_program_export(dlgpu_program *program, dlgpu_binary **out);

/* Checks a bundle and copies it, with no device or driver, so that its parts can be listed. Fails
 * with DLGPU_ERR_INVALID, or DLGPU_ERR_UNSUPPORTED for a newer format. */
DLGPU_API dlgpu_status dlgpu_binary_load(const void *data, size_t size, dlgpu_binary **out);

/* These are owned by the binary. The data is followed by a NUL, which `size` does not count. */
DLGPU_API const void *dlgpu_binary_data(const dlgpu_binary *binary, size_t *size);
DLGPU_API const char *dlgpu_binary_log(const dlgpu_binary *binary);
/* The symbol of an instance or a kernel, or NULL if there is no such one. */
DLGPU_API const char *dlgpu_binary_lowered_name(const dlgpu_binary *binary, const char *instance);
/* The path of each file that the compile read, for a build system; NULL past the last. */
DLGPU_API const char *dlgpu_binary_file(const dlgpu_binary *binary, size_t index);
/* Each part of a bundle; NULL past the last. */
DLGPU_API const dlgpu_part *dlgpu_binary_part(const dlgpu_binary *binary, size_t index);
/* Releases it, with all that those gave. */
DLGPU_API void dlgpu_binary_destroy(dlgpu_binary *binary);

typedef enum dlgpu_cache_stat {
  DLGPU_CACHE_ENTRIES, /* on disk */
  DLGPU_CACHE_BYTES,   /* on disk */
  DLGPU_CACHE_LIMIT,
  DLGPU_CACHE_HITS, /* builds of this process that the cache served */
  DLGPU_CACHE_MISSES
} dlgpu_cache_stat;

/* One of the kernel cache's figures. */
DLGPU_API dlgpu_status dlgpu_cache_query(dlgpu_cache_stat stat, uint64_t *value);

/* Writes the kernel cache's folder, "" if it has none. Returns the length, as snprintf does. */
DLGPU_API size_t dlgpu_cache_folder(char *text, size_t capacity);

/* Empties the kernel cache, in memory and on disk. Other files in its folder are left. */
DLGPU_API dlgpu_status dlgpu_cache_clear(void);

#endif
