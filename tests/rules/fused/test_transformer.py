from tests.rules.fused.cases import inferred, tensor
from tests.rules.fused.refusals import refusals
from tests.rules.harness import documented

X = tensor("b, s, 128")


@documented("paddle.fused_attention")
def test_fused_attention():
    weights = dict(qkv_weight="3, 4, 32, 128", out_linear_weight="128, 128", transpose_qkv_wb=False)
    found = inferred("paddle.fused_attention", 20, x=X, cache_kv="2, b, 4, past, 32", **weights)
    assert found[-2:] == [tensor("2, b, 4, past + s, 32"), X]


@documented("paddle.fused_feedforward")
def test_fused_feedforward():
    weights = dict(linear1_weight="128, 512", linear2_weight="512, 128")
    assert inferred("paddle.fused_feedforward", x=X, **weights) == [X]


@documented("paddle.fused_dropout_add", "paddle.fused_bias_dropout_residual_layer_norm")
def test_dropout_and_residual():
    assert inferred("paddle.fused_dropout_add", x=X, residual=X, p=0.5) == [X]
    assert inferred("paddle.fused_bias_dropout_residual_layer_norm", x=X, residual=X) == [X]


@documented("paddle.fused_bias_act")
def test_fused_bias_act():
    assert inferred("paddle.fused_bias_act", x=X, bias="128") == [X]
    sums = tensor("n, 128", "int32")
    found = inferred("paddle.fused_bias_act", x=sums, act_method="swiglu", compute_dtype="fp16")
    assert found == [tensor("n, 64", "float16")]


TOKENS, UPSCALE = (2, 3, 8), "upscale_in_train"
ATTENTION = dict(x=TOKENS, qkv_weight=(3, 2, 4, 8), out_linear_weight=(8, 8))
ATTENTION |= dict(attn_dropout_implementation=UPSCALE, dropout_implementation=UPSCALE)
LAYERS = dict(x=TOKENS, linear1_weight=(8, 16), linear2_weight=(16, 8), act_method="relu")
SUM = dict(x=TOKENS, residual=TOKENS), dict(residual=(2, 1, 8))

test_refusals = refusals(
    {
        "paddle.fused_attention": (
            dict(ATTENTION, cache_kv=(2, 2, 2, 5, 4)),
            dict(x=(2, 3, 9)),
            dict(cache_kv=(3, 2, 2, 5, 4)),
            dict(cache_kv=(2, 3, 2, 5, 4)),
        ),
        "paddle.fused_feedforward": (LAYERS, dict(x=(2, 3, 9)), dict(linear2_weight=(15, 8))),
        "paddle.fused_dropout_add": SUM,
        "paddle.fused_bias_dropout_residual_layer_norm": SUM,
        "paddle.fused_bias_act": (
            dict(x=(2, 8), bias=(8,), act_method="swiglu"),
            dict(bias=(4,)),
            dict(x=(2, 7), bias=None),
        ),
    }
)
