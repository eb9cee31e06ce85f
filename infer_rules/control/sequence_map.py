"""SequenceMap: a body that runs once for each item of its sequences."""

from __future__ import annotations

from collections.abc import Sequence

from constraints import Dim, DimExpr, implies, substitute
from infer_rules import ModelError, Tensor, TensorArray, onnx
from infer_rules.array.items import array_of, item_at, outline
from infer_rules.control.escaping import as_element, mentions
from infer_rules.control.protocol import Infer, RegionContext, Results, Run, over_regions
from infer_rules.control.scan import common_size, only_tensors
from infer_rules.core.call import Rounds
from infer_rules.core.values import POSITION

_MAX_LISTED_ITEMS = 16


@onnx(
    "SequenceMap",
    "(TensorArray input_sequence, Tensor[] additional_inputs = none) -> Tensor[](out_sequence)",
    since=17,
    takes_unknown=True,
)
@over_regions("body")
def sequence_map(ctx: RegionContext) -> Results:
    operands = ctx.given()
    ctx.check_result_count(ctx.regions[0].result_count)
    if not operands or isinstance(operands[0], Tensor):
        raise ModelError("its first operand must be a sequence")
    lengths = [x.length for x in operands if isinstance(x, TensorArray)]
    length = common_size(ctx, lengths, "the length of a sequence", "the sequences have one length")
    position = ctx.inner("position", "the position of the item that is being mapped")
    ctx.rounds = Rounds(length, position)

    def any_size() -> Dim:
        return ctx.inner("size", "a size of the item that is being mapped")

    arguments = [
        item_at(x, position, any_size) if isinstance(x, TensorArray) else x for x in operands
    ]
    run = yield Infer(0, arguments, position < length, repeats=True)
    if run.results is None:
        if run.error and (length >= 1) is True:
            raise run.error
        for statement in run.assumptions:
            on_first = substitute(statement.condition, {str(position): 0})
            ctx.restate(statement, implies(length >= 1, on_first))
        ctx.require(length < 1, "a body that cannot run is given no item")
        dtypes = [x.dtype for x in only_tensors(run.unreached_results or ())]
        return [TensorArray(dtype, ()) for dtype in dtypes or [None] * ctx.result_count]
    inner = run.made | {str(fresh.symbol) for fresh in ctx.inner_symbols[1:]}
    _restate(ctx, run, inner, position, length)

    def by_position(size: Dim) -> Dim:
        return substitute(size, {str(position): POSITION})

    return [
        array_of(x.dtype, length, outline(as_element(x, inner), by_position))
        for x in only_tensors(run.results)
    ]


def _restate(ctx: RegionContext, run: Run, inner: set[str], position: DimExpr, length: Dim) -> None:
    """State it for every item of a short sequence, and for the ends of a long one."""
    positions: Sequence[Dim] = (0, length - 1)
    uncovered = inner | {str(position)}
    if isinstance(length, int) and length <= _MAX_LISTED_ITEMS:
        positions, uncovered = range(length), inner
    for statement in run.statements.values():
        for each in () if mentions(statement.condition, inner) else positions:
            instance = substitute(statement.condition, {str(position): each})
            ctx.restate(statement, implies(length >= 1, instance))
        if statement.assumed and mentions(statement.condition, uncovered):
            ctx.restate(statement, implies(position < length, statement.condition))
