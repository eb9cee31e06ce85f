from symshape.testing import tensors
from tests.rules.fused.cases import inferred, maybe, sizes, tensor
from tests.rules.fused.refusals import refusals
from tests.rules.harness import checks, checks_with_defaults, documented, ones

test_gelu = checks_with_defaults("com.microsoft.Gelu", "com.microsoft.QuickGelu")


@checks("com.microsoft.BiasGelu", "com.microsoft.FastGelu")
def test_bias_gelu(draw, op):
    x = draw(tensors(rank=(1, 3)))
    return dict(x=x, bias=ones(x.shape[-1]))


@checks("com.microsoft.ScaledSiLU")
def test_scaled_silu(draw, op):
    return dict(x=draw(tensors()), scale=maybe(draw, ones()))


@checks("paddle.fused_softmax_mask")
def test_fused_softmax_mask(draw, op):
    batch, heads, queries, keys = sizes(draw, 4, least=1)
    return dict(x=ones(batch, heads, queries, keys), mask=ones(batch, 1, queries, keys))


@documented("com.microsoft.BiasSplitGelu", "com.microsoft.SwiGLU")
def test_one_half_gates_the_other():
    assert inferred("com.microsoft.BiasSplitGelu", x="b, s, 64", bias="64") == [tensor("b, s, 32")]
    assert inferred("com.microsoft.SwiGLU", gate="n, 64") == [tensor("n, 32")]
    assert inferred("com.microsoft.SwiGLU", gate="n, 64", up="n, 64") == [tensor("n, 64")]


@documented("com.microsoft.BiasSoftmax", "paddle.fused_softmax_mask_upper_triangle")
def test_softmaxes_keep_the_shape():
    x = tensor("b, 4, s, s")
    assert inferred("com.microsoft.BiasSoftmax", x=x, bias="s, s", axis=3) == [x]
    assert inferred("paddle.fused_softmax_mask_upper_triangle", x=x) == [x]


test_refusals = refusals(
    {
        "com.microsoft.BiasSplitGelu": (
            dict(x=(2, 3, 8), bias=(8,)),
            dict(bias=(4,)),
            dict(x=(2, 3, 7), bias=(7,)),
        ),
        "com.microsoft.SwiGLU": (dict(gate=(2, 8)), dict(gate=(2, 7)), dict(up=(2, 4))),
        "paddle.fused_softmax_mask": (
            dict(x=(2, 4, 3, 5), mask=(2, 1, 3, 5)),
            dict(mask=(2, 4, 3, 5)),
        ),
        "paddle.fused_softmax_mask_upper_triangle": (
            dict(x=(2, 4, 32, 32)),
            dict(x=(2, 4, 32, 64)),
        ),
    },
    static=["paddle.fused_softmax_mask_upper_triangle"],
)
