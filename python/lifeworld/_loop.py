"""A running live loop."""

import os
import time
import weakref
from collections.abc import Iterator
from typing import Any, Self

from lifeworld import _native
from lifeworld._errors import InputError


class Loop:
    """The live loop of a world, on a thread of its own. `World.start_loop` makes one.

    Iterating gives its events, each with a `topic`, a `timestamp` and a `payload`, until it stops.
    It also stops when neither it nor its world is referred to any more.
    """

    def __init__(self, native: _native.Loop) -> None:
        self._native, self._process = native, os.getpid()
        weakref.finalize(self, _stop, native, self._process)

    def events(self, seconds: float | None = None) -> Iterator[dict[str, Any]]:
        """Give each event as it comes, until the loop stops or `seconds` have passed."""
        if self._process != os.getpid():
            message = "this loop was started before a fork, and runs only in the parent"
            raise InputError(message)
        end = float("inf") if seconds is None else time.monotonic() + seconds
        while True:
            # Asked first, so that the loop's last events are read too.
            has_ended = self._native.has_ended(waits=False)
            if (event := self._native.poll()) is not None:
                yield event
            if (has_ended and event is None) or time.monotonic() >= end:
                return

    def stop(self) -> None:
        """Wait for the loop to save its state and end. The next one takes up its open requests."""
        _stop(self._native, self._process)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return self.events()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def _stop(native: _native.Loop, process: int) -> None:
    # A forked process has a copy of the loop, but not its thread.
    if process == os.getpid():
        native.stop()
        while not native.has_ended(waits=True):
            pass
