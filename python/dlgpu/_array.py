"""Arrays on a device."""

from __future__ import annotations

import math
import operator
import sys

from . import _core, _lending
from ._errors import InvalidError, UnsupportedError
from ._types import element_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, SupportsIndex

    from numpy.typing import NDArray

    from ._context import Context
    from ._stream import Stream
    from ._types import Element

    Shape = SupportsIndex | Sequence[SupportsIndex]


def lengths_of(shape: Any) -> tuple[int, ...]:
    return tuple(map(operator.index, shape if hasattr(shape, "__len__") else (shape,)))


class Array:
    """Elements on a device, row by row with no gaps. Made by a `Context`."""

    def __init__(
        self, context: Context, memory: _core.Value, shape: tuple[int, ...], element: Element
    ) -> None:
        self._context = context
        self._dlgpu_value = memory
        self._shape = shape
        self._element = element

    @property
    def context(self) -> Context:
        return self._context

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> str:
        """A name such as "float32", which compares equal to NumPy's dtype."""
        return self._element.name

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    @property
    def nbytes(self) -> int:
        return self.size * self._element.size

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("an array with no axes has no length")
        return self._shape[0]

    def __repr__(self) -> str:
        return f"<dlgpu.Array {self.dtype}{list(self._shape)} on {self._context.device.name}>"

    # ---- Views ----

    def _view(self, offset: int, shape: tuple[int, ...], element: Element) -> Array:
        size = math.prod(shape) * element.size
        memory = _core.view(self._dlgpu_value, offset, size, element.c_type)
        return Array(self._context, memory, shape, element)

    def __getitem__(self, index: int | slice) -> Array:
        """A view of one row, or of a run of them."""
        if not isinstance(index, slice) and not hasattr(index, "__index__"):
            raise InvalidError(f"an index is a number or a slice of the first axis, not {index}")
        rows, rest = range(len(self))[index], self._shape[1:]
        row_bytes = math.prod(rest) * self._element.size
        if isinstance(rows, int):
            return self._view(rows * row_bytes, rest, self._element)
        if rows.step != 1:
            raise InvalidError(f"a slice with a step of {rows.step} is not contiguous")
        return self._view(rows.start * row_bytes, (len(rows), *rest), self._element)

    def reshape(self, shape: Shape, *more: int) -> Array:
        """A view of all elements. One length may be -1, for the rest."""
        given = lengths = lengths_of(shape) + lengths_of(more)
        others = -math.prod(given)
        if given.count(-1) == 1 and others:
            lengths = tuple(self.size // others if n == -1 else n for n in given)
        if math.prod(lengths) != self.size or min(lengths, default=0) < 0:
            raise InvalidError(f"{self.size} elements cannot have the shape {given}")
        return self._view(0, lengths, self._element)

    def view(self, dtype: object) -> Array:
        """The same bytes as another type. If its size differs, so does the last axis."""
        element = element_of(dtype)
        if element.size == self._element.size:
            return self._view(0, self._shape, element)
        if not self._shape or self._shape[-1] * self._element.size % element.size:
            raise InvalidError(f"the last axis of {self} is no whole number of {element.name}")
        last = self._shape[-1] * self._element.size // element.size
        return self._view(0, (*self._shape[:-1], last), element)

    # ---- Contents ----

    def _stored(self, stream: Stream | None) -> NDArray[Any]:
        stored = self._element.blank(self._shape)
        _core.download(self._context._drained(stream), self._dlgpu_value, stored)
        return stored

    def numpy(self, *, stream: Stream | None = None) -> NDArray[Any]:
        """A copy on the host, after the work of that stream or else of all. Bfloat16 is widened."""
        return self._element.decode(self._stored(stream))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise InvalidError("this needs a copy; on the host, numpy.from_dlpack needs none")
        return self.numpy() if dtype is None else self.numpy().astype(dtype, copy=False)

    def set(self, values: object, *, stream: Stream | None = None) -> None:
        """Copies in values of the same shape.

        A copy of another `Array` is only queued. Any other values are converted as NumPy would,
        and copied after the work of that stream or else of all.
        """
        given = values if isinstance(values, Array) else self._element.encode(values)
        if given.shape != self._shape:
            raise InvalidError(f"the array has the shape {self._shape}, not {given.shape}")
        if not isinstance(given, Array):
            _core.upload(self._context._drained(stream), self._dlgpu_value, given)
            return
        if given.dtype != self.dtype:
            raise InvalidError(f"the array holds {self.dtype}, not {given.dtype}")
        stream = stream or self._context.stream
        _core.copy(stream._handle, self._dlgpu_value, given._dlgpu_value)
        stream._uses(self, given)

    def __setitem__(self, index: int | slice, values: object) -> None:
        """Fills the rows with one number, or sets them."""
        if isinstance(values, Array) or hasattr(values, "__len__"):
            self[index].set(values)
        else:
            self[index].fill(values)

    def fill(self, value: object, *, stream: Stream | None = None) -> None:
        """Queues setting every element to one number."""
        pattern = self._element.encode(value)
        if pattern.size != 1:
            raise InvalidError(f"a fill takes one number, not {pattern.size}")
        stream = stream or self._context.stream
        _core.fill(stream._handle, self._dlgpu_value, pattern.tobytes())
        stream._uses(self)

    def sum(self, *, stream: Stream | None = None) -> int | float:
        """Adds up real numbers on the device, after the work of that stream or else of all."""
        if self.dtype.startswith("complex"):
            raise UnsupportedError("complex numbers cannot be summed")
        total = _core.sum(self._context._drained(stream), self._dlgpu_value)
        if self.dtype.startswith("float"):
            return memoryview(total).cast("d")[0]
        return int.from_bytes(total, sys.byteorder, signed=self.dtype.startswith("int"))

    def __matmul__(self, other: object) -> Array:
        from ._gemm import gemm

        return gemm(self, other)

    # ---- For other libraries ----

    def __dlpack_device__(self) -> tuple[int, int]:
        return _lending.device_of(self)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """The consumer comes after the work of all the context's streams."""
        is_versioned = max_version is not None and max_version[0] >= 1
        return _lending.capsule_of(self, stream, is_versioned, dl_device, copy)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        """It waits for the context, since not every consumer heeds the stream that it is told."""
        return _lending.cuda_interface_of(self)
