/* Usage: suite [SELECTOR [TEST-PATTERN]]
 *
 * Runs the tests whose names match the shell pattern, such as 'copies*', on each device that
 * matches the selector. Exits with 77 if there is no such device. */
#include "suite.h"

#include <fnmatch.h>
#include <ftw.h>
#include <limits.h>

enum { MAX_TESTS = 1024, EXIT_USAGE = 2, EXIT_SKIPPED = 77 };

typedef struct test {
  char name[128];
  void (*body)(void);
  bool is_child;
} test;

const dlgpu_device *device;
dlgpu_context *context;
dlgpu_stream *stream;
const char *temporary_folder;

static test tests[MAX_TESTS];
static size_t test_count;
static size_t passed, failed, attempted;

void add_test(const char *file, const char *name, void (*body)(void), bool is_child) {
  if (test_count == MAX_TESTS) abort();
  const char *slash = strrchr(file, '/');
  const char *topic = (slash ? slash + 1 : file) + strlen("test_");
  test *added = &tests[test_count++];
  *added = (test){.body = body, .is_child = is_child};
  snprintf(added->name, sizeof added->name, "%.*s/%s", (int)strcspn(topic, "."), topic, name);
}

static void run_one_test(void **state) {
  const test *running = *state;
  running->body();
  /* Whatever the test had refused, the context must still work. */
  assert_values(device_zeros(sizeof(int)), int, 0);
  assert_ok(dlgpu_context_synchronize(context));
  passed++;
}

static int end_test(void **state) {
  (void)state;
  release_test_objects();
  return 0;
}

static size_t choose_tests(const char *pattern, struct CMUnitTest *chosen) {
  size_t count = 0;
  for (test *each = tests; each < tests + test_count; each++)
    if (!(each->is_child ? strcmp(pattern, each->name) : fnmatch(pattern, each->name, 0)))
      chosen[count++] = (struct CMUnitTest){each->name, run_one_test, NULL, end_test, each};
  return count;
}

static void run_on_device(const char *selector, size_t index, const struct CMUnitTest *chosen,
                          size_t count) {
  attempted += count;
  if (dlgpu_device_get(selector, index, &device) ||
      dlgpu_context_create(device->selector, &context)) {
    printf("%s\n", dlgpu_last_error());
    failed += count;
    return;
  }
  printf("Device: %s (%s)\n", device->name, device->selector);
  stream = dlgpu_context_stream(context);
  failed += (size_t)_cmocka_run_group_tests(device->name, chosen, count, NULL, NULL);
  release_shared_programs();
  dlgpu_context_destroy(context);
}

static int run(const char *selector, const char *pattern) {
  static struct CMUnitTest chosen[MAX_TESTS];
  size_t count = choose_tests(pattern, chosen);
  if (count == 0) {
    printf("No test matches \"%s\". Usage: suite [SELECTOR [TEST-PATTERN]]\n", pattern);
    return EXIT_USAGE;
  }
  dlgpu_status found = dlgpu_device_get(selector, 0, &device);
  if (found != DLGPU_OK) {
    printf("%s\n0 passed, 0 failed, %zu skipped\n", dlgpu_last_error(), count);
    return found == DLGPU_ERR_UNAVAILABLE ? EXIT_SKIPPED : EXIT_USAGE;
  }
  for (size_t i = 0; i < dlgpu_device_count(selector); i++)
    run_on_device(selector, i, chosen, count);
  printf("%zu passed, %zu failed, %zu skipped\n", passed, failed, attempted - passed - failed);
  return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* Keeps every kernel cache, the drivers' too, out of the user's home. */
static bool make_temporary_folder(void) {
  static char folder[PATH_MAX];
  const char *parent = getenv("TMPDIR");
  snprintf(folder, sizeof folder, "%s/dlgpu-suite-XXXXXX", parent ? parent : "/tmp");
  temporary_folder = mkdtemp(folder);
  if (!temporary_folder) return false;
  setenv("POCL_CACHE_DIR", folder, false);
  setenv("CUDA_CACHE_PATH", folder, false);
  /* Tests change these two settings from code, which a variable would overrule. */
  unsetenv("DLGPU_CACHE_DIR");
  unsetenv("DLGPU_CACHE_SIZE");
  return dlgpu_configure("cache_dir", folder) == DLGPU_OK;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

int main(int argc, char **argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  if (!make_temporary_folder()) {
    perror("suite: cannot make a temporary folder");
    return EXIT_FAILURE;
  }
  int result = run(argc > 1 ? argv[1] : "cuda,opencl", argc > 2 ? argv[2] : "*");
  dlgpu_shutdown();
  nftw(temporary_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
  return result;
}
