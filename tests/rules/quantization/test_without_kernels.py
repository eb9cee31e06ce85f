"""onnxruntime's quantised ops that have a schema, and no kernel that runs on every CPU."""

import numpy as np

from tests.rules.fused.cases import inferred, tensor
from tests.rules.harness import ones
from tests.rules.onnx_oracles import fits_schema, specified
from tests.rules.static_checks import checked_statically


def scales(names):
    return {f"scale_{name}": () for name in names.split()}


X, Y = dict(x="int8[2, 4, 8]"), ["int8[2, 4, 8]"]
ORDERS = dict(scale=(), order_input=1, order_output=1)
PRODUCT = dict(a="int8[2, 4, 8]", b="int8[8, 6]", order_A=1, order_B=0, order_Y=1)
ATTENTION = X | scales("x q k v q_weight k_weight v_weight y") | dict(num_heads=2)
ATTENTION |= {f"{part}_weight": "int8[8, 8]" for part in "qkv"}
ATTENTION |= {f"{part}_bias": (8,) for part in "qkv"}
LONGFORMER = (
    X | scales("x weight bias qkv global_weight global_qkv y") | dict(num_heads=2, window=2)
)
LONGFORMER |= dict(weight="int8[8, 24]", global_weight="int8[8, 24]", bias=(24,), global_bias=(24,))
LONGFORMER |= dict(mask="float16[2, 4]", global_flags="int32[2, 4]")
ADAPTED = dict(a=(2, 3, 64), b="uint8[6, 2, 16]", scales=(6, 2), K=64, N=6)
ADAPTED |= dict(lora_a="uint8[4, 2, 32]", lora_a_scales=(4, 2))
ADAPTED |= dict(lora_b="uint8[6, 1, 32]", lora_b_scales=(6, 1))

CASES = {
    "QuantizeWithOrder": (dict(ORDERS, x=(2, 4, 8)), Y),
    "DequantizeWithOrder": (dict(X, to="float16", **ORDERS), ["float16[2, 4, 8]"]),
    "QOrderedGelu": (X | scales("x y"), Y),
    "QOrderedLayerNormalization": (dict(X, scale=(8,), **scales("x y")), Y, dict(axis=3)),
    "QOrderedMatMul": (
        PRODUCT | scales("a b y"),
        ["int8[2, 4, 6]"],
        *[dict(b=shape) for shape in [(7, 6), (3, 8, 6)]],
        dict(bias=(5,)),
        dict(c=(3, 6)),
    ),
    "QOrderedAttention": (ATTENTION, Y, dict(k_weight=(7, 8)), dict(num_heads=3)),
    "QOrderedLongformerAttention": (LONGFORMER, Y, dict(window=3), dict(mask=(2, 3))),
    "DequantizeBFP": (
        dict(
            x="uint8[80]", shape=np.array([2, 8]), strides="int64[2]", bfp_type=0, dtype="float16"
        ),
        ["float16[2, 8]"],
        dict(strides="int64[3]"),
    ),
    "MulInteger": (
        dict(a="uint8[2, 1]", b="uint8[3]"),
        ["int32[2, 3]"],
        dict(a="uint8[2, 2]"),
        dict(b_zero_point="uint8[3]"),
    ),
    "MatMulNBitsQLoRA": (ADAPTED, ["float32[2, 3, 6]"], dict(a=(2, 3, 32)), dict(scales=(6, 3))),
}

test_with_schemas = specified({f"com.microsoft.{name}": case for name, case in CASES.items()})

# onnxruntime cannot load these: one schema gives no result type, and the other needs AVX-512.
test_from_the_manual = specified(
    {
        "com.microsoft.ReduceSumInteger": (
            dict(data="uint8[2, 3, 4]", axes=[-1, 0], keepdims=False),
            ["uint32[3]"],
            dict(axes=[3]),
        ),
        "com.microsoft.ReduceSumInteger#whole": (dict(data="int8[2, 3]"), ["int32[1, 1]"]),
        "com.microsoft.MatMulFpQ4": (
            dict(a=(2, 3, 32), b="uint8[105]", b_shape=np.array([32, 5])),
            ["float32[2, 3, 5]"],
            dict(a=(2, 3, 31)),
        ),
    },
    schemas=False,
)


@checked_statically("com.microsoft.QuantizeBFP")
def test_block_floats_keep_the_shape_for_their_way_back():
    _, shape, strides = inferred("com.microsoft.QuantizeBFP", 3, x="n, 8", bfp_type=0)
    assert shape.data == tensor("n, 8").shape and strides.shape == (2,)
    fits_schema("com.microsoft.QuantizeBFP", dict(x=ones(2, 8), bfp_type=0))
