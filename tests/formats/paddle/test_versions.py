"""What a reader sees after an in-place op, held against Paddle's executor."""

import json

import pytest

import symshape
from symshape.checking.agreement import Formulas
from symshape.checking.runs import Runner
from symshape.formats.paddle.runtime import PADDLE
from symshape.runtimes.child import OP_BYTES, OP_SECONDS
from tests.rules.harness import checked_in_programs, needs_paddle

pytestmark = needs_paddle

UNKNOWN = None
DOUBLED = "int64[2] = [2*x_0 + 2, 10]"
# What the tensor [x_0 + 1, 5] holds after each write.
EXPECTED = {
    "scale": DOUBLED,
    "fill": UNKNOWN,
    "cumsum": "int64[2] = [x_0 + 1, x_0 + 6]",
    "broadcast": UNKNOWN,
    "compare": UNKNOWN,
    "cast": UNKNOWN,
    "full": UNKNOWN,
    "assign_out": "int64[3] = [7, 7, 7]",
    "assign_value": "int64[3] = [1, 2, 3]",
    "transpose": "int64[2] = [x_0 + 1, 5]",  # it writes a copy
    "through_a_view": DOUBLED,
    "through_shared_data": UNKNOWN,
    "through_a_copy": "int64[2] = [x_0 + 1, 5]",
    "view_of_a_written_tensor": DOUBLED,
    "in_an_arm": "int64[2] = [2*x_0 + 2 if n_0 >= 2 else x_0 + 1, 10 if n_0 >= 2 else 5]",
    "in_a_loop": "int64[2] = [x_0 + max(0, n_0) + 1, max(5, n_0 + 5)]",
    "assigned_after_a_write": "int64[3] = [7, 7, 7]",
}


def checked_sizes(path):
    """The answer for the written tensor, once every value has agreed with Paddle."""
    program = symshape.load(path)
    analysis = symshape.ShapeConstraintIRAnalysis(program)
    formulas, runner = Formulas(analysis), Runner(program, OP_SECONDS, OP_BYTES)
    for sizes in {"x_0": 2, "n_0": 0}, {"x_0": 3, "n_0": 2}:
        assert formulas.compare(sizes, runner.run(formulas.inputs, sizes)).compared
    return analysis.refined(program.outputs["out0"])


@checked_in_programs("paddle.transpose_")
@pytest.mark.parametrize("name", EXPECTED)
def test_a_write_agrees_with_paddle_before_and_after_simplify(name, tmp_path):
    path, simplified = tmp_path / "model.json", tmp_path / "simplified.json"
    assert PADDLE.call("tests.formats.paddle.writing_programs:export", name, str(path)) is None
    simplified.write_text(json.dumps(symshape.simplify(path)))
    for found in checked_sizes(path), checked_sizes(simplified):
        assert str(found).startswith(EXPECTED[name] or "int64[2]")
