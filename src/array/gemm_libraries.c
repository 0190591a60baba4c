/* A product by cuBLAS, CLBlast or OpenBLAS. The constants and the functions' types are from their
 * manuals. */
#include "array/gemm.h"
#include "base/alloc.h"
#include "base/log.h"
#include "base/processor.h"
#include "base/vendor_codes.h"
#include "core/native/libraries.h"
#include "core/object/stream.h"

#include <limits.h>

/* The libraries ask whether a factor's lines are its stored rows, and how far apart those are. */
typedef struct layout {
  bool is_along_k;
  size_t leading;
} layout;

/* Steps that are both 1 fit either answer, but only one of them passes a library's checks. */
static layout layout_of(const dlg_factor *factor, size_t k) {
  bool is_along_k = factor->k_step == 1 && factor->line_step >= k;
  return (layout){is_along_k, is_along_k ? factor->line_step : factor->k_step};
}

typedef struct request {
  const dlg_product *product;
  layout a, b;
  dlgpu_function function;
  void *handle; /* cuBLAS's, the OpenCL queue, or the host's stream */
} request;

/* ---- cuBLAS ---- */

typedef int (*cublas_gemm)(void *handle, int transpose_a, int transpose_b, int m, int n, int k,
                           const void *alpha, const void *a, int a_type, int a_leading,
                           long long a_stride, const void *b, int b_type, int b_leading,
                           long long b_stride, const void *beta, void *c, int c_type, int c_leading,
                           long long c_stride, int batch, int compute_type, int algorithm);

static int cuda_type(dlgpu_type type) {
  enum { R_32F = 0, R_64F = 1, R_16F = 2, R_16BF = 14 };
  return type == DLGPU_F32 ? R_32F : type == DLGPU_F64 ? R_64F : type == DLGPU_F16 ? R_16F : R_16BF;
}

static int compute_type(const dlg_product *product) {
  enum { COMPUTE_32F = 68, COMPUTE_64F = 70, COMPUTE_32F_FAST_TF32 = 77 };
  if (product->type == DLGPU_F64) return COMPUTE_64F;
  return product->type == DLGPU_F32 && product->flags & DLGPU_GEMM_TF32 ? COMPUTE_32F_FAST_TF32
                                                                        : COMPUTE_32F;
}

static void *address_of(dlg_native_place place) {
  return (void *)(uintptr_t)(place.handle + place.offset);
}

/* It reads column by column and so sees each matrix transposed: it is asked for b times a. */
static dlgpu_status call_cublas(const dlg_native_place *places, void *user) {
  enum { DEFAULT_ALGORITHM = -1 };
  const request *r = user;
  const dlg_product *p = r->product;
  const float floats[] = {(float)p->alpha, (float)p->beta};
  bool has_doubles = p->type == DLGPU_F64;
  bool is_batch = p->batch > 1; /* or else the strides may be anything */
  int result = ((cublas_gemm)r->function)(
      r->handle, r->b.is_along_k, !r->a.is_along_k, (int)p->n, (int)p->m, (int)p->k,
      has_doubles ? (const void *)&p->alpha : &floats[0], address_of(places[1]), cuda_type(p->type),
      (int)r->b.leading, is_batch ? (long long)p->b.batch_step : 0, address_of(places[0]),
      cuda_type(p->type), (int)r->a.leading, is_batch ? (long long)p->a.batch_step : 0,
      has_doubles ? (const void *)&p->beta : &floats[1], address_of(places[2]),
      cuda_type(p->c_type), (int)p->c_row_step,
      (long long)(is_batch ? p->c_batch_step : p->m * p->c_row_step), (int)p->batch,
      compute_type(p), DEFAULT_ALGORITHM);
  return dlg_vendor_check(DLGPU_LIB_CUBLAS, "cublasGemmStridedBatchedEx", result);
}

static dlgpu_status prepare_cublas(dlgpu_stream *stream, request *r) {
  DLG_TRY(dlg_library_function(DLGPU_LIB_CUBLAS, "cublasGemmStridedBatchedEx", &r->function));
  return dlg_own_cublas_handle(stream, &r->handle);
}

/* ---- CLBlast ---- */

enum { ROW_MAJOR = 101, AS_IS = 111 }; /* which it has from CBLAS */

#define CLBLAST_GEMM(T)                                                                         \
  int (*)(int order, int transpose_a, int transpose_b, size_t m, size_t n, size_t k, T alpha,   \
          void *a, size_t a_first, size_t a_leading, void *b, size_t b_first, size_t b_leading, \
          T beta, void *c, size_t c_first, size_t c_leading, void **queue, void **event)

#define CALL_CLBLAST(T)                                                                         \
  ((CLBLAST_GEMM(T))r->function)(ROW_MAJOR, AS_IS + !r->a.is_along_k, AS_IS + r->b.is_along_k,  \
                                 p->m, p->n, p->k, (T)p->alpha, buffers[0], firsts[0],          \
                                 r->a.leading, buffers[1], firsts[1], r->b.leading, (T)p->beta, \
                                 buffers[2], firsts[2], p->c_row_step, &r->handle, NULL)

static dlgpu_status call_clblast(const dlg_native_place *places, void *user) {
  request *r = user;
  const dlg_product *p = r->product;
  void *buffers[3];
  size_t firsts[3];
  for (size_t i = 0; i < 3; i++) {
    buffers[i] = (void *)(uintptr_t)places[i].handle;
    firsts[i] = (size_t)places[i].offset / dlgpu_type_size(p->type);
  }
  int result = p->type == DLGPU_F64 ? CALL_CLBLAST(double) : CALL_CLBLAST(float);
  return dlg_vendor_check(DLGPU_LIB_CLBLAST, "CLBlast's GEMM", result);
}

static dlgpu_status prepare_clblast(dlgpu_stream *stream, request *r) {
  const char *name = r->product->type == DLGPU_F64 ? "CLBlastDgemm" : "CLBlastSgemm";
  DLG_TRY(dlg_library_function(DLGPU_LIB_CLBLAST, name, &r->function));
  r->handle = dlgpu_stream_native(stream);
  return DLGPU_OK;
}

/* ---- OpenBLAS ---- */

/* It computes on the thread that calls it, so it is a step of the stream. */
typedef struct step {
  dlg_product product;
  layout a, b;
  dlgpu_function function;
  char *matrices[3];
} step;

#define CBLAS_GEMM(T)                                                                          \
  void (*)(int order, int transpose_a, int transpose_b, int m, int n, int k, T alpha, void *a, \
           int a_leading, void *b, int b_leading, T beta, void *c, int c_leading)

#define CALL_CBLAS(T)                                                                            \
  ((CBLAS_GEMM(T))s->function)(ROW_MAJOR, AS_IS + !s->a.is_along_k, AS_IS + s->b.is_along_k,     \
                               (int)p->m, (int)p->n, (int)p->k, (T)p->alpha, s->matrices[0],     \
                               (int)s->a.leading, s->matrices[1], (int)s->b.leading, (T)p->beta, \
                               s->matrices[2], (int)p->c_row_step)

static void run_step(dlgpu_status earlier, void *user) {
  step *s = user;
  const dlg_product *p = &s->product;
  if (earlier == DLGPU_OK) p->type == DLGPU_F64 ? CALL_CBLAS(double) : CALL_CBLAS(float);
  dlg_release(s);
}

static dlgpu_status call_openblas(const dlg_native_place *places, void *user) {
  const request *r = user;
  step *s = dlg_alloc(sizeof *s);
  if (!s) return dlg_no_memory();
  *s = (step){*r->product,
              r->a,
              r->b,
              r->function,
              {address_of(places[0]), address_of(places[1]), address_of(places[2])}};
  dlgpu_status status = dlgpu_stream_call(r->handle, run_step, s);
  if (status != DLGPU_OK) dlg_release(s);
  return dlg_adopt_failure(status);
}

static dlgpu_status prepare_openblas(dlgpu_stream *stream, request *r) {
  r->handle = stream;
  const char *name = r->product->type == DLGPU_F64 ? "cblas_dgemm" : "cblas_sgemm";
  return dlg_library_function(DLGPU_LIB_OPENBLAS, name, &r->function);
}

/* ---- Choosing ---- */

static const struct {
  dlgpu_status (*prepare)(dlgpu_stream *stream, request *r);
  dlg_foreign_work call;
} LIBRARIES[] = {[DLGPU_BACKEND_CUDA] = {prepare_cublas, call_cublas},
                 [DLGPU_BACKEND_OPENCL] = {prepare_clblast, call_clblast},
                 [DLGPU_BACKEND_HOST] = {prepare_openblas, call_openblas}};

/* Why no library can take the product, or NULL. */
static const char *obstacle(const dlgpu_stream *stream, const request *r) {
  const dlg_product *p = r->product;
  dlgpu_backend backend = dlg_info(stream->context)->backend;
  if (stream->recording) return "a graph cannot record a library's work";
  if ((size_t)backend >= DLG_COUNT(LIBRARIES)) return "this back end uses no library";
  if (backend != DLGPU_BACKEND_CUDA && (p->batch > 1 || dlg_is_small_float(p->type)))
    return "CLBlast and OpenBLAS are used only for single products of floats and doubles";
  if (backend == DLGPU_BACKEND_OPENCL) return NULL;
  size_t all = p->m | p->n | p->k | p->batch | r->a.leading | r->b.leading | p->c_row_step;
  return all > INT_MAX ? "cuBLAS and OpenBLAS take no size of 2^31 or more" : NULL;
}

/* cuBLAS takes a while to load, and CLBlast seconds to compile. Our own kernel is shaped for
 * NVIDIA's cards, and on a CPU a library's kernels would miss the remedies for its driver. Our code
 * for the host keeps up with OpenBLAS only where it has wide vectors. */
static bool pays(const dlgpu_device *device, const dlg_product *p) {
  double work = (double)p->m * (double)p->n * (double)p->k * (double)p->batch;
  if (device->backend == DLGPU_BACKEND_CUDA) return work > 0x1p18;
  bool is_ours_tuned = device->backend == DLGPU_BACKEND_HOST
                           ? dlg_vector_bytes() > 16
                           : device->type != DLGPU_DEVICE_GPU || device->compute_major;
  return !is_ours_tuned && work >= 0x1p27 && dlg_min(p->m, p->n) >= 64;
}

/* Whether a library's failure has left c alone, and our own kernel may still succeed. */
static bool is_refusal(dlgpu_status status) {
  return status == DLGPU_ERR_UNSUPPORTED || status == DLGPU_ERR_COMPILE;
}

dlgpu_status dlg_gemm_by_library(dlgpu_stream *stream, const dlg_product *product, bool *is_done) {
  dlgpu_context *context = stream->context;
  bool is_demanded = product->flags & DLGPU_GEMM_LIBRARY;
  if (product->flags & DLGPU_GEMM_OWN || !product->m || !product->n || !product->k) return DLGPU_OK;
  request r = {product, layout_of(&product->a, product->k), layout_of(&product->b, product->k), 0,
               0};
  const char *why_not = obstacle(stream, &r);
  if (is_demanded && why_not) return dlg_fail(DLGPU_ERR_UNSUPPORTED, "%s", why_not);
  if (!is_demanded &&
      (why_not || !pays(dlg_info(context), product) || atomic_load(&context->lacks_blas)))
    return DLGPU_OK;

  dlgpu_backend backend = dlg_info(context)->backend;
  dlgpu_status status = LIBRARIES[backend].prepare(stream, &r);
  if (status != DLGPU_OK && !is_demanded && status != DLGPU_ERR_DEVICE_LOST) {
    dlg_log(DLGPU_LOG_INFO, "matrix products use dlgpu's own kernel: %s", dlg_cause());
    atomic_store(&context->lacks_blas, true);
    return DLGPU_OK;
  }
  DLG_TRY(status);
  const dlgpu_mem matrices[] = {product->a.mem, product->b.mem, product->c};
  status =
      dlg_queue_foreign(stream, "gemm", matrices, DLG_COUNT(matrices), LIBRARIES[backend].call, &r);
  *is_done = status == DLGPU_OK;
  return !is_demanded && is_refusal(status) ? DLGPU_OK : status;
}
