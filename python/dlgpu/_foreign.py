"""Borrowing other libraries' tensors, through DLPack or __cuda_array_interface__."""

from __future__ import annotations

import math
import sys

from . import _core
from ._array import Array
from ._errors import InvalidError
from ._lending import (
    CPU,
    CUDA,
    IS_COPY,
    IS_READ_ONLY,
    LEGACY_STREAM,
    MANAGED,
    PINNED,
    native_stream,
)
from ._types import BY_DLPACK, element_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ._context import Context
    from ._stream import Stream
    from ._types import Element

# DLPack's kinds of device, by the back end that reaches them.
_BACKENDS = {CPU: "host", PINNED: "host", CUDA: "cuda", MANAGED: "cuda"}


def is_tensor(value: object) -> bool:
    """It looks at the type first, since reading the interface may wait or fail."""
    names = ("__dlpack__", "__cuda_array_interface__")
    return any(hasattr(type(value), name) for name in names) or hasattr(value, names[1])


def _is_contiguous(shape: Sequence[int], strides: Sequence[int], step: int) -> bool:
    for length, stride in zip(reversed(shape), reversed(strides), strict=True):
        if length > 1 and stride != step:
            return 0 in shape
        step *= length
    return True


def _wrap(
    context: Context, owner: object, address: int, shape: Sequence[int], element: Element
) -> Array:
    size = math.prod(shape) * element.size
    memory = _core.wrap(context._handle, address, size, element.c_type, owner)
    return Array(context, memory, tuple(shape), element)


def _check_layout(
    shape: Sequence[int], strides: Sequence[int] | None, step: int, is_read_only: bool
) -> None:
    if strides is not None and not _is_contiguous(shape, strides, step):
        raise InvalidError(
            f"the tensor is not contiguous: it has the shape {tuple(shape)} and the strides "
            f"{tuple(strides)}"
        )
    if is_read_only:
        raise InvalidError("the tensor is read-only, and a kernel could write to it; pass a copy")


def _check_device(context: Context, backend: str | None, ordinal: int | None) -> None:
    ours = context.device
    if backend == ours.backend and (backend == "host" or ordinal in (None, ours.ordinal)):
        return
    place = {"host": "in the host's memory", "cuda": f"on CUDA device {ordinal or 0}"}
    raise InvalidError(
        f"the tensor is {place.get(backend or '', 'on another kind of device')}, and the context "
        f"is on {ours.name} ({ours.backend}:{ours.ordinal}); move it there, or copy it with "
        "Context.array"
    )


def _capsule_of(tensor: Any, stream: int | None) -> object:
    try:
        return tensor.__dlpack__(stream=stream, max_version=(1, 0), copy=False)
    except TypeError:  # it is from before version 1
        return tensor.__dlpack__(stream=stream)


def _by_dlpack(context: Context, tensor: Any, stream: Stream) -> Array:
    kind, ordinal = tensor.__dlpack_device__()
    _check_device(context, _BACKENDS.get(kind), None if kind == MANAGED else ordinal)
    number = stream.native or LEGACY_STREAM if context.device.backend == "cuda" else None
    try:
        taken = _core.dlpack_take(_capsule_of(tensor, number))
    except (BufferError, RuntimeError) as error:
        raise InvalidError(f"the tensor cannot be borrowed: {error}") from error
    owner, address, dlpack_type, shape, strides, flags = taken
    if flags & IS_COPY:
        raise InvalidError("the tensor's library lends only a copy, where a kernel's work is lost")
    if dlpack_type not in BY_DLPACK:
        raise InvalidError(f"an array cannot hold the tensor's type, {dlpack_type} to DLPack")
    _check_layout(shape, strides, 1, bool(flags & IS_READ_ONLY))
    return _wrap(context, owner, address, shape, BY_DLPACK[dlpack_type])


def _by_cuda_interface(context: Context, tensor: Any, stream: Stream) -> Array:
    interface = tensor.__cuda_array_interface__
    address, is_read_only = interface["data"]
    is_known = context.device.backend == "cuda" and address
    _check_device(context, "cuda", _core.ordinal_at(address) if is_known else None)
    if interface.get("mask") is not None or interface["typestr"].startswith(">"):
        raise InvalidError("the tensor has a mask, or its bytes are in the other order")
    element = element_of(interface["typestr"])
    _check_layout(interface["shape"], interface.get("strides"), element.size, is_read_only)
    if interface.get("stream") is not None:
        _core.follow_foreign(stream._handle, native_stream(interface["stream"]))
    return _wrap(context, tensor, address, interface["shape"], element)


def borrow(context: Context, tensor: object, stream: Stream) -> Array:
    """Its memory as an array. Later work on the stream comes after what its library has queued."""
    if not is_tensor(tensor):
        raise TypeError(f"a {type(tensor).__name__} is no tensor; copy it with Context.array")
    by_protocol = _by_dlpack if hasattr(tensor, "__dlpack__") else _by_cuda_interface
    return by_protocol(context, tensor, stream)


def _current_stream(tensor: Any) -> int | None:
    """Where its library will queue its next work on it, if that can be known."""
    torch = sys.modules.get("torch")
    if torch and isinstance(tensor, torch.Tensor):
        return int(torch.cuda.current_stream(tensor.device).cuda_stream)
    number = getattr(tensor, "__cuda_array_interface__", {}).get("stream")
    return None if number is None else native_stream(number)


class Loans:
    """The tensors that one call is given as they are."""

    def __init__(self, context: Context, stream: Stream) -> None:
        self._context = context
        self._stream = stream
        self._taken: list[tuple[object, Array]] = []

    def take(self, tensor: object) -> Array:
        if isinstance(tensor, Array):
            return tensor
        if self._stream._recorded is not None:
            raise InvalidError("a graph takes a tensor only through Context.asarray")
        array = borrow(self._context, tensor, self._stream)
        self._taken.append((tensor, array))
        return array

    def settle(self) -> None:
        """Follows the call. What their libraries do with the tensors next will come after it."""
        if not self._taken:
            return
        is_cuda = self._context.device.backend == "cuda"
        theirs = {_current_stream(tensor) if is_cuda else None for tensor, _ in self._taken}
        for native in theirs:
            if native is not None:
                _core.lead_foreign(self._stream._handle, native)
        for _, array in self._taken:
            self._stream._borrow(array._dlgpu_value, array.nbytes)
        if None in theirs:
            self._stream.synchronize()
