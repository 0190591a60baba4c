#include "anywhere.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

bool on_real_drivers;

static const dlgpu_source KERNELS = {.name = "real.cl",
                                     .text = ADD_SOURCE
                                     "kernel void fault(global int *nowhere) { *nowhere = 1; }\n"};

/* The harness finds the fakes from its own program's folder. */
__attribute__((constructor)) static void look_beside_the_driver_tests(void) {
  setenv("TEST_BUILT", built("../drivers"), 1);
}

/* Asking starts the driver, which is the test's to do. */
static bool is_available_to_a_child(void) {
  int status;
  pid_t child = fork();
  if (!child) _exit(!dlgpu_available(backend));
  return waitpid(child, &status, 0) == child && !(WIFEXITED(status) && WEXITSTATUS(status) == 1);
}

void choose_drivers(void) {
  const char *filter = getenv("TEST_DEVICE"), *nvrtc = getenv("TEST_REAL_NVRTC");
  if (!filter) return;
  on_real_drivers = true;
  unsetenv("DLGPU_CUDA_LIBRARY");
  unsetenv("DLGPU_OPENCL_LIBRARY");
  setenv("DLGPU_NVRTC_LIBRARY", nvrtc ? nvrtc : "", 1);
  backend = text_of("%s:%s:compiler", backend, filter);
  if (!is_available_to_a_child()) skip_test(text_of("no device matches %s", backend));
}

void open_any_device(void) {
  if (!on_real_drivers) {
    open_device();
    return;
  }
  assert_ok(dlgpu_context_create(backend, &context));
  stream = dlgpu_context_stream(context);
  dlgpu_program *program = new_program(KERNELS);
  add_kernel = new_kernel(program, "add");
  fault_kernel = new_kernel(program, "fault");
}

dlgpu_status make_add_program(dlgpu_context *owner, dlgpu_program **out) {
  if (on_real_drivers || !ON_CUDA) return dlgpu_program_build(owner, &KERNELS, out);
  return dlgpu_program_load(owner, KNOWN_KERNELS_PTX, strlen(KNOWN_KERNELS_PTX), out);
}

void queue_loss(void) {
  if (!on_real_drivers)
    assert_ok(DLGPU_LAUNCH(stream, fault_kernel, dlgpu_cover(1, 1, 1)));
  else if (dlgpu_context_device(context)->type == DLGPU_DEVICE_GPU)
    assert_ok(DLGPU_LAUNCH(stream, fault_kernel, dlgpu_cover(1, 1, 1), (dlgpu_mem){0}));
  else /* on a CPU, a kernel's fault is the process's */
    assert_ok(dlgpu_configure("fault", "synchronize:1:device_lost"));
}

static void count_call(dlgpu_status result, void *calls) {
  *(int *)calls += result == DLGPU_OK;
}

void do_some_work(void) {
  dlgpu_mem words;
  int calls = 0;
  assert_ok(dlgpu_malloc(context, 256, &words));
  assert_ok(queue_fill(stream, words, 1));
  assert_ok(queue_add(stream, words, words, 2));
  assert_ok(dlgpu_stream_callback(stream, count_call, &calls));
  assert_ok(dlgpu_stream_synchronize(stream));
  assert_int_equal(calls, 1);
  assert_int_equal(read_word(stream, words), 3);
  assert_ok(dlgpu_free(words));
}

typedef struct racer {
  pthread_t thread;
  size_t index;
  pthread_barrier_t *start;
  void (*run)(size_t thread);
} racer;

static void *wait_and_run(void *argument) {
  const racer *self = argument;
  pthread_barrier_wait(self->start);
  self->run(self->index);
  return NULL;
}

void race(void (*run)(size_t thread)) {
  pthread_barrier_t start;
  racer racers[THREADS];
  pthread_barrier_init(&start, NULL, THREADS);
  for (size_t i = 0; i < THREADS; i++) {
    racers[i] = (racer){.index = i, .start = &start, .run = run};
    assert_int_equal(pthread_create(&racers[i].thread, NULL, wait_and_run, &racers[i]), 0);
  }
  for (size_t i = 0; i < THREADS; i++)
    pthread_join(racers[i].thread, NULL);
  pthread_barrier_destroy(&start);
}

void skip_under_sanitizers(void) {
  if (dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace"))
    skip_test("a sanitizer's own locks do not survive a fork among busy threads");
}
