from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symshape import Builder, ModelError, ShapeConstraintIRAnalysis
from tests.analysis.programs import STEPS, built, outcome, places, recipes

VERBS = ["replace", "operand", "attribute", "erase", "add", "get", "get", "refined", "peek"]


@settings(max_examples=10 * settings().max_examples)
@given(recipes, st.lists(st.tuples(st.sampled_from(VERBS), places, places), max_size=25))
def test_after_any_edits_the_answers_are_those_of_a_fresh_analysis(recipe, actions):
    program, matrices = built(recipe)
    analysis = ShapeConstraintIRAnalysis(program)
    outcome(analysis.refined, matrices[-1])

    def agrees(how, value):
        fresh = getattr(ShapeConstraintIRAnalysis(program), how)
        return outcome(getattr(analysis, how), value) == outcome(fresh, value)

    for verb, i, j in actions:
        matrices = [value for value in matrices if program.holds(value)]
        x, y = matrices[-1 - i % len(matrices)], matrices[j % len(matrices)]
        op = x.defining_op
        with suppress(ModelError):  # a precondition that fails must leave all as it was
            if verb == "replace":
                program.replace_all_uses(x, y)
            elif verb == "operand" and op:
                program.set_operand(op, 0, y)
            elif verb == "attribute" and op:
                program.set_attribute(op, "axis", j % 2)
            elif verb == "erase" and op:
                program.erase(op)
            elif verb == "add":
                matrices.append(STEPS[sorted(STEPS)[i % len(STEPS)]](Builder(program), x, y))
        if verb in ("get", "refined"):
            assert agrees("refined" if verb == "refined" else "get_shape_or_data", x)
        if verb == "peek" and (peeked := analysis.peek_shape_or_data(x)):
            assert peeked == ShapeConstraintIRAnalysis(program).get_shape_or_data(x)
    defined = {*program.block.arguments, *program.block.constants}
    for op in program.ops:
        assert defined.issuperset(filter(None, op.operands))
        defined.update(op.results)
    assert all(agrees(how, v) for v in program.values() for how in ("get_shape_or_data", "refined"))


@pytest.fixture
def chain():
    build = Builder()
    values = [build.input("x", ["n", 4]), build.input("y", ["m", 4])]
    for _ in range(50):
        values.append(build.op("onnx.Relu", values[-1]))
    build.output(values[-1], "out")
    analysis = ShapeConstraintIRAnalysis(build.program)
    analysis.get_shape_or_data(values[-1])
    return build.program, analysis, values


def test_recomputing_stops_where_a_result_is_unchanged(chain):
    program, analysis, values = chain
    program.replace_all_uses(values[10], Builder(program).op("onnx.Tanh", values[10]))
    before = analysis.inference.runs
    assert str(analysis.get_shape_or_data(values[-1])) == "float32[m, 4]"
    assert analysis.inference.runs - before == 2


def test_a_change_reaches_the_end(chain):
    program, analysis, values = chain
    program.set_operand(values[5].defining_op, 0, values[0])
    assert not analysis.has_shape_or_data(values[-1]) and analysis.has_shape_or_data(values[4])
    assert str(analysis.get_shape_or_data(values[-1])) == "float32[n, 4]"


def test_an_erased_op_takes_its_facts_along(chain):
    program, analysis, values = chain
    joined = Builder(program).op("onnx.Concat", values[0], values[1], axis=1)
    assert analysis.is_equal("n", "m")
    program.erase(joined.defining_op)
    assert not analysis.is_equal("n", "m")


def test_an_output_keeps_its_name_when_its_value_is_replaced(chain):
    program, _, values = chain
    program.replace_all_uses(values[-1], values[3])
    assert program.outputs["out"] is program.value("out") is values[3]


def test_setting_a_mutable_attribute_replaces_its_operand(chain):
    program, analysis, values = chain
    build = Builder(program)
    reshaped = build.op("onnx.Reshape", values[0], build.constant([-1]))
    program.set_attribute(reshaped.defining_op, "shape", [-1, 2])
    assert str(analysis.get_shape_or_data(reshaped)) == "float32[2*n, 2]"


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda p, v: p.erase(v[5].defining_op), "still used"),
        (lambda p, v: p.erase(v[-1].defining_op), "still used"),
        (lambda p, v: p.set_operand(v[5].defining_op, 0, v[9]), "cycle"),
        (lambda p, v: p.replace_all_uses(v[5], v[9]), "cycle"),
        (lambda p, v: p.set_operand(v[5].defining_op, 1, v[0]), "no operand 1"),
        (lambda p, v: p.set_attribute(v[5].defining_op, "alpha", 1.0), "no attribute"),
        (lambda p, v: p.replace_all_uses(v[5], Builder().input("z", [1])), "not in this program"),
        (lambda p, v: Builder(p).op("onnx.Reloo", v[0]), "nearest is 'onnx.Relu'"),
        (lambda p, v: Builder(p).op("onnx.Concat", v[0]), "axis is missing"),
        (lambda p, v: Builder(p).input("x", [1]), "already has"),
    ],
)
def test_each_edit_checks_its_preconditions(chain, edit, cause):
    program, _, values = chain
    before = [op.operands for op in program.ops]
    with pytest.raises(ModelError, match=cause):
        edit(program, values)
    assert [op.operands for op in program.ops] == before
