from symshape.testing import axes, tensors
from tests.rules.fused.cases import maybe, one_of
from tests.rules.harness import checks, checks_with_defaults, ones

test_dynamic_quantize_linear = checks_with_defaults("onnx.DynamicQuantizeLinear")


@checks(
    "onnx.QuantizeLinear",
    "onnx.DequantizeLinear",
    "com.microsoft.QuantizeLinear",
    "com.microsoft.DequantizeLinear",
    # onnxruntime refuses a vector that is one block, which the specification allows.
    excused=lambda given: given.get("block_size") and given["scale"].shape == (1,),
)
def test_linear(draw, op):
    quantises, dtype = "Dequantize" not in op.name, one_of(draw, "uint8", "int8")
    x = draw(tensors(rank=(1, 3), dtype="float32" if quantises else dtype))
    axis = draw(axes(x.ndim)) if op.version != 10 else 1
    scales, arguments = one_of(draw, (), (1,), x.shape[axis:][:1]), {}
    if op.version >= 21 and one_of(draw, False, True):
        scales = list(x.shape)
        scales[axis] = (scales[axis] + 1) // 2
        arguments["block_size"] = 2
    zero_point = maybe(draw, ones(*scales, dtype=dtype))
    if op.version >= 21 and quantises and zero_point is None:
        arguments["output_dtype"] = maybe(draw, "int16")
    return dict(x=x, scale=ones(*scales), zero_point=zero_point, axis=axis, **arguments)
