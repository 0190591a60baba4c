#include "core/native/libraries.h"

#include "base/loader.h"
#include "base/vendor_codes.h"
#include "core/select/select.h"
#include "core/wait/wait.h"
#include "nvrtc/nvrtc.h"

#include <stdio.h>

/* The libraries whose handle is bound to a stream, in the order of its library_handles. */
static const struct {
  dlgpu_library library;
  const char *create, *bind, *destroy;
} HANDLES[] = {
    {DLGPU_LIB_CUBLAS, "cublasCreate_v2", "cublasSetStream_v2", "cublasDestroy_v2"},
    {DLGPU_LIB_CUDNN, "cudnnCreate", "cudnnSetStream", "cudnnDestroy"},
    {DLGPU_LIB_CUBLAS, "cublasCreate_v2", "cublasSetStream_v2", "cublasDestroy_v2"},
};
enum { OWN_CUBLAS = 2 };

static dlg_mutex lock = DLG_MUTEX_INIT;
static void *opened[DLGPU_LIB_OPENBLAS + 1];

static dlgpu_status open_first(dlgpu_library library, dlg_paths paths, void **out) {
  if (!paths.count)
    return dlg_fail(DLGPU_ERR_UNAVAILABLE, "there is no %s for this system",
                    dlg_vendor_title(library));
  dlg_process_commit();
  for (size_t i = 0; i < paths.count; i++)
    if ((*out = dlg_library_open(paths.items[i]))) return DLGPU_OK;
  return dlg_fail(DLGPU_ERR_UNAVAILABLE, "%s is not installed, or cannot be loaded (%s: %s)",
                  dlg_vendor_title(library), paths.items[paths.count - 1], dlg_cause());
}

/* Of cuBLAS 13, 12 and 11. One that is newer than the driver would load, and then fail. */
static size_t count_too_new(void) {
  const dlgpu_backend_info *cuda = &dlg_visible_backend(DLGPU_BACKEND_CUDA)->info;
  return cuda->usable ? (size_t)(cuda->version_major < 13) + (cuda->version_major < 12) : 0;
}

static dlgpu_status open_optional(dlgpu_library library, void **out) {
  dlg_arena arena = {0};
  dlg_paths paths;
  dlgpu_status status = dlg_candidates(&arena, DLG_THIS_SYSTEM, library,
                                       library == DLGPU_LIB_CUBLAS ? count_too_new() : 0, &paths);
  if (status == DLGPU_OK) status = open_first(library, paths, out);
  dlg_arena_release(&arena);
  return status;
}

static dlgpu_status open_library(dlgpu_library library, void **out) {
  if (library == DLGPU_LIB_CUDA || library == DLGPU_LIB_OPENCL) {
    const dlg_discovery *found =
        dlg_visible_backend(library == DLGPU_LIB_CUDA ? DLGPU_BACKEND_CUDA : DLGPU_BACKEND_OPENCL);
    *out = found->library;
    return *out ? DLGPU_OK
                : dlg_fail(DLGPU_ERR_UNAVAILABLE, "%s is not loaded: %s", dlg_vendor_title(library),
                           found->info.reason);
  }
  if (library == DLGPU_LIB_NVRTC) {
    const dlg_nvrtc *nvrtc;
    DLG_TRY(dlg_nvrtc_for_device(0, 0, &nvrtc));
    *out = nvrtc->library;
    return DLGPU_OK;
  }
  dlg_lock(&lock);
  dlgpu_status status = opened[library] ? DLGPU_OK : open_optional(library, &opened[library]);
  *out = opened[library];
  dlg_unlock(&lock);
  return status;
}

static dlgpu_status check_library(dlgpu_library library) {
  return dlg_vendor_title(library) ? DLGPU_OK
                                   : dlg_invalid("%d is not a dlgpu_library", (int)library);
}

dlgpu_status dlg_library_function(dlgpu_library library, const char *name, dlgpu_function *out) {
  DLG_TRY(check_library(library));
  if (!name) return dlg_invalid("the name is NULL");
  void *handle = NULL;
  DLG_TRY(open_library(library, &handle));
  *out = dlg_library_symbol(handle, name);
  return *out ? DLGPU_OK
              : dlg_fail(DLGPU_ERR_NOT_FOUND, "%s has no function called \"%s\"",
                         dlg_vendor_title(library), name);
}

dlgpu_status dlgpu_native_symbol(dlgpu_library library, const char *name, dlgpu_function *out) {
  dlgpu_status status = DLG_OUTPUT(out);
  if (status == DLGPU_OK) status = dlg_check_process();
  if (status == DLGPU_OK) status = dlg_faults_count(DLG_CALL_LIBRARY);
  return dlg_finish(__func__,
                    status == DLGPU_OK ? dlg_library_function(library, name, out) : status);
}

dlgpu_status dlgpu_native_check(dlgpu_library library, int code) {
  char call[32];
  dlgpu_status status = check_library(library);
  if (status == DLGPU_OK && code) {
    snprintf(call, sizeof call, "a %s call", dlg_vendor_title(library));
    status = dlg_vendor_failure(library, call, code);
  }
  return dlg_finish(__func__, status);
}

static void destroy_handle(size_t slot, void *handle) {
  dlgpu_function destroy;
  if (dlg_library_function(HANDLES[slot].library, HANDLES[slot].destroy, &destroy) == DLGPU_OK)
    ((int (*)(void *))destroy)(handle);
}

static dlgpu_status keep_sums_wide(void *cublas) {
  enum { DISALLOW_REDUCED_PRECISION_REDUCTION = 16 };
  dlgpu_function set;
  DLG_TRY(dlg_library_function(DLGPU_LIB_CUBLAS, "cublasSetMathMode", &set));
  int result = ((int (*)(void *, int))set)(cublas, DISALLOW_REDUCED_PRECISION_REDUCTION);
  return dlg_vendor_check(DLGPU_LIB_CUBLAS, "cublasSetMathMode", result);
}

/* With the context current. Threads that race here each make one, and the first is kept. */
static dlgpu_status make_handle(dlgpu_stream *stream, size_t slot) {
  dlgpu_library library = HANDLES[slot].library;
  dlgpu_function create, bind;
  DLG_TRY(dlg_library_function(library, HANDLES[slot].create, &create));
  DLG_TRY(dlg_library_function(library, HANDLES[slot].bind, &bind));
  dlg_stream_expose(stream);
  void *handle = NULL, *none = NULL;
  DLG_TRY(dlg_vendor_check(library, HANDLES[slot].create, ((int (*)(void **))create)(&handle)));
  dlgpu_status status = dlg_vendor_check(
      library, HANDLES[slot].bind, ((int (*)(void *, void *))bind)(handle, stream->driver.handle));
  if (status == DLGPU_OK && slot == OWN_CUBLAS) status = keep_sums_wide(handle);
  if (status != DLGPU_OK ||
      !atomic_compare_exchange_strong(&stream->library_handles[slot], &none, handle))
    destroy_handle(slot, handle);
  return status;
}

static dlgpu_status handle_in(dlgpu_stream *stream, size_t slot, void **out) {
  const dlgpu_context *context = stream->context;
  if ((*out = atomic_load(&stream->library_handles[slot]))) return DLGPU_OK;
  DLG_TRY(context->backend->context_push(&context->driver));
  dlgpu_status status = make_handle(stream, slot);
  context->backend->context_pop();
  if (status == DLGPU_OK) *out = atomic_load(&stream->library_handles[slot]);
  return status;
}

dlgpu_status dlg_own_cublas_handle(dlgpu_stream *stream, void **out) {
  return handle_in(stream, OWN_CUBLAS, out);
}

static dlgpu_status get_handle(dlgpu_stream *stream, dlgpu_library library, void **out) {
  DLG_TRY(DLG_OUTPUT(out));
  DLG_TRY(dlg_check_stream(stream));
  DLG_TRY(dlg_inject(stream->context, DLG_CALL_LIBRARY));
  size_t slot = library == HANDLES[1].library;
  const dlgpu_context *context = stream->context;
  if (library != HANDLES[slot].library) return dlg_invalid("only cuBLAS and cuDNN have handles");
  if (dlg_info(context)->backend != DLGPU_BACKEND_CUDA)
    return dlg_fail(DLGPU_ERR_UNSUPPORTED, "%s needs a CUDA context", dlg_vendor_title(library));
  return handle_in(stream, slot, out);
}

dlgpu_status dlgpu_native_handle(dlgpu_stream *stream, dlgpu_library library, void **out) {
  return dlg_finish_on_stream(__func__, stream, get_handle(stream, library, out));
}

void dlg_library_handles_close(dlgpu_stream *stream) {
  const dlgpu_context *context = stream->context;
  for (size_t slot = 0; slot < DLG_COUNT(HANDLES); slot++) {
    void *handle = atomic_load(&stream->library_handles[slot]);
    if (!handle) continue;
    bool is_current = context->backend->context_push(&context->driver) == DLGPU_OK;
    destroy_handle(slot, handle);
    if (is_current) context->backend->context_pop();
  }
}
