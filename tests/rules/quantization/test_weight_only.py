from tests.rules.fused.cases import inferred, one_of, tensor
from tests.rules.fused.refusals import refusals
from tests.rules.harness import checks, documented, ones


@checks("paddle.weight_quantize")
def test_weight_quantize(draw, op):
    x = ones(one_of(draw, 128, 256), one_of(draw, 16, 32, 8), dtype="float16")
    algo = one_of(draw, "weight_only_int8", "weight_only_int4", "llm.int8")
    return dict(x=x, algo=algo, group_size=-1 if algo == "llm.int8" else one_of(draw, -1, 64, 128))


@documented("paddle.weight_dequantize", "paddle.weight_only_linear", "paddle.llm_int8_linear")
def test_layers_take_what_weight_quantize_gives():
    original, x = tensor("64, 32", "float16"), tensor("b, s, 64", "float16")
    for name, algo, attributes in [
        ("paddle.weight_only_linear", "weight_only_int8", dict(weight_dtype="int8")),
        ("paddle.weight_only_linear", "weight_only_int4", dict(weight_dtype="int4")),
        ("paddle.llm_int8_linear", "llm.int8", {}),
    ]:
        weight, scale = inferred("paddle.weight_quantize", 2, x=original, algo=algo)
        found = inferred(name, x=x, weight=weight, weight_scale=scale, **attributes)
        assert found == [tensor("b, s, 32", "float16")]
        if attributes:
            found = inferred("paddle.weight_dequantize", x=weight, scale=scale, algo=algo)
            assert found == [original]


@documented("paddle.apply_per_channel_scale")
def test_apply_per_channel_scale():
    assert inferred("paddle.apply_per_channel_scale", x="n, 32", scales="32") == [tensor("n, 32")]


LAYER = dict(x=ones(2, 64, dtype="float16"), weight=ones(32, 64, dtype="int8"), weight_scale=(32,))
OUT_OF_LAYER = dict(x=(2, 128)), dict(bias=(64,))

test_refusals = refusals(
    {
        "paddle.weight_dequantize": (dict(x=LAYER["weight"], scale=(32,)), dict(scale=(64,))),
        "paddle.weight_only_linear": (dict(LAYER, weight_dtype="int8"), *OUT_OF_LAYER),
        "paddle.llm_int8_linear": (LAYER, *OUT_OF_LAYER),
        "paddle.apply_per_channel_scale": (dict(x=(2, 32), scales=(32,)), dict(scales=(16,))),
    }
)
