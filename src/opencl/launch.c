/* Kernels and their launches. */
#include "base/alloc.h"
#include "opencl/driver.h"

#include <string.h>

/* What an argument was last set to, so that setting it again can be skipped. */
typedef struct known_arg {
  uint64_t value;
  size_t size; /* 0: not known */
} known_arg;

/* A cl_kernel holds its arguments, so one thread at a time goes from the first to the enqueue. */
typedef struct kernel_state {
  dlg_spin_lock lock;
  dlg_opencl_turn *turn;
  bool takes_handles; /* a new sampler or image may have the address of an old one */
  uint64_t buffers_gone, reach_version;
  known_arg args[];
} kernel_state;

dlgpu_status dlg_opencl_kernel_open(const dlg_driver_context *context, void *module,
                                    const char *entry, size_t arg_count,
                                    dlg_driver_kernel *kernel) {
  cl_kernel handle;
  DLG_TRY(dlg_opencl_create_kernel(context->device, module, entry, &handle));
  kernel->handle = handle;
  kernel_state *state = kernel->state =
      dlg_alloc(sizeof *state + (arg_count + kernel->can_fail) * sizeof(known_arg));
  if (state) {
    state->turn = dlg_opencl_turn_of(context->device, entry);
    state->takes_handles = dlg_opencl_takes_handles(context, module);
  }
  dlgpu_status status = state ? dlg_opencl_read_limits(context, kernel) : dlg_no_memory();
  if (status != DLGPU_OK) dlg_opencl_kernel_close(kernel);
  return status;
}

void dlg_opencl_kernel_close(dlg_driver_kernel *kernel) {
  dlg_cl.clReleaseKernel(kernel->handle);
  dlg_release(kernel->state);
}

static inline dlgpu_status set_arg(cl_kernel kernel, size_t index, const void *value, size_t size,
                                   known_arg *known) {
  uint32_t narrow = 0;
  uint64_t bits = 0;
  bool is_comparable = value && (size == sizeof bits || size == sizeof narrow);
  if (is_comparable && size == sizeof bits) memcpy(&bits, value, sizeof bits);
  if (is_comparable && size == sizeof narrow) memcpy(&narrow, value, sizeof narrow);
  bits |= narrow;
  if (__builtin_expect(is_comparable && size == known->size && bits == known->value, 1))
    return DLGPU_OK;
  known->size = 0;
  DLG_TRY(CL(clSetKernelArg, kernel, (cl_uint)index, size, value));
  *known = (known_arg){bits, is_comparable ? size : 0};
  return DLGPU_OK;
}

/* `record` is NULL for a kernel that cannot fail. */
static dlgpu_status set_args(const dlg_driver_stream *stream, const dlg_launch *launch,
                             cl_mem record) {
  dlg_opencl_context *context = stream->context->state;
  kernel_state *state = launch->kernel->state;
  uint64_t buffers_gone = atomic_load(&context->buffers_gone);
  if (buffers_gone != state->buffers_gone || state->takes_handles ||
      atomic_load(&launch->kernel->is_exposed)) {
    memset(state->args, 0, (launch->count + (record != NULL)) * sizeof *state->args);
    state->buffers_gone = buffers_gone;
  }
  for (size_t i = 0; i < launch->count; i++)
    DLG_TRY(
        set_arg(launch->kernel->handle, i, launch->values[i], launch->sizes[i], &state->args[i]));
  if (!record) return DLGPU_OK;
  return set_arg(launch->kernel->handle, launch->count, &record, sizeof record,
                 &state->args[launch->count]);
}

static dlgpu_status set_reach(const dlg_driver_context *context, const dlg_driver_kernel *kernel) {
  kernel_state *state = kernel->state;
  if (state->reach_version == context->reach.version && !atomic_load(&kernel->is_exposed))
    return DLGPU_OK;
  DLG_TRY(dlg_opencl_tell_reach(context, kernel->handle));
  state->reach_version = context->reach.version;
  return DLGPU_OK;
}

static dlgpu_status enqueue(const dlg_driver_stream *stream, const dlg_launch *launch,
                            cl_event after, cl_event *made) {
  const size_t *block = launch->block, *groups = launch->groups, *offset = launch->offset;
  const size_t threads[3] = {groups[0] * block[0], groups[1] * block[1], groups[2] * block[2]};
  cl_int code =
      dlg_cl.clEnqueueNDRangeKernel(stream->handle, launch->kernel->handle, launch->rank,
                                    offset[0] | offset[1] | offset[2] ? offset : NULL, threads,
                                    block, after != NULL, after ? &after : NULL, made);
  dlgpu_status status = dlg_opencl_check("clEnqueueNDRangeKernel", code);
  if (code != CL_OUT_OF_RESOURCES) return status;
  return dlg_fail_native(DLGPU_ERR_LIMIT, code, "%s; try a smaller block or less local memory",
                         dlg_cause());
}

/* Its kernel reads the block's size from the global offset, which CUDA C++ has no use for. */
static dlg_launch with_one_item_for_each_block(dlg_launch launch) {
  launch.rank = 3;
  for (int axis = 0; axis < 3; axis++) {
    launch.offset[axis] = launch.block[axis];
    launch.block[axis] = 1;
  }
  return launch;
}

static inline dlgpu_status run(const dlg_driver_stream *stream, const dlg_launch *launch) {
  kernel_state *state = launch->kernel->state;
  dlg_launch in_loops;
  if (launch->kernel->is_one_item) {
    in_loops = with_one_item_for_each_block(*launch);
    launch = &in_loops;
  }
  cl_mem record = NULL;
  if (launch->kernel->can_fail) DLG_TRY(dlg_opencl_watch_record(stream, &record));
  dlg_opencl_turn *turn = state->turn;
  cl_event after = turn ? dlg_opencl_turn_begin(turn, stream->context) : NULL, made = NULL;
  dlg_spin_acquire(&state->lock);
  dlgpu_status status = set_args(stream, launch, record);
  if (DLG_UNLIKELY(launch->kernel->follows_addresses) && status == DLGPU_OK)
    status = set_reach(stream->context, launch->kernel);
  if (status == DLGPU_OK)
    status = enqueue(stream, launch, after, dlg_opencl_watch_slot(stream, &made));
  dlg_spin_release(&state->lock);
  if (turn) dlg_opencl_turn_end(turn, stream->context, status == DLGPU_OK ? made : NULL);
  if (made) dlg_opencl_watch_command(stream, status, &made);
  if (record) atomic_fetch_add(&((dlg_opencl_stream *)stream->state)->watch.risks, 1);
  return dlg_opencl_queued(stream, status);
}

static DLG_NOINLINE dlgpu_status run_on_images(const dlg_driver_stream *stream,
                                               const dlg_launch *launch) {
  DLG_TRY(dlg_opencl_pass_texels(stream, launch, true));
  DLG_TRY(run(stream, launch));
  return dlg_opencl_pass_texels(stream, launch, false);
}

dlgpu_status dlg_opencl_launch(const dlg_driver_stream *stream, const dlg_launch *launch) {
  const kernel_state *state = launch->kernel->state;
  return DLG_UNLIKELY(launch->kernel->follows_addresses) && state->takes_handles
             ? run_on_images(stream, launch)
             : run(stream, launch);
}
