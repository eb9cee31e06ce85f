"""Linear models."""

from infer_rules import Context, DType, ModelError, Tensor, onnx
from infer_rules.core.operands import positive
from infer_rules.ml.rows import ML, classified, rows_and_features

_ENOUGH = "each feature has a coefficient"


@onnx(
    "LinearRegressor",
    "(Tensor x, float[] coefficients = {}, float[] intercepts = {}, int targets = 1,"
    " str post_transform = NONE)",
    domain=ML,
    macs=lambda x, targets: x.numel * targets,
)
def onnx_linear_regressor(
    ctx: Context, x: Tensor, coefficients: tuple[float, ...], targets: int
) -> Tensor:
    rows, features = rows_and_features(x)
    ctx.require(features <= len(coefficients) // positive(targets, "targets"), _ENOUGH)
    return Tensor((rows, targets), DType.FLOAT32)


@onnx(
    "LinearClassifier",
    "(Tensor x, float[] coefficients, float[] intercepts = {}, int[] classlabels_ints = {},"
    " str[] classlabels_strings = {}, bool multi_class = false, str post_transform = NONE)"
    " -> Tensor(y), Tensor(z)",
    domain=ML,
    macs=lambda x, intercepts: x.numel * len(intercepts) if intercepts else None,
)
def onnx_linear_classifier(
    ctx: Context,
    x: Tensor,
    coefficients: tuple[float, ...],
    intercepts: tuple[float, ...],
    classlabels_ints: tuple[int, ...],
    classlabels_strings: tuple[str, ...],
) -> tuple[Tensor, Tensor]:
    rows, features = rows_and_features(x)
    labels = len(classlabels_strings or classlabels_ints)
    if not (planes := len(intercepts) or labels):
        raise ModelError("it has neither intercepts nor labels")
    ctx.require(features <= len(coefficients) // planes, _ENOUGH)
    # One plane between two classes gives each of them a score.
    scores = 2 if (planes, labels) == (1, 2) else planes
    return classified(rows, scores, named=bool(classlabels_strings))
