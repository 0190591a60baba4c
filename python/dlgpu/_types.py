"""The types of elements. Each goes by NumPy's name, and bfloat16 by PyTorch's."""

from __future__ import annotations

from ._errors import InvalidError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from numpy.typing import NDArray


class Element:
    def __init__(self, name: str, size: int, c_type: int, dlpack_code: int) -> None:
        self.name = name
        self.size = size
        self.c_type = c_type  # its dlgpu_type
        self.dlpack = (dlpack_code, 8 * size)

    def encode(self, values: object) -> NDArray[Any]:
        """The values as they are stored, with no gaps."""
        import numpy as np

        if self.name != "bfloat16":
            return np.asarray(values, self.name, order="C")
        floats = np.asarray(values, "float32", order="C")
        bits = floats.view("uint32").astype("uint64")
        rounded = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
        return np.where(np.isnan(floats), 0x7FFF, rounded).astype("uint16")

    def blank(self, shape: tuple[int, ...]) -> NDArray[Any]:
        """Room for stored values."""
        import numpy as np

        return np.empty(shape, "uint16" if self.name == "bfloat16" else self.name)

    def decode(self, stored: NDArray[Any]) -> NDArray[Any]:
        """NumPy has no bfloat16, and a float holds each of them exactly."""
        if self.name != "bfloat16":
            return stored
        bits = stored.astype("uint32")
        bits <<= 16
        return bits.view("float32")


# To a kernel a complex number is two floats, as in a float2.
ELEMENTS = {
    element.name: element
    for element in (
        Element("int8", 1, 1, 0),
        Element("uint8", 1, 2, 1),
        Element("int16", 2, 3, 0),
        Element("uint16", 2, 4, 1),
        Element("int32", 4, 5, 0),
        Element("uint32", 4, 6, 1),
        Element("int64", 8, 7, 0),
        Element("uint64", 8, 8, 1),
        Element("float32", 4, 9, 2),
        Element("float64", 8, 10, 2),
        Element("float16", 2, 11, 2),
        Element("bfloat16", 2, 12, 4),
        Element("bool", 1, 2, 6),
        Element("complex64", 8, 9, 5),
        Element("complex128", 16, 10, 5),
    )
}
BY_DLPACK = {(*element.dlpack, 1): element for element in ELEMENTS.values()}


def element_of(dtype: Any) -> Element:
    """Takes what numpy.dtype does, "bfloat16", and PyTorch's types."""
    name = str(dtype).removeprefix("torch.")
    if name not in ELEMENTS:
        import numpy as np

        name = np.dtype(dtype).name
    if name not in ELEMENTS:
        raise InvalidError(f'an array cannot hold {dtype}; view its bytes as "uint8"')
    return ELEMENTS[name]
