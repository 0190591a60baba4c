"""The starter project against an installed dlgpu."""

import re
import shlex

import pytest
from steps import check_rebuilds, has_a_private_copy, kernel_result, links_shared, replace, sh


@pytest.fixture
def moved(prefix):
    """The installation in another place, with nothing left in the first."""
    elsewhere = prefix.rename(prefix.with_name("moved prefix"))
    yield elsewhere
    elsewhere.rename(prefix)


def configure_with_cmake(starter, prefix, *options, fails=False):
    command = ["cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", *options]
    return sh(*command, cwd=starter, fails=fails)


def test_the_manual_and_the_starter_are_installed(prefix, release):
    assert (prefix / "share/man/man1/dlgpu.1").is_file()
    assert not sh("diff", "-r", prefix / "share/dlgpu/starter", release / "packaging/starter")


@pytest.mark.parametrize("static", [False, True])
def test_pkg_config(prefix, starter, static):
    options = ["--cflags", "--libs", *(["--static"] if static else [])]
    flags = sh("pkg-config", *options, "dlgpu", PKG_CONFIG_PATH=prefix / "lib/pkgconfig")
    if static:
        flags = flags.replace("-ldlgpu", "-l:libdlgpu.a")
    sh(prefix / "bin/dlgpu", "compile", "apply.cl", "-o", "apply.cl.h", cwd=starter)
    sh(
        prefix / "bin/dlgpu",
        "compile",
        "apply.cl",
        "--target=host",
        "-oapply.cl.host.c",
        cwd=starter,
    )
    told = sh("cc", "-c", "apply.cl.host.c", cwd=starter, fails=True)
    needed = re.search(r'Compile this with: (.*?)"', told)[1].split()
    sh("cc", "-c", "apply.cl.host.c", *needed, cwd=starter)
    sh("cc", "-rdynamic", "main.c", "apply.cl.host.o", *shlex.split(flags), cwd=starter)
    assert kernel_result(starter / "a.out", LD_LIBRARY_PATH=prefix / "lib") == "4 7 10"
    assert (has_a_private_copy if static else links_shared)(starter / "a.out")


def test_meson(prefix, starter):
    sh("meson", "setup", "build", f"--pkg-config-path={prefix}/lib/pkgconfig", cwd=starter)
    check_rebuilds(starter, "ninja", "-C", "build", LD_LIBRARY_PATH=prefix / "lib")


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_cmake_after_a_move(moved, starter, generator):
    configure_with_cmake(starter, moved, "-G", generator)
    check_rebuilds(starter, "cmake", "--build", "build")
    assert links_shared(starter / "build/starter")


def test_cmake_with_the_static_library_and_every_keyword(prefix, starter):
    (starter / "kernels").mkdir()
    (starter / "apply.cl").rename(starter / "kernels/my kernel.cl")
    replace(starter / "kernels/my kernel.cl", "FORMULA(values[i])", "FORMULA(values[i]) + EXTRA")
    replace(starter / "CMakeLists.txt", "dlgpu::dlgpu", "dlgpu::static")
    replace(
        starter / "CMakeLists.txt",
        "dlgpu_embed(starter apply.cl HOST)",
        "add_subdirectory(kernels)",
    )
    (starter / "kernels/CMakeLists.txt").write_text(
        "find_package(dlgpu REQUIRED)\n"
        'dlgpu_embed(starter "my kernel.cl" HOST NAME apply.cl ARCHITECTURES sm_75 sm_90\n'
        '            INCLUDE_DIRECTORIES .. OPTIONS "-DEXTRA=(60 + 40)")\n'
    )
    configure_with_cmake(starter, prefix, "-DCMAKE_EXE_LINKER_FLAGS=-rdynamic")
    assert "bundle:sm_75,sm_90" in sh("cmake", "--build", "build", "--verbose", cwd=starter)
    assert kernel_result(starter / "build/starter") == "104 107 110"
    assert has_a_private_copy(starter / "build/starter")


def test_cmake_versions(prefix, starter):
    version = sh(prefix / "bin/dlgpu", "--version").split()[1]
    major = int(version.split(".")[0])
    suits = {
        f"{major}": True,
        f"{version} EXACT": True,
        f"0...{version}": True,
        f"0...<{version}": False,
        f"{major}.999": False,
        f"{major + 1}": False,
    }
    lines = ["cmake_minimum_required(VERSION 3.21)", "project(versions NONE)"]
    for request in suits:
        lines += [f"find_package(dlgpu {request} QUIET)", f'message("{request}: ${{dlgpu_FOUND}}")']
    (starter / "CMakeLists.txt").write_text("\n".join(lines))
    printed = configure_with_cmake(starter, prefix).splitlines()
    assert {f"{request}: {int(found)}" for request, found in suits.items()} <= set(printed)


def test_the_debian_packages(debian_root, starter):
    configure_with_cmake(starter, debian_root / "usr")
    sh("cmake", "--build", "build", cwd=starter)
    assert kernel_result(starter / "build/starter") == "4 7 10"
    assert str(debian_root) in sh("ldd", starter / "build/starter")
