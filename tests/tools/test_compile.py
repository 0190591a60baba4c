"""`dlgpu compile`, always with no device."""

import ctypes.util
import os
import shutil
import subprocess
from pathlib import Path

import pytest

KERNEL = "kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }\n"
TEMPLATE = "template <class T> __global__ void scale(T *x) { *x *= 2; }\n"

HAS_NVRTC = ctypes.util.find_library("nvrtc") or any(Path("/usr/local/cuda").glob("lib*/libnvrtc*"))
needs_nvrtc = pytest.mark.skipif(
    not HAS_NVRTC or os.environ.get("CUDA_BACK_END") == "false", reason="there is no NVRTC"
)


@pytest.fixture
def dlgpu_compile(dlgpu):
    Path("twice.cl").write_text(KERNEL)
    return lambda *args, **options: dlgpu("compile", *args, DLGPU_DEVICES="none", **options)


@pytest.mark.parametrize(
    ("args", "named"),
    [
        ("", "name the file"),
        ("twice.cl -o out", "give --target"),
        ("twice.cl --target sm_90", "give -o"),
        ("twice.cl --target bundle", "give -o"),
        ("twice.cl --target opencl -x fortran", "cu or cl"),
        ("twice.cl --target opnecl --emit-source", "opnecl"),
        ("twice.cl --target sm_80 -arch=sm_90 -o out", "disagrees"),
        ("twice.cl --target sm_80 --gpu-architecture sm_90 -o out", "disagrees"),
        ("twice.cl --target sm_90 -arch sm_90a -o out", "disagrees"),
        ("twice.cl --target sm_90 -arch compute_90 -o out", "disagrees"),
        ("twice.cl --target compute_80 -arch=compute_90", "disagrees"),
        ("twice.cl -arch sm_80 -arch sm_90 -o out", "second architecture"),
        ("twice.cl -arch native -o out", "native"),
        ("twice.cl -o out.h --depfile d --depfile-for scons", "make or ninja"),
        ("twice.cl -o out.h --depfile-for make", "needs --depfile"),
        ("twice.cl -o out --target", "--target needs a value"),
        ("twice.cl --target opencl -o out -D", "-D needs a value"),
        ("twice.cl other.cl --target opencl -o out", "second input"),
        ("twice.cl --target opencl --target sm_90 -o out", "second target"),
        ("twice.cl --target metal -o out", "metal"),
    ],
)
def test_bad_usage_is_named(dlgpu_compile, args, named):
    assert named in dlgpu_compile(*args.split(), status=2).stderr
    assert os.listdir() == ["twice.cl"]


@pytest.mark.parametrize(
    "options",
    [
        ["-DFACTOR=7", "-DGONE", "-UGONE", "-Imy headers"],
        ["-D", "FACTOR=7", "-D", "GONE", "-U", "GONE", "-I", "my headers"],
    ],
)
def test_macros_and_headers_are_written_in(dlgpu_compile, options):
    Path("my headers").mkdir()
    Path("my headers/step.h").write_text("#ifndef GONE\n#define STEP (FACTOR)\n#endif\n")
    Path("a b.CL").write_text('#include "step.h"\nkernel void k(global int *x) { *x = STEP; }')
    dlgpu_compile("a b.CL", "--target=opencl", *options, "-o", "out put")
    shutil.rmtree("my headers")
    assert "*x = (7);" in subprocess.check_output(["cpp", "-P", "out put"], text=True)


def test_what_depends_on_the_device_is_left_to_it(dlgpu_compile):
    Path("k.cl").write_text("#ifndef cl_khr_fp64\n#error needs doubles\n#endif\n" + KERNEL)
    assert "#ifndef cl_khr_fp64" in dlgpu_compile("k.cl", "--target", "opencl", "-o", "-").stdout


def test_emit_source_shows_the_translation(dlgpu_compile):
    shown = dlgpu_compile("twice.cl", "--emit-source").stdout
    assert "__global__" in shown and "twice" in shown
    dlgpu_compile("twice.cl", "--target", "sm_90", "--emit-source", "-o", "twice.cu")
    assert Path("twice.cu").read_text() == shown


@needs_nvrtc
def test_ptx_and_cubin(dlgpu_compile):
    ptx = dlgpu_compile("twice.cl", "--target", "compute_75", "-o", "-").stdout
    assert ".target sm_75" in ptx and "twice" in ptx and "\0" not in ptx
    dlgpu_compile("twice.cl", "--target", "sm_80", "-o", "twice.cubin")
    assert Path("twice.cubin").read_bytes().startswith(b"\x7fELF")


@needs_nvrtc
@pytest.mark.parametrize(
    "args",
    ["-arch sm_90", "-arch=sm_90", "--gpu-architecture sm_90", "--target sm_90 -arch sm_90"],
)
def test_an_architecture_is_a_target(dlgpu_compile, args):
    dlgpu_compile("twice.cl", "--target", "sm_90", "-o", "wanted")
    dlgpu_compile("twice.cl", *args.split(), "-ogot")
    assert Path("got").read_bytes() == Path("wanted").read_bytes()


@needs_nvrtc
@pytest.mark.parametrize("args", ["", "--target bundle", "--target bundle:sm_90"])
def test_an_architecture_goes_into_a_bundle(dlgpu_compile, args):
    dlgpu_compile("twice.cl", "--target", "bundle:sm_90", "-o", "wanted.h", "--name", "k")
    dlgpu_compile("twice.cl", *args.split(), "-arch", "sm_90", "-o", "got.h", "--name", "k")
    assert Path("got.h").read_text() == Path("wanted.h").read_text()


@pytest.mark.parametrize("target", ["opencl", pytest.param("compute_75", marks=needs_nvrtc)])
def test_options_for_the_host_change_nothing(dlgpu_compile, target):
    Path("k.cu").write_text("__global__ void k(int *x) { *x = 1; }\n")
    plain = dlgpu_compile("k.cu", "--target", target).stdout
    done = dlgpu_compile("-c", "-O3", "-g", "-Wall", "-Wextra", "-fPIC", "k.cu", "--target", target)
    assert "k" in plain and (done.stdout, done.stderr) == (plain, "")


@needs_nvrtc
def test_nvccs_options_of_two_words(dlgpu_compile):
    Path("k.cu").write_text('static_assert(__cplusplus == 201402L, "");\n' + TEMPLATE)
    dlgpu_compile("k.cu", "-arch", "compute_75", status=1)
    dlgpu_compile("k.cu", "-arch", "compute_75", "-std", "c++14", "-maxrregcount", "32")


@needs_nvrtc
@pytest.mark.parametrize(
    "find",
    [
        "__device__ int find(int a) { return std::max(a, {}) + 77; }",
        "template <class A, class B> __device__ A max(A a, B b) { return a > b ? a : b; }\n"
        "__device__ int find(short a) { using namespace std; return max(a, short(77)); }",
    ],
)
def test_std_max_takes_what_the_standard_one_does(dlgpu_compile, find):
    kernel = "__global__ void k(int *x) { *x = find(-3); }"
    Path("k.cu").write_text(f"#include <algorithm>\n{find}\n{kernel}\n")
    assert ", 77;" in dlgpu_compile("k.cu", "--target", "compute_75").stdout


def test_an_option_that_reaches_no_compiler_is_named(dlgpu_compile):
    done = dlgpu_compile("twice.cl", "--target", "opencl", "-DN=1", "--depfil=d")
    assert done.stderr.count("warning") == 1 and "--depfil=d" in done.stderr


def test_standard_input(dlgpu_compile):
    Path("factor.h").write_text("#define FACTOR 1234\n")
    source = '#include "factor.h"\n__global__ void k(int *x) { *x = FACTOR; }\n'
    dlgpu_compile("-", "--target", "opencl", "-o", "k.cl", "--depfile", "k.d", given=source)
    assert "1234" in Path("k.cl").read_text() and "__global__" not in Path("k.cl").read_text()
    assert Path("k.d").read_text() == "k.cl: factor.h\n"
    as_opencl = dlgpu_compile("-", "-x", "cl", "--target", "opencl", given=source)
    assert "__global__" in as_opencl.stdout


@pytest.mark.parametrize(
    ("given", "named"), [(KERNEL + "#error no\n", "stdin:2"), (KERNEL + "\0more", "zero byte")]
)
def test_a_mistake_in_standard_input(dlgpu_compile, given, named):
    assert named in dlgpu_compile("-", "--target", "opencl", given=given, status=1).stderr


@needs_nvrtc
def test_instances_print_their_symbols(dlgpu_compile):
    Path("scale.cu").write_text(TEMPLATE)
    args = ["scale.cu", "--target", "compute_75", "--instance", "scale<float>"]
    done = dlgpu_compile(*args, "--instance=scale<int>", "-o", "scale.ptx")
    assert done.stdout == "scale<float>\t_Z5scaleIfEvPT_\nscale<int>\t_Z5scaleIiEvPT_\n"
    assert ".entry _Z5scaleIiEvPT_" in Path("scale.ptx").read_text()
    piped = dlgpu_compile(*args, "-o", "-")
    assert "scale<float>\t" in piped.stderr and "scale<float>\t" not in piped.stdout


@needs_nvrtc
def test_other_options_reach_the_compiler(dlgpu_compile):
    args = ["twice.cl", "--target", "compute_75", "-o", "-"]
    assert ".loc\t" not in dlgpu_compile(*args).stdout
    assert ".loc\t" in dlgpu_compile(*args, "--generate-line-info").stdout


@needs_nvrtc
def test_an_error_points_at_the_users_line(dlgpu_compile):
    Path("bad.cl").write_text("kernel void k(global int *x) {\n\n  *x = nowhere;\n}\n")
    errors = dlgpu_compile("bad.cl", "--target", "compute_75", "-o", "out", status=1).stderr
    assert "nowhere" in errors and ("bad.cl(3)" in errors or "bad.cl:3" in errors)


@pytest.mark.parametrize(
    ("source", "named"), [("bad.cl", "not today"), ("lost.cl", "lost.h"), ("gone.cl", "gone.cl")]
)
def test_a_failure_leaves_the_output_alone(dlgpu_compile, source, named):
    Path("bad.cl").write_text(KERNEL + "#error not today\n")
    Path("lost.cl").write_text('#include "lost.h"\n' + KERNEL)
    Path("out").write_text("yesterday's")
    assert named in dlgpu_compile(source, "--target", "opencl", "-o", "out", status=1).stderr
    assert Path("out").read_text() == "yesterday's"


@pytest.mark.parametrize("output", ["twice.cl", "./twice.cl", "symbolic", "hard"])
def test_the_output_may_not_be_the_input(dlgpu_compile, output):
    os.symlink("twice.cl", "symbolic")
    os.link("twice.cl", "hard")
    done = dlgpu_compile("twice.cl", "--target", "opencl", "-o", output, status=2)
    assert "is the input" in done.stderr
    assert Path("twice.cl").read_text() == KERNEL


def test_an_output_that_cannot_be_written_is_named(dlgpu_compile):
    done = dlgpu_compile("twice.cl", "--target", "opencl", "-o", "gone/out", status=1)
    assert "gone/out: No such file" in done.stderr


def test_links_and_pipes_are_written_through(dlgpu_compile):
    Path("real").write_text("old")
    os.symlink("real", "link")
    dlgpu_compile("twice.cl", "--target", "opencl", "-o", "link")
    assert Path("link").is_symlink() and "twice" in Path("real").read_text()

    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        dlgpu_compile("twice.cl", "--target", "opencl", "-o", "pipe")
        assert pipe.read() == Path("real").read_text()
    assert sorted(os.listdir()) == ["link", "pipe", "real", "twice.cl"]
