/* Where DLLs are taken from, and where never. This program's code page is not UTF-8. */
#include "base/windows/win32.h"
#include "harness.h"

#define FOLDER "Müller 日本語"

static const dlgpu_backend_info *cuda(void) {
  return dlgpu_backend_get(DLGPU_BACKEND_CUDA);
}

static void search_freely(void) {
  static const char *const VARIABLES[] = {"DLGPU_CUDA_LIBRARY", "DLGPU_NVRTC_LIBRARY",
                                          "CUDA_HOME",          "CUDA_PATH",
                                          "CONDA_PREFIX",       "VIRTUAL_ENV"};
  for (size_t i = 0; i < COUNT(VARIABLES); i++)
    unsetenv(VARIABLES[i]);
}

TEST(the_working_directory_is_never_searched) {
  search_freely();
  const char *planted[] = {install(fake_path("cuda"), "here/nvcuda.dll"),
                           install(fake_path("cuda"), "here/bin/nvcuda.dll"),
                           install(fake_path("nvrtc"), "here/nvrtc64_130_0.dll"),
                           install(fake_path("nvrtc"), "here/bin/nvrtc64_130_0.dll"),
                           install(fake_path("opencl"), "here/clblast.dll")};
  assert_int_equal(chdir(scratch("here")), 0);
  setenv("PATH", ";.;bin;\"bin\";;C:;C:bin;\"", true);
  setenv("CUDA_PATH", ".", true);
  dlgpu_function function;
  assert_false(dlgpu_available("cuda"));
  assert_error_says("nvcuda.dll");
  assert_status(dlgpu_native_symbol(DLGPU_LIB_NVRTC, "nvrtcVersion", &function),
                DLGPU_ERR_UNAVAILABLE, "not found");
  assert_error_says("nvrtc64_130_0.dll");
  assert_status(dlgpu_native_symbol(DLGPU_LIB_CLBLAST, "clFinish", &function),
                DLGPU_ERR_UNAVAILABLE, "clblast.dll");
  for (size_t i = 0; i < COUNT(planted); i++)
    assert_false(is_loaded(planted[i]));
  /* The system's usual search would have taken it. */
  assert_non_null(LoadLibraryW(L"nvcuda.dll"));
}

TEST(what_a_dll_needs_comes_from_beside_it_and_not_from_the_working_directory) {
  const char *needed = built("../../src/libdlgpu-0.dll");
  const char *needy = install(built("../windows/libneedy.dll"), "own/needy.dll");
  install(needed, "here/libdlgpu-0.dll");
  assert_int_equal(chdir(scratch("here")), 0);
  assert_null(dlg_library_open(needy));
  assert_says(dlg_cause(), "a DLL that it needs");
  install(needed, "own/libdlgpu-0.dll");
  assert_non_null(dlg_library_open(needy));
}

TEST(the_driver_is_found_on_the_path_past_a_damaged_one) {
  search_freely();
  assert_ok(dlg_file_replace(scratch("first/nvcuda.dll"), "MZ", 2));
  install(fake_path("cuda"), FOLDER ";/nvcuda.dll");
  setenv("PATH", text_of("%s;\"%s\"", scratch("first"), scratch(FOLDER ";")), true);
  assert_true(dlgpu_available("cuda"));
  assert_says(cuda()->library_path, FOLDER ";\\nvcuda.dll");
}

TEST(libraries_are_found_beside_the_program) {
  if (!is_restarted()) {
    search_freely();
    install(fake_path("cuda"), FOLDER "/nvcuda.dll");
    install(fake_path("nvrtc"), FOLDER "/nvrtc64_120_0.dll");
    install(fake_path("common"), FOLDER "/libfake-common.dll");
    restart(install(built("../windows/drivers.exe"), FOLDER "/drivers.exe"));
  }
  assert_true(dlgpu_available("cuda:compiler"));
  assert_says(cuda()->library_path, FOLDER "\\nvcuda.dll");
  assert_says(cuda()->compiler_path, FOLDER "\\nvrtc64_120_0.dll");
}

static void check_layout(const void *row) {
  const char *const *given = row, *variable = given[0], *folder = given[1];
  const char *nvrtc = text_of("%s/%s/%s/nvrtc64_120_0.dll", FOLDER, variable, folder);
  install(fake_path("nvrtc"), nvrtc);
  const char *builtins = install(
      fake_path("opencl"), text_of("%s/%s/%s/nvrtc-builtins64_124.dll", FOLDER, variable, folder));
  search_freely();
  setenv("DLGPU_CUDA_LIBRARY", fake_path("cuda"), true);
  setenv(variable, scratch(text_of("%s/%s", FOLDER, variable)), true);
  assert_true(dlgpu_available("cuda:compiler"));
  assert_says(cuda()->compiler_path, nvrtc);
  assert_true(is_loaded(builtins));
}

TEST(nvrtc_and_its_builtins_are_found_in_toolkit_conda_and_pip_layouts) {
  static const char *const ROWS[][2] = {
      {"CUDA_PATH", "bin/x64"},
      {"CUDA_HOME", "bin"},
      {"CONDA_PREFIX", "Library/bin/x64"},
      {"VIRTUAL_ENV", "Lib/site-packages/nvidia/cuda_nvrtc/bin"},
      {"ProgramFiles", "NVIDIA GPU Computing Toolkit/CUDA/v12.4/bin"},
  };
  for (size_t i = 0; i < COUNT(ROWS); i++)
    in_child(check_layout, ROWS[i]);
}

static void *dll;
#define IN_DLL(name) ((__typeof__(&(name)))dlg_library_symbol(dll, #name))

static void *fail_and_close(void *unused) {
  assert_int_equal(IN_DLL(dlgpu_configure)("absent", ""), DLGPU_ERR_INVALID);
  assert_says(IN_DLL(dlgpu_last_error)(), "absent");
  dlg_library_close(dll);
  return unused;
}

TEST(a_thread_may_end_after_the_dll_was_closed) {
  assert_non_null(dll = dlg_library_open(built("../../src/libdlgpu-0.dll")));
  dlg_thread thread;
  assert_ok(dlg_thread_start(&thread, fail_and_close, NULL));
  dlg_thread_join(thread);
}
