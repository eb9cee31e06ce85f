"""Sizes in the forms that TVM follows, and the two passes that keep them so."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from symshape import Dim, DType, Op, Program, Tensor, Value, decompose
from symshape.passes.compilers.shapes import WITH_TARGET
from symshape.passes.compilers.size_builder import CompilerSizeBuilder, varies
from symshape.passes.facts import Facts
from symshape.passes.folding import replace_operand
from symshape.passes.size_builder import Number

# TVM may lose any size of these ops' results, even one that is unchanged or constant.
_SIZED_BY_CONTENTS = ("onnx.Range", "onnx.Resize", "onnx.Slice", "onnx.Tile", "onnx.TopK")
# The operands that the importer takes as sizes. Anywhere else it needs a tensor.
_TAKE_SIZES = {
    "onnx.Reshape": (1,),
    "onnx.Expand": (1,),
    "onnx.ConstantOfShape": (0,),
    "onnx.Slice": (1, 2, 3, 4),
    "onnx.Range": (0, 1, 2),
}


@lru_cache
def _is_shifted(size: Dim) -> bool:
    """Whether the size is a formula plus a constant."""
    kind, operands = decompose(size)
    return kind == "add" and any(isinstance(term, int) for term in operands)


class TvmSizeBuilder(CompilerSizeBuilder):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        # Each value that TVM will hold as sizes and not as a tensor, with its rank.
        self.ranks: dict[Value, int] = {}

    def excess(self, a: Number, b: Number) -> Value:
        """It is the length of a Range, for which TVM makes a symbol. It has no Max of sizes."""
        if (isinstance(a, int) and a > 1) or (isinstance(b, int) and b < 0):  # It might be long.
            return self.ops.arithmetic("add", self.ops.arithmetic("sub", a, b), self._length(a, b))
        return self._length(b, a)

    def _length(self, start: Number, end: Number) -> Value:
        return self.ops.sizes(self.op("Range", *map(self.ops.number, (start, end, 1))), 0, 1, 1)

    def needs_flattening(self, old: Sequence[Dim], new: Sequence[Dim]) -> bool:
        """TVM often fails on a reshape with a size like `n//5 - 1`, unless one side is flat."""
        return any(map(_is_shifted, (*old, *new)))

    def pinned(self, value: Value, shape: Sequence[Dim]) -> Value:
        """TVM cannot reshape from its own `n//5 - 1`, so a Gather first gives it our formula."""
        for axis, size in enumerate(shape):
            if _is_shifted(size) and len(shape) > 1 and self.has_range:
                value = self.op("Gather", value, self.positions(size), axis=axis)
        return self.reshaped(value, shape, shape)

    def vector(self, items: Sequence[Dim]) -> Value:
        self.ranks[made := super().vector(items)] = 1
        return made

    def scalar(self, size: Dim) -> Value:
        self.ranks[made := super().scalar(size)] = 0
        return made

    def make(self, x: Tensor, items: Sequence[Dim]) -> Value:
        if x.rank or x.dtype is DType.INT64 or not varies(items):
            return super().make(x, items)
        # The Cast of one size would still be no tensor.
        return self.ops.cast(self.as_tensor(self.scalar(items[0])), x.dtype)

    def as_tensor(self, sizes: Value) -> Value:
        if self.ranks[sizes]:
            return self.ops.cast(sizes, DType.INT64)
        return self.op("Squeeze", self.ops.cast(self.ops.unsqueezed(sizes), DType.INT64))


def pin_shapes(program: Program, facts: Facts, sizes: TvmSizeBuilder) -> int:
    """Follow each op that makes a new size by a Reshape to our formula for it.

    TVM would name that size with a fresh symbol or a formula of its own, and then be unable to
    tell that it equals another.
    """
    loose = [x for x in program.inputs.values() if _is_restated(x, facts)]
    for op in program.ops:
        if op.name not in (*WITH_TARGET, "onnx.ConstantOfShape"):
            loose += [value for value in op.results if _makes_size(op, value, facts)]
    pinned = 0
    for value in loose:
        y = facts.tensor(value)
        readers = [user for user in dict.fromkeys(value.users) if user.name != "onnx.Shape"]
        if y is not None and readers and sizes.can_compute(y.shape):
            pin = sizes.pinned(value, y.shape)
            for reader in readers:
                if reader is not pin.defining_op:
                    replace_operand(program, reader, value, pin)
            pinned += 1
    return pinned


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
    return varies(new) or (bool(new) and varies(gone))  # The facts may fix a size.


def cast_sizes(program: Program, facts: Facts, sizes: TvmSizeBuilder) -> int:
    """Turn sizes into a tensor wherever an op or an output takes them as data."""
    held = [value for value in sizes.ranks if value.defining_op]
    own = {op for op in sizes.ops.made if op.results[0] not in sizes.copies}
    for value in held:
        if value.yielded_by:  # An Identity gives the output, and is then a reader like any other.
            readers = list(dict.fromkeys(value.users))
            program.replace_all_uses(value, output := sizes.op("Identity", value))
            for reader in readers:
                replace_operand(program, reader, output, value)
    uses = [
        (op, index, value)
        for value in held
        for op in dict.fromkeys(value.users)
        for index, operand in enumerate(op.operands)
        if operand is value and op not in own and index not in _TAKE_SIZES.get(op.name, ())
    ]
    for op, index, value in uses:
        program.set_operand(op, index, sizes.as_tensor(value))
    return len(uses)
