"""The rules of docs/architecture.md, held against the source."""

import re
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LISTED = re.search(r"^backend_names = \[(.*)\]", (ROOT / "src/meson.build").read_text(), re.M)
BACK_ENDS = re.findall(r"\w+", LISTED[1])
# From the bottom up. The folders of one row do not know each other.
LAYERS = [["base"], ["headers"], ["nvrtc"], [*BACK_ENDS, "lang"], ["core"], ["array"]]
CORE = """object select diagnostics wait memory queue source compile bundle program launch native
    lifetime"""
LANG = [["pp", "library"], ["ir"], ["parse", "passes"], ["cuda", "opencl", "print"]]
LANG += [["translate"], ["rewrite"]]
# For each folder with layers inside it, how high each of its own folders stands.
HEIGHTS = {
    parent: {folder: height for height, row in enumerate(rows) for folder in row}
    for parent, rows in {"": LAYERS, "core": [[n] for n in CORE.split()], "lang": LANG}.items()
}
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


def part_of(path, parent):
    """The folder right under src/PARENT that holds a file, or None."""
    top = ROOT / "src" / parent
    parts = path.relative_to(top).parts if path.is_relative_to(top) else ()
    return parts[0] if len(parts) > 1 else None


def points_upward(user, used, parent):
    one, other = part_of(user, parent), part_of(used, parent)
    return one and other and one != other and HEIGHTS[parent][other] >= HEIGHTS[parent][one]


def code_of(path):
    return re.sub(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"', "", path.read_text(), flags=re.S)


@pytest.mark.parametrize("parent", HEIGHTS)
def test_every_folder_has_a_layer(parent):
    folders = {path.name for path in (ROOT / "src" / parent).iterdir() if path.is_dir()}
    assert folders - {"__pycache__"} == set(HEIGHTS[parent])


@pytest.mark.parametrize("parent", HEIGHTS)
def test_includes_point_only_downward(parent):
    wrong = [
        f"{path} includes {name}"
        for path in sources(f"src/{parent}")
        for _, name in includes(path)
        if is_internal(name) and points_upward(path, ROOT / "src" / name, parent)
    ]
    assert not wrong


@pytest.mark.parametrize("parent", HEIGHTS)
def test_calls_point_only_downward(parent):
    """A public function needs no include of ours, so the includes do not tell all."""
    codes = {path: code_of(path) for path in sources(f"src/{parent}")}
    definition = re.compile(r"^(?!static)\w[^(=;\n]*\b(dlg\w+)\([^;{]*{", re.M)
    homes = {name: path for path, code in codes.items() for name in definition.findall(code)}
    assert homes
    wrong = [
        f"{path} calls {name} of {homes[name]}"
        for path, code in codes.items()
        if path.suffix == ".c"
        for name in set(re.findall(r"\bdlg\w+", code)) & homes.keys()
        if points_upward(path, homes[name], parent)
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
    users = sources("tools", "cc", "examples")
    assert not [f"{path}: {n}" for path in users for _, n in includes(path) if is_internal(n)]


@pytest.mark.parametrize("name", BACK_ENDS)
def test_back_ends_mirror_each_other(name):
    usual = {"backend", "device", "launch", "loader", "memory", "program", "stream"}
    assert usual <= {path.stem for path in sources(f"src/{name}")}


def test_the_core_names_no_back_end_but_to_reach_its_vendors_libraries():
    pattern = re.compile("|".join(f"dlg_{n}_backend|DLGPU_BACKEND_{n.upper()}" for n in BACK_ENDS))
    naming = {path.parent.name for path in sources("src/core") if pattern.search(path.read_text())}
    assert naming <= {"native"}


def test_the_core_names_no_compiler_but_to_hand_out_its_library():
    naming = {path.parent.name for path in sources("src/core") if "dlg_nvrtc" in path.read_text()}
    assert naming <= {"native"}


def test_every_internal_function_is_used():
    """One that a header declares must occur beyond that and its definition."""
    everything = "".join(path.read_text() for path in sources("src"))
    counts = Counter(re.findall(r"\b(?:dlg|cl|cu|ir)_\w+", everything))
    declaration = re.compile(r"^(?!static|typedef|#)\w[^(=;]*\b((?:dlg|cl|cu|ir)_\w+)\(", re.M)
    headers = [path.read_text() for path in sources("src") if path.suffix == ".h"]
    assert not [name for text in headers for name in declaration.findall(text) if counts[name] < 3]
