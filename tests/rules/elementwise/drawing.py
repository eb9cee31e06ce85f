"""Operands whose contents the rules follow, and a short way to apply a rule."""

from hypothesis import strategies as st

from constraints import symbol
from infer_rules import DType, Tensor
from infer_rules.core.call import Call
from symshape.testing import broadcastable_shapes, shapes, tensors

NUMBERS = ("int64", "int32", "float32", "float64")
QUARTERS = st.integers(-18, 18).map(lambda count: count / 4)
RARELY = st.sampled_from([False] * 5 + [True])

n, m = symbol("n"), symbol("m")


def numbers(shape=None, dtype="int64", rank=(0, 3)):
    """Floats are quarters, which the kit can hide behind symbols."""
    shape = shapes(rank, (0, 3)) if shape is None else shape
    return tensors(shape, dtype, elements=QUARTERS if "float" in dtype else None)


def operands(draw, count, dtype):
    """Small tensors that nearly always broadcast."""
    group = list(draw(broadcastable_shapes(count, (0, draw(st.integers(1, 3))), (0, 3))))
    if draw(RARELY):
        group[-1] = draw(shapes((0, 2), (0, 3)))
    return [draw(numbers(shape, dtype)) for shape in group]


def scalar(item, dtype=DType.INT64):
    return Tensor((), dtype, [item])


def vector(*items, dtype=DType.INT64):
    return Tensor([len(items)], dtype, items)


def run(name, *tensors, **attributes):
    return Call(name, attributes).apply(tensors).results[0]
