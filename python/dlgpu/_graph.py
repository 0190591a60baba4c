"""Work that is recorded once, and queued many times in one call."""

from __future__ import annotations

from . import _core
from ._array import Array
from ._errors import InvalidError
from ._foreign import is_tensor
from ._kernel import plain_argument
from ._stream import Stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._context import Context


class Graph:
    """It keeps its kernels and arrays alive. Made by `Recorder.end`."""

    def __init__(self, context: Context, handle: _core.Graph, recorded: list[object]) -> None:
        self._context = context
        self._handle = handle
        self._recorded = recorded
        self._replacements: dict[tuple[int, int], object] = {}

    def launch(self, stream: Stream | None = None) -> None:
        """Queues all that was recorded."""
        _core.graph_launch((stream or self._context.stream)._handle, self._handle)

    def set_argument(self, launch: int, index: int, value: object) -> None:
        """Changes one argument of one recorded launch. Both count from 0."""
        if is_tensor(value) and not isinstance(value, Array):
            raise InvalidError("a graph takes a tensor only through Context.asarray")
        _core.graph_set_arg(self._handle, launch, index, plain_argument(value))
        self._replacements[launch, index] = value


class Recorder(Stream):
    """A stream that records launches, fills, products and copies between arrays, and runs none."""

    _recorded: list[object]

    def __init__(self, context: Context) -> None:
        super().__init__(_core.graph_begin(context._handle), context.device)
        self._context = context
        self._recorded = []

    def end(self) -> Graph:
        """Makes the graph, after which the recorder is of no more use."""
        return Graph(self._context, _core.graph_end(self._handle), self._recorded)
