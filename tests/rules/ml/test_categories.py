from infer_rules import DType, Tensor, Unknown
from infer_rules.core.call import Call
from symshape.testing import dtypes, tensors
from tests.rules.fused.cases import one_of, sizes
from tests.rules.harness import checks, ones

CATEGORIES = tensors(rank=(0, 3), dtype=dtypes("int64", "object"))


@checks("ai.onnx.ml.CategoryMapper")
def test_category_mapper(draw, op):
    defaults = dict(default_int64=-1, default_string="?")
    return dict(x=draw(CATEGORIES), cats_int64s=[1], cats_strings=["a"], **defaults)


@checks("ai.onnx.ml.LabelEncoder")
def test_label_encoder(draw, op):
    x = draw(CATEGORIES)
    if op.version == 1:
        return dict(x=x, classes_strings=["a"], default_int64=-1, default_string="?")
    keys = dict(keys_int64s=[1]) if x.dtype == "int64" else dict(keys_strings=["a"])
    values = [dict(values_int64s=[1]), dict(values_floats=[1.0]), dict(values_strings=["a"])]
    if op.version >= 4:
        values.append(dict(values_tensor=ones(1, dtype="float64")))
    return dict(x=x, **keys, **one_of(draw, *values))


@checks("ai.onnx.ml.OneHotEncoder")
def test_one_hot_encoder(draw, op):
    x = draw(CATEGORIES)
    return dict(x=x, cats_int64s=[1, 2]) if x.dtype == "int64" else dict(x=x, cats_strings=[*"abc"])


@checks("ai.onnx.ml.ZipMap")
def test_zip_map(draw, op):
    x = ones(*sizes(draw, one_of(draw, 1, 0)), one_of(draw, 2, 2, 3))
    return dict(x=x, classlabels_int64s=[1, 2])


def test_maps_become_one_row():
    def applied(name, **attributes):
        return Call(f"ai.onnx.ml.{name}", attributes).apply([Unknown("a map", DType.FLOAT64)])

    vector = applied("DictVectorizer", string_vocabulary=[*"abc"])
    assert vector.results == (Tensor((1, 3), DType.FLOAT64),)
    sparse = applied("CastMap", cast_to="TO_INT64", map_form="SPARSE", max_map=5)
    assert sparse.results == (Tensor((1, 5), DType.INT64),)
    dense = applied("CastMap")
    assert dense.results == (Tensor((1, dense.fresh[0].symbol), DType.FLOAT32),)
