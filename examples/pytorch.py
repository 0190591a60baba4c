#!/usr/bin/env python3
"""Run an OpenCL C kernel in place on a PyTorch tensor, on PyTorch's stream, through ctypes.

dlgpu uses the device's primary CUDA context, as PyTorch does, so the two share memory and streams.
"""

import argparse
import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_double, c_int, c_size_t, c_uint32, c_uint64, c_void_p

EXIT_SKIPPED = 77  # what test harnesses take to mean "cannot run here"

try:
    import torch
except ImportError:
    print("This example needs PyTorch.", file=sys.stderr)
    sys.exit(EXIT_SKIPPED)

BACKEND_CUDA = 1
KERNEL = b"""
kernel void square_and_add(ulong n, float addend, global float *values) {
  size_t i = get_global_id(0);
  if (i < n) values[i] = values[i] * values[i] + addend;
}
"""


class Device(ctypes.Structure):
    """The start of dlgpu_device."""

    _fields_ = (("backend", c_int), ("type", c_int), ("selector", c_char_p), ("ordinal", c_int))


class Source(ctypes.Structure):
    """dlgpu_source; what follows the language stays zero."""

    _fields_ = (("name", c_char_p), ("text", c_char_p), ("language", c_int), ("rest", c_void_p * 8))


class Mem(ctypes.Structure):
    """dlgpu_mem."""

    _fields_ = (("id", c_uint64), ("offset", c_uint64), ("size", c_uint64))


class Dims(ctypes.Structure):
    """dlgpu_dims, which dlgpu_cover fills in."""

    _fields_ = (("sizes", c_size_t * 11), ("flags", c_uint32 * 2), ("reserved", c_uint64 * 4))


class Arg(ctypes.Structure):
    """dlgpu_arg."""

    _fields_ = (("kind", c_uint32), ("size", c_uint32), ("value", c_uint64 * 3))


class DeviceKernel:
    """The kernel, built for one CUDA device."""

    def __init__(self, library_path: str, selector: str) -> None:
        self.library = library = ctypes.CDLL(library_path)
        library.dlgpu_last_error.restype = c_char_p
        library.dlgpu_context_device.restype = ctypes.POINTER(Device)
        library.dlgpu_cover.restype = Dims
        for maker in (library.dlgpu_arg_uint, library.dlgpu_arg_float, library.dlgpu_arg_mem):
            maker.restype = Arg

        self.context, self.kernel, program = c_void_p(), c_void_p(), c_void_p()
        self.check(library.dlgpu_context_create(selector.encode(), byref(self.context)))
        device = library.dlgpu_context_device(self.context).contents
        if device.backend != BACKEND_CUDA:
            raise RuntimeError(f"PyTorch's tensors are in CUDA, and {selector} is not")
        self.device = torch.device("cuda", device.ordinal)

        source = Source(name=b"square_and_add.cl", text=KERNEL)
        self.check(library.dlgpu_program_build(self.context, byref(source), byref(program)))
        self.check(library.dlgpu_kernel_create(program, b"square_and_add", byref(self.kernel)))
        library.dlgpu_program_destroy(program)

    def check(self, status: int) -> None:
        if status:
            raise RuntimeError(self.library.dlgpu_last_error().decode(errors="replace"))

    def close(self) -> None:
        self.library.dlgpu_kernel_destroy(self.kernel)
        self.library.dlgpu_context_destroy(self.context)

    @contextmanager
    def current_stream(self) -> Iterator[c_void_p]:
        """PyTorch's current stream as a dlgpu_stream. Leaving waits for its work."""
        native, stream = c_void_p(torch.cuda.current_stream(self.device).cuda_stream), c_void_p()
        self.check(self.library.dlgpu_stream_wrap(self.context, native, byref(stream)))
        try:
            yield stream
        finally:
            self.library.dlgpu_stream_destroy(stream)

    @contextmanager
    def borrow(self, tensor: torch.Tensor) -> Iterator[Mem]:
        """A contiguous tensor's memory as a dlgpu_mem. It stays PyTorch's."""
        span = c_uint64(tensor.data_ptr()), c_uint64(0), c_uint64(tensor.nbytes)
        mem = Mem()
        self.check(self.library.dlgpu_mem_wrap(self.context, *span, None, None, byref(mem)))
        try:
            yield mem
        finally:
            self.library.dlgpu_free(mem)

    def square_and_add(self, stream: c_void_p, floats: Mem, addend: float) -> None:
        """Queue the kernel, without waiting."""
        library = self.library
        count = floats.size // ctypes.sizeof(ctypes.c_float)
        dims = library.dlgpu_cover(c_size_t(count), c_size_t(1), c_size_t(1))
        args = (Arg * 3)(
            library.dlgpu_arg_uint(c_uint64(count)),
            library.dlgpu_arg_float(c_double(addend)),
            library.dlgpu_arg_mem(floats),
        )
        self.check(library.dlgpu_launch(stream, self.kernel, dims, args, c_size_t(len(args))))


def runs_in_order(kernel: DeviceKernel) -> bool:
    """Put the kernel between two PyTorch operations, with only their stream to order the three."""
    expected = (torch.arange(1_000_000) % 1000).float()
    start = expected.to(kernel.device)
    values = torch.zeros_like(start)
    busy = torch.eye(4096, device=kernel.device)
    with kernel.current_stream() as stream, kernel.borrow(values) as floats:
        for _ in range(10):  # a kernel on any other stream would overtake these
            busy = busy @ busy
        values.copy_(start)
        kernel.square_and_add(stream, floats, 0.5)
        doubled = values * 2
    return bool(torch.equal(doubled.cpu(), (expected * expected + 0.5) * 2))


def pytorch_still_works(device: torch.device) -> bool:
    x = torch.tensor([1.0, 2.0, 3.0], device=device, requires_grad=True)
    (gradient,) = torch.autograd.grad((x * x).sum(), x)
    return bool(gradient.tolist() == [2.0, 4.0, 6.0])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of libdlgpu.so")
    parser.add_argument("selector", nargs="?", default="cuda", help="a CUDA device, as cuda:1")
    arguments = parser.parse_args()
    if not torch.cuda.is_available():
        print("PyTorch finds no CUDA device.", file=sys.stderr)
        return EXIT_SKIPPED

    kernel = DeviceKernel(arguments.library, arguments.selector)
    results = {"On the default stream": runs_in_order(kernel)}
    with torch.cuda.stream(torch.cuda.Stream(kernel.device)):
        results["On another stream"] = runs_in_order(kernel)
    kernel.close()
    results["PyTorch, afterwards"] = pytorch_still_works(kernel.device)

    for what, is_right in results.items():
        print(f"{what}: {'right' if is_right else 'WRONG'}")
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, RuntimeError) as error:
        sys.exit(str(error))
