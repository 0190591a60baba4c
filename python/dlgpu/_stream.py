"""Streams and events."""

from __future__ import annotations

from . import _core
from ._errors import UnsupportedError
from ._waiting import poll

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._device import Device

# How much of other libraries' memory a stream holds on to before it waits.
_MOST_BORROWED = 256
_MOST_BORROWED_BYTES = 1 << 30


class Event:
    """It is done when the work that its stream had been given is. Made by `Stream.record`."""

    def __init__(self, handle: _core.Event) -> None:
        self._handle = handle

    def is_done(self) -> bool:
        return _core.event_query(self._handle)

    def synchronize(self) -> None:
        """Waits until it is done."""
        poll(self.is_done)
        _core.event_synchronize(self._handle)

    def milliseconds_since(self, start: Event) -> float:
        """Waits for both, and gives the device's time between them."""
        start.synchronize()
        self.synchronize()
        return _core.event_elapsed(start._handle, self._handle)


class Stream:
    """Runs its work in order, and is not ordered against other streams. Made by a `Context`."""

    # A recorder's: the memory that its graph must keep alive.
    _recorded: list[object] | None = None

    def __init__(self, handle: _core.Stream, device: Device) -> None:
        self._handle = handle
        self._device = device
        self._borrowed: list[_core.Value] = []
        self._borrowed_bytes = 0

    def is_idle(self) -> bool:
        """Whether the work queued so far is done."""
        return _core.stream_query(self._handle)

    def synchronize(self) -> None:
        """Waits for the work queued so far."""
        poll(self.is_idle)
        _core.stream_synchronize(self._handle)
        for memory in self._borrowed:
            _core.note_idle(memory)
        self._borrowed, self._borrowed_bytes = [], 0

    def record(self, *, timed: bool = True) -> Event:
        """An event that is done when the work queued so far is."""
        return Event(_core.event_record(self._handle, timed))

    def wait(self, other: Event | Stream) -> None:
        """Later work starts after the event, or after what the other stream has been given."""
        event = other.record(timed=False) if isinstance(other, Stream) else other
        _core.stream_wait(self._handle, event._handle)

    @property
    def native(self) -> int:
        """Its CUstream or cl_command_queue, as torch.cuda.ExternalStream takes one."""
        return _core.stream_native(self._handle)

    def __cuda_stream__(self) -> tuple[int, int]:
        if self._device.backend != "cuda":
            raise UnsupportedError(f"this stream is on {self._device.backend}, not on CUDA")
        return 0, self.native

    def _uses(self, *objects: object) -> None:
        """Follows each call that may have been recorded."""
        if self._recorded is not None:
            self._recorded += objects

    def _borrow(self, memory: _core.Value, size: int) -> None:
        """Giving foreign memory back waits for the work on it, so that is done in batches."""
        self._borrowed.append(memory)
        self._borrowed_bytes += size
        if len(self._borrowed) > _MOST_BORROWED or self._borrowed_bytes > _MOST_BORROWED_BYTES:
            self.synchronize()
