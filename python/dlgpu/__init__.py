"""Runs CUDA C++ and OpenCL C kernels on CUDA, on OpenCL or on the bare CPU.

Start with `Context`. Importing loads no driver, and not NumPy either.
"""

import atexit

from . import _core
from ._array import Array
from ._context import Context
from ._device import Device, available, configure, describe, devices
from ._errors import (
    CompileError,
    DeviceLostError,
    DriverError,
    Error,
    ForkedError,
    InvalidError,
    LimitError,
    NoSuchKernelError,
    NotFoundError,
    OutOfMemoryError,
    UnavailableError,
    UnsupportedError,
)
from ._gemm import gemm
from ._graph import Graph, Recorder
from ._image import Image, sampler
from ._kernel import Argument, Dims, Kernel, cover, exactly, local
from ._program import Program, compile
from ._stream import Event, Stream

__all__ = [
    "Argument", "Array", "CompileError", "Context", "Device", "DeviceLostError", "Dims",
    "DriverError", "Error", "Event", "ForkedError", "Graph", "Image", "InvalidError", "Kernel",
    "LimitError", "NoSuchKernelError", "NotFoundError", "OutOfMemoryError", "Program", "Recorder",
    "Stream", "UnavailableError", "UnsupportedError", "available", "compile", "configure", "cover",
    "describe", "devices", "exactly", "gemm", "local", "sampler",
]  # fmt: skip
__version__ = _core.version()

# Releasing waits for queued work, which after Ctrl-C may be what never ends.
atexit.register(_core.stop_releasing)
