"""The description of an op that the child process sends to the oracle."""

from __future__ import annotations

from typing import Any, NamedTuple


class Layout(NamedTuple):
    """What a Paddle op looks like in a file."""

    operands: list[tuple[str, str | None]]  # its own name, and the argument that reached it
    attributes: dict[str, Any]
    results: list[str]
