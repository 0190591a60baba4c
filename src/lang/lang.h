/* The kernel translators: text in, text and signatures out. No driver, no files, no globals.
 * Results live in the caller's arena. A failure's cause starts with the user's file and line. */
#ifndef DLG_LANG_H
#define DLG_LANG_H

#include "base/arena.h"
#include "base/quirks.h"
#include "base/signature.h"

/* The core holds source for a native compiler to these too. */
enum {
  DLG_MAX_SOURCE_BYTES = 64 << 20, /* counting a file each time it is included */
  DLG_MAX_INCLUDE_DEPTH = 200
};

/* Decoded already: no byte-order mark, lines end in LF, and the only NUL follows the text. */
typedef struct dlg_source_file {
  const char *name;     /* for messages */
  const char *identity; /* equal for two names of one file */
  const char *text;
  size_t length;
} dlg_source_file;

typedef struct dlg_lang_input {
  dlg_source_file file;
  /* Each in one piece: "-DN=4", "-UN", "-cl-mad-enable", "--fast-math". Ends in NULL. Options that
   * mean nothing to a translator are passed over. */
  const char *const *options;
  /* Finds what `#include` names in the file `from`; DLGPU_ERR_NOT_FOUND if there is none. */
  dlgpu_status (*include)(void *user, const dlg_source_file *from, const char *name, bool angled,
                          dlg_source_file *out);
  void *user;
  dlg_quirks quirks; /* of the device that the result is for */
} dlg_lang_input;

typedef struct dlg_translation {
  const char *text;           /* CUDA C++ that includes nothing */
  const char *const *options; /* for NVRTC, ending in NULL */
  const char *log;            /* warnings, or "" */
  /* Each `entry` is extern "C", and names the function at global scope once `scope` is put in front
   * of it. Pointers and __local pointers have their kinds; the compiler tells the rest. */
  dlg_signature *kernels;
  size_t kernel_count;
  const char *scope;
  bool takes_range; /* every kernel has a dlg_range after the parameters in its signature */
} dlg_translation;

/* OpenCL C 1.2 as CUDA C++. A program that needs its range takes it even if it is not asked for. */
dlgpu_status dlg_opencl_to_cuda(dlg_arena *arena, const dlg_lang_input *input, bool with_range,
                                dlg_translation *out);

/* OpenCL C in which each kernel takes, after its own parameters, a ulong for each __global or
 * __constant pointer: the bytes to add to it. `device_macros` ("cl_khr_fp64=1", ending in NULL) is
 * what the driver's compiler is thought to predefine; if a guess that mattered was wrong, the text
 * fails to compile rather than mean something else. */
dlgpu_status dlg_opencl_with_offsets(dlg_arena *arena, const dlg_lang_input *input,
                                     const char *const *device_macros, const char **out);

/* How the #error starts that a wrong guess leads to. It follows an #if of one line. */
#define DLG_UNFORESEEN_MACRO "this condition rests on a predefined macro"

/* The same, preprocessed and no more. */
dlgpu_status dlg_opencl_preprocessed(dlg_arena *arena, const dlg_lang_input *input,
                                     const char *const *device_macros, const char **out);

/* A __device__ or __constant__ variable: its place in the one buffer that holds them all. */
typedef struct dlg_variable {
  const char *name; /* "table", "physics::table" */
  size_t offset, size;
} dlg_variable;

/* After the parameters in its signature, a translated kernel takes, in this order:
 *   with offsets, a ulong for each DLGPU_PARAM_POINTER: the bytes to add to it;
 *   if `takes_variables`, the __global buffer of the variables;
 *   if `takes_shared`, a __local pointer: the block of `extern __shared__`;
 *   if `can_fail`, a __global dlg_failure_record. */
typedef struct dlg_cl_kernel {
  dlg_signature signature; /* whole; an instance's name is its expression, as it was given */
  const char *refusal;     /* NULL, or "file:line: why it is not in the text" */
  bool takes_variables, takes_shared, can_fail;
  /* It is right only in blocks whose width is a multiple of 32. The others take a slower twin, if
   * the device has room for that; else `ragged_entry` is NULL. */
  bool needs_whole_warps;
  const char *ragged_entry;
  size_t max_block_threads; /* from __launch_bounds__; at most 1024 */
  size_t private_bytes;     /* of a thread's large variables */
} dlg_cl_kernel;

/* With variables there is a kernel of this name, whose one parameter is their buffer, all zeros.
 * One thread of it writes their initial values. */
#define DLG_VARIABLES_KERNEL "dlg_initialize"

typedef struct dlg_cl_translation {
  const char *text;           /* OpenCL C 1.2 that includes nothing */
  const char *const *options; /* for the driver, ending in NULL */
  const char *log;            /* warnings, or "" */
  dlg_cl_kernel *kernels;     /* every __global__ function but templates, and every instance */
  size_t kernel_count;
  dlg_variable *variables; /* at the same places with and without offsets */
  size_t variable_count, variable_bytes;
} dlg_cl_translation;

/* CUDA C++ as OpenCL C. `instances` ends in NULL. `device_macros` is as above, or NULL for a usual
 * device; a kernel that needs what the device lacks is refused. A refused kernel is no failure. */
dlgpu_status dlg_cuda_to_opencl(dlg_arena *arena, const dlg_lang_input *input,
                                const char *const *instances, const char *const *device_macros,
                                bool with_offsets, dlg_cl_translation *out);

/* The text of <dlgpu_device.h>, which every OpenCL C program may include. */
const char *dlg_device_header(void);

#endif
