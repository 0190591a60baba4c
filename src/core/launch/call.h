/* Lowering a launch: from the user's dimensions and arguments to a command for a back end. */
#ifndef DLG_CALL_H
#define DLG_CALL_H

#include "core/program/program.h"
#include "core/queue/submit.h"

/* An argument as the device takes it. A narrow integer is the first bytes of a wide one. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the host's bytes are in a GPU's order");

typedef union dlg_scalar {
  uint32_t u32;
  uint64_t u64;
  float f32;
  double f64;
} dlg_scalar;

/* Lives on the stack, and is left uninitialised: a launch touches only what it needs. The command
 * points into this, into its room, and into the user's arguments. */
typedef struct dlg_call {
  dlg_command command;
  dlg_uses uses;
  bool is_empty; /* there are no threads */
  unsigned form; /* made of the DLG_FORM_ bits */
  /* By parameter. The offsets are for DLG_HIDDEN_OFFSET. */
  dlg_scalar *scalars;
  uint64_t *offsets;
  dlg_range range;
  uintptr_t variables;
} dlg_call;

/* A call's five arrays lie side by side, so that those of a usual kernel share a few cache lines.
 * At their largest they would overflow a small stack, such as a fibre's. */
static inline size_t dlg_call_room(const dlg_plan *plan) {
  size_t count = plan->slot_count;
  return (3 * count + 2 * (count + DLG_MOST_HIDDEN(count))) * sizeof(uint64_t);
}

/* Whatever the result, the caller releases the call's uses. */
dlgpu_status dlg_call_lower(dlgpu_kernel *kernel, const dlgpu_dims *dims, const dlgpu_arg *args,
                            size_t count, void *room, dlg_call *call);

/* Its steps. Arguments come after the dimensions, and add their __local memory to the shared bytes.
 */
dlgpu_status dlg_lower_dims(const dlgpu_kernel *kernel, const dlgpu_dims *dims, dlg_call *call);
/* Any argument that is not memory, or is an array of the wrong type. */
dlgpu_status dlg_lower_value(const dlgpu_kernel *kernel, const dlgpu_arg *arg, size_t index,
                             dlg_call *call);
/* For memory that is a slice, or that the kernel may not be able to take. */
dlgpu_status dlg_finish_memory(const dlgpu_kernel *kernel, const dlg_block *block, size_t index,
                               dlg_call *call);
/* For another number of arguments than the plan has slots. */
dlgpu_status dlg_take_other_count(const dlgpu_kernel *kernel, size_t count,
                                  dlg_call *call) DLG_COLD;
/* Puts the parameter in front of the cause. */
void dlg_name_parameter(const dlgpu_kernel *kernel, size_t index) DLG_COLD;
dlgpu_status dlg_check_shared(const dlgpu_kernel *kernel, size_t bytes);

/* Converts a number for a parameter of kind INT, UINT, FLOAT, BOOL or UNKNOWN. */
dlgpu_status dlg_convert_number(const dlgpu_param *param, const dlgpu_arg *arg, dlg_scalar *out);

void dlg_note_mismatch(const dlgpu_param *param, const dlgpu_arg *arg) DLG_COLD;

static inline bool dlg_slot_takes(const dlg_slot *slot, const dlgpu_arg *arg) {
  return arg->kind <= DLGPU_ARG_SAMPLER && slot->kinds >> arg->kind & 1;
}

/* The size of an argument of memory is 0, its dlgpu_type, or this for dlgpu_arg_inside. */
enum { DLG_ARG_INSIDE = 1 << 16 };

static inline bool dlg_elements_suit(const dlg_slot *slot, const dlgpu_arg *arg) {
  return !arg->size || arg->size == DLG_ARG_INSIDE ||
         (arg->size <= DLGPU_BF16 && slot->elements >> arg->size & 1);
}

/* Division is the costliest step of a launch, and blocks are mostly powers of two. */
static inline size_t dlg_quotient(size_t value, size_t divisor) {
  return divisor > 1 && divisor & (divisor - 1) ? value / divisor
                                                : value >> __builtin_ctzll(divisor);
}

static inline dlgpu_mem dlg_arg_memory(const dlgpu_arg *arg) {
  return (dlgpu_mem){arg->value[0], arg->value[1], arg->value[2]};
}

/* Whether its first value is the id of a block. */
static inline bool dlg_arg_has_block(const dlgpu_arg *arg) {
  return arg->kind == DLGPU_ARG_MEM || arg->kind == DLGPU_ARG_IMAGE;
}

/* Bytes that do not fit in the argument are behind a pointer. */
static inline const void *dlg_arg_data(const dlgpu_arg *arg) {
  return arg->size <= sizeof arg->value ? arg->value : (const void *)(uintptr_t)arg->value[0];
}

#endif
