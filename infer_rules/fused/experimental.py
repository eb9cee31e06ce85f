"""Ops that early ONNX had on trial and then dropped. onnxruntime still takes them up to opset 9."""

from infer_rules import Context, DType, ModelError, Shape, Tensor, Trait, known, onnx
from infer_rules.core.call import check_rank
from infer_rules.indexing.slice import onnx_slice
from infer_rules.window.sliding import Ints

MACS = 0


@onnx("Affine", "(Tensor x, float alpha = 1.0, float beta = 0.0)", traits=Trait.PURE)
@onnx("ParametricSoftplus", "(Tensor x, float alpha = none, float beta = none)", traits=Trait.PURE)
@onnx("Scale", "(Tensor x, float scale = 1.0)", traits=Trait.PURE)
@onnx("ScaledTanh", "(Tensor x, float alpha = none, float beta = none)", traits=Trait.PURE)
def onnx_scaled(ctx: Context, x: Tensor) -> Tensor:
    return x.like()


@onnx("ImageScaler", "(Tensor x, float scale = 1.0, float[] bias = {})", traits=Trait.PURE)
def onnx_image_scaler(ctx: Context, x: Tensor, bias: tuple[float, ...]) -> Tensor:
    channels = x.ranked(4)[1]
    if bias:
        ctx.require_equal(channels, len(bias), "each channel has a bias")
    return x.like()


@onnx("Crop", "(Tensor x, int[] border, int[] scale = {})", traits=Trait.PURE)
def onnx_crop(ctx: Context, x: Tensor, border: Ints, scale: Ints) -> Tensor:
    """`scale` is the height and the width of the box. Without it the borders settle them."""
    if len(border) != 4 or len(scale) not in (0, 2) or min(border + scale) < 0:
        raise ModelError("it needs four borders and no or two sizes, of which none is negative")
    batch, channels, height, width = x.ranked(4)
    left, top, right, bottom = border
    box = scale or (height - top - bottom, width - left - right)
    for size, room in zip(box, (height - top, width - left), strict=True):
        ctx.require((size >= 0) & (size <= room), "the box lies inside the image")
    return Tensor((batch, channels, *box), x.dtype)


@onnx(
    "DynamicSlice",
    "(Tensor data, IntArray starts, IntArray ends, IntArray axes = none)",
    traits=Trait.PURE,
)
def onnx_dynamic_slice(
    ctx: Context, data: Tensor, starts: Shape, ends: Shape, axes: Shape | None
) -> Tensor:
    return onnx_slice(ctx, data, starts, ends, axes, None)


@onnx(
    "GRUUnit",
    "(Tensor hidden_prev, Tensor gates, Tensor seq_lengths, Tensor t, bool drop_states = false)",
)
def onnx_gru_unit(ctx: Context, hidden_prev: Tensor) -> Tensor:
    return hidden_prev.like()


@onnx(
    "GivenTensorFill",
    "(Tensor x = none, int[] shape = none, int[] extra_shape = {}, bool input_as_shape = false,"
    " float[] values = {})",
)
def onnx_given_tensor_fill(
    ctx: Context, x: Tensor | None, shape: Ints | None, extra_shape: Ints, input_as_shape: bool
) -> Tensor:
    if x is None or shape is not None:
        return Tensor(shape or (), x.dtype if x else DType.FLOAT32)
    sizes = x.shape
    if (
        input_as_shape
    ):  # The schema lets the operand hold only floats, and no size comes from those.
        check_rank(rank := known(x.numel, "the length of the shape"))
        sizes = tuple([ctx.fresh("size", "a size that a float gives") for _ in range(rank)])
    return Tensor((*sizes, *extra_shape), x.dtype)
