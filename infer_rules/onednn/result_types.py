"""The element types that oneDNN's kernels give, which the types in a file do not show."""

from infer_rules import DType, Tensor

PRECISION = 'str mkldnn_data_type = "float32", bool force_fp32_output = false'
QUANTISED = DType.INT8, DType.UINT8


def is_for_onednn(x: Tensor) -> bool:
    """For any other element type, an op of the dialect runs Paddle's own kernel."""
    return x.dtype in (DType.FLOAT32, DType.BFLOAT16, *QUANTISED)


def product_type(x: DType, force_fp32_output: bool, activation: str = "") -> DType:
    """A product of quantised factors is signed, unless its activation leaves nothing negative."""
    if x not in (*QUANTISED, DType.BFLOAT16):
        return x
    if force_fp32_output:
        return DType.FLOAT32
    if x is DType.BFLOAT16:
        return x
    return DType.UINT8 if activation in ("relu", "relu6") else DType.INT8


def convolution_type(
    x: DType,
    in_bfloat16: bool,
    force_fp32_output: bool,
    activation: str = "",
    residual: Tensor | None = None,
) -> DType:
    """The attributes choose between the floats, whichever of them the input has."""
    if x in QUANTISED:
        own = product_type(x, force_fp32_output, activation)
        if residual is None or (residual.dtype is DType.INT8 and own is DType.UINT8):
            return own
        return residual.dtype
    if x not in (DType.FLOAT32, DType.BFLOAT16):
        return x  # Paddle's own kernel runs
    if force_fp32_output or not in_bfloat16:
        return DType.FLOAT32
    return residual.dtype if residual else DType.BFLOAT16
