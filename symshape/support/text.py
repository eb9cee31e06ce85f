"""Showing text that comes from a model in a message: safely, briefly, and with a hint."""

from __future__ import annotations

from collections.abc import Iterable

_MAX_CANDIDATES = 20_000


def printable(text: str) -> str:
    """The text with control characters spelled out, so that a terminal only shows it."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def clipped(text: str, width: int = 120) -> str:
    return text if len(text) <= width else f"{text[: width - 3]}..."


def no_such(kind: str, name: str, names: Iterable[str]) -> str:
    """A message for a misspelt name, with the nearest real one."""
    from difflib import get_close_matches
    from itertools import islice

    nearest = get_close_matches(name, list(islice(names, _MAX_CANDIDATES)), n=1, cutoff=0)
    hint = f"; the nearest is {clipped(nearest[0])!r}" if nearest else ""
    return f"there is no {kind} {clipped(name)!r}{hint}"
