/* Functions of the host that run in a stream's order. */
#include "runtime.h"

/* It has one of the two functions. */
typedef struct {
  cudaStream_t stream;
  cudaStreamCallback_t callback;
  cudaHostFn_t function;
  void *user;
} host_call;

static void run(host_call call, cudaError_t result) {
  if (call.callback)
    call.callback(call.stream, result, call.user);
  else if (result == cudaSuccess)
    call.function(call.user);
}

static void run_queued(dlgpu_status status, void *argument) {
  host_call call = *(host_call *)argument;
  free(argument);
  run(call, status == DLGPU_OK ? cudaSuccess : dlgcc_error_of_loss());
}

/* __managed__ variables are copied after a wait and before a launch, both by the caller. So a
 * function that may use one must run between those. */
static cudaError_t queue_call(host_call call) {
  dlgcc_command command;
  TRY(dlgcc_begin(call.stream, &command));
  if (command.stream->capture) dlgcc_tell("capturing a function of the host is not supported");
  TRY(dlgcc_forbid_capture(command.stream));
  if (dlgcc_has_managed_variables()) {
    run(call, cudaStreamSynchronize(call.stream));
    return cudaSuccess;
  }
  host_call *kept = dlgcc_new(sizeof *kept);
  *kept = call;
  cudaError_t error = dlgcc_check(dlgpu_stream_call(command.queue, run_queued, kept));
  if (error != cudaSuccess) free(kept);
  return dlgcc_end(command, error);
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *user,
                                  unsigned flags) {
  TRY(dlgcc_require(callback && !flags));
  return queue_call((host_call){stream, .callback = callback, .user = user});
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *user) {
  TRY(dlgcc_require(function));
  return queue_call((host_call){stream, .function = function, .user = user});
}
