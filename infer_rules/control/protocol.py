"""How a rule gets the regions of its op inferred, without seeing them.

Such a rule is a generator. It yields an `Infer`, is sent a `Run`, and in the end returns the op's
results. The analysis drives all the generators of a nest from one stack, so nothing recurses.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from functools import cached_property, wraps
from itertools import islice
from math import inf
from typing import Any, NamedTuple, TypeAlias, TypeVar

from constraints import (
    Cond,
    Condition,
    ConstraintStore,
    ContradictionError,
    Dim,
    DimExpr,
    Rank,
    symbol,
)
from infer_rules import Context, ModelError, ShapeError, ShapeOrData
from infer_rules.control.first_trip import FirstTrip
from infer_rules.core.call import Rounds
from infer_rules.core.context import Fresh, Statement

# The sizes that a runtime knows before a run. None is a size, or a rank, that it may not know.
StaticShape: TypeAlias = tuple[int | None, ...] | None


class Infer(NamedTuple):
    """Infer a region on these arguments, knowing that it runs only where `condition` holds.

    The values inside keep the answers of the region's last run.
    """

    region: int
    arguments: Sequence[ShapeOrData] = ()
    condition: Cond = True
    repeats: bool = False  # a loop's body
    trial: bool = False  # another run follows, so loops inside may be rough and quick
    first_trip: FirstTrip | None = None


class Run:
    """What came of inferring a region. With no `results`, it never runs to its end."""

    def __init__(self, conditions: Sequence[Condition], rank: Rank) -> None:
        self.results: Sequence[ShapeOrData] | None = None
        self.unreached_results: Sequence[ShapeOrData] | None = None  # what it would give
        self.error: ShapeError | None = None  # why it cannot run, if it is reached
        self.statements: dict[tuple[Condition, bool], Statement] = {}
        self.fresh: list[Fresh] = []
        self._conditions, self._rank = conditions, rank

    @property
    def made(self) -> set[str]:
        """The names of the symbols that were made inside."""
        return {str(fresh.symbol) for fresh in self.fresh}

    @property
    def assumptions(self) -> list[Statement]:
        """What the run took for granted. Its `error` rests on these, as results would."""
        return [statement for statement in self.statements.values() if statement.assumed]

    def after(self, first: ShapeOrData) -> Run:
        """Put one more value before the results."""
        if self.results is not None:
            self.results = [first, *self.results]
        if self.unreached_results is not None:
            self.unreached_results = [first, *self.unreached_results]
        return self

    @cached_property
    def _store(self) -> ConstraintStore:
        stated = [condition for condition, _ in self.statements]
        return ConstraintStore([*self._conditions, *stated], rank=self._rank)

    def simplify(self, size: Dim) -> Dim:
        """A formula that equals the size whenever the region has run to its end."""
        try:
            return size if isinstance(size, int) else self._store.simplify(size)
        except ContradictionError:
            return size

    def equal(self, a: Dim, b: Dim) -> bool:
        return a == b or self.simplify(a) == self.simplify(b)


class RegionInfo(NamedTuple):
    declared: Sequence[ShapeOrData | None]  # for each argument, where the file fixes its shape
    result_count: int
    nests: bool  # whether it holds further regions


class RegionContext(Context):
    """One application of a rule whose op has regions."""

    __slots__ = (
        "inner_symbols",
        "memory",
        "operands",
        "regions",
        "rounds",
        "static_layers",
        "trial",
    )
    operands: Sequence[ShapeOrData | None]
    regions: Sequence[RegionInfo]
    trial: bool
    memory: dict[Any, Any]  # what trial applications to this op have found out
    inner_symbols: list[Fresh]
    rounds: Rounds | None  # every rule but that of a branch sets this
    static_layers: dict[int, StaticShape]  # of each stacked result, if the op is from a file

    def inner(self, hint: str, reason: str, lo: float = 0, hi: float = inf) -> DimExpr:
        """A symbol for use inside a region. It must not stand in the op's results."""
        made = symbol(self._name(hint, len(self.inner_symbols)), lo, hi)
        self.inner_symbols.append(Fresh(made, reason, per_trip=True))
        return made

    def restate(self, statement: Statement, condition: Cond) -> None:
        """State outside a region what follows from a statement made inside it."""
        if isinstance(condition, Condition):
            self.statements.append(statement._replace(condition=condition))
        elif not condition:
            state = self.assume if statement.assumed else self.require
            state(False, f"{statement.reason}, at {statement.origin}")

    def given(self, first: int = 0) -> list[ShapeOrData]:
        """The operands from this one on, of which none may be left out."""
        found = [operand for operand in self.operands[first:] if operand is not None]
        if len(found) != len(self.operands) - first:
            raise ModelError("an operand is missing")
        return found

    def grouped(self, counts: Sequence[int], wanted: int) -> list[list[ShapeOrData]]:
        """The operands in groups of these lengths."""
        if len(counts) != wanted or sum(counts) != len(self.operands) or min(counts) < 0:
            raise ModelError(f"it needs its operands in {wanted} groups")
        operands = iter(self.given())
        return [list(islice(operands, count)) for count in counts]

    def check_result_count(self, count: int) -> None:
        if count != self.result_count:
            raise ModelError(f"it has {self.result_count} results, and its region gives {count}")


_T = TypeVar("_T")
Steps: TypeAlias = Generator[Infer, Run, _T]
Results: TypeAlias = Steps[Sequence[ShapeOrData]]


class RegionRule(NamedTuple):
    steps: Callable[..., Results]
    regions: tuple[str, ...]
    kept_operands: int  # how many more operands the op has than its regions have arguments
    kept_results: int  # how many more results its regions have than the op


REGION_RULES: dict[Callable[..., Any], RegionRule] = {}  # by the function that is registered


def over_regions(
    *regions: str, kept_operands: int = 0, kept_results: int = 0
) -> Callable[[Callable[..., Results]], Callable[..., None]]:
    """Make a rule of a generator. It gets the signature's attributes, and `ctx.operands`."""

    def decorate(steps: Callable[..., Results]) -> Callable[..., None]:
        @wraps(steps)
        def without_regions(ctx: Context) -> None:
            raise ModelError(f"it needs its {' and '.join(regions)}")

        REGION_RULES[without_regions] = RegionRule(steps, regions, kept_operands, kept_results)
        return without_regions

    return decorate


def completed(run: Run) -> Sequence[ShapeOrData]:
    """The results of a region that must run."""
    if run.results is None:
        raise run.error or ShapeError("its region can never run")
    return run.results
