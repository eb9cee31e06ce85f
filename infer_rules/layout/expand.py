"""Expand: stretch axes of size 1, and add axes in front."""

from collections.abc import Sequence

from constraints import eq, negate, select
from infer_rules import Context, Shape, Tensor, Trait, Unknown, aten, broadcast_shapes, onnx, paddle
from infer_rules.core.fitting import is_empty, require_stretches, stretches
from infer_rules.core.tallies import Flow
from infer_rules.elementwise.float_indices import FloatIndices
from infer_rules.elementwise.promotion import as_type
from infer_rules.indexing.progression import Progression
from infer_rules.layout.elements import all_moved
from infer_rules.layout.reshape import Zero, from_target, may_be_marker

_STRETCHES = "each size is 1 or the size that it expands to"


def expanded(x: Tensor, shape: Shape) -> Tensor:
    if shape == x.shape:
        return x
    if isinstance(x, Progression) and (steps := x.steps_in(shape)) is not None:
        return x.moved(shape, steps)
    if isinstance(x, FloatIndices):
        return x.holding(expanded(x.known, shape) if x.is_whole else x.known, shape)
    return all_moved(x, shape, lambda index: index)


@paddle(
    "expand",
    "(Tensor x, IntArray shape = {})",
    takes_unknown=True,
    traits=Trait.PURE | Trait.EXPAND,
)
def paddle_expand(ctx: Context, x: Tensor | Unknown, shape: Shape) -> Tensor | Unknown:
    ctx.derivation = Flow.MOVED
    ctx.preserves_contents()
    if isinstance(x, Unknown):
        return from_target(ctx, x, shape, Zero.IS_ZERO)
    sizes = list(shape)
    for axis in range(-len(shape), 0):
        entry = shape[axis]
        if -axis <= x.rank and (entry == -1 or may_be_marker(entry)):
            sizes[axis] = select(eq(entry, -1), x.shape[axis], entry)
            ctx.assume(entry >= -1, "no entry of the new shape is below -1")
        elif -axis > x.rank:
            ctx.require(entry >= 0, "a new axis has a size")
        elif entry != x.shape[axis]:
            ctx.assume(entry >= 0, "a computed size in the new shape is not negative")
    require_stretches(ctx, x.shape, sizes, _STRETCHES)
    return expanded(x, tuple(sizes))


@paddle("expand_as", "(Tensor x, Tensor y = none, int64_t[] target_shape = {})")
def paddle_expand_as(ctx: Context, x: Tensor, y: Tensor | None, target_shape: Shape) -> Tensor:
    ctx.derivation = Flow.MOVED
    ctx.preserves_contents()
    ctx.require(y is not None or bool(target_shape), "y or target_shape gives the new shape")
    shape = target_shape if y is None else y.shape
    ctx.require(x.rank <= len(shape), _STRETCHES)
    if 0 in x.shape + shape:  # Paddle checks few sizes then
        return Tensor(shape, x.dtype)
    require_stretches(ctx, x.shape, shape, _STRETCHES)
    fits = stretches(x.shape, shape)
    ctx.assume(fits | negate(is_empty(x.shape + shape)), f"{_STRETCHES}, even if one is 0")
    return expanded(x, shape)


@paddle("broadcast_tensors", "(Tensor[] input) -> Tensor[]")
def paddle_broadcast_tensors(ctx: Context, input: Sequence[Tensor]) -> list[Tensor]:
    shape = broadcast_shapes(ctx, *[x.shape for x in input])
    return [expanded(x, shape) for x in input]


@onnx("Expand", "(Tensor input, IntArray shape)", since=8, traits=Trait.PURE | Trait.EXPAND)
def onnx_expand(ctx: Context, input: Tensor, shape: Shape) -> Tensor:
    ctx.derivation = Flow.MOVED
    ctx.preserves_contents()
    for entry in shape:
        ctx.require(entry >= 0, "no entry of the new shape is negative")
    return expanded(input, broadcast_shapes(ctx, input.shape, shape))


@aten(
    "expand expand_copy",
    "(Tensor self, IntArray size, bool implicit = false)",
    takes_unknown=True,
    traits=Trait.PURE | Trait.VIEW,
)
@aten(
    "broadcast_to",
    "(Tensor self, IntArray size)",
    takes_unknown=True,
    traits=Trait.PURE | Trait.VIEW,
)
def aten_expand(ctx: Context, self: Tensor | Unknown, size: Shape) -> Tensor | Unknown:
    for entry in size:
        if isinstance(entry, int) or may_be_marker(entry):
            ctx.require(entry >= -1, "no entry of the new shape is below -1")
    return paddle_expand(ctx, self, size)


@aten("expand_as", "(Tensor self, Tensor other)", traits=Trait.PURE | Trait.VIEW)
def aten_expand_as(ctx: Context, self: Tensor, other: Tensor) -> Tensor:
    ctx.derivation = Flow.MOVED
    ctx.preserves_contents()
    require_stretches(ctx, self.shape, other.shape, _STRETCHES)
    return expanded(self, other.shape)


@aten(
    "broadcast_tensors",
    "(Tensor[] tensors) -> Tensor[]",
    traits=Trait.PURE | Trait.VIEW | Trait.MAY_RETURN_OPERAND,
)
def aten_broadcast_tensors(ctx: Context, tensors: Sequence[Tensor]) -> list[Tensor]:
    return paddle_broadcast_tensors(ctx, tensors)


@aten("copy copy_", "(Tensor self, Tensor src)", traits=Trait.PURE)
def aten_copy(ctx: Context, self: Tensor, src: Tensor) -> Tensor:
    require_stretches(ctx, src.shape, self.shape, "the source fits the tensor that it replaces")
    return expanded(as_type(ctx, src, self.dtype), self.shape)
