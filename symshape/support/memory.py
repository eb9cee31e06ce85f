"""Keeping the garbage collector out of bulk work."""

from __future__ import annotations

import gc


class collector_paused:
    """A growing graph holds no garbage, and scanning it again and again doubles the time.

    It is a class, since a generator would cost more than a query that finds its answer at hand.
    """

    __slots__ = ("_was_enabled",)

    def __enter__(self) -> None:
        self._was_enabled = gc.isenabled()
        if self._was_enabled:  # another thread's pause may end just now, and must not be renewed
            gc.disable()

    def __exit__(self, *error: object) -> None:
        if self._was_enabled:
            gc.enable()
