"""Matmul of quantised factors, with their scales and zero points."""

from constraints import all_of, eq
from infer_rules import Context, DType, Tensor, onnx
from infer_rules.linalg.matmul import matmul_shape, product_macs


def _require_per_matrix(ctx: Context, parameter: Tensor | None, name: str) -> None:
    if parameter is not None and parameter.shape:
        ctx.require_equal(parameter.ranked(1)[0], 1, f"{name} is one number")


def _require_per_column(ctx: Context, parameter: Tensor | None, b: Tensor, name: str) -> None:
    if parameter is None or parameter.shape in ((), (1,)):
        return
    if parameter.rank == 1:
        count = parameter.shape[0]
        fits = eq(count, 1) | (b.rank == 2 and eq(count, b.shape[1]))
    else:
        wanted = (*b.shape[:-2], 1, b.shape[-1])
        fits = parameter.rank == b.rank and all_of(map(eq, parameter.shape, wanted))
    ctx.require(fits, f"{name} is one number, or one for each column of the second factor")


@onnx(
    "MatMulInteger",
    "(Tensor a, Tensor b, Tensor a_zero_point = none, Tensor b_zero_point = none)",
    since=10,
    macs=product_macs,
)
def onnx_matmul_integer(
    ctx: Context, a: Tensor, b: Tensor, a_zero_point: Tensor | None, b_zero_point: Tensor | None
) -> Tensor:
    shape = matmul_shape(ctx, a.shape, b.shape)
    _require_per_matrix(ctx, a_zero_point, "a_zero_point")
    _require_per_column(ctx, b_zero_point, b, "b_zero_point")
    return Tensor(shape, DType.INT32)


@onnx(
    "QLinearMatMul",
    "(Tensor a, Tensor a_scale, Tensor a_zero_point, Tensor b, Tensor b_scale,"
    " Tensor b_zero_point, Tensor y_scale, Tensor y_zero_point)",
    since=10,
    macs=product_macs,
)
def onnx_qlinear_matmul(ctx: Context, a: Tensor, b: Tensor, **parameters: Tensor) -> Tensor:
    shape = matmul_shape(ctx, a.shape, b.shape)
    for name, parameter in parameters.items():
        if name.startswith("b_"):
            _require_per_column(ctx, parameter, b, name)
        else:
            _require_per_matrix(ctx, parameter, name)
    return Tensor(shape, parameters["y_zero_point"].dtype)
