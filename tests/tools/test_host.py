"""The host back end, as a user meets it: choosing it, its compiler, and code made ahead of time."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

NO_DRIVERS = {"DLGPU_CUDA_LIBRARY": "none", "DLGPU_OPENCL_LIBRARY": "none"}
NO_COMPILER = {"CC": "absent-cc", "DLGPU_CACHE_SIZE": "0"}
KERNELS = """
__device__ int base = 40;
template <class T> __global__ void fold(T *out) {
  T x = threadIdx.x;
  for (int step = 16; step; step /= 2) x += __shfl_xor_sync(~0u, x, step);
  out[threadIdx.x] = x + base + EXTRA;
}
__global__ void refused(int *out) { *out = __isShared(out); }
"""
MAIN = r"""
#include "k.cu.h"
#include <dlgpu.h>
#include <stdio.h>
extern const dlgpu_host_code k_host;
int main(void) {
  dlgpu_context *c; dlgpu_program *p; dlgpu_kernel *k; dlgpu_array out; int64_t sum;
  if (dlgpu_context_create("host", &c) ||
      dlgpu_program_load_with(c, k_cu, k_cu_size, &k_host, &p) ||
      !dlgpu_kernel_create(p, "refused", &k) || puts(dlgpu_last_error()) < 0 ||
      dlgpu_kernel_create(p, "fold<int>", &k) ||
      dlgpu_array_create(dlgpu_context_stream(c), DLGPU_I32, LENGTH, &out) ||
      DLGPU_LAUNCH(dlgpu_context_stream(c), k, dlgpu_grid(1, 1, 1, 32, 1, 1), out.mem) ||
      dlgpu_array_sum(dlgpu_context_stream(c), out, &sum))
    return puts(dlgpu_last_error()), 1;
  printf("%d\n", (int)sum);
}
"""


@pytest.fixture(autouse=True)
def has_host(dlgpu):
    if dlgpu("info", "host", status=None).returncode:
        pytest.skip("the host back end is not built")


@pytest.mark.parametrize(
    ("devices", "selector", "is_found"),
    [
        ("", "auto", False),
        ("", "cpu", False),
        ("", "host", True),
        ("", "gpu,host", True),
        ("host", "auto", True),
        ("host", "cpu", True),
        ("host", "gpu", False),
        ("host:as-gpu", "gpu", True),
        ("none", "host", False),
    ],
)
def test_it_is_seen_only_where_it_is_named(dlgpu, devices, selector, is_found):
    done = dlgpu("info", selector, status=None, DLGPU_DEVICES=devices, **NO_DRIVERS)
    assert ("through host" in done.stdout) == is_found == (done.returncode == 0)


@pytest.mark.parametrize(
    ("env", "remedy"),
    [
        (NO_COMPILER, '"absent-cc" was not found. Install GCC or Clang, or name one in CC'),
        ({"CC": "false", "DLGPU_CACHE_SIZE": "0"}, "false could not compile, and did not say why"),
        ({"TMPDIR": "/absent"}, "Set TMPDIR"),
    ],
)
def test_what_it_lacks_is_named(run, env, remedy):
    assert remedy in run("examples/saxpy", "host", status=1, **env).stderr


def test_the_compiler_gets_no_shell_and_leaves_no_files(run, tmp_path):
    folder = tmp_path / "a $(touch made); b"
    folder.mkdir()
    done = run("examples/saxpy", "host", TMPDIR=str(folder), DLGPU_CACHE_SIZE="0")
    assert done.stdout.endswith("12 24 36\n")
    assert [path.name for path in tmp_path.rglob("*")] == [folder.name]


@pytest.mark.skipif(not shutil.which("gdb"), reason="there is no gdb")
@pytest.mark.parametrize("check", ["0", "1"])
def test_gdb_stops_at_the_users_line(run, build, check):
    if b"__asan_init" in (build / "examples/saxpy").read_bytes():
        pytest.skip("the leak checker does not work under a debugger")
    commands = ["set breakpoint pending on", "break saxpy.cl:3", "run host", "backtrace"]
    args = [word for command in commands for word in ("-ex", command)]
    done = run(shutil.which("gdb"), "-batch", *args, build / "examples/saxpy", DLGPU_CHECK=check)
    if "ptrace" in done.stderr:
        pytest.skip("this machine lets no debugger in")
    assert re.search(r"^#\d .* at \S*saxpy\.cl:3$", done.stdout, re.M)


@pytest.fixture
def ahead(dlgpu, build, project):
    """Builds a program with its kernels compiled in."""
    library = build / "src/libdlgpu.so"
    if not library.exists() or re.search(b"__[at]san_init", library.read_bytes()):
        pytest.skip("this needs the shared library, without a sanitizer")

    def build_program(cc="cc", host_extra=1, length=32):
        Path("k.cu").write_text(KERNELS)
        Path("main.c").write_text(MAIN)
        common = ["compile", "k.cu", "--instance", "fold<int>"]
        dlgpu(*common, "-DEXTRA=1", "-o", "k.cu.h", DLGPU_NVRTC_LIBRARY="none")
        dlgpu(*common, f"-DEXTRA={host_extra}", "--target", "host", "-o", "k_host.c")
        told = subprocess.run([cc, "-E", "k_host.c"], capture_output=True, text=True).stderr
        flags = re.search(r'Compile this with: (.*?)"', told)[1].split()
        subprocess.run([cc, *flags, "-c", "k_host.c"], check=True)
        link = ["k_host.o", library, "-lm", f"-Wl,-rpath,{library.parent}", "-o", "program"]
        subprocess.run(
            [cc, "main.c", f"-DLENGTH={length}", f"-I{project}/include", *link], check=True
        )
        return Path("program").resolve()

    return build_program


@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_code_made_ahead_needs_no_compiler(run, ahead, cc):
    if not shutil.which(cc):
        pytest.skip(f"there is no {cc}")
    refusal, total = run(ahead(cc), **NO_COMPILER, **NO_DRIVERS).stdout.splitlines()
    assert "k.cu:8: the built-in '__isShared'" in refusal
    assert int(total) == 32 * (sum(range(32)) + 41)


def test_code_made_with_other_options_is_refused(run, ahead):
    assert "the same for both" in run(ahead(host_extra=2), status=1).stdout


def test_code_made_ahead_is_still_checked(run, ahead):
    done = run(ahead(length=31), status=1, DLGPU_CHECK="1")
    assert "k.cu:6: out-of-bounds write in the kernel fold" in done.stdout
