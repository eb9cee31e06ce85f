"""State shapes as ordinary ops, since TVM's importer reads no annotation and infers the rest."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from symshape import Dim, DType, Op, Program, Tensor, Value
from symshape.passes.facts import Facts
from symshape.passes.folding import replace_operand
from symshape.passes.tvm.size_builder import TvmSizeBuilder, is_shifted

_WITH_TARGET = ("onnx.Reshape", "onnx.Expand")
# TVM may lose any size of these ops' results, even one that is unchanged or constant.
_SIZED_BY_CONTENTS = ("onnx.Range", "onnx.Resize", "onnx.Slice", "onnx.Tile", "onnx.TopK")
# The operands that the importer takes as a list of sizes. Anywhere else it needs a tensor.
_TAKE_SIZES = {
    "onnx.Reshape": (1,),
    "onnx.Expand": (1,),
    "onnx.ConstantOfShape": (0,),
    "onnx.Slice": (1, 2, 3, 4),
}


def choose_sources(program: Program, facts: Facts, sizes: TvmSizeBuilder) -> int:
    """Choose the tensor from which each size is read. The program stays as it is."""
    sizes.add_sources(program.inputs.values(), facts)
    sizes.add_sources([value for op in program.ops for value in op.results], facts)
    return 0


def spell_targets(program: Program, facts: Facts, sizes: TvmSizeBuilder) -> int:
    """Give each Reshape and Expand its whole result's shape, with no 0 or -1 to work out."""
    spelled = 0
    for op in program.ops:
        y = facts.tensor(op.results[0]) if op.name in _WITH_TARGET and op.results else None
        if y is None or not y.rank or len(op.operands) != 2:
            continue
        if sizes.can_compute(y.shape, op):
            program.set_operand(op, 1, sizes.vector(y.shape))
            if op.name == "onnx.Reshape":
                _make_exact(program, op, y, facts, sizes)
            spelled += 1
    return spelled


def _make_exact(program: Program, op: Op, y: Tensor, facts: Facts, sizes: TvmSizeBuilder) -> None:
    """Make a Reshape take a 0 in its target as a size, in a form that TVM accepts."""
    if sizes.ops.opset >= 14:
        program.set_attribute(op, "allowzero", 1)
    data = op.operands[0]
    if data and (x := facts.tensor(data)) and x.rank > 1:
        program.set_operand(op, 0, sizes.flattened_if_needed(data, x.shape, y.shape))


def pin_shapes(program: Program, facts: Facts, sizes: TvmSizeBuilder) -> int:
    """Follow each op that makes a new size by a Reshape to our formula for it.

    TVM would name that size with a fresh symbol or a formula of its own, and then be unable to
    tell that it equals another.
    """
    loose = [x for x in program.inputs.values() if _is_restated(x, facts)]
    for op in program.ops:
        if op.name not in (*_WITH_TARGET, "onnx.ConstantOfShape"):
            loose += [value for value in op.results if _makes_size(op, value, facts)]
    pinned = 0
    for value in loose:
        y = facts.tensor(value)
        readers = [user for user in dict.fromkeys(value.users) if user.name != "onnx.Shape"]
        if y is not None and readers and sizes.can_compute(y.shape):
            pin = _pinned(value, y.shape, sizes)
            for reader in readers:
                if reader is not pin.defining_op:
                    replace_operand(program, reader, value, pin)
            pinned += 1
    return pinned


def _pinned(value: Value, shape: Sequence[Dim], sizes: TvmSizeBuilder) -> Value:
    """TVM cannot reshape from its own `n//5 - 1`, so a Gather first gives the axis our formula."""
    for axis, size in enumerate(shape):
        if is_shifted(size) and len(shape) > 1:
            value = sizes.ops.op("onnx.Gather", value, sizes.positions(size), axis=axis)
    return sizes.reshaped(value, shape)


def _is_restated(value: Value, facts: Facts) -> bool:
    """Whether the facts give a size of this input in other symbols than TVM has for it."""
    x, declared = facts.tensor(value), facts.inputs[value]
    if x is None or not isinstance(declared, Tensor):
        return False
    is_named = all(isinstance(size, int) or str(size).isidentifier() for size in x.shape)
    return x.shape != declared.shape or not is_named


def _makes_size(op: Op, value: Value, facts: Facts) -> bool:
    """Whether TVM would have to work out a symbolic size of this result by itself."""
    y = facts.tensor(value)
    if y is None or not y.rank or facts.contents(value) is not None:
        return False
    if op.regions or op.name in _SIZED_BY_CONTENTS:
        return any(x is None or x.formulas() for x in map(facts.tensor, filter(None, op.reads())))
    old = {size for x in map(facts.tensor, op.operands) if x for size in x.shape}
    new, gone = set(y.shape) - old, old - set(y.shape)
    return _any_varies(new) or (bool(new) and _any_varies(gone))  # The facts may fix a size.


def unroll_pads(program: Program, facts: Facts, sizes: TvmSizeBuilder) -> int:
    """Replace a Pad by computed amounts with a Concat of filled blocks. TVM needs constants."""
    unrolled = 0
    for op in program.ops:
        if op.name == "onnx.Pad" and op.results and (padded := _concatenated(op, facts, sizes)):
            program.replace_all_uses(op.results[0], padded)
            unrolled += 1
    return unrolled


def _concatenated(op: Op, facts: Facts, sizes: TvmSizeBuilder) -> Value | None:
    """The result of a Pad as a Concat along each axis, or None if the Pad has to stay."""
    data, pads, filling, axes = (*op.operands, None, None, None)[:4]
    x, y, amounts = facts.tensor(data), facts.tensor(op.results[0]), facts.contents(pads)
    if data is None or x is None or y is None or amounts is None:
        return None
    fill = getattr(facts.tensor(filling), "data", None) if filling else (0,)
    along = facts.contents(axes) if axes else range(x.rank)
    if not (fill and isinstance(fill[0], int | float) and along):
        return None
    if op.attributes.get("mode", "constant") != "constant" or not _any_varies(amounts):
        return None
    if not sizes.can_compute([*amounts, *x.shape, *y.shape], op) or _any_varies(along):
        return None
    if not all(facts.proves(amount >= 0, op) for amount in amounts):
        return None
    make, shape = sizes.ops.op, list(x.shape)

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


def cast_sizes(program: Program, facts: Facts, sizes: TvmSizeBuilder) -> int:
    """A Cast turns a list of sizes into a tensor, where an op or an output takes it as data."""
    ops = sizes.ops
    own = set(ops.made)
    for value in [value for value in sizes.vectors if value.defining_op]:
        if value.yielded_by:
            readers = list(dict.fromkeys(value.users))
            program.replace_all_uses(value, cast := ops.cast(value, DType.INT64))
            for reader in readers:
                if reader is not cast.defining_op:
                    replace_operand(program, reader, cast, value)
        for op in [op for op in value.users if op not in own and op.name != "onnx.Cast"]:
            for index, operand in enumerate(op.operands):
                if operand is value and index not in _TAKE_SIZES.get(op.name, ()):
                    program.set_operand(op, index, ops.cast(value, DType.INT64))
    return len(ops.made) - len(own)
