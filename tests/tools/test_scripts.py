"""The scripts that judge other tests must not pass when nothing has run."""

from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("mode", "runner", "status"),
    [
        ("compile", "echo pass a; exit 77", 77),
        ("run", "echo pass a", 0),
        ("run", "echo FAIL a", 1),
        ("run", "echo skip a", 1),
        ("run", "true", 1),
        ("run", "exit 77", 77),
        ("run", "echo pass a; exit 77", 1),
        ("run", "echo pass a; kill -ABRT $$", 1),
    ],
)
def test_piglit_passes_only_if_cases_ran(run, project, tmp_path, mode, runner, status):
    for folder in ("tests/cl/program", "generated_tests/cl"):
        Path(folder).mkdir(parents=True)
    Path("tests/cl/program/a.cl").touch()
    Path("runner").write_text(f"#!/bin/sh\nulimit -c 0\n{runner}\n")
    Path("runner").chmod(0o755)
    run(project / "scripts/piglit", mode, "opencl", "runner", status=status, PIGLIT=str(tmp_path))


@pytest.mark.parametrize(
    ("args", "named"),
    [
        ("pocl9", "pocl9"),
        ("--steps check,nothing", "nothing"),
        ("--seed x", "--seed"),
        ("--count 0", "--count"),
        ("--count", "needs a value"),
    ],
)
def test_the_driver_matrix_names_bad_usage(run, project, args, named):
    assert named in run(project / "scripts/drivers", *args.split(), status=2).stderr


def test_the_proof_that_check_can_fail_needs_wrong_results(run, project):
    for ending in ("exit 0", "echo 'reused shared memory, OpenCL C  FAILED: it crashed'; exit 1"):
        Path("dlgpu").write_text(f"#!/bin/sh\n{ending}\n")
        Path("dlgpu").chmod(0o755)
        done = run(project / "scripts/drivers.d/must-miscompile", "./dlgpu", status=1)
        assert "should have" in done.stdout
