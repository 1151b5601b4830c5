"""Makes every call of the core stop at Ctrl-C, whatever it is doing.

Python handles a signal only between its own instructions. So the core works on another thread, while the caller waits
in Python, and runs the user's functions when the core asks. The work of a call that is left ends when it next
reports progress or spends from a budget.
"""

from __future__ import annotations

import contextvars
import functools
import inspect
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from queue import Empty, SimpleQueue
from typing import Any

from . import _core

# In seconds. On Windows, and in some notebooks, an interrupt does not end a wait.
BETWEEN_WAKINGS = 0.05
# So that the work has usually ended, and its memory is free, when the caller goes on.
GRACE = 0.25


class Caller:
    """The thread that made a call, as the core sees it."""

    def __init__(self) -> None:
        self._requests: SimpleQueue[tuple[Callable[..., Any] | None, Any]] = SimpleQueue()
        self._replies: SimpleQueue[Any] = SimpleQueue()
        self._departure = _core.Departure()
        self._has_left = False

    def ask(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Runs a function on the caller's thread, where its exception belongs and its thread-local settings hold."""
        reply = None
        if not self._has_left:
            self._requests.put((function, arguments))
            reply = self._replies.get()
        if self._has_left:
            raise CancelledError
        return reply

    def _work(self, call: Callable[[], Any]) -> None:
        CALLER.set(self)
        self._departure.watch()
        try:
            self._requests.put((None, call()))
        except BaseException as error:
            self._requests.put((_raise, [error]))

    def wait_for(self, call: Callable[[], Any]) -> Any:
        worker = threading.Thread(target=contextvars.copy_context().run, args=(self._work, call), daemon=True)
        try:
            worker.start()
            while True:
                try:
                    function, given = self._requests.get(timeout=BETWEEN_WAKINGS)
                except Empty:
                    continue
                if function is None:
                    return given
                self._replies.put(function(*given))
        finally:
            self._departure.announce()
            self._has_left = True
            self._replies.put(None)
            if worker.is_alive():
                worker.join(GRACE)


CALLER: contextvars.ContextVar[Caller] = contextvars.ContextVar("caller")


def _raise(error: BaseException) -> None:
    raise error


def _interruptible(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        return Caller().wait_for(functools.partial(function, *arguments, **keywords))

    return call


def set_threads(threads: int | None = None) -> None:
    """Sets how many threads this process's analyses use. Results are the same to the bit with any number.

    By default it is the environment's `RAYON_NUM_THREADS`, or else one for each core.
    """
    if threads is not None and not (isinstance(threads, int) and 1 <= threads <= 1024):
        raise ValueError(f"threads is {threads!r}. Give a whole number from 1 to 1024, or None.")
    _core.set_threads(threads or 0)


def guard_the_core() -> None:
    """Wraps whatever the binding exports, so that a new function can't be forgotten."""
    for owner in [_core, _core.Log, _core.Model]:
        for name, function in inspect.getmembers(owner, inspect.isroutine):
            if not name.startswith("_"):
                setattr(owner, name, _interruptible(function))
