from symshape.testing import axes, broadcastable_shapes, shapes
from tests.rules.fused.cases import codes, inferred, sizes, tensor
from tests.rules.harness import checks, documented, ones


def settings(names):
    return {f"{n}_scale": ones() for n in names} | {f"{n}_zero_point": codes() for n in names}


@checks("com.microsoft.QLinearSigmoid", "com.microsoft.QLinearLeakyRelu")
def test_activations(draw, op):
    return dict(x=codes(*draw(shapes())), **settings("xy"))


@checks("com.microsoft.QLinearSoftmax")
def test_softmax(draw, op):
    x = codes(*draw(shapes(rank=(1, 3))))
    return dict(x=x, axis=draw(axes(x.ndim)), opset=13, **settings("xy"))


@checks("com.microsoft.QLinearAdd", "com.microsoft.QLinearMul")
def test_arithmetic(draw, op):
    a, b = draw(broadcastable_shapes())
    return dict(a=codes(*a), b=codes(*b), **settings("abc"))


@checks("com.microsoft.QLinearWhere")
def test_where(draw, op):
    condition, x, y = draw(broadcastable_shapes(3))
    operands = dict(condition=ones(*condition, dtype="bool"), x=codes(*x), y=codes(*y))
    return dict(**operands, **settings("xyz"))


@checks("com.microsoft.QLinearConcat")
def test_concat(draw, op):
    rows, *widths = sizes(draw, 3)
    inputs = [x for width in widths for x in (codes(rows, width), ones(), codes())]
    return dict(inputs=inputs, axis=draw(axes(2)), **settings("y"))


@documented("com.microsoft.QLinearReduceMean")
def test_reduce_mean():
    arguments = dict(x=tensor("n, c, h, w", "int8"), x_scale="", y_scale="", axes=[2, -1])
    found = inferred("com.microsoft.QLinearReduceMean", keepdims=True, **arguments)
    assert found == [tensor("n, c, 1, 1", "int8")]
