"""The same tables as HTML, which a notebook shows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

from symshape.reporting.entries import Json
from symshape.reporting.table import Section
from symshape.support.text import printable

_MAX_ROWS = 200  # of one section, since a notebook stores all that it shows
# A notebook aligns cells to the right. Colours are left to its theme, which may be dark.
_CELL = "text-align:left;vertical-align:top;padding:0.1em 0.8em"
_CODE = f"{_CELL};font-family:monospace;white-space:pre-wrap"
_STYLES = (f"{_CODE};font-weight:bold", _CODE, f"{_CELL};opacity:0.75")


def html(sections: Sequence[Section]) -> str:
    """The classes keep a notebook from typesetting what stands between two dollar signs."""
    tables = "".join(_table(title, rows) for title, rows in sections if rows)
    return f'<div class="tex2jax_ignore mathjax_ignore">{tables}</div>'


def _text(text: str) -> str:
    return escape(printable(text))


def _table(title: str, rows: Sequence[Sequence[str]]) -> str:
    shown = [*rows[:_MAX_ROWS], *[[f"and {len(rows) - _MAX_ROWS} more"]] * (len(rows) > _MAX_ROWS)]
    used = [n for n in range(max(map(len, shown))) if any(any(row[n : n + 1]) for row in shown)]
    lines = [
        "".join(
            f'<td style="{_STYLES[min(n, 2)]}">{_text("".join(row[n : n + 1]))}</td>' for n in used
        )
        for row in shown
    ]
    return (
        f'<p style="margin:0.8em 0 0.2em;font-weight:bold">{_text(title)}</p>'
        f'<table style="margin:0;table-layout:auto"><tr>{"</tr><tr>".join(lines)}</tr></table>'
    )


class Displayed(dict[str, Any]):
    """JSON data that a notebook shows as a table. A copy or a pickle of it is a plain dict."""

    def __init__(self, data: Json, sections: Callable[[], Sequence[Section]]) -> None:
        super().__init__(data)
        self._sections = sections

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (dict(self),)

    def _repr_html_(self) -> str:
        return html(self._sections())
