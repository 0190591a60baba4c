/* Usage: on_host [SELECTOR [KERNEL]]
 *
 * Times the kernels of kernels.cu on a device, by default the host, each beside the C loop that
 * does the same work on the same cores. It fails if their results differ. */
#include "loops.h"

#include <dlgpu.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SIDE = 2048, LENGTH = SIDE * SIDE, ROUNDS = 3, MOST_RUNS = 30, ROUND_MS = 150 };

extern const char host_kernels[];

typedef struct contest {
  const char *name;
  loop *by_hand;
  int n;
  bool meets; /* it has barriers or shuffles */
  size_t grid[2], block[2];
} contest;

#define CONTEST(name, ...) \
  { #name, name, __VA_ARGS__ }
static const contest CONTESTS[] = {
    CONTEST(saxpy, LENGTH, false, {LENGTH / 256, 1}, {256, 1}),
    CONTEST(sigmoid, LENGTH, false, {LENGTH / 256, 1}, {256, 1}),
    CONTEST(gelu, LENGTH, false, {LENGTH / 256, 1}, {256, 1}),
    CONTEST(stencil, SIDE, false, {SIDE / 32, SIDE / 8}, {32, 8}),
    CONTEST(nbody, 4096, false, {4096 / 128, 1}, {128, 1}),
    CONTEST(sort_step, LENGTH, false, {LENGTH / 256, 1}, {256, 1}),
    CONTEST(transpose, SIDE, true, {SIDE / 32, SIDE / 32}, {32, 8}),
    CONTEST(matmul, 512, true, {512 / 16, 512 / 16}, {16, 16}),
    CONTEST(histogram, LENGTH, true, {128, 1}, {256, 1}),
    CONTEST(reduction, LENGTH, true, {LENGTH / 256, 1}, {256, 1}),
    CONTEST(softmax, LENGTH / ROWS, true, {ROWS / 4, 1}, {128, 1}),
    CONTEST(layer_norm, LENGTH / ROWS, true, {ROWS / 4, 1}, {128, 1}),
    CONTEST(scan, LENGTH, true, {LENGTH / 256, 1}, {256, 1})};

static float a[LENGTH], b[LENGTH], expected[LENGTH], got[LENGTH];
static dlgpu_mem buffers[3];
static dlgpu_stream *stream;
static dlgpu_program *program;
static dlgpu_kernel *kernel;

static void check(dlgpu_status status) {
  if (status == DLGPU_OK) return;
  fprintf(stderr, "on_host: %s\n", dlgpu_last_error());
  exit(1);
}

static double now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void run_loop(const contest *c) {
  c->by_hand(a, b, expected, c->n);
}

static void run_kernel(const contest *c) {
  dlgpu_dims dims = dlgpu_grid(c->grid[0], c->grid[1], 1, c->block[0], c->block[1], 1);
  check(DLGPU_LAUNCH(stream, kernel, dims, buffers[0], buffers[1], buffers[2], c->n));
  check(dlgpu_stream_synchronize(stream));
}

/* The pause lets the other side's idle threads stop spinning. */
static double least_ms(void (*run)(const contest *), const contest *c) {
  nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
  double least = INFINITY, start = now_ms(), before = start;
  for (int i = 0; i < MOST_RUNS && before - start < ROUND_MS; i++) {
    run(c);
    double after = now_ms();
    least = fmin(least, after - before);
    before = after;
  }
  return least;
}

static void compare_results(const contest *c) {
  memset(expected, 0, sizeof expected);
  check(dlgpu_memset(stream, buffers[2], 0, sizeof got));
  run_loop(c);
  run_kernel(c);
  check(dlgpu_memcpy_dtoh(stream, got, buffers[2], sizeof got));
  for (size_t i = 0; i < LENGTH; i++) {
    if (fabsf(got[i] - expected[i]) <= 1e-3F * (1 + fabsf(expected[i]))) continue;
    fprintf(stderr, "on_host: %s gives %g at %zu, and the loop %g\n", c->name, got[i], i,
            expected[i]);
    exit(1);
  }
}

static double ratio_of(const contest *c) {
  check(dlgpu_kernel_create(program, c->name, &kernel));
  compare_results(c);
  double ours = INFINITY, theirs = INFINITY;
  for (int round = 0; round < ROUNDS; round++) {
    ours = fmin(ours, least_ms(run_kernel, c));
    theirs = fmin(theirs, least_ms(run_loop, c));
  }
  dlgpu_kernel_destroy(kernel);
  printf("%-12s %9.4f %9.4f %7.2f\n", c->name, ours, theirs, ours / theirs);
  return ours / theirs;
}

static void run_contests(const char *only) {
  double logs[2] = {0};
  int counts[2] = {0};
  printf("%-12s %9s %9s %7s\n", "ms", "kernel", "C loop", "ratio");
  for (const contest *c = CONTESTS; c < CONTESTS + sizeof CONTESTS / sizeof *c; c++) {
    if (only && strcmp(only, c->name) != 0) continue;
    logs[c->meets] += log(ratio_of(c));
    counts[c->meets]++;
  }
  if (only) return;
  printf("Geometric mean: %.2f without barriers or shuffles, %.2f with, %.2f of all\n",
         exp(logs[0] / counts[0]), exp(logs[1] / counts[1]),
         exp((logs[0] + logs[1]) / (counts[0] + counts[1])));
}

static void time_a_launch(void) {
  enum { LAUNCHES = 2000 };
  const contest tiny = {.grid = {1, 1}, .block = {32, 1}};
  check(dlgpu_kernel_create(program, "nothing", &kernel));
  least_ms(run_kernel, &tiny);
  double start = now_ms();
  for (int i = 0; i < LAUNCHES; i++)
    run_kernel(&tiny);
  printf("Launching a tiny kernel and waiting: %.2f us\n", (now_ms() - start) * 1e3 / LAUNCHES);
  dlgpu_kernel_destroy(kernel);
}

int main(int argc, char **argv) {
  dlgpu_context *context;
  check(dlgpu_context_create(argc > 1 ? argv[1] : "host", &context));
  stream = dlgpu_context_stream(context);
  const dlgpu_device *device = dlgpu_context_device(context);
  printf("%s (%s), %u cores\n", device->name, device->selector, (unsigned)device->compute_units);
  dlgpu_source source = {.name = "kernels.cu", .text = host_kernels};
  check(dlgpu_program_build(context, &source, &program));
  for (uint32_t i = 0, state = 1; i < LENGTH; i++) {
    a[i] = (float)((state = state * 1664525 + 1013904223) >> 8) / (1 << 22) - 2;
    b[i] = (float)((state = state * 1664525 + 1013904223) >> 8) / (1 << 24);
  }
  for (size_t i = 0; i < 3; i++) {
    check(dlgpu_malloc(context, sizeof a, &buffers[i]));
    check(dlgpu_memcpy_htod(stream, buffers[i], i ? b : a, sizeof a));
  }
  run_contests(argc > 2 ? argv[2] : NULL);
  if (argc <= 2) time_a_launch();
  for (size_t i = 0; i < 3; i++)
    check(dlgpu_free(buffers[i]));
  dlgpu_program_destroy(program);
  dlgpu_context_destroy(context);
  return 0;
}
