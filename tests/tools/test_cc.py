"""`dlgpu cc`, and the programs that it builds."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from test_compile import needs_nvrtc

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "tests/cc"
INSTRUMENTS = os.environ.get("INSTRUMENTS", "").split()
COMPILER = ["-ccbin", os.environ.get("HOST_COMPILER", "c++")]
LINKING = [*COMPILER, *(f"-Xcompiler={flag}".replace(",", "\\,") for flag in INSTRUMENTS)]
ON_HOST = {"DLGPU_DEVICES": "host"}
TWO_DEVICES = {"POCL_DEVICES": "pthread pthread"}
KERNEL = "__global__ void k(int *x) { *x = 5; }\n"
MAIN = """#include <stdio.h>
int main() {
  int *x;
  cudaMallocManaged(&x, sizeof *x);
  k<<<1, 1>>>(x);
  cudaError_t launched = cudaGetLastError(), waited = cudaDeviceSynchronize();
  printf("%d %s %s\\n", *x, cudaGetErrorName(launched), cudaGetErrorName(waited));
}
"""
FIVE = "5 cudaSuccess cudaSuccess\n"

needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")
once = pytest.mark.skipif(
    any("sanitize" in flag for flag in INSTRUMENTS), reason="the usual build shows as much"
)


@pytest.fixture
def cc(dlgpu):
    return lambda *args, **options: dlgpu("cc", *COMPILER, *args, **options)


@pytest.fixture
def program(cc, run):
    """Builds a text, and gives what the command said and a way to run the result."""

    def make(text, *options, name="app.cu", **env):
        Path(name).write_bytes(text.encode())
        said = cc("-c", name, "-o", "app.o", *options, **env).stderr
        cc("app.o", "-o", "app", *LINKING)
        return said, lambda **more: run(Path("app").resolve(), **{**ON_HOST, **more})

    return make


# ---- The samples ----


@pytest.fixture(scope="module", params=["language", "runtime", "blas"])
def sample(request, build, tmp_path_factory):
    made = tmp_path_factory.mktemp("sample") / request.param
    line = ["cc", SAMPLES / f"{request.param}.cu", "-o", made, "-lcublas", *LINKING]
    strict = ["-std=c++17", "-Xcompiler", "-Wall,-Wextra,-Werror"]
    done = subprocess.run([build / "tools/dlgpu", *line, *strict], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "refuse" not in done.stderr
    return made


def test_a_sample_runs_with_no_driver_and_no_compiler(sample, run):
    nothing = {f"DLGPU_{name}_LIBRARY": "none" for name in ("CUDA", "OPENCL", "NVRTC")}
    done = run(sample, PATH="/none", CC="/none", DLGPU_DEVICES="", **nothing)
    assert re.fullmatch(r"\d\d+ held, 0 failed\n", done.stdout)
    assert not re.search(r"cuda|opencl|dlgpu", run("/usr/bin/ldd", sample).stdout, re.I)


def test_a_sample_is_clean_in_checked_mode(sample, run):
    assert ", 0 failed" in run(sample, DLGPU_CHECK="1", **ON_HOST).stdout


def test_a_sample_runs_on_opencl(sample, run, dlgpu):
    if dlgpu("info", "opencl:cpu", status=None).returncode:
        pytest.skip("there is no OpenCL driver for the CPU")
    assert ", 0 failed" in run(sample, DLGPU_DEVICES="opencl:cpu", **TWO_DEVICES).stdout


@once
def test_clang_tells_the_instances_of_templates_too(cc, run):
    if not shutil.which("clang++"):
        pytest.skip("there is no Clang")
    cc("-ccbin", "clang++", "-std=c++17", "-c", SAMPLES / "language.cu")
    cc("language.o", *LINKING)
    assert ", 0 failed" in run(Path("a.out").resolve(), **ON_HOST).stdout


@once
@needs_nvcc
@pytest.mark.parametrize("name", ["language", "runtime", "blas"])
def test_a_sample_is_right_by_nvcc_too(name):
    subprocess.run(["nvcc", "-std=c++17", "-c", SAMPLES / f"{name}.cu"], check=True)


@once
@needs_nvcc
def test_constants_layouts_and_small_floats_are_nvidias(cc, run, build):
    ours = "".join(path.read_text() for path in (build / "cc/include").rglob("*.h"))
    ours = re.sub(r"/\*.*?\*/", "", ours, flags=re.S)
    enumerations = "".join(re.findall(r"\benum\b[\w ]*\{(.*?)\}", ours, re.S))
    names = set(re.findall(r"\b(?:cuda[A-Z]|CUDA_R|CUBLAS_)\w+", enumerations))
    names |= set(re.findall(r"^#define (cuda\w+) ", ours, re.M))
    names |= set(re.findall(r"\bX\((cuda\w+|CUBLAS\w+),", ours))
    names |= {f"cudaDevAttr{name}" for name in re.findall(r"\bX\(([A-Z][a-z2]\w+), \d", ours)}
    assert len(names) > 200
    Path("constants.inc").write_text("".join(f"SHOW({name})\n" for name in sorted(names)))
    cc(SAMPLES / "facts.cu", "-O2", "-I.", "-o", "ours", *LINKING)
    subprocess.run(["nvcc", "-w", "-O2", SAMPLES / "facts.cu", "-I.", "-o", "theirs"], check=True)
    assert run(Path("ours").resolve()).stdout == run(Path("theirs").resolve()).stdout


# ---- CUDA ----


@needs_nvrtc
def test_a_program_brings_its_ptx_and_turns_away_from_a_driver_that_it_cannot_use(program, build):
    driver = build / "tests/drivers/fake/libfake-cuda.so"
    if not driver.exists():
        pytest.skip("the fake drivers were not built")
    text = KERNEL + MAIN.replace("int *x;", "cudaDeviceProp p; int *x;").replace(
        '  printf("%d %s', '  cudaGetDeviceProperties(&p, 0); puts(p.name);\n  printf("%d %s'
    )
    machine = {"DLGPU_CUDA_LIBRARY": str(driver), "DLGPU_DEVICES": ""}
    machine |= {"DLGPU_NVRTC_LIBRARY": "none", "DLGPU_OPENCL_LIBRARY": "none"}
    done = program(text)[1](**machine)
    assert "Fake" in done.stdout and "cudaSuccess cudaSuccess" in done.stdout
    done = program(text, DLGPU_NVRTC_LIBRARY="none")[1](**machine)
    assert done.stdout.endswith(FIVE) and "passing over Fake" in done.stderr


@needs_nvrtc
def test_what_only_cuda_runs_keeps_the_hosts_layouts_and_guides(program):
    said, _ = program(
        """struct base { int a; char b; base(); };
        struct padded : base { char c; };
        struct dynamic : padded { virtual void f(); };
        struct root { virtual ~root(); };
        template <class T> struct box { T v; __device__ box(T); };
        box(char) -> box<long>;
        __device__ int *begin(base &b) { return &b.a; }
        __device__ int *end(base &b) { return &b.a + 1; }
        __global__ void k(base *b) {
          static_assert(sizeof(padded) == 8 && sizeof(dynamic) == 16 && sizeof(root) == 8);
          static_assert(sizeof(box('a')) == 8);
          for (int &x : *b) x = 1;
        }
        int main() {}""",
        "-std=c++17",
    )
    assert "CUDA will refuse" not in said


LAYOUTS = """
    struct __attribute__((may_alias, aligned(16))) head { char c; };
    struct fields { char c; __attribute__((aligned(16), aligned(8))) int a; char d;
      __device__ int f() const { return a; }
      int __align__(8) e; char g, h[3] __attribute__((aligned(4))); };
    struct outer { char c; struct { char d; int e; } __attribute__((packed)) inner;
      struct { char f; } __align__(8) wide; int g __attribute__((packed, aligned(2))); };
    #pragma pack(push, 2)
    struct limited { char c; alignas(8) int a; char d; char e[2] __attribute__((aligned(8))); };
    #pragma pack(pop)
    template <class T> struct __align__(2 * sizeof(T)) pair { T a, b; };
    #define FACTS static_assert(alignof(head) == 16 && sizeof(fields) == 48, ""); \\
      static_assert(offsetof(fields, e) == 24 && offsetof(fields, h) == 32, ""); \\
      static_assert(offsetof(outer, wide) == 8 && sizeof(outer) == 24, ""); \\
      static_assert(sizeof(limited) == 10 && alignof(pair<double>) == 16, ""); \\
      struct local { char c; int a; } __attribute__((packed)); \\
      static_assert(sizeof(local) == 5, "");
    __global__ void k() { FACTS }
    int main() { FACTS }"""


@needs_nvrtc
def test_every_back_end_has_the_hosts_alignments(program):
    said, _ = program(LAYOUTS)
    assert "refuse" not in said


@needs_nvrtc
def test_a_kernel_that_only_cuda_runs_is_told_of_twice(program):
    said, app = program(KERNEL.replace("*x = 5;", 'asm("brkpt;");') + MAIN)
    assert re.search(r"OpenCL will refuse.*app\.cu:1", said, re.S) and "host will refuse" in said
    done = app()
    assert "cudaErrorNoKernelImageForDevice" in done.stdout and "cannot run k" in done.stderr


@pytest.mark.parametrize(
    ("newer", "options", "value", "warns"),
    [
        ("*x = __CUDA_ARCH__;", ["-arch=sm_80"], 800, False),
        ("*x = __CUDA_ARCH__;", ["-gencode", "arch=compute_90,code=[sm_90,sm_86]"], 860, False),
        ('asm("brkpt;");', ["-arch", "sm_80"], 1, True),
        ("*x = __CUDA_ARCH__;", [], 1, False),
    ],
)
def test_kernels_take_the_way_for_the_architecture_that_was_asked_for(
    program, newer, options, value, warns
):
    body = f"\n#if __CUDA_ARCH__ >= 800\n{newer}\n#else\n*x = 1;\n#endif\n"
    said, app = program(KERNEL.replace("*x = 5;", body) + MAIN, *options)
    assert app().stdout.split()[0] == str(value)
    assert ("__CUDA_ARCH__ 600" in said) == warns


# ---- Failures in a kernel ----


def test_a_failed_assertion_is_a_lasting_error(program):
    again = MAIN.replace("launched = cudaGetLastError()", "launched = cudaDeviceSynchronize()")
    done = program(KERNEL.replace("*x = 5;", "assert(!x);") + again)[1]()
    assert done.stdout.endswith("cudaErrorAssert cudaErrorAssert\n")
    assert done.stderr.count("app.cu:1: the assertion `!x` failed") == 1


@pytest.mark.parametrize("device", ["host", "opencl:cpu"])
@pytest.mark.parametrize(
    ("body", "printed"),
    [("assert(!x);", "cudaErrorAssert"), ("__trap();", "cudaErrorLaunchFailure")],
)
def test_after_a_failure_only_a_callback_runs(program, dlgpu, device, body, printed):
    if dlgpu("info", device, status=None).returncode:
        pytest.skip("there is no OpenCL driver for the CPU")
    calls = """static std::atomic<bool> is_queued;
      cudaLaunchHostFunc(0, [](void *) { while (!is_queued) {} }, 0);
      k<<<1, 1>>>(x);
      cudaLaunchHostFunc(0, [](void *) { puts("function"); }, 0);
      cudaStreamAddCallback(0, [](auto, auto e, auto) { puts(cudaGetErrorName(e)); }, 0, 0);
      is_queued = true;"""
    text = KERNEL.replace("*x = 5;", body) + MAIN.replace("k<<<1, 1>>>(x);", calls)
    done = program("#include <atomic>\n" + text)[1](DLGPU_DEVICES=device)
    assert re.fullmatch(rf"{printed}\n-?\d+ cudaSuccess {printed}\n", done.stdout)


@pytest.mark.parametrize("main", [MAIN, MAIN.split("  cudaError_t")[0] + "}"], ids=["wait", "exit"])
def test_checked_mode_ends_a_program_that_ignores_its_errors(program, main):
    app = program(KERNEL.replace("*x = 5;", "\nx[1] = 5;") + main)[1]
    assert app(DLGPU_CHECK="1", status=1).stderr.startswith("dlgpu: app.cu:2: out-of-bounds write")


def test_a_copy_that_nvidia_would_try_is_refused_aloud(program):
    copy = "cudaMalloc(&x, 8); return cudaMemcpy(x, x + 1, 4, cudaMemcpyDefault);"
    assert "overlap" in program(f"int main() {{ char *x; {copy} }}")[1](status=1).stderr


def test_without_a_device_calls_fail_and_say_why(program):
    text = KERNEL + "int main() { int n; return cudaGetDeviceCount(&n) + n; }\n"
    assert "DLGPU_DEVICES" in program(text)[1](DLGPU_DEVICES="none", status=100).stderr


# ---- The command ----


def test_a_makefile_for_nvcc_builds_and_follows_its_headers(build, run):
    shutil.copytree(SAMPLES / "project", ".", dirs_exist_ok=True)
    command = f"CC={build / 'tools/dlgpu'} cc " + " ".join(f"'{word}'" for word in LINKING)
    for factor, printed in ((3, "3 6 9\n"), (4, "4 8 12\n")):
        Path("kernels.hh").write_text(Path("kernels.hh").read_text().replace("3", str(factor)))
        for made in Path().glob("*.o"):
            os.utime(made, ns=(0, Path("kernels.hh").stat().st_mtime_ns - 1))
        run("/usr/bin/make", command)
        assert run(Path("app").resolve(), **ON_HOST).stdout == printed
    assert "kernels.hh" in Path("kernels.d").read_text()


@pytest.mark.parametrize(("option", "library"), [("-shared", "libk.so"), ("-lib", "libk.a")])
def test_a_library_shares_the_programs_runtime(cc, run, option, library):
    cc(option, SAMPLES / "project/kernels.cu", "-o", library, *LINKING)
    cc(SAMPLES / "project/main.cc", "-L.", "-lk", *LINKING)
    assert run(Path("a.out").resolve(), LD_LIBRARY_PATH=".", **ON_HOST).stdout == "3 6 9\n"


def test_files_may_have_kernels_instances_and_variables_of_one_name(cc, run):
    for n in 1, 2:
        Path(f"{n}.cpp").write_text(
            f"__device__ int v = {n};\nstatic __global__ void k() {{ v *= 10; }}\n"
            "template <class T> __global__ void t() { v += 1; }\n"
            f"int get{n}() {{ int x; k<<<1, 1>>>(); t<int><<<1, 1>>>();\n"
            "cudaMemcpyFromSymbol(&x, v, 4); return x; }"
        )
    Path("main.cpp").write_text("int get1(), get2(); int main() { return get1() * 2 + get2(); }")
    cc("-x", "cu", "1.cpp", "2.cpp", "main.cpp", *LINKING)
    run(Path("a.out").resolve(), status=43, **ON_HOST)


def test_a_file_as_windows_saves_it_under_any_name_and_with_text_in_an_option(program):
    text = "\ufeff" + (KERNEL.replace("5", "sizeof TEXT") + MAIN).replace("\n", "\r\n")
    app = program(text, '-DTEXT="$(;,"', name='it\'s a "$(file)" ü.cu')[1]
    assert app().stdout == FIVE


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (KERNEL + "\nint main() { return nothing; }", r"app\.cu:3:.*nothing"),
        ("\n" + KERNEL.replace("5", "nothing"), r"app\.cu[:(]2.*nothing"),
        (KERNEL + "void f() { k<<<1, 1>>>(1.5); }", r"app\.cu:2:"),
        (KERNEL + "void f() { k<<<1, 1>>(0); }", r"app\.cu:2: error: expected >>>"),
        ("void f() { cudaIpcCloseMemHandle(0); }", "cudaIpcCloseMemHandle"),
        ("#include <thrust/sort.h>", "does not have Thrust"),
        (
            "__device__ int f();\n" + KERNEL.replace("5", "f()"),
            r"\bf\b.*(not defined|[Uu]nres)|_Z1f",
        ),
        ("extern __device__ int v;\n" + KERNEL.replace("5", "v"), r"app\.cu:1: error: v .*-rdc"),
        ("void f() {\nauto g = [] __device__() {}; }", r"app\.cu:2: .*__device__ lambda"),
        (
            "template <class T> __constant__ T c;\ntemplate <> __constant__ int c<int> = 1;\n"
            "auto p = &c<int>;",
            r"app\.cu:1: .*specialized",
        ),
        *(
            (f"struct {layout};\n__global__ void k(a *p) {{ p->x = 1; }}", "alignment")
            for layout in [
                "a { int x __align__(2); }",
                "a { int x; } __attribute__((aligned(2)))",
                "__align__(16) a { int x; } __align__(8)",
            ]
        ),
        ("template <auto N> __global__ void t() {}\nauto p = t<1L>;", "auto parameter; name its"),
        (
            "template <class T> void f(T *);\ntemplate <class T> __device__ void f(T);\n"
            "template <> void f(int) {}",
            r"app\.cu:3: .*whether this specialization",
        ),
        ("template <class... T> __device__ void f(T...);\ntemplate <> void f() {}", "whether this"),
        ("namespace a {" * 300 + "}" * 300, "nested more than 256"),
        ("void f() { (}", r"app\.cu:1:"),
    ],
)
def test_a_mistake_is_told_at_its_line_and_leaves_nothing(cc, text, message):
    Path("app.cu").write_text(text)
    Path("tmp").mkdir()
    done = cc("-c", "-rdc=true", "app.cu", status=1, TMPDIR=str(Path("tmp").resolve()))
    assert re.search(message, done.stderr), done.stderr
    assert sorted(str(path) for path in Path().rglob("*")) == ["app.cu", "tmp"]


@pytest.mark.parametrize(
    ("args", "status", "named"),
    [
        ("", 2, "name the files"),
        ("app.cu -ptx", 2, "does not take -ptx"),
        ("app.cu -o", 2, "-o needs a value"),
        ("app.cu -o app.cu", 2, "would be overwritten"),
        ("app.cu app.cu -c -o app.o", 2, "each input"),
        ("app.cu -arch fast", 2, "no architecture"),
        ("app.cu -x fortran", 2, "c, c++ or cu"),
        ("options.txt", 2, "cannot tell what options.txt is"),
        ("-optf options.txt", 2, "without end"),
        ("lost.cu", 1, "cannot read lost.cu"),
        ("app.cu -ccbin lost-compiler", 1, "cannot run lost-compiler"),
    ],
)
def test_a_wrong_line_is_refused_by_name(cc, args, status, named):
    Path("app.cu").write_text(KERNEL)
    Path("options.txt").write_text("-optf options.txt")
    assert named in cc(*args.split(), status=status).stderr
    assert Path("app.cu").read_text() == KERNEL


def test_a_debugger_gets_the_lines_of_kernels(program, run):
    program(KERNEL.replace("*x = 5;", "\n\n*x = 5;\n") + MAIN, "-G")
    assert re.search(r"app\.cu +3 ", run("/usr/bin/objdump", "-WL", "app.o").stdout)


def test_it_preprocesses_lists_dependencies_and_tells_its_version(cc):
    source = SAMPLES / "project/kernels.cu"
    assert "<<<" in cc("-E", source).stdout
    assert re.match(r"kernels\.o:.*kernels\.hh", cc("-MM", source).stdout, re.S)
    assert "release 12.0" in cc("--version").stdout
