"""Small programs that are written once, and built in both formats."""

from random import Random

import pytest

from symshape.runtimes.results import Refusal
from symshape.testing.programs.drawing import built
from symshape.testing.programs.recipes import Recipe, Type
from symshape.testing.programs.scope import Scope

FORMATS = ["onnx", pytest.param("paddle", marks=pytest.mark.needs("paddle"))]


def model_of(format, steps, **shapes):
    """`steps` gets a scope and the float inputs that the keywords name, and gives the outputs."""
    s = Scope(Random(0), format, 2, {})
    inputs = {
        s.argument(Type("float32", len(shape)), name): list(shape) for name, shape in shapes.items()
    }
    model = built(Recipe(format, inputs, s.body(steps(s, *inputs))))
    assert not isinstance(model, Refusal), model
    return model


def with_number(s, names, x, number, **options):
    return s.op(names, x, s.constant(number, x.dtype), **options)
