/* A child of a process that has started a driver is refused at once; any other has its own. */
#include "every_call.h"

#include <sched.h>
#include <stdatomic.h>

static void expect_forked(const char *call, dlgpu_status status) {
  if (status != DLGPU_ERR_FORKED || !strstr(dlgpu_last_error(), "forked"))
    fail_msg("%s gave %s, \"%s\"", call, dlgpu_status_name(status), dlgpu_last_error());
}

static void never_called(dlgpu_status result, void *user) {
  (void)result, (void)user;
  fail();
}

/* The fakes abort if the child reaches them. */
static void fail_and_release(void) {
  dlgpu_context *another;
  dlgpu_binary *binary;
  dlgpu_function function;
  const dlgpu_device *device;
  assert_false(dlgpu_available(NULL));
  assert_int_equal(dlgpu_device_count(NULL), 0);
  assert_null(dlgpu_backend_get(DLGPU_BACKEND_CUDA));
  expect_forked("device_get", dlgpu_device_get(NULL, 0, &device));
  expect_forked("context_create", dlgpu_context_create(NULL, &another));
  expect_forked("compile", dlgpu_compile(&(dlgpu_source){.text = ADD_SOURCE}, "cuda", &binary));
  expect_forked("native_symbol", dlgpu_native_symbol(DLGPU_LIB_CUDA, "cuInit", &function));
  expect_forked("configure", dlgpu_configure("log", "off"));
  expect_forked("cache_clear", dlgpu_cache_clear());
  expect_forked("stream_callback", dlgpu_stream_callback(stream, never_called, NULL));
  make_every_call(expect_forked);
  release_every_object();
}

TEST_ANYWHERE(every_call_in_a_child_fails_and_the_parent_goes_on) {
  prepare_every_call();
  in_child_of_started(fail_and_release);
  do_some_work();
  release_every_object();
}

static void expect_refusal(void) {
  dlgpu_context *another;
  expect_forked("context_create", dlgpu_context_create(backend, &another));
}

static void fork_again(void) {
  in_child_of_started(expect_refusal);
}

TEST_ANYWHERE(merely_asking_starts_the_driver_for_all_descendants) {
  assert_true(dlgpu_available(backend));
  in_child_of_started(expect_refusal);
  in_child_of_started(fork_again);
}

static void start_afresh(const void *unused) {
  (void)unused;
  open_any_device();
  do_some_work();
}

TEST_ANYWHERE(a_child_forked_before_any_driver_started_has_its_own) {
  dlgpu_binary *binary;
  assert_ok(dlgpu_configure("log", "off"));
  assert_false(dlgpu_available("none"));
  assert_ok(dlgpu_compile(&(dlgpu_source){.text = ADD_SOURCE}, "cuda", &binary));
  dlgpu_binary_destroy(binary);
  in_child(start_afresh, NULL);
  start_afresh(NULL);
}

static void use_what_was_inherited(void) {
  expect_refusal();
  expect_forked("stream_synchronize", dlgpu_stream_synchronize(stream));
  close_device();
  dlgpu_shutdown();
}

static void mix_or_fork(size_t thread) {
  mix plan = {context, make_add_program, THREADS, 4000, .rarity = 50};
  if (thread == 0) run_mix(&plan, &(mix_totals){0});
  for (int round = 0; thread == 1 && round < 10; round++)
    in_child_of_started(use_what_was_inherited);
}

TEST_ANYWHERE(a_child_does_not_wait_for_locks_of_threads_that_are_gone) {
  skip_under_sanitizers();
  open_any_device();
  race(mix_or_fork);
}

static atomic_bool is_inside, may_go_on;

static void hold_up_the_start(dlgpu_log_level level, const char *message, void *user) {
  (void)level, (void)message, (void)user;
  is_inside = true;
  while (!may_go_on)
    sched_yield();
}

static void ask_or_fork(size_t thread) {
  if (thread == 0) assert_true(dlgpu_available(backend));
  if (thread != 1) return;
  while (!is_inside)
    sched_yield();
  in_child_of_started(expect_refusal);
  may_go_on = true;
}

/* The first message comes under the lock of discovery, before any library is loaded. */
TEST_ANYWHERE(a_child_forked_in_the_middle_of_the_first_call_is_refused) {
  skip_under_sanitizers();
  dlgpu_set_logger(hold_up_the_start, NULL);
  race(ask_or_fork);
}
