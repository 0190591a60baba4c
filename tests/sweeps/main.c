/* Usage: sweeps [PATTERN]                       the sweeps whose names match, such as 'copies/c*'
 *        sweeps NAME CAUSE once|lasting N       one run, in this process, as for a debugger */
#include "faults.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <ftw.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

enum { MAX_SWEEPS = 128, DEADLOCK_SECONDS = 120, MOST_REPORTED = 3, EXIT_USAGE = 2 };

/* The codes of the driver-* causes are each vendor's for out of memory, for some other error, and
 * for a kernel's fault. */
static const cause CAUSES[] = {
    {"allocation", ALLOCATION, DLGPU_ERR_OUT_OF_MEMORY, 0, 0, 0},
    {"driver-memory", DRIVER_CALL, DLGPU_ERR_OUT_OF_MEMORY, 2, -6, 1},
    {"driver-error", DRIVER_CALL, DLGPU_ERR_DRIVER, 999, -59, 11},
    {"driver-loss", DRIVER_CALL, DLGPU_ERR_DEVICE_LOST, 700, -9999, 11},
    {"file", FILE_OPERATION, DLGPU_OK, 0, 0, 0},
    {"thread", THREAD_START, DLGPU_ERR_OUT_OF_MEMORY, 0, 0, 0},
};

static const int CRASHES[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};

typedef struct sweep {
  char name[64];
  void (*body)(void);
  const char *backend;
  bool is_costly;
} sweep;

const char *backend;
bool on_cuda;
record *shared;
plan planned;

static sweep sweeps[MAX_SWEEPS];
static size_t sweep_count;
static const char *program;
static char folder[] = BUILD_FOLDER "/sweeps/scratch-XXXXXX";

void add_scenario(const char *name, void (*body)(void), unsigned drivers) {
  static const char *const BACKENDS[] = {"cuda", "opencl", "host"};
  for (size_t i = 0; i < COUNT(BACKENDS); i++) {
    if (!(drivers >> i & 1)) continue;
    if (sweep_count == MAX_SWEEPS) abort();
    sweep *added = &sweeps[sweep_count++];
    *added = (sweep){.body = body, .backend = BACKENDS[i], .is_costly = drivers & COSTLY};
    snprintf(added->name, sizeof added->name, "%s/%s", name, added->backend);
  }
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *walk) {
  (void)facts, (void)type;
  return walk->level ? remove(path) : 0;
}

static void empty_folder(void) {
  nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void choose(const sweep *chosen, const cause *made) {
  backend = chosen->backend;
  on_cuda = !strcmp(backend, "cuda");
  planned = (plan){.body = chosen->body, .cause = made};
  memset(shared, 0, sizeof *shared);
}

static bool passes_in_child(size_t number, bool is_lasting) {
  planned.number = number;
  planned.is_lasting = is_lasting;
  shared->has_failed = shared->has_passed = false;
  fflush(NULL);
  pid_t child = fork();
  if (child < 0) abort();
  if (!child) {
    /* cmocka's handlers would go on to the next test. */
    for (size_t i = 0; i < COUNT(CRASHES); i++)
      signal(CRASHES[i], SIG_DFL);
    alarm(DEADLOCK_SECONDS);
    run_plan();
    /* A coverage build writes its counts in _exit, which takes longer than the run. */
    if (!number || (shared->is_new_site[number] && !is_lasting)) _exit(EXIT_SUCCESS);
    _Exit(EXIT_SUCCESS);
  }
  int status = -1;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status) && WTERMSIG(status) != SIGABRT)
    print_error("%s\n", strsignal(WTERMSIG(status)));
  /* Listing allocates, and under AddressSanitizer each fork would pay for that. */
  if (shared->has_files || !shared->has_passed) empty_folder();
  return status == 0 && shared->has_passed;
}

/* Returns how many runs went wrong. Threads may add steps, so it ends when one meets no failure. */
static size_t fail_each_step(const sweep *chosen, bool is_lasting, size_t *runs) {
  size_t wrong = 0, last_site = MAX_STEPS - 1;
  while (last_site && !shared->is_new_site[last_site])
    last_site--;
  for (size_t number = 1; last_site && number < MAX_STEPS && wrong < MOST_REPORTED; number++) {
    if ((IS_SANITIZED || chosen->is_costly) && !shared->is_new_site[number]) continue;
    bool passes = passes_in_child(number, is_lasting);
    if (passes && !shared->has_failed && number > last_site) break;
    ++*runs;
    if (passes) continue;
    wrong++;
    print_error("That was after %s failed. To replay it: %s %s %s %s %zu\n\n", shared->failed_step,
                program, chosen->name, planned.cause->name, is_lasting ? "lasting" : "once",
                number);
  }
  return wrong;
}

static void run_sweep(void **state) {
  const sweep *chosen = *state;
  size_t wrong = 0, runs = 0;
  for (const cause *made = CAUSES; made < CAUSES + COUNT(CAUSES); made++) {
    /* These differ from driver-memory in their status, not in what memory they touch. */
    if (IS_SANITIZED && made->kind == DRIVER_CALL && made->status != DLGPU_ERR_OUT_OF_MEMORY)
      continue;
    choose(chosen, made);
    assert_true(passes_in_child(0, false));
    /* A loss lasts; and two kinds of lasting failure are enough for a driver. */
    if (made->status != DLGPU_ERR_DEVICE_LOST) wrong += fail_each_step(chosen, false, &runs);
    if (made->status != DLGPU_ERR_DRIVER) wrong += fail_each_step(chosen, true, &runs);
  }
  print_message("%zu runs\n", runs);
  assert_int_not_equal(runs, 0);
  assert_int_equal(wrong, 0);
}

static int run_sweeps(const char *pattern) {
  static struct CMUnitTest tests[MAX_SWEEPS];
  size_t count = 0;
  for (sweep *each = sweeps; each < sweeps + sweep_count; each++)
    if (!fnmatch(pattern, each->name, 0))
      tests[count++] = (struct CMUnitTest){each->name, run_sweep, NULL, NULL, each};
  if (!count) return EXIT_USAGE;
  return _cmocka_run_group_tests("sweeps", tests, count, NULL, NULL) ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int replay(char **words) {
  for (const sweep *each = sweeps; each < sweeps + sweep_count; each++)
    for (const cause *made = CAUSES; made < CAUSES + COUNT(CAUSES); made++) {
      if (strcmp(each->name, words[0]) != 0 || strcmp(made->name, words[1]) != 0) continue;
      choose(each, made);
      if (!passes_in_child(0, false)) return EXIT_FAILURE;
      planned.is_lasting = !strcmp(words[2], "lasting");
      planned.number = strtoul(words[3], NULL, 10);
      run_plan();
      printf("The run passes, with %s failing.\n", has_failed() ? shared->failed_step : "nothing");
      return EXIT_SUCCESS;
    }
  return EXIT_USAGE;
}

/* The fakes are loaded here, or each run would spend most of its time on that. */
static bool isolate(void) {
  static const char *const FAKES[][2] = {
      {"DLGPU_CUDA_LIBRARY", BUILD_FOLDER "/drivers/fake/libfake-cuda.so"},
      {"DLGPU_OPENCL_LIBRARY", BUILD_FOLDER "/drivers/fake/libfake-opencl.so"},
      {"DLGPU_NVRTC_LIBRARY", BUILD_FOLDER "/drivers/fake/libfake-nvrtc.so"}};
  clearenv();
  setenv("PATH", "/usr/local/bin:/usr/bin:/bin", 1); /* for the host's compiler */
  setenv("DLGPU_CACHE_DIR", CACHE_FOLDER, 1);
  setenv("DLGPU_CACHE_SIZE", "0", 1);
  for (size_t i = 0; i < COUNT(FAKES); i++)
    if (setenv(FAKES[i][0], FAKES[i][1], 1) || !dlopen(FAKES[i][1], RTLD_NOW)) return false;
  shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  return shared != MAP_FAILED && mkdtemp(folder) && chdir(folder) == 0;
}

int main(int argc, char **argv) {
  program = argv[0];
  if (!isolate()) {
    perror("sweeps: cannot set up");
    return EXIT_FAILURE;
  }
  int result = argc == 5   ? replay(argv + 1)
               : argc <= 2 ? run_sweeps(argv[1] ? argv[1] : "*")
                           : EXIT_USAGE;
  if (result == EXIT_USAGE)
    fprintf(stderr, "Nothing matches. Usage: sweeps [PATTERN] | NAME CAUSE once|lasting N\n");
  empty_folder();
  rmdir(folder);
  return result;
}
