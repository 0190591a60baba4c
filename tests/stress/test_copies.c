/* Closing and reloading dlgpu, and more than one copy of it: this program's own, the shared library
 * and a plugin's. The program exports its own, for the others to stumble over. */
#include "anywhere.h"
#include "copy.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

static const char *const PATHS[] = {"../../src/libdlgpu.so", "../stress/libplugin.so"};

static copy load(size_t which) {
  void *library = dlopen(built(PATHS[which]), RTLD_NOW);
  if (!library) fail_msg("%s", dlerror());
  const copy *plugin = dlsym(library, "plugin_copy");
  copy found = plugin ? *plugin : (copy){0};
#define FIND(name) *(void **)&found.name = dlsym(library, "dlgpu_" #name);
  if (!plugin) {
    EACH_CALL(FIND)
  }
  found.library = library;
  return found;
}

static void unload(const copy *other) {
  assert_true(other->library && dlclose(other->library) == 0);
}

/* The calls on arrays are written on other public calls. */
static void work_with(const copy *other, dlgpu_context *own) {
  dlgpu_stream *on = other->context_stream(own);
  dlgpu_array array;
  int32_t values[2];
  assert_int_equal(other->array_zeros(on, DLGPU_I32, 2, &array), DLGPU_OK);
  assert_int_equal(other->array_fill(on, array, dlgpu_arg_int(-7)), DLGPU_OK);
  assert_int_equal(other->array_to_host(on, values, array), DLGPU_OK);
  assert_true(values[0] == -7 && values[1] == -7);
  assert_int_equal(other->free(array.mem), DLGPU_OK);
  assert_int_equal(other->free(array.mem), DLGPU_ERR_INVALID);
  assert_says(other->last_error(), "freed");
}

static copy others[COUNT(PATHS)];

static void work_in_own_copy(size_t thread) {
  if (thread >= COUNT(others)) {
    do_some_work();
    return;
  }
  dlgpu_context *own;
  assert_int_equal(others[thread].context_create(backend, &own), DLGPU_OK);
  work_with(&others[thread], own);
  others[thread].context_destroy(own);
  others[thread].shutdown();
  assert_string_equal(dlgpu_last_error(), "");
}

static void expect_all_to_refuse(void) {
  for (size_t i = 0; i < COUNT(others); i++) {
    assert_false(others[i].available(backend));
    assert_says(others[i].last_error(), "forked");
  }
}

TEST_ANYWHERE(three_copies_share_a_device_and_nothing_else) {
  open_any_device();
  dlgpu_mem kept = new_memory(64);
  assert_ok(queue_fill(stream, kept, 5));
  for (size_t i = 0; i < COUNT(others); i++) {
    others[i] = load(i);
    assert_true(others[i].available(backend));
  }
  race(work_in_own_copy);
  assert_int_equal(read_word(stream, kept), 5);
  in_child_of_started(expect_all_to_refuse);
}

static void ask_own_copy(size_t thread) {
  assert_true(thread < COUNT(others) ? others[thread].available(backend)
                                     : dlgpu_available(backend));
}

static void start_all_at_once(const void *unused) {
  (void)unused;
  fake_opencl.takes_signals = true;
  signal(SIGTERM, SIG_IGN);
  for (size_t i = 0; i < COUNT(others); i++)
    others[i] = load(i);
  race(ask_own_copy);
  assert_true(signal(SIGTERM, SIG_DFL) == SIG_IGN);
}

TEST_ANYWHERE(copies_may_start_the_driver_at_the_same_moment) {
  for (int round = 0; round < 3; round++)
    in_child(start_all_at_once, NULL);
}

static atomic_int stage;

static void outlast_the_closing(dlgpu_status result, void *user) {
  (void)user;
  while (stage != 1)
    sched_yield();
  stage = result == DLGPU_OK ? 2 : -1;
}

static void close_with_a_callback_pending(size_t which) {
  dlgpu_context *own;
  copy other = load(which);
  stage = 0;
  assert_int_equal(other.context_create(backend, &own), DLGPU_OK);
  assert_int_equal(other.stream_callback(other.context_stream(own), outlast_the_closing, NULL),
                   DLGPU_OK);
  unload(&other);
  stage = 1;

  other = load(which);
  work_with(&other, own);
  other.context_destroy(own);
  assert_int_equal(stage, 2);
  unload(&other);
}

TEST_ANYWHERE(work_goes_on_through_closing_and_reloading) {
  for (size_t round = 0; round < 2 * COUNT(PATHS); round++)
    close_with_a_callback_pending(round % COUNT(PATHS));
  if (!on_real_drivers)
    assert_int_equal(fake_calls(fake, ON_CUDA ? "cuInit" : "clGetPlatformIDs"), COUNT(PATHS));
}

/* As a host does that scans its plugins again and again, on a machine with no GPU. */
TEST(reloading_with_no_driver_uses_up_nothing) {
  setenv("DLGPU_DEVICES", "none", 1);
  for (size_t round = 0; round < PTHREAD_KEYS_MAX; round++) {
    copy other = load(round % COUNT(PATHS));
    assert_false(other.available(NULL));
    assert_says(other.last_error(), "DLGPU_DEVICES");
    unload(&other);
  }
  pthread_key_t key;
  assert_int_equal(pthread_key_create(&key, NULL), 0);
}
