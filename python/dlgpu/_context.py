"""The use of one device, which makes all other objects."""

from __future__ import annotations

import math
import os
import weakref

from . import _core
from ._array import Array, lengths_of
from ._device import Device
from ._errors import InvalidError, NotFoundError, UnsupportedError
from ._foreign import borrow
from ._graph import Recorder
from ._image import Image
from ._program import Program, source_of
from ._stream import Stream
from ._types import element_of
from ._waiting import on_own_thread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

    from ._array import Shape


def _handle_of(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        protocol = stream.__cuda_stream__
        return int((protocol() if callable(protocol) else protocol)[1])
    for name in ("cuda_stream", "ptr"):  # PyTorch's and CuPy's, before that protocol
        if hasattr(stream, name):
            return int(getattr(stream, name))
    raise TypeError(f"a {type(stream).__name__} is no CUDA stream")


def _contents_of(path: os.PathLike[str]) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise NotFoundError(f"cannot read {path}: {error.strerror}") from error


class Context:
    """Opens the first device that matches a selector, such as "gpu,host" or "cuda:1".

    Work goes to its default `stream`, unless a call is given another.
    """

    def __init__(self, selector: str | Device | None = None) -> None:
        chosen = selector.selector if isinstance(selector, Device) else selector
        self._handle = _core.context_create(chosen)
        self.device = Device(**_core.context_device(self._handle))
        self._living: set[weakref.ref[Stream]] = set()
        self.stream = self._add_stream(_core.default_stream(self._handle))

    def __repr__(self) -> str:
        return f"<dlgpu.Context on {self.device.name} ({self.device.selector})>"

    # ---- Streams ----

    def _add_stream(self, handle: _core.Stream) -> Stream:
        stream = Stream(handle, self.device)
        self._living.add(weakref.ref(stream, self._living.discard))
        return stream

    def _streams(self) -> list[Stream]:
        """A WeakSet could not be walked while another thread adds to it."""
        return [stream for ref in self._living.copy() if (stream := ref())]

    def _drained(self, stream: Stream | None) -> _core.Stream:
        """For a call that waits: waiting here first is what lets Ctrl-C be heard."""
        (stream or self).synchronize()
        return (stream or self.stream)._handle

    def synchronize(self) -> None:
        """Waits for the work of all its streams."""
        for stream in self._streams():
            stream.synchronize()

    def new_stream(self, *, high_priority: bool = False) -> Stream:
        return self._add_stream(_core.stream_create(self._handle, high_priority))

    def wrap_stream(self, stream: object) -> Stream:
        """A CUDA stream of PyTorch, CuPy or another library, as one of ours. Keep it for reuse."""
        if self.device.backend != "cuda":
            raise UnsupportedError(f"this context is on {self.device.backend}, not on CUDA")
        return self._add_stream(_core.stream_wrap(self._handle, _handle_of(stream), stream))

    def record(self) -> Recorder:
        """Starts a graph."""
        return Recorder(self)

    # ---- Programs ----

    def build(
        self,
        source: str | os.PathLike[str],
        *,
        name: str = "",
        options: Iterable[str] = (),
        instances: Iterable[str] = (),
        headers: Mapping[str, str] | None = None,
    ) -> Program:
        """Compiles CUDA C++ or OpenCL C, given as text or as the Path of a file.

        A text's `name` is for messages, and tells the language if it ends in ".cu" or ".cl".
        Options are such as "-DN=4", instances such as "scale<float>", and headers are texts by
        the name that #include gives.
        """
        fields = source_of(source, name, options, instances, headers)
        return Program(self, on_own_thread(lambda: _core.build(self._handle, fields)))

    def load(self, code: bytes | os.PathLike[str]) -> Program:
        """Loads a bundle, PTX, a cubin or a fatbin."""
        data = _contents_of(code) if isinstance(code, os.PathLike) else bytes(memoryview(code))
        return Program(self, on_own_thread(lambda: _core.load(self._handle, data)))

    # ---- Memory ----

    def empty(self, shape: Shape, dtype: object = "float32") -> Array:
        """An array with undefined contents."""
        lengths, element = lengths_of(shape), element_of(dtype)
        if min(lengths, default=0) < 0:
            raise InvalidError(f"the shape {lengths} has a negative length")
        memory = _core.allocate(self._handle, math.prod(lengths) * element.size, element.c_type)
        return Array(self, memory, lengths, element)

    def zeros(
        self, shape: Shape, dtype: object = "float32", *, stream: Stream | None = None
    ) -> Array:
        """An array of zeros, which are queued on the stream."""
        array = self.empty(shape, dtype)
        stream = stream or self.stream
        _core.fill(stream._handle, array._dlgpu_value, b"\0")
        stream._uses(array)
        return array

    def array(self, values: object, dtype: object = None, *, stream: Stream | None = None) -> Array:
        """A copy of anything that numpy.asarray takes. It is complete when this returns."""
        import numpy as np

        given = np.asarray(values) if dtype is None else values
        own = values.dtype if isinstance(values, Array) else getattr(given, "dtype", None)
        element = element_of(own if dtype is None else dtype)
        stored = element.encode(given)
        array = self.empty(stored.shape, element.name)
        _core.upload(self._drained(stream or self.stream), array._dlgpu_value, stored)
        return array

    def asarray(self, tensor: object, *, stream: Stream | None = None) -> Array:
        """Another library's tensor as an array, with no copy.

        It must be contiguous, and on this device. Later work on the stream comes after what that
        library has queued for it.
        """
        if isinstance(tensor, Array) and tensor.context is self:
            return tensor
        return borrow(self, tensor, stream or self.stream)

    def image(self, shape: Shape, dtype: object = "float32", *, normalized: bool = False) -> Image:
        """An image with undefined contents, in NumPy's order, as (height, width, channels).

        With `normalized`, a kernel sees integers as floats up to 1.
        """
        return Image(self, lengths_of(shape), dtype, normalized)
