/* Dimensions: given a block, and held against the limits. */
#include "core/launch/call.h"

static size_t largest_divisor(size_t threads, size_t most) {
  size_t size = dlg_min(threads, most);
  while (dlg_quotient(threads, size) * size != threads)
    size--;
  return size;
}

static size_t smallest_cover(size_t threads, size_t most) {
  size_t size = 1;
  while (size < threads && size < most)
    size *= 2;
  return dlg_min(size, most);
}

/* A row of 32 keeps memory access coalesced; the other axes take the rest, and x what they leave.
 */
static void pick_block(const dlgpu_kernel *kernel, const dlgpu_dims *dims, size_t block[3]) {
  enum { ROW = 32 };
  const size_t *threads = dims->threads, *most = dlg_info(kernel->context)->max_block;
  size_t (*fit)(size_t, size_t) = dims->flags & DLGPU_DIMS_EXACT ? largest_divisor : smallest_cover;
  size_t budget = dlg_max(1, dlg_min(kernel->usual.driver.best_block_threads,
                                     dims->max_block ? dims->max_block : SIZE_MAX));
  block[1] = block[2] = 1;
  if (threads[1] > 1 || threads[2] > 1) {
    size_t rows = dlg_quotient(budget, fit(threads[0], dlg_min(budget, ROW)));
    block[1] = fit(threads[1], dlg_min(rows, most[1]));
    block[2] = fit(threads[2], dlg_min(dlg_quotient(rows, block[1]), most[2]));
    budget = dlg_quotient(budget, block[1] * block[2]);
  }
  budget = dlg_min(budget, most[0]);
  /* A cover keeps one block for every length, since some drivers compile anew for each block. */
  block[0] = dims->flags & DLGPU_DIMS_EXACT ? largest_divisor(threads[0], budget) : budget;
}

static dlgpu_status check_block(const dlgpu_kernel *kernel, const size_t block[3]) {
  const size_t *most = dlg_info(kernel->context)->max_block,
               *required = kernel->signature.required_block;
  if (required[0] && memcmp(block, required, 3 * sizeof *block) != 0)
    return dlg_invalid("the block is %zu x %zu x %zu, but the kernel requires %zu x %zu x %zu",
                       block[0], block[1], block[2], required[0], required[1], required[2]);
  if (block[0] <= most[0] && block[1] <= most[1] && block[2] <= most[2] &&
      block[0] * block[1] * block[2] <= kernel->usual.driver.max_block_threads)
    return DLGPU_OK;
  return dlg_fail(
      DLGPU_ERR_LIMIT,
      "a block of %zu x %zu x %zu is past the limit of %zu threads, within %zu x %zu x %zu",
      block[0], block[1], block[2], kernel->usual.driver.max_block_threads, most[0], most[1],
      most[2]);
}

static dlgpu_status choose_block(const dlgpu_kernel *kernel, const dlgpu_dims *dims, bool is_empty,
                                 size_t block[3]) {
  const size_t *given = dims->block[0] | dims->block[1] | dims->block[2]
                            ? dims->block
                            : kernel->signature.required_block;
  for (int axis = 0; axis < 3; axis++)
    block[axis] = dlg_max(given[axis], 1);
  if (given[0] | given[1] | given[2]) return is_empty ? DLGPU_OK : check_block(kernel, block);
  if (!is_empty) pick_block(kernel, dims, block);
  return DLGPU_OK;
}

static dlgpu_status count_groups(const dlgpu_dims *dims, dlg_launch *launch) {
  launch->rank = dims->rank;
  for (uint32_t axis = 0; axis < 3; axis++) {
    size_t threads = dims->threads[axis], block = launch->block[axis],
           groups = dlg_quotient(threads, block);
    if (groups * block != threads && dims->flags & DLGPU_DIMS_EXACT)
      return dlg_invalid(
          "a block of %zu does not divide the %zu threads along %c; dlgpu_cover rounds up", block,
          threads, "xyz"[axis]);
    launch->groups[axis] = groups + (groups * block != threads);
    launch->offset[axis] = dims->offset[axis];
    if (threads > SIZE_MAX - block || dims->offset[axis] > SIZE_MAX - block - threads)
      return dlg_fail(DLGPU_ERR_LIMIT, "the grid's thread ids along %c do not fit in a size_t",
                      "xyz"[axis]);
    if ((threads > 1 || block > 1 || dims->offset[axis]) && axis >= launch->rank)
      launch->rank = axis + 1;
  }
  return DLGPU_OK;
}

/* Translated OpenCL C has no limit of its own in y and z: its variant runs on one long row. */
static dlgpu_status check_grid(const dlgpu_kernel *kernel, dlg_call *call) {
  const dlg_launch *launch = &call->command.launch;
  const size_t *groups = launch->groups, *most = kernel->plan.max_grid;
  bool fits = groups[0] <= most[0] && groups[1] <= most[1] && groups[2] <= most[2];
  bool has_offset = launch->offset[0] | launch->offset[1] | launch->offset[2];
  if (has_offset && !kernel->plan.is_opencl_c)
    return dlg_fail(DLGPU_ERR_UNSUPPORTED, "only OpenCL C has a global offset");
  bool takes_range = dlg_takes(&kernel->signature, DLG_HIDDEN_RANGE);
  if (kernel->plan.folds_grid && (!fits || has_offset || takes_range)) {
    if (!takes_range) call->form |= DLG_FORM_OF_VARIANT;
    if (!groups[1] || !groups[2] || groups[0] <= most[0] / groups[1] / groups[2]) return DLGPU_OK;
    return dlg_fail(DLGPU_ERR_LIMIT,
                    "a grid of %zu x %zu x %zu blocks is past the limit of %zu in all", groups[0],
                    groups[1], groups[2], most[0]);
  }
  if (kernel->plan.has_wide_variant &&
      launch->offset[0] + groups[0] * launch->block[0] > DLG_NARROW_THREADS)
    call->form |= DLG_FORM_OF_VARIANT;
  if (fits) return DLGPU_OK;
  return dlg_fail(DLGPU_ERR_LIMIT,
                  "a grid of %zu x %zu x %zu blocks is past the limit of %zu x %zu x %zu",
                  groups[0], groups[1], groups[2], most[0], most[1], most[2]);
}

dlgpu_status dlg_check_shared(const dlgpu_kernel *kernel, size_t bytes) {
  size_t most = dlg_info(kernel->context)->max_shared_bytes,
         fixed = kernel->usual.driver.shared_bytes;
  if (!bytes || (bytes <= most && fixed <= most - bytes)) return DLGPU_OK;
  return dlg_fail(DLGPU_ERR_LIMIT,
                  "%zu bytes of shared memory, with the kernel's own %zu, is past the limit of %zu",
                  bytes, fixed, most);
}

dlgpu_status dlg_lower_dims(const dlgpu_kernel *kernel, const dlgpu_dims *dims, dlg_call *call) {
  enum { WARP = 32 };
  if (dims->flags & DLGPU_DIMS_EMPTY_BLOCK)
    return dlg_invalid("the block has a size of 0; an axis that is not used is 1");
  if (dims->rank < 1 || dims->rank > 3 || dims->flags > (DLGPU_DIMS_EXACT | DLGPU_DIMS_OVERFLOWED))
    return dlg_invalid(
        "the dimensions have rank %u; make them with dlgpu_cover, dlgpu_exactly or dlgpu_grid",
        (unsigned)dims->rank);
  if (dims->reserved[0] | dims->reserved[1] | dims->reserved[2] | dims->reserved[3])
    return dlg_invalid("the reserved fields of the dimensions are not zero");
  if (dims->flags & DLGPU_DIMS_OVERFLOWED)
    return dlg_fail(DLGPU_ERR_LIMIT, "the grid's threads do not fit in a size_t");
  dlg_launch *launch = &call->command.launch;
  call->form = 0;
  call->is_empty = !dims->threads[0] || !dims->threads[1] || !dims->threads[2];
  launch->shared_bytes = kernel->plan.is_opencl_c ? 0 : dims->shared_bytes;
  DLG_TRY(choose_block(kernel, dims, call->is_empty, launch->block));
  if (call->is_empty) return DLGPU_OK;
  if (kernel->signature.needs_whole_warps && launch->block[0] % WARP) call->form |= DLG_FORM_RAGGED;
  DLG_TRY(count_groups(dims, launch));
  bool is_narrow = launch->groups[0] < DLG_NARROW_THREADS / launch->block[0];
  if (kernel->signature.loops_entry && !call->form && is_narrow) call->form = DLG_FORM_IN_LOOPS;
  DLG_TRY(check_grid(kernel, call));
  return dlg_check_shared(kernel, launch->shared_bytes);
}

static dlgpu_status fit(const dlgpu_kernel *kernel, dlgpu_dims *dims) {
  if (!kernel || !dims) return dlg_invalid("the %s NULL", kernel ? "dimensions are" : "kernel is");
  DLG_TRY(dlg_check_context(kernel->context));
  dlg_call call;
  DLG_TRY(dlg_lower_dims(kernel, dims, &call));
  const dlg_launch *launch = &call.command.launch;
  for (int axis = 0; axis < 3; axis++) {
    dims->block[axis] = launch->block[axis];
    if (!call.is_empty) dims->threads[axis] = launch->groups[axis] * launch->block[axis];
  }
  return DLGPU_OK;
}

dlgpu_status dlgpu_kernel_fit(dlgpu_kernel *kernel, dlgpu_dims *dims) {
  return dlg_finish(__func__, fit(kernel, dims));
}
