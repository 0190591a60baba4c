"""Shares memory and streams with a stand-in for another library, on the fake CUDA driver.

The fake runs work only when a wait needs it, so a stream that is not ordered gives a stale value.
"""

import ctypes
import os

import dlgpu

PTX = b""".version 7.0
.target sm_50
.address_size 64
.visible .entry add(
\t.param .u64 to,
\t.param .u64 from,
\t.param .u32 amount,
\t.param .u32 count
)
{
\tret;
}
"""

fake = ctypes.CDLL(os.environ["DLGPU_CUDA_LIBRARY"])
fake.fake_take_violation.restype = ctypes.c_char_p
ours, theirs = dlgpu.Context("cuda"), dlgpu.Context("cuda")
our_add, their_add = ours.load(PTX).add, theirs.load(PTX).add


class ByInterface:
    """Like CuPy's array, it names the stream that its library works on."""

    def __init__(self, array, stream):
        self.array = array
        self.__cuda_array_interface__ = array.__cuda_array_interface__ | {"stream": stream}


class ByDLPack:
    """It does not tell that stream."""

    def __init__(self, array):
        self.__dlpack_device__ = array.__dlpack_device__
        self.array = array

    def __dlpack__(self, **how):
        return self.array.__dlpack__(**how)


def between_their_kernels(disguise, stream, waits):
    array, result = theirs.zeros(1, "u4"), theirs.empty(1, "u4")
    tensor = disguise(array)
    their_add[1, 1](array, array, 1, 1)
    our_add[1, 1, stream](tensor, tensor, 10, 1)
    cuda_driver = ctypes.addressof(ctypes.c_char.in_dll(fake, "fake_cuda"))
    assert (fake.fake_pending(ctypes.c_void_p(cuda_driver)) == 0) == waits
    their_add[1, 1](result, array, 100, 1)
    assert result.numpy() == [111]
    stream.synchronize()


for stream in (ours.stream, ours.wrap_stream(theirs.stream)):
    between_their_kernels(lambda array: ByInterface(array, theirs.stream.native), stream, False)
    between_their_kernels(ByDLPack, stream, True)

# A consumer comes after every stream of the producer's.
array, other = ours.array([5], "u4"), ours.new_stream()
our_add[1, 1, other](array, array, 1, 1)
assert theirs.asarray(array).numpy() == [6]
our_add[1, 1, other](array, array, 1, 1)
assert theirs.asarray(ByInterface(array, None)).numpy() == [7]

# So does a copy, which later work leaves alone.
our_add[1, 1, other](array, array, 1, 1)
copied = dlgpu._core.dlpack_take(array.__dlpack__(max_version=(1, 0), copy=True))
our_add[1, 1, other](array, array, 1, 1)
twin = ByInterface(array, None)
twin.__cuda_array_interface__["data"] = (copied[1], False)
assert copied[-1] == 2 and theirs.asarray(twin).numpy() == [8]

violation = fake.fake_take_violation()
assert not violation, violation
print("ordered")
