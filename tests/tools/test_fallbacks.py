"""The pipeline and N-body examples: on a device, without one, and on one that fails halfway."""

import base64
import os
import random
import subprocess
from pathlib import Path

import pytest

CHUNK = 3 << 18
STREAM = random.Random(1).randbytes(3 * CHUNK + 1)


@pytest.fixture
def encode(run):
    """Holds the pipeline's text to Python's, and returns its messages."""

    def encode_bytes(data, selector="auto", **env):
        Path("input").write_bytes(data)
        done = run("examples/pipeline", selector, "input", **env)
        is_same = done.stdout == base64.b64encode(data).decode()  # too long for pytest to compare
        assert is_same, done.stderr
        return done.stderr

    return encode_bytes


@pytest.fixture
def nbody(run, build):
    if not (build / "examples/nbody").exists():
        pytest.skip("there is no C++ compiler")
    return lambda *args, **env: run("examples/nbody", *args, **env)


@pytest.mark.parametrize("length", [0, 1, 2, CHUNK - 1, CHUNK, 2 * CHUNK, len(STREAM)])
def test_pipeline_encodes_any_length(device, encode, length):
    assert "Falling back" not in encode(STREAM[:length])


@pytest.mark.parametrize("length", [0, 2, CHUNK, len(STREAM)])
def test_pipeline_needs_no_device(encode, length):
    assert "Falling back to the CPU after 0 chunks" in encode(STREAM[:length], "none")


@pytest.mark.parametrize(
    ("fault", "chunks_written"),
    [
        ("malloc:6", 0),
        ("launch:1", 0),
        ("copy:4", 0),
        ("launch:3:device_lost", 1),
        ("copy:8:device_lost", 2),
        ("synchronize:2:driver", 1),
        ("synchronize:4", 3),
    ],
)
def test_pipeline_loses_nothing_to_a_fault(device, encode, fault, chunks_written):
    messages = encode(STREAM, DLGPU_FAULT=fault)
    assert f"Falling back to the CPU after {chunks_written} chunks" in messages


def test_pipeline_loses_nothing_of_a_pipe(device, build):
    done = subprocess.run(
        [build / "examples/pipeline", "auto", "-"],
        input=STREAM,
        env={**os.environ, "DLGPU_FAULT": "launch:3:device_lost"},
        capture_output=True,
        check=True,
    )
    assert b"Falling back to the CPU after 1 chunks" in done.stderr
    is_same = done.stdout == base64.b64encode(STREAM)
    assert is_same


def test_pipeline_checks_itself(device, run):
    done = run("examples/pipeline")
    assert "digits, the same as the CPU's" in done.stdout
    assert "Falling back" not in done.stderr


@pytest.mark.parametrize(("path", "message"), [("missing", "missing: "), (".", "Cannot read")])
def test_pipeline_reports_unreadable_input(run, path, message):
    assert message in run("examples/pipeline", "none", path, status=1).stderr


def test_pipeline_stops_an_endless_stream_when_the_disk_is_full(run):
    with open("/dev/full", "w") as full:
        done = run("examples/pipeline", "auto", "/dev/zero", stdout=full, status=1)
    assert "Cannot write" in done.stderr


@pytest.mark.parametrize("selector", ["auto", "host"])
def test_nbody_shrinks_its_cloud_and_keeps_its_energy(device, nbody, selector):
    assert "The cloud has 0.903 of its size" in nbody(selector).stdout


@pytest.mark.parametrize("fault", ["launch:5", "launch:35:device_lost"], ids=["record", "replay"])
def test_nbody_unwinds_from_a_fault(nbody, fault):
    assert "injected by DLGPU_FAULT" in nbody(status=1, DLGPU_FAULT=fault).stderr
