"""The real and the complex element type of one precision."""

from infer_rules import DType

_REAL = {DType.COMPLEX64: DType.FLOAT32, DType.COMPLEX128: DType.FLOAT64}


def real_of(dtype: DType) -> DType:
    return _REAL.get(dtype, dtype)


def complex_of(dtype: DType) -> DType:
    return DType.COMPLEX128 if real_of(dtype) is DType.FLOAT64 else DType.COMPLEX64
