"""Runs the built programs as a user would. BUILD_DIR names the build folder."""

import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def build():
    return Path(os.environ["BUILD_DIR"]).resolve()


@pytest.fixture(scope="session")
def project():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def private_folders(tmp_path, build, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DLGPU_CACHE_SIZE", raising=False)
    monkeypatch.setenv("DLGPU_CACHE_DIR", str(build / "tests/tools/cache"))
    if "POCL_CACHE_DIR" not in os.environ:
        monkeypatch.setenv("POCL_CACHE_DIR", str(build / "tests/tools/pocl-cache"))


@pytest.fixture
def run(build):
    """Runs a program with variables added, and holds it to an exit status unless that is None."""

    def run_program(
        program, *args, status=0, given=None, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **env
    ):
        done = subprocess.run(
            [build / program, *args],
            env={**os.environ, **env},
            input=given,
            stdout=stdout,
            stderr=stderr,
            encoding="utf-8",
            errors="surrogateescape",
        )
        # A sanitizer exits with 1, as our own failures do.
        assert "Sanitizer" not in (done.stderr or "")
        assert status in (None, done.returncode), f"{done.stdout}\n{done.stderr}"
        return done

    return run_program


@pytest.fixture
def dlgpu(run):
    return lambda *args, **options: run("tools/dlgpu", *args, **options)


@pytest.fixture
def device(dlgpu):
    """Skips the test on a machine with no device."""
    if dlgpu("info", status=None).returncode == 1:
        pytest.skip("there is no device")
