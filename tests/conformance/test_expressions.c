/* Usage: test_expressions [FIRST-SEED COUNT [TEST-PATTERN]]
 *
 * Random expressions give the same results through the translator as through an OpenCL driver's
 * own compiler. The translation runs on a CUDA device, and also on the host, which needs none.
 * So do the known answers of corners.cl. */
#include "generator.h"

#include <dlgpu.h>

#include <dlfcn.h>
#include <setjmp.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

enum { THREADS = 64, RESULTS = THREADS * EXPRESSIONS * RESULT_SLOTS };

extern const char host_cuda[], corners[];

static uint64_t first_seed = 1, seed_count = 1;
static uint8_t inputs[THREADS * INPUT_BYTES];

static void assert_ok(dlgpu_status status) {
  if (status != DLGPU_OK) fail_msg("%s", dlgpu_last_error());
}

/* Every other thread gets the bytes that the ends of the ranges are made of. */
static void choose_inputs(uint64_t seed) {
  static const uint8_t edges[] = {0, 0, 0xff, 0xff, 0x80, 0x7f, 1};
  for (size_t i = 0; i < sizeof inputs; i++) {
    uint64_t random = next_random(&seed);
    inputs[i] = i / INPUT_BYTES % 2 ? (uint8_t)random : edges[random % sizeof edges];
  }
}

static void run_on_device(const char *selector, const dlgpu_source *source, uint64_t *results) {
  dlgpu_context *context;
  dlgpu_program *program;
  dlgpu_kernel *kernel;
  dlgpu_mem in;
  dlgpu_mem out;
  assert_ok(dlgpu_context_create(selector, &context));
  dlgpu_stream *stream = dlgpu_context_stream(context);
  assert_ok(dlgpu_program_build(context, source, &program));
  assert_ok(dlgpu_kernel_create(program, "run", &kernel));
  assert_ok(dlgpu_malloc(context, sizeof inputs, &in));
  assert_ok(dlgpu_malloc(context, RESULTS * sizeof *results, &out));
  assert_ok(dlgpu_memcpy_htod(stream, in, inputs, sizeof inputs));
  assert_ok(dlgpu_memset(stream, out, 0, out.size));
  assert_ok(DLGPU_LAUNCH(stream, kernel, dlgpu_grid(THREADS, 1, 1, 1, 1, 1), in, out));
  assert_ok(dlgpu_memcpy_dtoh(stream, results, out, out.size));
  dlgpu_free(in);
  dlgpu_free(out);
  dlgpu_kernel_destroy(kernel);
  dlgpu_program_destroy(program);
  dlgpu_context_destroy(context);
}

static void run_on_opencl(const dlgpu_source *source, uint64_t *results) {
  run_on_device("opencl:cpu,opencl", source, results);
}

static void run_on_cuda(const dlgpu_source *source, uint64_t *results) {
  run_on_device("cuda:compiler", source, results);
}

static void run_on_host(const dlgpu_source *source, uint64_t *results) {
  if (!dlgpu_available("host:compiler")) skip();
  run_on_device("host", source, results);
}

static void compile_as_cpp(const dlgpu_source *source, char *text_path, char *library_path) {
  dlgpu_binary *binary;
  assert_ok(dlgpu_compile(source, "cuda", &binary));
  FILE *file = fopen(text_path, "w");
  assert_non_null(file);
  size_t size;
  fprintf(file, "%s%s", host_cuda, (const char *)dlgpu_binary_data(binary, &size));
  fclose(file);
  dlgpu_binary_destroy(binary);
  char *command[] = {"c++",   "-std=c++17", "-w",         "-Wno-psabi", "-shared",
                     "-fPIC", "-o",         library_path, text_path,    NULL};
  pid_t child;
  int status = -1;
  if (posix_spawnp(&child, command[0], NULL, NULL, command, environ) == 0)
    waitpid(child, &status, 0);
  unlink(text_path);
  assert_int_equal(status, 0);
}

static void run_as_cpp(const dlgpu_source *source, uint64_t *results) {
  char folder[] = P_tmpdir "/dlgpu-expressions-XXXXXX";
  char text_path[sizeof folder + 16];
  char library_path[sizeof folder + 16];
  assert_non_null(mkdtemp(folder));
  snprintf(text_path, sizeof text_path, "%s/run.cpp", folder);
  snprintf(library_path, sizeof library_path, "%s/run.so", folder);
  compile_as_cpp(source, text_path, library_path);
  void *library = dlopen(library_path, RTLD_NOW);
  unlink(library_path);
  rmdir(folder);
  void *address = library ? dlsym(library, "run_as_cpp") : NULL;
  assert_non_null(address);
  void (*run)(unsigned, const uint8_t *, uint64_t *);
  memcpy(&run, &address, sizeof run);
  memset(results, 0, RESULTS * sizeof *results);
  run(THREADS, inputs, results);
  if (library) dlclose(library);
}

static void report(const char *text, uint64_t seed, size_t index, uint64_t native,
                   uint64_t translated) {
  char mark[32];
  snprintf(mark, sizeof mark, "/* %zu */", index / RESULT_SLOTS % EXPRESSIONS);
  const char *line = strstr(text, mark);
  fail_msg("seed %llu, thread %zu, lane %zu: %#llx natively, %#llx translated, from\n%.*s",
           (unsigned long long)seed, index / RESULT_SLOTS / EXPRESSIONS, index % RESULT_SLOTS,
           (unsigned long long)native, (unsigned long long)translated, (int)strcspn(line, "\n"),
           line);
}

static void compare(void (*run_translated)(const dlgpu_source *source, uint64_t *results)) {
  static uint64_t native[RESULTS];
  static uint64_t translated[RESULTS];
  if (!dlgpu_available("opencl")) skip();
  for (uint64_t seed = first_seed; seed < first_seed + seed_count; seed++) {
    char *text = generate_program(seed);
    assert_non_null(text);
    dlgpu_source source = {
        .name = "random.cl", .text = text, .options = (const char *[]){"-w", NULL}};
    choose_inputs(seed);
    run_on_opencl(&source, native);
    run_translated(&source, translated);
    for (size_t i = 0; i < RESULTS; i++)
      if (native[i] != translated[i]) report(text, seed, i, native[i], translated[i]);
    free(text);
  }
}

static void as_cpp(void **state) {
  (void)state;
  compare(run_as_cpp);
}

static void on_the_host(void **state) {
  (void)state;
  compare(run_on_host);
}

static void on_cuda(void **state) {
  (void)state;
  if (!dlgpu_available("cuda:compiler")) skip();
  compare(run_on_cuda);
}

static void check_corners(void (*run)(const dlgpu_source *source, uint64_t *results)) {
  static uint64_t failed[RESULTS];
  inputs[0] = 1;
  run(&(dlgpu_source){.name = "corners.cl", .text = corners}, failed);
  for (size_t i = 1; i <= failed[0]; i++)
    print_error("the check at corners.cl:%d does not hold\n", (int)failed[i]);
  assert_int_equal(failed[0], 0);
}

static void corners_as_cpp(void **state) {
  (void)state;
  check_corners(run_as_cpp);
}

static void corners_on_the_host(void **state) {
  (void)state;
  check_corners(run_on_host);
}

static void corners_on_opencl(void **state) {
  (void)state;
  if (!dlgpu_available("opencl")) skip();
  check_corners(run_on_opencl);
}

static void corners_on_cuda(void **state) {
  (void)state;
  if (!dlgpu_available("cuda:compiler")) skip();
  check_corners(run_on_cuda);
}

static const char *ptx_of(const char *text, dlgpu_binary **binary) {
  size_t size;
  dlgpu_status status =
      dlgpu_compile(&(dlgpu_source){.name = "corners.cl", .text = text}, "compute_75", binary);
  if (status == DLGPU_ERR_UNAVAILABLE) skip();
  assert_ok(status);
  return dlgpu_binary_data(*binary, &size);
}

/* What can be shown with no GPU: the instructions that would go wrong on one are not there. */
static void corners_avoid_what_a_gpu_gets_wrong(void **state) {
  (void)state;
  dlgpu_binary *binary;
  assert_null(strstr(ptx_of(corners, &binary), "neg.s16"));
  dlgpu_binary_destroy(binary);
  const char *ptx = ptx_of("typedef struct __attribute__((packed)) { char c; int4 v; int n; } P;\n"
                           "kernel void k(global P *p) { p->v.xy = p[1].v.zw; p[2].v += p[3].v.x; "
                           "p[4].v.lo++; p[5].n <<= p->c; }",
                           &binary);
  size_t accesses = 0;
  for (const char *at = ptx; (at = strstr(at + 1, ".global."));) {
    if (at[-1] == 'o') continue; /* cvta.to.global */
    assert_int_equal(at[strlen(".global.u")], '8');
    accesses++;
  }
  assert_true(accesses > 0);
  dlgpu_binary_destroy(binary);
}

int main(int argc, char **argv) {
  if (argc > 2) {
    first_seed = strtoull(argv[1], NULL, 10);
    seed_count = strtoull(argv[2], NULL, 10);
  }
  if (argc > 3) cmocka_set_test_filter(argv[3]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(on_the_host),     cmocka_unit_test(corners_on_the_host),
      cmocka_unit_test(as_cpp),          cmocka_unit_test(on_cuda),
      cmocka_unit_test(corners_as_cpp),  cmocka_unit_test(corners_on_opencl),
      cmocka_unit_test(corners_on_cuda), cmocka_unit_test(corners_avoid_what_a_gpu_gets_wrong)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
