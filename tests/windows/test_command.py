"""The command, the examples and the DLL, under Wine. BUILD_DIR names the build folder."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ["BUILD_DIR"]).resolve()
FOLDER = "Müller 日本語 🙂"
KERNEL = '#include "välue.h"\r\nkernel void k(global int *x) { *x = VALUE; }\r\n'
PATIENT = ["--timeout", "300"]


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def run(program, *args, status=0, **env):
    command = ["wine", BUILD / f"{program}.exe", *args]
    done = subprocess.run(command, env={**os.environ, **env}, capture_output=True, check=False)
    assert done.returncode == status, (done.stdout + done.stderr).decode(errors="replace")
    return done


def dlgpu(*args, **options):
    return run("tools/dlgpu", *args, **options)


def headers_of(file):
    command = ["x86_64-w64-mingw32-objdump", "-p", BUILD / file]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DLGPU_CACHE_DIR", windows_path(tmp_path / FOLDER / "cache"))


@pytest.fixture
def source(tmp_path):
    (tmp_path / FOLDER).mkdir()
    (tmp_path / FOLDER / "välue.h").write_text("#define VALUE 42\n")
    (tmp_path / FOLDER / "κ.cl").write_text(KERNEL)
    return tmp_path / FOLDER / "κ.cl"


@pytest.mark.parametrize("file", ["src/libdlgpu-0.dll", "tools/dlgpu.exe", "examples/saxpy.exe"])
def test_only_the_system_s_dlls_are_needed(file):
    needed = set(re.findall(r"dll name: (\S+)", headers_of(file).lower()))
    assert needed == {"advapi32.dll", "kernel32.dll", "msvcrt.dll"}


def test_the_dll_exports_the_api_and_nothing_else():
    names = re.findall(r"^\t\[ *\d+\].* (\w+)$", headers_of("src/libdlgpu-0.dll"), re.MULTILINE)
    exported = {name for name in names if name != "RVA"}
    assert {"dlgpu_launch", "dlgpu_cover", "dlgpu_version"} <= exported
    assert all(name.startswith("dlgpu_") for name in exported)


def test_an_example_runs_a_kernel():
    assert b"Running on" in run("examples/saxpy", "opencl").stdout


def test_the_host_says_that_it_has_no_compiler():
    assert b"--target host" in run("examples/saxpy", "host", status=1).stderr


def test_the_starter_runs_on_the_host_with_code_made_ahead(tmp_path):
    root = Path(__file__).resolve().parents[2]
    kernel = windows_path(root / "packaging/starter/apply.cl")
    dlgpu("compile", kernel, "-o", "apply.cl.h")
    dlgpu("compile", kernel, "--target", "host", "-o", "apply.cl.host.c")
    flags = re.search(r'Compile this with: (.*?)"', Path("apply.cl.host.c").read_text())[1].split()
    sources = [
        root / "packaging/starter/main.c",
        "apply.cl.host.c",
        BUILD / "src/libdlgpu-internals.a",
    ]
    subprocess.run(
        ["x86_64-w64-mingw32-gcc", *flags, "-I.", f"-I{root}/include", *sources], check=True
    )
    assert run(tmp_path / "a", DLGPU_DEVICES="host").stdout.splitlines()[-1] == b"4 7 10"


def test_arguments_may_have_any_letters_and_output_is_not_translated(source):
    output = source.parent / "résultat 結果"
    output.write_text("an older file")
    arguments = ["compile", windows_path(source), "--target", "opencl", "-o"]
    dlgpu(*arguments, windows_path(output))
    assert b"42" in output.read_bytes()
    assert dlgpu(*arguments, "-").stdout == output.read_bytes()
    dlgpu(*arguments, "NUL")
    assert not list(source.parent.glob("*.tmp"))


def test_the_source_is_not_overwritten_by_another_spelling(source):
    same = f"{FOLDER}/../{FOLDER}/κ.CL"
    dlgpu("compile", windows_path(source), "--target", "opencl", "-o", same, status=2)
    assert source.read_bytes().decode() == KERNEL


def test_a_missing_file_is_named():
    done = dlgpu("compile", f"{FOLDER}.cl", "--target", "opencl", "-o", "out", status=1)
    assert f"{FOLDER}.cl" in done.stderr.decode()


def test_the_cache_s_folder_is_told():
    assert f"{FOLDER}\\cache" in dlgpu("cache").stdout.decode()


def test_check_passes_and_its_children_get_the_selector_whole():
    assert b"Windows" in dlgpu("check", *PATIENT, "opencl").stdout
    done = dlgpu("info", *PATIENT, 'name=a "b\\" c\\', status=1)
    assert b'a "b\\" c\\' in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("way", "seconds", "words"),
    [("aborts", "300", "Aborted"), ("faults", "300", "Access violation"), ("sleeps", "10", "hung")],
)
def test_a_broken_driver_is_named_and_the_other_is_listed(way, seconds, words):
    driver = windows_path(BUILD / "tests/windows/libbroken-driver.dll")
    done = dlgpu(
        "info",
        "--json",
        "--timeout",
        seconds,
        DLGPU_CUDA_LIBRARY=driver,
        BROKEN_DRIVER=way,
        status=0,
    )
    report = json.loads(done.stdout)
    assert report["devices"]
    assert words in str(report) and "libbroken-driver.dll" in str(report)
