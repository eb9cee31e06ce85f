import pytest

import symshape
from symshape.checking.agreement import Formulas
from symshape.checking.runs import Runner
from symshape.formats.paddle.runtime import PADDLE
from symshape.formats.paddle.versions import original
from symshape.runtimes.child import OP_BYTES, OP_SECONDS
from symshape.runtimes.results import Refusal
from tests.rules.harness import checked_in_programs, needs_paddle

pytestmark = needs_paddle

# For each program, the first size of each output.
EXPECTED = {
    "sliding_window": ["min(5, n_0*y_0 + x_0) if n_0 >= 1 else x_0"],
    "counter_written_in_place": ["max(0, n_0)", "max(0, n_0)"],
    "written_in_one_arm": ["y_0 if n_0 >= 3 else x_0", "7 if n_0 >= 3 else 2"],
    "items_that_grow": ["max(x_0, x_0 + max(0, n_0) - 1)"],
    "nested_appends": ["(n_0*n_0 - n_0)//2 + 1 if n_0 >= 1 else 1"],
    "chunks_joined": ["x_0 + y_0"],
    "popped_and_sliced": ["x_0", "y_0", "x_0", "y_0", "1"],
    "asserted": ["x_0"],
    "layer_in_python": ["x_0 + y_0"],
}


def exported(name, folder):
    path = folder / "model.json"
    fault = PADDLE.call("tests.rules.control.paddle_programs:export", name, str(path))
    assert fault is None
    return symshape.load(path)


@checked_in_programs(
    *[f"paddle.{name}" for name in ("if", "while", "assert", "pylayer")],
    *[f"paddle.{name}" for name in ("create_array", "create_array_like", "array_write")],
    "paddle.slice_array",
)
@pytest.mark.parametrize("name", EXPECTED)
def test_a_program_agrees_with_paddle(name, tmp_path):
    program = exported(name, tmp_path)
    analysis = symshape.ShapeConstraintIRAnalysis(program)
    formulas, runner = Formulas(analysis), Runner(program, OP_SECONDS, OP_BYTES)
    compared = 0
    for rows, trips in (2, 0), (7, 1), (1, 2), (3, 3), (1, 6), (4, -1):
        sizes = dict(x_0=rows, y_0=2, n_0=trips)
        if not isinstance(seen := runner.run(formulas.inputs, sizes), Refusal):
            compared += formulas.compare(sizes, seen).compared > 0
    assert compared >= 4
    firsts = [str(analysis.refined(value).shape[0]) for value in program.outputs.values()]
    assert firsts == EXPECTED[name]


def test_a_lazy_query_meets_the_writes_in_a_loop(tmp_path):
    program = exported("counter_written_in_place", tmp_path)
    analysis = symshape.ShapeConstraintIRAnalysis(program)
    assert str(analysis.get_shape_or_data(program.value("out1"))) == "float32[max(0, n_0)]"
    assert not analysis.has_shape_or_data(program.value("out0"))


def test_added_values_link_to_the_file_and_stay_out_of_the_report(tmp_path):
    program = exported("counter_written_in_place", tmp_path)
    (loop,) = [op for op in program.ops if op.regions]
    added = [value for value in loop.results if not value.name]
    makers = {original(value).defining_op.name for value in added}
    assert makers == {"paddle.create_array", "paddle.full"}
    assert all(name.startswith("%") for name in symshape.infer(program).to_dict()["values"])
    for op in program.walk():
        for value in filter(None, op.operands):
            assert value.users.count(op) == op.operands.count(value)
