/* The caller's signal handlers, locale and CUDA context. */
#include "anywhere.h"
#include "foreign.h"

#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* Discovery, a build, NVRTC and a thread of the library's. */
static void do_everything(void) {
  open_any_device();
  dlgpu_binary *binary;
  dlgpu_status compiled =
      dlgpu_compile(&(dlgpu_source){.name = "empty.cu", .text = ""}, "compute_80", &binary);
  if (compiled != DLGPU_ERR_UNAVAILABLE) assert_ok(compiled);
  dlgpu_binary_destroy(binary);
  do_some_work();
}

/* ---- Signals ---- */

static atomic_int signals_seen;

static void count_signal(int number, siginfo_t *facts, void *state) {
  (void)number, (void)facts, (void)state;
  signals_seen++;
}

static void handle(int number) {
  struct sigaction action = {.sa_sigaction = count_signal, .sa_flags = SA_SIGINFO};
  assert_success(sigaction(number, &action, NULL));
}

typedef struct signal_state {
  struct sigaction actions[32];
  sigset_t blocked;
  stack_t stack;
} signal_state;

static signal_state read_signal_state(void) {
  signal_state state = {0};
  for (int number = 1; number < (int)COUNT(state.actions); number++)
    sigaction(number, NULL, &state.actions[number]);
  pthread_sigmask(SIG_SETMASK, NULL, &state.blocked);
  sigaltstack(NULL, &state.stack);
  return state;
}

static void assert_signals_are_as(const signal_state *before) {
  enum { FLAGS = SA_SIGINFO | SA_RESTART | SA_ONSTACK | SA_NODEFER };
  signal_state now = read_signal_state();
  for (int number = 1; number < (int)COUNT(now.actions); number++) {
    const struct sigaction *was = &before->actions[number], *is = &now.actions[number];
    /* PoCL's kernels need a handler for SIGFPE, which passes on all that is not theirs. */
    if ((is->sa_handler != was->sa_handler || (is->sa_flags ^ was->sa_flags) & FLAGS) &&
        (number != SIGFPE || ON_CUDA || !on_real_drivers))
      fail_msg("the handler of \"%s\" has changed", strsignal(number));
    assert_int_equal(sigismember(&now.blocked, number), sigismember(&before->blocked, number));
  }
  assert_ptr_equal(now.stack.ss_sp, before->stack.ss_sp);
  assert_int_equal(now.stack.ss_flags, before->stack.ss_flags);
}

TEST_ANYWHERE(signal_handlers_mask_and_stack_are_left_as_found) {
  static const int HANDLED[] = {SIGINT, SIGTERM, SIGSEGV, SIGBUS, SIGUSR1, SIGCHLD, SIGFPE};
  fake_opencl.takes_signals = true;
  for (size_t i = 0; i < COUNT(HANDLED); i++)
    handle(HANDLED[i]);
  signal(SIGHUP, SIG_IGN);
  signal_state before = read_signal_state();
  do_everything();
  assert_signals_are_as(&before);
  close_device();
  assert_signals_are_as(&before);
  signals_seen = 0;
  raise(SIGINT);
  assert_true(signals_seen > 0);
  signals_seen = 0;
  raise(SIGFPE);
  assert_int_equal(signals_seen, 1);
}

static sigjmp_buf after_division;

static void leave_division(int number) {
  siglongjmp(after_division, number);
}

__attribute__((no_sanitize("undefined"))) static int divide_by_zero(void) {
  volatile int seven = 7, zero = 0;
  return seven / zero; /* NOLINT(clang-analyzer-core.DivideZero) */
}

static bool division_is_caught(void) {
  if (sigsetjmp(after_division, 1)) return true;
  printf("7 / 0 gave %d\n", divide_by_zero());
  return false;
}

TEST_ANYWHERE(the_program_s_own_division_by_zero_reaches_its_handler) {
  signal(SIGFPE, leave_division);
  if (!division_is_caught()) skip_test("this processor does not trap a division by zero");
  fake_opencl.takes_signals = true;
  do_everything();
  assert_true(division_is_caught());
}

TEST_ANYWHERE(a_kernel_s_division_by_zero_does_not) {
  if (!on_real_drivers) skip_test("the fakes run no such kernel");
  signal(SIGFPE, SIG_DFL);
  open_any_device();
  dlgpu_source source = {.name = "divide.cl",
                         .text = "kernel void k(global volatile uint *out, long zero) {"
                                 "  *out = 7 / (int)zero + (int)(7L % zero); *out = 1; }"};
  dlgpu_mem out = new_memory(4);
  assert_ok(
      DLGPU_LAUNCH(stream, new_kernel(new_program(source), "k"), dlgpu_exactly(1, 1, 1), out, 0));
  assert_int_equal(read_word(stream, out), 1);
}

TEST_ANYWHERE(without_a_handler_sigfpe_still_ends_the_process) {
  signal(SIGFPE, SIG_DFL);
  fake_opencl.takes_signals = true;
  do_everything();
  pid_t child = fork();
  if (!child) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    if (divide_by_zero() == 0) raise(SIGFPE); /* for a processor that does not trap */
    _exit(0);
  }
  int status;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGFPE);
}

static size_t default_stack_bytes(void) {
  size_t size;
  pthread_attr_t attributes;
  assert_success(pthread_attr_init(&attributes));
  assert_success(pthread_attr_getstacksize(&attributes, &size));
  pthread_attr_destroy(&attributes);
  return size;
}

TEST_ANYWHERE(the_size_of_new_threads_stacks_is_left_as_found) {
  size_t before = default_stack_bytes();
  do_everything();
  assert_int_equal(default_stack_bytes(), before);
}

static void note_mask(dlgpu_status result, void *mask) {
  (void)result;
  pthread_sigmask(SIG_SETMASK, NULL, mask);
}

TEST_ANYWHERE(the_library_s_threads_take_no_signals_but_their_own_faults) {
  sigset_t blocked;
  open_any_device();
  assert_ok(dlgpu_stream_callback(stream, note_mask, &blocked));
  assert_ok(dlgpu_stream_synchronize(stream));
  assert_true(sigismember(&blocked, SIGINT) && sigismember(&blocked, SIGTERM));
  assert_false(sigismember(&blocked, SIGSEGV));
}

/* As under a profiler or a language runtime, whose handlers do not restart system calls. */
TEST_ANYWHERE(calls_succeed_while_a_timer_interrupts_them) {
  handle(SIGALRM);
  setitimer(ITIMER_REAL, &(struct itimerval){{.tv_usec = 200}, {.tv_usec = 200}}, NULL);
  do_everything();
  for (int turn = 0; turn < 100 || !signals_seen; turn++)
    do_some_work();
  setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

/* ---- The locale ---- */

static void run_kernel_with_fractions(void) {
  dlgpu_source source = {.name = "FRACTIONS.CL",
                         .text = "#if N > 1\n"
                                 "kernel void k(global uint *out, float by) {"
                                 "  *out = (2.5f + 0x1.8p1f + HALF + M_PI_F) * by; }\n"
                                 "#endif\n",
                         .options = (const char *const[]){"-DN=2", "-DHALF=0.5f", NULL}};
  dlgpu_mem out = new_memory(4);
  assert_ok(DLGPU_LAUNCH(stream, new_kernel(new_program(source), "k"), dlgpu_cover(1, 1, 1), out,
                         1000.5));
  assert_int_equal(read_word(stream, out), 9146);
}

static void assert_trace_has_points(const char *path) {
  char line[256];
  size_t spans = 0;
  FILE *trace = fopen(path, "r");
  assert_non_null(trace);
  while (fgets(line, sizeof line, trace)) {
    const char *duration = strstr(line, "\"dur\":");
    if (duration) assert_int_equal(duration[6 + strspn(duration + 6, "0123456789")], '.');
    spans += duration != NULL;
  }
  fclose(trace);
  assert_true(spans > 0);
}

/* Turkish writes a decimal comma, and its small I is not i. */
TEST_ANYWHERE(the_locale_changes_nothing_and_is_left_as_found) {
  setenv("LOCPATH", built("../stress"), 1);
  if (!setlocale(LC_ALL, "comma")) skip_test("the build made no locale: it needs localedef");
  const char *before = text_of("%s", setlocale(LC_ALL, NULL)), *trace = scratch("trace.json");
  assert_ok(dlgpu_configure("TRACE", trace));
  assert_ok(dlgpu_configure("CACHE_SIZE", "64MIB"));
  backend = text_of("%s:COMPILER", backend);
  do_everything();
  if (on_real_drivers) run_kernel_with_fractions();
  close_device();
  assert_string_equal(setlocale(LC_ALL, NULL), before);
  assert_string_equal(text_of("%.1f", 0.5), "0,5");
  assert_trace_has_points(trace);
}

/* ---- The CUDA context ---- */

static dlgpu_function driver_function(const char *name) {
  return function_of(on_real_drivers ? "libcuda.so.1" : fake_path("cuda"), name);
}

#define DRIVER(name) ((__typeof__(&(name)))driver_function(#name))

static CUcontext current_context(void) {
  CUcontext current;
  assert_success(DRIVER(cuCtxGetCurrent)(&current));
  return current;
}

static CUcontext theirs;

static void work_under_their_context(size_t thread) {
  do_some_work();
  if (thread) return;
  assert_null(current_context());
  assert_success(DRIVER(cuCtxPushCurrent_v2)(theirs));
  do_some_work();
  assert_ptr_equal(current_context(), theirs);
  assert_success(DRIVER(cuCtxPopCurrent_v2)(&theirs));
}

/* Another device's primary context among the fakes, and on a real driver one that is not primary.
 */
static void push_their_context(void) {
  typedef CUresult creator(CUcontext *, unsigned, CUdevice);
  fake_cuda.devices[fake_cuda.device_count++] = (fake_device){.name = "Theirs", .card = 0x33};
  assert_success(DRIVER(cuInit)(0));
  if (on_real_drivers) {
    assert_success(((creator *)driver_function("cuCtxCreate_v2"))(&theirs, 0, 0));
    return;
  }
  assert_success(DRIVER(cuDevicePrimaryCtxRetain)(&theirs, 1));
  assert_success(DRIVER(cuCtxPushCurrent_v2)(theirs));
}

TEST(each_thread_keeps_its_cuda_context) {
  choose_drivers();
  push_their_context();
  do_everything();
  assert_ptr_equal(current_context(), theirs);
  run_mix(&(mix){context, make_add_program, 2, 2000, .rarity = 4}, &(mix_totals){0});
  race(work_under_their_context);
  close_device();
  assert_ptr_equal(current_context(), theirs);
  assert_success(DRIVER(cuCtxPopCurrent_v2)(&theirs));
  assert_null(current_context());
  if (!on_real_drivers) assert_success(DRIVER(cuDevicePrimaryCtxRelease_v2)(1));
}
