"""Tril and triu: set the elements on one side of a diagonal to zero."""

from constraints import Dim
from infer_rules import Context, DType, Item, Tensor, Trait, aten, onnx, paddle
from infer_rules.core.contents import indices, is_small


def triangle(x: Tensor, diagonal: int, *, upper: bool) -> Tensor:
    shape = x.ranked_at_least(2)
    if x.data is None or not is_small(shape):
        return x.like()
    zero: Item = 0.0 if x.dtype.is_float else 0
    offsets = [(column - row - diagonal) for *_, row, column in indices(shape)]
    kept = [offset >= 0 if upper else offset <= 0 for offset in offsets]
    return Tensor(shape, x.dtype, [a if k else zero for a, k in zip(x.data, kept, strict=True)])


@paddle("tril", "(Tensor x, int diagonal = 0)")
def paddle_tril(ctx: Context, x: Tensor, diagonal: int) -> Tensor:
    return triangle(x, diagonal, upper=False)


@paddle("triu", "(Tensor x, int diagonal = 0)")
def paddle_triu(ctx: Context, x: Tensor, diagonal: int) -> Tensor:
    return triangle(x, diagonal, upper=True)


@onnx("Trilu", "(Tensor input, Tensor k = none, bool upper = true)", since=14)
def onnx_trilu(ctx: Context, input: Tensor, k: Tensor | None, upper: bool) -> Tensor:
    if k is None:
        return triangle(input, 0, upper=upper)
    k.ranked(0, 1)
    ctx.require_equal(k.numel, 1, "k is one number")
    if k.data and isinstance(k.data[0], int):
        return triangle(input, k.data[0], upper=upper)
    return triangle(input.like(), 0, upper=upper)


def _bind_aten(name: str, *, upper: bool) -> None:
    @aten(f"{name} {name}_", "(Tensor self, Scalar(int) diagonal = 0)", traits=Trait.PURE)
    def rule(ctx: Context, self: Tensor, diagonal: Dim) -> Tensor:
        return onnx_trilu(ctx, self, Tensor((), DType.INT64, [diagonal]), upper)


_bind_aten("tril", upper=False)
_bind_aten("triu", upper=True)
