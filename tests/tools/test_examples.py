"""The small examples. Each checks its own result, and says so in its exit status."""

import re
import subprocess

import pytest

EXIT_SKIPPED = 77


@pytest.mark.parametrize("args", [[], ["auto"]])
def test_saxpy(run, device, args):
    assert re.fullmatch(r"Running on .+\n12 24 36\n", run("examples/saxpy", *args).stdout)


def test_saxpy_says_why_it_has_no_device(run):
    assert "DLGPU_DEVICES" in run("examples/saxpy", status=1, DLGPU_DEVICES="none").stderr


def test_the_manual_shows_what_an_injected_fault_does(run, project):
    manual = (project / "docs/settings.md").read_text()
    rule, shown = re.search(r"^\$ DLGPU_FAULT=(\S+) .*?\n(.*?)^```", manual, re.M | re.S).groups()
    assert run("examples/saxpy", status=1, DLGPU_FAULT=rule).stderr == shown


@pytest.mark.parametrize(
    "rule", ["context", "build", "kernel", "malloc", "copy:3", "launch:1:device_lost", "mallock"]
)
def test_saxpy_reports_an_injected_fault(run, rule):
    assert "DLGPU_FAULT" in run("examples/saxpy", status=1, DLGPU_FAULT=rule).stderr


def test_callbacks_release_every_buffer(run, device):
    assert "released 16 of 16 buffers; 0 values are wrong" in run("examples/keep-alive").stdout


def test_matmul_through_a_vendors_library(run, device):
    done = run("examples/matmul", status=None)
    if done.returncode == EXIT_SKIPPED:
        pytest.skip(done.stderr)
    assert done.returncode == 0 and "; 0 elements are wrong" in done.stdout, done.stderr


@pytest.mark.parametrize("example", ["keep-alive", "matmul"])
def test_without_a_device_they_say_why(run, example):
    done = run(f"examples/{example}", status=EXIT_SKIPPED, DLGPU_DEVICES="none")
    assert "DLGPU_DEVICES" in done.stderr


@pytest.mark.parametrize(
    "program",
    ["tools/dlgpu", "examples/saxpy", "examples/matmul", "examples/photo-filter/photo-filter"],
)
def test_programs_need_only_libc(build, program):
    dynamic = subprocess.check_output(["readelf", "-d", build / program], text=True)
    needed = set(re.findall(r"\(NEEDED\).*\[(.+?)\.so", dynamic))
    if b"__asan_init" in (build / program).read_bytes():
        pytest.skip("a sanitizer brings libraries of its own")
    # Before glibc 2.34, threads and dlopen were files of their own.
    assert {name for name in needed if not name.startswith("ld-")} - {"libpthread", "libdl"} == {
        "libc"
    }


def test_the_readme_shows_saxpy(project):
    if not (project / "README.md").exists():
        pytest.skip("there is no README.md")
    shown = re.search(r"^```c\n(.*?)^```", (project / "README.md").read_text(), re.M | re.S)
    assert shown and shown[1] == (project / "examples/saxpy.c").read_text()


def test_the_tutorial_does_what_it_says(run, dlgpu, device, build, project, tmp_path):
    library = build / "src/libdlgpu.so"
    if not library.exists() or re.search(b"__[at]san_init", library.read_bytes()):
        pytest.skip("this needs the shared library, without a sanitizer")
    page = (project / "docs/tutorial.md").read_text()

    def blocks(language):
        return "".join(re.findall(rf"^```{language}\n(.*?)^```", page, re.M | re.S))

    def count(source, **env):
        (tmp_path / "main.c").write_text(source)
        link = [library, f"-Wl,-rpath,{library.parent}", "-o", "count"]
        subprocess.run(["cc", "main.c", f"-I{project}/include", *link], check=True)
        done = run(tmp_path / "count", "banana", **env)
        assert done.stdout == blocks("console").partition("banana\n")[2]
        return done.stderr

    (tmp_path / "histogram.cu").write_text(blocks("cuda"))
    program = blocks("c")
    assert "CPU" not in count(program)
    assert "DLGPU_DEVICES" in count(program, DLGPU_DEVICES="none")
    assert "DLGPU_FAULT" in count(program, DLGPU_FAULT="launch:device_lost")
    assert "parameter 0" in count(program.replace("j->text, length, j->c", "length, j->text, j->c"))

    dlgpu(*re.search(r"`dlgpu (compile .*?)`", page)[1].split())
    (tmp_path / "histogram.cu").unlink()
    loading = re.search(r"`(dlgpu_program_load\(.*?)`", page)[1]
    shipped = re.sub(r"dlgpu_program_build\(.*?\)", loading, program)
    assert "CPU" not in count('#include "histogram.cu.h"\n' + shipped, DLGPU_NVRTC_LIBRARY="none")
