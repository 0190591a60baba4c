#include "base/places.h"

const dlg_system dlg_windows = {
    .files[DLGPU_LIB_CUDA] = DLG_NAMES("nvcuda.dll"),
    .files[DLGPU_LIB_OPENCL] = DLG_NAMES("OpenCL.dll"),
    .files[DLGPU_LIB_NVRTC] =
        DLG_NAMES("nvrtc64_130_0.dll", "nvrtc64_120_0.dll", "nvrtc64_112_0.dll",
                  "nvrtc64_111_0.dll", "nvrtc64_110_0.dll"),
    .files[DLGPU_LIB_CUBLAS] = DLG_NAMES("cublas64_13.dll", "cublas64_12.dll", "cublas64_11.dll"),
    .files[DLGPU_LIB_CUDNN] = DLG_NAMES("cudnn64_9.dll", "cudnn64_8.dll"),
    .files[DLGPU_LIB_CLBLAST] = DLG_NAMES("clblast.dll"),
    .files[DLGPU_LIB_OPENBLAS] = DLG_NAMES("libopenblas.dll"),
    .prefixes = (const dlg_prefix[]){{"ProgramFiles", "NVIDIA GPU Computing Toolkit/CUDA/v*"}, {0}},
    /* CUDA 13 moved its libraries one folder down: in the toolkit, in conda and in pip. */
    .layouts = DLG_NAMES("bin/x64", "bin", "Library/bin/x64", "Library/bin",
                         "Lib/site-packages/nvidia/*/bin/x86_64", "Lib/site-packages/nvidia/*/bin"),
    .builtins = {"nvrtc-builtins64_", "", ".dll"},
};
