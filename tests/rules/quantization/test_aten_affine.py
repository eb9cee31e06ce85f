import numpy as np
from hypothesis import strategies as st

from tests.rules.aten_layers import (
    flags,
    named,
    perhaps,
    sizes_of,
    taking,
)
from tests.rules.harness import checks, ones

_CONVERSIONS = [
    f"quantized_decomposed.{direction}quantize_per_{granularity}"
    for direction in ("", "de")
    for granularity in ("tensor", "tensor.tensor", "channel", "token")
]


@checks(
    *named(
        """
        fake_quantize_per_tensor_affine fake_quantize_per_tensor_affine.tensor_qparams
        fake_quantize_per_tensor_affine_cachemask fake_quantize_per_channel_affine
        fake_quantize_per_channel_affine_cachemask
        """
    ),
    *_CONVERSIONS,
    "quantized_decomposed.choose_qparams.tensor",
    "quantized_decomposed.choose_qparams_per_token_asymmetric",
    "quantized_decomposed.choose_qparams_symmetric.tensor",
)
def test_affine(draw, op):
    x = ones(*draw(sizes_of((1, 3))), dtype="int8" if ".de" in op.name else "float32")
    axis = draw(st.integers(0, x.ndim - 1))
    shape = (
        (*x.shape[:-1], 1) if "token" in op.name else x.shape[axis] if "channel" in op.name else 1
    )
    scale, zero = np.ones(shape, "float32"), np.zeros(shape, "int32")
    has_numbers = op.name.count(".") == 1 and "per_tensor" in op.name
    return taking(
        op,
        **dict(self=x, input=x, scales=scale, zero_points=zero, axis=axis),
        scale=1.0 if has_numbers else scale,
        zero_point=0 if has_numbers else zero,
        **dict(quant_min=-100, quant_max=100, eps=0.1, dtype="int8", output_dtype="float64"),
        out_dtype=perhaps(draw, "float16"),
    )


@checks(*[f"quantized_decomposed.{way}quantize_per_channel_group" for way in ("", "de")])
def test_groups(draw, op):
    rows, groups, size = draw(sizes_of(3))
    return taking(
        op,
        input=ones(rows, groups * size, dtype="int8" if ".de" in op.name else "float32"),
        scales=ones(rows, groups),
        zero_points=ones(rows, groups, dtype="int8"),
        **dict(quant_min=-8, quant_max=7, dtype="int8", output_dtype="float64"),
        group_size=size + (groups == 1 and draw(flags)),
    )


@checks("aten._weight_int8pack_mm")
def test_weight_only_product(draw, op):
    rows, inner, columns = draw(sizes_of(3))
    weights = ones(columns, 16 * inner, dtype="int8")
    return dict(self=ones(rows, 16 * inner), mat2=weights, scales=ones(columns))
