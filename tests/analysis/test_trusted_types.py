"""With `trust_declared`, an op without a rule gives the types that the file declares."""

import json

import pytest

import symshape
from symshape.cli import COMMANDS
from tests.formats.models import onnx_model, paddle_document


def blob(declared, nodes="y = Identity(t)", inputs="float[n, m] x"):
    return onnx_model(f"({inputs}) => (float[] y) <{declared}> {{ t = mine.Blob(x) {nodes} }}")


def report(model, **choices):
    return symshape.infer(model, trust_declared=True, **choices).to_dict()


def shape(model, **choices):
    return report(model, **choices)["outputs"]["y"]["shape"]


def test_a_declared_type_is_used_on_request_and_listed():
    model = blob("float[n, 8] t", "y = Concat <axis = 1> (x, t)")
    found = report(model)
    assert found["outputs"]["y"]["shape"] == ["n", "m + 8"] and not found["unknown"]
    (assumption,) = found["assumptions"]
    assert "Blob" in assumption["op"] and "t is float32[n, 8]" in assumption["reason"]
    assert symshape.infer(model).to_dict()["outputs"]["y"]["shape"] is None


def test_the_choice_does_not_stay_with_the_program():
    program = symshape.load(blob("float[n] t"))
    assert shape(program) == ["n"]
    assert symshape.infer(program).to_dict()["outputs"]["y"]["shape"] is None


def test_a_rule_comes_before_a_declaration():
    found = report(onnx_model("(float[n] x) => (float[7] y) { y = Relu(x) }"))
    assert found["outputs"]["y"]["shape"] == ["n"] and not found["assumptions"]


def test_labels_that_no_input_has_are_sizes_of_their_own():
    first, again, a, b = shape(blob("float[k, k, ?, ?] t"))
    assert first == again and len({first, a, b, "n", "m"}) == 5


def test_a_label_may_be_a_formula():
    assert shape(blob('float["2*n + m"] t'), shapes={"x": "3,w"}) == ["w + 6"]


def test_an_untied_label_names_no_input_axis():
    model = blob("float[n] t", inputs="float[n, n] x")
    found = report(model, untie="n")
    assert found["outputs"]["y"]["shape"][0] not in found["inputs"]["x"]["shape"]


def test_ops_that_are_alike_keep_their_own_declarations():
    model = blob("float[3] u", "u = mine.Blob(x) y = Identity(u)")
    values = report(model)["values"]
    assert (values["t"]["shape"], values["u"]["shape"]) == (None, [3])


def test_sizes_reach_an_op_that_does_not_read_their_input():
    model = blob("float[k, 2] t", inputs="float[n] x, float[k] other")
    found = symshape.evaluate_model(model, sizes=dict(n=3, k=5), trust_declared=True)
    assert found["outputs"]["y"]["shape"] == [5, 2]


def test_an_op_inside_a_branch():
    arm = "a () => (float[n, 2] {0}) {{ {0} = mine.Blob(x) }}"
    branch = f"y = If(c) <then_branch = {arm.format('p')}, else_branch = {arm.format('q')}>"
    model = onnx_model(f"(float[n] x, bool c) => (float[] y) {{ {branch} }}")
    assert shape(model) == ["n", 2] and report(model)["assumptions"]


def test_the_default_target_rewrites_nothing_on_trust():
    model = blob("float[3, 8] t", "s = Shape(t) k = Size(s) y = Cast <to = 1> (k)")
    kept = symshape.simplify(model, trust_declared=True)
    assert "Shape" in [node.op_type for node in kept.graph.node]


def test_a_paddle_op():
    document = paddle_document()
    op = document["program"]["regions"][0]["blocks"][0]["ops"][2]
    op["#"], op["O"][0]["TT"]["D"][1] = "1.blob", [-1, 6]
    found = report(json.dumps(document).encode())
    rows, columns = found["outputs"]["out"]["shape"]
    assert isinstance(rows, str) and columns == 6 and len(found["assumptions"]) == 1


@pytest.mark.parametrize("name", sorted(set(COMMANDS) - {"ops", "check"}))
def test_every_command_takes_the_option(name, command, tmp_path):
    path = tmp_path / "model.onnx"
    path.write_bytes(blob("float[n, 8] t", "y = Add(x, t)").SerializeToString())
    options = {"eval": ["--shape", "x=3,8"], "diff": [str(path)]}.get(name, [])
    if name in ("annotate", "simplify"):
        options = ["-o", str(tmp_path / "out.onnx")]
    status, out, err = command(name, str(path), *options, "--trust-declared")
    assert status == 0 and "are unknown" not in out + err
