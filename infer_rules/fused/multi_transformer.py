"""Paddle's whole stacks of decoder layers. Paddle checks the first layer's weights and cache."""

from constraints import Dim
from infer_rules import Context, ModelError, Tensor, Trait, Unknown, paddle
from infer_rules.core.operands import require_shape

Layers = tuple[Tensor, ...]

_CACHE = "the cache holds the keys and values of each head"
_MOVED_CACHE = Unknown("the device's kernel picks the shape of the new cache")


def _heads(
    ctx: Context, x: Tensor, weights: Layers, transposed: bool, rank: int = 4
) -> tuple[Dim, Dim]:
    """The number and size of the heads. The features are the weights' first or last axis."""
    if not weights:
        raise ModelError("it needs at least one layer")
    shape = weights[0].ranked(rank)
    features, rest = (shape[-1], shape[:-1]) if transposed else (shape[0], shape[1:])
    ctx.require_equal(x.ranked(3)[2], features, "the weights have a row for each input feature")
    return rest[-2], rest[-1]


@paddle(
    "fused_multi_transformer",
    "(Tensor x, Tensor[] ln_scales, Tensor[] ln_biases = none, Tensor[] qkv_weights,"
    " Tensor[] qkv_biases = none, Tensor[] cache_kvs = none, Tensor[] pre_caches = none,"
    " Tensor rotary_tensor = none, Tensor beam_offset = none, Tensor time_step = none,"
    " Tensor seq_lengths = none, Tensor src_mask = none, Tensor[] out_linear_weights,"
    " Tensor[] out_linear_biases = none, Tensor[] ffn_ln_scales, Tensor[] ffn_ln_biases = none,"
    " Tensor[] ffn1_weights, Tensor[] ffn1_biases = none, Tensor[] ffn2_weights,"
    " Tensor[] ffn2_biases = none, bool pre_layer_norm = true, float epsilon = 1e-5,"
    " float residual_alpha = 1.0, float dropout_rate = 0.5, int rotary_emb_dims = 0,"
    " bool is_test = false, str dropout_implementation = downgrade_in_infer,"
    " str act_method = gelu, bool trans_qkvw = true, int ring_id = -1, str norm_type = layernorm,"
    " bool use_neox_rotary_style = true, int gqa_group_size = -1) -> Tensor[](cache_kv_outs),"
    " Tensor(out) inplace: (cache_kvs -> cache_kv_outs)",
    random=True,
)
def paddle_fused_multi_transformer(
    ctx: Context,
    x: Tensor,
    qkv_weights: Layers,
    cache_kvs: Layers | None,
    trans_qkvw: bool,
    gqa_group_size: int,
) -> tuple[list[Tensor] | None, Tensor]:
    is_grouped = gqa_group_size > 0  # then the weights have all heads on one axis
    heads, size = _heads(ctx, x, qkv_weights, trans_qkvw, 3 if is_grouped else 4)
    if not cache_kvs:
        return None, x.like()
    room = cache_kvs[0].ranked(5)[3]
    wanted = (2, x.shape[0], gqa_group_size if is_grouped else heads, room, size)
    require_shape(ctx, cache_kvs[0], wanted, _CACHE)
    return [cache.like() for cache in cache_kvs], x.like()


@paddle(
    "fused_multi_transformer_int8",
    "(Tensor x, Tensor[] ln_scale, Tensor[] ln_bias, Tensor[] qkv_w, Tensor[] qkv_bias = none,"
    " Tensor[] cache_kv = none, Tensor time_step = none, Tensor src_mask = none,"
    " Tensor[] out_linear_w, Tensor[] out_linear_bias = none, Tensor[] ffn_ln_scale,"
    " Tensor[] ffn_ln_bias, Tensor[] ffn1_weight, Tensor[] ffn1_bias = none, Tensor[] ffn2_weight,"
    " Tensor[] ffn2_bias = none, Tensor[] qkv_out_scale = none,"
    " Tensor[] out_linear_out_scale = none, Tensor[] ffn1_out_scale = none,"
    " Tensor[] ffn2_out_scale = none, bool pre_layer_norm = true, float epsilon = 1e-5,"
    " float dropout_rate = 0.5, bool is_test = false,"
    " str dropout_implementation = downgrade_in_infer, str act_method = gelu,"
    " bool trans_qkvw = true, int ring_id = -1, int num_head = 0, int dim_head = 0,"
    " int dim_ffn = 0, float[] qkv_in_scale = {}, float[] out_linear_in_scale = {},"
    " float[] ffn1_in_scale = {}, float[] ffn2_in_scale = {}, int quant_round_type = 1,"
    " float quant_max_bound = 127.0, float quant_min_bound = -127.0) -> Tensor[](cache_kv_out),"
    " Tensor(out)",
    random=True,
    traits=Trait.WRITES_OPERAND,
)
def paddle_fused_multi_transformer_int8(
    ctx: Context, x: Tensor, qkv_w: Layers, cache_kv: Layers | None, trans_qkvw: bool, ring_id: int
) -> tuple[Unknown | None, Tensor]:
    heads, size = _heads(ctx, x, qkv_w, trans_qkvw)
    if ring_id == -1:  # no other device holds some of the heads
        ctx.require_equal(heads * size, x.shape[2], "the heads make up the features")
    if not cache_kv:
        return None, x.like()
    room = cache_kv[0].ranked(5)[3]
    require_shape(ctx, cache_kv[0], (2, x.shape[0], heads, room, size), _CACHE)
    ctx.require(room >= 1, "the cache has room for a token")
    return _MOVED_CACHE, x.like()


@paddle(
    "fused_multi_transformer_xpu",
    "(Tensor x, Tensor[] ln_scale, Tensor[] ln_bias, Tensor[] qkvw, Tensor[] qkvw_max,"
    " Tensor[] qkv_bias, Tensor[] out_linear_w, Tensor[] out_linear_wmax,"
    " Tensor[] out_linear_bias, Tensor[] ffn_ln_scale, Tensor[] ffn_ln_bias, Tensor[] ffn1_weight,"
    " Tensor[] ffn1_weight_max, Tensor[] ffn1_bias, Tensor[] ffn2_weight,"
    " Tensor[] ffn2_weight_max, Tensor[] ffn2_bias, Tensor[] cache_kv = none,"
    " Tensor[] pre_caches = none, Tensor rotary_pos_emb = none, Tensor time_step = none,"
    " Tensor seq_lengths = none, Tensor src_mask = none, Tensor gather_index = none,"
    " Tensor max_buffer, bool pre_layer_norm, int rotary_emb_dims, float epsilon,"
    " float dropout_rate, bool is_test, str dropout_implementation, str act_method,"
    " bool trans_qkvw, int ring_id, int gather_axis) -> Tensor(out), Tensor[](cache_kv_out)",
    traits=Trait.WRITES_OPERAND,
)
@paddle(
    "fused_multi_transformer_int8_xpu",
    "(Tensor x, Tensor[] ln_scale, Tensor[] ln_bias, Tensor[] qkv_in_max, Tensor[] qkvw,"
    " Tensor[] qkv_bias, Tensor[] qkv_scales, Tensor[] out_linear_in_max, Tensor[] out_linear_w,"
    " Tensor[] out_linear_bias, Tensor[] out_linear_scales, Tensor[] ffn_ln_scale,"
    " Tensor[] ffn_ln_bias, Tensor[] ffn1_in_max, Tensor[] ffn1_weight, Tensor[] ffn1_bias,"
    " Tensor[] ffn1_scales, Tensor[] ffn2_in_max, Tensor[] ffn2_weight, Tensor[] ffn2_bias,"
    " Tensor[] ffn2_scales, Tensor[] cache_kv = none, Tensor[] pre_caches = none,"
    " Tensor rotary_pos_emb = none, Tensor time_step = none, Tensor seq_lengths = none,"
    " Tensor src_mask = none, Tensor gather_index = none, Tensor max_buffer, bool pre_layer_norm,"
    " int rotary_emb_dims, float epsilon, float dropout_rate, bool is_test,"
    " str dropout_implementation, str act_method, bool trans_qkvw, int ring_id, int gather_axis)"
    " -> Tensor(out), Tensor[](cache_kv_out)",
    traits=Trait.WRITES_OPERAND,
)
def paddle_fused_multi_transformer_xpu(
    ctx: Context, x: Tensor, qkvw: Layers, cache_kv: Layers | None, trans_qkvw: bool
) -> tuple[Tensor, Unknown]:
    heads, size = _heads(ctx, x, qkvw, trans_qkvw)
    if cache_kv:
        _, room, batch, _, _ = cache_kv[0].ranked(5)
        require_shape(ctx, cache_kv[0], (2, room, batch, heads, size), _CACHE)
    return x.like(), _MOVED_CACHE
