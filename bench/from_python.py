#!/usr/bin/env python3
"""Times a launch from Python, beside PyOpenCL on OpenCL and CuPy on CUDA, and the import."""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable

import numpy as np

import dlgpu

OPENCL = """kernel void saxpy(int n, float a, global const float *x, global float *y) {
  int i = get_global_id(0); if (i < n) y[i] += a * x[i]; }"""
CUDA = """extern "C" __global__ void saxpy(int n, float a, const float *x, float *y) {
  int i = threadIdx.x; if (i < n) y[i] += a * x[i]; }"""
N, BURST = 32, 200

# By name: what launches once, and what waits for all launches.
Sides = dict[str, tuple[Callable[[], object], Callable[[], object]]]


def ours(gpu: dlgpu.Context) -> Sides:
    saxpy = gpu.build(CUDA if gpu.device.backend == "cuda" else OPENCL).saxpy
    x, y, other = gpu.zeros(N), gpu.zeros(N), gpu.new_stream()
    return {
        "dlgpu, kernel[blocks, threads](...)": (lambda: saxpy[1, N](N, 2.0, x, y), gpu.synchronize),
        "dlgpu, naming a stream": (lambda: saxpy[1, N, other](N, 2.0, x, y), gpu.synchronize),
    }


def pyopencl(gpu: dlgpu.Context) -> Sides:
    import pyopencl as cl

    queue = cl.CommandQueue(cl.CommandQueue.from_int_ptr(gpu.stream.native).context)
    program = cl.Program(queue.context, OPENCL).build()
    plain, typed = cl.Kernel(program, "saxpy"), cl.Kernel(program, "saxpy")
    typed.set_scalar_arg_dtypes([np.int32, np.float32, None, None])
    flags, zeros = cl.mem_flags.COPY_HOST_PTR, np.zeros(N, "f4")
    x, y = (cl.Buffer(queue.context, flags, hostbuf=zeros) for _ in range(2))
    n, a = np.int32(N), np.float32(2)
    return {
        "PyOpenCL": (lambda: plain(queue, (N,), (N,), n, a, x, y), queue.finish),
        "PyOpenCL, with types declared": (
            lambda: typed(queue, (N,), (N,), N, 2.0, x, y),
            queue.finish,
        ),
    }


def cupy(gpu: dlgpu.Context) -> Sides:
    import cupy as cp

    cp.cuda.Device(gpu.device.ordinal).use()
    raw, saxpy = cp.RawKernel(CUDA, "saxpy"), gpu.build(CUDA).saxpy
    x, y, n, a = cp.zeros(N, "f4"), cp.zeros(N, "f4"), np.int32(N), np.float32(2)
    return {
        "CuPy's RawKernel": (lambda: raw((1,), (N,), (n, a, x, y)), cp.cuda.Device().synchronize),
        "dlgpu, borrowing CuPy's arrays": (lambda: saxpy[1, N](N, 2.0, x, y), gpu.synchronize),
    }


def time_launches(sides: Sides, rounds: int) -> None:
    """The sides take turns, so that they meet the same load."""
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in sides}
    for _ in range(rounds):
        for name, (launch, wait) in sides.items():
            wall, cpu = time.perf_counter(), time.thread_time()
            for _ in range(BURST):
                launch()
            times[name].append((time.perf_counter() - wall, time.thread_time() - cpu))
            wait()
    print(f"{'Median microseconds for a launch':40}{'clock':>8}{'thread':>8}")
    for name, taken in times.items():
        wall, cpu = np.median(taken, axis=0) * 1e6 / BURST
        print(f"{name:40}{wall:8.2f}{cpu:8.2f}")


def time_import(rounds: int) -> None:
    code = "from time import perf_counter as t; start = t(); import dlgpu; print(t() - start)"
    taken = [float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(rounds)]
    print(f"Importing takes {np.median(taken) * 1e3:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("selector", nargs="?", default="auto,host")
    parser.add_argument("--quick", action="store_true", help="only see that it runs")
    args = parser.parse_args()
    gpu = dlgpu.Context(args.selector)
    sides, peer = ours(gpu), {"opencl": pyopencl, "cuda": cupy}.get(gpu.device.backend)
    try:
        sides |= peer(gpu) if peer else {}
    except ImportError as error:
        print(f"There is nothing to compare with: {error}")
    time_launches(sides, 1 if args.quick else 200)
    time_import(1 if args.quick else 15)


if __name__ == "__main__":
    main()
