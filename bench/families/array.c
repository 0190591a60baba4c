/* axpy and sum on floats, against cuBLAS and against the device's own copy. */
#include "families/families.h"

/* Several calls to a wait, so that the device's time is measured and not the host's. */
enum { CALLS = 4, PERIOD = 7 };

struct vectors {
  dlgpu_context *context;
  dlgpu_stream *stream;
  dlgpu_array x, y;
  size_t additions; /* of x to y, which starts as x */
  double sum;       /* of x */
  struct {
    void *handle; /* NULL without cuBLAS */
    int (*axpy)(void *handle, int n, const float *alpha, const float *x, int incx, float *y,
                int incy);
    int (*asum)(void *handle, int n, const float *x, int incx, float *sum);
    float *x, *y;
  } blas;
};

/* Small whole numbers, whose multiples are exact. */
static float element(size_t i) {
  return (float)(1 + i % PERIOD);
}

static float *device_pointer(dlgpu_array array) {
  uint64_t address, offset;
  must(dlgpu_mem_native(array.mem, &address, &offset));
  return (float *)(uintptr_t)(address + offset);
}

static void find_blas(struct vectors *v) {
  if (dlgpu_native_handle(v->stream, DLGPU_LIB_CUBLAS, &v->blas.handle) != DLGPU_OK) return;
  find_native(DLGPU_LIB_CUBLAS, "cublasSaxpy_v2", &v->blas.axpy);
  find_native(DLGPU_LIB_CUBLAS, "cublasSasum_v2", &v->blas.asum);
  if (!v->blas.axpy || !v->blas.asum) fail("%s", dlgpu_last_error());
  v->blas.x = device_pointer(v->x);
  v->blas.y = device_pointer(v->y);
}

static struct vectors vectors_open(struct bench *bench, float *values) {
  size_t length = bench->large / sizeof(float);
  struct vectors v = {.context = bench->rig.context, .stream = bench->rig.ours.stream};
  for (size_t i = 0; i < length; i++) {
    values[i] = element(i);
    v.sum += values[i];
  }
  must(dlgpu_array_from_host(v.stream, DLGPU_F32, values, length, &v.x));
  must(dlgpu_array_dup(v.stream, v.x, &v.y));
  must(dlgpu_stream_synchronize(v.stream));
  find_blas(&v);
  return v;
}

static double time_calls(struct vectors *v, void (*call)(struct vectors *)) {
  must(dlgpu_context_push(v->context));
  double start = now();
  for (int i = 0; i < CALLS; i++)
    call(v);
  must(dlgpu_stream_synchronize(v->stream));
  double seconds = now() - start;
  must(dlgpu_context_pop(v->context));
  return seconds / CALLS;
}

static void our_axpy(struct vectors *v) {
  must(dlgpu_array_axpy(v->stream, v->x.length, 2, v->x, 1, v->y, 1));
  v->additions += 2;
}

static void blas_axpy(struct vectors *v) {
  const float alpha = 2;
  int result = v->blas.axpy(v->blas.handle, (int)v->x.length, &alpha, v->blas.x, 1, v->blas.y, 1);
  must(dlgpu_native_check(DLGPU_LIB_CUBLAS, result));
  v->additions += 2;
}

static void check_sum(const struct vectors *v, double sum, const char *whose) {
  if (!(sum > v->sum * 0.9999 && sum < v->sum * 1.0001))
    fail("%s summed to %.1f, not %.1f", whose, sum, v->sum);
}

static void our_sum(struct vectors *v) {
  double sum;
  must(dlgpu_array_sum(v->stream, v->x, &sum));
  check_sum(v, sum, "dlgpu");
}

static void blas_sum(struct vectors *v) {
  float sum = 0;
  int result = v->blas.asum(v->blas.handle, (int)v->x.length, v->blas.x, 1, &sum);
  must(dlgpu_native_check(DLGPU_LIB_CUBLAS, result));
  check_sum(v, sum, "cuBLAS");
}

static void device_copy(struct vectors *v) {
  must(dlgpu_memcpy_dtod(v->stream, v->y.mem, v->x.mem, v->x.mem.size));
  v->additions = 0;
}

struct operation {
  struct vectors *vectors;
  void (*call)(struct vectors *);
};

static double time_operation(void *state) {
  struct operation *operation = state;
  return time_calls(operation->vectors, operation->call);
}

/* `bytes` counts what is read and what is written. */
static struct row compare_calls(struct vectors *v, void (*ours)(struct vectors *),
                                void (*theirs)(struct vectors *), size_t bytes) {
  struct operation operations[] = {{v, ours}, {v, theirs}};
  struct runner runners[] = {{time_operation, .state = &operations[0]},
                             {time_operation, .state = &operations[1]}};
  race(runners, COUNT(runners), (struct effort){7, .seconds = 0.3});
  struct row row = {runners[0].seconds, runners[1].seconds, "cuBLAS", .bytes = bytes};
  if (theirs == device_copy) {
    row.against = "a device copy";
    row.baseline *= (double)bytes / (2 * (double)v->x.mem.size); /* its time for as many bytes */
  }
  return row;
}

static void check_additions(struct vectors *v, float *values) {
  must(dlgpu_array_to_host(v->stream, values, v->y));
  for (size_t i = 0; i < v->y.length; i++)
    if (values[i] != element(i) * (float)(1 + v->additions))
      fail("axpy gave a wrong result at element %zu", i);
}

void measure_array(struct bench *bench) {
  float *values = (float *)bench_host(bench)->target;
  struct vectors v = vectors_open(bench, values);
  struct label size = size_label(bench->large);

  report(compare_calls(&v, our_axpy, device_copy, 3 * bench->large), "axpy on %s", size.text);
  if (v.blas.handle) {
    struct row axpy = compare_calls(&v, our_axpy, blas_axpy, 3 * bench->large);
    axpy.target = (struct target){SPEED_AT_LEAST, .bound = 1};
    report(axpy, "axpy on %s", size.text);
  }
  our_axpy(&v); /* the last runner may have been the copy */
  check_additions(&v, values);

  struct row sum = compare_calls(&v, our_sum, device_copy, bench->large);
  sum.target = on_gpu(bench, (struct target){SPEED_AT_LEAST, .bound = 0.9});
  report(sum, "Sum of %s", size.text);
  if (v.blas.handle)
    report(compare_calls(&v, our_sum, blas_sum, bench->large), "Sum of %s", size.text);
  must(dlgpu_free(v.y.mem));
  must(dlgpu_free(v.x.mem));
}
