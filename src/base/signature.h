/* What a launch must know of a kernel. Compilers and translators make these, cache entries carry
 * them, and the core checks launches against them. */
#ifndef DLG_SIGNATURE_H
#define DLG_SIGNATURE_H

#include "base/arena.h"

#include <dlgpu/launch.h>

enum { DLG_MAX_PARAMS = 256 };

/* A hidden argument is one that a kernel takes after the user's, and that a launch supplies. */
typedef enum dlg_hidden_kind {
  DLG_HIDDEN_OFFSET,    /* a 64-bit count of bytes to add to one pointer parameter */
  DLG_HIDDEN_SIZE,      /* in place of that, a 64-bit count of the bytes that it may use */
  DLG_HIDDEN_BEFORE,    /* after each size, a 64-bit count of those before it that it may use */
  DLG_HIDDEN_RANGE,     /* a dlg_range */
  DLG_HIDDEN_VARIABLES, /* the buffer that holds the program's variables */
  DLG_HIDDEN_SHARED,    /* a __local pointer: the block of `extern __shared__` */
  DLG_HIDDEN_FAILURE    /* a buffer with a dlg_failure_record; always the last argument */
} dlg_hidden_kind;

typedef struct dlg_hidden_arg {
  dlg_hidden_kind kind;
  size_t param; /* for an offset or a count, the index of the pointer that it belongs to */
} dlg_hidden_arg;

/* No kernel has more: an offset or two counts for each parameter, and one of each other kind. */
#define DLG_MOST_HIDDEN(params) (2 * (params) + DLG_HIDDEN_FAILURE - DLG_HIDDEN_BEFORE)

typedef struct dlg_signature {
  const char *name;  /* as the source spells it: "saxpy", "blas::scale<float>" */
  const char *entry; /* its symbol in the compiled code */
  dlgpu_param *params;
  size_t param_count;
  size_t required_block[3];     /* reqd_work_group_size, or all 0 */
  const dlg_hidden_arg *hidden; /* in the order in which the kernel takes them */
  size_t hidden_count;
  /* NULL, or "file:line: why it was not translated". A refused kernel has only its name. */
  const char *refusal;

  /* The rest is what a driver could not tell of a kernel, and is 0 where it can. */
  size_t max_block_threads; /* from __launch_bounds__ */
  size_t private_bytes;     /* of a thread's large variables */
  /* It is right only in blocks whose width is a multiple of 32. The others take a slower twin with
   * the same arguments, if the device has room for that; else `ragged_entry` is NULL. */
  bool needs_whole_warps;
  const char *ragged_entry;
  /* NULL, or a faster twin with the same arguments, in which one work-item runs a whole block. It
   * takes no ragged block, and no grid of 2^31 threads along x. */
  const char *loops_entry;
  bool follows_addresses; /* it keeps pointers in memory, or makes them of integers */
} dlg_signature;

/* Copies all that it points to into the arena. False if memory ran out. */
bool dlg_signature_keep(dlg_arena *arena, dlg_signature *signature);
/* Fills in what needs no driver. */
dlgpu_status dlg_signature_describe(dlg_arena *arena, const dlg_signature *signature,
                                    dlgpu_kernel_info *out);

static inline bool dlg_is_image_or_sampler(const dlgpu_param *param) {
  return param->kind >= DLGPU_PARAM_IMAGE1D && param->kind <= DLGPU_PARAM_SAMPLER;
}

static inline bool dlg_takes(const dlg_signature *signature, dlg_hidden_kind kind) {
  for (size_t i = 0; i < signature->hidden_count; i++)
    if (signature->hidden[i].kind == kind) return true;
  return false;
}

/* Among a device's macros, this says that it can round float division and sqrt correctly. */
#define DLG_ROUNDS_DIVISION "__DLGPU_ROUNDS_DIVISION__"
/* This, that it is one of NVIDIA's from Volta on: it has their instructions for warps, and a thread
 * that waits in a loop holds up no other of its block. */
#define DLG_RUNS_THREADS_APART "__DLGPU_RUNS_THREADS_APART__"
/* This, that it is a CPU. */
#define DLG_IS_CPU "__DLGPU_IS_CPU__"
/* This, that its pointers have only 32 bits. */
#define DLG_NARROW_POINTERS "__DLGPU_NARROW_POINTERS__"
/* This is how much shared memory a kernel may declare. */
#define DLG_SHARED_BYTES "__DLGPU_SHARED_BYTES__"
/* And this, the major version of OpenCL C in which it has a fence for the whole device. */
#define DLG_FENCE_VERSION "__DLGPU_FENCE_VERSION__"

/* What a translated kernel's symbol has before its name. */
#define DLG_TRANSLATED_PREFIX "__cl_"

/* The last parameter of an OpenCL kernel translated with its range: what CUDA's own grid cannot
 * say. Such a kernel is launched on a grid of (groups[0] * groups[1] * groups[2], 1, 1) blocks,
 * with x running fastest. */
typedef struct dlg_range {
  uint64_t offset[3];
  uint32_t groups[3];
  uint32_t rank;
} dlg_range;

/* A translated __local parameter is a 32-bit offset into the dynamic shared block, and a multiple
 * of this: the alignment of the widest OpenCL type. */
enum { DLG_LOCAL_ALIGNMENT = 128 };

#endif
