"""What an exporter assumed of the inputs while it traced a model into a graph."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from constraints import Cond, Dim
from symshape.ir.graph import Value


class Guards(NamedTuple):
    """Their formulas are in the symbols of the inputs, as the file declares them."""

    checked: Sequence[Cond]  # the runtime refuses an input that breaks one of these
    unchecked: Sequence[Cond]
    unread: Sequence[str]  # the text of each guard that is no formula in sizes
    # The exporter's own shapes, which hold only within the guards. None is a size that is unread.
    stored_shapes: Callable[[], Mapping[Value, Sequence[Dim | None]]]
