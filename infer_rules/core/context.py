"""The rule's only link to the outside: it records what the op requires and assumes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import inf
from typing import Any, NamedTuple

from constraints import Cond, Condition, Dim, DimExpr, UndecidedError, eq, interval, symbol
from infer_rules.core.corners import leaves_usual_sizes, needs_an_empty_axis
from infer_rules.core.errors import ModelError, ShapeError
from infer_rules.core.tallies import Derivation, Tally

_TEXT_AS_CONDITION = "its rule states a text, where a condition such as `n >= 1` is needed"


class Statement(NamedTuple):
    condition: Condition
    reason: str
    assumed: bool = False
    origin: Any = None  # the op inside a region that stated it
    is_bound: bool = False  # it only says which values a fresh symbol can take
    is_unconditional: bool = False  # it holds even where the op's assumptions do not
    is_dispensable: bool = False  # an assumption on which no formula rests
    is_index: bool = False  # it says that an index lies within its table


class Fresh(NamedTuple):
    """A symbol for something that the inputs' sizes do not settle."""

    symbol: DimExpr
    reason: str
    per_trip: bool = False  # it takes a new value on each trip of a loop
    hint: str = ""  # with its slot among the op's fresh symbols, this identifies it in the rule
    tally: Tally | None = None  # what it counts, if other ops may count that too
    origin: Any = None  # the op inside a region that made it


class Context:
    """One application of a rule.

    `version` is the opset of an ONNX op, and `result_count` the number of results that it has.
    `exact` asks for formulas that hold in the corners too, from a rule that has longer ones.
    """

    __slots__ = (
        "_name",
        "copies",
        "derivation",
        "exact",
        "fresh_symbols",
        "result_count",
        "statements",
        "version",
    )

    def __init__(self, name: Callable[[str, int], str], version: int, result_count: int) -> None:
        self._name = name
        self.version, self.result_count = version, result_count
        self.statements: list[Statement] = []
        self.fresh_symbols: list[Fresh] = []
        self.copies = self.exact = False
        self.derivation: Derivation | None = None  # only the binding of an op may set it

    def require(self, condition: Cond, reason: str) -> None:
        """State what holds in every run that the runtime accepts.

        The reason says what is needed, as in "each row has enough classes".
        """
        if isinstance(condition, Condition):
            self.statements.append(Statement(condition, reason))
        elif not condition:
            raise ShapeError(f"it requires that {reason}")
        elif isinstance(condition, str):
            raise ModelError(_TEXT_AS_CONDITION)

    def require_equal(self, a: Dim, b: Dim, reason: str) -> Dim:
        """Require two sizes to be equal, and give the simpler one."""
        if a == b:
            return a
        condition = eq(a, b)
        if condition is False:
            raise ShapeError(f"it requires that {reason}, but {a} is not {b}")
        self.require(condition, reason)
        if isinstance(a, int) or isinstance(b, int):
            return a if isinstance(a, int) else b
        return b if b.weight < a.weight else a

    def assume(self, condition: Cond, reason: str) -> None:
        """Take for granted something narrow that the runtime does not check.

        Where the condition is false, or only an empty input meets it, the op's results are unknown.
        """
        if isinstance(condition, Condition) and not needs_an_empty_axis(condition):
            self.statements.append(Statement(condition, reason, assumed=True))
        elif isinstance(condition, Condition) or not condition:
            raise UndecidedError(f"its formula holds only if {reason}")
        elif isinstance(condition, str):
            raise ModelError(_TEXT_AS_CONDITION)

    def assume_limit(self, limit: Cond, reason: str) -> bool:
        """Assume that a computed number is small enough, unless usual sizes make it too large.

        Tell whether it is assumed. If not, the rule must do without the formula that needs it.
        """
        granted = leaves_usual_sizes(limit) if isinstance(limit, Condition) else limit
        if granted:
            self.assume(limit, reason)
        return granted

    def fresh(self, hint: str, reason: str, lo: Dim | None = 0, hi: Dim | None = None) -> Dim:
        """A symbol for a number that depends on contents, between `lo` and `hi`.

        Its name is the op's and the hint. The reason says what it is: "the number of kept boxes".
        """
        if lo is not None and lo == hi:
            return lo
        least = -inf if lo is None else interval(lo)[0]
        most = inf if hi is None else interval(hi)[1]
        self.require(least <= most, f"there is room for {reason}")
        made = symbol(self._name(hint, len(self.fresh_symbols)), least, most)
        self.fresh_symbols.append(Fresh(made, reason, hint=hint))
        for within in (lo is None or made >= lo), (hi is None or made <= hi):
            if isinstance(within, Condition):
                bound = Statement(within, f"{reason} is within its bounds", is_bound=True)
                self.statements.append(bound)
            else:
                self.require(within, f"{reason} is within its bounds")
        return made

    def bound(self, condition: Cond, reason: str) -> None:
        """Say more about the values that a fresh symbol can take than its bounds do."""
        if isinstance(condition, Condition):
            self.statements.append(Statement(condition, reason, is_bound=True))

    def tallied(
        self, tally: Tally, hint: str, reason: str, lo: Dim = 0, hi: Dim | None = None
    ) -> Dim:
        """A fresh symbol for a measure of an operand. Ops that measure the same will share it."""
        if (made := self.fresh(hint, reason, lo, hi)) is not lo:
            self.fresh_symbols[-1] = self.fresh_symbols[-1]._replace(tally=tally)
        return made

    def preserves_contents(self) -> None:
        """Say that the first result is the first operand, whenever shape and type are the same."""
        self.copies = self.result_count > 0


def known(dim: Dim, what: str) -> int:
    """A number that the rule cannot do without. If it is symbolic, the results are unknown."""
    if not isinstance(dim, int):
        raise UndecidedError(f"{what} is {dim}, and must be a constant")
    return dim


def axis_of(axis: Dim, rank: int) -> int:
    """An axis counted from the front."""
    number = known(axis, "the axis")
    if not -rank <= number < rank:
        raise ShapeError(f"axis {number} is out of range for rank {rank}")
    return number % rank


def axes_of(axes: Iterable[Dim], rank: int, *, repeats: bool = False) -> list[int]:
    """Axes counted from the front, in the given order."""
    found = [axis_of(axis, rank) for axis in axes]
    if not repeats and len(set(found)) < len(found):
        raise ShapeError(f"an axis stands twice in {found}")
    return found
