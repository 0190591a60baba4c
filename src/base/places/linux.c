#include "base/places.h"

const dlg_system dlg_linux = {
    /* The versioned name: the other is often missing, or is the toolkit's stub. */
    .files[DLGPU_LIB_CUDA] = DLG_NAMES(
        "libcuda.so.1", "/usr/lib/wsl/lib/libcuda.so.1", "/run/opengl-driver/lib/libcuda.so.1",
        "/usr/lib/aarch64-linux-gnu/tegra/libcuda.so.1",
        "/usr/lib/aarch64-linux-gnu/nvidia/libcuda.so.1", "/usr/local/nvidia/lib64/libcuda.so.1",
        /* For when a stub hides the driver. */
        "/usr/lib/x86_64-linux-gnu/libcuda.so.1", "/usr/lib/aarch64-linux-gnu/libcuda.so.1",
        "/usr/lib64/libcuda.so.1", "/usr/lib/libcuda.so.1"),
    .files[DLGPU_LIB_OPENCL] =
        DLG_NAMES("libOpenCL.so.1", "libOpenCL.so", "/run/opengl-driver/lib/libOpenCL.so.1",
                  "/usr/local/nvidia/lib64/libOpenCL.so.1"),
    .files[DLGPU_LIB_NVRTC] = DLG_NAMES("libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2",
                                        "libnvrtc.so.11.1", "libnvrtc.so.11.0"),
    .files[DLGPU_LIB_CUBLAS] = DLG_NAMES("libcublas.so.13", "libcublas.so.12", "libcublas.so.11"),
    .files[DLGPU_LIB_CUDNN] = DLG_NAMES("libcudnn.so.9", "libcudnn.so.8"),
    .files[DLGPU_LIB_CLBLAST] = DLG_NAMES("libclblast.so.1"),
    .files[DLGPU_LIB_OPENBLAS] = DLG_NAMES("libopenblas.so.0"),
    .prefixes = (const dlg_prefix[]){{NULL, "usr/local/cuda*"},
                                     {NULL, "opt/cuda"},
                                     {NULL, "usr/local"},
                                     {"HOME", ".local"},
                                     {0}},
    .layouts = DLG_NAMES("lib64", "lib", "targets/*/lib", "lib/python3*/*-packages/nvidia/*/lib"),
    .builtins = {"libnvrtc-builtins.so.", ".", ""},
};
