"""Random programs in a small neutral language, which each dialect spells in its own ops.

A value is a float tensor of known rank, or a size: a scalar of int64. Values are numbered.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

from hypothesis import strategies as st

MAX_RANK = 4
MAX_NESTING = 2

_LABELS: st.SearchStrategy[str | int] = st.sampled_from(["a", "b", "c", 1, 2, 3])
_ARITHMETIC = st.sampled_from(["add", "subtract", "multiply", "minimum", "maximum"])


class Step(NamedTuple):
    kind: str
    result: int
    operands: tuple[int, ...] = ()
    details: tuple[Any, ...] = ()


class Body(NamedTuple):
    arguments: tuple[int, ...]
    steps: list[Step]
    result: int


class Recipe(NamedTuple):
    inputs: dict[int, tuple[str | int, ...]]  # their shapes
    body: Body


class _Scope:
    """Draws the steps of one block."""

    def __init__(self, draw: st.DrawFn, nesting: int, outer: _Scope | None = None) -> None:
        self.draw, self.nesting = draw, nesting  # how many more levels of regions may follow
        self.steps: list[Step] = []
        self.numbers: count[int] = outer.numbers if outer else count()
        self.ranks: dict[int, int] = dict(outer.ranks) if outer else {}
        self.sizes: list[int] = list(outer.sizes) if outer else []

    def tensor(self, rank: int, kind: str, operands: tuple[int, ...], *details: Any) -> int:
        self.steps.append(Step(kind, made := next(self.numbers), operands, details))
        self.ranks[made] = rank
        return made

    def number(self, kind: str, operands: tuple[int, ...], *details: Any) -> int:
        self.steps.append(Step(kind, made := next(self.numbers), operands, details))
        return made

    def pick(self, *choices: Any) -> Any:
        return choices[self.draw(st.integers(0, len(choices) - 1))]

    def any_tensor(self) -> int:
        found: int = self.pick(*reversed(self.ranks))
        return found

    def axis(self, x: int) -> int:
        return self.draw(st.integers(0, self.ranks[x] - 1))

    def constant(self, *choices: int) -> int:
        return self.number("constant", (), self.pick(*choices))

    def shape(self, x: int) -> list[int]:
        return [self.number("size", (x,), axis) for axis in range(self.ranks[x])]

    def plain_size(self) -> int:
        if self.sizes and self.pick(False, True):
            found: int = self.pick(*self.sizes)
            return found
        x = self.any_tensor()
        return self.number("size", (x,), self.axis(x))

    def size(self) -> int:
        """A number that is computed from sizes, and may be negative."""
        size = self.plain_size()
        for _ in range(self.pick(0, 1, 2)):
            if self.draw(st.booleans()):
                size = self.number(self.pick("divide", "remainder"), (size, self.constant(2, 3)))
            else:
                other = self.plain_size() if self.draw(st.booleans()) else self.constant(1, 2, 3)
                size = self.number(self.draw(_ARITHMETIC), (size, other))
        self.sizes.append(size)
        return size

    def length(self) -> int:
        """A size that is not negative, and too small for a program to outgrow memory."""
        capped = self.number("minimum", (self.size(), self.constant(4, 7)))
        return self.number("maximum", (capped, self.constant(1, 0)))

    def chain(self, x: int, most: int, *, keep_rank: bool) -> int:
        """Some steps from x on."""
        kinds = _KEEPING_RANK + _REGIONS * (self.nesting > 0) + _CHANGING_RANK * (not keep_rank)
        for _ in range(self.draw(st.integers(1, most))):
            x = self.pick(*kinds)(self, x)
        return x

    def inner(self) -> _Scope:
        return _Scope(self.draw, self.nesting - 1, self)


def _relu(scope: _Scope, x: int) -> int:
    return scope.tensor(scope.ranks[x], "relu", (x,))


def _transpose(scope: _Scope, x: int) -> int:
    order = scope.draw(st.permutations(range(scope.ranks[x])))
    return scope.tensor(scope.ranks[x], "transpose", (x,), list(order))


def _slice(scope: _Scope, x: int, axis: int | None = None) -> int:
    start = scope.size() if scope.pick(False, True) else scope.constant(0, 1, -2)
    end = scope.size() if scope.pick(False, True) else scope.constant(2**31 - 1, -1, 3)
    axis = scope.axis(x) if axis is None else axis
    return scope.tensor(scope.ranks[x], "slice", (x, start, end), axis, scope.pick(1, 1, 2))


def _concat(scope: _Scope, x: int) -> int:
    axis, rank = scope.axis(x), scope.ranks[x]
    how = scope.pick("block", "part", "other")
    if how == "block":
        shape = scope.shape(x)
        shape[axis] = scope.constant(1, 2) if scope.pick(True, False) else scope.length()
        other = scope.tensor(rank, "ones", tuple(shape))
    elif how == "part":
        other = _slice(scope, x, axis)
    else:
        other = scope.pick(*[y for y, its in scope.ranks.items() if its == rank])
    return scope.tensor(rank, "concat", (x, other), axis)


def _broadcast(scope: _Scope, x: int) -> int:
    other = scope.pick(*[y for y, its in scope.ranks.items() if its <= scope.ranks[x]])
    return scope.tensor(scope.ranks[x], "add", (x, other))


def _sum(scope: _Scope, x: int) -> int:
    return scope.tensor(scope.ranks[x], "sum", (x,), scope.axis(x))


def _tile(scope: _Scope, x: int) -> int:
    times = [scope.constant(1) for _ in range(scope.ranks[x])]
    times[scope.axis(x)] = scope.constant(2)
    return scope.tensor(scope.ranks[x], "tile", (x, *times))


def _reshape(scope: _Scope, x: int, shape: list[int]) -> int:
    if scope.pick(False, True):
        shape[scope.draw(st.integers(0, len(shape) - 1))] = scope.constant(-1)
    return scope.tensor(len(shape), "reshape", (x, *shape))


def _reordered(scope: _Scope, x: int) -> int:
    return _reshape(scope, x, list(scope.draw(st.permutations(scope.shape(x)))))


def _merge_axes(scope: _Scope, x: int) -> int:
    if scope.ranks[x] == 1:
        return _split_axis(scope, x)
    shape, axis = scope.shape(x), scope.draw(st.integers(0, scope.ranks[x] - 2))
    shape[axis : axis + 2] = [scope.number("multiply", tuple(shape[axis : axis + 2]))]
    return _reshape(scope, x, shape)


def _split_axis(scope: _Scope, x: int) -> int:
    if scope.ranks[x] == MAX_RANK:
        return _merge_axes(scope, x)
    shape, axis, parts = scope.shape(x), scope.axis(x), scope.constant(2, 1, 3)
    shape[axis : axis + 1] = [scope.number("divide", (shape[axis], parts)), parts]
    return _reshape(scope, x, shape)


def _matmul(scope: _Scope, x: int) -> int:
    rows = scope.number("size", (x,), scope.ranks[x] - 1)
    weight = scope.tensor(2, "ones", (rows, scope.length()))
    return scope.tensor(scope.ranks[x], "matmul", (x, weight))


def _arange(scope: _Scope, x: int) -> int:
    return scope.tensor(1, "arange", (scope.length(),), scope.pick(1, 2))


def _nonzero(scope: _Scope, x: int) -> int:
    return scope.tensor(2, "nonzero", (x,))


def _branch(scope: _Scope, x: int) -> int:
    limit = scope.plain_size() if scope.pick(False, True) else scope.constant(2, 3, 4)
    condition = scope.number("less", (scope.size(), limit))
    arms = [scope.inner(), scope.inner()]
    bodies = [Body((), arm.steps, arm.chain(x, 2, keep_rank=True)) for arm in arms]
    return scope.tensor(scope.ranks[x], "branch", (condition,), *bodies)


def _loop(scope: _Scope, x: int) -> int:
    trips = scope.constant(2, 0, 3) if scope.pick(False, True) else scope.length()
    inner = scope.inner()
    counter, carried = next(scope.numbers), next(scope.numbers)
    inner.sizes.append(counter)
    inner.ranks[carried] = scope.ranks[x]
    body = Body((counter, carried), inner.steps, inner.chain(carried, 2, keep_rank=True))
    return scope.tensor(scope.ranks[x], "loop", (trips, x), body)


_Drawer = Callable[[_Scope, int], int]
_KEEPING_RANK: list[_Drawer] = [
    _relu,
    _transpose,
    _slice,
    _concat,
    _broadcast,
    _sum,
    _tile,
    _reordered,
    _matmul,
]
_CHANGING_RANK: list[_Drawer] = [_merge_axes, _split_axis, _merge_axes, _arange, _nonzero]
_REGIONS: list[_Drawer] = [_branch, _loop] * 2


@st.composite
def recipes(draw: st.DrawFn, control_flow: bool) -> Recipe:
    scope = _Scope(draw, MAX_NESTING * control_flow)
    shapes = draw(st.lists(st.lists(_LABELS, min_size=1, max_size=3), min_size=1, max_size=2))
    inputs = {next(scope.numbers): tuple(shape) for shape in shapes}
    scope.ranks = {number: len(shape) for number, shape in inputs.items()}
    result = scope.chain(0, 6, keep_rank=False)
    return Recipe(inputs, Body(tuple(inputs), scope.steps, result))
