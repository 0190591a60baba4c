#!/usr/bin/env python3
"""Usage: pytorch.py [SELECTOR]

Runs an OpenCL C kernel in place on PyTorch's tensors, as an operation that autograd can
differentiate. On CUDA the two share memory and keep each other's order; on the CPU too.
"""

import sys
from typing import Any

EXIT_SKIPPED = 77  # what test harnesses take to mean "cannot run here"

try:
    import torch

    import dlgpu
except ImportError as error:
    print(f"This example needs PyTorch and dlgpu's package: {error}", file=sys.stderr)
    sys.exit(EXIT_SKIPPED)

KERNELS = """
kernel void cube(ulong n, global float *y, global const float *x) {
  size_t i = get_global_id(0);
  if (i < n) y[i] = x[i] * x[i] * x[i];
}
kernel void cube_slope(ulong n, global float *dx, global const float *x, global const float *dy) {
  size_t i = get_global_id(0);
  if (i < n) dx[i] = 3 * x[i] * x[i] * dy[i];
}
"""

usual = "cuda" if torch.cuda.is_available() else "host"
gpu = dlgpu.Context(sys.argv[1] if sys.argv[1:] else usual)
if gpu.device.backend not in (usual, "host"):
    print(f"PyTorch has no tensors on {gpu.device.selector}.", file=sys.stderr)
    sys.exit(EXIT_SKIPPED)
device = f"cuda:{gpu.device.ordinal}" if gpu.device.backend == "cuda" else "cpu"
program = gpu.build(KERNELS)


def apply(kernel: dlgpu.Kernel, *inputs: torch.Tensor) -> torch.Tensor:
    result = torch.empty(inputs[0].shape, device=device)
    plain = (tensor.detach().contiguous() for tensor in inputs)
    kernel[dlgpu.cover(result.numel())](result.numel(), result, *plain)
    return result


class Cube(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    @staticmethod
    def forward(saved: Any, x: torch.Tensor) -> torch.Tensor:
        saved.save_for_backward(x)
        return apply(program.cube, x)

    @staticmethod
    def backward(saved: Any, dy: torch.Tensor) -> torch.Tensor:
        return apply(program.cube_slope, *saved.saved_tensors, dy)


x = (torch.arange(1_000_000, device=device) % 100).float().requires_grad_()
y = Cube.apply(x + 1)
y.sum().backward()
is_right = torch.equal(y, (x + 1) ** 3) and torch.equal(x.grad, 3 * (x + 1) ** 2)
print(f"On {gpu.device.name}, the values and the gradient are {'right' if is_right else 'WRONG'}")
sys.exit(0 if is_right else 1)
