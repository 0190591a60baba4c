/* Brings about each message of docs/troubleshooting.md, and holds the page against them. */
#include "foreign.h"

#include <signal.h>
#include <unistd.h>

extern const char troubleshooting[];

static const char *messages_file;

static void keep(const char *message) {
  FILE *file = fopen(messages_file, "ab");
  assert_non_null(file);
  fwrite(message, 1, strlen(message) + 1, file);
  assert_success(fclose(file));
}

static void keep_error(dlgpu_status status) {
  assert_int_not_equal(status, DLGPU_OK);
  keep(dlgpu_last_error());
}

static void keep_warning(dlgpu_log_level level, const char *message, void *user) {
  (void)user;
  if (level == DLGPU_LOG_WARN) keep(message);
}

/* ---- Finding a device: each of these only sets the scene ---- */

static void name_a_missing_file(void) {
  setenv("DLGPU_CUDA_LIBRARY", scratch("missing.so"), 1);
}

static void install_nothing(void) {
  unsetenv("DLGPU_CUDA_LIBRARY");
  unsetenv("DLGPU_OPENCL_LIBRARY");
}

static void install_no_nvrtc(void) {
  setenv("DLGPU_NVRTC_LIBRARY", scratch("missing.so"), 1);
}

static void damage_files(void) {
  const char *cut = install(fake_path("cuda"), "cut.so");
  assert_success(truncate(cut, 8192));
  setenv("DLGPU_CUDA_LIBRARY", cut, 1);
  setenv("DLGPU_OPENCL_LIBRARY", fake_path("nvrtc"), 1);
}

static void install_for_another_processor(void) {
  enum { MACHINE_OFFSET = 18, SPARC = 2 };
  FILE *file = fopen(install(fake_path("cuda"), "sparc.so"), "r+b");
  assert_non_null(file);
  assert_success(fseek(file, MACHINE_OFFSET, SEEK_SET));
  fputc(SPARC, file);
  assert_success(fclose(file));
  setenv("DLGPU_CUDA_LIBRARY", scratch("sparc.so"), 1);
}

static void rule_out(void) {
  setenv("DLGPU_DEVICES", "cuda", 1);
  setenv("DLGPU_NVRTC_LIBRARY", "none", 1);
}

static void forbid_and_lie(void) {
  fake_cuda.lie = (fake_lie){.call = "cuDeviceGetAttribute"};
  fake_cuda.lie.what = CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
  fake_opencl.lie = (fake_lie){.call = "clGetDeviceInfo", .what = CL_DEVICE_AVAILABLE};
}

static void age_the_card_and_opencl(void) {
  fake_cuda.devices[0].capability = 35;
  fake_opencl.version = 1010;
}

static void age_the_driver_and_remove_platforms(void) {
  fake_cuda.version = 11000;
  fake_opencl.device_count = 0;
}

static void remove_builtins_and_devices(void) {
  fake_fail(&fake_nvrtc, (fake_fault){.call = "nvrtcCompileProgram", .code = 7, .lasting = true});
  fake_fail(&fake_opencl, (fake_fault){.call = "clGetDeviceIDs", .code = CL_DEVICE_NOT_FOUND});
}

static void ignore_children(void) {
  signal(SIGCHLD, SIG_IGN);
  fake_opencl.platform_name = "Portable Computing Language";
  fake_opencl.devices[0].type = FAKE_CPU;
}

static void install_old_mesa(void) {
  fake_opencl.platform_name = "rusticl";
  fake_opencl.devices[0].name = "llvmpipe";
}

static void install_no_c_compiler(void) {
  setenv("DLGPU_DEVICES", "host", 1);
  setenv("CC", scratch("missing"), 1);
}

static void keep_report(const void *row) {
  void (*const *set_the_scene)(void) = row;
  char report[8192];
  if (*set_the_scene) (*set_the_scene)();
  dlgpu_describe("cpu", report, sizeof report);
  keep(report);
}

/* ---- Using one ---- */

static const char NEW_PTX[] = ".version 9.9\n.target sm_50\n.address_size 64\n"
                              ".visible .entry nothing()\n{\n\tret;\n}\n";

static void ask_after_fork(void) {
  keep_error(dlgpu_stream_synchronize(stream));
}

static void keep_errors_of_use(const void *driver) {
  dlgpu_mem memory;
  dlgpu_program *program;
  if (driver == &fake_opencl) use_opencl();
  dlgpu_set_logger(keep_warning, NULL);
  setenv("DLGPU_CACHE_DIR", fake_path("cuda"), 1);
  open_device();
  in_child_of_started(ask_after_fork);
  keep_error(dlgpu_malloc(context, 2048 * MIB, &memory));
  fake_fail(fake, (fake_fault){.call = ON_CUDA ? "cuMemAlloc_v2" : "clCreateBuffer",
                               .code = ON_CUDA ? 2 : -4,
                               .lasting = true});
  keep_error(dlgpu_malloc(context, MIB, &memory));
  if (ON_CUDA) keep_error(dlgpu_program_load(context, NEW_PTX, sizeof NEW_PTX, &program));
  keep_error(dlgpu_program_build(
      context, &(dlgpu_source){.name = "a.cl", .text = "#include <stdint.h>\n"}, &program));
  keep_error(DLGPU_LAUNCH(stream, fault_kernel, dlgpu_grid(1, 1, 1, 4096, 1, 1)));
  fake_fail(fake, (fake_fault){.call = ON_CUDA ? "cuLaunchKernel" : "clEnqueueNDRangeKernel",
                               .code = ON_CUDA ? 701 : CL_OUT_OF_RESOURCES});
  keep_error(DLGPU_LAUNCH(stream, fault_kernel, dlgpu_cover(1, 1, 1)));
  fake_fail(fake, (fake_fault){.call = ON_CUDA ? "cuStreamSynchronize" : "clFinish",
                               .code = ON_CUDA ? 702 : CL_OUT_OF_RESOURCES});
  assert_ok(DLGPU_LAUNCH(stream, fault_kernel, dlgpu_cover(1, 1, 1)));
  keep_error(dlgpu_stream_synchronize(stream));
}

static void keep_fault(const void *unused) {
  (void)unused;
  open_device();
  assert_ok(DLGPU_LAUNCH(stream, fault_kernel, dlgpu_cover(1, 1, 1)));
  keep_error(dlgpu_stream_synchronize(stream));
}

static void keep_errors_of_cpu_driver(const void *unused) {
  (void)unused;
  dlgpu_program *program;
  use_opencl();
  fake->platform_name = "Portable Computing Language";
  fake->devices[0].type = FAKE_CPU;
  open_device();
  dlgpu_source source = {.name = "a.cl", .text = "#error __asm__(\"bar.sync 0;\")\n"};
  keep_error(dlgpu_program_build(context, &source, &program));
  setenv("PATH", scratch("nothing"), 1);
  keep_error(dlgpu_program_build(context, &source, &program));
}

/* An object file stands for a library that the system will not map. */
static void keep_error_of_host(const void *unused) {
  (void)unused;
  dlgpu_context *host;
  dlgpu_program *program;
  setenv("CC", "cc -c", 1);
  assert_ok(dlgpu_context_create("host", &host));
  keep_error(dlgpu_program_build(
      host, &(dlgpu_source){.name = "a.cl", .text = "kernel void k() {}"}, &program));
  dlgpu_context_destroy(host);
}

/* ---- The page ---- */

static void bring_all_about(void) {
  static const int START_CODES[] = {2, 3, 34, 100, 802, 803, 804, 999};
  static void (*const SCENES[])(void) = {NULL,
                                         name_a_missing_file,
                                         install_nothing,
                                         install_no_nvrtc,
                                         damage_files,
                                         install_for_another_processor,
                                         rule_out,
                                         forbid_and_lie,
                                         age_the_card_and_opencl,
                                         age_the_driver_and_remove_platforms,
                                         remove_builtins_and_devices,
                                         ignore_children,
                                         install_old_mesa,
                                         install_no_c_compiler};
  for (size_t i = 0; i < COUNT(START_CODES); i++) {
    fake_cuda.start_code = START_CODES[i];
    in_child(keep_report, SCENES);
  }
  fake_cuda.start_code = 0;
  for (size_t i = 1; i < COUNT(SCENES); i++)
    in_child(keep_report, &SCENES[i]);
  in_child(keep_errors_of_use, &fake_cuda);
  in_child(keep_errors_of_use, &fake_opencl);
  in_child(keep_fault, NULL);
  in_child(keep_errors_of_cpu_driver, NULL);
  in_child(keep_error_of_host, NULL);
}

/* In the page, "..." stands for any text. */
static bool matches(const char *message, const char *pattern) {
  const char *gap = strstr(pattern, "...");
  size_t length = gap ? (size_t)(gap - pattern) : strlen(pattern);
  const char *found = memmem(message, strlen(message), pattern, length);
  return found && (!gap || matches(found + length, gap + strlen("...")));
}

static bool is_among(const char *messages, const char *pattern) {
  for (; *messages; messages += strlen(messages) + 1)
    if (matches(messages, pattern)) return true;
  print_error("nothing says: %s\n", pattern);
  return false;
}

TEST(each_message_of_the_page_is_one_that_the_library_gives) {
  static char messages[1 << 17];
  use_bare_machine();
  setenv("DLGPU_CUDA_LIBRARY", fake_path("cuda"), 1);
  setenv("DLGPU_OPENCL_LIBRARY", fake_path("opencl"), 1);
  messages_file = scratch("messages");
  bring_all_about();
  FILE *file = fopen(messages_file, "rb");
  assert_non_null(file);
  assert_in_range(fread(messages, 1, sizeof messages, file), 1, sizeof messages - 2);
  fclose(file);

  size_t rows = 0, found = 0;
  for (const char *row = troubleshooting; (row = strstr(row, "\n| `")); rows++) {
    row += strlen("\n| `");
    found += is_among(messages, text_of("%.*s", (int)strcspn(row, "`"), row));
  }
  assert_int_not_equal(rows, 0);
  if (found != rows)
    for (const char *message = messages; *message; message += strlen(message) + 1)
      print_error("%s\n", message);
  assert_int_equal(found, rows);
}
