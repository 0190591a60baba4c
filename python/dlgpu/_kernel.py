"""Kernels, their dimensions and their arguments."""

from __future__ import annotations

import sys

from . import _core
from ._errors import InvalidError
from ._foreign import Loans, is_tensor
from ._stream import Stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ._context import Context

_MOST_RECENT = 32


class Dims(bytes):
    """The threads of a launch. Made by `cover` and `exactly`."""

    def __repr__(self) -> str:
        return "<dlgpu.Dims>"


def cover(
    *threads: int, block: _core.Axes = 0, offset: _core.Axes = 0, shared_bytes: int = 0
) -> Dims:
    """At least so many threads along 1 to 3 axes, in whole blocks: the kernel checks its bounds."""
    return Dims(_core.range(False, threads, block, offset, shared_bytes))


def exactly(
    *threads: int, block: _core.Axes = 0, offset: _core.Axes = 0, shared_bytes: int = 0
) -> Dims:
    """Exactly so many threads, in blocks that divide them."""
    return Dims(_core.range(True, threads, block, offset, shared_bytes))


class Argument:
    """An argument that is neither a number nor memory. Made by `local` and `sampler`."""

    def __init__(self, value: _core.Value) -> None:
        self._dlgpu_value = value


def local(size: int) -> Argument:
    """So many bytes for a __local pointer of OpenCL C."""
    return Argument(_core.local(size))


def plain_argument(value: Any) -> object:
    """Any argument but a tensor, as the extension takes it."""
    if value is None or isinstance(value, int) or hasattr(value, "_dlgpu_value"):
        return value
    numpy, ctypes = sys.modules.get("numpy"), sys.modules.get("ctypes")
    if numpy and isinstance(value, numpy.generic) and value.dtype.kind in "biufcV":
        is_number = value.dtype.kind in "biu" or value.dtype.name in ("float32", "float64")
        return value.item() if is_number else value.tobytes()
    if isinstance(value, float):
        return float(value)
    if isinstance(value, bytes) or (ctypes and isinstance(value, ctypes.Structure | ctypes.Union)):
        return bytes(value)
    raise TypeError(
        f"a kernel cannot take a {type(value).__name__}; it takes numbers, arrays, tensors, "
        "images, None, and a struct as bytes"
    )


def _convert(kernel: str, index: int, value: object, loans: Loans) -> object:
    try:
        return loans.take(value) if is_tensor(value) else plain_argument(value)
    except (InvalidError, TypeError) as error:
        error.args = (f"kernel {kernel}: parameter {index}: {error}",)
        raise


def _read_brackets(how: Dims | tuple[Any, ...], stream: Stream) -> tuple[bytes, Stream]:
    parts = how if isinstance(how, tuple) else (how,)
    if parts and isinstance(parts[-1], Stream):
        parts, stream = parts[:-1], parts[-1]
    if len(parts) == 1 and isinstance(parts[0], Dims):
        return parts[0], stream
    if len(parts) == 2 and not isinstance(parts[0], Dims):
        return _core.grid(parts[0], parts[1], 0), stream
    if len(parts) == 3 and hasattr(parts[2], "__index__"):
        return _core.grid(*parts), stream
    raise TypeError(
        "the brackets take blocks and threads, or dlgpu.cover(...), and then perhaps a "
        "dlgpu.Stream; Context.wrap_stream makes one of another library's"
    )


class Kernel:
    """Launched as `kernel[blocks, threads](arguments)`, or `kernel[dims](arguments)`.

    Blocks and threads are numbers, or tuples of up to three, and the bytes of dynamic shared
    memory may follow them. Last in the brackets may come a `Stream`.
    """

    def __init__(self, context: Context, handle: _core.Kernel, name: str) -> None:
        self._context = context
        self._handle = handle
        self.name = name
        self._recent: dict[object, Callable[..., None]] = {}

    def __repr__(self) -> str:
        return f"<dlgpu.Kernel {self.name} on {self._context.device.name}>"

    def __call__(self, *args: object) -> None:
        raise TypeError(f"a launch needs dimensions, as in {self.name}[blocks, threads](...)")

    def __getitem__(self, how: Dims | tuple[Any, ...]) -> Callable[..., None]:
        return self._recent.get(how) or self._bind(how)

    def _bind(self, how: Dims | tuple[Any, ...]) -> Callable[..., None]:
        # What is kept in `_recent` must not refer to self, or only the collector could free it.
        context, handle, name = self._context, self._handle, self.name
        dims, stream = _read_brackets(how, context.stream)

        def convert_and_launch(*args: object) -> None:
            loans = Loans(context, stream)
            converted = [_convert(name, index, value, loans) for index, value in enumerate(args)]
            _core.bind(stream._handle, handle, dims, None)(*converted)
            stream._uses(*converted)
            loans.settle()

        if stream._recorded is not None:
            return convert_and_launch
        launch = _core.bind(stream._handle, handle, dims, convert_and_launch)
        if stream is context.stream:  # any other would be kept alive
            if len(self._recent) >= _MOST_RECENT:
                self._recent.clear()
            self._recent[how] = launch
        return launch
