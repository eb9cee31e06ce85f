"""A loop whose condition is a region of its own, as in PyTorch's `while_loop`."""

from __future__ import annotations

from collections.abc import Sequence

from constraints import Cond
from infer_rules import DType, ModelError, ShapeOrData, Tensor, aten
from infer_rules.control.escaping import mentions
from infer_rules.control.flags import condition_in
from infer_rules.control.protocol import (
    Infer,
    RegionContext,
    Results,
    Run,
    Steps,
    completed,
    over_regions,
)
from infer_rules.control.repetition import Repetition

_TEST, _BODY = 0, 1


class _TestedLoop(Repetition):
    """A trip is the body, and then the test on what the body gives."""

    before_trip: Sequence[ShapeOrData] = ()  # the arguments of any trip, or of the last test

    def _run(self, request: Infer) -> Steps[Run]:
        self.before_trip = request.arguments
        run = yield request._replace(region=_BODY)
        if run.results is None:
            return run.after(Tensor((), DType.BOOL))
        extras = request.arguments[len(run.results) :]
        test = yield request._replace(region=_TEST, arguments=[*run.results, *extras])
        run.statements = test.statements | run.statements
        run.fresh += test.fresh
        if test.results is None:
            run.results, run.error = None, test.error
            return run
        return run.after(test.results[0])


def _first_test(ctx: RegionContext) -> Steps[Cond | None]:
    """Symbols that the test makes stand for other numbers on later trips, so none may leave it."""
    run = yield Infer(_TEST, ctx.given())
    enters, own = condition_in(ctx, completed(run)[0]), run.made
    ctx.statements += [s for s in run.statements.values() if not mentions(s.condition, own)]
    rests_on = [enters, *[stated.condition for stated in run.assumptions]]
    return None if any(mentions(part, own) for part in rests_on) else enters


@aten("higher_order::while_loop", "(int[] groups) -> Tensor[]", takes_unknown=True)
@over_regions("test", "body")
def while_loop(ctx: RegionContext, groups: Sequence[int]) -> Results:
    carried, extras = ctx.grouped(groups, 2)
    ctx.check_result_count(ctx.regions[_BODY].result_count)
    if ctx.regions[_TEST].result_count != 1 or len(carried) != ctx.result_count:
        raise ModelError("it needs one condition, and a result for each value that it carries")
    enters = yield from _first_test(ctx)
    loop = _TestedLoop(ctx, carried, enters, None, lambda trip, values: [*values, *extras])
    yield from loop.solve()
    if not ctx.trial:  # The test's values keep these answers, which hold at the start too.
        yield Infer(_TEST, loop.before_trip, repeats=True)
    return loop.finals
