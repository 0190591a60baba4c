/* Usage: gemm [SELECTOR [SIDE]]
 *
 * Times dlgpu's own SGEMM on a device, by default the host, beside a library's: OpenBLAS on the
 * host, cuBLAS on CUDA and CLBlast on OpenCL. SIDE is that of the large squares, by default 4096.
 * Each figure is the best of some rounds. On the host, it fails if the results differ. */
#include "base/common.h"

#include <dlgpu.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 4 };

typedef struct contest {
  const char *name;
  size_t m, n, k, batch;
  bool a_transposed, b_transposed;
} contest;

typedef struct times {
  double wall, cpu;
} times;

typedef void (*cblas_sgemm)(int order, int transpose_a, int transpose_b, int m, int n, int k,
                            float alpha, const float *a, int lda, const float *b, int ldb,
                            float beta, float *c, int ldc);

static dlgpu_stream *stream;
static cblas_sgemm openblas;
static dlgpu_matrix matrices[3];

static void check(dlgpu_status status) {
  if (status == DLGPU_OK) return;
  fprintf(stderr, "gemm: %s\n", dlgpu_last_error());
  exit(1);
}

static double seconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Small whole numbers, so that the product is exact in any order of adding. */
static dlgpu_matrix new_matrix(size_t length, size_t batch, bool transposed) {
  dlgpu_matrix made = {.type = DLGPU_F32, .transposed = transposed, .batch_stride = length};
  size_t size = length * batch * sizeof(float);
  float *values = malloc(size);
  if (!values) abort();
  for (size_t i = 0; i < length * batch; i++)
    values[i] = (float)(i % 7) - 3;
  check(dlgpu_malloc(dlgpu_stream_context(stream), size, &made.mem));
  check(dlgpu_memcpy_htod(stream, made.mem, values, size));
  free(values);
  return made;
}

static float *on_host(size_t which, size_t matrix) {
  uint64_t address, offset;
  check(dlgpu_mem_native(matrices[which].mem, &address, &offset));
  return (float *)(uintptr_t)address + matrix * matrices[which].batch_stride;
}

static dlgpu_status multiply(const contest *c, uint32_t flags) {
  enum { ROW_MAJOR = 101, AS_IS = 111 };
  dlgpu_gemm_shape shape = {c->m, c->n, c->k, c->batch, .flags = flags};
  if (flags == DLGPU_GEMM_OWN || !openblas)
    return dlgpu_gemm(stream, shape, 1, matrices[0], matrices[1], 0, matrices[2]);
  int m = (int)c->m, n = (int)c->n, k = (int)c->k;
  for (size_t i = 0; i < c->batch; i++)
    openblas(ROW_MAJOR, AS_IS + c->a_transposed, AS_IS + c->b_transposed, m, n, k, 1, on_host(0, i),
             c->a_transposed ? m : k, on_host(1, i), c->b_transposed ? k : n, 0, on_host(2, i), n);
  return DLGPU_OK;
}

/* In GFLOP for each second, of the clock and of this process's CPU time. 0 if it cannot run. */
static times measure(const contest *c, uint32_t flags) {
  double work = 2e-9 * (double)(c->m * c->n * c->k * c->batch);
  size_t runs = (size_t)(1 / (work + 0.02)) + 1;
  times best = {0, 0};
  if (multiply(c, flags) != DLGPU_OK) return best;
  check(dlgpu_stream_synchronize(stream));
  for (int round = 0; round < ROUNDS; round++) {
    times start = {seconds(CLOCK_MONOTONIC), seconds(CLOCK_PROCESS_CPUTIME_ID)};
    for (size_t run = 0; run < runs; run++)
      check(multiply(c, flags));
    check(dlgpu_stream_synchronize(stream));
    double wall = work * (double)runs / (seconds(CLOCK_MONOTONIC) - start.wall);
    double cpu = work * (double)runs / (seconds(CLOCK_PROCESS_CPUTIME_ID) - start.cpu);
    best = (times){wall > best.wall ? wall : best.wall, cpu > best.cpu ? cpu : best.cpu};
  }
  return best;
}

static double checksum(const contest *c) {
  const float *results = on_host(2, 0);
  double sum = 0;
  for (size_t i = 0; i < c->m * c->n * c->batch; i++)
    sum += results[i] * (double)(i % 1021);
  return sum;
}

static bool run_contest(const contest *c) {
  const struct timespec pause = {.tv_nsec = 200000000}; /* OpenBLAS's threads spin for a while */
  matrices[0] = new_matrix(c->m * c->k, c->batch, c->a_transposed);
  matrices[1] = new_matrix(c->k * c->n, c->batch, c->b_transposed);
  matrices[2] = new_matrix(c->m * c->n, c->batch, false);
  nanosleep(&pause, NULL);
  times ours = measure(c, DLGPU_GEMM_OWN);
  if (ours.wall == 0) check(DLGPU_ERR_DRIVER);
  double our_sum = openblas ? checksum(c) : 0;
  times theirs = measure(c, DLGPU_GEMM_LIBRARY);
  bool agree = !openblas || checksum(c) == our_sum;
  printf("%-22s %9.1f", c->name, ours.wall);
  if (theirs.wall > 0) printf(" %9.1f %7.2f", theirs.wall, ours.wall / theirs.wall);
  if (openblas) printf(" %12.2f", ours.cpu / theirs.cpu);
  puts(agree ? "" : "  THE RESULTS DIFFER");
  for (size_t i = 0; i < DLG_COUNT(matrices); i++)
    check(dlgpu_free(matrices[i].mem));
  return agree;
}

int main(int argc, char **argv) {
  size_t side = argc > 2 ? strtoul(argv[2], NULL, 10) : 4096;
  const contest contests[] = {{"square", side, side, side, 1, false, false},
                              {"layer, forward", 256, 3072, 768, 1, false, true},
                              {"layer, to its input", 256, 768, 3072, 1, false, false},
                              {"layer, to its weights", 3072, 768, 256, 1, true, false},
                              {"48 heads of 64", 64, 64, 64, 48, false, true},
                              {"matrix by vector", side, 1, side, 1, false, false},
                              {"vector by matrix", 1, side, side, 1, false, false}};
  dlgpu_context *context;
  check(dlgpu_context_create(argc > 1 ? argv[1] : "host", &context));
  stream = dlgpu_context_stream(context);
  /* It is called directly, because dlgpu_gemm gives it no batches. */
  dlgpu_function found;
  if (dlgpu_context_device(context)->backend == DLGPU_BACKEND_HOST &&
      dlgpu_native_symbol(DLGPU_LIB_OPENBLAS, "cblas_sgemm", &found) == DLGPU_OK)
    openblas = (cblas_sgemm)found;
  printf("%-22s %9s %9s %7s %12s\n", "GFLOP/s", "ours", "library", "ratio", "by CPU time");
  bool agree = true;
  for (size_t i = 0; i < DLG_COUNT(contests); i++)
    agree &= run_contest(&contests[i]);
  dlgpu_context_destroy(context);
  return !agree;
}
