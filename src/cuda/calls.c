/* Functions of the host in a stream. Unlike cuLaunchHostFunc, cuStreamAddCallback also calls them
 * after a failure. */
#include "base/alloc.h"
#include "cuda/driver.h"

typedef struct call {
  dlgpu_callback run;
  void *user;
} call;

/* On the driver's thread, which may not call the driver. */
static void run_call(CUstream stream, CUresult result, void *argument) {
  call due = *(call *)argument;
  (void)stream;
  dlg_release(argument);
  dlgpu_status status = dlg_vendor_check(DLGPU_LIB_CUDA, "the work before it", (int)result);
  if (result == CUDA_ERROR_ASSERT) dlg_blame_assertion(true);
  due.run(dlg_finish("dlgpu_stream_call", status), due.user);
}

dlgpu_status dlg_cuda_stream_call(const dlg_driver_stream *stream, dlgpu_callback run, void *user) {
  call *made = dlg_alloc(sizeof *made);
  if (!made) return dlg_no_memory();
  *made = (call){run, user};
  dlgpu_status status =
      IN_CONTEXT(stream->context, CU(cuStreamAddCallback, stream->handle, run_call, made, 0));
  if (status != DLGPU_OK) dlg_release(made);
  return status;
}
