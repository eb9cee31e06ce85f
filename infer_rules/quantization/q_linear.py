"""Plain ops on quantised tensors, each of which comes with its scale and its zero point."""

from infer_rules import Context, ModelError, Tensor, axes_of, axis_of, broadcast_shapes, reduced
from infer_rules.core.operands import require_single
from infer_rules.dialects import microsoft
from infer_rules.layout.concat import onnx_concat

MACS = 0


def _settings(name: str) -> str:
    return f"Tensor {name}_scale, Tensor {name}_zero_point = none"


_UNARY = f"Tensor x, {_settings('x')}, {_settings('y')}"
_BINARY = f"Tensor a, {_settings('a')}, Tensor b, {_settings('b')}, {_settings('c')}"


@microsoft("QLinearSigmoid", f"({_UNARY})")
@microsoft("QLinearLeakyRelu", f"({_UNARY}, float alpha = 0.01)")
def microsoft_q_linear_activation(
    ctx: Context, x: Tensor, x_scale: Tensor, y_scale: Tensor
) -> Tensor:
    require_single(ctx, x_scale=x_scale, y_scale=y_scale)
    return x.like()


@microsoft("QLinearSoftmax", f"({_UNARY}, int axis = -1, int opset)")
def microsoft_q_linear_softmax(ctx: Context, x: Tensor, axis: int) -> Tensor:
    axis_of(axis, x.rank)
    return x.like()


@microsoft("QLinearReduceMean", f"({_UNARY}, int[] axes, bool keepdims)")
def microsoft_q_linear_reduce_mean(
    ctx: Context, x: Tensor, axes: tuple[int, ...], keepdims: bool
) -> Tensor:
    return Tensor(reduced(x.shape, axes_of(axes, x.rank) or range(x.rank), keepdims), x.dtype)


@microsoft("QLinearAdd", f"({_BINARY})")
@microsoft("QLinearMul", f"({_BINARY})")
def microsoft_q_linear_arithmetic(
    ctx: Context, a: Tensor, b: Tensor, **settings: Tensor | None
) -> Tensor:
    require_single(ctx, **settings)
    return Tensor(broadcast_shapes(ctx, a.shape, b.shape), a.dtype)


@microsoft(
    "QLinearWhere",
    f"(Tensor condition, Tensor x, {_settings('x')}, Tensor y, {_settings('y')}, {_settings('z')})",
)
def microsoft_q_linear_where(ctx: Context, condition: Tensor, x: Tensor, y: Tensor) -> Tensor:
    return Tensor(broadcast_shapes(ctx, condition.shape, x.shape, y.shape), x.dtype)


@microsoft("QLinearConcat", "(Tensor y_scale, Tensor y_zero_point, Tensor[] inputs, int axis)")
def microsoft_q_linear_concat(ctx: Context, inputs: tuple[Tensor, ...], axis: int) -> Tensor:
    if len(inputs) % 3:
        raise ModelError("each of its tensors needs a scale and a zero point")
    return onnx_concat(ctx, [part.like() for part in inputs[::3]], axis).like()
