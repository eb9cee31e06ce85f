"""Which regions of an op run, and how often."""

from __future__ import annotations

from constraints import Cond, Range, SymbolicBounds, maximum, negate
from infer_rules import ShapeOrData, Trait
from infer_rules.control.flags import only_item, truth
from infer_rules.control.protocol import REGION_RULES
from infer_rules.core.call import Rounds
from symshape.analysis.refinement import Refinement
from symshape.ir.graph import Block, Op


class Runs:
    def __init__(self, refinement: Refinement) -> None:
        self._refinement, self._store = refinement, refinement.solved.store
        self.rounds: dict[Op, Rounds] = {
            op: made._replace(trips=self._store.simplify(made.trips))
            for outcome in refinement.outcomes.values()
            for op, made in (outcome.rounds or {}).items()
        }

    def index_bounds(self, top: Block) -> SymbolicBounds:
        """The ends of a size inside loops, over all their trips."""
        ranges: dict[str, Range] = {}
        bounds = SymbolicBounds(ranges)
        for op in top.walk() if self.rounds else ():
            if (made := self.rounds.get(op)) and made.counter is not None:
                ranges[str(made.counter)] = 0, bounds(maximum(made.trips - 1, 0))[1]
        return bounds

    def operands(self, op: Op) -> list[ShapeOrData | None]:
        return [None if x is None else self._refinement.answer(x) for x in op.operands]

    def results(self, op: Op) -> list[ShapeOrData]:
        return list(map(self._refinement.answer, op.results))

    def is_followed(self, op: Op) -> bool:
        """Whether the op does nothing but run its regions, in a way that is known."""
        rule = op.call.rule
        is_control = bool(op.regions) and rule is not None and rule.function in REGION_RULES
        return is_control and (op in self.rounds or Trait.BRANCH in op.traits)

    def condition(self, branch: Op) -> Cond | None:
        """Where the first arm is taken. None if that depends on contents that are not followed."""
        flag = self.operands(branch)[0]
        taken = None if flag is None else truth(only_item(flag))
        return None if taken is None else self._store.simplify_condition(taken)

    def possible(self, op: Op) -> list[Block]:
        """The blocks of an op that may run."""
        if not self.is_followed(op):
            return [region.block for region in op.regions]
        if op in self.rounds:
            *tests, body = [region.block for region in op.regions]
            return tests if self.rounds[op].trips == 0 else [*tests, body]
        taken = self.condition(op)
        guards = (True, True) if taken is None else (taken, negate(taken))
        return [arm.block for arm, guard in zip(op.arms, guards, strict=True) if guard is not False]

    def only(self, op: Op) -> Block | None:
        """The block that takes the op's place: a call's body, or the arm of a decided branch."""
        if not self.is_followed(op) or (op in self.rounds and not self.rounds[op].is_call):
            return None
        blocks = self.possible(op)
        return blocks[0] if len(blocks) == 1 else None
