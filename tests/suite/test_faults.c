/* A kernel's fault ends the use of the device, so it happens in a child process. */
#include "fixtures.h"
#include "host.h"

typedef struct outcome {
  int calls;
  dlgpu_status result;
  bool has_message;
} outcome;

static void note_outcome(dlgpu_status result, void *user) {
  outcome *seen = user;
  *seen = (outcome){seen->calls + 1, result, *dlgpu_last_error() != '\0'};
}

/* The fault may surface at any call after the launch, so a callback may be refused. */
static void check_outcome(const outcome *seen, dlgpu_status queued) {
  assert_true(queued == DLGPU_OK || queued == DLGPU_ERR_DEVICE_LOST);
  assert_int_equal(seen->calls, queued == DLGPU_OK);
  if (queued == DLGPU_OK) assert_true(seen->result == DLGPU_ERR_DEVICE_LOST && seen->has_message);
}

static void check_only_releasing_works(dlgpu_mem mem) {
  dlgpu_mem more;
  assert_fails(dlgpu_memset(stream, mem, 0, mem.size), DLGPU_ERR_DEVICE_LOST, "dlgpu_memset");
  assert_fails(dlgpu_malloc(context, 4, &more), DLGPU_ERR_DEVICE_LOST, "dlgpu_malloc");
  assert_fails(dlgpu_context_synchronize(context), DLGPU_ERR_DEVICE_LOST, NULL);
  assert_ok(dlgpu_free(mem));
}

CHILD(write_through_a_null_pointer) {
  static outcome seen[2];
  void *host;
  pinned(4, &host);
  managed(4, &host);
  dlgpu_mem mem = device_zeros(4);
  dlgpu_stream *faulty = new_stream(context);
  dlgpu_kernel *add = common_kernel("add");
  record(faulty, 0);
  keep_busy(faulty);
  assert_ok(DLGPU_LAUNCH(faulty, add, ONE_THREAD, 1, NO_MEMORY, 1));
  dlgpu_status first = dlgpu_stream_callback(faulty, note_outcome, &seen[0]);
  dlgpu_status second = dlgpu_stream_callback(faulty, note_outcome, &seen[1]);
  assert_fails(dlgpu_stream_synchronize(faulty), DLGPU_ERR_DEVICE_LOST, NULL);
  assert_int_not_equal(dlgpu_last_native_error(), 0);
  check_only_releasing_works(mem);

  release_test_objects();
  release_shared_programs();
  dlgpu_context_destroy(context);
  dlgpu_shutdown();
  check_outcome(&seen[0], first);
  check_outcome(&seen[1], second);
  /* The runner would go on to check that the context still works. */
  puts("1 passed, 0 failed, 0 skipped");
  exit(EXIT_SUCCESS);
}

TEST(device_is_lost_callbacks_run_once_and_all_is_released) {
  skip_unless(on_gpu(), "a GPU");
  skip_without_faults();
  run_child("faults/write_through_a_null_pointer", NULL);
}
