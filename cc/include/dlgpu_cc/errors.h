/* The runtime's errors, as X(name, code, what it means). */
#ifndef DLGPU_CC_ERRORS_H
#define DLGPU_CC_ERRORS_H

#define DLGPU_CC_ERRORS(X)                                                                   \
  X(cudaSuccess, 0, "no error")                                                              \
  X(cudaErrorInvalidValue, 1, "invalid argument")                                            \
  X(cudaErrorMemoryAllocation, 2, "out of memory")                                           \
  X(cudaErrorInitializationError, 3, "the runtime could not be started")                     \
  X(cudaErrorCudartUnloading, 4, "the program is ending")                                    \
  X(cudaErrorInvalidConfiguration, 9, "the device cannot run this grid or block")            \
  X(cudaErrorInvalidPitchValue, 12, "a pitch is less than a row")                            \
  X(cudaErrorInvalidSymbol, 13, "not a variable of the device")                              \
  X(cudaErrorInvalidDevicePointer, 17, "not a pointer to the device's memory")               \
  X(cudaErrorInvalidChannelDescriptor, 20, "not a format that an array can have")            \
  X(cudaErrorInvalidMemcpyDirection, 21, "not a direction for this copy")                    \
  X(cudaErrorInsufficientDriver, 35, "the driver is too old")                                \
  X(cudaErrorMissingConfiguration, 52, "a kernel was called without <<<>>>")                 \
  X(cudaErrorInvalidDeviceFunction, 98, "not a kernel")                                      \
  X(cudaErrorNoDevice, 100, "there is no device")                                            \
  X(cudaErrorInvalidDevice, 101, "there is no device of this number")                        \
  X(cudaErrorNoKernelImageForDevice, 209, "the device cannot run this kernel")               \
  X(cudaErrorUnsupportedLimit, 215, "the device has no such limit")                          \
  X(cudaErrorPeerAccessUnsupported, 217, "the devices cannot reach each other's memory")     \
  X(cudaErrorInvalidResourceHandle, 400, "not a handle that this call can take")             \
  X(cudaErrorIllegalState, 401, "not in a state for this call")                              \
  X(cudaErrorNotReady, 600, "the work is not finished yet")                                  \
  X(cudaErrorIllegalAddress, 700, "a kernel used an address that it may not")                \
  X(cudaErrorLaunchOutOfResources, 701, "the block needs more than the device has")          \
  X(cudaErrorLaunchTimeout, 702, "a kernel ran for too long")                                \
  X(cudaErrorPeerAccessAlreadyEnabled, 704, "the devices already reach each other's memory") \
  X(cudaErrorAssert, 710, "an assertion failed in a kernel")                                 \
  X(cudaErrorHostMemoryAlreadyRegistered, 712, "the memory is registered already")           \
  X(cudaErrorHostMemoryNotRegistered, 713, "the memory is not registered")                   \
  X(cudaErrorIllegalInstruction, 715, "a kernel ran an illegal instruction")                 \
  X(cudaErrorMisalignedAddress, 716, "a kernel used a misaligned address")                   \
  X(cudaErrorLaunchFailure, 719, "a kernel failed")                                          \
  X(cudaErrorNotSupported, 801, "not supported on this device")                              \
  X(cudaErrorStreamCaptureUnsupported, 900, "this call cannot be captured")                  \
  X(cudaErrorStreamCaptureInvalidated, 901, "an earlier call of this capture failed")        \
  X(cudaErrorStreamCaptureMerge, 902, "the streams are in different captures")               \
  X(cudaErrorStreamCaptureUnmatched, 903, "the capture began on another stream")             \
  X(cudaErrorStreamCaptureIsolation, 905, "a capture cannot wait for work outside it")       \
  X(cudaErrorStreamCaptureImplicit, 906, "the default stream would wait for a capture")      \
  X(cudaErrorCapturedEvent, 907, "the event was recorded in a capture")                      \
  X(cudaErrorStreamCaptureWrongThread, 908, "the capture began on another thread")           \
  X(cudaErrorUnknown, 999, "unknown error")

#endif
