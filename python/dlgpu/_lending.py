"""Lending arrays to other libraries, through DLPack or __cuda_array_interface__."""

from __future__ import annotations

from . import _core
from ._errors import InvalidError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._array import Array

# DLPack's kinds of device, and the flags of a tensor.
CPU, CUDA, PINNED, OPENCL, MANAGED = 1, 2, 3, 4, 13
IS_READ_ONLY, IS_COPY = 1, 2
# To both protocols, the stream 1 is the legacy default stream, whose handle is 0.
LEGACY_STREAM = 1
_NO_STREAM = -1


def native_stream(number: int) -> int:
    return 0 if number == LEGACY_STREAM else number


def device_of(array: Array) -> tuple[int, int]:
    device = array.context.device
    return {"host": CPU, "cuda": CUDA}.get(device.backend, OPENCL), device.ordinal


def _address_of(array: Array) -> int:
    return _core.address(array._dlgpu_value) if array.size else 0


def _copy_on_host(array: Array) -> tuple[object, int]:
    stored = array._stored(None)
    return stored, stored.ctypes.data if array.size else 0


def _copy_on_device(array: Array) -> tuple[object, int]:
    twin = array.context.empty(array.shape, array.dtype)
    array.context.synchronize()
    twin.set(array)
    array.context.stream.synchronize()
    return twin._dlgpu_value, _address_of(twin)


def _in_place(array: Array, stream: int | None) -> tuple[object, int]:
    address = _address_of(array)
    if array.context.device.backend == "host":
        array.context.synchronize()
    elif stream != _NO_STREAM:
        for ours in array.context._streams():
            _core.lead_foreign(ours._handle, native_stream(stream or LEGACY_STREAM))
    return array._dlgpu_value, address


def capsule_of(
    array: Array,
    stream: int | None,
    is_versioned: bool,
    wanted: tuple[int, int] | None,
    copy: bool | None,
) -> Any:
    own = device_of(array)
    device = own if wanted is None else (int(wanted[0]), wanted[1])
    if device[0] == OPENCL:
        raise BufferError("memory on OpenCL has no address to lend; copy it with numpy()")
    if device != own and (device != (CPU, 0) or copy is False):
        raise BufferError("an array is lent where it lies, or else as a copy on the host")
    if device[0] == CPU and stream is not None:
        raise InvalidError(f"the host has no stream {stream}; it must be None")
    is_copy = copy or device != own
    if is_copy:
        owner, address = (_copy_on_host if device[0] == CPU else _copy_on_device)(array)
    else:
        owner, address = _in_place(array, stream)
    flags = IS_COPY if is_copy else 0
    return _core.dlpack_give(
        owner, address, device, array._element.dlpack, array.shape, is_versioned, flags
    )


def cuda_interface_of(array: Array) -> dict[str, Any]:
    if array.context.device.backend != "cuda" or array.dtype == "bfloat16":
        raise AttributeError("only arrays on CUDA have this interface, and none of bfloat16")
    array.context.synchronize()
    return {
        "version": 3,
        "shape": array.shape,
        "typestr": array._element.blank(()).dtype.str,
        "data": (_address_of(array), False),
        "strides": None,
        "stream": None,
    }
