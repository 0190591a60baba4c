/* Runs the tests whose names start with the argument, or all, each in a process of its own. */
#include "runner.h"

#include <ftw.h>

enum { MAX_TESTS = 512, SKIPPED = 77 };

typedef struct test {
  const char *name;
  void (*run)(void);
  fake_driver *driver;
} test;

fake_driver *fake;
const char *backend, *running_test;

static test tests[MAX_TESTS];
static size_t test_count, skipped_count;

static const char *name_of(const fake_driver *driver) {
  return driver == &fake_cuda ? "cuda" : "opencl";
}

void add_scenario(scenario added) {
  fake_driver *const drivers[] = {&fake_cuda, &fake_opencl};
  const char *topic = strrchr(added.file, '/') + strlen("/test_");
  const char *name = text_of("%.*s/%s", (int)strcspn(topic, "."), topic, added.name);
  for (size_t i = 0; i < (added.on_each_driver ? 2 : 1); i++) {
    if (test_count == MAX_TESTS) abort();
    tests[test_count++] =
        (test){added.on_each_driver ? text_of("%s/%s", name, name_of(drivers[i])) : name, added.run,
               drivers[i]};
  }
}

/* ---- In a test's process ---- */

void skip_test(const char *reason) {
  printf("skipped: %s\n", reason);
  exit(SKIPPED);
}

bool is_restarted(void) {
  return getenv("TEST_RESTARTED");
}

void use_opencl(void) {
  fake = &fake_opencl;
  backend = name_of(fake);
}

void use_real_nvrtc(void) {
  const char *chosen = getenv("TEST_REAL_NVRTC");
  setenv("DLGPU_NVRTC_LIBRARY", chosen ? chosen : "", 1);
  dlgpu_binary *binary;
  dlgpu_status status =
      dlgpu_compile(&(dlgpu_source){.name = "empty.cu", .text = ""}, "compute_80", &binary);
  if (status == DLGPU_ERR_UNAVAILABLE) skip_test(dlgpu_last_error());
  assert_ok(status);
  dlgpu_binary_destroy(binary);
}

void check_that_nothing_is_left(void) {
  fake_driver *const drivers[] = {&fake_cuda, &fake_opencl, &fake_nvrtc};
  close_device();
  dlgpu_shutdown();
  const char *violation = fake_take_violation();
  if (violation) fail_msg("%s", violation);
  for (size_t i = 0; i < COUNT(drivers); i++) {
    for (fake_kind kind = 0; kind < FAKE_KIND_COUNT; kind++)
      if (fake_live(drivers[i], kind))
        fail_msg("%zu of this kind leaked: %s", fake_live(drivers[i], kind), fake_kind_name(kind));
    assert_int_equal(fake_pending(drivers[i]), 0);
  }
}

static int run_here(const char *name) {
  setenv("CMOCKA_TEST_ABORT", "1", 1);
  for (const test *running = tests; running < tests + test_count; running++) {
    if (strcmp(running->name, name) != 0) continue;
    running_test = name;
    fake = running->driver;
    backend = name_of(fake);
    running->run();
    check_that_nothing_is_left();
    return EXIT_SUCCESS;
  }
  return EXIT_FAILURE;
}

/* ---- In the runner ---- */

static void isolate(const char *folder) {
  static const char *const UNWANTED[] = {
      "DLGPU_DEVICES",    "DLGPU_LOG",  "DLGPU_TRACE",   "DLGPU_FAULT",
      "DLGPU_CACHE_SIZE", "LOCAL_RANK", "SLURM_LOCALID", "OMPI_COMM_WORLD_LOCAL_RANK"};
  for (size_t i = 0; i < COUNT(UNWANTED); i++)
    unsetenv(UNWANTED[i]);
  setenv("TEST_SCRATCH", folder, 1);
  setenv("TEST_BUILT", built("."), 1);
  setenv("DLGPU_CACHE_DIR", text_of("%s/cache", folder), 1);
  setenv("DLGPU_CUDA_LIBRARY", fake_path("cuda"), 1);
  setenv("DLGPU_OPENCL_LIBRARY", fake_path("opencl"), 1);
  setenv("DLGPU_NVRTC_LIBRARY", fake_path("nvrtc"), 1);
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *walk) {
  (void)facts, (void)type, (void)walk;
  return remove(path);
}

static void run_in_new_process(void **state) {
  const test *chosen = *state;
  char *folder = text_of("%s/dlgpu-drivers-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
  assert_non_null(mkdtemp(folder));
  isolate(folder);
  int code = run_alone(chosen->name);
  nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
  skipped_count += code == SKIPPED;
  if (code == SKIPPED) skip();
  assert_int_equal(code, EXIT_SUCCESS);
}

int main(int argc, char **argv) {
  if (argc == 3 && !strcmp(argv[1], "--here")) return run_here(argv[2]);
  const char *real_nvrtc = getenv("DLGPU_NVRTC_LIBRARY");
  if (real_nvrtc) setenv("TEST_REAL_NVRTC", real_nvrtc, 1);
  const char *prefix = argc > 1 ? argv[1] : "";
  static struct CMUnitTest chosen[MAX_TESTS];
  size_t count = 0;
  for (test *each = tests; each < tests + test_count; each++)
    if (!strncmp(each->name, prefix, strlen(prefix)))
      chosen[count++] = (struct CMUnitTest){each->name, run_in_new_process, NULL, NULL, each};
  if (!count) {
    fprintf(stderr, "no test's name starts with \"%s\"\n", prefix);
    return EXIT_FAILURE;
  }
  if (_cmocka_run_group_tests("drivers", chosen, count, NULL, NULL)) return EXIT_FAILURE;
  return skipped_count == count ? SKIPPED : EXIT_SUCCESS;
}
