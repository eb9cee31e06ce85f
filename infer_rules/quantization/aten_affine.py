"""PyTorch's affine quantization, as its export flow writes it and as training fakes it."""

from typing import Any

from constraints import ceildiv, divisible
from infer_rules import Context, DType, Tensor, Trait, aten, axis_of
from infer_rules.core.fitting import are_same
from infer_rules.core.operands import require_shape
from infer_rules.linalg.matmul import matmul_shape, product_macs

MACS = 0

_LIMITS = "int quant_min, int quant_max"
_NUMBERS, _TENSORS = "float scale, int zero_point", "Tensor scale, Tensor zero_point"
_MASKED = " -> Tensor(output), Tensor(mask)"
_PER_CHANNEL = "each channel has a scale and a zero point"


def _require_limits(ctx: Context, quant_min: int, quant_max: int, zero_point: object) -> None:
    ctx.require(quant_min <= quant_max, "quant_min is at most quant_max")
    if isinstance(zero_point, int):
        ctx.require(quant_min <= zero_point <= quant_max, "the zero point is within the limits")


@aten("fake_quantize_per_tensor_affine", f"(Tensor self, {_NUMBERS}, {_LIMITS})", traits=Trait.PURE)
@aten("fake_quantize_per_tensor_affine.tensor_qparams", f"(Tensor self, {_TENSORS}, {_LIMITS})")
@aten("fake_quantize_per_channel_affine", f"(Tensor self, {_TENSORS}, int axis, {_LIMITS})")
def aten_fake_quantize(
    ctx: Context,
    self: Tensor,
    scale: Tensor | float,
    zero_point: Tensor | int,
    quant_min: int,
    quant_max: int,
    axis: int | None = None,
) -> Tensor:
    _require_limits(ctx, quant_min, quant_max, zero_point)
    for x in scale, zero_point:
        if isinstance(x, Tensor) and axis is None:
            ctx.require_equal(x.numel, 1, "there is one scale and one zero point")
        elif isinstance(x, Tensor) and axis is not None:
            ctx.require(axis >= 0, "the axis is counted from the front")
            require_shape(ctx, x, (self.shape[axis_of(axis, self.rank)],), _PER_CHANNEL)
    return self.like()


@aten(
    "fake_quantize_per_tensor_affine_cachemask",
    f"(Tensor self, {_NUMBERS}, {_LIMITS}){_MASKED}",
    traits=Trait.PURE,
)
@aten(
    "fake_quantize_per_channel_affine_cachemask",
    f"(Tensor self, {_TENSORS}, int axis, {_LIMITS}){_MASKED}",
)
def aten_fake_quantize_with_mask(ctx: Context, **arguments: Any) -> tuple[Tensor, Tensor]:
    result = aten_fake_quantize(ctx, **arguments)
    return result, result.like(DType.BOOL)


def _converted(ctx: Context, x: Tensor, dtype: DType | None, **given: Any) -> Tensor:
    """One scale serves the whole tensor, a channel or a token, which is a row."""
    if "scale" in given:
        for name in "scale", "zero_point":
            if isinstance(given[name], Tensor):
                ctx.require_equal(given[name].numel, 1, "there is one scale and one zero point")
        return x.like(dtype)
    parameters = list(filter(None, (given["scales"], given["zero_points"])))
    if "axis" in given:
        channels = x.shape[axis_of(given["axis"], x.rank)]
        for parameter in parameters:
            ctx.assume(are_same(parameter.shape, (channels,)), _PER_CHANNEL)
    else:
        for parameter in parameters:
            fits = are_same(parameter.shape, (*x.ranked_at_least(1)[:-1], 1))
            ctx.assume(fits, "each token has a scale and a zero point")
    return x.like(dtype)


def quantize(ctx: Context, input: Tensor, **arguments: Any) -> Tensor:
    return _converted(ctx, input, **arguments)


def dequantize(ctx: Context, input: Tensor, **arguments: Any) -> Tensor:
    dtype = arguments.get("out_dtype") or arguments.get("output_dtype") or DType.FLOAT32
    return _converted(ctx, input, **arguments | {"dtype": dtype})


_VECTORS, _OUTPUT = "Tensor scales, Tensor zero_points", "DataType out_dtype = none"
for _name, _rule, _parameters, _output in [
    ("quantize_per_tensor", quantize, _NUMBERS, ""),
    ("quantize_per_tensor.tensor", quantize, _TENSORS, ""),
    ("quantize_per_channel", quantize, f"{_VECTORS}, int axis", ""),
    ("quantize_per_token", quantize, _VECTORS, ""),
    ("dequantize_per_tensor", dequantize, _NUMBERS, _OUTPUT),
    ("dequantize_per_tensor.tensor", dequantize, _TENSORS, _OUTPUT),
    ("dequantize_per_channel", dequantize, f"{_VECTORS} = none, int axis", _OUTPUT),
    ("dequantize_per_token", dequantize, _VECTORS, "DataType output_dtype"),
]:
    _signature = f"(Tensor input, {_parameters}, {_LIMITS}, DataType dtype, {_output})"
    aten(f"quantized_decomposed::{_name}", _signature, traits=Trait.PURE)(_rule)

_CHOSEN = " -> Tensor(scale), Tensor(zero_point)"


@aten(
    "quantized_decomposed::choose_qparams.tensor"
    " quantized_decomposed::choose_qparams_symmetric.tensor",
    f"(Tensor input, {_LIMITS}, float eps, DataType dtype){_CHOSEN}",
    traits=Trait.PURE,
)
def choose_parameters(ctx: Context, input: Tensor) -> tuple[Tensor, Tensor]:
    for size in input.shape:
        ctx.require(size >= 1, "the input is not empty")
    return Tensor((1,), DType.FLOAT64), Tensor((1,), DType.INT64)


_GROUPS = f"{_LIMITS}, DataType dtype, int group_size"


@aten(
    "quantized_decomposed::quantize_per_channel_group",
    f"(Tensor input, {_VECTORS}, {_GROUPS})",
    traits=Trait.PURE,
)
@aten(
    "quantized_decomposed::dequantize_per_channel_group",
    f"(Tensor input, {_VECTORS} = none, {_GROUPS}, DataType output_dtype)",
    traits=Trait.PURE,
)
def convert_by_groups(
    ctx: Context,
    input: Tensor,
    scales: Tensor,
    zero_points: Tensor | None,
    dtype: DType | None,
    group_size: int,
    output_dtype: DType | None = None,
) -> Tensor:
    """Each row falls into groups. A row that is shorter than a group may be one all the same."""
    rows, width = input.ranked(2)
    ctx.require(group_size >= 2, "a group has several elements")
    groups = ceildiv(width, group_size)
    ctx.require(divisible(width, group_size) | (width < group_size), "a row holds whole groups")
    for parameter in filter(None, (scales, zero_points)):
        ctx.assume(are_same(parameter.shape, (rows, groups)), "each group has its parameters")
    ctx.assume(input.numel >= 1, "the input is not empty")
    return input.like(output_dtype or dtype)


@aten(
    "quantized_decomposed::choose_qparams_per_token_asymmetric",
    f"(Tensor input, DataType dtype){_CHOSEN}",
    traits=Trait.PURE,
)
def choose_by_token(ctx: Context, input: Tensor) -> tuple[Tensor, Tensor]:
    *tokens, width = input.ranked_at_least(1)
    ctx.require(width >= 1, "a token is not empty")
    return Tensor((*tokens, 1), DType.FLOAT64), Tensor((*tokens, 1), DType.INT64)


@aten(
    "_weight_int8pack_mm",
    "(Tensor self, Tensor mat2, Tensor scales)",
    traits=Trait.PURE,
    macs=lambda self, result: product_macs(self, result),
)
def aten_weight_only_mm(ctx: Context, self: Tensor, mat2: Tensor, scales: Tensor) -> Tensor:
    shape = matmul_shape(ctx, self.ranked(2), mat2.ranked(2), transpose_b=True)
    require_shape(ctx, scales, shape[1:], "each row of the weights has a scale")
    return Tensor(shape, self.dtype)
