"""Dropout and the randomised rectifier, which give a second result of the noise that they drew."""

from constraints import eq
from infer_rules import Context, DType, ModelError, Tensor, Trait, aten, onnx, paddle, same_shape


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


@aten(
    "dropout alpha_dropout",
    "(Tensor input, float p, bool train)",
    random=True,
    traits=Trait.PURE | Trait.MAY_RETURN_OPERAND,
)
def aten_dropout(ctx: Context, input: Tensor, p: float, train: bool) -> Tensor:
    if not 0 <= p <= 1:
        raise ModelError(f"the probability p must lie between 0 and 1, not {p}")
    if train and p:
        return input.like()
    ctx.preserves_contents()
    return input


@aten("dropout_ alpha_dropout_", "(Tensor self, float p, bool train)", random=True)
def aten_dropout_in_place(ctx: Context, self: Tensor, p: float, train: bool) -> Tensor:
    return aten_dropout(ctx, self, p, train)


@aten(
    "feature_dropout feature_alpha_dropout",
    "(Tensor input, float p, bool train)",
    random=True,
    traits=Trait.PURE | Trait.MAY_RETURN_OPERAND,
)
def aten_feature_dropout(ctx: Context, input: Tensor, p: float, train: bool) -> Tensor:
    if train and 0 < p < 1 and input.rank < 2:
        ctx.require(eq(input.numel, 0), "the input has a batch and channels")
    return aten_dropout(ctx, input, p, train)


@aten("feature_dropout_ feature_alpha_dropout_", "(Tensor self, float p, bool train)", random=True)
def aten_feature_dropout_in_place(ctx: Context, self: Tensor, p: float, train: bool) -> Tensor:
    return aten_feature_dropout(ctx, self, p, train)


@aten(
    "native_dropout",
    "(Tensor input, float p, bool train = none) -> Tensor(out), Tensor(mask)",
    random=True,
    traits=Trait.PURE | Trait.MAY_RETURN_OPERAND,
)
def aten_native_dropout(ctx: Context, input: Tensor) -> tuple[Tensor, Tensor]:
    if input.dtype is not DType.BOOL:  # the mask of an empty input has the input's type
        if eq(input.numel, 0) is True:
            return input.like(), input.like()
        ctx.assume(input.numel >= 1, "the input is not empty")
    return input.like(), input.like(DType.BOOL)


_SLOPES = "Scalar lower = 0.125, Scalar upper = 0.3333333333333333, bool training = false"


@aten("rrelu rrelu_", f"(Tensor self, {_SLOPES})", random=True, traits=Trait.PURE)
def aten_rrelu(ctx: Context, self: Tensor) -> Tensor:
    return self.like()


@aten("rrelu_with_noise rrelu_with_noise_", f"(Tensor self, Tensor noise, {_SLOPES})", random=True)
def aten_rrelu_with_noise(ctx: Context, self: Tensor, noise: Tensor) -> Tensor:
    return Tensor(same_shape(ctx, self.shape, noise.shape, "each element has a slope"), self.dtype)


@aten(
    "rrelu_with_noise_functional",
    f"(Tensor self, Tensor noise, {_SLOPES}) -> Tensor(out), Tensor(noise_out)",
    random=True,
    traits=Trait.PURE,
)
def aten_rrelu_functional(ctx: Context, self: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
    return aten_rrelu_with_noise(ctx, self, noise), noise.like()
