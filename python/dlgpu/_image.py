"""Images and samplers, for kernels in OpenCL C."""

from __future__ import annotations

from . import _core
from ._errors import InvalidError
from ._kernel import Argument
from ._types import element_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from numpy.typing import NDArray

    from ._context import Context
    from ._stream import Stream

# The values of dlgpu_channels by their number, of dlgpu_texel_type, and of DLGPU_SAMPLE_.
_CHANNELS = {1: 1, 2: 2, 4: 3}
_NORMALIZED_TEXELS = {"uint8": 16, "uint16": 17, "int8": 18, "int16": 19}
_TEXELS = {"uint8": 20, "uint16": 21, "uint32": 22, "int8": 23, "int16": 24, "int32": 25}
_TEXELS |= {"float16": 26, "float32": 27}
_OUTSIDE = {"edge": 0, "border": 1, "repeat": 2, "mirror": 3}
_NORMALIZED, _LINEAR = 4, 8


def sampler(outside: str = "edge", *, normalized: bool = False, linear: bool = False) -> Argument:
    """For a sampler_t. What lies outside an image is its "edge", "border", "repeat" or "mirror"."""
    if outside not in _OUTSIDE:
        raise InvalidError(f"{outside!r} is none of {', '.join(_OUTSIDE)}")
    flags = _OUTSIDE[outside] | (_NORMALIZED if normalized else 0) | (_LINEAR if linear else 0)
    return Argument(_core.sampler(flags))


class Image:
    """Texels along one to three axes. Made by `Context.image`."""

    def __init__(
        self, context: Context, shape: tuple[int, ...], dtype: object, normalized: bool
    ) -> None:
        self._context = context
        self._element = element_of(dtype)
        self.shape = shape
        self.dtype = self._element.name
        texels = _NORMALIZED_TEXELS if normalized else _TEXELS
        if not 2 <= len(shape) <= 4 or shape[-1] not in _CHANNELS or 0 in shape:
            raise InvalidError(f"an image has 1 to 3 axes and then 1, 2 or 4 channels, not {shape}")
        if self.dtype not in texels:
            raise InvalidError(f"such an image holds {', '.join(texels)}, not {self.dtype}")
        sides = (*reversed(shape[:-1]), 0, 0)[:3]
        self._dlgpu_value = _core.image_create(
            context._handle, sides, _CHANNELS[shape[-1]], texels[self.dtype]
        )

    def set(self, texels: object, *, stream: Stream | None = None) -> None:
        """Copies in values of its shape, after the work of that stream or else of all."""
        stored = self._element.encode(texels)
        if stored.shape != self.shape:
            raise InvalidError(f"the image has the shape {self.shape}, not {stored.shape}")
        _core.upload(self._context._drained(stream), self._dlgpu_value, stored)

    def numpy(self, *, stream: Stream | None = None) -> NDArray[Any]:
        """A copy on the host, after the work of that stream or else of all."""
        stored = self._element.blank(self.shape)
        _core.download(self._context._drained(stream), self._dlgpu_value, stored)
        return stored
