"""XPU kernels pass each other the greatest magnitude in a tensor, with which they quantise it."""

from infer_rules import DType, ModelError, Tensor

RANGE = Tensor((6,), DType.FLOAT32)


def wanted_type(dtype: DType | None) -> DType:
    if dtype is None:
        raise ModelError("it needs an element type")
    return dtype
