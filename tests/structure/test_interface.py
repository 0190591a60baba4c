"""The public headers and the binary interface."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
HEADERS = sorted((ROOT / "include").rglob("*.h"))
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Wundef", "-Werror"]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("standard", ["c11", "c17", "c++11", "c++14", "c++17", "c++20"])
def test_each_header_compiles_alone_and_twice(compiler, standard, tmp_path):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    is_cpp = "++" in standard
    units = [tmp_path / f"{header.stem}.{'cpp' if is_cpp else 'c'}" for header in HEADERS]
    for unit, header in zip(units, HEADERS):
        unit.write_text(f"#include <{header.relative_to(ROOT / 'include')}>\n" * 2)
    options = [*STRICT, *["-Wold-style-cast", "-Wzero-as-null-pointer-constant"] * is_cpp]
    subprocess.run(
        [compiler, f"-std={standard}", *options, "-fsyntax-only", f"-I{ROOT}/include", *units],
        check=True,
    )


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("language", ["c11", "c++11"])
def test_an_ignored_status_draws_a_warning_only_on_request(compiler, language):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")

    def complaints(statement, *options):
        text = f"#include <dlgpu.h>\nvoid f(dlgpu_stream *s, dlgpu_kernel *k) {{ {statement}; }}\n"
        command = [compiler, "-x", language[:-2], f"-std={language}", *STRICT, *options]
        command += [f"-I{ROOT}/include", "-fsyntax-only", "-"]
        return subprocess.run(command, input=text, capture_output=True, text=True).stderr

    launch = "DLGPU_LAUNCH(s, k, dlgpu_cover(1, 1, 1), NULL)"
    assert not complaints(launch)
    assert "unused-result" in complaints(launch, "-DDLGPU_WARN_IGNORED_STATUS")
    assert not complaints(f"(void){launch}", "-DDLGPU_WARN_IGNORED_STATUS")


@pytest.fixture
def compare_abi(tmp_path):
    """Compares the library with a copy of the first record, after a substitution in that copy."""
    if not shutil.which("abidiff") or not os.environ["ABI_LIBRARY"]:
        pytest.skip(
            "this needs abidiff, and GCC's shared library for x86-64 with debug information"
        )

    def compare(*edits):
        texts = {path.name: path.read_text() for path in ROOT.glob("abi/0.1.*")}
        for pattern, replacement in edits:
            assert any(re.search(pattern, text, re.S) for text in texts.values()), pattern
            texts = {n: re.sub(pattern, replacement, t, flags=re.S) for n, t in texts.items()}
        for name, text in texts.items():
            (tmp_path / name).write_text(text)
        command = [ROOT / "scripts/abi", os.environ["ABI_LIBRARY"]]
        command += ["--records", tmp_path] if edits else []
        return subprocess.run(command, capture_output=True, text=True, check=False)

    return compare


def test_the_abi_has_only_grown(compare_abi):
    done = compare_abi()
    assert done.returncode == 0, done.stderr


def without_last_field(struct, field, size):
    member = rf"<data-member [^>]*>\s*<var-decl name='{field}'[^>]*>\s*</data-member>"
    return rf"(<class-decl name='{struct}' size-in-bits=')\d+('.*?){member}", rf"\g<1>{size}\2"


SHORTER_PARAM = without_last_field("dlgpu_param", "alignment", 256)


def test_a_struct_of_the_librarys_may_grow(compare_abi):
    done = compare_abi(SHORTER_PARAM)
    assert done.returncode == 0, done.stderr


BREAKS = {
    "dlgpu_gone": [("dlgpu_memory_trim", "dlgpu_gone")],
    "dlgpu_rect": [without_last_field("dlgpu_rect", "reserved", 256)],
    "dlgpu_slice": [(r"<parameter [^>]*name='offset'/>", "")],
    "dlgpu_param has changed": [SHORTER_PARAM, ("name='type_name'", "name='other'")],
    "DLGPU_EVENT_UNTIMED": [("DLGPU_EVENT_UNTIMED 256", "DLGPU_EVENT_UNTIMED 2")],
    "needs a new version": [(r"<elf-symbol name='dlgpu_fill'[^>]*>", "")],
}


@pytest.mark.parametrize("word", BREAKS)
def test_any_other_change_is_caught(compare_abi, word):
    done = compare_abi(*BREAKS[word])
    assert done.returncode == 1 and word in done.stderr
