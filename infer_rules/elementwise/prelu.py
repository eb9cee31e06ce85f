"""PReLU: a leaky rectifier with learned slopes."""

from math import prod

from constraints import eq
from infer_rules import Context, ModelError, Tensor, Trait, aten, onnx, paddle
from infer_rules.elementwise.operation import OPAQUE, applied


@onnx("PRelu", "(Tensor x, Tensor slope)", since=7)
def onnx_prelu(ctx: Context, x: Tensor, slope: Tensor) -> Tensor:
    # The specification stretches the slope alone. onnxruntime stretches x too.
    return applied(ctx, OPAQUE, x, slope)


@paddle("prelu", '(Tensor x, Tensor alpha, str data_format = "NCHW", str mode = "all")')
def paddle_prelu(ctx: Context, x: Tensor, alpha: Tensor, data_format: str, mode: str) -> Tensor:
    if mode == "all":
        ctx.require_equal(alpha.numel, 1, "there is one slope")
    elif mode == "channel":
        if data_format not in ("NCHW", "NHWC"):
            raise ModelError(f"data_format must be NCHW or NHWC, not {data_format[:40]!r}")
        channels = x.ranked_at_least(2)[1 if data_format == "NCHW" else -1]
        ctx.require_equal(alpha.numel, channels, "there is a slope for each channel")
    elif mode == "element":
        slopes, elements = alpha.ranked(x.rank)[1:], x.ranked_at_least(1)[1:]
        ctx.require_equal(prod(slopes), prod(elements), "there is a slope for each element")
    else:
        raise ModelError(f"mode must be all, channel or element, not {mode[:40]!r}")
    return x.like()


@aten("prelu", "(Tensor self, Tensor weight)", traits=Trait.PURE)
def aten_prelu(ctx: Context, self: Tensor, weight: Tensor) -> Tensor:
    weight.ranked(0, 1)
    channels = self.shape[1] if self.rank > 1 else 1
    fits = eq(weight.numel, 1) | eq(weight.numel, channels)
    ctx.require(fits, "there is one slope, or one for each channel")
    return self.like()


@aten("_prelu_kernel", "(Tensor self, Tensor weight)", traits=Trait.PURE)
def aten_prelu_kernel(ctx: Context, self: Tensor, weight: Tensor) -> Tensor:
    return applied(ctx, OPAQUE, self, weight)
