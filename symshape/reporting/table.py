"""Laying out sections of rows as a table, and describing an entry in one line."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from infer_rules.core.dialect import short_name
from symshape.reporting.entries import Json
from symshape.support.text import printable

Section = tuple[str, Sequence[Sequence[str]]]  # a title, and rows of cells

_MAX_ALIGNED = 48  # a longer cell does not widen its column
_MAX_ITEMS = 8
_STYLES = ("bold", "cyan", "dim")


def _listed(items: Sequence[object]) -> str:
    return ", ".join(["?" if item is None else str(item) for item in items])


def _cut(texts: list[str]) -> list[str]:
    return texts if len(texts) <= _MAX_ITEMS else [*texts[:_MAX_ITEMS], "..."]


def describe(entry: Json) -> str:
    """A value's entry in one line."""
    if "present" in entry:
        content = {key: part for key, part in entry.items() if key != "present"}
        return f"{describe(content)}, or empty where {entry['present']} is 0"
    if len(cases := entry.get("cases", ())) == 2:
        return f"{describe(cases[0])} if {cases[0]['when']} else {describe(cases[1])}"
    if "items" in entry:
        return f"({_listed(_cut([describe(item) for item in entry['items']]))})"
    if "length" in entry:
        return f"{entry['length']} x {describe(entry.get('element') or {'shape': None})}"
    if entry.get("null"):
        return "null"
    shape = "?" if entry["shape"] is None else f"[{_listed(entry['shape'])}]"
    data = f" = [{_listed(_cut(entry['data']))}]" if entry.get("data") else ""
    return f"{entry.get('dtype') or ''}{shape}{data}"


def op_and_place(entry: Json) -> str:
    return f"{short_name(entry['op'])} {entry['at']}".strip()


def source(entry: Json) -> str:
    """The op behind a fact or a symbol, and its reason."""
    if "op" not in entry:
        return str(entry["reason"])
    return f"{op_and_place(entry)}: {entry['reason']}"


def span(least: object, most: object) -> str:
    """A range in words. None is an open end."""
    if least is None:
        return "any" if most is None else f"up to {most}"
    return f"from {least}" if most is None else f"{least} to {most}"


def _lines(parts: Sequence[Section]) -> list[list[tuple[str, str]]]:
    """Each line as pieces of text, with their styles."""
    lines: list[list[tuple[str, str]]] = []
    for title, rows in parts:
        if not rows:
            continue
        lines += [[]] * bool(lines) + [[(title, "bold underline")]]
        cells = [[printable(cell) for cell in row] for row in rows]
        widths = [0] * max(map(len, cells))
        for row in cells:
            for column, cell in enumerate(row):
                # A column of long cells alone has width 1, since one of width 0 is left out.
                widths[column] = max(widths[column], len(cell) if len(cell) <= _MAX_ALIGNED else 1)
        for row in cells:
            padded = [
                f"  {cell:{width}}" * bool(width) for cell, width in zip(row, widths, strict=False)
            ]
            lines.append(list(zip(padded, (*_STYLES, *["dim"] * len(row)), strict=False)))
    return lines


def plain(parts: Sequence[Section]) -> str:
    return "\n".join("".join(text for text, _ in line).rstrip() for line in _lines(parts))


def show(parts: Sequence[Section]) -> None:
    """Print sections: in colour on a terminal, and otherwise plainly."""
    if not sys.stdout.isatty():
        print(plain(parts))
        return
    from rich.console import Console
    from rich.text import Text

    console = Console(soft_wrap=True)
    console.print(Text("\n").join(Text.assemble(*line) for line in _lines(parts)))
