"""The oneDNN ops that take the operands of the Paddle op of their name, and so share its rule.

Most have more attributes than their namesakes. `amendments` has what those, or the other kernel,
change. A test holds every name here to the signature that Paddle registers.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from infer_rules import Context
from infer_rules.core.costs import declared_macs
from infer_rules.core.registry import Rule, builtin_rule, defer, registering
from infer_rules.onednn import amendments
from infer_rules.onednn.result_types import PRECISION

_Step: TypeAlias = Callable[..., Any] | None

NAMESAKES: list[str] = []


def _share(names: str, adds: str = "", amend: _Step = None, guard: _Step = None) -> None:
    """`adds` declares the further attributes that the amendment reads."""
    for name in names.split():
        NAMESAKES.append(name)
        defer(f"onednn_op.{name}", partial(_register, name, adds, amend, guard))


def _register(name: str, adds: str, amend: _Step, guard: _Step) -> None:
    namesake = builtin_rule(f"paddle.{name}")
    assert namesake is not None
    info = namesake.info.extended(adds)
    shared = [*namesake.arguments.values()]
    amended, guarded = (
        [*Rule(name, info, step).arguments.values()] if step else [] for step in (amend, guard)
    )

    def follow(ctx: Context, **given: Any) -> Any:
        if guard:
            guard(ctx, **{key: given[key] for key in guarded})
        result = namesake.function(ctx, **{key: given[key] for key in shared})
        return amend(ctx, result, **{key: given[key] for key in amended}) if amend else result

    registering(
        f"onednn_op.{name}",
        info,
        format=namesake.format,
        random=namesake.random,
        takes_unknown=namesake.takes_unknown,
        traits=namesake.traits,
        macs=declared_macs(namesake),
        reads=shared + amended + guarded,
    )(follow)


_FORCED = "bool force_fp32_output = false"

_share(
    "add", "float scale_x = 1.0, float scale_y = 1.0, float scale_out = 1.0", amendments.rescaled
)
_share("scale", amend=amendments.rounded_once)
_share("bilinear_interp nearest_interp", guard=amendments.guard_interpolation)
_share("expand", guard=amendments.guard_expand)
_share("slice", amend=amendments.sliced, guard=amendments.guard_slice)
_share("prelu", guard=amendments.guard_channels_last)
_share("pool2d", guard=amendments.guard_pool)
_share("pad", guard=amendments.guard_pad)
_share("transpose transpose_", guard=amendments.guard_transpose)
_share("sum", guard=amendments.guard_sum)
_share("divide", amend=amendments.swapped)
_share("split", amend=amendments.pieces)
_share("matmul matmul_with_flatten", _FORCED, amendments.product)
_share("fc", f"{_FORCED}, int[] fused_reshape2_shape = {{}}", amendments.fully_connected)
_share(
    "conv2d depthwise_conv2d conv2d_transpose conv2d_transpose_bias",
    f"{PRECISION}, str onednn_data_type = none",
    amendments.convolution,
)

_share("abs clip elu exp gelu hardswish leaky_relu log_softmax mish relu relu6 round")
_share("sigmoid soft_relu softmax softplus sqrt swish tanh")
_share("add_n cast multiply subtract max mean min")
_share("concat flatten pad3d reshape shuffle_channel split_with_num")
_share("squeeze stack full gaussian shape prior_box")
_share("conv3d legacy_matmul batch_norm layer_norm lrn sgd")

_share("abs_grad clip_grad elu_grad exp_grad gelu_grad hardswish_grad leaky_relu_grad mish_grad")
_share("prelu_grad relu_grad relu6_grad sigmoid_grad soft_relu_grad softmax_grad sqrt_grad")
_share("swish_grad tanh_grad")
_share("add_grad add_double_grad add_triple_grad divide_grad multiply_grad subtract_grad")
_share("matmul_grad legacy_matmul_grad matmul_with_flatten_grad mean_grad sum_grad")
_share("concat_grad expand_grad flatten_grad reshape_grad slice_grad squeeze_grad transpose_grad")
_share("conv2d_grad conv3d_grad depthwise_conv2d_grad pool2d_grad batch_norm_grad lrn_grad")
