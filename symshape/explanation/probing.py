"""Finding which sizes a rule reads, by running it on stand-in symbols.

A Concat of `[3, n]` and `[3, n]` gives `[6, n]`, which does not show where the 6 came from. Run on
`[a, b]` and `[c, d]`, the same rule gives `a + c`. Rules are pure, so the extra run is harmless.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from constraints import Condition, Dim, substitute, symbol
from infer_rules import ShapeOrData, SymshapeError, Tensor
from infer_rules.core.cases import applied
from symshape.explanation.parts import parts, rewritten, symbols_in
from symshape.ir.graph import Op, Value


class Site(NamedTuple):
    """One number of one value."""

    value: Value
    part: str
    size: Dim


class StandIns(Enum):
    """Which constants get stand-ins. Formulas always do."""

    NONE = auto()
    COMPUTED = auto()  # the shapes and contents of what is no literal or weight
    COMPUTED_SHAPES = auto()
    ALL_SHAPES = auto()


def is_fixed(value: Value) -> bool:
    """Whether the value is a weight or a literal."""
    if (op := value.defining_op) is not None:
        return not op.operands and not op.regions
    return value not in value.block.arguments


class Probe:
    """One run of an op on stand-ins. It has no results if the rule cannot work with them."""

    def __init__(self, op: Op, answer: Callable[[Value], ShapeOrData], which: StandIns) -> None:
        self._sites: dict[str, Site] = {}
        hidden = {
            value: rewritten(
                _without_contents(answer(value), which), partial(self._stand_in, which, value)
            )
            for value in dict.fromkeys(op.operands)
            if value is not None
        }
        self.results: dict[Value, dict[str, Dim]] = {}
        self.conditions: list[Condition] = []
        try:
            outcome = applied(op.call, [hidden[value] if value else None for value in op.operands])
        except SymshapeError:
            return
        self.results = dict(zip(op.results, map(parts, outcome.results), strict=True))
        self.conditions = [statement.condition for statement in outcome.statements]

    def _stand_in(self, which: StandIns, value: Value, part: str, size: Dim) -> Dim:
        if isinstance(size, int) and not _gets_stand_in(which, value, part, size):
            return size
        name = f"#{len(self._sites):07}"
        self._sites[name] = Site(value, part, size)
        if isinstance(size, int):
            return symbol(name, min(size, 1))
        return symbol(name, size.lo, size.hi)

    def sites_in(self, formula: Dim | Condition | None) -> list[Site]:
        """The sites whose stand-ins the formula holds, in the order of the operands."""
        names = [] if formula is None else sorted(symbols_in(formula))
        return [self._sites[name] for name in names if name in self._sites]

    def restored(self, condition: Condition) -> Condition | bool:
        """The condition on the real sizes. Where it is undefined, it is false."""
        names = symbols_in(condition) & self._sites.keys()
        try:
            return substitute(condition, {name: self._sites[name].size for name in names})
        except ArithmeticError:
            return False


def _without_contents(answer: ShapeOrData, which: StandIns) -> ShapeOrData:
    """A tensor with known contents cannot have a symbolic shape. An index vector keeps them."""
    if which is StandIns.ALL_SHAPES and isinstance(answer, Tensor) and answer.rank > 1:
        return answer.like()
    return answer


def _gets_stand_in(which: StandIns, value: Value, part: str, size: int) -> bool:
    if which is StandIns.NONE:
        return False
    if "axis" in part:
        return which is StandIns.ALL_SHAPES or not is_fixed(value)
    return which is StandIns.COMPUTED and size > 0 and not is_fixed(value)
