"""Loss scaling, which keeps half-precision gradients from vanishing."""

from infer_rules import Context, DType, Tensor, paddle

MACS = 0


@paddle(
    "check_finite_and_unscale",
    "(Tensor[] x, Tensor scale) -> Tensor[](out), Tensor(found_infinite)  inplace: (x -> out)",
)
def paddle_check_finite_and_unscale(
    ctx: Context, x: tuple[Tensor, ...]
) -> tuple[list[Tensor], Tensor]:
    return [gradient.like() for gradient in x], Tensor((1,), DType.BOOL)


@paddle(
    "update_loss_scaling",
    "(Tensor[] x, Tensor found_infinite, Tensor prev_loss_scaling, Tensor in_good_steps,"
    " Tensor in_bad_steps, int incr_every_n_steps, int decr_every_n_nan_or_inf, float incr_ratio,"
    " float decr_ratio, Scalar stop_update = false)"
    " -> Tensor[](out), Tensor(loss_scaling), Tensor(out_good_steps), Tensor(out_bad_steps)"
    " inplace: (x -> out), (prev_loss_scaling -> loss_scaling), (in_good_steps -> out_good_steps),"
    " (in_bad_steps -> out_bad_steps)",
)
def paddle_update_loss_scaling(
    ctx: Context, x: tuple[Tensor, ...], found_infinite: Tensor, prev_loss_scaling: Tensor
) -> tuple[list[Tensor], Tensor, Tensor, Tensor]:
    ctx.require_equal(found_infinite.numel, 1, "found_infinite is a single flag")
    steps = Tensor((1,), DType.INT32)
    return [gradient.like() for gradient in x], Tensor((1,), prev_loss_scaling.dtype), steps, steps
