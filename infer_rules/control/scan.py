"""Scan: a body that runs once for each slice of its inputs."""

from __future__ import annotations

from collections.abc import Sequence

from constraints import Condition, Dim, all_of, eq
from infer_rules import (
    DType,
    ModelError,
    ShapeError,
    ShapeOrData,
    Tensor,
    Unknown,
    aten,
    axis_of,
    onnx,
    replaced,
    same_shape,
)
from infer_rules.control.escaping import Escape, mentions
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
from infer_rules.core.alternatives import without_cases
from infer_rules.core.call import Rounds
from infer_rules.core.context import Statement

_SLICES = "the scanned inputs have one length"


def common_size(ctx: RegionContext, sizes: Sequence[Dim], what: str, reason: str) -> Dim:
    found = sizes[0] if sizes else ctx.fresh("length", what)
    for size in sizes:
        found = ctx.require_equal(found, size, reason)
    return found


def only_tensors(values: Sequence[ShapeOrData]) -> list[Tensor | Unknown]:
    found = [x for x in map(without_cases, values) if isinstance(x, Tensor | Unknown)]
    if len(found) < len(values):
        raise ModelError("it works on tensors only")
    return found


def _without_axis(x: Tensor | Unknown, axis: int) -> Tensor | Unknown:
    if isinstance(x, Unknown):
        return x
    return Tensor(replaced(x.shape, axis_of(axis, x.rank)), x.dtype)


def _with_axis(x: Tensor | Unknown, axis: int, size: Dim) -> Tensor | Unknown:
    if isinstance(x, Unknown):
        return x
    axis = axis_of(axis, x.rank + 1)
    return Tensor((*x.shape[:axis], size, *x.shape[axis:]), x.dtype)


def _scanned(
    ctx: RegionContext,
    operands: Sequence[Tensor | Unknown],
    count: int,
    input_axes: Sequence[int] = (),
    output_axes: Sequence[int] = (),
    extras: Sequence[ShapeOrData] = (),
) -> Steps[list[Tensor | Unknown]]:
    """A state keeps its shape, so one run of the body stands for all its trips."""
    if not 1 <= count <= len(operands):
        raise ModelError(f"it cannot scan {count} of its {len(operands)} operands")
    states, inputs = operands[:-count], operands[-count:]
    ctx.check_result_count(ctx.regions[0].result_count)
    stacked = ctx.result_count - len(states)
    input_axes, output_axes = input_axes or [0] * count, output_axes or [0] * stacked
    if len(input_axes) != count or len(output_axes) != stacked:
        raise ModelError("it needs a result for each state, and an axis for each scanned value")
    pairs = list(zip(inputs, input_axes, strict=True))
    lengths = [x.shape[axis_of(axis, x.rank)] for x, axis in pairs if isinstance(x, Tensor)]
    length = common_size(ctx, lengths, "the length of the scanned inputs", _SLICES)
    ctx.require(length >= 1, "there is something to scan")
    ctx.rounds = Rounds(length)
    arguments = [x.like() if isinstance(x, Tensor) else x for x in states]
    arguments += [_without_axis(x, axis) for x, axis in pairs]
    run = yield Infer(0, [*arguments, *extras], repeats=True)
    results, inner = only_tensors(completed(run)), run.made
    ctx.statements += [
        stated
        for stated in run.statements.values()
        if stated.assumed or not mentions(stated.condition, inner)
    ]
    escape = Escape(ctx, inner, "a size of the values that a scan gives")
    finals: list[ShapeOrData] = []
    for state, result in zip(states, results, strict=False):
        if isinstance(state, Tensor) and isinstance(result, Tensor):
            kept = [
                before if mentions(after, inner) else after
                for before, after in zip(state.shape, result.shape, strict=False)
            ]
            after = (*kept, *result.shape[state.rank :])
            same_shape(ctx, state.shape, after, "a state keeps its shape")
        finals.append(state if isinstance(state, Tensor) else result)
    finals += [
        _with_axis(x, axis, length)
        for x, axis in zip(results[len(states) :], output_axes, strict=True)
    ]
    return only_tensors([escape(x.like()) if isinstance(x, Tensor) else x for x in finals])


@onnx(
    "Scan",
    "(Tensor[] initial_state_and_scan_inputs, int num_scan_inputs, int[] scan_input_axes = {},"
    " int[] scan_input_directions = {}, int[] scan_output_axes = {},"
    " int[] scan_output_directions = {}) -> Tensor[](outputs)",
    since=9,
    takes_unknown=True,
)
@over_regions("body")
def scan(
    ctx: RegionContext,
    num_scan_inputs: int,
    scan_input_axes: Sequence[int],
    scan_output_axes: Sequence[int],
    **directions: Sequence[int],
) -> Results:
    operands = only_tensors(ctx.given())
    return (yield from _scanned(ctx, operands, num_scan_inputs, scan_input_axes, scan_output_axes))


@onnx(
    "Scan",
    "(Tensor sequence_lens = none, Tensor[] initial_state_and_scan_inputs, int num_scan_inputs,"
    " int[] directions = {}) -> Tensor[](outputs)",
    since=8,
    takes_unknown=True,
)
@over_regions("body", kept_operands=1)
def batched_scan(ctx: RegionContext, num_scan_inputs: int, directions: Sequence[int]) -> Results:
    """Every value has a batch axis in front. Shorter sequences are padded."""
    operands = only_tensors(ctx.given(1))
    rows = [x.ranked_at_least(1)[0] for x in operands if isinstance(x, Tensor)]
    if isinstance(lengths := ctx.operands[0], Tensor):
        rows.append(lengths.numel)
    batch = common_size(ctx, rows, "the batch of a scan", "the operands have one batch size")
    ctx.assume(batch >= 1, "the batch of a scan is not empty")
    results = yield from _scanned(ctx, [_without_axis(x, 0) for x in operands], num_scan_inputs)
    ctx.rounds = ctx.rounds and Rounds(batch * ctx.rounds.trips)
    return [_with_axis(x, 0, batch) for x in results]


@aten("higher_order::map_impl", "(int[] groups) -> Tensor[]", takes_unknown=True)
@over_regions("body")
def map_rows(ctx: RegionContext, groups: Sequence[int]) -> Results:
    mapped, extras = ctx.grouped(groups, 2)
    return (yield from _scanned(ctx, only_tensors(mapped), len(mapped), extras=extras))


class _Scan(Repetition):
    """Its body gives no flag, since it goes on to the last slice."""

    def _run(self, request: Infer) -> Steps[Run]:
        return (yield request).after(Tensor((), DType.BOOL, [1]))


@aten("higher_order::scan", "(int[] groups) -> Tensor[]", takes_unknown=True)
@over_regions("body")
def aten_scan(ctx: RegionContext, groups: Sequence[int]) -> Results:
    """The first sequence sets the length. Only export checks that a state keeps its shape."""
    states, inputs, extras = ctx.grouped(groups, 3)
    ctx.check_result_count(ctx.regions[0].result_count)
    if not inputs or ctx.result_count < len(states):
        raise ModelError("it needs a sequence, and a result for each state")
    sequences = only_tensors(inputs)
    slices = [_without_axis(x, 0) for x in sequences]
    first = [x.shape[0] for x in sequences[:1] if isinstance(x, Tensor)]
    length = common_size(ctx, first, "the length of the scanned inputs", _SLICES)
    ctx.require(length >= 1, "there is something to scan")
    for x in sequences:
        ctx.require(not isinstance(x, Tensor) or x.shape[0] >= length, "no sequence ends early")
    loop = _Scan(ctx, states, True, length, lambda trip, values: [*values, *slices, *extras])
    yield from loop.solve()
    if loop.emitted is None:
        raise ShapeError("its body can never run")
    escape = loop.escape("a size of the values that a scan gives")
    layers = [_first_layer(loop, x, escape) for x in only_tensors(loop.emitted)]
    return [*loop.finals, *[_with_axis(x, 0, length) for x in layers]]


def _first_layer(loop: Repetition, x: Tensor | Unknown, escape: Escape) -> Tensor | Unknown:
    """PyTorch takes the shape of the first trip's value, and cuts later ones to it."""
    if isinstance(x, Unknown):
        return x
    first = escape(x.like().mapped(loop.on_trip(0)))
    assert isinstance(first, Tensor)
    fills = all_of([size >= least for size, least in zip(x.shape, first.shape, strict=True)])
    if isinstance(fits := fills | eq(first.numel, 0), Condition):
        loop.on_every_trip(Statement(fits, "no stacked value is smaller than the first"))
    return first
