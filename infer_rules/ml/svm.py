"""Support vector machines."""

from math import comb

from infer_rules import Context, DType, ModelError, Tensor, onnx
from infer_rules.ml.rows import ML, classified, rows_and_features

_MACHINE = (
    "Tensor x, float[] coefficients = {}, float[] support_vectors = {}, float[] rho = {},"
    " str kernel_type = LINEAR, float[] kernel_params = {}, str post_transform = NONE"
)
_TRAINED = "the input has the features that the model was trained on"


@onnx("SVMRegressor", f"({_MACHINE}, int n_supports = 0, bool one_class = false)", domain=ML)
def onnx_svm_regressor(
    ctx: Context,
    x: Tensor,
    coefficients: tuple[float, ...],
    support_vectors: tuple[float, ...],
    n_supports: int,
) -> Tensor:
    rows, features = rows_and_features(x)
    trained = len(support_vectors) // n_supports if n_supports > 0 else len(coefficients)
    ctx.require_equal(features, trained, _TRAINED)
    return Tensor((rows, 1), DType.FLOAT32)


@onnx(
    "SVMClassifier",
    f"({_MACHINE}, int[] vectors_per_class = {{}}, float[] prob_a = {{}}, float[] prob_b = {{}},"
    " int[] classlabels_ints = {}, str[] classlabels_strings = {}) -> Tensor(y), Tensor(z)",
    domain=ML,
)
def onnx_svm_classifier(
    ctx: Context,
    x: Tensor,
    coefficients: tuple[float, ...],
    support_vectors: tuple[float, ...],
    vectors_per_class: tuple[int, ...],
    prob_a: tuple[float, ...],
    classlabels_ints: tuple[int, ...],
    classlabels_strings: tuple[str, ...],
) -> tuple[Tensor, Tensor]:
    rows, features = rows_and_features(x)
    if not (classes := len(classlabels_strings or classlabels_ints)):
        raise ModelError("it has no class labels")
    vectors = sum(vectors_per_class)
    trained = len(support_vectors) // vectors if vectors > 0 else len(coefficients) // classes
    ctx.require_equal(features, trained, _TRAINED)
    # Without probabilities, support vectors score each pair of classes.
    scores = max(comb(classes, 2), 2) if vectors > 0 and not prob_a else classes
    return classified(rows, scores, named=bool(classlabels_strings))
