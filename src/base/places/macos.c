#include "base/places.h"

/* No name is bare, since dlopen would look for it in the working directory. CUDA for macOS ended
 * before version 11. */
const dlg_system dlg_macos = {
    .files[DLGPU_LIB_OPENCL] = DLG_NAMES("/System/Library/Frameworks/OpenCL.framework/OpenCL"),
    .files[DLGPU_LIB_CLBLAST] =
        DLG_NAMES("/opt/homebrew/lib/libclblast.1.dylib", "/usr/local/lib/libclblast.1.dylib"),
    .files[DLGPU_LIB_OPENBLAS] = DLG_NAMES("/opt/homebrew/opt/openblas/lib/libopenblas.0.dylib",
                                           "/usr/local/opt/openblas/lib/libopenblas.0.dylib"),
    .builtins = {"libnvrtc-builtins.", ".", ".dylib"},
};
