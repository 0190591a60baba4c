"""The man page, held against the command's own help, and the manual's command lines, run."""

import re
import shlex
from pathlib import Path

import pytest
from test_compile import KERNEL, TEMPLATE, needs_nvrtc

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```.*?^```|^\.EX$.*?^\.EE", re.M | re.S)
# Up to where the shell would take over.
COMMAND_LINE = re.compile(r"^(?:\$ |if )?dlgpu ((?:'[^']*'|[^|>#;\n])*)", re.M)
# A synopsis; or the bare name of a command, or a line for cc, which have tests of their own.
NOT_AN_EXAMPLE = re.compile(r"\[|\b(COMMAND|SELECTOR|FILE|BUNDLE)\b|\.\.\.|^\w+$|^cc ")


def plain(roff):
    return re.sub(r"\\f[BIR]", "", roff).replace("\\-", "-")


def code_in(page):
    text = plain(page.read_text())
    quoted = re.findall(r"`([^`]*)`", BLOCK.sub("", text))
    return BLOCK.findall(text) + [" ".join(piece.split()) for piece in quoted]


def lines_shown():
    pages = [ROOT / "README.md", ROOT / "packaging/dlgpu.1", *ROOT.glob("docs/*.md")]
    code = "\n".join(piece for page in pages for piece in code_in(page))
    lines = {line.strip() for line in COMMAND_LINE.findall(code)}
    assert any(line.startswith("compile") for line in lines)
    return [
        pytest.param(line, marks=[needs_nvrtc] if re.search(r" (sm|compute)_", line) else [])
        for line in sorted(lines)
        if not NOT_AN_EXAMPLE.search(line)
    ]


@pytest.mark.parametrize("line", lines_shown())
def test_a_line_that_the_manual_shows_works(dlgpu, request, line):
    words = shlex.split(line)
    for word in words[1:]:
        if (ROOT / word).is_file():
            Path(word).parent.mkdir(parents=True, exist_ok=True)
            for neighbour in (ROOT / word).parent.iterdir():
                (Path(word).parent / neighbour.name).symlink_to(neighbour)
        elif word.endswith((".cl", ".cu")):
            cuda = TEMPLATE + "__global__ void k(int *x) { *x = 1; }\n"
            Path(word).write_text(KERNEL if word.endswith(".cl") else cuda)
    if words[0] in ("info", "check", "bench"):
        request.getfixturevalue("device")
    # A selector need not match on this machine.
    may_fail = words[0] == "info" and len(words) > 1
    done = dlgpu(*words, status=None if may_fail else 0)
    assert done.returncode in (0, 1)
    assert Path(words[words.index("-o") + 1]).stat().st_size if "-o" in words else done.stdout


@pytest.fixture
def manual(project):
    return plain((project / "packaging/dlgpu.1").read_text())


def options_in(text):
    return set(re.findall(r"(?<![\w-])--?[A-Za-z][\w-]*", text))


def targets_in(text):
    return set(re.findall(r"--target ([a-z][\w:,]*\d|bundle|opencl)", text))


def test_it_has_each_command_with_its_usage_summary_and_options(manual, dlgpu):
    sections = dict(
        (match[1], match[0])
        for match in re.finditer(r"^\.SS dlgpu (\w+).*?(?=^\.S[SH])", manual, re.M | re.S)
    )
    assert set(sections) == set(re.findall(r"^  (\w+) ", dlgpu("--help").stdout, re.M))
    for name, section in sections.items():
        told = dlgpu(name, "--help").stdout
        usage, summary = told.removeprefix("Usage: ").split("\n\n")[:2]
        assert section.splitlines()[:2] == [f".SS {usage}", summary]
        assert options_in(section) == options_in(told)
        assert targets_in(section) == targets_in(told)


def test_it_has_each_setting(manual, project):
    rows = re.findall(r"^\| `DLGPU_[^|]*", (project / "docs/settings.md").read_text(), re.M)
    documented = set(re.findall(r"DLGPU_\w+", "".join(rows)))
    assert documented and set(re.findall(r"DLGPU_\w+", manual)) == documented
