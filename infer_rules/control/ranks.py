"""The result of a branch whose arms give tensors of different rank."""

from __future__ import annotations

from constraints import eq, negate
from infer_rules import ShapeOrData, Tensor
from infer_rules.control.escaping import Escape, mentions
from infer_rules.control.joining import Join, unknown_among
from infer_rules.core.alternatives import Alternatives, Case, one_of, without_cases


class RankJoin(Join):
    """A join that keeps both ranks, each with the condition under which it is the one."""

    def result(self, a: ShapeOrData, b: ShapeOrData) -> ShapeOrData:
        if not (isinstance(a, Tensor | Alternatives) and isinstance(b, Tensor | Alternatives)):
            return self(a, b)
        is_one_rank = isinstance(a, Tensor) and isinstance(b, Tensor) and a.rank == b.rank
        if is_one_rank or a == b or a.dtype != b.dtype:
            return self(a, b)
        escape = Escape(self._ctx, self._inner, "a size in the arm of a branch that is taken")
        if self.first is None:
            self.first = eq(self._ctx.fresh("taken", "whether a branch is taken", 0, 1), 1)
        outside = [escape(x) if isinstance(x, Tensor) else self._if_outer(x) for x in (a, b)]
        cases = map(Case, (self.first, negate(self.first)), outside)
        return one_of(cases, unknown_among(a, b).cause)

    def _if_outer(self, x: Alternatives) -> ShapeOrData:
        """A symbol that is made in one arm means nothing where the other is taken."""
        is_inner = any(mentions(formula, self._inner) for formula in x.formulas())
        return without_cases(x) if is_inner else x
