/* A kernel's plan: all that its signature and its device mean for a launch, worked out once.
 * Launches and graphs both follow it.
 *
 * A driver's launch flushes our code from the CPU's caches, so that each instruction of ours costs
 * about three times what it does in a loop of its own. Whatever can be decided here is. */
#ifndef DLG_PLAN_H
#define DLG_PLAN_H

#include "base/backend.h"

/* What one parameter takes, in few bytes. */
typedef struct dlg_slot {
  uint64_t plain_integers; /* those below this need no check and no conversion */
  uint32_t size;           /* 0 if any will do */
  uint16_t kinds;          /* a bit for each kind of dlgpu_arg */
  uint16_t elements;       /* and for each dlgpu_type that an array may have */
} dlg_slot;

typedef struct dlg_plan {
  size_t slot_count;
  dlg_slot *slots;
  bool is_unchecked; /* an old driver tells nothing of a cubin's parameters */

  size_t usual_block;     /* for a row of threads; 0 if even that needs thought */
  const size_t *max_grid; /* its language's, or else its device's */
  bool is_opencl_c;
  bool folds_grid;       /* DLG_HIDDEN_RANGE can stand for a global offset or a large grid */
  bool has_wide_variant; /* for more than DLG_NARROW_THREADS along x */
  bool has_addresses;    /* as in dlg_backend; without them, a slice needs DLG_HIDDEN_OFFSET */
  bool local_is_offset;  /* a __local argument is a place in the launch's shared memory */
} dlg_plan;

/* The bits that tell the forms of a kernel apart. Form 0 is the usual one. */
enum {
  DLG_FORM_OF_VARIANT = 1, /* see dlg_unit_goal */
  DLG_FORM_RAGGED = 2,     /* see dlg_signature */
  DLG_FORM_IN_LOOPS = 4,   /* the same */
  DLG_FORMS = 8
};

/* One compiled form of a kernel, with the arguments that a launch adds for it. */
typedef struct dlg_form {
  size_t hidden_count;
  const dlg_hidden_arg *hidden;
  dlg_driver_kernel driver;
} dlg_form;

dlgpu_status dlg_plan_launches(dlgpu_kernel *kernel);
dlg_slot dlg_slot_for(const dlgpu_param *param);
/* Of a parameter that takes integers. One of unknown sign takes what either reading holds. */
uint64_t dlg_largest_integer(const dlgpu_param *param);

#endif
