"""The rules of docs/architecture.md, held against the source."""

import re
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LISTED = re.search(r"^backend_names = \[(.*)\]", (ROOT / "src/meson.build").read_text(), re.M)
BACK_ENDS = re.findall(r"\w+", LISTED[1])
# From the bottom up. The folders of one row do not know each other.
LAYERS = [["base"], ["headers"], [*BACK_ENDS, "nvrtc", "lang"], ["core"], ["array"]]
HEIGHT = {folder: height for height, row in enumerate(LAYERS) for folder in row}
STANDARD_NAMES = """assert ctype errno float inttypes limits locale math setjmp stdalign stdarg
    stdatomic stdbool stddef stdint stdio stdlib string time"""
STANDARD_C = {f"{name}.h" for name in STANDARD_NAMES.split()}


def sources(*folders):
    found = [
        path
        for folder in folders
        for path in sorted((ROOT / folder).rglob("*"))
        if path.suffix in (".c", ".h", ".cpp")
    ]
    assert found
    return found


def includes(path):
    return re.findall(r'^\s*#\s*include\s*([<"])(.*?)[>"]', path.read_text(), re.M)


def folder_of(path):
    return path.relative_to(ROOT / "src").parts[0]


def is_internal(name):
    return "/" in name and (ROOT / "src" / name).exists()


def test_every_folder_has_a_layer():
    assert {folder_of(path) for path in sources("src")} == set(HEIGHT)


def test_includes_point_only_downward():
    wrong = [
        f"{path} includes {name}"
        for path in sources("src")
        for _, name in includes(path)
        if is_internal(name)
        and (used := name.split("/")[0]) != folder_of(path)
        and HEIGHT[used] >= HEIGHT[folder_of(path)]
    ]
    assert not wrong


def test_no_include_climbs_out_of_its_folder():
    assert not [path for path in sources("src", "include") if "../" in str(includes(path))]


def test_only_base_knows_the_system():
    wrong = [
        f"{path} includes {name}"
        for path in sources("src")
        for bracket, name in includes(path)
        if bracket == "<"
        and folder_of(path) != "base"
        and name not in STANDARD_C
        and not name.startswith("dlgpu")
        and not (folder_of(path) == "opencl" and name.startswith("CL/"))
    ]
    assert not wrong


def test_public_headers_include_no_vendor_or_system():
    names = {name for path in sources("include") for mark, name in includes(path) if mark == "<"}
    assert names <= STANDARD_C | {"type_traits"}


def test_the_command_and_the_examples_use_only_the_public_headers():
    users = sources("tools", "examples")
    assert not [f"{path}: {n}" for path in users for _, n in includes(path) if is_internal(n)]


@pytest.mark.parametrize("name", BACK_ENDS)
def test_back_ends_mirror_each_other(name):
    usual = {"backend", "device", "launch", "loader", "memory", "program", "stream"}
    assert usual <= {path.stem for path in sources(f"src/{name}")}


def test_the_core_names_no_back_end_but_to_reach_its_vendors_libraries():
    pattern = re.compile("|".join(f"dlg_{n}_backend|DLGPU_BACKEND_{n.upper()}" for n in BACK_ENDS))
    naming = {path.parent.name for path in sources("src/core") if pattern.search(path.read_text())}
    assert naming <= {"native"}


def test_every_internal_function_is_used():
    """One that a header declares must occur beyond that and its definition."""
    everything = "".join(path.read_text() for path in sources("src"))
    counts = Counter(re.findall(r"\b(?:dlg|cl|cu)_\w+", everything))
    declaration = re.compile(r"^(?!static|typedef|#)\w[^(=;]*\b((?:dlg|cl|cu)_\w+)\(", re.M)
    headers = [path.read_text() for path in sources("src") if path.suffix == ".h"]
    assert not [name for text in headers for name in declaration.findall(text) if counts[name] < 3]
