/* Bundles: source and compiled code in one file, in the lasting format of docs/bundle-format.md. */
#ifndef DLG_BUNDLE_H
#define DLG_BUNDLE_H

#include "base/compiler.h"
#include "base/image.h"
#include "base/text.h"
#include "core/source/snapshot.h"

#define DLG_BUNDLE_MAGIC "\211DLGPU\r\n"

enum {
  DLG_BUNDLE_VERSION = 1,
  DLG_MAX_BUNDLE_BYTES = 1 << 30,
  DLG_MAX_PARTS = 64,
  DLG_REFUSALS_MARK = 0x53464552, /* "REFS" */
  DLG_MAX_PART_ITEMS = 16384      /* in any one list */
};

/* The file holds these numbers, so they can never change. */
_Static_assert(DLGPU_PART_SOURCE == 1 && DLGPU_PART_PTX == 2 && DLGPU_PART_CUBIN == 3, "parts");
_Static_assert(DLGPU_LANGUAGE_OPENCL == 1 && DLGPU_LANGUAGE_CUDA == 2, "languages");
_Static_assert(DLGPU_PARAM_POINTER == 1 && DLGPU_PARAM_LOCAL == 2 && DLGPU_PARAM_SAMPLER == 11,
               "kinds");
_Static_assert(sizeof(dlg_range) == 40 && DLG_LOCAL_ALIGNMENT == 128 &&
                   sizeof(dlg_image_view) == 80,
               "launch conventions");

typedef struct dlg_part {
  dlgpu_part_kind kind;
  size_t size;
  dlg_snapshot snapshot; /* of compiled code, only the language */
  dlg_target target;
  int compiler; /* 100 * major + minor, of the NVRTC that made it */
  /* The same kernels without and with a dlg_range. One of the two may have no code. */
  dlg_compiled plain, ranged;
} dlg_part;

typedef struct dlg_bundle {
  dlg_arena arena;
  const char *bytes; /* a copy, which the parts' strings point into */
  size_t size;
  dlg_part *parts;
  size_t part_count;
} dlg_bundle;

/* What to compile, beside the source. With no targets, PTX for the compiler's oldest. */
typedef struct dlg_bundle_plan {
  dlg_target targets[DLG_MAX_PARTS / 2];
  size_t target_count;
  const dlg_compiler *compiler; /* NULL: for each target, the first that knows it */
  bool is_source_only;
  bool tries_opencl; /* translate CUDA C++ once, to warn of the kernels that would be refused */
} dlg_bundle_plan;

static inline dlg_compiled *dlg_part_compiled(dlg_part *part) {
  return part->plain.code ? &part->plain : &part->ranged;
}

/* read.c. Each checks all that it reads. The caller releases the result, even after a failure. */
bool dlg_is_bundle(const void *data, size_t size);
dlgpu_status dlg_bundle_read(const void *data, size_t size, dlg_bundle *out);
void dlg_part_release(dlg_part *part);
void dlg_bundle_release(dlg_bundle *bundle);
/* The source in that language, or else any; NULL if there is none. */
dlg_part *dlg_bundle_source(const dlg_bundle *bundle, dlgpu_language preferred);
/* "sm_90a" or "compute_75". */
const char *dlg_target_name(dlg_arena *arena, dlg_target target);
/* 100 * major + minor of the oldest CUDA driver that loads it. */
int dlg_part_driver(const dlg_part *part);

/* write.c. `parts` is what follows the header. */
dlgpu_status dlg_write_source_part(dlg_text *parts, const dlg_snapshot *snapshot);
void dlg_write_compiled_part(dlg_text *parts, dlg_part *part);
dlgpu_status dlg_bundle_seal(const dlg_text *parts, dlg_bundle *out);

/* make.c. The second snapshot is the alternative, or empty. Warnings go to `log`. */
dlgpu_status dlg_bundle_make(const dlg_snapshot snapshots[2], const dlg_bundle_plan *plan,
                             dlg_text *log, dlg_bundle *out);

/* list.c: the public view of a bundle's parts, in its arena. */
dlgpu_status dlg_bundle_list(dlg_bundle *bundle, const dlgpu_part **out);

#endif
