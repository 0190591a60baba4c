"""Tests of the installed package. tests/python/run builds and installs it first."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import dlgpu

KERNELS = """
struct range { float low, high; double unused[4]; };
__constant__ int bonus[2];
__global__ void saxpy(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}
__global__ void values(long long *out, signed char a, size_t b, float c, bool d, int *e) {
  out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = !e, out[5] = bonus[1];
}
__global__ void clamp_to(range r, float *x) { *x = fminf(fmaxf(*x, r.low), r.high); }
__global__ void reverse(int *x) {
  extern __shared__ int copy[];
  int id = threadIdx.y * blockDim.x + threadIdx.x;
  copy[id] = x[id];
  __syncthreads();
  x[id] = copy[blockDim.x * blockDim.y - 1 - id];
}
"""


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["DLGPU_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def project():
    return Path(__file__).resolve().parents[2]


def open_or_skip(selector):
    if not dlgpu.available(selector):
        pytest.skip(f"there is no device for {selector}")
    return dlgpu.Context(selector)


@pytest.fixture(scope="session", params=["host", "opencl", "cuda"])
def gpu(request):
    return open_or_skip(request.param)


@pytest.fixture(scope="session")
def program(gpu):
    return gpu.build(KERNELS)


@pytest.fixture(scope="session")
def host():
    return open_or_skip("host")


@pytest.fixture(scope="session")
def cuda():
    return open_or_skip("cuda")


@pytest.fixture(scope="session")
def saxpy_on():
    return lambda context: context.build(KERNELS).saxpy


@pytest.fixture
def python(tmp_path):
    """Runs a new interpreter with variables added, and gives its output."""

    def run(*args, **env):
        done = subprocess.run(
            [sys.executable, *args],
            cwd=tmp_path,
            env=os.environ | env,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run
