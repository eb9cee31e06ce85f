"""Preparing numeric features: picking, joining, filling in and scaling them."""

from infer_rules import Context, DType, ModelError, Tensor, onnx
from infer_rules.indexing.positions import chosen, require_indices
from infer_rules.ml.rows import ML

MACS = 0


@onnx("ArrayFeatureExtractor", "(Tensor x, Tensor y)", domain=ML)
def onnx_array_feature_extractor(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    *rows, features = x.ranked_at_least(1)
    ctx.require(y.numel >= 1, "at least one feature is picked")
    require_indices(ctx, y, features, "the picked features exist", least=0)
    data = [chosen(x.data, index) for index in y.data] if x.data and y.data and not rows else None
    return Tensor((*(rows or [1]), y.numel), x.dtype, data)


@onnx("FeatureVectorizer", "(Tensor[] x, int[] inputdimensions)", domain=ML)
def onnx_feature_vectorizer(
    ctx: Context, x: tuple[Tensor, ...], inputdimensions: tuple[int, ...]
) -> Tensor:
    """Each input is cut or padded to its stated width."""
    if len(x) != len(inputdimensions):
        raise ModelError("attribute inputdimensions must have one size for each input")
    rows, *others = [part.shape[0] if len(part.ranked_at_least(1)) > 1 else 1 for part in x]
    for other in others:
        rows = ctx.require_equal(rows, other, "the inputs have the same number of rows")
    return Tensor((rows, sum(inputdimensions)), DType.FLOAT32)


@onnx("Binarizer", "(Tensor x, float threshold = 0)", domain=ML)
def onnx_binarizer(ctx: Context, x: Tensor) -> Tensor:
    return x.like()


@onnx(
    "Imputer",
    "(Tensor x, float[] imputed_value_floats = {}, int[] imputed_value_int64s = {},"
    " float replaced_value_float = 0, int replaced_value_int64 = 0)",
    domain=ML,
)
def onnx_imputer(ctx: Context, x: Tensor) -> Tensor:
    x.ranked_at_least(1)
    return x.like()


@onnx("Normalizer", "(Tensor x, str norm = MAX)", domain=ML)
def onnx_normalizer(ctx: Context, x: Tensor) -> Tensor:
    return Tensor(x.ranked(1, 2), DType.FLOAT32)


@onnx("Scaler", "(Tensor x, float[] scale = {}, float[] offset = {})", domain=ML)
def onnx_scaler(ctx: Context, x: Tensor, scale: tuple[float, ...]) -> Tensor:
    shape = x.ranked_at_least(1)
    features = shape[1] if x.rank > 1 else shape[0]
    if len(scale) > 1:
        ctx.require_equal(features, len(scale), "each feature has a scale")
    return x.like(DType.FLOAT32)
