"""Matrix products."""

from __future__ import annotations

from . import _core
from ._array import Array
from ._errors import InvalidError
from ._foreign import Loans

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._stream import Stream


def _sides(name: str, array: Array, is_transposed: bool) -> tuple[int, int]:
    if len(array.shape) < 2 or "float" not in array.dtype:
        raise InvalidError(f"{name} must be a matrix of floats or a batch of them, not {array}")
    rows, columns = array.shape[-2:]
    return (columns, rows) if is_transposed else (rows, columns)


def _matrix(array: Array, is_transposed: bool) -> _core.Matrix:
    stride = array.shape[-2] * array.shape[-1] if len(array.shape) > 2 else 0
    return array._dlgpu_value, is_transposed, stride


def gemm(
    a: object,
    b: object,
    c: object = None,
    *,
    alpha: float = 1.0,
    beta: float = 0.0,
    transpose_a: bool = False,
    transpose_b: bool = False,
    tf32: bool = False,
    stream: Stream | None = None,
) -> Array:
    """Queues c = alpha * a @ b + beta * c, and returns c. Without c, it makes one.

    Axes before the last two are a batch, and a factor without any serves the whole batch. One of
    the three must be an `Array`, which tells the context; the others may be tensors. With `tf32`,
    floats may be rounded to a 10-bit fraction for speed.
    """
    context = next((x.context for x in (c, a, b) if isinstance(x, Array)), None)
    if context is None:
        raise TypeError("one matrix must be a dlgpu.Array; Context.asarray makes one of a tensor")
    stream = stream or context.stream
    loans = Loans(context, stream)
    left, right = loans.take(a), loans.take(b)
    (m, k), (depth, n) = _sides("a", left, transpose_a), _sides("b", right, transpose_b)
    batch = left.shape[:-2] or right.shape[:-2]
    if k != depth or right.shape[:-2] not in (batch, ()):
        raise InvalidError(f"the shapes {left.shape} and {right.shape} cannot be multiplied so")
    if c is None and beta:
        raise InvalidError("beta is not 0, so there must be a c")
    result = context.empty((*batch, m, n), left.dtype) if c is None else loans.take(c)
    if _sides("c", result, False) != (m, n) or result.shape[:-2] != batch:
        raise InvalidError(f"c must have the shape {(*batch, m, n)}, not {result.shape}")
    if result.size:
        shape = m, n, k, result.size // (m * n)
        factors = _matrix(left, transpose_a), _matrix(right, transpose_b)
        _core.gemm(stream._handle, shape, tf32, alpha, *factors, beta, _matrix(result, False))
    stream._uses(left, right, result)
    loans.settle()
    return result
