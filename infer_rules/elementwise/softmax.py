"""Functions that weigh the elements along one axis, and keep the shape."""

from constraints import Dim, eq
from infer_rules import Context, DType, Tensor, Trait, aten, axis_of, onnx, paddle


@paddle("softmax", "(Tensor x, int axis)", traits=Trait.PURE)
@paddle("log_softmax", "(Tensor x, int axis = -1)", traits=Trait.PURE)
def paddle_softmax(ctx: Context, x: Tensor, axis: int) -> Tensor:
    axis_of(axis, max(x.rank, 1))  # a scalar accepts axis 0 and -1
    return x.like()


def onnx_softmax(ctx: Context, x: Tensor, axis: int) -> Tensor:
    if not -x.rank <= axis < x.rank:  # onnxruntime returns an empty tensor unchecked
        ctx.require(eq(x.numel, 0), f"axis {axis} is in range for rank {x.rank}")
    return x.like()


def _transposes(x: Tensor, axis: int) -> Dim:
    """onnxruntime moves the axis to the end, and the result back."""
    return 0 if axis in (-1, x.rank - 1) else 2 * x.nbytes


for _name in "Softmax", "LogSoftmax", "Hardmax":
    onnx(_name, "(Tensor x, int axis = 1)", traits=Trait.PURE)(onnx_softmax)
    onnx(_name, "(Tensor x, int axis = -1)", since=13, traits=Trait.PURE, scratch=_transposes)(
        onnx_softmax
    )


@paddle("label_smooth", "(Tensor label, Tensor prior_dist = none, float epsilon = 0.0)")
def paddle_label_smooth(ctx: Context, label: Tensor) -> Tensor:
    return label.like()


@aten(
    "softmax.int log_softmax.int special_softmax special_log_softmax _safe_softmax",
    "(Tensor self, int dim, DataType dtype = none)",
    traits=Trait.PURE,
)
@aten("_softmax _log_softmax", "(Tensor self, int dim, bool half_to_float)", traits=Trait.PURE)
def aten_softmax(
    ctx: Context, self: Tensor, dim: int, dtype: DType | None = None, half_to_float: bool = False
) -> Tensor:
    axis_of(dim, max(self.rank, 1))
    return self.like(DType.FLOAT32 if half_to_float else dtype)
