"""Multinomial: draw class indices from each row of weights."""

from math import prod

from constraints import Dim, eq
from infer_rules import Context, DType, Shape, Tensor, aten, onnx, paddle


def sampled(ctx: Context, weights: Shape, count: Dim, *, replace: bool) -> Shape:
    *rows, classes = weights
    needed = 1 if replace else count
    ctx.require(count >= 1, "at least one sample is drawn")
    ctx.require(eq(prod(rows), 0) | (classes >= needed), "each row has enough classes")
    return (*rows, count)


@paddle(
    "multinomial",
    "(Tensor x, Scalar(int) num_samples = 1, bool replacement = false)",
    random=True,
)
def paddle_multinomial(ctx: Context, x: Tensor, num_samples: Dim, replacement: bool) -> Tensor:
    return Tensor(sampled(ctx, x.ranked(1, 2), num_samples, replace=replacement), DType.INT64)


@onnx(
    "Multinomial",
    "(Tensor x, int sample_size = 1, DataType dtype = int32, float seed = none)",
    since=7,
    random=True,
)
def onnx_multinomial(ctx: Context, x: Tensor, sample_size: int, dtype: DType | None) -> Tensor:
    batch, classes = x.ranked(2)
    ctx.require(batch >= 1, "the batch is not empty")
    return Tensor(sampled(ctx, (batch, classes), sample_size, replace=True), dtype or DType.INT32)


@aten(
    "multinomial", "(Tensor self, Scalar(int) num_samples, bool replacement = false)", random=True
)
def aten_multinomial(ctx: Context, self: Tensor, num_samples: Dim, replacement: bool) -> Tensor:
    ctx.require(replacement or self.ranked(1, 2)[-1] >= num_samples, "there are enough classes")
    return Tensor(sampled(ctx, self.ranked(1, 2), num_samples, replace=replacement), DType.INT64)
