"""The starter project with dlgpu as a Meson subproject, from a git URL."""

import json
from pathlib import Path

import pytest
import yaml
from steps import check_rebuilds, has_a_private_copy, replace, sh


@pytest.fixture
def parent(starter, repository):
    (starter / "subprojects").mkdir()
    (starter / "subprojects/dlgpu.wrap").write_text(
        f"[wrap-git]\nurl = {repository.as_uri()}\nrevision = main\ndepth = 1\n\n"
        "[provide]\ndependency_names = dlgpu\n"
    )
    # Habits of a parent that could break a subproject; and an installed dlgpu is not to be used.
    options = ["c_std=c99", "unity=on", "werror=true", "wrap_mode=forcefallback"]
    replace(starter / "meson.build", "'c',", f"'c', default_options: {options},")
    replace(starter / "meson.build", "install: true", "install: true, export_dynamic: true")
    return starter


def introspect(parent, topic):
    return json.loads((parent / f"build/meson-info/intro-{topic}.json").read_text())


def installed_names(parent):
    return {Path(path).name for path in introspect(parent, "installed").values()}


def test_the_workflow_for_users_passes_and_leaves_the_parent_as_it_was(parent):
    workflow = yaml.safe_load((parent / ".github/workflows/test.yml").read_text())
    scripts = [step["run"] for step in workflow["jobs"]["test"]["steps"] if "run" in step]
    for script in scripts:
        if "apt-get" not in script:
            sh("bash", "-eo", "pipefail", "-c", script, cwd=parent)

    assert has_a_private_copy(parent / "build/starter")
    assert installed_names(parent) == {"starter"}
    assert not introspect(parent, "tests")
    programs = [each for each in introspect(parent, "targets") if each["type"] == "executable"]
    assert {each["name"] for each in programs} == {"starter", "dlgpu"}
    commands = json.loads((parent / "build/compile_commands.json").read_text())
    (ours,) = (each["command"] for each in commands if each["output"].startswith("starter"))
    assert "-std=c99" in ours and "_GNU_SOURCE" not in ours and "dlgpu/src" not in ours
    assert [each["command"] for each in commands if "-Werror" in each["command"]] == [ours]
    check_rebuilds(parent, "ninja", "-C", "build")


def test_a_parent_that_asks_for_the_shared_library_installs_it(parent):
    sh("meson", "setup", "build", "-Ddlgpu:default_library=shared", cwd=parent)
    assert {name.split(".")[0] for name in installed_names(parent)} == {"starter", "libdlgpu"}


def test_without_opencl_headers_it_names_both_remedies(parent):
    compilers_own = sh("cc", "-print-file-name=include").strip()
    setup = ["meson", "setup", "build", f"-Dc_args=-nostdinc -isystem {compilers_own}"]
    complaint = sh(*setup, cwd=parent, fails=True)
    assert "opencl-c-headers" in complaint and "-Ddlgpu:opencl=disabled" in complaint
    sh(*setup, "-Ddlgpu:opencl=disabled", cwd=parent)
