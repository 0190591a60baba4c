#include "base/pointee.h"
#include "core/program/program.h"

enum {
  INTEGERS = 1 << DLGPU_ARG_INT | 1 << DLGPU_ARG_UINT,
  REALS = 1 << DLGPU_ARG_FLOAT,
  MEMORY = 1 << DLGPU_ARG_MEM,
  BYTES = 1 << DLGPU_ARG_BYTES,
  LOCAL = 1 << DLGPU_ARG_LOCAL,
  IMAGE = 1 << DLGPU_ARG_IMAGE,
  SAMPLER = 1 << DLGPU_ARG_SAMPLER
};

static uint32_t kinds_for(const dlgpu_param *param) {
  size_t size = param->size;
  uint32_t integers = size && size <= sizeof(uint64_t) && !(size & (size - 1)) ? INTEGERS : 0;
  uint32_t reals = size == sizeof(float) || size == sizeof(double) ? REALS : 0;
  uint32_t native_handle = size == sizeof(void *) ? BYTES : 0;
  switch (param->kind) {
  case DLGPU_PARAM_IMAGE1D:
  case DLGPU_PARAM_IMAGE2D:
  case DLGPU_PARAM_IMAGE3D: return IMAGE | native_handle;
  case DLGPU_PARAM_SAMPLER: return SAMPLER | native_handle;
  case DLGPU_PARAM_POINTER: return MEMORY;
  case DLGPU_PARAM_LOCAL: return LOCAL;
  case DLGPU_PARAM_INT:
  case DLGPU_PARAM_UINT:
  case DLGPU_PARAM_BOOL: return BYTES | integers;
  case DLGPU_PARAM_FLOAT: return BYTES | (reals ? reals | INTEGERS : 0);
  case DLGPU_PARAM_UNKNOWN:
    return BYTES | integers | reals | (!size || size == sizeof(void *) ? MEMORY : 0);
  default: return BYTES;
  }
}

uint64_t dlg_largest_integer(const dlgpu_param *param) {
  if (param->kind == DLGPU_PARAM_BOOL) return 1;
  if (!param->size) return UINT64_MAX;
  return UINT64_MAX >> (64 - 8 * param->size + (param->kind == DLGPU_PARAM_INT));
}

dlg_slot dlg_slot_for(const dlgpu_param *param) {
  dlg_slot slot = {.size = (uint32_t)param->size, .kinds = (uint16_t)kinds_for(param)};
  unsigned elements = param->kind == DLGPU_PARAM_POINTER ? dlg_pointee_types(param->type_name) : 0;
  slot.elements = elements ? (uint16_t)elements : UINT16_MAX;
  /* With the top bit set, it may be a negative one. */
  if (slot.kinds & INTEGERS && param->kind != DLGPU_PARAM_FLOAT)
    slot.plain_integers = (dlg_largest_integer(param) & INT64_MAX) + 1;
  return slot;
}

static dlgpu_status plan_slots(dlgpu_kernel *kernel) {
  static const dlgpu_param UNTOLD = {.kind = DLGPU_PARAM_UNKNOWN};
  dlg_plan *plan = &kernel->plan;
  plan->slot_count = plan->is_unchecked ? DLG_MAX_PARAMS : kernel->signature.param_count;
  plan->slots = dlg_arena_array(&kernel->arena, plan->slot_count, sizeof *plan->slots);
  if (!plan->slots) return dlg_no_memory();
  for (size_t i = 0; i < plan->slot_count; i++) {
    const dlgpu_param *param = plan->is_unchecked ? &UNTOLD : &kernel->signature.params[i];
    plan->slots[i] = dlg_slot_for(param);
    if (plan->is_opencl_c && param->kind == DLGPU_PARAM_UNKNOWN && !param->size)
      plan->slots[i].kinds |= LOCAL;
  }
  return DLGPU_OK;
}

static dlgpu_status check_handles(const dlg_signature *signature) {
  for (size_t i = 0; i < signature->param_count; i++) {
    const dlgpu_param *param = &signature->params[i];
    if (dlg_is_image_or_sampler(param) &&
        !dlg_is_listed(param->type_name, "image1d_t image2d_t image3d_t sampler_t"))
      return dlg_fail(DLGPU_ERR_UNSUPPORTED,
                      "this driver mistakes an image or a sampler behind a typedef, as '%s' of the "
                      "kernel %s is; write the type out",
                      param->name, signature->name);
  }
  return DLGPU_OK;
}

dlgpu_status dlg_plan_launches(dlgpu_kernel *kernel) {
  static const size_t CUDA_GRID[3] = {INT32_MAX, UINT16_MAX, UINT16_MAX};
  const dlg_backend *backend = kernel->context->backend;
  const dlgpu_device *device = dlg_info(kernel->context);
  const dlg_driver_kernel *driver = &kernel->usual.driver;
  dlgpu_language language = kernel->program->snapshot.language;
  bool is_translated = language && language != backend->language;
  dlg_plan *plan = &kernel->plan;
  plan->is_opencl_c = language == DLGPU_LANGUAGE_OPENCL;
  plan->local_is_offset = is_translated && plan->is_opencl_c;
  plan->folds_grid = plan->local_is_offset && backend->language == DLGPU_LANGUAGE_CUDA;
  plan->has_wide_variant = is_translated && backend->language == DLG_LANGUAGE_C;
  plan->has_addresses = backend->has_addresses;
  plan->max_grid = is_translated && !plan->is_opencl_c ? CUDA_GRID : device->max_grid;
  bool takes_any_row = !kernel->signature.required_block[0] &&
                       !kernel->signature.needs_whole_warps && !kernel->signature.loops_entry &&
                       driver->max_block_threads <= device->max_block[0] &&
                       plan->max_grid[0] >= INT32_MAX;
  plan->usual_block = takes_any_row ? driver->best_block_threads : 0;
  if (kernel->context->driver.device->quirks.refuses_renamed_handles)
    DLG_TRY(check_handles(&kernel->signature));
  return plan_slots(kernel);
}
