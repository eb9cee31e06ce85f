"""What a whole program states about its sizes, and who states it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Enum, auto
from functools import cache, cached_property
from operator import methodcaller
from typing import Literal, NamedTuple

from constraints import Condition, ConstraintStore, ContradictionError, Rank
from infer_rules import ShapeError, ShapeOrData
from infer_rules.core.context import Statement
from symshape.ir.graph import Op
from symshape.support.text import clipped

FactKind = Literal["requirement", "declaration", "assumption", "identity"]

_MAX_NAMED = 4  # facts in the message for a contradiction


class Source(Enum):
    """Where a fact comes from. Code reads this; the reason is only ever shown."""

    RULE = auto()
    SYMBOL_BOUND = auto()  # the range that a rule gave to a fresh symbol
    SAME_OP = auto()  # an op repeats another, so their fresh symbols are equal
    USER = auto()
    MODEL_FILE = auto()


class Fact(NamedTuple):
    condition: Condition
    kind: FactKind
    reason: str
    op: Op | None = None  # the first that states it; a declaration has none
    source: Source = Source.RULE
    is_unconditional: bool = False  # it holds even where its op's assumptions do not

    @classmethod
    def stated(cls, statement: Statement, op: Op) -> Fact:
        kind: FactKind = "assumption" if statement.assumed else "requirement"
        source = Source.SYMBOL_BOUND if statement.is_bound else Source.RULE
        return cls(
            statement.condition, kind, statement.reason, op, source, statement.is_unconditional
        )

    @classmethod
    def declared(cls, condition: Condition, source: Source = Source.USER) -> Fact:
        reason = "declared" if source is Source.USER else "the model's contract says so"
        return cls(condition, "declaration", reason, None, source)

    def __str__(self) -> str:
        condition = clipped(str(self.condition), 70)
        if self.op is None:
            return f"{condition} is declared"
        verb = "assumes" if self.kind == "assumption" else "requires"
        return f"{clipped(repr(self.op), 70)} {verb} {condition} ({clipped(self.reason, 50)})"


class Solved:
    """Some facts, and the store that is derived from them."""

    def __init__(self, facts: Iterable[Fact], rank: Rank, earlier: Solved | None = None) -> None:
        self.facts: dict[Condition, Fact] = {}
        for fact in facts:
            self.facts.setdefault(fact.condition, fact)
        unchanged = earlier is not None and earlier.facts.keys() == self.facts.keys()
        self.store: ConstraintStore = (
            earlier.store if earlier and unchanged else ConstraintStore(self.facts, rank=rank)
        )
        try:
            self.store.solution()
        except ContradictionError as error:
            raise self.clash(error) from None

    @cached_property
    def refine(self) -> Callable[[ShapeOrData], ShapeOrData]:
        """Simplifies an answer under the facts. Each answer and each size is worked out once."""
        if not self.facts:
            return lambda answer: answer
        return cache(methodcaller("mapped", cache(self.store.simplify)))

    def clash(self, error: ContradictionError) -> ShapeError:
        facts = sorted((self.facts[c] for c in error.facts), key=lambda f: f.op.id if f.op else 0)
        shown = facts if len(facts) <= _MAX_NAMED else [*facts[:2], *facts[-2:]]
        lines = [str(fact) for fact in shown]
        if len(facts) > _MAX_NAMED:
            lines.insert(2, f"... and {len(facts) - _MAX_NAMED} more")
        found = ShapeError("\n  ".join(["no input satisfies all of these:", *lines]))
        found.ops = tuple(fact.op for fact in facts if fact.op)
        found.facts = tuple(facts)
        return found

    def lines(self) -> list[Fact]:
        """The solved form, each line credited to the fact that it comes from."""
        lines = self.store.solved_form()
        return [self.facts[source]._replace(condition=condition) for condition, source in lines]
