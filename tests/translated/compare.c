/* Usage: compare_kernels SELECTOR FILE.cu...
 *        compare_kernels SELECTOR FIRST-SEED COUNT
 *        compare_kernels --as-opencl SELECTOR ...
 *        compare_kernels --print SEED
 *
 * Runs CUDA kernels, from files (see cases.h) or made at random, on each device that matches the
 * selector, and compares their results with those of the same source on the host. Exits with 77 if
 * there is no such device. --as-opencl builds their translation as if it were a user's OpenCL C,
 * which tests dlgpu's remedies for that language. */
#include "random_kernels.h"
#include "reference.h"

#include <dlgpu.h>

#include <ctype.h>
#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { SLICE_OFFSET = 48, MAX_DEVICES = 16, EXIT_USAGE = 2, EXIT_SKIPPED = 77 };

static char folder[] = P_tmpdir "/dlgpu-translated-XXXXXX";
static size_t passed, refused, failed, skipped;
static bool is_as_opencl;

/* They are kept, since PoCL reads its whole library again for each new one. */
static dlgpu_context *contexts[MAX_DEVICES];

/* The source and the device at hand. */
static dlgpu_source source;
static kernel_case cases[MAX_CASES];
static char *expected;
static const dlgpu_device *device;
static dlgpu_context *context;
static dlgpu_program *program;
static dlgpu_kernel *kernel;
static dlgpu_mem buffers[2];

static void assert_ok(dlgpu_status status) {
  if (status != DLGPU_OK) fail_msg("%s", dlgpu_last_error());
}

static void run_at_offset(const kernel_case *c, size_t offset) {
  static _Alignas(double) char bytes[OUT_BYTES];
  dlgpu_stream *stream = dlgpu_context_stream(context);
  dlgpu_mem in = dlgpu_slice(buffers[0], offset, IN_BYTES);
  dlgpu_mem out = dlgpu_slice(buffers[1], offset, OUT_BYTES);
  dlgpu_dims dims =
      dlgpu_grid(c->grid[0], c->grid[1], c->grid[2], c->block[0], c->block[1], c->block[2]);
  dims.shared_bytes = SHARED_BYTES;
  fill_input(c, bytes);
  assert_ok(dlgpu_memcpy_htod(stream, in, bytes, IN_BYTES));
  assert_ok(dlgpu_memset(stream, out, 0, OUT_BYTES));
  assert_ok(DLGPU_LAUNCH(stream, kernel, dims, in, out, (int)N));
  assert_ok(dlgpu_memcpy_dtoh(stream, bytes, out, OUT_BYTES));
  if (!results_agree(c, expected + (c - cases) * OUT_BYTES, bytes))
    fail_msg("WRONG: %s in %s on %s, %zu bytes into the buffers", c->name, source.name,
             device->name, offset);
}

static void run_case(void **state) {
  const kernel_case *c = *state;
  kernel = NULL;
  if (c->skips_simulator && strstr(device->name, "Oclgrind")) {
    skipped++;
    skip();
  }
  dlgpu_status status = dlgpu_kernel_create(program, c->name, &kernel);
  if ((c->is_refused_on_opencl && device->backend == DLGPU_BACKEND_OPENCL) ||
      (c->is_refused_on_host && device->backend == DLGPU_BACKEND_HOST)) {
    assert_int_equal(status, DLGPU_ERR_UNSUPPORTED);
    printf("%s\n", dlgpu_last_error());
    assert_non_null(strstr(dlgpu_last_error(), ".cu:"));
    assert_non_null(strstr(dlgpu_last_error(), "alternative"));
    refused++;
    return;
  }
  if (status == DLGPU_ERR_UNSUPPORTED && strstr(dlgpu_last_error(), "which this device lacks")) {
    assert_true(!device->has_fp64 || strstr(dlgpu_last_error(), "64-bit atomic"));
    skipped++;
    skip();
  }
  assert_ok(status);
  run_at_offset(c, 0);
  /* Slices take a second build of every kernel, which is slow on a CPU. */
  if (device->type == DLGPU_DEVICE_GPU) run_at_offset(c, SLICE_OFFSET);
  passed++;
}

static int end_case(void **state) {
  (void)state;
  dlgpu_kernel_destroy(kernel);
  return 0;
}

/* The translation has a safer part for PoCL, which a user's program would not have. */
static dlgpu_status build_as_opencl(void) {
  dlgpu_binary *translation;
  dlgpu_status status = dlgpu_compile(&source, "opencl", &translation);
  if (status != DLGPU_OK) return status;
  char *text = strdup(dlgpu_binary_data(translation, NULL));
  for (char *at = text; at && (at = strstr(at, "POCL_"));)
    *at = 'X';
  status = dlgpu_program_build(context, &(dlgpu_source){.name = "as.cl", .text = text}, &program);
  free(text);
  dlgpu_binary_destroy(translation);
  return status;
}

static void run_on_device(size_t index, size_t count) {
  struct CMUnitTest tests[MAX_CASES];
  for (size_t i = 0; i < count; i++)
    tests[i] = (struct CMUnitTest){cases[i].name, run_case, NULL, end_case, &cases[i]};
  printf("%s on %s (%s)\n", source.name, device->name, device->selector);
  bool has_context = contexts[index] || !dlgpu_context_create(device->selector, &contexts[index]);
  context = contexts[index];
  /* The memory comes first, so that no program turns addresses on. */
  if (!has_context || dlgpu_malloc(context, SLICE_OFFSET + IN_BYTES, &buffers[0]) ||
      dlgpu_malloc(context, SLICE_OFFSET + OUT_BYTES, &buffers[1]) ||
      (is_as_opencl ? build_as_opencl() : dlgpu_program_build(context, &source, &program))) {
    printf("%s\n", dlgpu_last_error());
    failed += count;
  } else {
    failed += (size_t)_cmocka_run_group_tests(source.name, tests, count, NULL, NULL);
  }
  dlgpu_free(buffers[0]);
  dlgpu_free(buffers[1]);
  dlgpu_program_destroy(program);
  program = NULL;
  memset(buffers, 0, sizeof buffers);
}

/* Frees the text, which is NULL if it could not be had. */
static void run_source(const char *selector, const char *name, char *text) {
  const char *instances[MAX_CASES + 1] = {NULL};
  size_t count = text ? find_cases(text, cases) : 0;
  for (size_t i = 0, used = 0; i < count; i++)
    if (strchr(cases[i].name, '<')) instances[used++] = cases[i].name;
  source = (dlgpu_source){.name = name, .text = text, .instances = instances};
  expected = count ? expected_results(folder, name, text, cases, count) : NULL;
  if (!expected) {
    printf("%s gives no cases to run\n", name);
    failed++;
  }
  for (size_t i = 0; expected && i < MAX_DEVICES && !dlgpu_device_get(selector, i, &device); i++)
    run_on_device(i, count);
  source = (dlgpu_source){0};
  free(expected);
  free(text);
}

static void run_seeds(const char *selector, unsigned long long first, unsigned long long count) {
  for (unsigned long long seed = first; seed < first + count; seed++) {
    char name[64];
    snprintf(name, sizeof name, "seed-%llu.cu", seed);
    run_source(selector, name, random_kernels(seed));
  }
}

static char *read_text(const char *path) {
  char *text = NULL;
  size_t capacity = 0;
  FILE *file = fopen(path, "r");
  bool is_read = file && getdelim(&text, &capacity, '\0', file) > 0;
  if (!is_read) perror(path);
  if (file) fclose(file);
  if (is_read) return text;
  free(text);
  return NULL;
}

static int print_seed(unsigned long long seed) {
  char *text = random_kernels(seed);
  bool printed = text && fputs(text, stdout) != EOF;
  free(text);
  return printed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

static bool is_number(const char *word) {
  return word[strspn(word, "0123456789")] == '\0';
}

static int run(const char *selector, int count, char **words) {
  dlgpu_status found = dlgpu_device_get(selector, 0, &device);
  if (found != DLGPU_OK) {
    printf("%s\n", dlgpu_last_error());
    return found == DLGPU_ERR_UNAVAILABLE ? EXIT_SKIPPED : EXIT_USAGE;
  }
  if (count == 2 && is_number(words[0]) && is_number(words[1]))
    run_seeds(selector, strtoull(words[0], NULL, 10), strtoull(words[1], NULL, 10));
  else
    for (int i = 0; i < count; i++)
      run_source(selector, words[i], read_text(words[i]));
  printf("%zu passed (%zu by a refusal), %zu failed, %zu skipped\n", passed + refused, refused,
         failed, skipped);
  return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  is_as_opencl = argc > 1 && !strcmp(argv[1], "--as-opencl");
  argc -= is_as_opencl;
  argv += is_as_opencl;
  if (argc < 3) {
    puts("Usage: compare_kernels [--as-opencl] SELECTOR (FILE.cu... | FIRST-SEED COUNT)\n"
         "       compare_kernels --print SEED");
    return EXIT_USAGE;
  }
  if (!strcmp(argv[1], "--print")) return print_seed(strtoull(argv[2], NULL, 10));
  if (!mkdtemp(folder)) {
    perror(folder);
    return EXIT_FAILURE;
  }
  setenv("DLGPU_CACHE_SIZE", "0", true); /* to fill an entry, PoCL compiles every kernel again */
  setenv("POCL_CACHE_DIR", folder, false);
  setenv("CUDA_CACHE_PATH", folder, false);
  int result = run(argv[1], argc - 2, argv + 2);
  for (size_t i = 0; i < MAX_DEVICES; i++)
    dlgpu_context_destroy(contexts[i]);
  dlgpu_shutdown();
  nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
  return result;
}
