"""Programs, launches, streams, graphs and images, on every device."""

import ctypes
import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import dlgpu


def test_each_way_to_give_dimensions(gpu, program):
    x, y = gpu.array(np.ones(100, "f4")), gpu.zeros(100)
    stream = gpu.stream
    ways = [(2, 64), ((2,), (64, 1, 1), 0), (np.int64(2), 64, stream), dlgpu.cover(100)]
    ways += [(dlgpu.exactly(100, block=20), stream)]
    for way in ways:
        program.saxpy[way](100, 1, x, y)
    assert (y.numpy() == len(ways)).all()
    numbers = gpu.array(range(6), "i4")
    program.reverse[1, (3, 2), 24](numbers)
    assert numbers.numpy().tolist() == [5, 4, 3, 2, 1, 0]


@pytest.mark.parametrize(
    "way, error",
    [
        (4, TypeError),
        ((), TypeError),
        ((1, 2.5), TypeError),
        ((1, 1, "stream"), TypeError),
        ((-1, 1), ValueError),
        (((1, 1, 1, 1), 1), ValueError),
        ((1, 1 << 20), dlgpu.LimitError),
    ],
)
def test_bad_dimensions(program, way, error):
    with pytest.raises(error):
        program.saxpy[way](0, 1, None, None)


def test_numbers_null_and_variables(gpu, program):
    out = gpu.empty(6, "i8")
    program.variable("bonus", "i4")[1] = 7
    program.values[1, 1](out, -3, 2**64 - 1, 4, True, None)
    assert out.numpy().tolist() == [-3, -1, 4, 1, 1, 7]
    program.values[1, 1](out, np.int64(5), np.uint8(6), np.float64(8), np.False_, out.view("i4"))
    assert out.numpy().tolist() == [5, 6, 8, 0, 0, 7]


class Range(ctypes.Structure):
    _fields_ = [("low", ctypes.c_float), ("high", ctypes.c_float), ("rest", ctypes.c_double * 4)]


def test_structs(gpu, program):
    record = np.array([(3, 9, 0)], [("low", "f4"), ("high", "f4"), ("rest", "f8", 4)])[0]
    x = gpu.zeros(1)
    for low, value in enumerate([struct.pack("ff32x", 1, 9), Range(2, 9), record], 1):
        program.clamp_to[1, 1](value, x)
        assert x.numpy() == [low]


def test_bad_arguments_name_the_parameter(gpu, program):
    x, launch = gpu.zeros(1), program.saxpy[1, 1]
    for args, error, words in [
        ((1, 1, x), dlgpu.InvalidError, "expected 4 arguments"),
        ((1.5, 1, x, x), dlgpu.InvalidError, "parameter 0.*float 1.5"),
        ((2**31, 1, x, x), dlgpu.InvalidError, "out of its range"),
        ((2**64, 1, x, x), OverflowError, "too big"),
        ((1, 1, x.view("i4"), x), dlgpu.InvalidError, "parameter 2.*array of int32"),
        ((1, 1, x, [1.0]), TypeError, "saxpy: parameter 3.*list"),
        ((1, "1", x, x), TypeError, "parameter 1.*str"),
        ((1, 1, x, dlgpu.Context(gpu.device).zeros(1)), dlgpu.InvalidError, "another context"),
        ((0,) * 300, TypeError, "300 arguments"),
    ]:
        with pytest.raises(error, match=words):
            launch(*args)
    with pytest.raises(TypeError, match=r"saxpy\[blocks, threads\]"):
        program.saxpy(1, 1, x, x)


def test_missing_kernels_and_bad_sources(gpu, program, tmp_path):
    assert not hasattr(program, "absent")
    with pytest.raises(dlgpu.NotFoundError, match="saxpy"):
        program["absent"]
    with pytest.raises(dlgpu.CompileError, match=r"(?s)bad\.cu.*oops"):
        gpu.build("__global__ void k() { oops; }", name="bad.cu")
    for call in (gpu.build, gpu.load):
        with pytest.raises(dlgpu.NotFoundError, match="absent"):
            call(tmp_path / "absent.cu")
    with pytest.raises(dlgpu.InvalidError):
        gpu.load(b"no bundle")


def test_files_options_headers_instances_and_bundles(gpu, tmp_path):
    path = tmp_path / "größe.cu"
    path.write_text('#include "b.h"\ntemplate <class T> __global__ void put(T *x) { *x += A + B; }')
    how = {"options": "-DA=1", "headers": {"b.h": "#define B 2"}, "instances": ["put<int>"]}
    built, x = gpu.build(path, **how), gpu.zeros(1, "i4")
    (tmp_path / "put.dlgpu").write_bytes(dlgpu.compile(path, **how))
    for program in (built, gpu.load(built.export()), gpu.load(tmp_path / "put.dlgpu")):
        program["put<int>"][1, 1](x)
    assert x.numpy() == [9] and built.log == ""


def test_opencl_c_with_local_memory_offsets_and_images(gpu):
    program = gpu.build("""
        kernel void shift(read_only image2d_t from, write_only image2d_t to, sampler_t how,
                          local float4 *room) {
          int2 at = (int2)(get_global_id(0), get_global_id(1));
          *room = read_imagef(from, how, at + (int2)(1, 0));
          write_imagef(to, at, *room);
        }""")
    texels = np.arange(24, dtype="u1").reshape(2, 3, 4)
    source, result = gpu.image(texels.shape, "u1", normalized=True), gpu.image(texels.shape)
    source.set(texels)
    result.set(np.zeros(texels.shape))
    dims = dlgpu.exactly(3, 1, block=1, offset=(0, 1))
    program.shift[dims](source, result, dlgpu.sampler("edge"), dlgpu.local(16))
    wanted = [np.zeros((3, 4)), texels[1, [1, 2, 2]] / 255]
    np.testing.assert_allclose(result.numpy(), wanted, atol=1e-6)
    for shape, dtype in [((2, 3), "f4"), ((2, 0, 4), "f4"), ((2, 4), "f8")]:
        with pytest.raises(dlgpu.InvalidError):
            gpu.image(shape, dtype)


def test_events_order_streams(gpu, program):
    first, second = gpu.new_stream(), gpu.new_stream(high_priority=True)
    x = gpu.array(np.ones(1 << 16, "f4"))
    start = first.record()
    for _ in range(10):
        program.saxpy[256, 256, first](x.size, 1, x, x)
    end = first.record()
    second.wait(end)
    assert (x.numpy(stream=second) == 1024).all()
    assert end.milliseconds_since(start) > 0 and end.is_done()
    gpu.synchronize()
    assert first.is_idle()


def test_a_graph_keeps_its_arrays_and_takes_new_arguments(gpu, program):
    y, recorder = gpu.zeros(2), gpu.record()
    x = gpu.empty(2)
    x.fill(3, stream=recorder)
    program.saxpy[1, 2, recorder](2, 1, x, y)
    del x
    graph = recorder.end()
    assert y.sum() == 0
    graph.launch()
    graph.set_argument(0, 1, np.float32(10))
    graph.set_argument(0, 2, gpu.array([1, 2], "f4"))
    graph.launch()
    assert y.numpy().tolist() == [13, 23]
    with pytest.raises(TypeError, match="live"):
        recorder.end()
    with pytest.raises(dlgpu.InvalidError, match="asarray"):
        program.saxpy[1, 2, gpu.record()](2, 1, np.ones(2, "f4"), y)


def test_threads_share_a_context(gpu, program):
    def work(number):
        stream = gpu.new_stream()
        x, y = gpu.array([number], "f4"), gpu.zeros(1, stream=stream)
        for _ in range(100):
            program.saxpy[1, 1, stream](1, 1, x, y)
        return y.numpy()[0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(8))) == [100 * number for number in range(8)]
