from symshape.testing import broadcastable_shapes, tensors
from tests.rules.fused.cases import one_of
from tests.rules.harness import checks


@checks("onnx.StringConcat")
def test_string_concat(draw, op):
    x, y = [draw(tensors(shape, "object")) for shape in draw(broadcastable_shapes())]
    return dict(x=x, y=y)


@checks("onnx.RegexFullMatch")
def test_regex_full_match(draw, op):
    return dict(x=draw(tensors(dtype="object")), pattern="a+")


@checks("com.microsoft.MurmurHash3")
def test_murmur_hash(draw, op):
    return dict(x=draw(tensors(dtype="int32")), positive=one_of(draw, True, False))
