/* Where each system looks for libraries, on a machine that is laid out in a folder. */
#include "base/os.h"
#include "base/places.h"

#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static dlg_arena arena;

static char *rooted(const char *path) {
  return dlg_arena_format(&arena, "%s/%s", dlg_places_root, path);
}

static void plant(const char *path) {
  char *whole = rooted(path);
  assert_true(dlg_folder_create(dlg_arena_copy(&arena, whole, dlg_path_folder_length(whole))));
  assert_int_equal(dlg_file_replace(whole, "", 0), DLGPU_OK);
}

/* The candidates from the machine's root, each followed by a space. */
static const char *listed(const dlg_system *system, dlgpu_library library, size_t too_new) {
  dlg_paths paths;
  assert_int_equal(dlg_candidates(&arena, system, library, too_new, &paths), DLGPU_OK);
  dlg_text text = {0};
  for (size_t i = 0; i < paths.count; i++) {
    const char *path = paths.items[i];
    assert_true(dlg_starts_with(path, dlg_places_root) || !dlg_path_folder_length(path));
    dlg_text_format(&text, "%s ", path + (*path == '/' ? strlen(dlg_places_root) : 0));
  }
  return dlg_text_finish(&text, &arena);
}

static int make_machine(void **state) {
  static const char *const VARIABLES[] = {"CUDA_HOME",    "CUDA_PATH", "VIRTUAL_ENV",
                                          "CONDA_PREFIX", "HOME",      "ProgramFiles"};
  (void)state;
  for (size_t i = 0; i < DLG_COUNT(VARIABLES); i++)
    unsetenv(VARIABLES[i]);
  dlg_places_root = mkdtemp(dlg_arena_string(&arena, "/tmp/dlgpu-places-XXXXXX"));
  return !dlg_places_root;
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *walk) {
  (void)facts, (void)type, (void)walk;
  return remove(path);
}

static int remove_machine(void **state) {
  (void)state;
  int result = nftw(dlg_places_root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
  dlg_arena_release(&arena);
  return result;
}

static void linux_asks_for_the_soname_and_then_knows_wsl_nixos_and_jetson(void **state) {
  (void)state;
  const char *files = listed(&dlg_linux, DLGPU_LIB_CUDA, 0);
  assert_true(dlg_starts_with(files, "libcuda.so.1 /usr/lib/wsl/lib/libcuda.so.1 "));
  assert_non_null(strstr(files, " /run/opengl-driver/lib/libcuda.so.1 "));
  assert_non_null(strstr(files, "/tegra/libcuda.so.1 "));
  assert_null(strstr(files, "compat"));
  assert_null(strstr(files, "libcuda.so "));
  assert_true(dlg_starts_with(listed(&dlg_linux, DLGPU_LIB_OPENCL, 0), "libOpenCL.so.1 "));
}

static void linux_prefers_what_the_user_chose_to_what_is_installed(void **state) {
  (void)state;
  plant("usr/local/cuda-12.4/lib64/libcudnn.so.9");
  plant("me/.local/lib/python3.12/site-packages/nvidia/cudnn/lib/libcudnn.so.9");
  plant("conda/lib/libcudnn.so.8");
  setenv("HOME", rooted("me"), 1);
  setenv("CONDA_PREFIX", rooted("conda"), 1);
  assert_string_equal(listed(&dlg_linux, DLGPU_LIB_CUDNN, 0),
                      "/conda/lib/libcudnn.so.8 libcudnn.so.9 libcudnn.so.8 "
                      "/usr/local/cuda-12.4/lib64/libcudnn.so.9 "
                      "/me/.local/lib/python3.12/site-packages/nvidia/cudnn/lib/libcudnn.so.9 ");
}

static void versions_that_are_too_new_are_left_out(void **state) {
  (void)state;
  plant("opt/cuda/lib64/libcublas.so.13");
  assert_string_equal(listed(&dlg_linux, DLGPU_LIB_CUBLAS, 1), "libcublas.so.12 libcublas.so.11 ");
  assert_string_equal(listed(&dlg_windows, DLGPU_LIB_CUBLAS, 2), "cublas64_11.dll ");
  assert_string_equal(listed(&dlg_macos, DLGPU_LIB_CUBLAS, 2), "");
}

static void windows_knows_the_layouts_before_and_since_cuda_13(void **state) {
  static const char *const ROWS[][3] = {
      {"CUDA_PATH", "v13.0", "bin/x64/nvrtc64_130_0.dll"},
      {"CUDA_PATH", "v12.4", "bin/nvrtc64_120_0.dll"},
      {"CUDA_HOME", "v11.8", "bin/nvrtc64_112_0.dll"},
      {"CONDA_PREFIX", "new", "Library/bin/x64/nvrtc64_130_0.dll"},
      {"CONDA_PREFIX", "old", "Library/bin/nvrtc64_120_0.dll"},
      {"VIRTUAL_ENV", "pip13", "Lib/site-packages/nvidia/cu13/bin/x86_64/nvrtc64_130_0.dll"},
      {"VIRTUAL_ENV", "pip12", "Lib/site-packages/nvidia/cuda_nvrtc/bin/nvrtc64_120_0.dll"},
      {"ProgramFiles", "all", "NVIDIA GPU Computing Toolkit/CUDA/v13.0/bin/x64/nvrtc64_130_0.dll"},
  };
  (void)state;
  for (size_t i = 0; i < DLG_COUNT(ROWS); i++) {
    const char *file = dlg_arena_format(&arena, "%s/%s", ROWS[i][1], ROWS[i][2]);
    plant(file);
    assert_null(strstr(listed(&dlg_windows, DLGPU_LIB_NVRTC, 0), file));
    setenv(ROWS[i][0], rooted(ROWS[i][1]), 1);
    assert_non_null(strstr(listed(&dlg_windows, DLGPU_LIB_NVRTC, 0), file));
  }
  assert_string_equal(listed(&dlg_windows, DLGPU_LIB_CUDA, 0), "nvcuda.dll ");
  assert_string_equal(listed(&dlg_windows, DLGPU_LIB_OPENCL, 0), "OpenCL.dll ");
}

static void macos_tries_the_framework_though_no_such_file_exists(void **state) {
  (void)state;
  assert_string_equal(listed(&dlg_macos, DLGPU_LIB_OPENCL, 0),
                      "/System/Library/Frameworks/OpenCL.framework/OpenCL ");
  assert_string_equal(listed(&dlg_macos, DLGPU_LIB_CUDA, 0), "");
  assert_string_equal(listed(&dlg_macos, DLGPU_LIB_NVRTC, 0), "");
}

static void the_builtins_carry_the_minor_version(void **state) {
  (void)state;
  assert_string_equal(dlg_builtins_path(&arena, &dlg_linux, "/a/libnvrtc.so.12", 12, 4),
                      "/a/libnvrtc-builtins.so.12.4");
  assert_string_equal(dlg_builtins_path(&arena, &dlg_windows, "C:/a/nvrtc64_120_0.dll", 12, 4),
                      "C:/a/nvrtc-builtins64_124.dll");
}

#define ON_A_MACHINE(test) cmocka_unit_test_setup_teardown(test, make_machine, remove_machine)

int main(void) {
  const struct CMUnitTest tests[] = {
      ON_A_MACHINE(linux_asks_for_the_soname_and_then_knows_wsl_nixos_and_jetson),
      ON_A_MACHINE(linux_prefers_what_the_user_chose_to_what_is_installed),
      ON_A_MACHINE(versions_that_are_too_new_are_left_out),
      ON_A_MACHINE(windows_knows_the_layouts_before_and_since_cuda_13),
      ON_A_MACHINE(macos_tries_the_framework_though_no_such_file_exists),
      ON_A_MACHINE(the_builtins_carry_the_minor_version),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
