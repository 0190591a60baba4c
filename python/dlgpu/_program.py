"""Sources, programs and bundles."""

from __future__ import annotations

import os

from . import _core
from ._array import Array
from ._errors import NoSuchKernelError, NotFoundError
from ._kernel import Kernel
from ._types import ELEMENTS
from ._waiting import on_own_thread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from ._context import Context


def _strings(given: Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def source_of(
    source: str | os.PathLike[str],
    name: str,
    options: Iterable[str],
    instances: Iterable[str],
    headers: Mapping[str, str] | None,
) -> _core.Source:
    texts = tuple(text for header in (headers or {}).items() for text in header)
    lists = _strings(options), _strings(instances), texts
    if isinstance(source, str):
        return os.fsencode(name), source, *lists
    if not isinstance(source, os.PathLike):
        raise TypeError(f"a source is a str or a Path, not a {type(source).__name__}")
    return os.fsencode(source), None, *lists


def compile(
    source: str | os.PathLike[str],
    target: str = "bundle",
    *,
    name: str = "",
    options: Iterable[str] = (),
    instances: Iterable[str] = (),
    headers: Mapping[str, str] | None = None,
) -> bytes:
    """Compiles with no device. A bundle is for `Context.load`; the rest is as `Context.build`."""
    fields = source_of(source, name, options, instances, headers)
    return on_own_thread(lambda: _core.compile(target, fields))


class Program:
    """Its kernels are `program.saxpy`, or `program["scale<float>"]`. Made by a `Context`."""

    def __init__(self, context: Context, handle: _core.Program) -> None:
        self._context = context
        self._handle = handle
        self._kernels: dict[str, Kernel] = {}

    def __getitem__(self, name: str) -> Kernel:
        if name not in self._kernels:
            handle = _core.kernel_create(self._handle, name)
            self._kernels[name] = Kernel(self._context, handle, name)
        return self._kernels[name]

    def __getattr__(self, name: str) -> Kernel:
        if name.startswith("_"):  # what Python and its shells probe for
            raise AttributeError(name)
        try:
            kernel = self[name]
        except NotFoundError as error:
            raise NoSuchKernelError(*error.args) from None
        setattr(self, name, kernel)
        return kernel

    @property
    def log(self) -> str:
        """The compiler's warnings."""
        return _core.program_log(self._handle)

    def variable(self, name: str, dtype: object) -> Array:
        """A __constant__ or __device__ variable, as an array with one axis."""
        memory, size = _core.program_global(self._handle, name)
        return Array(self._context, memory, (size,), ELEMENTS["uint8"]).view(dtype)

    def export(self) -> bytes:
        """The program as a bundle, for `Context.load`."""
        return on_own_thread(lambda: _core.program_export(self._handle))
