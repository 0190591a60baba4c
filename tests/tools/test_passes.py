"""Each pass of the translator, on the pairs in tests/lang/passes.

A file there is named after its pass, and beside it stands the tree that the pass should leave:
what `dlgpu compile FILE --dump-after PASS` prints, with the options of a first line "// Options:".
"""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
INPUTS = sorted((ROOT / "tests/lang/passes").glob("*.c[lu]"))


def pass_of(path):
    return path.name.split(".")[0]


@pytest.mark.parametrize("path", INPUTS, ids=lambda path: path.name)
def test_pass_leaves_the_expected_tree(dlgpu, path):
    Path(path.name).write_text(path.read_text())
    options = re.match(r"(?:// Options:(.*))?", path.read_text())[1] or ""
    args = ["compile", path.name, "--dump-after", pass_of(path), *options.split()]
    done = dlgpu(*args, DLGPU_CHECK=str(int(pass_of(path) == "checks")))
    assert done.stdout == Path(f"{path}.tree").read_text()
    assert not done.stderr


def test_every_pass_has_a_pair():
    text = "".join(path.read_text() for path in (ROOT / "src/lang/passes").glob("*.c"))
    passes = set(re.findall(r'const ir_pass \w+ = {"(.*?)"', text))
    assert passes | {"parse"} == {pass_of(path) for path in INPUTS}


def test_a_pass_that_did_not_run_is_an_error_that_lists_the_others(dlgpu):
    Path("k.cu").write_text("__global__ void k() {}")
    done = dlgpu("compile", "k.cu", "--dump-after", "mask", status=2)
    assert "no pass called 'mask' ran" in done.stderr
    assert " spaces" in done.stderr


@pytest.mark.parametrize("target", ["cuda", "sm_90", "bundle"])
def test_a_tree_is_never_given_to_a_compiler(dlgpu, target):
    Path("k.cu").write_text("__global__ void k() {}")
    done = dlgpu("compile", "k.cu", "--dump-after=parse", "--target", target, "-o", "k", status=2)
    assert "only a translation" in done.stderr
