/* The vendors' libraries: their functions, their result codes, and cuBLAS and cuDNN handles. */
#include "fixtures.h"

TEST(result_codes_have_names_and_statuses) {
  static const struct {
    dlgpu_library library;
    int code;
    const char *name;
    dlgpu_status status;
  } CODES[] = {
      {DLGPU_LIB_CUDA, 2, "CUDA_ERROR_OUT_OF_MEMORY", DLGPU_ERR_OUT_OF_MEMORY},
      {DLGPU_LIB_CUDA, 700, "CUDA_ERROR_ILLEGAL_ADDRESS", DLGPU_ERR_DEVICE_LOST},
      {DLGPU_LIB_CUDA, 999, "CUDA_ERROR_UNKNOWN", DLGPU_ERR_DRIVER},
      {DLGPU_LIB_NVRTC, 6, "NVRTC_ERROR_COMPILATION", DLGPU_ERR_COMPILE},
      {DLGPU_LIB_CUBLAS, 3, "CUBLAS_STATUS_ALLOC_FAILED", DLGPU_ERR_OUT_OF_MEMORY},
      {DLGPU_LIB_CUDNN, 3000, "CUDNN_STATUS_NOT_SUPPORTED", DLGPU_ERR_UNSUPPORTED},
      {DLGPU_LIB_OPENCL, -4, "CL_MEM_OBJECT_ALLOCATION_FAILURE", DLGPU_ERR_OUT_OF_MEMORY},
      {DLGPU_LIB_CLBLAST, -1024, "CLBlastNotImplemented", DLGPU_ERR_UNSUPPORTED},
      {DLGPU_LIB_CUDA, 123456, "unknown", DLGPU_ERR_DRIVER},
  };
  for (size_t i = 0; i < COUNT(CODES); i++) {
    assert_string_equal(dlgpu_native_error_name(CODES[i].library, CODES[i].code), CODES[i].name);
    assert_ok(dlgpu_native_check(CODES[i].library, 0));
    assert_fails(dlgpu_native_check(CODES[i].library, CODES[i].code), CODES[i].status,
                 CODES[i].name);
    assert_int_equal(dlgpu_last_native_error(), CODES[i].code);
  }
  assert_string_equal(dlgpu_native_error_name((dlgpu_library)99, 1), "unknown");
}

TEST(missing_function_is_not_found) {
  dlgpu_function function;
  dlgpu_library driver = on_cuda() ? DLGPU_LIB_CUDA : DLGPU_LIB_OPENCL;
  assert_fails(dlgpu_native_symbol(driver, "noSuchFunction", &function), DLGPU_ERR_NOT_FOUND,
               "noSuchFunction");
  assert_true(function == NULL);
  assert_invalid(dlgpu_native_symbol((dlgpu_library)99, "cuInit", &function), "library");
}

TEST(handles_are_unsupported_on_opencl) {
  skip_unless(!on_cuda(), "OpenCL");
  void *handle;
  assert_fails(dlgpu_native_handle(stream, DLGPU_LIB_CUBLAS, &handle), DLGPU_ERR_UNSUPPORTED,
               "CUDA");
  assert_fails(dlgpu_native_handle(stream, DLGPU_LIB_CUDNN, &handle), DLGPU_ERR_UNSUPPORTED,
               "CUDA");
}

/* Also makes the context current for the rest of the test. */
static void *handle_of(dlgpu_stream *owner, dlgpu_library library, const char *get_stream) {
  skip_unless(on_cuda(), "CUDA");
  void *handle, *again, *bound = NULL;
  dlgpu_status status = dlgpu_native_handle(owner, library, &handle);
  skip_unless(status != DLGPU_ERR_UNAVAILABLE, library == DLGPU_LIB_CUBLAS ? "cuBLAS" : "cuDNN");
  assert_ok(status);
  assert_ok(dlgpu_native_handle(owner, library, &again));
  assert_ptr_equal(again, handle);
  push_for_this_test();
  CALL_NATIVE(library, get_stream, (void *, void **), handle, &bound);
  assert_ptr_equal(bound, dlgpu_stream_native(owner));
  return handle;
}

static void *address_of(dlgpu_mem mem) {
  uint64_t address, offset;
  assert_ok(dlgpu_mem_native(mem, &address, &offset));
  return (void *)(uintptr_t)address;
}

TEST(cublas_works_on_our_stream) {
  dlgpu_stream *owner = new_stream(context);
  void *handle = handle_of(owner, DLGPU_LIB_CUBLAS, "cublasGetStream_v2");
  assert_ptr_not_equal(handle_of(stream, DLGPU_LIB_CUBLAS, "cublasGetStream_v2"), handle);
  dlgpu_mem x = device_zeros(12), y = upload((float[]){1, 2, 3}, 12);
  void *x_address = address_of(x), *y_address = address_of(y);
  keep_busy(owner);
  assert_ok(dlgpu_fill(owner, x, &(float){10}, sizeof(float)));
  CALL_NATIVE(DLGPU_LIB_CUBLAS, "cublasSaxpy_v2", (void *, int, float *, void *, int, void *, int),
              handle, 3, &(float){2}, x_address, 1, y_address, 1);
  assert_ok(dlgpu_stream_synchronize(owner));
  assert_values(y, float, 21, 22, 23);
}

TEST(cudnn_works_on_our_stream) {
  enum { NCHW = 0, FLOAT = 0, ACCURATE = 1, PER_INSTANCE = 0 };
  dlgpu_stream *owner = new_stream(context);
  void *handle = handle_of(owner, DLGPU_LIB_CUDNN, "cudnnGetStream"), *tensor = NULL;
  /* Their exponentials are 1, 2 and 5. */
  dlgpu_mem x = upload((float[]){0, 0.693147F, 1.609438F}, 12), y = device_zeros(12);
  CALL_NATIVE(DLGPU_LIB_CUDNN, "cudnnCreateTensorDescriptor", (void **), &tensor);
  CALL_NATIVE(DLGPU_LIB_CUDNN, "cudnnSetTensor4dDescriptor", (void *, int, int, int, int, int, int),
              tensor, NCHW, FLOAT, 1, 3, 1, 1);
  CALL_NATIVE(DLGPU_LIB_CUDNN, "cudnnSoftmaxForward",
              (void *, int, int, float *, void *, void *, float *, void *, void *), handle,
              ACCURATE, PER_INSTANCE, &(float){1}, tensor, address_of(x), &(float){0}, tensor,
              address_of(y));
  assert_ok(dlgpu_stream_synchronize(owner));
  CALL_NATIVE(DLGPU_LIB_CUDNN, "cudnnDestroyTensorDescriptor", (void *), tensor);
  const float *shares = download(y);
  assert_float_equal(shares[0], 0.125F, 1e-5F);
  assert_float_equal(shares[1], 0.25F, 1e-5F);
  assert_float_equal(shares[2], 0.625F, 1e-5F);
}
