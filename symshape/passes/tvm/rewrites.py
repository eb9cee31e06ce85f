"""State shapes as ordinary ops, since TVM's importer reads no annotation and infers the rest."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from symshape import Dim, DType, Op, Program, Tensor, Value
from symshape.passes.folding import replace_operand
from symshape.passes.knowledge import Knowledge
from symshape.passes.ops import WITH_TARGET
from symshape.passes.tvm.sizes import TvmSizes, is_shifted

# Even a size that these keep, or that is constant, may be lost on TVM.
_SIZED_BY_CONTENTS = ("onnx.Range", "onnx.Resize", "onnx.Slice", "onnx.Tile", "onnx.TopK")
# The operands that the importer takes as a list of sizes. Anywhere else it needs a tensor.
_TAKE_SIZES = {
    "onnx.Reshape": (1,),
    "onnx.Expand": (1,),
    "onnx.ConstantOfShape": (0,),
    "onnx.Slice": (1, 2, 3, 4),
}


def spell_targets(program: Program, known: Knowledge, sizes: TvmSizes) -> int:
    """Give each Reshape and Expand its whole result's shape, with no 0 or -1 to work out."""
    spelled = 0
    for op in program.ops:
        y = known.tensor(op.results[0]) if op.name in WITH_TARGET and op.results else None
        if y is None or not y.rank or len(op.operands) != 2:
            continue
        if sizes.can_compute(y.shape, op):
            program.set_operand(op, 1, sizes.vector(y.shape))
            if op.name == "onnx.Reshape":
                _make_exact(program, op, y, known, sizes)
            spelled += 1
    return spelled


def _make_exact(program: Program, op: Op, y: Tensor, known: Knowledge, sizes: TvmSizes) -> None:
    if sizes.spelling.opset >= 14:
        program.set_attribute(op, "allowzero", 1)
    data = op.operands[0]
    if data and (x := known.tensor(data)) and x.rank > 1:
        program.set_operand(op, 0, sizes.eased(data, x.shape, y.shape))


def pin_shapes(program: Program, known: Knowledge, sizes: TvmSizes) -> int:
    """Follow each op that makes a new size by a Reshape to our formula for it.

    TVM would name that size with a fresh symbol or a formula of its own, and then be unable to
    tell that it equals another.
    """
    loose = [x for x in program.inputs.values() if _is_restated(x, known)]
    for op in program.ops:
        if op.name not in (*WITH_TARGET, "onnx.ConstantOfShape"):
            loose += [value for value in op.results if _makes_size(op, value, known)]
    pinned = 0
    for value in loose:
        y = known.tensor(value)
        readers = [user for user in dict.fromkeys(value.users) if user.name != "onnx.Shape"]
        if y is not None and readers and sizes.can_compute(y.shape):
            pin = _pinned(value, y.shape, sizes)
            for reader in readers:
                if reader is not pin.defining_op:
                    replace_operand(program, reader, value, pin)
            pinned += 1
    return pinned


def _pinned(value: Value, shape: Sequence[Dim], sizes: TvmSizes) -> Value:
    """TVM cannot reshape at all from its own `n//5 - 1`, so a Gather first gives that axis ours."""
    for axis, size in enumerate(shape):
        if is_shifted(size) and len(shape) > 1:
            value = sizes.spelling.op("onnx.Gather", value, sizes.positions(size), axis=axis)
    return sizes.reshaped(value, shape)


def _is_restated(value: Value, known: Knowledge) -> bool:
    """Whether the facts give a size of this input in other symbols than TVM has for it."""
    x, declared = known.tensor(value), known.inputs[value]
    if x is None or not isinstance(declared, Tensor):
        return False
    is_named = all(isinstance(size, int) or str(size).isidentifier() for size in x.shape)
    return x.shape != declared.shape or not is_named


def _makes_size(op: Op, value: Value, known: Knowledge) -> bool:
    y = known.tensor(value)
    if y is None or not y.rank or known.contents(value) is not None:
        return False
    if op.regions or op.name in _SIZED_BY_CONTENTS:
        return any(x is None or x.formulas() for x in map(known.tensor, filter(None, op.reads())))
    old = {size for x in map(known.tensor, op.operands) if x for size in x.shape}
    new, gone = set(y.shape) - old, old - set(y.shape)
    return _any_varies(new) or (bool(new) and _any_varies(gone))  # the facts may fix a size


def unroll_pads(program: Program, known: Knowledge, sizes: TvmSizes) -> int:
    """TVM pads only by constants, so join blocks of the filling on instead."""
    unrolled = 0
    for op in program.ops:
        if op.name == "onnx.Pad" and op.results and (padded := _joined(op, known, sizes)):
            program.replace_all_uses(op.results[0], padded)
            unrolled += 1
    return unrolled


def _joined(op: Op, known: Knowledge, sizes: TvmSizes) -> Value | None:
    data, pads, filling, axes = (*op.operands, None, None, None)[:4]
    x, y, amounts = known.tensor(data), known.tensor(op.results[0]), known.contents(pads)
    if data is None or x is None or y is None or amounts is None:
        return None
    fill = getattr(known.tensor(filling), "data", None) if filling else (0,)
    along = known.contents(axes) if axes else range(x.rank)
    if not (fill and isinstance(fill[0], int | float) and along):
        return None
    if op.attributes.get("mode", "constant") != "constant" or not _any_varies(amounts):
        return None
    if not sizes.can_compute([*amounts, *x.shape, *y.shape], op) or _any_varies(along):
        return None
    if not all(known.proves(amount >= 0, op) for amount in amounts):
        return None
    make, shape = sizes.spelling.op, list(x.shape)

    def block(axis: int, amount: Dim) -> list[Value]:
        target = sizes.vector([*shape[:axis], amount, *shape[axis + 1 :]])
        value = Tensor([1], x.dtype, fill)
        return [make("onnx.ConstantOfShape", target, value=value)] if amount != 0 else []

    for given, before, after in zip(along, amounts, amounts[len(along) :], strict=False):
        axis: int = given % x.rank  # type: ignore[assignment]
        if (before, after) != (0, 0):
            data = make("onnx.Concat", *block(axis, before), data, *block(axis, after), axis=axis)
            shape[axis] = y.shape[axis]
            data = sizes.reshaped(data, shape)
    return data


def _any_varies(sizes: Iterable[Dim]) -> bool:
    return not all(isinstance(size, int) for size in sizes)


def cast_sizes(program: Program, sizes: TvmSizes) -> None:
    """A Cast turns a list of sizes into a tensor, where an op or an output takes it as data."""
    spelling = sizes.spelling
    own = set(spelling.made)
    for value in [value for value in sizes.vectors if value.defining_op]:
        if value.yielded_by:
            readers = list(dict.fromkeys(value.users))
            program.replace_all_uses(value, cast := spelling.cast(value, DType.INT64))
            for reader in readers:
                if reader is not cast.defining_op:
                    replace_operand(program, reader, cast, value)
        for op in [op for op in value.users if op not in own and op.name != "onnx.Cast"]:
            for index, operand in enumerate(op.operands):
                if operand is value and index not in _TAKE_SIZES.get(op.name, ()):
                    program.set_operand(op, index, spelling.cast(value, DType.INT64))
