"""Calls: a region that runs once, on the op's operands."""

from __future__ import annotations

from infer_rules import ModelError, aten, paddle
from infer_rules.control.protocol import Infer, RegionContext, Results, completed, over_regions
from infer_rules.core.call import Rounds


@aten(
    "higher_order::wrap_with_autocast higher_order::wrap_with_set_grad_enabled",
    "(Tensor[] args = none) -> Tensor[]",
    takes_unknown=True,
)
@paddle("builtin.call", "(Tensor[] inputs = none) -> Tensor[](outputs)", takes_unknown=True)
@paddle("pylayer", "(Tensor[] inputs = none) -> Tensor[](outputs)", takes_unknown=True)
@over_regions("body")
def call(ctx: RegionContext) -> Results:
    """A function has arguments for the operands that are given. A PyLayer captures its own."""
    body = ctx.regions[0]
    if body.result_count < ctx.result_count:
        raise ModelError(f"it has {ctx.result_count} results, and its body {body.result_count}")
    ctx.rounds = Rounds(1, is_call=True)
    run = yield Infer(0, list(filter(None, ctx.operands)) if body.declared else ())
    ctx.statements += run.statements.values()
    return completed(run)[: ctx.result_count]
