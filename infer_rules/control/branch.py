"""If: one of two regions runs."""

from __future__ import annotations

from collections.abc import Sequence

from constraints import Cond, Dim, all_of, eq, implies, negate
from infer_rules import Context, ShapeError, ShapeOrData, Tensor, Trait, aten, onnx, paddle
from infer_rules.control.flags import condition_in, number_in
from infer_rules.control.protocol import Infer, RegionContext, Results, Run, completed, over_regions
from infer_rules.control.ranks import RankJoin

_MAX_ALTERNATIVES = 8  # requirements of each arm in "these hold, or those do"


@aten("higher_order::cond", "(Tensor pred) -> Tensor[]", takes_unknown=True, traits=Trait.BRANCH)
@paddle("if", "(Tensor cond) -> Tensor[](outputs)", takes_unknown=True, traits=Trait.BRANCH)
@onnx("If", "(Tensor cond) -> Tensor[](outputs)", takes_unknown=True, traits=Trait.BRANCH)
@over_regions("then_branch", "else_branch", kept_operands=1)
def branch(ctx: RegionContext) -> Results:
    """Arms that capture nothing take the operands after the condition."""
    taken = condition_in(ctx, ctx.operands[0] if ctx.operands else None)
    passed = ctx.given(1) if ctx.regions[0].declared else ()
    for region in ctx.regions:
        ctx.check_result_count(region.result_count)
    guards = (True, True) if taken is None else (taken, negate(taken))
    then = yield Infer(0, passed, guards[0])
    otherwise = yield Infer(1, passed, guards[1])
    if then.results is None:
        return _only(ctx, otherwise, guards[1], then)
    if otherwise.results is None:
        return _only(ctx, then, guards[0], otherwise)

    def agreement(a: Dim, b: Dim) -> Dim | None:
        return b if then.equal(a, b) else a if otherwise.equal(a, b) else None

    join = RankJoin(ctx, taken, then.made | otherwise.made, agreement)
    results = list(map(join.result, then.results, otherwise.results))
    _restate(ctx, join.first, then, otherwise)
    return results


def _only(ctx: RegionContext, arm: Run, guard: Cond, other: Run) -> Sequence[ShapeOrData]:
    """The other arm cannot run, so every run that succeeds takes this one."""
    if arm.results is None and other.error:
        if arm.error:
            faults = [str(run.error).partition("\n")[0] for run in (arm, other)]
            raise ShapeError("\n  ".join(["neither arm can run:", *faults]))
        raise other.error
    results = completed(arm)
    if other.error:
        for statement in other.assumptions:
            ctx.restate(statement, (guard is not True and guard) | statement.condition)
        fault = str(other.error).partition("\n")[0]
        ctx.require(guard, f"the arm that cannot run is not taken ({fault})")
    ctx.statements += arm.statements.values()
    return results


def _restate(ctx: RegionContext, taken: Cond | None, then: Run, otherwise: Run) -> None:
    """What an arm states holds only where it is taken, unless the other arm states it too."""
    alternatives = []
    for arm, other in (then, otherwise), (otherwise, then):
        own = []
        for key, statement in arm.statements.items():
            if key in other.statements or (taken is None and statement.assumed):
                ctx.statements.append(statement)
            elif taken is not None:
                guard = taken if arm is then else negate(taken)
                ctx.restate(statement, implies(guard, statement.condition))
            elif not statement.condition.partial:
                own.append(statement.condition)
        alternatives.append(all_of(own[:_MAX_ALTERNATIVES]))
    ctx.require(alternatives[0] | alternatives[1], "one of the arms can run")


@paddle(
    "select_input",
    "(Tensor mask, Value false_value, Value true_value) -> Value",
    takes_unknown=True,
)
def select_input(
    ctx: Context, mask: Tensor, false_value: ShapeOrData, true_value: ShapeOrData
) -> ShapeOrData:
    number = number_in(ctx, mask, "the mask")
    first = None if number is None else eq(number, 0)
    if isinstance(first, bool):
        return false_value if first else true_value
    return RankJoin(ctx, first).result(false_value, true_value)


@paddle("assert", "(Tensor cond, Value data = none, int64_t summarize = -1)", takes_unknown=True)
def paddle_assert(ctx: Context, cond: Tensor) -> tuple[()]:
    if (holds := condition_in(ctx, cond)) is not None:
        ctx.require(holds, "the assertion holds")
    return ()
