/* What a launch must know of a kernel. Compilers and translators make these, cache entries carry
 * them, and the core checks launches against them. */
#ifndef DLG_SIGNATURE_H
#define DLG_SIGNATURE_H

#include "base/common.h"

#include <dlgpu/param.h>

typedef struct dlg_signature {
  const char *name;  /* as the source spells it: "saxpy", "blas::scale<float>" */
  const char *entry; /* its symbol in the compiled code */
  dlgpu_param *params;
  size_t param_count;
  size_t required_block[3]; /* reqd_work_group_size, or all 0 */
} dlg_signature;

/* Among a device's macros, this says that it can round float division and sqrt correctly. */
#define DLG_ROUNDS_DIVISION "__DLGPU_ROUNDS_DIVISION__"
/* This, that a thread which waits in a loop holds up no other of its block. */
#define DLG_RUNS_THREADS_APART "__DLGPU_RUNS_THREADS_APART__"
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
