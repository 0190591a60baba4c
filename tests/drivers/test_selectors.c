/* Choosing devices, on a machine that has one of everything. */
#include "harness.h"

#include <pthread.h>

/* The fake NVRTC starts at sm_50, so CUDA cannot compile for Old. A name that ends in CL is a card
 * of CUDA's, seen again through OpenCL. */
static void plug_in_everything(void) {
  static const fake_device CUDA[] = {
      {.name = "Alpha", .card = 0xa1},
      {.name = "Old", .card = 0xa2, .capability = 35},
      {.name = "Beta", .card = 0xa3, .capability = 86},
  };
  static const fake_device OPENCL[] = {
      {.name = "Host Processor", .type = FAKE_CPU},
      {.name = "AlphaCL", .card = 0xa1, .platform = 1},
      {.name = "OldCL", .card = 0xa2, .platform = 1, .lacks_uuid = true},
      {.name = "Fpga", .type = FAKE_ACCELERATOR, .platform = 2, .lacks_compiler = true},
      {.name = "Integrated", .platform = 2, .is_integrated = true, .lacks_fp64 = true},
      {.name = "Discrete", .card = 0xb1, .platform = 2},
  };
  memcpy(fake_cuda.devices, CUDA, sizeof CUDA);
  memcpy(fake_opencl.devices, OPENCL, sizeof OPENCL);
  fake_cuda.device_count = COUNT(CUDA);
  fake_opencl.device_count = COUNT(OPENCL);
}

#define EVERYTHING "Alpha, Beta, OldCL, Discrete, Integrated, Fpga, Host Processor"

static const char *matches(const char *selector) {
  const char *names = "";
  size_t count = dlgpu_device_count(selector);
  const dlgpu_device *device;
  for (size_t i = 0; i < count; i++) {
    assert_ok(dlgpu_device_get(selector, i, &device));
    names = text_of("%s%s%s", names, i ? ", " : "", device->name);
  }
  assert_int_equal(dlgpu_available(selector), count > 0);
  assert_status(dlgpu_device_get(selector, count, &device), DLGPU_ERR_UNAVAILABLE, "");
  assert_null(device);
  return names;
}

#define assert_matches(selector, names) assert_string_equal(matches(selector), names)

TEST(auto_ranks_by_what_a_device_can_do) {
  plug_in_everything();
  assert_matches("auto", EVERYTHING);
  assert_matches("", EVERYTHING);
  assert_matches(NULL, EVERYTHING);
}

TEST(cuda_without_a_compiler_comes_after_opencl_gpus_and_before_the_rest) {
  plug_in_everything();
  fake_opencl.devices[2].card = 0xb2;
  assert_matches("auto", "Alpha, Beta, OldCL, Discrete, Integrated, Old, Fpga, Host Processor");
}

TEST(with_only_the_driver_a_card_is_offered_through_opencl) {
  plug_in_everything();
  setenv("DLGPU_NVRTC_LIBRARY", scratch("libnvrtc.so.12"), 1);
  assert_matches("gpu", "AlphaCL, OldCL, Discrete, Integrated, Beta");
  assert_matches("cuda,auto", "Alpha, Old, Beta, Discrete, Integrated, Fpga, Host Processor");
}

TEST(filters_narrow) {
  plug_in_everything();
  assert_matches("cuda", "Alpha, Beta, Old");
  assert_matches("gpu", "Alpha, Beta, OldCL, Discrete, Integrated");
  assert_matches("cpu", "Host Processor");
  assert_matches("gpu:fp64", "Alpha, Beta, OldCL, Discrete");
  assert_matches("cuda:compiler", "Alpha, Beta");
  assert_matches("compiler", "Alpha, Beta, OldCL, Discrete, Integrated, Host Processor");
  assert_matches("name=eta", "Beta");
  assert_matches("cuda:ordinal=1", "Old");
  assert_matches("opencl:ordinal=3", "Fpga");
  assert_matches("uuid=b1b1b1b1-b1b1-b1b1-b1b1-b1b1b1b1b1b1", "Discrete");
  assert_matches("cuda:cpu", "");
  assert_matches("name=Gamma", "");
  assert_matches("none", "");
}

TEST(letter_case_and_spaces_do_not_matter) {
  plug_in_everything();
  assert_matches(" CUDA : 1 , OpenCL:Cpu ", "Beta, Host Processor");
  assert_matches("Name = host PROCESSOR", "Host Processor");
  assert_matches("UUID=A3A3A3A3-A3A3-A3A3-A3A3-A3A3A3A3A3A3", "Beta");
  assert_matches("  ", EVERYTHING);
}

TEST(choices_come_in_order_and_repeat_nothing) {
  plug_in_everything();
  assert_matches("cpu,cuda:1", "Host Processor, Beta");
  assert_matches("name=Gamma,cpu", "Host Processor");
  assert_matches("cpu,cpu", "Host Processor");
  assert_matches("name=Fpga,auto",
                 "Fpga, Alpha, Beta, OldCL, Discrete, Integrated, Host Processor");
}

TEST(a_card_counts_once_unless_the_back_end_is_named) {
  plug_in_everything();
  assert_matches("name=Alpha", "Alpha");
  assert_matches("name=Old", "OldCL");
  assert_matches("opencl:gpu", "AlphaCL, OldCL, Discrete, Integrated");
  assert_matches("cuda:name=Alpha,opencl:name=Alpha", "Alpha, AlphaCL");
}

TEST(a_position_counts_among_the_matches) {
  plug_in_everything();
  assert_matches("0", "Alpha");
  assert_matches("6", "Host Processor");
  assert_matches("cuda:2", "Old");
  assert_matches("gpu:fp64:3", "Discrete");
  assert_matches("cuda:3", "");
  assert_matches("cuda:3,cpu:0", "Host Processor");
}

TEST(each_device_has_a_selector_that_picks_it_again) {
  plug_in_everything();
  assert_int_equal(dlgpu_device_count("cuda,opencl"), 9);
  for (size_t i = 0; i < 9; i++) {
    const dlgpu_device *device;
    assert_ok(dlgpu_device_get("cuda,opencl", i, &device));
    assert_matches(device->selector, device->name);
    assert_says(device->selector, device->uuid);
  }
}

TEST(a_malformed_selector_names_its_word_and_loads_nothing) {
  static const char *const ROWS[][2] = {
      {"gpuu", "gpuu"},
      {"cuda:fast", "fast"},
      {"cpu,vulkan", "vulkan"},
      {"colour=red", "colour"},
      {"name=", "name"},
      {"ordinal=two", "two"},
      {"ordinal=-1", "-1"},
      {"cuda:-1", "-1"},
      {"cuda:1.5", "1.5"},
      {"1:cuda", "cuda"},
      {"local-rank:gpu", "local-rank"},
      {"cuda:99999999999999999999999", "99999999999999999999999"},
      {"gpu,,cpu", "empty"},
      {"gpu:", "empty"},
      {"%s%n", "%s%n"},
  };
  for (size_t i = 0; i < COUNT(ROWS); i++) {
    const dlgpu_device *device;
    assert_status(dlgpu_device_get(ROWS[i][0], 0, &device), DLGPU_ERR_INVALID, ROWS[i][1]);
    assert_status(dlgpu_context_create(ROWS[i][0], &context), DLGPU_ERR_INVALID, ROWS[i][1]);
    assert_false(dlgpu_available(ROWS[i][0]));
    assert_int_equal(dlgpu_device_count(ROWS[i][0]), 0);
  }
  assert_false(is_loaded(fake_path("cuda")) || is_loaded(fake_path("opencl")));
}

typedef struct with_variable {
  const char *variable, *value, *selector, *names;
} with_variable;

static void check_with_variable(const void *row) {
  const with_variable *given = row;
  plug_in_everything();
  setenv(given->variable, given->value, 1);
  assert_matches(given->selector, given->names);
}

TEST(local_rank_comes_from_the_launcher_and_wraps_around) {
  static const with_variable ROWS[] = {
      {"OMPI_COMM_WORLD_LOCAL_RANK", "1", "cuda:local-rank", "Beta"},
      {"SLURM_LOCALID", "2", "cuda:local-rank", "Old"},
      {"LOCAL_RANK", "4", "cuda:local-rank", "Beta"},
      {"LOCAL_RANK", "8", "gpu:local-rank", "Discrete"},
      {"LOCAL_RANK", "", "local-rank", "Alpha"},
      {"LOCAL_RANK", "3", "name=Gamma:local-rank", ""},
  };
  for (size_t i = 0; i < COUNT(ROWS); i++)
    in_child(check_with_variable, &ROWS[i]);
}

TEST(dlgpu_devices_narrows_and_orders_what_is_seen) {
  static const with_variable ROWS[] = {
      {"DLGPU_DEVICES", "cpu,cuda:1", "auto", "Host Processor, Beta"},
      {"DLGPU_DEVICES", "cpu,cuda:1", "cuda:0", "Beta"},
      {"DLGPU_DEVICES", "cuda:1", "cuda:1", ""},
      {"DLGPU_DEVICES", "opencl", "gpu", "AlphaCL, OldCL, Discrete, Integrated"},
      {"DLGPU_DEVICES", "opencl", "cuda", ""},
      {"DLGPU_DEVICES", "", "auto", EVERYTHING},
  };
  for (size_t i = 0; i < COUNT(ROWS); i++)
    in_child(check_with_variable, &ROWS[i]);
}

TEST(dlgpu_devices_is_read_once_and_blamed_for_what_it_hides) {
  setenv("DLGPU_DEVICES", "opencl", 1);
  assert_false(dlgpu_available("cuda"));
  assert_error_says("DLGPU_DEVICES");
  unsetenv("DLGPU_DEVICES");
  assert_false(dlgpu_available("cuda"));
}

TEST(a_malformed_dlgpu_devices_never_means_anything) {
  setenv("DLGPU_DEVICES", "cdua", 1);
  assert_false(dlgpu_available("auto"));
  assert_error_says("DLGPU_DEVICES");
  assert_error_says("cdua");
}

typedef struct loading {
  const char *visible, *selector;
  bool is_available, loads_cuda, loads_opencl;
} loading;

static void check_loading(const void *row) {
  const loading *given = row;
  plug_in_everything();
  setenv("DLGPU_DEVICES", given->visible, 1);
  assert_int_equal(dlgpu_available(given->selector), given->is_available);
  assert_int_equal(dlgpu_context_create(given->selector, &context) == DLGPU_OK,
                   given->is_available);
  if (is_loaded(fake_path("cuda")) != given->loads_cuda ||
      is_loaded(fake_path("opencl")) != given->loads_opencl)
    fail_msg("\"%s\" under \"%s\" loads the wrong drivers", given->selector, given->visible);
}

TEST(a_back_end_is_loaded_only_when_the_answer_needs_it) {
  static const loading ROWS[] = {
      {"", "auto", true, true, false},           {"", "gpu", true, true, false},
      {"", "cuda:2", true, true, false},         {"", "cuda,opencl", true, true, false},
      {"", "opencl", true, false, true},         {"", "cpu", true, false, true},
      {"", "cpu,cuda", true, false, true},       {"", "name=Discrete", true, true, true},
      {"", "none", false, false, false},         {"none", "auto", false, false, false},
      {"opencl", "auto", true, false, true},     {"cuda", "cpu", false, false, false},
      {"cuda,opencl", "gpu", true, true, false},
  };
  for (size_t i = 0; i < COUNT(ROWS); i++)
    in_child(check_loading, &ROWS[i]);
}

TEST(the_answer_is_cached) {
  assert_int_equal(dlgpu_device_count("auto"), 2);
  size_t calls = fake_calls(&fake_cuda, NULL) + fake_calls(&fake_opencl, NULL);
  assert_true(dlgpu_available("opencl"));
  assert_false(dlgpu_available("cpu"));
  assert_int_equal(fake_calls(&fake_cuda, NULL) + fake_calls(&fake_opencl, NULL), calls);
}

static void *count_devices(void *unused) {
  assert_int_equal(dlgpu_device_count("auto"), 7);
  return unused;
}

TEST(threads_that_ask_at_once_start_each_driver_once) {
  plug_in_everything();
  pthread_t threads[8];
  for (size_t i = 0; i < COUNT(threads); i++)
    assert_int_equal(pthread_create(&threads[i], NULL, count_devices, NULL), 0);
  for (size_t i = 0; i < COUNT(threads); i++)
    pthread_join(threads[i], NULL);
  assert_int_equal(fake_calls(&fake_cuda, "cuInit"), 1);
  assert_int_equal(fake_calls(&fake_opencl, "clGetPlatformIDs"), 1);
}

TEST(the_report_lists_devices_and_is_cut_as_snprintf_cuts) {
  plug_in_everything();
  char report[8192], start[8];
  size_t length = dlgpu_describe("auto", report, sizeof report);
  assert_int_equal(length, strlen(report));
  assert_says(report, "Discrete");
  assert_says(report, "too old");
  assert_int_equal(dlgpu_describe("auto", NULL, 0), length);
  assert_int_equal(dlgpu_describe("auto", start, sizeof start), length);
  assert_string_equal(start, text_of("%.7s", report));
}
