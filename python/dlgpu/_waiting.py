"""Long calls that Ctrl-C can end. A signal does not interrupt the C library's own."""

from __future__ import annotations

import time

TYPE_CHECKING = False  # importing typing would take longer than all the rest
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    Result = TypeVar("Result")

_SPIN_SECONDS = 100e-6
_LONGEST_NAP = 0.005


def poll(is_done: Callable[[], bool]) -> None:
    """Naps for a small part of the time that has passed, so that little of it is lost."""
    start = time.perf_counter()
    while not is_done():
        waited = time.perf_counter() - start
        if waited > _SPIN_SECONDS:
            time.sleep(min(waited / 64, _LONGEST_NAP))


def on_own_thread(call: Callable[[], Result]) -> Result:
    """After Ctrl-C the call runs on, and exit waits for it: no compiler survives being cut off."""
    import threading

    # Only the main thread hears signals, and at exit it may start no other.
    main = threading.main_thread()
    if threading.current_thread() is not main or not main.is_alive():
        return call()
    results: list[Result] = []
    errors: list[Exception] = []
    is_over = threading.Event()

    def run() -> None:
        try:
            results.append(call())
        except Exception as error:
            errors.append(error)
        is_over.set()

    threading.Thread(target=run, name="dlgpu build").start()
    while not is_over.wait(0.1):  # on Windows, a wait with no limit hears nothing
        pass
    if errors:
        raise errors.pop().with_traceback(None)
    return results.pop()
