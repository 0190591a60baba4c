"""Sharing memory with NumPy, PyTorch and CuPy."""

import ctypes
import subprocess
import weakref
from pathlib import Path

import numpy as np
import pytest

import dlgpu

N = 1 << 20


def test_numpy_is_used_in_place_and_is_ready_at_once(host, saxpy_on):
    x, y = np.ones(N, "f4"), np.zeros((2, N), "f4")
    saxpy_on(host)[dlgpu.cover(N)](N, 2, x, y[1])
    assert y.sum(axis=1).tolist() == [0, 2 * N]
    product = np.empty((1, 1), "f4")
    dlgpu.gemm(host.asarray(x).reshape(1, N), x.reshape(N, 1), product)
    assert product == N


def test_numpy_takes_an_array_after_its_work_and_outlives_it(host, saxpy_on):
    x, stream = host.array(np.ones((2, N), "f4")), host.new_stream()
    saxpy_on(host)[dlgpu.cover(2 * N), stream](2 * N, 2, x, x)
    whole, row = np.from_dlpack(x), np.from_dlpack(x[1])
    del x
    host.zeros((2, N)).numpy()
    assert (row == 3).all() and row.ctypes.data == whole[1].ctypes.data


class BeforeVersionOne:
    def __init__(self, tensor):
        self.__dlpack_device__ = tensor.__dlpack_device__
        self.tensor = tensor

    def __dlpack__(self, stream=None):
        return self.tensor.__dlpack__(stream=stream)


@pytest.mark.parametrize("disguise", [lambda tensor: tensor, BeforeVersionOne])
def test_an_owner_lives_exactly_as_long_as_it_is_needed(host, disguise):
    values = np.arange(6, dtype="i2").reshape(3, 2)
    owner, array = weakref.ref(values), host.asarray(disguise(values))
    back, unused = np.from_dlpack(disguise(array[1:])), array.__dlpack__()
    del values, array, unused
    assert owner() is not None and back.tolist() == [[2, 3], [4, 5]]
    del back
    assert owner() is None


def test_tensors_that_do_not_suit_say_why(host, saxpy_on):
    launch, frozen = saxpy_on(host)[1, 1], np.zeros(4, "f4")
    frozen.flags.writeable = False
    for words, tensor in {
        "not contiguous": np.zeros((4, 4), "f4").T,
        "array of float64": np.zeros(4),
        "read-?only": frozen,
        "cannot be borrowed": np.zeros(4, ">f4"),
        "alignment": np.zeros(17, "u1")[1:].view("f4"),
    }.items():
        with pytest.raises(dlgpu.InvalidError, match=f"saxpy: parameter 3.*{words}"):
            launch(0, 1, None, tensor)
    launch(0, 1, np.zeros((4, 4), "f4")[:1, ::4], np.zeros((0, 4), "f4").T)


def test_other_devices_refuse_the_hosts_memory(gpu, program):
    if gpu.device.backend == "host":
        assert not hasattr(gpu.zeros(1), "__cuda_array_interface__")
        return
    with pytest.raises(dlgpu.InvalidError, match="host's memory.*Context.array"):
        program.saxpy[1, 1](0, 1, None, np.zeros(1, "f4"))
    with pytest.raises((BufferError, RuntimeError)):
        np.from_dlpack(gpu.zeros(1))


def fields_of(capsule):
    """The flags and the address of a tensor of DLPack 1."""
    get = ctypes.PYFUNCTYPE(ctypes.POINTER(ctypes.c_uint64), ctypes.py_object, ctypes.c_char_p)
    return get(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")[3:5]


class Asking:
    """Adds its own wishes to the consumer's."""

    def __init__(self, array, **wishes):
        self.array, self.wishes = array, wishes

    def __dlpack_device__(self):
        return self.wishes.get("dl_device") or self.array.__dlpack_device__()

    def __dlpack__(self, **how):
        return self.array.__dlpack__(**how | self.wishes)


def test_any_array_is_lent_to_the_host_as_a_copy(gpu):
    array, on_host = gpu.array([[1, 2], [3, 4]], "i2"), {"dl_device": (1, 0)}
    copy = np.from_dlpack(Asking(array, copy=True, **on_host))
    array.fill(0)
    assert array.sum() == 0 and copy.tolist() == [[1, 2], [3, 4]]
    is_elsewhere = gpu.device.backend != "host"
    assert fields_of(array.__dlpack__(max_version=(1, 0), **on_host))[0] == 2 * is_elsewhere
    with pytest.raises(ValueError, match="stream"):
        array.__dlpack__(stream=1, **on_host)
    with pytest.raises(BufferError):
        array.__dlpack__(copy=False, dl_device=(1, 0) if is_elsewhere else (2, 0))


def test_an_empty_array_is_lent_with_no_address(host):
    assert fields_of(host.zeros(4)[2:2].__dlpack__(max_version=(1, 0))) == [0, 0]


def test_a_copy_is_not_taken_for_the_tensor(host):
    with pytest.raises(dlgpu.InvalidError, match="only a copy"):
        host.asarray(Asking(host.zeros(1), copy=True))


def test_streams_are_ordered_on_a_fake_cuda(python, project, tmp_path):
    fake = project / "tests/drivers/fake"
    options = ["-shared", "-fPIC", "-D_GNU_SOURCE", "-o", tmp_path / "libfake.so"]
    options += [f"-I{project / folder}" for folder in ("include", "src", "tests/drivers")]
    subprocess.run(["cc", *options, *fake.glob("common/*.c"), *fake.glob("cuda/*.c")], check=True)
    script = Path(__file__).with_name("on_fake_cuda.py")
    assert python(script, DLGPU_CUDA_LIBRARY=str(tmp_path / "libfake.so")) == "ordered\n"


# ---- PyTorch and CuPy ----


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def torch_on_cuda(torch, cuda):
    if not torch.cuda.is_available():
        pytest.skip("PyTorch finds no CUDA device")
    return torch


def test_pytorch_on_the_host(torch, host, saxpy_on):
    launch, x, y = saxpy_on(host)[1, 4], torch.ones(4), torch.zeros(4)
    launch(4, 2, x, y)
    assert y.tolist() == [2] * 4
    for dtype in (torch.bfloat16, torch.bool, torch.complex64):
        tensor = torch.ones(2, 3, dtype=dtype)
        back = torch.from_dlpack(host.asarray(tensor))
        assert back.data_ptr() == tensor.data_ptr() and torch.equal(back, tensor)
    assert host.zeros(1, torch.bfloat16).dtype == "bfloat16"
    with pytest.raises(dlgpu.InvalidError, match="detach"):
        launch(4, 2, x.requires_grad_(), y)


def test_the_pytorch_example(torch, python, project):
    assert "are right" in python(project / "examples/pytorch.py")


def alternate(launch, x, y, busy):
    """The library's slow work comes first, so that a kernel that did not wait would overtake it."""
    for _ in range(50):
        busy = busy @ busy
        x += 1
        launch(N, 1, x * 1, y)  # a temporary, which its library would soon use again
        y -= x
    assert float(abs(y).max()) == 0


@pytest.mark.parametrize("shares_stream", [False, True])
def test_pytorch_on_cuda_under_load(torch_on_cuda, cuda, saxpy_on, shares_stream):
    torch = torch_on_cuda
    for theirs in (torch.cuda.default_stream(), torch.cuda.Stream()):
        stream = cuda.wrap_stream(theirs) if shares_stream else cuda.stream
        with torch.cuda.stream(theirs):
            x, y = torch.zeros(2, N, device="cuda")
            launch = saxpy_on(cuda)[dlgpu.cover(N), stream]
            alternate(launch, x, y, torch.eye(2048, device="cuda"))


@pytest.mark.parametrize("shares_stream", [False, True])
def test_cupy_under_load(cuda, saxpy_on, shares_stream):
    cupy = pytest.importorskip("cupy")
    for theirs in (cupy.cuda.Stream.null, cupy.cuda.Stream(non_blocking=True)):
        stream = cuda.wrap_stream(theirs) if shares_stream else cuda.stream
        with theirs:
            x, y = cupy.zeros((2, N), "f4")
            alternate(saxpy_on(cuda)[dlgpu.cover(N), stream], x, y, cupy.eye(2048, dtype="f4"))


def busy_array(cuda, saxpy):
    x, ones = cuda.zeros(N), cuda.array(np.ones(N, "f4"))
    for _ in range(500):
        saxpy[dlgpu.cover(N)](N, 1, ones, x)
    return x


def test_pytorch_takes_an_array_on_cuda(torch_on_cuda, cuda, saxpy_on):
    torch = torch_on_cuda
    for take in (torch.from_dlpack, lambda array: torch.as_tensor(array, device="cuda")):
        array = busy_array(cuda, saxpy_on(cuda))
        tensor = take(array)
        assert tensor.min() == 500
        assert tensor.data_ptr() == array.__cuda_array_interface__["data"][0]
        assert tensor.data_ptr() == cuda.asarray(tensor).__cuda_array_interface__["data"][0]


def test_cupy_takes_an_array(cuda, saxpy_on):
    cupy = pytest.importorskip("cupy")
    for take in (cupy.from_dlpack, cupy.asarray):
        array = busy_array(cuda, saxpy_on(cuda))
        tensor = take(array)
        assert tensor.min() == 500
        assert tensor.data.ptr == array.__cuda_array_interface__["data"][0]
        assert tensor.data.ptr == cuda.asarray(tensor).__cuda_array_interface__["data"][0]
