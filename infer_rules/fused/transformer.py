"""Paddle's fused transformer layers, whose side results are kept for the backward pass."""

from constraints import Dim
from infer_rules import Context, ShapeOrData, Tensor, Unknown, paddle, replaced
from infer_rules.core.operands import require_features, require_shape, share
from infer_rules.fused.precision import result_type

KEPT = Unknown("only the backward pass reads it, and the device's kernel picks its shape")


def _results(names: str) -> str:
    return ", ".join(f"Tensor({name})" for name in names.split())


_ATTENTION_KEEPS = """
    ln_mean ln_var ln_out qkv_out qkv_bias_out transpose_out_2 qk_out qktv_out softmax_out
    attn_dropout_mask_out attn_dropout_out src_mask_out fmha_out out_linear_out dropout_mask_out
    ln_mean_2 ln_var_2 bias_dropout_residual_out
"""


def _attention_macs(
    x: Tensor, qkv_weight: Tensor, out_linear_weight: Tensor, cache_kv: Tensor | None
) -> Dim:
    batch, length, _ = x.shape
    keys, hidden = length + (cache_kv.shape[3] if cache_kv else 0), out_linear_weight.ranked(2)[0]
    return batch * length * (qkv_weight.numel + 2 * hidden * keys + out_linear_weight.numel)


@paddle(
    "fused_attention",
    "(Tensor x, Tensor ln_scale = none, Tensor ln_bias = none, Tensor qkv_weight,"
    " Tensor qkv_bias = none, Tensor cache_kv = none, Tensor src_mask = none,"
    " Tensor out_linear_weight, Tensor out_linear_bias = none, Tensor ln_scale_2 = none,"
    " Tensor ln_bias_2 = none, int num_heads, bool transpose_qkv_wb, bool pre_layer_norm,"
    " float epsilon, float attn_dropout_rate, bool is_test, bool attn_dropout_fix_seed,"
    " int attn_dropout_seed, str attn_dropout_implementation, float dropout_rate,"
    " bool dropout_fix_seed, int dropout_seed, str dropout_implementation, float ln_epsilon,"
    f" bool add_residual, int ring_id) -> {_results(_ATTENTION_KEEPS + 'cache_kv_out out')}",
    random=True,
    macs=_attention_macs,
)
def paddle_fused_attention(
    ctx: Context, x: Tensor, qkv_weight: Tensor, cache_kv: Tensor | None, transpose_qkv_wb: bool
) -> tuple[ShapeOrData | None, ...]:
    batch, length, features = x.ranked(3)
    inputs = qkv_weight.ranked(2)[0] if transpose_qkv_wb else qkv_weight.ranked(4)[3]
    ctx.require_equal(features, inputs, "the weights have a row for each input feature")
    cache = None
    if cache_kv is not None:
        pair, cached_batch, _, past, _ = cache_kv.ranked(5)
        ctx.require_equal(pair, 2, "the cache holds keys and values")
        ctx.require_equal(batch, cached_batch, "the cache has the input's batch")
        cache = Tensor(replaced(cache_kv.shape, 3, past + length), cache_kv.dtype)
    return *[KEPT for _ in _ATTENTION_KEEPS.split()], cache, x.like()


_FEEDFORWARD_KEEPS = """
    dropout1_mask dropout2_mask ln1_mean ln1_variance ln2_mean ln2_variance linear1_out ln1_out
    dropout1_out dropout2_out
"""


@paddle(
    "fused_feedforward",
    "(Tensor x, Tensor dropout1_seed = none, Tensor dropout2_seed = none, Tensor linear1_weight,"
    " Tensor linear1_bias = none, Tensor linear2_weight, Tensor linear2_bias = none,"
    " Tensor ln1_scale = none, Tensor ln1_bias = none, Tensor ln2_scale = none,"
    " Tensor ln2_bias = none, bool pre_layer_norm, float ln1_epsilon, float ln2_epsilon,"
    " str act_method, float dropout1_prob, float dropout2_prob, str dropout1_implementation,"
    " str dropout2_implementation, bool is_test, bool dropout1_fix_seed, bool dropout2_fix_seed,"
    " int dropout1_seed_val, int dropout2_seed_val, bool add_residual, int ring_id)"
    f" -> {_results('out' + _FEEDFORWARD_KEEPS)}",
    random=True,
    macs=lambda x, linear1_weight: 2 * x.numel * linear1_weight.shape[1],
)
def paddle_fused_feedforward(
    ctx: Context, x: Tensor, linear1_weight: Tensor, linear2_weight: Tensor
) -> tuple[ShapeOrData, ...]:
    features, inner = x.ranked_at_least(2)[-1], linear1_weight.ranked(2)[1]
    require_shape(ctx, linear1_weight, (features, inner), "the first layer takes the features")
    require_shape(ctx, linear2_weight, (inner, features), "the second layer gives them back")
    return x.like(), *[KEPT for _ in _FEEDFORWARD_KEEPS.split()]


@paddle(
    "fused_dropout_add",
    "(Tensor x, Tensor residual, Tensor seed_tensor = none, Scalar p, bool is_test, str mode,"
    f" int seed = 0, bool fix_seed = false) -> {_results('out seed_offset')}",
    random=True,
    macs=0,
)
@paddle(
    "fused_bias_dropout_residual_layer_norm",
    "(Tensor x, Tensor residual, Tensor bias = none, Tensor ln_scale = none, Tensor ln_bias = none,"
    " float dropout_rate, bool is_test, bool dropout_fix_seed, int dropout_seed,"
    " str dropout_implementation, float ln_epsilon)"
    f" -> {_results('y bias_dropout_residual_out dropout_mask_out ln_mean ln_variance')}",
    random=True,
    macs=0,
)
def paddle_fused_dropout_add(ctx: Context, x: Tensor, residual: Tensor) -> tuple[ShapeOrData, ...]:
    require_shape(ctx, residual, x.shape, "the residual has the input's shape")
    return x.like(), *[KEPT] * 4


@paddle(
    "fused_bias_act",
    "(Tensor x, Tensor bias = none, Tensor dequant_scales = none, Tensor shift = none,"
    " Tensor smooth = none, str act_method = gelu, str compute_dtype = default,"
    " float quant_scale = -1, int quant_round_type = 1, float quant_max_bound = 127,"
    " float quant_min_bound = -127)",
    macs=0,
)
def paddle_fused_bias_act(
    ctx: Context,
    x: Tensor,
    bias: Tensor | None,
    act_method: str,
    compute_dtype: str,
    quant_scale: float,
    quant_max_bound: float,
) -> Tensor:
    *rows, features = x.ranked_at_least(1)
    require_features(ctx, features, bias=bias)
    if act_method in ("geglu", "swiglu"):
        features = share(ctx, features, 2, "the features split in halves")
    dtype = result_type(x, quant_scale, quant_max_bound, compute_dtype)
    return Tensor((*rows, features), dtype)
