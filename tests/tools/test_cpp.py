"""<dlgpu.hpp> as a user's compiler meets it. tests/cpp has the tests of its behaviour."""

import re
import shutil
import subprocess

import pytest

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Wold-style-cast"]
STRICT += ["-Werror", "-DDLGPU_WARN_IGNORED_STATUS"]


@pytest.fixture(autouse=True)
def only_once(build):
    library = build / "src/libdlgpu.so"
    if not library.exists() or re.search(b"__[at]san_init", library.read_bytes()):
        pytest.skip("this needs the shared library, without a sanitizer")


def block(project, language):
    page = (project / "docs/cpp.md").read_text()
    return re.search(rf"^```{language}\n(.*?)^```", page, re.M | re.S)[1]


def test_the_manual_does_what_it_says(run, build, project, tmp_path):
    link = [f"-L{build}/src", "-ldlgpu", f"-Wl,-rpath,{build}/src", "-o", "main"]
    (tmp_path / "main.cpp").write_text(block(project, "cpp"))
    command = ["c++", "-std=c++17", *STRICT, f"-I{project}/include", "main.cpp", *link]
    subprocess.run(command, check=True)
    assert run(tmp_path / "main").stdout == block(project, "console")
    assert "DLGPU_FAULT" in run(tmp_path / "main", status=1, DLGPU_FAULT="launch").stderr


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_host_memory_is_no_argument(project, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    wrong = ["&v[0]", "v", "std::span(v)", '"text"']
    calls = "".join(f"k(c, dlgpu::cover(1), {a});" for a in [*wrong, "std::array<int, 2>{}"])
    text = "#include <array>\n#include <span>\n#include <dlgpu.hpp>\n"
    text += f"void f(dlgpu::context &c, dlgpu::kernel &k, std::vector<int> &v) {{ {calls} }}"
    command = [compiler, "-std=c++20", *STRICT, f"-I{project}/include", "-fsyntax-only", "-xc++"]
    done = subprocess.run([*command, "-"], input=text, capture_output=True, text=True)
    errors = re.findall(r"error: .*", done.stderr)
    assert len(errors) == len(wrong) and all("cannot take host memory" in e for e in errors)
