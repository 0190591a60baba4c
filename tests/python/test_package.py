"""The package as it is installed, its manual, and its life in a process."""

import gc
import itertools
import pickle
import re
import subprocess
import sys
import weakref
from importlib import metadata
from pathlib import Path

import pytest

import dlgpu

NO_DRIVERS = {"DLGPU_OPENCL_LIBRARY": "none", "DLGPU_CUDA_LIBRARY": "none"}


def test_the_wheel_has_the_command_and_the_stubs_and_nothing_for_c():
    names = {path.name for path in metadata.files("dlgpu")}
    assert {"dlgpu", "py.typed", "_core.pyi", "_core.abi3.so"} <= names
    assert not [name for name in names if name.endswith((".a", ".h", ".pc"))]
    told = subprocess.check_output([Path(sys.executable).parent / "dlgpu", "--version"], text=True)
    assert metadata.version("dlgpu") == dlgpu.__version__ and dlgpu.__version__ in told


def test_the_stub_has_the_extensions_functions():
    stub = (Path(dlgpu.__file__).parent / "_core.pyi").read_text()
    there = {name for name in vars(dlgpu._core) if not name.startswith("_")}
    assert set(re.findall(r"^def (\w+)", stub, re.M)) == there


def test_importing_loads_nothing_heavy(python):
    added = "import sys; old = set(sys.modules); import dlgpu; print(*set(sys.modules) - old)"
    assert not {"numpy", "typing", "re", "threading"} & set(python("-c", added).split())


@pytest.mark.parametrize("env", [NO_DRIVERS, {}], ids=["with no driver", "as it is here"])
def test_the_manual_does_what_it_says(python, project, env):
    def blocks(language):
        page = (project / "docs/python.md").read_text()
        return "".join(re.findall(rf"^```{language}\n(.*?)^```", page, re.M | re.S))

    assert python("-c", blocks("python"), **env) == blocks("console")


def test_the_benchmark_runs(python, project, host):
    assert "kernel[blocks, threads]" in python(project / "bench/from_python.py", "host", "--quick")


def test_devices(gpu):
    assert gpu.device in dlgpu.devices(gpu.device.backend)
    assert dlgpu.Context(gpu.device).device == gpu.device
    assert gpu.device.name in dlgpu.describe(gpu.device.selector)
    assert not dlgpu.available("none") and dlgpu.devices("none") == []
    with pytest.raises(dlgpu.InvalidError, match="gpus"):
        dlgpu.devices("gpus")
    with pytest.raises(dlgpu.UnavailableError, match="^dlgpu_context_create: "):
        dlgpu.Context("none")


def test_each_status_has_its_class_and_survives_pickling():
    classes = {"limit": dlgpu.LimitError, "device_lost": dlgpu.DeviceLostError}
    classes |= {"driver": dlgpu.DriverError, "out_of_memory": dlgpu.OutOfMemoryError}
    for status, wanted in classes.items():
        context = dlgpu.Context("host")
        dlgpu.configure("fault", f"malloc:1:{status}")
        with pytest.raises(dlgpu.Error, match="injected") as caught:
            context.empty(1)
        dlgpu.configure("fault", None)
        assert type(pickle.loads(pickle.dumps(caught.value))) is wanted


def test_objects_end_in_any_order(gpu, saxpy_on):
    for order in itertools.permutations(range(4)):
        context = dlgpu.Context(gpu.device)
        stream, x = context.new_stream(), context.array([1, 2], "f4")
        objects = [context, stream, saxpy_on(context), x]
        objects[2][1, 2, stream](2, 2, x, x)
        last = x[1:]
        del context, stream, x
        for index in order:
            objects[index] = None
        assert last.numpy() == [6]


def test_memory_is_freed_without_the_collector(host, saxpy_on):
    gc.disable()
    try:
        context = dlgpu.Context("host")
        x = context.zeros(4)
        saxpy_on(context)[1, 4](4, 1, x, x)
        gone = [weakref.ref(context), weakref.ref(x), weakref.ref(context.stream)]
        del context, x
        assert [ref() for ref in gone] == [None] * 3
    finally:
        gc.enable()


# The kernel ends only when another thread has run, or when Ctrl-C has been heard.
HELD_UP = """
import dlgpu, numpy as np, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
cpu = dlgpu.Context("host")
flag = np.zeros(2, "u4")
array = cpu.asarray(flag)
program = cpu.build("__global__ void hold(volatile unsigned *f) { while (!f[0]) f[1]++; }")
program.hold[1, 1](array)
"""


def test_a_wait_lets_other_threads_run(python, host):
    code = "threading.Timer(0.05, flag.fill, [1]).start()\nprint(array.numpy()[0])"
    assert python("-c", HELD_UP + code) == "1\n"


@pytest.mark.parametrize("wait", ["array.numpy()", "cpu.stream.record().synchronize()"])
def test_ctrl_c_ends_a_wait(python, host, wait):
    code = f"""
try:
    threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
    {wait}
except KeyboardInterrupt:
    print("heard")
flag.fill(1)
"""
    assert python("-c", HELD_UP + code) == "heard\n"


@pytest.mark.parametrize("doomed", ["stream", "program", "array", "cpu, stream, program, array"])
def test_ctrl_c_ends_the_wait_in_freeing_and_the_rest_is_done_later(python, host, doomed):
    code = f"""
import time, weakref
stream, view = cpu.new_stream(), flag[:]
array, owner = cpu.asarray(view), weakref.ref(view)
program.hold[1, 1, stream](array)
del view
try:
    threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
    del {doomed}
    time.sleep(0)
except KeyboardInterrupt:
    print("heard")
cpu = stream = program = array = None
print(owner() is not None)
flag.fill(1)
while owner() is not None:
    time.sleep(0.01)
"""
    assert python("-c", HELD_UP.replace("program.hold[1, 1](array)", "") + code) == "heard\nTrue\n"


def test_ctrl_c_ends_a_build(python, host, tmp_path):
    """The compiler sends the signal itself, and goes on only once that has been heard."""
    compiler = tmp_path / "cc"
    compiler.write_text(
        f'#!/bin/sh\ncase "$*" in *-shared*) kill -INT "$TESTED"\n'
        f'until [ -e {tmp_path}/heard ]; do sleep 0.01; done; esac\nexec cc "$@"\n'
    )
    compiler.chmod(0o755)
    code = """
import dlgpu, os, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
os.environ["TESTED"] = str(os.getpid())
try:
    dlgpu.Context("host").build("kernel void interrupted() {}")
except KeyboardInterrupt:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    print("heard")
open("heard", "w").close()
"""
    assert python("-c", code, CC=str(compiler)) == "heard\n"
