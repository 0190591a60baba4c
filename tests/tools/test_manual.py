"""The man page, held against the command's own help."""

import re

import pytest


@pytest.fixture
def manual(project):
    roff = (project / "packaging/dlgpu.1").read_text()
    return re.sub(r"\\f[BIR]", "", roff).replace("\\-", "-")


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
