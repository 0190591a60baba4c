"""Arrays and matrix products, on every device."""

import numpy as np
import pytest

import dlgpu


def test_every_type_goes_there_and_back(gpu):
    for dtype in "?bBhHiIqQefdFD":
        values = np.arange(6).reshape(2, 3).astype(dtype)
        array = gpu.array(values)
        assert (array.shape, array.nbytes) == (values.shape, values.nbytes)
        assert values.dtype == array.dtype == array.numpy().dtype
        array[0] = values[1, 2]
        values[0] = values[1, 2]
        assert np.array_equal(array, values)


def test_values_with_gaps_or_swapped_bytes_are_copied_rightly(gpu):
    values = np.arange(12, dtype=">i4").reshape(3, 4).T[::2]
    assert gpu.array(values).numpy().tolist() == values.tolist()
    assert gpu.array(2.5).numpy().shape == () and gpu.array([]).numpy().size == 0


def test_bfloat16_is_rounded_and_widened(gpu):
    array = gpu.array([1.5, 257, 259, np.nan, -np.inf], "bfloat16")
    np.testing.assert_equal(gpu.array(array).numpy(), [1.5, 256, 260, np.nan, -np.inf])
    assert gpu.array(array).dtype == "bfloat16" and array.view("u2").numpy()[0] == 0x3FC0


def test_views_share_memory(gpu):
    array = gpu.zeros((4, 2), "i4")
    array[-1] = [1, 2]
    array[1:3][1:].set(array[3:])
    array.reshape(-1)[:1].fill(-9)
    assert array.numpy().tolist() == [[-9, 0], [0, 0], [1, 2], [1, 2]]
    assert array.sum() == -3 and array.view("u1").shape == (4, 8)
    assert array[9:].shape == array[3:1].shape == (0, 2)


def test_mistakes(gpu):
    array = gpu.zeros((4, 3))
    for words, mistake in {
        "not contiguous": lambda: array[::2],
        "first axis": lambda: array[0, 1],
        "cannot have the shape": lambda: array.reshape(5, -1),
        "whole number": lambda: array.view("f8"),
        r"not \(3, 4\)": lambda: array.set(np.zeros((3, 4))),
        "not int32": lambda: array.set(array.view("i4")),
        "one number": lambda: array.fill([1, 2]),
        "negative": lambda: gpu.empty((-1, -1)),
        "cannot hold": lambda: gpu.array(["text"]),
    }.items():
        with pytest.raises(dlgpu.InvalidError, match=words):
            mistake()
    with pytest.raises(IndexError):
        array[4]
    with pytest.raises(dlgpu.LimitError):
        gpu.empty(1 << 60, "u1")


def test_products(gpu):
    a, b = np.arange(12, dtype="f4").reshape(2, 3, 2), np.arange(8, dtype="f4").reshape(2, 4)
    assert np.array_equal(gpu.array(a) @ gpu.array(b), a @ b)
    c = gpu.array(np.ones((2, 3, 4), "f4"))
    turned = gpu.array(a.swapaxes(1, 2)), gpu.array(b.T)
    assert dlgpu.gemm(*turned, c, alpha=2, beta=3, transpose_a=True, transpose_b=True) is c
    assert np.array_equal(c, 2 * a @ b + 3)
    assert (gpu.empty((0, 2, 2)) @ gpu.empty((2, 2))).shape == (0, 2, 2)
    for words, matrices in {
        "cannot be multiplied": (c, c),
        "matrix of floats": (c.view("i4"), c),
        "c must have": (gpu.array(a), gpu.array(b), c[0]),
        "one type": (gpu.array(a), gpu.array(b, "f2")),
    }.items():
        with pytest.raises(dlgpu.InvalidError, match=words):
            dlgpu.gemm(*matrices)
