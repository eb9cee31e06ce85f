"""Squeeze and unsqueeze: drop and add axes of size 1."""

from collections.abc import Container, Sequence
from itertools import product
from math import prod

from constraints import Cond, Dim, UndecidedError, all_of, eq, negate
from infer_rules import Context, Shape, ShapeOrData, Tensor, Trait, aten, axes_of, onnx, paddle
from infer_rules.core.alternatives import MAX_CASES, Case, one_of
from infer_rules.core.call import check_rank
from infer_rules.core.tallies import Flow
from infer_rules.layout.axes import are_constant, marked, require_where, with_ones, without_marked
from infer_rules.layout.elements import any_order


def _ones_dropped(x: Tensor, shape: Sequence[Dim], axes: Container[int], op: str) -> ShapeOrData:
    """Drop those of the axes that have size 1. Each size that may be 1 doubles the cases."""
    drops = [axis in axes and eq(size, 1) for axis, size in enumerate(shape)]
    open_ = list(dict.fromkeys([each for each in drops if not isinstance(each, bool)]))
    if not open_:
        return x.reshaped([size for size, gone in zip(shape, drops, strict=True) if not gone])
    cause = f"the rank depends on whether {open_[0]}"
    if 2 ** len(open_) > MAX_CASES:
        raise UndecidedError(cause)
    cases = []
    for outcome in product((True, False), repeat=len(open_)):
        holds: dict[Cond, bool] = dict(zip(open_, outcome, strict=True))
        when = all_of(each if holds[each] else negate(each) for each in open_)
        kept = [size for size, gone in zip(shape, drops, strict=True) if not holds.get(gone, gone)]
        cases.append(Case(when, x.reshaped(kept)))
    return one_of(cases, f"{op}: {cause}", MAX_CASES)


@paddle(
    "squeeze",
    "(Tensor x, IntArray axis = {})",
    traits=Trait.PURE | Trait.VARIABLE_RANK | Trait.VIEW,
)
def paddle_squeeze(ctx: Context, x: Tensor, axis: Shape) -> ShapeOrData:
    """Paddle keeps a named axis whose size is not 1."""
    ctx.derivation = Flow.RESHAPED
    ctx.preserves_contents()
    axes = axes_of(axis, max(x.rank, 1), repeats=True) or range(x.rank)
    shape = list(x.shape)
    for named in axes if axis and shape else ():
        # A size such as min(1, seq) is 1 unless the tensor is empty, and Paddle built the rest of
        # the program for the lower rank.
        if shape[named] != 0 and (shape[named] <= 1) is True:
            ctx.assume(shape[named] >= 1, "a squeezed axis is not empty")
            shape[named] = 1
    return _ones_dropped(x, shape, axes, "paddle.squeeze")


@onnx(
    "Squeeze",
    "(Tensor data, IntArray axes = {})",
    traits=Trait.PURE | Trait.VARIABLE_RANK | Trait.VIEW,
)
def onnx_squeeze(ctx: Context, data: Tensor, axes: Shape) -> ShapeOrData:
    ctx.preserves_contents()
    shape = data.shape
    if not axes:
        ctx.derivation = Flow.RESHAPED
        return _ones_dropped(data, shape, range(len(shape)), "onnx.Squeeze")
    reason = "a squeezed axis has size 1"
    marks = marked(ctx, axes, len(shape), repeats=True)
    if are_constant(axes):
        for size, mark in zip(shape, marks, strict=True):
            if mark:
                ctx.require_equal(size, 1, reason)
        return data.reshaped(without_marked(ctx, shape, axes, marks))
    require_where(ctx, marks, [eq(size, 1) for size in shape], reason)
    kept = without_marked(ctx, shape, axes, marks)
    # If no axis that may be named has size 1, the contents do not fit.
    ctx.derivation = Flow.RESHAPED
    return data.reshaped(kept) if prod(kept) == data.numel else any_order(data, kept)


def unsqueezed(ctx: Context, shape: Shape, axes: Shape) -> Shape:
    """The shape with a 1 at each of these axes, which are axes of the result."""
    rank = len(shape) + len(axes)
    check_rank(rank)
    if not are_constant(axes):
        return with_ones(shape, marked(ctx, axes, rank))
    sizes = list(shape)
    for axis in sorted(axes_of(axes, rank)):
        sizes.insert(axis, 1)
    return tuple(sizes)


@paddle("unsqueeze", "(Tensor x, IntArray axis = {})", traits=Trait.PURE | Trait.VIEW)
def paddle_unsqueeze(ctx: Context, x: Tensor, axis: Shape) -> Tensor:
    """Paddle adds the axes one after another."""
    ctx.derivation = Flow.RESHAPED
    ctx.preserves_contents()
    shape = x.shape
    for one in axis:
        shape = unsqueezed(ctx, shape, (one,))
    return x.reshaped(shape)


@onnx("Unsqueeze", "(Tensor data, IntArray axes)", traits=Trait.PURE | Trait.VIEW)
def onnx_unsqueeze(ctx: Context, data: Tensor, axes: Shape) -> Tensor:
    ctx.derivation = Flow.RESHAPED
    return data.reshaped(unsqueezed(ctx, data.shape, axes))


_SQUEEZES = Trait.PURE | Trait.VARIABLE_RANK | Trait.VIEW


@aten("squeeze squeeze_ squeeze_copy", "(Tensor self)", traits=_SQUEEZES)
@aten("squeeze.dim squeeze_.dim squeeze_copy.dim", "(Tensor self, int dim)", traits=_SQUEEZES)
@aten("squeeze.dims squeeze_.dims squeeze_copy.dims", "(Tensor self, int[] dim)", traits=_SQUEEZES)
def aten_squeeze(
    ctx: Context, self: Tensor, dim: int | tuple[int, ...] | None = None
) -> ShapeOrData:
    """PyTorch keeps a named axis whose size is not 1."""
    ctx.derivation = Flow.RESHAPED
    ctx.preserves_contents()
    named = range(self.rank) if dim is None else [dim] if isinstance(dim, int) else dim
    return _ones_dropped(self, self.shape, axes_of(named, max(self.rank, 1)), "aten.squeeze")


@aten(
    "unsqueeze unsqueeze_ unsqueeze_copy", "(Tensor self, int dim)", traits=Trait.PURE | Trait.VIEW
)
def aten_unsqueeze(ctx: Context, self: Tensor, dim: int) -> Tensor:
    return onnx_unsqueeze(ctx, self, (dim,))


def at_least(rank: int, x: Tensor) -> Tensor:
    """NumPy's ways to reach a rank of up to 3: a row, and then one layer of depth."""
    if x.rank >= rank:
        return x
    return x.reshaped([*(1, 1, *x.shape)[-2:], 1][:rank])


def _bind_at_least(rank: int) -> None:
    @aten(
        f"atleast_{rank}d",
        "(Tensor self)",
        traits=Trait.PURE | Trait.VIEW | Trait.MAY_RETURN_OPERAND,
    )
    def single(ctx: Context, self: Tensor) -> Tensor:
        ctx.derivation = Flow.RESHAPED
        return at_least(rank, self)

    @aten(
        f"atleast_{rank}d.Sequence",
        "(Tensor[] tensors) -> Tensor[]",
        traits=Trait.PURE | Trait.VIEW | Trait.MAY_RETURN_OPERAND,
    )
    def several(ctx: Context, tensors: Sequence[Tensor]) -> list[Tensor]:
        return [at_least(rank, x) for x in tensors]


for _rank in 1, 2, 3:
    _bind_at_least(_rank)
