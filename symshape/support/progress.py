"""A status line for long work, on a terminal. A thread polls, so the work itself pays nothing."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread
from time import monotonic

_QUIET_SECONDS = 1.0
_TICK_SECONDS = 0.2

enabled = False  # only the command turns it on
_stages: list[Callable[[], str]] = []


@contextmanager
def stage(describe: Callable[[], str]) -> Iterator[None]:
    """Show what `describe` says while the block runs. The block must print nothing."""
    if not enabled:
        yield
        return
    _stages.append(describe)
    done = Event()
    ticker = Thread(target=_tick, args=(done,), daemon=True) if len(_stages) == 1 else None
    if ticker:
        ticker.start()
    try:
        yield
    finally:
        done.set()
        if ticker:
            ticker.join()
        _stages.pop()


def _tick(done: Event) -> None:
    start = monotonic()
    if done.wait(_QUIET_SECONDS):
        return
    while not done.is_set():
        print(f"\r{_stages[-1]()} ({monotonic() - start:.0f} s)\x1b[K", end="", file=sys.stderr)
        sys.stderr.flush()
        done.wait(_TICK_SECONDS)
    print("\r\x1b[K", end="", file=sys.stderr, flush=True)
