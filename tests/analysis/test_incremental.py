"""Refined answers and comparisons that follow edits."""

from contextlib import suppress
from random import Random

import pytest

import symshape
from symshape import Builder, ModelError, ShapeConstraintIRAnalysis, ShapeError, Tensor
from symshape.analysis import fact_index
from tests.analysis.programs import STEPS, outcome


def squeezed(b, x, y):
    """Its rank is unknown until a fact says that no size of x is 1."""
    return b.op("onnx.Transpose", b.op("onnx.Squeeze", x))


def found_in_filled(b, x, y):
    """It repeats another such step once the facts make their operands' shapes equal."""
    return STEPS["find"](b, b.op("onnx.ConstantOfShape", b.op("onnx.Shape", x)), y)


MORE_STEPS = {
    "squeeze": squeezed,
    "filled": found_in_filled,
    "third": lambda b, x, y: b.op("onnx.Gather", x, b.constant([2]), axis=1),
    "fifth": lambda b, x, y: b.op("onnx.Gather", x, b.constant([4]), axis=0),
    "unique": lambda b, x, y: b.op("onnx.Unique", x, axis=1, results=1),
    "same": lambda b, x, y: b.op("onnx.Identity", x),
}
ALL_STEPS = [*STEPS.values(), *MORE_STEPS.values(), STEPS["find"]]
DECLARATIONS = ["x_0 >= 2", "x_1 >= 2", "y_1 == 4", "x_0 == y_0", "x_1 == y_1", "z_0 <= 6"]


def edit(random, analysis, matrices):
    program = analysis.program
    x, y = random.choice(matrices), random.choice(matrices)
    op, verb = x.defining_op, random.randrange(10)
    with suppress(ModelError):
        if verb == 0:
            program.replace_all_uses(x, y)
        elif verb == 1 and op and op.name != "onnx.Cast":
            program.set_operand(op, 0, y)
        elif verb in (2, 3) and op:
            program.erase(op)
            if (source := op.operands[0]) not in matrices:
                program.erase(source.defining_op)
        elif verb == 4:
            analysis.assume(random.choice(DECLARATIONS))
        elif verb == 5 and op and random.random() < 0.3:
            analysis.set_shape_or_data(x, Tensor([analysis.new_symbol(), 3], "float32"))
        elif verb > 5:
            matrices.append(random.choice(ALL_STEPS)(Builder(program), x, y))
    matrices[:] = filter(program.holds, matrices)


def answers(analysis, matrices, x, y):
    refined = list(map(analysis.refined, matrices))
    size = (analysis.refined(x).shape or [0])[-1]
    return refined, analysis.is_shape_equal(x, y), analysis.decide(size >= 3)


@pytest.mark.parametrize("seed", range(24))
def test_after_random_edits_the_answers_are_those_of_a_fresh_analysis(seed, monkeypatch):
    if seed % 3 == 0:  # These programs are too small to reach the real limits.
        monkeypatch.setattr(fact_index, "_MAX_FACTS", 4)
        monkeypatch.setattr(fact_index, "_MAX_STEPS", 2)
    random, build = Random(seed), Builder()
    matrices = [build.input(name, [None, None]) for name in "xyz"]
    analysis = ShapeConstraintIRAnalysis(build.program)
    for _ in range(20):
        for _ in range(random.randint(1, 2)):
            edit(random, analysis, matrices)
        asked = matrices, random.choice(matrices), random.choice(matrices)
        found = outcome(lambda each, asked=asked: answers(each, *asked), analysis)
        assert found == outcome(lambda each, asked=asked: answers(each, *asked), analysis.copy())
        if found == "contradiction":
            break
        if seed % 3:  # With the real limits they are also the answers of the report.
            reported = map(analysis.refinement().answer, matrices)
            assert [x.shape for x in found[0]] == [x.shape for x in reported]


@pytest.fixture
def experts(monkeypatch):
    """200 fresh symbols, each with facts. Going over the whole program fails the test."""
    build = Builder()
    x, y = build.input("x", ["n"]), build.input("y", ["m"])
    picked = [
        build.op("onnx.NonZero", build.op("onnx.Greater", x, build.constant(float(i), "float32")))
        for i in range(200)
    ]
    for i, rows in enumerate(picked):
        build.op("onnx.Gather", rows, build.constant(i), axis=1)
    analysis = ShapeConstraintIRAnalysis(build.program)
    analysis.refined(x)
    solved = []

    def counting(facts, rank):
        solved.append(len(facts))
        return symshape.ConstraintStore(facts, rank=rank)

    monkeypatch.setattr(fact_index, "ConstraintStore", counting)
    monkeypatch.setattr("symshape.analysis.analysis.Refinement", None)
    yield analysis, build, x, y, picked
    assert 0 < max(solved) <= 8


def test_a_fact_comes_and_goes_with_its_op(experts):
    analysis, build, x, y, _ = experts
    assert analysis.bounds("n")[0] == 200 and analysis.bounds("m")[0] == 0
    product = build.op("onnx.MatMul", x, y)
    assert analysis.is_shape_equal(x, y) and analysis.bounds("m")[0] == 200
    build.program.erase(product.defining_op)
    assert not analysis.is_shape_equal(x, y)


def test_the_next_strongest_fact_takes_the_place_of_an_erased_one(experts):
    analysis, build, *_ = experts
    build.program.erase(build.program.ops[-1])
    assert analysis.bounds("n")[0] == 199


def test_an_op_repeats_another_only_while_it_reads_the_same(experts):
    analysis, build, _, _, picked = experts
    mask = picked[7].defining_op.operands[0]
    again = build.op("onnx.NonZero", build.op("onnx.Identity", mask))
    assert analysis.is_shape_equal(again, picked[7])
    build.program.set_operand(picked[7].defining_op, 0, build.op("onnx.Not", mask))
    assert not analysis.is_shape_equal(again, picked[7])


def test_a_rank_is_known_only_while_a_fact_settles_it(experts):
    analysis, build, _, y, _ = experts
    after = build.op("onnx.Relu", build.op("onnx.Squeeze", y))
    assert analysis.refined(after).shape is None
    third = build.op("onnx.Gather", y, build.constant(2))
    assert str(analysis.refined(after)) == "float32[m]"
    build.program.erase(third.defining_op)
    assert analysis.refined(after).shape is None


def test_an_equality_of_repeated_ops_does_not_outlive_its_reason():
    """While n == m the counts are equal, and equal counts would in turn give n == m."""
    build = Builder()
    x, y = build.input("x", ["n"]), build.input("y", ["m"])
    for value in x, y:
        build.op("onnx.MatMul", found_in_filled(build, value, None), value)
    product = build.op("onnx.MatMul", x, y)
    analysis = ShapeConstraintIRAnalysis(build.program)
    assert analysis.is_equal("n", "m")
    build.program.erase(product.defining_op)
    assert not analysis.is_equal("n", "m")


def test_a_contradiction_lasts_until_its_op_is_erased():
    build = Builder()
    x, other = build.input("x", ["n"]), build.input("other", ["k"])
    build.op("onnx.MatMul", x, build.weight([3]))
    analysis = ShapeConstraintIRAnalysis(build.program)
    assert analysis.refined(x).shape == (3,)
    clash = build.op("onnx.Gather", build.op("onnx.NonZero", x), build.constant(5), axis=1)
    with pytest.raises(ShapeError, match="Gather"):
        analysis.refined(other)
    build.program.erase(clash.defining_op)
    assert analysis.refined(x).shape == (3,)


def test_a_long_chain_of_bounds_is_followed_to_its_end():
    build = Builder()
    last = build.input("x", ["n"])
    for _ in range(80):
        last = build.op("onnx.Compress", last, build.op("onnx.IsNaN", last), axis=0)
    analysis = ShapeConstraintIRAnalysis(build.program)
    (size,) = analysis.refined(last).shape
    assert analysis.decide(size <= analysis.symbol("n")) and analysis.bounds("n")[0] == 0
    build.op("onnx.Gather", last, build.constant(2))
    assert analysis.bounds("n")[0] == 3


def test_of_two_equal_symbols_the_one_whose_op_runs_first_is_kept():
    build = Builder()
    x = build.input("x", ["n"])
    first, second = (build.op("onnx.NonZero", x) for _ in range(2))
    reader = build.op("onnx.Identity", first)
    third = build.op("onnx.NonZero", x)
    analysis = ShapeConstraintIRAnalysis(build.program)
    assert analysis.refined(third) == analysis.get_shape_or_data(first)
    build.program.set_operand(reader.defining_op, 0, third)
    build.program.erase(first.defining_op)
    assert analysis.refined(reader) == analysis.get_shape_or_data(second)
    sizes = build.op("onnx.Cast", build.op("onnx.Shape", third), to="float32")
    build.program.set_operand(second.defining_op, 0, sizes)  # This moves the third op up.
    build.program.set_operand(second.defining_op, 0, x)
    assert analysis.refined(second) == analysis.get_shape_or_data(third)


def test_many_facts_on_the_inputs_are_solved_without_those_of_fresh_symbols(experts, monkeypatch):
    analysis, build, x, y, _ = experts
    monkeypatch.setattr(fact_index, "_MAX_FACTS", 1)
    build.op("onnx.MatMul", x, y)
    assert analysis.is_equal("n", "m")
