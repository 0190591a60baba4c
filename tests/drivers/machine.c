#include "base/places.h"
#include "harness.h"

/* The dynamic linker gives up at an empty file, and so never comes to this machine's own. */
static void hide(dlgpu_library library) {
  for (const char *const *name = dlg_linux.files[library]; *name; name++) {
    if (**name == '/') continue;
    FILE *empty = fopen(scratch(text_of("lib/%s", *name)), "w");
    assert_non_null(empty);
    fclose(empty);
  }
}

void use_bare_machine(void) {
  static const char *const VARIABLES[] = {
      "DLGPU_CUDA_LIBRARY", "DLGPU_OPENCL_LIBRARY", "CUDA_HOME", "CUDA_PATH",
      "CONDA_PREFIX",       "VIRTUAL_ENV",          "HOME"};
  dlg_places_root = scratch("root");
  if (is_restarted()) return;
  for (size_t i = 0; i < COUNT(VARIABLES); i++)
    unsetenv(VARIABLES[i]);
  for (dlgpu_library library = DLGPU_LIB_CUDA; library <= DLGPU_LIB_OPENBLAS; library++)
    hide(library);
  const char *others = getenv("LD_LIBRARY_PATH");
  setenv("LD_LIBRARY_PATH", text_of("%s:%s", scratch("lib"), others ? others : "/lib"), 1);
  restart(NULL);
}
