"""`dlgpu info` and `dlgpu check`, with real loaders and drivers that crash, hang or talk."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

# Long enough for a sound driver on a busy machine.
PATIENT = ["--timeout", "120"]
IMPATIENT = ["--timeout", "5"]
# The lines of `dlgpu check`.
KNOWN_ANSWERS, TRIALS = 17, 14


@pytest.fixture(autouse=True)
def no_other_drivers(monkeypatch, tmp_path):
    for name in ["DLGPU_DEVICES", "DLGPU_OPENCL_LIBRARY", "OCL_ICD_FILENAMES", "OPENCL_LAYERS"]:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("DLGPU_CUDA_LIBRARY", "none")
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    yield
    assert not list((tmp_path / "tmp").glob("dlgpu-*"))


@pytest.fixture
def broken(build, tmp_path):
    """A library that misbehaves as its name says."""
    return lambda name: str(
        shutil.copy(build / "tests/tools/libbroken-driver.so", tmp_path / f"lib{name}.so")
    )


@pytest.fixture
def fake(build):
    def path_of(name):
        path = build / f"tests/drivers/fake/libfake-{name}.so"
        if not path.exists():
            pytest.skip("the fake drivers were not built")
        return str(path)

    return path_of


@pytest.fixture
def vendors(tmp_path, monkeypatch, broken):
    """Puts PoCL in a folder of .icd files, and gives a function that adds a broken driver."""
    pocl = Path(os.environ.get("OCL_ICD_VENDORS", "/etc/OpenCL/vendors")) / "pocl.icd"
    if not pocl.exists():
        pytest.skip("PoCL is not installed")
    folder = tmp_path / "my vendors"
    folder.mkdir()
    shutil.copy(pocl, folder)
    monkeypatch.setenv("OCL_ICD_VENDORS", str(folder))

    def add(name):
        (folder / f"{name}.icd").write_text(broken(name) + "\n")
        return str(folder / f"{name}.icd")

    return add


@pytest.fixture
def info(dlgpu):
    return lambda *args, **options: json.loads(
        dlgpu("info", "--json", *PATIENT, *args, **options).stdout
    )


def blamed(report):
    return [(each["what"], each["file"]) for each in report["faults"]]


def types(report):
    return [each["type"] for each in report["devices"]]


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("aborts", r"crashed \(Aborted\)"),
        ("asked-aborts", r"crashed \(Aborted\)"),
        ("exits", r"forced an exit \(status 0\)"),
        ("late", r"crashed (as the program ended )?\(Aborted\)"),
    ],
)
def test_a_driver_that_ends_the_process_is_named_beside_the_good_one(info, vendors, name, problem):
    file = vendors(name)
    report = info()
    assert blamed(report) == [("OpenCL driver", file)]
    assert re.fullmatch(problem, report["faults"][0]["problem"])
    assert report["faults"][0]["library"].endswith(f"lib{name}.so")
    assert types(report) == ["cpu"]


def test_drivers_that_hang_are_named_too(info, vendors, broken):
    files = [vendors(name) for name in ["asked-sleeps", "faults", "floods"]]
    cuda = {"DLGPU_CUDA_LIBRARY": broken("cuda-sleeps")}
    report = info(*IMPATIENT, **cuda)
    assert blamed(report) == [("CUDA driver", cuda["DLGPU_CUDA_LIBRARY"])] + [
        ("OpenCL driver", file) for file in files
    ]
    assert [each["problem"].startswith("hung") for each in report["faults"]] == [1, 1, 0, 1]
    assert types(report) == ["cpu"]


def test_a_driver_that_misses_only_the_first_short_try_is_no_fault(info, vendors):
    vendors("slow")
    Path("slow-once").touch()
    assert info(*IMPATIENT)["faults"] == []


def test_the_text_says_how_to_leave_it_out_and_that_works(dlgpu, vendors):
    file = vendors("noisy-aborts")
    text = dlgpu("info", *PATIENT).stdout
    assert f"FAULT: the OpenCL driver {file} (" in text
    assert "Its last words: a driver's ?[31mcomplaint" in text
    assert "does not end in .icd" in text
    os.rename(file, file + ".off")
    assert text.startswith(dlgpu("info", *PATIENT).stdout)


def test_noise_goes_to_standard_error(dlgpu, vendors):
    vendors("noisy")
    done = dlgpu("info", "--json", *PATIENT)
    assert json.loads(done.stdout)["faults"] == []
    assert "{ noise" in done.stderr
    assert "complaint" in done.stderr


def test_a_process_that_a_driver_leaves_behind_is_not_waited_for(info, vendors):
    vendors("forks")
    Path("helper-lives").touch()
    try:
        assert info()["faults"] == []
    finally:
        Path("helper-lives").unlink()


def test_two_drivers_that_crash_only_together(info, vendors):
    vendors("jealous-a")
    second = vendors("jealous-b")
    report = info()
    assert blamed(report) == [("OpenCL driver", second)]
    assert "not alone" in report["faults"][0]["problem"]
    assert types(report) == ["cpu"]


def test_a_crash_that_does_not_repeat_is_told_and_blamed_on_none(info, vendors):
    vendors("once")
    Path("crash-once").touch()
    report = info()
    assert blamed(report) == [("driver", None)]
    assert types(report) == ["cpu"]


def test_a_driver_that_was_cut_short(info, vendors):
    file = vendors("sound")
    os.truncate("libsound.so", 2000)
    assert blamed(info()) == [("OpenCL driver", file)]


@pytest.mark.parametrize("suffix", [".icd", ".so"])
def test_ocl_icd_vendors_may_name_one_file(dlgpu, info, vendors, broken, suffix):
    if "noise" not in dlgpu("info", *PATIENT, status=1, OCL_ICD_VENDORS=broken("noisy")).stderr:
        pytest.skip("this loader takes only a folder")
    file = vendors("aborts") if suffix == ".icd" else broken("aborts")
    report = info(status=1, OCL_ICD_VENDORS=file)
    assert blamed(report) == [("OpenCL driver", file)]
    assert report["faults"][0]["remedy"] == "unset OCL_ICD_VENDORS"


def test_a_loader_with_no_driver_is_quietly_unavailable(dlgpu, vendors):
    Path("empty").mkdir()
    Path("empty/dead.icd").write_text("libuninstalled.so\n")
    done = dlgpu("info", *PATIENT, status=1, OCL_ICD_VENDORS="empty")
    assert "found no platform" in done.stdout
    assert "FAULT" not in done.stdout
    assert done.stderr == ""


def test_ocl_icd_filenames(dlgpu, info, vendors, broken):
    if "noise" not in dlgpu("info", *PATIENT, OCL_ICD_FILENAMES=broken("noisy")).stderr:
        assert info(OCL_ICD_FILENAMES=broken("aborts"))["faults"] == []
        pytest.skip("this loader does not read OCL_ICD_FILENAMES")
    report = info(OCL_ICD_FILENAMES=f"{broken('sound')}:{broken('aborts')}")
    assert blamed(report) == [("OpenCL driver", broken("aborts"))]
    assert types(report) == ["cpu"]


def test_a_layer_is_not_taken_for_a_driver(info, vendors, broken):
    report = info(OPENCL_LAYERS=broken("aborts"))
    assert blamed(report) == [("OpenCL layer", broken("aborts"))]
    assert types(report) == ["cpu"]


@pytest.mark.parametrize(
    ("library", "what", "left"),
    [
        ("CUDA", "CUDA driver", [("opencl", True)]),
        ("NVRTC", "NVRTC library", [("cuda", False), ("opencl", True)]),
        ("OPENCL", "OpenCL library", [("cuda", True)]),
    ],
)
def test_each_library_that_crashes_is_told_from_the_others(info, broken, fake, library, what, left):
    files = {f"DLGPU_{name}_LIBRARY": fake(name.lower()) for name in ["CUDA", "NVRTC", "OPENCL"]}
    variable = f"DLGPU_{library}_LIBRARY"
    report = info(**{**files, variable: broken("aborts")})
    assert blamed(report) == [(what, broken("aborts"))]
    assert [(each["backend"], each["has_compiler"]) for each in report["devices"]] == left
    assert f"set {variable} to none" in report["faults"][0]["remedy"]
    assert info(**{**files, variable: "none"}) == {**report, "faults": []}


def test_dlgpu_devices_keeps_a_broken_driver_unloaded(info, vendors):
    vendors("aborts")
    assert info(status=1, DLGPU_DEVICES="cuda")["faults"] == []


def test_started_with_no_input_and_sigchld_ignored(build, vendors):
    def as_a_daemon():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        os.close(0)
        os.close(2)

    file = vendors("aborts")
    command = [build / "tools/dlgpu", "info", "--json", *PATIENT]
    report = json.loads(subprocess.check_output(command, preexec_fn=as_a_daemon))
    assert blamed(report) == [("OpenCL driver", file)]


def test_few_descriptors_put_no_blame_on_a_sound_driver(build, vendors):
    file = vendors("aborts")
    command = ["sh", "-c", 'ulimit -n 14; exec "$@"', "sh", build / "tools/dlgpu", "info", "--json"]
    report = json.loads(subprocess.check_output([*command, *PATIENT]))
    assert blamed(report) == [("OpenCL driver", file)]


def test_an_interruption_leaves_no_folder_behind(build, vendors, tmp_path):
    vendors("sleeps")
    with subprocess.Popen([build / "tools/dlgpu", "info", *IMPATIENT]) as running:
        while len(list(tmp_path.glob("tmp/dlgpu-*/*.icd"))) < 2 and running.poll() is None:
            time.sleep(0.05)
        running.terminate()
    assert running.returncode == -signal.SIGTERM
    assert not list(tmp_path.glob("tmp/dlgpu-*"))


@pytest.mark.parametrize("seconds", [[], ["0"], ["-1"], ["nan"], ["1s"], ["1e9"]])
def test_a_bad_timeout(dlgpu, seconds):
    assert "--timeout" in dlgpu("info", "--timeout", *seconds, status=2).stderr


def test_check_passes_on_pocl_and_fails_for_a_broken_driver_beside_it(dlgpu, vendors):
    text = dlgpu("check", *PATIENT).stdout
    assert len(re.findall(r"  ok\b", text)) == KNOWN_ANSWERS + TRIALS
    assert text.endswith("OK: 1 of 1 device passed.\n")
    file = vendors("aborts")
    text = dlgpu("check", *PATIENT, status=1).stdout
    assert file in text
    assert text.endswith("FAILED: 1 of 1 device passed, and a driver is at fault.\n")


def test_check_launches_with_only_a_cuda_driver(dlgpu, fake):
    libraries = {"DLGPU_CUDA_LIBRARY": fake("cuda"), "DLGPU_NVRTC_LIBRARY": "none"}
    text = dlgpu("check", "cuda", *PATIENT, **libraries).stdout
    assert (text.count(" ok\n"), text.count("skipped: there is no compiler")) == (14, 3 + TRIALS)


def test_check_sees_wrong_answers(dlgpu, fake):
    # Of these kernels, the fake runs only the first.
    text = dlgpu("check", *PATIENT, status=1, DLGPU_OPENCL_LIBRARY=fake("opencl")).stdout
    assert re.search(r"launch +ok", text)
    assert re.search(r"float functions +FAILED: word 0 is 0, and should be 10", text)
    wrong = re.findall(r", (?:OpenCL C|CUDA C\+\+) +FAILED: (?:word \d+ is wrong|the wait)", text)
    assert len(wrong) == TRIALS, text


def test_check_goes_on_after_a_kernel_has_crashed(dlgpu, vendors):
    sabotage = {"POCL_EXTRA_BUILD_FLAGS": "-Dbreak=__builtin_trap()"}
    text = dlgpu("check", *PATIENT, status=1, **sabotage).stdout
    assert re.search(r"uneven loops, OpenCL C +FAILED: it crashed", text)
    assert re.search(r"fast functions, CUDA C\+\+ +ok", text)
    assert text.endswith("FAILED: 0 of 1 device passed.\n")


def test_check_tells_in_which_test_a_driver_dies(dlgpu, vendors):
    vendors("shy")
    text = dlgpu("check", *PATIENT, status=1).stdout
    assert re.search(r"context +FAILED: it crashed \(Aborted\)", text)


def test_check_without_a_device_fails_and_says_why(dlgpu):
    assert "DLGPU_DEVICES" in dlgpu("check", status=1, DLGPU_DEVICES="none").stdout


def test_each_test_that_the_list_of_failures_names_exists(project):
    named = re.findall(r"`([\w/.]+): (\w+)`", (project / "docs/field-failures.md").read_text())
    assert named
    for file, start in named:
        assert re.search(rf"\b{start}", (project / "tests" / file).read_text()), (file, start)
