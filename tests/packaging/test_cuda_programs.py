"""The installed `dlgpu cc`, with Make and with the recipes of docs/cc.md."""

import os
import re
import shutil

import pytest
from conftest import PROJECT
from steps import replace, sh

STEPS = {
    "make": (None, [], ["make", "CC=dlgpu cc"], "app"),
    "meson": ("meson.build", ["meson", "setup", "build"], ["ninja", "-C", "build"], "build/app"),
    "cmake": ("CMakeLists.txt", ["cmake", "-B", "build"], ["make", "-C", "build"], "build/app"),
}


@pytest.mark.parametrize("tool", STEPS)
def test_a_cuda_project_builds_and_follows_its_headers(tool, prefix, tmp_path, monkeypatch):
    recipe, configure, build, program = STEPS[tool]
    project = shutil.copytree(PROJECT / "tests/cc/project", tmp_path / "my project")
    monkeypatch.setenv("PATH", f"{prefix / 'bin'}:{os.environ['PATH']}")
    if recipe:
        page = (PROJECT / "docs/cc.md").read_text()
        (project / recipe).write_text(re.search(f"```{tool}\n(.*?)```", page, re.S)[1])
        sh(*configure, cwd=project)
    sh(*build, cwd=project)
    assert sh(project / program, DLGPU_DEVICES="host", CC="absent") == "3 6 9\n"
    replace(project / "kernels.hh", "3", "5")
    sh(*build, cwd=project)
    assert sh(project / program, DLGPU_DEVICES="host", CC="absent") == "5 10 15\n"


def test_the_debian_packages_have_the_runtime(debian_root, tmp_path):
    sources = [PROJECT / "tests/cc/project" / name for name in ("main.cc", "kernels.cu")]
    sh(debian_root / "usr/bin/dlgpu", "cc", *sources, cwd=tmp_path)
    assert sh(tmp_path / "a.out", DLGPU_DEVICES="host") == "3 6 9\n"
