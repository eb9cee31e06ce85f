"""Steps of the backward pass. Each gradient has the shape of what it is taken for."""

from infer_rules import Context, Tensor, paddle


@paddle(
    "bce_loss_grad",
    "(Tensor input, Tensor label, Tensor out_grad) -> Tensor(input_grad)"
    "  inplace: (out_grad -> input_grad)",
)
def paddle_bce_loss_grad(ctx: Context, input: Tensor) -> Tensor:
    return input.like()


@paddle(
    "matmul_grad",
    "(Tensor x, Tensor y, Tensor out_grad, bool transpose_x = false, bool transpose_y = false)"
    " -> Tensor(x_grad), Tensor(y_grad)",
)
def paddle_matmul_grad(ctx: Context, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    return x.like(), y.like()


@paddle(
    "group_norm_grad",
    "(Tensor x, Tensor scale = none, Tensor bias = none, Tensor y, Tensor mean, Tensor variance,"
    " Tensor y_grad, double epsilon, int groups, str data_format)"
    " -> Tensor(x_grad), Tensor(scale_grad), Tensor(bias_grad)  inplace: (y_grad -> x_grad)",
)
def paddle_group_norm_grad(
    ctx: Context, scale: Tensor | None, bias: Tensor | None, y: Tensor
) -> tuple[Tensor, Tensor | None, Tensor | None]:
    return y.like(), scale and scale.like(), bias and bias.like()
