"""onnxruntime's ops on complex numbers, which it keeps as pairs along a last axis."""

from infer_rules import Context, Shape, Tensor, broadcast_shapes
from infer_rules.core.operands import among, positive
from infer_rules.dialects import microsoft

_SIGNAL = "(Tensor x, int signal_ndim = 1, int onesided = 1, int normalized = 0)"


def _unpaired(ctx: Context, x: Tensor, least_rank: int = 0) -> Shape:
    *shape, parts = x.ranked_at_least(least_rank + 1)
    ctx.require_equal(parts, 2, "the last axis holds a real and an imaginary part")
    return tuple(shape)


@microsoft("ComplexMul", "(Tensor a, Tensor b)", macs=0)
@microsoft("ComplexMulConj", "(Tensor a, Tensor b)", macs=0)
def microsoft_complex_mul(ctx: Context, a: Tensor, b: Tensor) -> Tensor:
    return Tensor((*broadcast_shapes(ctx, _unpaired(ctx, a), _unpaired(ctx, b)), 2), a.dtype)


@microsoft("Rfft", _SIGNAL)
def microsoft_rfft(ctx: Context, x: Tensor, signal_ndim: int, onesided: int) -> Tensor:
    among(onesided, (1,), "onesided")
    *others, length = x.ranked_at_least(positive(signal_ndim, "signal_ndim"))
    return Tensor((*others, length // 2 + 1, 2), x.dtype)


@microsoft("Irfft", _SIGNAL)
def microsoft_irfft(ctx: Context, x: Tensor, signal_ndim: int, onesided: int) -> Tensor:
    """It undoes Rfft, whose signal has an even length."""
    among(onesided, (1,), "onesided")
    *others, bins = _unpaired(ctx, x, positive(signal_ndim, "signal_ndim"))
    ctx.require(bins >= 1, "the spectrum is not empty")
    return Tensor((*others, 2 * (bins - 1)), x.dtype)
