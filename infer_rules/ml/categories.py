"""Turning categories into numbers, numbers into categories, and maps into tensors and back."""

from constraints import UndecidedError
from infer_rules import (
    Context,
    DType,
    ModelError,
    ShapeOrData,
    Tensor,
    TensorArray,
    Unknown,
    onnx,
)
from infer_rules.ml.rows import ML, rows_and_features

MACS = 0

_DEFAULTS = "int default_int64 = -1, str default_string = _Unused"


@onnx(
    "CategoryMapper",
    f"(Tensor x, int[] cats_int64s = {{}}, str[] cats_strings = {{}}, {_DEFAULTS})",
    domain=ML,
)
@onnx("LabelEncoder", f"(Tensor x, str[] classes_strings = {{}}, {_DEFAULTS})", domain=ML)
def onnx_category_mapper(ctx: Context, x: Tensor) -> Tensor:
    return x.like(DType.INT64 if x.dtype is DType.STRING else DType.STRING)


@onnx(
    "LabelEncoder",
    "(Tensor x, int[] keys_int64s = none, float[] keys_floats = none, str[] keys_strings = none,"
    " Constant keys_tensor = none, int[] values_int64s = none, float[] values_floats = none,"
    f" str[] values_strings = none, Constant values_tensor = none, {_DEFAULTS},"
    " float default_float = 0, Constant default_tensor = none)",
    domain=ML,
    since=2,
)
def onnx_label_encoder(
    ctx: Context,
    x: Tensor,
    values_int64s: tuple[int, ...] | None,
    values_floats: tuple[float, ...] | None,
    values_strings: tuple[str, ...] | None,
    values_tensor: Tensor | None,
) -> Tensor:
    lists = {DType.INT64: values_int64s, DType.FLOAT32: values_floats, DType.STRING: values_strings}
    dtypes = [dtype for dtype, values in lists.items() if values is not None]
    if values_tensor is None and not dtypes:
        raise ModelError("it has no values to map to")
    return x.like(values_tensor.dtype if values_tensor else dtypes[0])


@onnx(
    "OneHotEncoder",
    "(Tensor x, int[] cats_int64s = {}, str[] cats_strings = {}, bool zeros = true)",
    domain=ML,
)
def onnx_one_hot_encoder(
    ctx: Context, x: Tensor, cats_int64s: tuple[int, ...], cats_strings: tuple[str, ...]
) -> Tensor:
    return Tensor((*x.shape, len(cats_int64s or cats_strings)), DType.FLOAT32)


@onnx(
    "ZipMap",
    "(Tensor x, int[] classlabels_int64s = {}, str[] classlabels_strings = {}) -> TensorArray",
    domain=ML,
)
def onnx_zip_map(
    ctx: Context,
    x: Tensor,
    classlabels_int64s: tuple[int, ...],
    classlabels_strings: tuple[str, ...],
) -> TensorArray:
    rows, scores = rows_and_features(x)
    classes = len(classlabels_strings or classlabels_int64s)
    ctx.require_equal(scores, classes, "each class has one score")
    return TensorArray(None, length=rows, element=Unknown("a map has no shape"))


@onnx(
    "DictVectorizer",
    "(Value x, int[] int64_vocabulary = {}, str[] string_vocabulary = {})",
    domain=ML,
    takes_unknown=True,
)
def onnx_dict_vectorizer(
    ctx: Context,
    x: ShapeOrData,
    int64_vocabulary: tuple[int, ...],
    string_vocabulary: tuple[str, ...],
) -> Tensor:
    """A map is an `Unknown` with the element type of its values."""
    if not isinstance(x, Unknown) or x.dtype is None:
        raise UndecidedError("the type of the map's values is not known")
    return Tensor((1, len(string_vocabulary or int64_vocabulary)), x.dtype)


_CAST_TO = {"TO_FLOAT": DType.FLOAT32, "TO_INT64": DType.INT64, "TO_STRING": DType.STRING}


@onnx(
    "CastMap",
    "(Value x, str cast_to = TO_FLOAT, str map_form = DENSE, int max_map = 1)",
    domain=ML,
    takes_unknown=True,
)
def onnx_cast_map(ctx: Context, cast_to: str, map_form: str, max_map: int) -> Tensor:
    if cast_to not in _CAST_TO:
        raise ModelError(f"attribute cast_to must be one of {', '.join(_CAST_TO)}")
    count = max_map if map_form == "SPARSE" else ctx.fresh("entries", "the size of the map")
    return Tensor((1, count), _CAST_TO[cast_to])
