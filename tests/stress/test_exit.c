/* However a program ends, it ends with its own exit code. Each way runs in a child, which must
 * neither crash nor hang. */
#include "every_call.h"

#include <stdatomic.h>
#include <unistd.h>

static atomic_int callbacks_run;

static void count_call(dlgpu_status result, void *user) {
  (void)result, (void)user;
  callbacks_run++;
}

enum { CALLBACKS = 10 };

static void queue_work_and_callbacks(void) {
  dlgpu_stream *other = new_stream();
  dlgpu_mem words = new_memory(MIB);
  for (int i = 0; i < CALLBACKS; i++) {
    assert_ok(queue_add(other, words, words, 1));
    assert_ok(dlgpu_stream_callback(other, count_call, NULL));
  }
}

/* PoCL then compiles a kernel when its first launch is due, on a thread of its own. */
static void empty_the_caches(void) {
  setenv("POCL_KERNEL_CACHE", "0", 1);
  setenv("POCL_CACHE_DIR", scratch("pocl"), 1);
  setenv("DLGPU_CACHE_SIZE", "0", 1);
}

static void launch_and_exit(const void *microseconds) {
  empty_the_caches();
  open_any_device();
  queue_work_and_callbacks();
  usleep(*(const useconds_t *)microseconds);
  exit(EXIT_SUCCESS);
}

TEST_ANYWHERE(with_work_in_flight_and_callbacks_pending) {
  const char *rounds = getenv("TEST_ROUNDS");
  for (unsigned long round = 0; round < (rounds ? strtoul(rounds, NULL, 10) : 2); round++)
    in_child(launch_and_exit, &(useconds_t){(useconds_t)(round * 13000 % 60000)});
}

static void expect_pending(void) {
  assert_int_equal(fake_pending(fake) > 0, fake->devices[0].type == FAKE_GPU);
}

static void exit_on_a_device(const void *type) {
  fake->devices[0].type = *(const fake_device_type *)type;
  atexit(expect_pending);
  open_device();
  dlgpu_mem words = new_memory(64);
  assert_ok(queue_add(stream, words, words, 1));
  exit(EXIT_SUCCESS);
}

TEST(only_work_that_runs_in_the_process_is_waited_for) {
  use_opencl();
  in_child(exit_on_a_device, &(fake_device_type){FAKE_CPU});
  in_child(exit_on_a_device, &(fake_device_type){FAKE_GPU});
}

/* What CUDA answers once its own exit handler has run. */
static void shut_the_driver_down(void) {
  enum { DEINITIALIZED = 4 };
  if (ON_CUDA) fake_fail(fake, (fake_fault){.code = DEINITIALIZED, .lasting = true});
}

static void release_in_silence(void) {
  release_every_object();
  assert_int_equal(callbacks_run, CALLBACKS);
  assert_string_equal(dlgpu_last_error(), "");
}

/* As the destructor of a C++ global, it runs after the driver's own handlers. */
static void release_after_the_driver(const void *unused) {
  (void)unused;
  empty_the_caches();
  atexit(release_in_silence);
  prepare_every_call();
  atexit(shut_the_driver_down);
  queue_work_and_callbacks();
  exit(EXIT_SUCCESS);
}

TEST_ANYWHERE(a_handler_may_release_everything_after_the_driver_has_gone) {
  in_child(release_after_the_driver, NULL);
}

static void work_and_release(void) {
  do_some_work();
  queue_work_and_callbacks();
  close_device();
  assert_int_equal(callbacks_run, 2 * CALLBACKS);
}

static void work_before_the_driver_goes(const void *unused) {
  (void)unused;
  open_any_device();
  do_some_work();
  atexit(work_and_release);
  queue_work_and_callbacks();
  exit(EXIT_SUCCESS);
}

TEST_ANYWHERE(a_handler_that_runs_before_the_driver_s_may_still_work) {
  in_child(work_before_the_driver_goes, NULL);
}

static void exit_now(dlgpu_status result, void *user) {
  (void)user;
  exit(result == DLGPU_OK ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void exit_in_callback(const void *unused) {
  (void)unused;
  open_any_device();
  do_some_work();
  atexit(close_device);
  atexit(dlgpu_shutdown);
  assert_ok(dlgpu_stream_callback(stream, exit_now, NULL));
  for (;;)
    pause();
}

TEST_ANYWHERE(a_callback_may_exit_through_handlers_that_release) {
  in_child(exit_in_callback, NULL);
}

static atomic_bool is_closing, is_shut_down;
static atomic_int late_calls;

static int dawdle(const char *call) {
  if (strstr(call, "StreamDestroy") || strstr(call, "ReleaseCommandQueue")) is_closing = true;
  if (is_closing) usleep(5000);
  late_calls += is_shut_down;
  return 0;
}

static void destroy_context(dlgpu_status result, void *own) {
  assert_int_equal(result, DLGPU_OK);
  dlgpu_context_destroy(own);
}

/* The callback's thread has the last hold, so it closes the context after the callback is over. */
TEST_EACH_DRIVER(shutdown_waits_for_a_context_that_a_callback_destroyed) {
  dlgpu_context *own;
  assert_ok(dlgpu_context_create(backend, &own));
  fake_fail(fake, (fake_fault){.choose = dawdle});
  assert_ok(dlgpu_stream_callback(dlgpu_context_stream(own), destroy_context, own));
  while (!is_closing)
    usleep(100);
  dlgpu_shutdown();
  is_shut_down = true;
  assert_int_equal(fake_live(fake, FAKE_CONTEXT), 0);
  assert_int_equal(late_calls, 0);
}
