"""The first trip of a loop, which is no corner: every run that enters the loop makes it.

A rule takes for granted that a size is not 0, but a loop's counter starts at 0, and so does a
tensor that the loop builds from nothing. Such an op is inferred once for the first trip, and once
for the later ones.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from constraints import Cond, Condition, DimExpr, Rewriter, all_of, eq
from infer_rules.core.call import Call, Namer, Operands, Outcome
from infer_rules.core.cases import applied, in_each_case
from infer_rules.core.context import Statement
from infer_rules.core.corners import is_usually_false


class FirstTrip(NamedTuple):
    counter: DimExpr
    rewrite: Rewriter  # from a formula of the loop's body to its value on the first trip

    def cases(
        self, operands: Operands, stated: Iterable[Statement], guards: Sequence[Condition]
    ) -> dict[Cond, Operands] | None:
        """An op's operands on the first trip and on later ones, if it has to tell them apart."""
        assumed = [each.condition for each in stated if each.assumed and not each.is_dispensable]
        with suppress(ZeroDivisionError):  # An earlier op fails then, or a guard skips this one.
            if any(map(self._breaks, assumed)) and self.rewrite(all_of(guards)) is not False:
                at_first = [x and x.mapped(self.rewrite) for x in operands]
                return {eq(self.counter, 0): at_first, self.counter >= 1: operands}
        return None

    def _breaks(self, assumed: Condition) -> bool:
        at_first = self.rewrite(assumed)
        return at_first is not assumed and is_usually_false(at_first)


def applied_by_trip(
    call: Call, cases: Mapping[Cond, Operands], name: Namer, *, exact: bool
) -> Outcome:
    cause = "its rank on a loop's first trip differs from that on later ones"
    return in_each_case(partial(applied, call, exact=exact), cases, name, cause, "trip of its loop")
