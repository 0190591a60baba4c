"""Finding devices, and the library's settings."""

from . import _core


class Device:
    """What a driver tells of one device."""

    backend: str  # "cuda", "opencl" or "host"
    type: str  # "gpu", "cpu" or "other"
    selector: str  # picks this very device
    ordinal: int
    name: str
    vendor: str
    driver_version: str
    arch: str
    total_memory: int
    max_block_threads: int
    max_shared_bytes: int
    warp_size: int
    compute_units: int
    has_fp64: bool
    has_compiler: bool

    def __init__(self, **fields: object) -> None:
        vars(self).update(fields)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Device) and other.selector == self.selector

    def __hash__(self) -> int:
        return hash(self.selector)

    def __repr__(self) -> str:
        return f"<dlgpu.Device {self.name} ({self.selector})>"


def available(selector: str | None = None) -> bool:
    """Whether a device matches, as for "gpu" or "cuda:1". Asking may start a driver."""
    return _core.available(selector)


def devices(selector: str | None = None) -> list[Device]:
    """The devices that match, best first. Only a selector that names "host" finds that."""
    return [Device(**fields) for fields in _core.devices(selector)]


def describe(selector: str | None = None) -> str:
    """The report of `dlgpu info`: the devices, and what each back end lacks."""
    return _core.describe(selector)


def configure(key: str, value: str | None) -> None:
    """Sets what the variable DLGPU_<KEY> sets from outside. None restores the default."""
    _core.configure(key, value)
