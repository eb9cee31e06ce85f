from symshape.testing import dtypes, tensors
from tests.rules.fused.cases import one_of, sizes
from tests.rules.harness import checks, checks_with_defaults, ones

test_binarizer = checks_with_defaults("ai.onnx.ml.Binarizer")


@checks("ai.onnx.ml.ArrayFeatureExtractor")
def test_array_feature_extractor(draw, op):
    x = draw(tensors(rank=(1, 3), dtype=dtypes("float32", "int64")))
    y = draw(tensors(rank=(0, 2), dtype="int64", elements=(0, 1)))
    return dict(x=x, y=y if y.ndim < 2 else 0 * y)  # the rule is not shown a matrix's contents


@checks("ai.onnx.ml.FeatureVectorizer")
def test_feature_vectorizer(draw, op):
    (rows,) = sizes(draw, 1, least=1)  # onnxruntime aborts on several inputs with no rows
    first, second = sizes(draw, 2)
    parts = [ones(rows, first), ones(*one_of(draw, (rows,), (rows,), (), (2,)), second)]
    return dict(x=parts, inputdimensions=sizes(draw, 2, least=1))


@checks("ai.onnx.ml.Imputer")
def test_imputer(draw, op):
    return dict(x=draw(tensors()), imputed_value_floats=one_of(draw, [1.0], [1.0, 2.0]))


@checks("ai.onnx.ml.Normalizer")
def test_normalizer(draw, op):
    return dict(x=draw(tensors(rank=(0, 3), dtype=dtypes("float32", "float64", "int64"))))


@checks("ai.onnx.ml.Scaler")
def test_scaler(draw, op):
    x = draw(tensors(rank=(1, 3), sizes=(0, 2), dtype=dtypes("float32", "float64", "int64")))
    numbers = [1.0] * one_of(draw, 1, 2)
    return dict(x=x, scale=numbers, offset=numbers)
