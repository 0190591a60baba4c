/* Statuses, messages, logging and settings. */
#include "fixtures.h"
#include "host.h"

#include <stdatomic.h>

#define NAMED(status) [status] = #status

TEST(every_status_has_its_name) {
  static const char *const NAMES[] = {NAMED(DLGPU_OK),
                                      NAMED(DLGPU_ERR_UNAVAILABLE),
                                      NAMED(DLGPU_ERR_INVALID),
                                      NAMED(DLGPU_ERR_OUT_OF_MEMORY),
                                      NAMED(DLGPU_ERR_UNSUPPORTED),
                                      NAMED(DLGPU_ERR_COMPILE),
                                      NAMED(DLGPU_ERR_NOT_FOUND),
                                      NAMED(DLGPU_ERR_LIMIT),
                                      NAMED(DLGPU_ERR_DEVICE_LOST),
                                      NAMED(DLGPU_ERR_FORKED),
                                      NAMED(DLGPU_ERR_DRIVER)};
  for (size_t i = 0; i < COUNT(NAMES); i++)
    assert_string_equal(dlgpu_status_name((dlgpu_status)i), NAMES[i]);
  assert_non_null(dlgpu_status_name((dlgpu_status)999));
}

TEST(version_is_that_of_the_headers) {
  assert_string_equal(dlgpu_version(), format("%d.%d.%d", DLGPU_VERSION_MAJOR, DLGPU_VERSION_MINOR,
                                              DLGPU_VERSION_PATCH));
}

TEST(message_names_the_call_and_outlasts_successes) {
  assert_invalid(dlgpu_stream_synchronize(NULL), "dlgpu_stream_synchronize");
  assert_int_equal(dlgpu_last_native_error(), 0);
  const char *message = dlgpu_last_error(), *copy = format("%s", message);

  dlgpu_stream *made;
  assert_ok(dlgpu_stream_create(context, 0, &made));
  dlgpu_stream_destroy(made);
  assert_string_equal(message, copy);
  assert_string_equal(dlgpu_last_error(), copy);
}

static dlgpu_status fail_elsewhere(size_t index, void *started_clean) {
  (void)index;
  *(bool *)started_clean = !strstr(dlgpu_last_error(), "dlgpu_stream_synchronize");
  dlgpu_context_synchronize(NULL);
  return DLGPU_OK;
}

TEST(each_thread_has_its_own_message) {
  bool started_clean = false;
  assert_invalid(dlgpu_stream_synchronize(NULL), "NULL");
  run_threads(1, fail_elsewhere, &started_clean);
  assert_true(started_clean);
  assert_contains(dlgpu_last_error(), "dlgpu_stream_synchronize");
}

static void count_message(dlgpu_log_level level, const char *message, void *counts) {
  if (level != DLGPU_LOG_ERROR || strstr(message, "dlgpu_memory_trim"))
    atomic_fetch_add((atomic_int *)counts + level, 1);
}

static void restore_logging(void *unused) {
  (void)unused;
  dlgpu_set_logger(NULL, NULL);
  dlgpu_configure("log", NULL);
}

TEST(logger_gets_the_levels_asked_for) {
  skip_unless(!getenv("DLGPU_LOG"), "DLGPU_LOG to be unset");
  atomic_int *counts = at_test_end(restore_logging, host_zeros(4 * sizeof *counts));
  dlgpu_set_logger(count_message, counts);
  assert_invalid(dlgpu_memory_trim(NULL), "NULL");
  build((dlgpu_source){.text = COMMON_KERNELS});
  assert_int_equal(counts[DLGPU_LOG_ERROR], 1);
  assert_true(atomic_exchange(&counts[DLGPU_LOG_INFO], 0) > 0);

  assert_ok(dlgpu_configure("log", "error"));
  assert_invalid(dlgpu_memory_trim(NULL), "NULL");
  build((dlgpu_source){.text = COMMON_KERNELS});
  assert_int_equal(counts[DLGPU_LOG_ERROR], 2);
  assert_int_equal(counts[DLGPU_LOG_INFO], 0);
}

CHILD(fail_once) {
  assert_ok(dlgpu_configure("log", NULL));
  assert_invalid(dlgpu_memory_trim(NULL), "NULL");
}

static const char *printed_with(const char *variable) {
  child started = start_child("status/fail_once", LIST(variable));
  finish_child(started);
  return read_file(started.output, NULL);
}

TEST(nothing_is_printed_unless_asked_for) {
  assert_null(strstr(printed_with("DLGPU_LOG="), "dlgpu_memory_trim"));
  assert_contains(printed_with("DLGPU_LOG=error"), "dlgpu_memory_trim");
}

TEST(bad_settings_are_refused) {
  assert_invalid(dlgpu_configure("colour", "red"), "colour");
  assert_invalid(dlgpu_configure(NULL, "red"), "NULL");
  assert_invalid(dlgpu_configure("log", "chatty"), "chatty");
  assert_invalid(dlgpu_configure("cache_size", "plenty"), "plenty");
  assert_invalid(dlgpu_configure("devices", "none"), "read already");
}
