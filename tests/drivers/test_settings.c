/* dlgpu_configure, the log, and the rules of the last error. */
#include "harness.h"

#include <pthread.h>
#include <unistd.h>

TEST(configure_does_what_a_variable_does) {
  unsetenv("DLGPU_OPENCL_LIBRARY");
  assert_ok(dlgpu_configure("opencl_library", fake_path("opencl")));
  assert_ok(dlgpu_configure("DEVICES", "opencl"));
  assert_int_equal(dlgpu_device_count("auto"), 1);
  assert_string_equal(dlgpu_backend_get(DLGPU_BACKEND_OPENCL)->library_path, fake_path("opencl"));
  assert_false(dlgpu_backend_get(DLGPU_BACKEND_CUDA)->loaded);
}

TEST(the_variable_wins) {
  setenv("DLGPU_DEVICES", "cuda", 1);
  assert_ok(dlgpu_configure("devices", "none"));
  assert_true(dlgpu_available("auto"));
}

TEST(null_restores_the_default) {
  assert_ok(dlgpu_configure("devices", "none"));
  assert_ok(dlgpu_configure("devices", NULL));
  assert_true(dlgpu_available("auto"));
}

TEST(a_bad_key_or_value_changes_nothing) {
  assert_ok(dlgpu_configure("devices", "opencl"));
  assert_status(dlgpu_configure("devices", "cdua"), DLGPU_ERR_INVALID, "cdua");
  assert_status(dlgpu_configure("colour", "red"), DLGPU_ERR_INVALID, "colour");
  assert_status(dlgpu_configure("log", "loud"), DLGPU_ERR_INVALID, "loud");
  assert_status(dlgpu_configure("cache_size", "lots"), DLGPU_ERR_INVALID, "lots");
  assert_status(dlgpu_configure(NULL, "1"), DLGPU_ERR_INVALID, "NULL");
  assert_true(dlgpu_available("opencl"));
  assert_false(dlgpu_available("cuda"));
}

TEST(a_setting_that_was_read_cannot_change) {
  assert_true(dlgpu_available("cuda"));
  assert_status(dlgpu_configure("devices", "none"), DLGPU_ERR_INVALID, "read already");
  assert_status(dlgpu_configure("cuda_library", NULL), DLGPU_ERR_INVALID, "read already");
  assert_ok(dlgpu_configure("log", "off"));
}

typedef struct journal {
  size_t counts[DLGPU_LOG_DEBUG + 1];
  const char *last_error;
  bool announced_the_start;
} journal;

static void write_down(dlgpu_log_level level, const char *message, void *user) {
  journal *log = user;
  log->counts[level]++;
  if (level == DLGPU_LOG_ERROR) log->last_error = text_of("%s", message);
  if (strstr(message, "starting") && !fake_calls(&fake_cuda, "cuInit"))
    log->announced_the_start = true;
}

static void succeed_and_fail(void) {
  assert_true(dlgpu_available("cuda"));
  assert_status(dlgpu_context_create("cdua", &context), DLGPU_ERR_INVALID, "cdua");
}

TEST(a_logger_gets_every_level_and_each_step_before_it_is_taken) {
  static journal log;
  dlgpu_set_logger(write_down, &log);
  succeed_and_fail();
  assert_true(log.announced_the_start);
  assert_true(log.counts[DLGPU_LOG_INFO] > 0);
  assert_int_equal(log.counts[DLGPU_LOG_ERROR], 1);
  assert_string_equal(log.last_error, dlgpu_last_error());
  dlgpu_set_logger(NULL, NULL);
  succeed_and_fail();
  assert_int_equal(log.counts[DLGPU_LOG_ERROR], 1);
}

TEST(the_log_setting_limits_a_logger) {
  static journal log;
  assert_ok(dlgpu_configure("log", "warn"));
  dlgpu_set_logger(write_down, &log);
  succeed_and_fail();
  assert_int_equal(log.counts[DLGPU_LOG_ERROR], 1);
  assert_int_equal(log.counts[DLGPU_LOG_INFO] + log.counts[DLGPU_LOG_DEBUG], 0);
}

static const char *printed_by(void (*step)(void)) {
  FILE *capture = fopen(scratch("printed"), "w+");
  assert_non_null(capture);
  int output = dup(STDOUT_FILENO), errors = dup(STDERR_FILENO);
  dup2(fileno(capture), STDOUT_FILENO);
  dup2(fileno(capture), STDERR_FILENO);
  step();
  fflush(NULL);
  dup2(output, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
  char text[4096] = "";
  assert_true(pread(fileno(capture), text, sizeof text - 1, 0) >= 0);
  fclose(capture);
  return text_of("%s", text);
}

TEST(nothing_is_printed_unless_asked_for) {
  assert_string_equal(printed_by(succeed_and_fail), "");
  setenv("DLGPU_LOG", "error", 1);
  assert_says(printed_by(succeed_and_fail), "cdua");
}

TEST_EACH_DRIVER(an_error_names_the_call_the_driver_s_call_and_its_code) {
  open_device();
  fake_fault fault = ON_CUDA ? (fake_fault){.call = "cuStreamCreateWithPriority", .code = 999}
                             : (fake_fault){.call = "clCreateCommandQueue", .code = -33};
  fake_fail(fake, fault);
  dlgpu_stream *made = stream;
  assert_status(dlgpu_stream_create(context, 0, &made), DLGPU_ERR_DRIVER, "dlgpu_stream_create");
  assert_null(made);
  assert_error_says(fault.call);
  assert_error_says(ON_CUDA ? "CUDA_ERROR_UNKNOWN" : "CL_INVALID_DEVICE");
  assert_int_equal(dlgpu_last_native_error(), fault.code);
  assert_status(dlgpu_stream_create(NULL, 0, &made), DLGPU_ERR_INVALID, "NULL");
  assert_int_equal(dlgpu_last_native_error(), 0);
}

TEST_EACH_DRIVER(successes_and_destroy_calls_leave_the_last_error_alone) {
  assert_string_equal(dlgpu_last_error(), "");
  assert_false(dlgpu_available("cdua"));
  const char *message = dlgpu_last_error(), *copy = text_of("%s", message);
  open_device();
  assert_ok(queue_fill(stream, new_memory(64), 1));
  fake_fail(fake, (fake_fault){.call = ON_CUDA ? "cuStreamDestroy_v2" : "clReleaseCommandQueue",
                               .code = ON_CUDA ? 999 : -5});
  close_device();
  assert_int_equal(fake_faults_met(fake), 1);
  assert_ptr_equal(dlgpu_last_error(), message);
  assert_string_equal(message, copy);
}

static void *fail_differently(void *unused) {
  assert_string_equal(dlgpu_last_error(), "");
  assert_false(dlgpu_available("second"));
  assert_error_says("second");
  return unused;
}

TEST(each_thread_has_its_own_last_error) {
  assert_false(dlgpu_available("primary"));
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, fail_differently, NULL), 0);
  pthread_join(thread, NULL);
  assert_error_says("primary");
}
