"""Small programs in which long runs of the differential test found a fault.

Each is a function that adds steps to a scope and returns the output. It is tried like any random
program, with every part of the test.
"""

from random import Random

import pytest

from symshape.testing.programs.recipes import Recipe, Type
from symshape.testing.programs.scope import Scope
from tests.differential.trial import Trial, parts_for

PROGRAMS = []


def found(format, without=(), **shapes):
    """`without` names parts to skip. Other keywords are the inputs, and one without axes is n."""

    def register(steps):
        s = Scope(Random(0), format, 2, {})
        inputs = {
            s.argument(Type("float32" if shape else "int64", len(shape)), name): list(shape)
            for name, shape in shapes.items()
        }
        recipe = Recipe(format, inputs, s.body([steps(s, *inputs)]))
        marks = [pytest.mark.needs("paddle")] * (format == "paddle")
        PROGRAMS.append(pytest.param(recipe, without, id=steps.__name__, marks=marks))

    return register


@found("paddle", x="ab")
def gather_from_an_empty_tensor(s, x):
    return s.gather(x, s.arange(0, 2), 1)


@found("paddle", x="a")
def gather_from_an_empty_range(s, x):
    return s.gather(s.arange(2, s.op("__add__", s.size_of(x, 0), 2)), s.arange(0, 1))


@found("onnx", x=[4, 4])
def scan_whose_split_loses_its_rank_once_a_size_is_folded(s, x):
    columns = s.sliced(x, 1, s.constant(2), 4)
    body = s.inner()
    state, column = body.argument(Type("float32", 2)), body.argument(Type("float32", 1))
    lengths = [body.constant(0), body.size_of(column, 0)]
    _, whole = body.several("Split", [Type("float32", 1)] * 2, column, lengths)
    options = dict(body=body.body([state, whole]), num_scan_inputs=1, scan_input_axes=[1])
    return s.several("Scan", [Type("float32", 2)] * 2, x, columns, **options)[1]


# ONNX forbids a Concat whose sizes clash, and the file for IREE does not hide them.
@found("onnx", without=["iree"], x=[2, "c"])
def concat_of_empty_tensors_whose_other_sizes_clash(s, x):
    two = s.constant(2)
    empty = s.sliced(x, 0, two, two)
    return s.concat([s.unsqueezed(empty, 0), s.unsqueezed(empty, 1)], 2)


@pytest.mark.parametrize(("recipe", "without"), PROGRAMS)
def test_the_program_agrees_with_its_runtime(recipe, without):
    runs = 0
    for seed in 0, 10, 20:
        trial = Trial(recipe, seed)
        trial.run(parts_for(0, without=["c", *without]))
        runs += trial.counts["runs"] + trial.counts["runs outside the assumptions"]
    assert runs
