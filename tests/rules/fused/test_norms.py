import pytest

from infer_rules import ShapeError
from tests.rules.fused.cases import inferred, sizes, tensor
from tests.rules.fused.refusals import refusals
from tests.rules.harness import checks, documented, ones


@checks("com.microsoft.GatedRMSNorm")
def test_gated_rms_norm(draw, op):
    rows, groups, width = sizes(draw, 3)
    x = ones(rows, groups * width)
    return dict(x=x, scale=ones(width), gate=x)


@documented("com.microsoft.GroupNorm", "com.microsoft.SkipGroupNorm")
def test_group_norm():
    x, layer = tensor("n, h, w, 64"), dict(gamma="64", beta="64", groups=32)
    assert inferred("com.microsoft.GroupNorm", x=x, **layer) == [x]
    assert inferred("com.microsoft.SkipGroupNorm", 2, x=x, skip="n, 64", **layer) == [x, x]
    with pytest.raises(ShapeError, match="groups"):
        inferred("com.microsoft.GroupNorm", x="n, 48, h, w", channels_last=False, **layer)


# Their CPU kernels need AVX-512.
@documented("paddle.fused_rms_norm_quant", "paddle.fused_bias_residual_layernorm")
def test_paddle_fused_norms():
    x = tensor("b, s, 64")
    layer = dict(x=x, residual=x, norm_weight="64", begin_norm_axis=2, quant_max_bound=127)
    found = inferred("paddle.fused_rms_norm_quant", 3, quant_scale=-1, **layer)
    assert found == [x, x, tensor("b, s")]
    found = inferred("paddle.fused_bias_residual_layernorm", 3, quant_scale=0.5, **layer)
    assert found == [tensor("b, s, 64", "int8"), x, tensor("b*s")]


@documented("paddle.fused_batch_norm_act", "paddle.fused_bn_add_activation")
def test_fused_batch_norms():
    x = tensor("n, h, w, 8", "float16")
    layer = dict.fromkeys(["scale", "bias", "mean", "variance"], "8")
    expected = [x, *[tensor("8")] * 4]
    assert inferred("paddle.fused_batch_norm_act", 5, x=x, **layer) == expected
    assert inferred("paddle.fused_bn_add_activation", 5, x=x, z=x, **layer) == expected


GROUPS = dict(x=(2, 3, 3, 8), gamma=(8,), beta=(8,), groups=4)
ROWS = dict(x=(2, 3, 8), residual=(2, 3, 8), norm_weight=(8,), begin_norm_axis=2)
BATCH = dict.fromkeys(["scale", "bias", "mean", "variance"], (8,))
BATCH |= dict(x=ones(2, 3, 3, 8, dtype="float16"), act_type="relu", epsilon=1e-5)

test_refusals = refusals(
    {
        "com.microsoft.GroupNorm": (GROUPS, dict(groups=3), dict(gamma=(4,))),
        "com.microsoft.SkipGroupNorm": (
            dict(GROUPS, skip=(2, 8)),
            dict(skip=(3, 8)),
            dict(bias=(4,)),
        ),
        "paddle.fused_rms_norm_quant": (ROWS, dict(norm_weight=(4,)), dict(begin_norm_axis=1)),
        "paddle.fused_bias_residual_layernorm": (
            ROWS,
            dict(norm_weight=(4,)),
            dict(residual=(2, 8)),
        ),
        "paddle.fused_batch_norm_act": (BATCH, dict(scale=(4,)), dict(bias=(4,))),
        "paddle.fused_bn_add_activation": (dict(BATCH, z=BATCH["x"]), dict(z=(2, 3, 2, 8))),
    },
    static=["paddle.fused_rms_norm_quant", "paddle.fused_bias_residual_layernorm"],
)
