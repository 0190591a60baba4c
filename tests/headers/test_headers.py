"""Our standard headers, held against nvcc's and beside the toolkit's."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
NVCC = shutil.which("nvcc")
INCLUDED = """stdint.h inttypes.h limits.h float.h math.h stdlib.h stdio.h time.h endian.h errno.h
    math_constants.h type_traits"""
INCLUDES = "".join(f"#include <{name}>\n" for name in INCLUDED.split())
# These are no constants to nvcc, or not of a type that a kernel has.
NOT_COMPARED = re.compile(
    r"__DLGPU|__CUDACC|_Bool|.*_(is|are)_defined|CUDA_VERSION|_POSIX|.*NAN(_F)?$"
)
NOT_ON_THE_HOST = re.compile(r"CUDART_(INF|MIN_DENORM|MAX_NORMAL|NEG_ZERO)")
DESCRIBE = r"""
#define TYPE(T) const char *type_of(T) { return #T; }
TYPE(int) TYPE(unsigned) TYPE(long) TYPE(unsigned long) TYPE(long long) TYPE(unsigned long long)
TYPE(float) TYPE(double)
void show(const char *name, const char *text) {
  for (int i = 0; !i || text[i - 1]; i++) printf("HOLDS((%s)[%d] == %d)\n", name, i, text[i]);
}
template <class T> void show(const char *name, T x) {
  printf("HOLDS(std::is_same<decltype(+%s), %s>::value)\n", name, type_of(x));
  if (std::is_integral<T>::value)
    printf("HOLDS(%s == (%s)%lluULL)\n", name, type_of(x), 0ULL + (long long)x);
  else if (isfinite(x)) printf("HOLDS(%s == %a)\n", name, (double)x);
}
"""
HOLDS = (
    "#define HOLDS(...) static_assert(sizeof(char[(__VA_ARGS__) ? 1 : 2]) == 1, #__VA_ARGS__);\n"
)

needs_nvcc = pytest.mark.skipif(not NVCC, reason="needs nvcc")


def run(*command, **settings):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def compile_text(folder, text, target, **settings):
    (folder / "k.cu").write_text(text)
    command = [os.environ["DLGPU"], "compile", folder / "k.cu", "--target", target]
    return run(*command, "-o", folder / "k.out", **settings)


@pytest.fixture(scope="module")
def without_toolkit(tmp_path_factory):
    """An environment whose NVRTC has no headers beside it."""
    folder = tmp_path_factory.mktemp("alone") / "a/b/lib"
    folder.mkdir(parents=True)
    libraries = Path(NVCC).resolve().parents[1] / "lib64"
    found = sorted(libraries.glob("libnvrtc.so.*"))
    if not found:
        pytest.skip("needs NVRTC beside nvcc")
    for path in [found[0], *libraries.glob("libnvrtc-builtins.so.*")]:
        shutil.copy(path, folder)
    yield os.environ | {"DLGPU_NVRTC_LIBRARY": str(folder / found[0].name)}
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def facts(tmp_path_factory):
    """What nvcc says of each of our macros, as assertions."""
    text = "".join(path.read_text() for path in sorted((ROOT / "src/headers").glob("*.cuh")))
    names = dict.fromkeys(re.findall(r"^#define (\w+) ", text, re.M))
    names = [
        name for name in names if not NOT_COMPARED.match(name) and not NOT_ON_THE_HOST.match(name)
    ]
    calls = "".join(f'show("{name}", {name});\n' for name in names)
    folder = tmp_path_factory.mktemp("facts")
    (folder / "facts.cu").write_text(f"{INCLUDES}{DESCRIBE}int main() {{\n{calls}}}\n")
    run(NVCC, folder / "facts.cu", "-o", folder / "facts")
    lines = run(folder / "facts").stdout.splitlines()
    assert len(lines) > 500
    return lines


def kernel_of(lines):
    return f"{INCLUDES}{HOLDS}__global__ void k() {{\n" + "\n".join(lines) + "\n}\n"


@needs_nvcc
def test_macros_have_nvccs_types_and_values_under_nvrtc(tmp_path, facts, without_toolkit):
    assert not compile_text(tmp_path, kernel_of(facts), "compute_80", env=without_toolkit).stderr


@needs_nvcc
def test_macros_have_nvccs_types_and_values_in_the_translator(tmp_path, facts):
    numbers = [line for line in facts if "(PRI" not in line]
    assert not compile_text(tmp_path, kernel_of(numbers), "opencl").stderr


@needs_nvcc
def test_the_suites_answers_are_nvccs_and_need_no_toolkit(tmp_path, without_toolkit):
    source = ROOT / "tests/suite/standard_headers.cu"
    run(NVCC, "-std=c++17", "--expt-relaxed-constexpr", "-ptx", source, "-o", tmp_path / "k.ptx")
    assert not compile_text(tmp_path, source.read_text(), "compute_80", env=without_toolkit).stderr


@needs_nvcc
@pytest.mark.parametrize("ours_come_first", [True, False])
def test_they_stand_beside_the_toolkits(tmp_path, ours_come_first):
    names = ["cuda_fp16.h", "cooperative_groups.h", "cuda/std/cstdint", "cuda/std/limits"]
    names += ["cuda_pipeline.h", "cuda_awbarrier.h"]
    theirs = "".join(f"#include <{name}>\n" for name in names)
    text = INCLUDES + theirs if ours_come_first else theirs + INCLUDES
    text += 'static_assert(std::is_same<cuda::std::int64_t, long>::value, "");\n'
    text += "__global__ void k(uint64_t *o) { *o = UINT64_MAX - INT_MAX; }\n"
    assert not compile_text(tmp_path, text, "compute_80").stderr


@needs_nvcc
def test_the_toolkits_integers_stay_as_they_are_without_ours(tmp_path):
    text = "#include <cuda/std/cstdint>\n#include <cuda_pipeline.h>\n"
    text += "__global__ void k(uint64_t *o) { atomicAdd(o, 1); }\n"
    assert not compile_text(tmp_path, text, "compute_80").stderr


@needs_nvcc
@pytest.mark.parametrize("target", ["compute_80", "opencl"])
def test_the_toolkits_folder_may_be_named_as_it_is_to_nvcc(tmp_path, target):
    source = tmp_path / "k.cu"
    source.write_text('#include "cuda.h"\n__global__ void k(uint8_t *o) { *o = CUDA_VERSION > 0; }')
    folder = Path(NVCC).resolve().parents[1] / "include"
    run(os.environ["DLGPU"], "compile", source, f"-I{folder}", "--target", target, "-o", "-")
