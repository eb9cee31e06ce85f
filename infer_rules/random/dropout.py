"""Dropout and the randomised rectifier, which give a second result of the noise that they drew."""

from constraints import eq
from infer_rules import Context, DType, Tensor, Trait, onnx, paddle


@paddle(
    "dropout",
    "(Tensor x, Tensor seed_tensor = none, Scalar p = 0.5, bool is_test = false,"
    ' str mode = "downgrade_in_infer", int seed = 0, bool fix_seed = false)'
    " -> Tensor(out), Tensor(mask)  inplace: (x -> out)",
    random=True,
    traits=Trait.PURE,
)
def paddle_dropout(ctx: Context, x: Tensor, is_test: bool, mode: str) -> tuple[Tensor, Tensor]:
    if is_test and mode == "upscale_in_train":
        ctx.preserves_contents()
    return x.like(), x.like(DType.UINT8)


@paddle(
    "rrelu",
    "(Tensor x, float lower = 0.125, float upper = 0.33333334, bool is_test = false)"
    " -> Tensor(out), Tensor(noise)",
    random=True,
)
def paddle_rrelu(ctx: Context, x: Tensor) -> tuple[Tensor, Tensor]:
    return x.like(), x.like()


@onnx(
    "Dropout",
    "(Tensor x, float ratio = 0.5) -> Tensor(out), Tensor(mask)",
    since=7,
    traits=Trait.PURE,
)
def onnx_dropout_7(ctx: Context, x: Tensor) -> tuple[Tensor, Tensor]:
    ctx.preserves_contents()
    return x, x.like(DType.BOOL if ctx.version >= 10 else None)


@onnx(
    "Dropout",
    "(Tensor x, Tensor ratio = none, Tensor training_mode = none, int seed = none)"
    " -> Tensor(out), Tensor(mask)",
    since=12,
    random=True,
    traits=Trait.PURE,
)
def onnx_dropout(
    ctx: Context, x: Tensor, ratio: Tensor | None, training_mode: Tensor | None
) -> tuple[Tensor, Tensor]:
    if ratio is not None:
        ctx.require(eq(ratio.numel, 1), "the ratio is one number")
    if training_mode is not None and training_mode.data != (0,):
        return x.like(), x.like(DType.BOOL)
    ctx.preserves_contents()
    return x, x.like(DType.BOOL)
