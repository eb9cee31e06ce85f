"""Optimiser steps, which update tensors and their state from gradients."""

from infer_rules import Context, ModelError, Tensor, broadcast_shapes, onnx
from infer_rules.core.costs import uncounted

MACS = 0

_TRAINING = "ai.onnx.preview.training"
_STEP = "Tensor r, Tensor t, Tensor[] inputs, float norm_coefficient = 0"


def _updated(ctx: Context, inputs: tuple[Tensor, ...], states: int) -> list[Tensor]:
    """The inputs are all tensors, then all gradients, then each kind of state in turn."""
    count, rest = divmod(len(inputs), 2 + states)
    if rest:
        raise ModelError(f"it needs {2 + states} inputs for each tensor, and has {len(inputs)}")
    tensors, new_states = [], []
    for x, gradient, *old in [inputs[i::count] for i in range(count)]:
        kept = [broadcast_shapes(ctx, x.shape, gradient.shape, state.shape) for state in old]
        tensors.append(Tensor(broadcast_shapes(ctx, *kept), x.dtype))
        new_states.append([Tensor(shape, x.dtype) for shape in kept])
    return tensors + [state for kind in zip(*new_states, strict=True) for state in kind]


@onnx(
    "Adagrad",
    f"({_STEP}, float decay_factor = 0, float epsilon = 1e-6) -> Tensor[]",
    domain=_TRAINING,
)
@onnx("Momentum", f"({_STEP}, float alpha, float beta, str mode) -> Tensor[]", domain=_TRAINING)
def onnx_momentum(ctx: Context, inputs: tuple[Tensor, ...]) -> list[Tensor]:
    return _updated(ctx, inputs, states=1)


@onnx(
    "Adam",
    f"({_STEP}, float alpha = 0.9, float beta = 0.999, float epsilon = 1e-6,"
    " float norm_coefficient_post = 0) -> Tensor[]",
    domain=_TRAINING,
)
def onnx_adam(ctx: Context, inputs: tuple[Tensor, ...]) -> list[Tensor]:
    return _updated(ctx, inputs, states=2)


@onnx(
    "Gradient",
    "(Tensor[] inputs, str[] xs, str[] zs = {}, str y) -> Tensor[]",
    domain=_TRAINING,
    macs=uncounted,
)
def onnx_gradient(ctx: Context, inputs: tuple[Tensor, ...], xs: tuple[str, ...]) -> list[Tensor]:
    """A gradient has the shape of the tensor that it is taken for."""
    return [x.like() for x in inputs[: len(xs)]]
