#!/usr/bin/env python3
"""Usage: lay_out_headers.py FOLDER DEPFILE HEADERS CUDA.CUH

Fills FOLDER with the headers that `dlgpu cc` gives a program: those in HEADERS, and the many other
names under which the CUDA Toolkit offers the same things.
"""

import re
import shutil
import sys
from pathlib import Path

# What is included, and the names of the headers that include it.
OTHER_NAMES = {
    "cuda_runtime.h": """cuda.h builtin_types.h channel_descriptor.h cuda_device_runtime_api.h
        cuda_profiler_api.h cuda_surface_types.h cuda_texture_types.h device_atomic_functions.h
        device_functions.h device_launch_parameters.h device_types.h driver_functions.h
        driver_types.h host_defines.h math_functions.h surface_functions.h surface_types.h
        texture_fetch_functions.h texture_types.h vector_functions.h""",
    "dlgpu_cc/device_libraries.h": """cooperative_groups.h cooperative_groups/reduce.h
        cooperative_groups/scan.h mma.h curand.h curand_kernel.h""",
    # Programs count on CUB to include these.
    """algorithm chrono iostream cuda_bf16.h cuda/std/utility
        dlgpu_cc/device_libraries.h""": "cub/cub.cuh",
    "cub/cub.cuh": """cub/block/block_adjacent_difference.cuh cub/block/block_discontinuity.cuh
        cub/block/block_exchange.cuh cub/block/block_load.cuh cub/block/block_radix_sort.cuh
        cub/block/block_reduce.cuh cub/block/block_scan.cuh cub/block/block_store.cuh
        cub/warp/warp_reduce.cuh cub/warp/warp_scan.cuh""",
    "cuda/std/utility": """cuda/std/array cuda/std/cstdint cuda/std/limits cuda/std/tuple
        cuda/std/type_traits""",
    "dlgpu_cc/standard.h": "cuda/std/utility",
    "nvToolsExt.h": "nvtx3/nvToolsExt.h",
}
# A header of the real toolkit must not be found in their place.
LACKING = {
    "cuBLASLt": "cublasLt.h",
    "cuDNN": "cudnn.h",
    "cuFFT": "cufft.h",
    "cuSOLVER": "cusolverDn.h",
    "cuSPARSE": "cusparse.h cusparse_v2.h",
    "NCCL": "nccl.h",
    "NVRTC": "nvrtc.h",
    "Thrust": """thrust/copy.h thrust/device_ptr.h thrust/device_vector.h thrust/execution_policy.h
        thrust/functional.h thrust/host_vector.h thrust/reduce.h thrust/scan.h thrust/sort.h
        thrust/transform.h thrust/transform_reduce.h""",
}


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def constants_in(device_headers: Path) -> str:
    """Kernels have the same ones."""
    section = device_headers.read_text().split(" math_constants.h\n")[1]
    return re.split("^//:", section, flags=re.M)[0]


def main() -> None:
    folder, depfile, headers, device_headers = map(Path, sys.argv[1:])
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(headers, folder)
    for included, names in OTHER_NAMES.items():
        for name in names.split():
            write(folder / name, "".join(f"#include <{header}>\n" for header in included.split()))
    for library, listed in LACKING.items():
        for name in listed.split():
            write(folder / name, f'#error "dlgpu cc does not have {library}"\n')
    write(folder / "math_constants.h", "#include <cuda_runtime.h>\n" + constants_in(device_headers))
    folder.touch()
    sources = (str(path).replace(" ", "\\ ") for path in headers.rglob("*"))
    depfile.write_text(f"{folder}: {' '.join(sources)}\n")


if __name__ == "__main__":
    main()
