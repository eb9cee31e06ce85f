"""The element types of Paddle's fused ops, which may take or give quantised tensors."""

from infer_rules import DType, Tensor

_COMPUTE_TYPES = {"fp32": DType.FLOAT32, "fp16": DType.FLOAT16, "bf16": DType.BFLOAT16}
INT8_MAX, _FLOAT8_MAX = 127, 448


def result_type(x: Tensor, scale: float, bound: float, compute_dtype: str = "default") -> DType:
    """A positive scale quantises the result, to the type that reaches up to `bound`."""
    if scale > 0:
        return DType.FLOAT8_E4M3FN if bound == _FLOAT8_MAX else DType.INT8
    return _COMPUTE_TYPES.get(compute_dtype, x.dtype) if x.dtype.is_integer else x.dtype
