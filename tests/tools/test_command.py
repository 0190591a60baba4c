"""The dlgpu command, but for `compile`."""

import json
import os
import pty
import re
from pathlib import Path

import pytest

COMMANDS = ["info", "check", "compile", "cache", "bench"]


def test_version(dlgpu):
    assert re.fullmatch(r"dlgpu \d+\.\d+\.\d+\n", dlgpu("--version").stdout)


@pytest.mark.parametrize("command", COMMANDS)
def test_help(dlgpu, command):
    assert f"\n  {command} " in dlgpu("--help").stdout
    assert dlgpu(command, "--help").stdout.startswith(f"Usage: dlgpu {command} ")


@pytest.mark.parametrize(
    ("args", "named"),
    [
        ([], "Usage"),
        (["inof"], "inof"),
        (["info", "--jsno"], "--jsno"),
        (["info", "cuda", "opencl"], "second selector"),
        (["info", "gpu:fastest"], "fastest"),
        (["info", "--json", "gpu:fastest"], "fastest"),
        (["check", "gpu:fastest"], "fastest"),
        (["check", "--json"], "--json"),
        (["bench", "gpu:fastest"], "fastest"),
        (["cache", "--claer"], "--claer"),
    ],
)
def test_bad_usage_is_named(dlgpu, args, named):
    done = dlgpu(*args, status=2)
    assert named in done.stderr
    assert done.stdout == ""


def test_output_that_cannot_be_written_is_a_failure(dlgpu):
    with open("/dev/full", "w") as full:
        assert "No space left" in dlgpu("--version", stdout=full, status=1).stderr


def test_info_names_the_chosen_device_in_text_and_json(dlgpu, device):
    report = json.loads(dlgpu("info", "--json").stdout)
    (chosen,) = (each for each in report["devices"] if each["selector"] == report["chosen"])
    assert report["error"] is None
    assert 0 < chosen["max_allocation"] <= chosen["total_memory"]
    assert chosen["name"] in dlgpu("info").stdout
    assert json.loads(dlgpu("info", chosen["selector"], "--json").stdout)["devices"] == [chosen]


def test_info_without_a_device_says_why(dlgpu):
    assert "DLGPU_DEVICES" in dlgpu("info", status=1, DLGPU_DEVICES="none").stdout
    report = json.loads(dlgpu("info", "--json", status=1, DLGPU_DEVICES="none").stdout)
    assert (report["chosen"], report["devices"]) == (None, [])
    assert "DLGPU_DEVICES" in report["error"]
    assert [(each["name"], each["usable"]) for each in report["backends"]] == [
        ("cuda", False),
        ("opencl", False),
        ("host", False),
    ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (b'a"b\\c\n\x01d', 'a"b\\c\n\x01d'),
        ("é€😀".encode(), "é€😀"),
        (b"caf\xe9", "caf\ufffd"),
        (b"\xc0\xaf", "\ufffd" * 2),
        (b"\xed\xa0\x80", "\ufffd" * 3),
        (b"\xf4\x90\x80\x80", "\ufffd" * 4),
    ],
    ids=["escapes", "utf-8", "latin-1", "overlong", "surrogate", "past-unicode"],
)
def test_json_keeps_text_as_text(dlgpu, name, expected):
    missing = os.fsdecode(b"/missing/<" + name + b">")
    libraries = {"DLGPU_CUDA_LIBRARY": missing, "DLGPU_OPENCL_LIBRARY": missing}
    output = dlgpu("info", "--json", status=1, DLGPU_DEVICES="", **libraries).stdout
    report = json.loads(os.fsencode(output).decode("utf-8"))
    assert any(f"<{expected}>" in each["reason"] for each in report["backends"])


def test_cache_counts_builds_and_clears_only_its_own_files(dlgpu, run, device):
    folder = Path("kernel cache").resolve()
    cache = {"DLGPU_CACHE_DIR": str(folder), "DLGPU_CACHE_SIZE": "64M"}
    assert dlgpu("cache", **cache).stdout.splitlines() == [
        f"Folder:  {folder}",
        "Entries: 0",
        "Size:    0 bytes",
        "Limit:   64 MiB",
    ]
    run("examples/saxpy", **cache)
    assert re.search(r"Entries: [1-9]", dlgpu("cache", **cache).stdout)
    (folder / "notes.txt").write_text("mine")
    assert "Entries: 0\n" in dlgpu("cache", "--clear", **cache).stdout
    assert (folder / "notes.txt").read_text() == "mine"


def test_bench_gives_every_figure_and_no_progress_to_a_pipe(dlgpu, device):
    done = dlgpu("bench", "--json")
    figures = json.loads(done.stdout)["figures"]
    assert {"launch", "malloc_and_free", "upload", "download", "sum", "fp32"} <= set(figures)
    assert all(figure["value"] > 0 for figure in figures.values())
    assert done.stderr == ""


def test_bench_shows_progress_on_a_terminal(dlgpu, device):
    try:
        screen, terminal = pty.openpty()
    except OSError:
        pytest.skip("there is no terminal device")
    assert re.search(r"Copy on the device +[\d.]+ GB/s", dlgpu("bench", stderr=terminal).stdout)
    os.close(terminal)
    assert b"] Launch and wait" in os.read(screen, 4096)
    os.close(screen)


def test_bench_without_a_device_says_why(dlgpu):
    assert "DLGPU_DEVICES" in dlgpu("bench", status=1, DLGPU_DEVICES="none").stderr
