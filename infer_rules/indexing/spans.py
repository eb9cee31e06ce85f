"""The part of one axis that `start:end:step` selects."""

from typing import NamedTuple

from constraints import Cond, Dim, ceildiv, maximum, minimum, ne, select
from infer_rules import Context

INT32_MAX = 2**31 - 1
ENDLESS = 2**62  # no axis is this long


class Span(NamedTuple):
    """A slice of an axis, as in Python.

    With `sticky`, as in ONNX, a backward slice that starts before the front starts at the front.
    """

    size: Dim
    start: Dim
    end: Dim
    step: Dim = 1
    sticky: bool = False

    def length(self, ctx: Context) -> Dim:
        size, start, end, step, sticky = self
        if step != 1:
            ctx.require(ne(step, 0), "the step is not 0")
        elif isinstance(size, int) and isinstance(start, int) and isinstance(end, int):
            first, stop, _ = slice(start, end).indices(size)
            return max(stop - first, 0)
        start, end = _opened(ctx, size, start), _opened(ctx, size, end)
        if step == 1:
            return _covered(size, start, end, False)
        forward = step > 0
        ahead = 0 if forward is False else _covered(size, start, end, False)
        # Going backward is going forward on the reversed axis, where i stands at -1 - i.
        behind = 0 if forward is True else _covered(size, -1 - start, -1 - end, sticky)
        return ceildiv(select(forward, ahead, behind), abs(step))

    def position(self, i: int) -> Dim:
        """Where the i-th selected element stands, counted from the front."""
        size, start, _, step, _ = self
        last = select(step > 0, size, size - 1)
        return maximum(0, minimum(last, from_front(size, start))) + i * step


def _opened(ctx: Context, size: Dim, bound: Dim) -> Dim:
    """Exporters write the limits of int32 for an open end."""
    if isinstance(size, int) or not isinstance(bound, int) or abs(bound) - INT32_MAX not in (0, 1):
        return bound
    ctx.assume(size <= (bound if bound > 0 else -1 - bound), "a sliced size fits in int32")
    return 2 * ENDLESS if bound > 0 else -2 * ENDLESS


def from_front(size: Dim, bound: Dim) -> Dim:
    """A position that may count from the end, counted from the front."""
    return select(bound >= 0, bound, bound + size)


def _covered(size: Dim, start: Dim, end: Dim, sticky: bool) -> Dim:
    """The length of `[start:end]`. With `sticky`, the start stops at the last element."""
    if isinstance(start, int) and start <= -ENDLESS:
        start = 0
    if isinstance(end, int) and end <= -ENDLESS:
        return 0
    if isinstance(start, int) and start >= ENDLESS:
        start = size
    endless = isinstance(end, int) and end >= ENDLESS
    if start == 0 and (endless or end == size):
        return size
    start_ahead: Cond = start >= 0
    end_ahead: Cond = end >= 0

    def between(start_ahead: bool, end_ahead: bool) -> Dim:
        # One flat minimum over all pairs of limits keeps repeated slices flat.
        uppers = [size] if endless else [size, end] if end_ahead else [size + end]
        lowers = [start] if start_ahead else [0, size + start]
        if sticky and start_ahead and start != 0:
            lowers = [0, minimum(start, size - 1)]
        gaps = [upper - lower for upper in uppers for lower in lowers]
        gap = minimum(*gaps) if len(gaps) > 1 else gaps[0]
        never_negative = (end_ahead and start == 0) or (endless and not start_ahead)
        return gap if never_negative else maximum(0, gap)

    if isinstance(start_ahead, bool):
        if isinstance(end_ahead, bool):
            return between(start_ahead, end_ahead)
        return select(end_ahead, between(start_ahead, True), between(start_ahead, False))
    if isinstance(end_ahead, bool):
        return select(start_ahead, between(True, end_ahead), between(False, end_ahead))
    first = from_front(size, start)
    first = maximum(0, minimum(first, size - 1) if sticky else first)
    return maximum(0, minimum(size, from_front(size, end)) - first)
