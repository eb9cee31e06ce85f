"""Gradient ops of which the law of gradients tells only a part."""

from __future__ import annotations

from constraints import Dim
from infer_rules import Context, DType, ShapeOrData, Tensor, Unknown, paddle
from infer_rules.training.law import MATCHES, expect_equal, expect_like

_RESHAPE = "(Tensor x, Tensor out_grad) -> Tensor(x_grad) inplace: (out_grad -> x_grad)"
_EMBEDDING = "(Tensor x, Tensor weight, Tensor out_grad, int64_t padding_idx = -1)"


@paddle("reshape_grad", _RESHAPE, takes_unknown=True, macs=0)
@paddle("flatten_grad", _RESHAPE, takes_unknown=True, macs=0)
@paddle("legacy_reshape_grad", _RESHAPE, takes_unknown=True, macs=0)
def reshape_grad(ctx: Context, x: Tensor | Unknown, out_grad: Tensor | Unknown) -> Tensor | Unknown:
    """The op lacks the target shape, so it tells only how many elements come in."""
    if isinstance(x, Tensor) and isinstance(out_grad, Tensor):
        expect_equal(ctx, out_grad.numel, x.numel)
    return x.like(x.dtype)


@paddle(
    "bilinear_grad",
    "(Tensor x, Tensor y, Tensor weight, Tensor out_grad)"
    " -> Tensor(x_grad), Tensor(y_grad), Tensor(weight_grad), Tensor(bias_grad)",
)
def bilinear_grad(
    ctx: Context, x: Tensor, y: Tensor, weight: Tensor, out_grad: Tensor
) -> tuple[Tensor, ...]:
    rows, features = out_grad.ranked(2)
    ctx.require_equal(rows, x.ranked(2)[0], MATCHES)
    features = ctx.require_equal(features, weight.ranked(3)[0], MATCHES)
    return x.like(), y.like(), weight.like(), Tensor((1, features), out_grad.dtype)


def _gemm_macs(x: Tensor, out_grad: Tensor, results: tuple[ShapeOrData, ...]) -> Dim:
    return x.numel * out_grad.shape[-1] * sum(isinstance(each, Tensor) for each in results[:2])


@paddle(
    "fused_gemm_epilogue_grad",
    "(Tensor x, Tensor y, Tensor reserve_space = none, Tensor out_grad, bool trans_x = false,"
    " bool trans_y = false, str activation_grad = none)"
    " -> Tensor(x_grad), Tensor(y_grad), Tensor(bias_grad)",
    macs=_gemm_macs,
)
def gemm_epilogue_grad(ctx: Context, x: Tensor, y: Tensor, trans_y: bool) -> tuple[Tensor, ...]:
    return x.like(), y.like(), Tensor([y.ranked(2)[0 if trans_y else 1]], y.dtype)


@paddle("embedding_sparse_grad", f"{_EMBEDDING} -> Tensor(weight_grad)", macs=0)
@paddle("sparse_weight_embedding_sparse_grad", f"{_EMBEDDING} -> Tensor(weight_grad)", macs=0)
def sparse_embedding_grad(ctx: Context, x: Tensor, weight: Tensor, out_grad: Tensor) -> Tensor:
    """The result is selected rows, with one row for each id."""
    width = weight.ranked(2)[1]
    expect_like(ctx, out_grad, Tensor((*x.shape, width), weight.dtype))
    return Tensor((x.numel, width), weight.dtype)


@paddle(
    "embedding_grad_add_to",
    "(Tensor token_indices, Tensor main_grad_, Tensor out_grad) -> Tensor(main_grad_out)"
    " inplace: (main_grad_ -> main_grad_out)",
    macs=0,
)
def embedding_grad_add_to(ctx: Context, main_grad_: Tensor) -> Tensor:
    return main_grad_.like()


@paddle(
    "fused_linear_param_grad_add",
    "(Tensor x, Tensor dout, Tensor dweight = none, Tensor dbias = none,"
    " bool multi_precision = true, bool has_bias = true) -> Tensor(dweight_out), Tensor(dbias_out)",
    macs=lambda x, dout: x.numel * dout.shape[-1],
)
def linear_param_grad_add(
    ctx: Context, x: Tensor, dout: Tensor, multi_precision: bool, has_bias: bool
) -> tuple[Tensor, Tensor | None]:
    """It adds a linear layer's gradients to the sums so far, which may be kept in float32."""
    is_widened = multi_precision and dout.dtype in (DType.FLOAT16, DType.BFLOAT16)
    dtype = DType.FLOAT32 if is_widened else dout.dtype
    inputs, outputs = x.ranked_at_least(1)[-1], dout.ranked_at_least(1)[-1]
    return Tensor((inputs, outputs), dtype), Tensor((outputs,), dtype) if has_bias else None
