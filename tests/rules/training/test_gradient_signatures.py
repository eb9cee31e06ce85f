"""Each gradient op against what Paddle has registered of it. For some this is the only check."""

import pytest

from infer_rules.core.registry import all_rules, find_rule
from infer_rules.core.signature import Role
from symshape.formats.paddle.runtime import PADDLE
from tests.rules.harness import needs_paddle
from tests.rules.static_checks import checked_statically
from tests.rules.training.bare_ops import saved_op, saved_program

# Most run only on a GPU. The others never stand in a program, since Paddle puts plain ops in
# their place.
_WITHOUT_KERNEL = (
    "abs_triple acos_double assign_out_ batch_fc bmm_double c_softmax_with_cross_entropy"
    " c_softmax_with_multi_label_cross_entropy cal_aux_loss concat_double conv2d_transpose_double"
    " correlation cudnn_lstm depthwise_conv2d_bias depthwise_conv2d_double depthwise_conv3d_bias"
    " exp_double expand_double fast_ln fast_rms_norm flash_attn flash_attn_qkvpacked"
    " flash_attn_unpadded flash_attn_v3 flash_attn_v3_varlen flash_attn_varlen_qkvpacked"
    " flashmask_attention flashmask_attention_v2 fused_attention fused_batch_norm_act"
    " fused_bias_dropout_residual_layer_norm fused_bn_add_activation fused_dot_product_attention"
    " fused_dropout_add fused_feedforward fused_gate_attention fused_gemm_epilogue"
    " fused_partial_rope fused_rms_norm_ext fused_rms_norm_quant fused_rotary_position_embedding"
    " fused_softmax_mask_upper_triangle gather_double gather_nd_double index_add_double"
    " index_elementwise_get_double index_elementwise_put_double"
    " index_elementwise_put_with_tensor_double index_put_double index_select_double legacy_reshape"
    " linear_v2_double margin_cross_entropy masked_fill_double masked_select_double max_pool2d_v2"
    " max_with_index mean_double memory_efficient_attention min_with_index moe_combine_no_weight"
    " mp_allreduce_sum print put_along_axis_double rank_attention repeat_interleave_double"
    " repeat_interleave_with_tensor_index_double resnet_basic_block resnet_unit rms_norm scale"
    " silu_double slice_double sparse_attention split squeeze_double stack_double sum_double"
    " sync_batch_norm take_along_axis_double tile_double transpose_double unsqueeze_double"
    " view_shape_double weight_only_linear where_double"
)
# These have a kernel for the CPU that only raises an error, or crashes in every backward pass.
_BROKEN = "fused_seqpool_cvm pyramid_hash"
WITHOUT_RUN = [f"paddle.{name}_grad" for name in f"{_WITHOUT_KERNEL} {_BROKEN}".split()]


def gradient_ops():
    return [
        rule.name
        for rule in all_rules()
        if rule.name.endswith("_grad") and rule.function.__module__.endswith("gradients")
    ]


@pytest.fixture(scope="module")
def registered():
    names = [name.replace("lod_reset_grad", "lod_reset_grad_") for name in gradient_ops()]
    saved = saved_program([saved_op(name.replace("paddle", "1"), {}, [], {}) for name in names])
    found = PADDLE.call("tests.rules.training.backward_runner:registered", saved)
    return dict(zip(gradient_ops(), found, strict=True))


def signature(name, attributes):
    info = find_rule(name).info
    takers = [p.name for p in info.having(Role.OPERAND, Role.MUTABLE) if p.name not in attributes]
    literals = {param.name for param in info.params}.difference(takers)
    return takers, literals, [result.name for result in info.results]


@needs_paddle
@checked_statically(*WITHOUT_RUN)
def test_each_signature_is_the_registered_one(registered):
    faults = {}
    for name, (operands, attributes, results, _) in registered.items():
        takers, literals, gives = signature(name, attributes)
        if (takers, gives) != (operands, results) or not literals.issubset(attributes):
            faults[name] = operands, attributes, results
    assert faults == {}


@needs_paddle
def test_only_ops_without_a_kernel_go_without_a_run(registered):
    with_kernel = {name for name in WITHOUT_RUN if registered[name][-1]}
    assert with_kernel == {f"paddle.{name}_grad" for name in _BROKEN.split()}
