/* Usage: translation [--device SELECTOR]
 *        translation [[-OPTION]... FILE.cl]...
 *
 * What translating costs. With no files: four kernels in the language that the device lacks against
 * the same four in its own, by default on CUDA. With files, each built with the options before it:
 * the time of translating OpenCL C against NVRTC's, and how time and memory grow with its size. */
#include "kernel_times.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { GPU_SIDE = 8192, CPU_SIDE = 2048, BUILDS = 3 };

extern const char translation_cl[], translation_cu[];

/* ---- Running ---- */

typedef struct rig {
  dlgpu_stream *stream;
  dlgpu_program *programs[2]; /* translated, and written by hand */
  dlgpu_mem a, b, out;
  void *results[2];
} rig;

static double launch_ms(const rig *r, dlgpu_kernel *kernel, dlgpu_dims dims, int n) {
  const dlgpu_arg args[] = {DLGPU_ARG(n), DLGPU_ARG(r->a), DLGPU_ARG(r->b), DLGPU_ARG(r->out)};
  return kernel_ms(r->stream, kernel, dims, args, sizeof args / sizeof *args);
}

static void compare_kernels(const rig *r, const char *name, dlgpu_dims dims, int n) {
  dlgpu_kernel *kernels[2];
  double ms[2][ROUNDS];
  for (int side = 0; side < 2; side++) {
    check(dlgpu_kernel_create(r->programs[side], name, &kernels[side]));
    check(dlgpu_memset(r->stream, r->out, 0, r->out.size));
    launch_ms(r, kernels[side], dims, n);
    check(dlgpu_memcpy_dtoh(r->stream, r->results[side], r->out, r->out.size));
  }
  if (memcmp(r->results[0], r->results[1], r->out.size) != 0) {
    fprintf(stderr, "translation: the two forms of %s give different results\n", name);
    exit(1);
  }
  for (int round = 0; round < ROUNDS; round++)
    for (int side = 0; side < 2; side++)
      ms[side][round] = launch_ms(r, kernels[side], dims, n);
  double translated = median(ms[0], ROUNDS);
  double by_hand = median(ms[1], ROUNDS);
  printf("%-10s %10.4f %10.4f %7.3f\n", name, translated, by_hand, translated / by_hand);
  dlgpu_kernel_destroy(kernels[0]);
  dlgpu_kernel_destroy(kernels[1]);
}

static void run_kernels(const char *selector) {
  const dlgpu_source sources[] = {{.name = "t.cl", .text = translation_cl},
                                  {.name = "t.cu", .text = translation_cu}};
  dlgpu_context *context;
  check(dlgpu_context_create(selector, &context));
  const dlgpu_device *device = dlgpu_context_device(context);
  bool on_cuda = device->backend == DLGPU_BACKEND_CUDA;
  size_t n = device->type == DLGPU_DEVICE_GPU ? GPU_SIDE : CPU_SIDE;
  size_t size = n * n * sizeof(float);
  rig r = {.stream = dlgpu_context_stream(context), .results = {allocate(size), allocate(size)}};
  check(dlgpu_program_build(context, &sources[!on_cuda], &r.programs[0]));
  check(dlgpu_program_build(context, &sources[on_cuda], &r.programs[1]));
  check(dlgpu_malloc(context, size, &r.a));
  check(dlgpu_malloc(context, size, &r.b));
  check(dlgpu_malloc(context, size, &r.out));
  float *values = r.results[0];
  for (size_t i = 0; i < n * n; i++)
    values[i] = (float)(i % 7);
  check(dlgpu_memcpy_htod(r.stream, r.a, values, size));
  check(dlgpu_memcpy_dtod(r.stream, r.b, r.a, size));
  printf("%s (%s)\n%-10s %10s %10s %7s\n", device->name, device->selector, "ms", "translated",
         on_cuda ? "CUDA C++" : "OpenCL C", "ratio");
  compare_kernels(&r, "saxpy", dlgpu_grid(n * n / 256, 1, 1, 256, 1, 1), (int)(n * n));
  compare_kernels(&r, "matmul", dlgpu_grid(n / 64, n / 64, 1, 16, 16, 1), (int)n / 4);
  compare_kernels(&r, "reduction", dlgpu_grid(n / 4, 1, 1, 256, 1, 1), (int)(n * n));
  compare_kernels(&r, "stencil", dlgpu_grid(n / 32, n / 8, 1, 32, 8, 1), (int)n);
  for (int side = 0; side < 2; side++) {
    dlgpu_program_destroy(r.programs[side]);
    free(r.results[side]);
  }
  dlgpu_free(r.a);
  dlgpu_free(r.b);
  dlgpu_free(r.out);
  dlgpu_context_destroy(context);
}

/* ---- Compiling ---- */

static double now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double compile_ms(const dlgpu_source *source, const char *target) {
  double ms[BUILDS];
  for (int i = 0; i < BUILDS; i++) {
    dlgpu_binary *binary;
    double start = now_ms();
    check(dlgpu_compile(source, target, &binary));
    ms[i] = now_ms() - start;
    dlgpu_binary_destroy(binary);
  }
  return median(ms, BUILDS);
}

/* The kernels of translation.cl, `copies` times over under different names. */
static char *repeated_program(int copies) {
  char *text = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&text, &length);
  if (!out) exit(1);
  for (int i = 0; i < copies; i++)
    fprintf(out,
            "#define saxpy a%d\n#define matmul b%d\n#define reduction c%d\n#define stencil d%d\n%s",
            i, i, i, i, translation_cl);
  fclose(out);
  return text;
}

/* In a process of its own, whose peak memory is then this translation's. */
static void measure_growth(int copies) {
  fflush(stdout);
  pid_t child = fork();
  if (child == 0) {
    char *text = repeated_program(copies);
    double ms = compile_ms(&(dlgpu_source){.name = "t.cl", .text = text}, "cuda");
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%9.2f MB of source: %7.1f ms, %6.1f MB at the peak\n", (double)strlen(text) / 1e6, ms,
           (double)usage.ru_maxrss / 1e3);
    free(text);
    exit(0);
  }
  int status = 1;
  if (child > 0) waitpid(child, &status, 0);
  if (status != 0) exit(1);
}

static void compile_files(int count, char **words) {
  const char **options = allocate(((size_t)count + 1) * sizeof *options);
  double *shares = allocate((size_t)count * sizeof *shares);
  size_t option_count = 0;
  size_t file_count = 0;
  printf("%12s %10s %7s\n", "translating", "NVRTC", "adds");
  for (int i = 0; i < count; i++) {
    options[option_count] = words[i][0] == '-' ? words[i] : NULL;
    if (options[option_count++]) continue;
    dlgpu_source source = {.name = words[i], .language = DLGPU_LANGUAGE_OPENCL, .options = options};
    double translating = compile_ms(&source, "cuda");
    double compiling = compile_ms(&source, "sm_90") - translating;
    shares[file_count++] = 100 * translating / compiling;
    printf("%9.2f ms %7.0f ms %6.1f%% %s\n", translating, compiling, shares[file_count - 1],
           words[i]);
    option_count = 0;
  }
  if (file_count) printf("Median of %zu: %.1f%%\n", file_count, median(shares, file_count));
  free(options);
  free(shares);
}

int main(int argc, char **argv) {
  if (argc == 1 || (argc == 3 && !strcmp(argv[1], "--device"))) {
    run_kernels(argc == 1 ? "cuda:compiler" : argv[2]);
    return 0;
  }
  for (int copies = 100; copies <= 4000; copies = copies == 100 ? 1000 : 4 * copies)
    measure_growth(copies);
  double translated = compile_ms(&(dlgpu_source){.name = "t.cl", .text = translation_cl}, "sm_90");
  double by_hand = compile_ms(&(dlgpu_source){.name = "t.cu", .text = translation_cu}, "sm_90");
  printf("The four kernels build in %.0f ms from OpenCL C and %.0f ms from CUDA: %.2f\n",
         translated, by_hand, translated / by_hand);
  compile_files(argc - 1, argv + 1);
  return 0;
}
