"""Running one op's rule. Rules are pure, so ops that are alike share one run."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property, partial
from operator import is_not
from typing import Any

from infer_rules import ShapeOrData, SymshapeError
from infer_rules.core.call import Operands, Outcome
from infer_rules.core.cases import applied
from symshape.analysis.error_location import blamed
from symshape.analysis.fresh_names import FreshNames
from symshape.analysis.guards import Guard
from symshape.ir.graph import Op, Value
from symshape.ir.program import Program
from symshape.ir.symbols import InputSymbols


class RuleRunner:
    """It knows how to run a rule, and leaves it to others to say which op runs when."""

    def __init__(
        self,
        program: Program,
        symbols: InputSymbols,
        pinned: Mapping[Value, ShapeOrData],
        *,
        exact: bool,
    ) -> None:
        self.program, self.symbols = program, symbols
        self.pinned = dict(pinned)  # the answers that were set, in place of inferred ones
        self.exact = exact  # see Context.exact
        self.runs = 0  # counts the ops that were inferred
        self.fresh_names = FreshNames(program, symbols.by_name)
        # Operands stand in the memo's keys by id, which hashes far quicker than their contents.
        self._memo: dict[tuple[object, ...], Outcome] = {}
        self._in_memo: list[ShapeOrData | None] = []  # kept alive, so that no id is used again
        self._interned: dict[Any, Any] = {}

    @cached_property
    def guard(self) -> Guard:
        """That of the top level. Of two equal symbols it keeps the one that an input has."""
        inputs = self.symbols.by_name
        return Guard(lambda name: (name not in inputs, 0))

    def given(self, value: Value) -> ShapeOrData:
        """The answer for an input or a constant."""
        declared = value.declared
        assert declared is not None
        interned: ShapeOrData = self._interned.setdefault(declared, declared)
        return interned

    def outcome(self, op: Op, operands: Operands, suffix: str = "") -> Outcome:
        """Apply an op's rule, or recall what it gave on these operands."""
        if outcome := self._memo.get((op.call, *map(id, operands))):
            return outcome
        operands = [*map(self._interned.setdefault, operands, operands)]
        key = (op.call, *map(id, operands))
        return self._memo.get(key) or self._apply(op, operands, key, suffix)

    def _apply(self, op: Op, operands: Operands, key: tuple[object, ...], suffix: str) -> Outcome:
        name = partial(self.fresh_name, op, suffix)
        if self.symbols.trust_declared and op.call.rule is None:
            from symshape.analysis.trusted_types import declared_outcome  # Most runs never need it.

            return declared_outcome(op, self.program, self.pinned, name)
        try:
            outcome = applied(op.call, operands, name, self.exact)
        except SymshapeError as error:
            raise blamed(error, op, operands) from None
        if not outcome.fresh:  # two ops must not come to share a fresh symbol
            results = tuple(map(self._interned.setdefault, outcome.results, outcome.results))
            if any(map(is_not, results, outcome.results)):
                outcome = Outcome(results, *outcome[1:])
            self._memo[key] = outcome
            self._in_memo += operands
        return outcome

    def fresh_name(self, op: Op, suffix: str, hint: str, slot: int) -> str:
        return self.fresh_names.name(op.id, suffix, hint, slot)
