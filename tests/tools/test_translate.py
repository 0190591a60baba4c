"""`dlgpu compile FILE.cu --target opencl`, always with no device."""

import codecs
import os
from pathlib import Path

import pytest
from test_compile import needs_nvrtc

SOURCE = """// café
#include "factor.cuh"
template <class T> __global__ void scale(T *x) { x[threadIdx.x] *= FACTOR; }
__global__ void good(int *x) { *x = FACTOR; }
__global__ void timed(long long *x) { *x = clock64(); }
"""
HEADER = "#define FACTOR (1200 + \\\n  MORE)\n"
KERNEL_FILES = sorted((Path(__file__).parents[1] / "translated/kernels").glob("*.cu"))

SAVED = {
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "latin-1": lambda text: text.encode("latin-1"),
    "no final newline": lambda text: text.rstrip().encode(),
    "utf-16": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
}


@pytest.fixture
def translate(dlgpu):
    def run(*args, source=SOURCE, save=str.encode, **options):
        Path("k.cu").write_bytes(save(source))
        Path("factor.cuh").write_bytes(save(HEADER))
        words = ["compile", "k.cu", "--target", "opencl", "-DMORE=34", *args]
        return dlgpu(*words, DLGPU_DEVICES="none", **options)

    return run


def test_result_has_the_instances_and_names_what_it_lacks(translate):
    done = translate("--instance", "scale<float>", "-o", "k.cl")
    expression, symbol = done.stdout.rstrip("\n").split("\t")
    text = Path("k.cl").read_text()
    assert expression == "scale<float>"
    assert f" {symbol}(" in text
    assert "#include" not in text
    assert '"k.cu"' in text
    assert "k.cu:5:" in done.stderr
    assert "clock64" in done.stderr


@pytest.mark.parametrize("way", SAVED)
def test_file_as_people_save_it_gives_the_same_text(translate, way):
    assert translate("-o", "-", save=SAVED[way]).stdout == translate("-o", "-").stdout


def test_nothing_is_written_if_nothing_translates(translate):
    source = '\n__global__ void k() { asm("brkpt;"); }\n'
    assert "k.cu:2:" in translate("-o", "k.cl", source=source, status=1).stderr
    assert sorted(os.listdir()) == ["factor.cuh", "k.cu"]


@needs_nvrtc
@pytest.mark.parametrize("path", KERNEL_FILES, ids=lambda path: path.name)
def test_our_test_kernels_are_valid_cuda(dlgpu, path):
    ptx = dlgpu("compile", path, "--target", "compute_80", "-o", "-").stdout
    assert ptx.count(".entry ") >= path.read_text().count("\n__global__") > 0


def refusals_in_the_manual():
    page = (Path(__file__).parents[2] / "docs/cuda-cpp.md").read_text()
    table = page.split("## Refused on OpenCL")[1].split("\n#")[0]
    rows = [line.split(" | ") for line in table.splitlines() if line.startswith("| ")][1:]
    assert len(rows) > 20
    return [(example.split("`")[1::2], on_host) for _, example, on_host in rows]


@pytest.mark.parametrize(("code", "on_host"), refusals_in_the_manual())
def test_what_the_manual_lists_is_refused_for_its_kernel_alone(dlgpu, code, on_host):
    *declarations, body = code
    kernels = f"__global__ void k(int *p, int n) {{ {body} }} __global__ void other() {{}}"
    Path("k.cu").write_text("".join(declarations) + kernels)
    for target, is_refused in (("opencl", True), ("host", "Refused" in on_host)):
        told = dlgpu("compile", "k.cu", "--target", target, "-o", "out").stderr
        assert ("is not supported" in told and "cannot run the kernel k" in told) == is_refused
        assert "kernel other" not in told
