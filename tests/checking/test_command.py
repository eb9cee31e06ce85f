import numpy as np
import onnx
import pytest
from onnx import numpy_helper, parser

from infer_rules import Null, Tensor
from symshape.cli import main
from symshape.formats.paddle.runtime import PADDLE
from symshape.runtimes import child as children
from tests.planting import plant_rule
from tests.rules.harness import needs_paddle

HEADER = '<ir_version: 10, opset_import: ["" : 18, "my" : 1]>'
PAIRS = """pairs (float[batch, n] x) => (float[?, ?, ?] y) <int64[3] target = {0, -1, 2}> {
    paired = Reshape(x, target)
    wide = MatMul(paired, w)
    y = Relu(wide)
}"""


def saved(folder, text, **options):
    model = parser.parse_model(HEADER + text)
    model.graph.initializer.append(numpy_helper.from_array(np.ones((2, 300), "float32"), "w"))
    onnx.save(model, folder / "model.onnx", **options)
    return str(folder / "model.onnx")


def test_a_model_agrees_at_sizes_that_meet_its_constraints(tmp_path, capsys):
    assert main(["check", saved(tmp_path, PAIRS)]) == 0
    out = capsys.readouterr().out
    assert "batch=2, n=4: 3 values agree" in out
    assert "Runs compared: 4 of 4" in out


def test_declarations_steer_the_sizes(tmp_path, capsys):
    assert main(["check", saved(tmp_path, PAIRS), "--shape", "x=1,n", "--assume", "n >= 99"]) == 0
    assert "n=100: 3 values agree" in capsys.readouterr().out


@pytest.mark.parametrize("missing", [False, True])
def test_external_weights_are_read_or_made_up(tmp_path, missing):
    path = saved(tmp_path, PAIRS, save_as_external_data=True, location="weights")
    if missing:
        (tmp_path / "weights").unlink()
    assert main(["check", path]) == 0


def test_a_wrong_rule_is_named(tmp_path, capsys, monkeypatch):
    plant_rule(monkeypatch, "onnx.MatMul", lambda ctx, x: x.like())
    assert main(["check", saved(tmp_path, PAIRS)]) == 1
    out = capsys.readouterr().out
    assert "onnx.MatMul (giving wide) differs" in out
    assert "[2, 2, 2], and has the shape [2, 2, 300]" in out


def test_a_declaration_may_rule_out_an_assumption(tmp_path, capsys):
    text = """g (float[4, n] x) => (float[?, ?] y) <int64[1] rest = {-1}, int64[1] two = {2}> {
        size = Shape<start = 1>(x)
        half = Div(size, two)
        target = Concat<axis = 0>(rest, half)
        y = Reshape(x, target)
    }"""
    assert main(["check", saved(tmp_path, text), "--assume", "n == 1"]) == 0
    assert "n=1: 4 values agree" in capsys.readouterr().out


def test_an_input_with_a_default_keeps_it(tmp_path):
    text = """tiled (float[n] x, int64[1] times) => (float[?] y) <int64[1] times = {3}> {
        y = Tile(x, times)
    }"""
    assert main(["check", saved(tmp_path, text)]) == 0


@pytest.mark.parametrize("beside", ["", "narrow = Cast<to = 16>(x)"])
def test_optionals_and_sequences_agree_beside_any_element_type(tmp_path, capsys, beside):
    text = """g (float[n] x) => (bool y) <int64 three = {3}> {
        size = Size(x)
        short = Less(size, three)
        held = If(short) <
            then_branch = filled () => (optional(float[n]) a) { a = Optional(x) },
            else_branch = empty () => (optional(float[n]) b) { b = Optional<type = float[n]>() }
        >
        pair = SequenceConstruct(x, x)
        y = OptionalHasElement(held)
    """
    assert main(["check", saved(tmp_path, f"{text} {beside} }}")]) == 0
    assert "Runs compared: 4 of 4" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("g (float[n] x) => (float[n] y) { y = my.Op(x) }", "onnxruntime cannot load the model"),
        ("g (float[] x) => (float[] y) { y = Relu(x) }", "give it one with --shape"),
        ("g (bfloat16[n] x) => (float[n] y) { y = Cast<to = 1>(x) }", "x is bfloat16[n]"),
        ("g (int64[n] x) => (int64[n] y) { z = Sub(x, x) y = Div(x, z) }", "nothing was checked"),
    ],
)
def test_a_model_that_cannot_run_gets_the_cause(tmp_path, capsys, text, message):
    assert main(["check", saved(tmp_path, text)]) == 2
    assert message in capsys.readouterr().err


def test_a_missing_runtime_gets_the_install_command(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(children, "find_spec", lambda name: None)
    assert main(["check", saved(tmp_path, PAIRS)]) == 2
    assert "pip install onnxruntime" in capsys.readouterr().err


def test_an_arm_that_no_run_takes_is_named(tmp_path, capsys):
    text = """g (float[n] x) => (float[?] y) <int64 many = {9999}> {
        size = Size(x)
        few = Less(size, many)
        y = If(few) <
            else_branch = rare () => (float[?] b) { b = Neg(x) },
            then_branch = usual () => (float[?] a) { a = Abs(x) }
        >
    }"""
    assert main(["check", saved(tmp_path, text)]) == 0
    out = capsys.readouterr().out
    assert "a loop or a function: b, a." in out
    assert "Taken by no run: the false arm of onnx.If (giving y)." in out
    assert "Every formula" not in out


def test_a_result_that_is_called_absent_is_compared(tmp_path, capsys, monkeypatch):
    plant_rule(monkeypatch, "onnx.Relu", lambda ctx, x: Null())
    assert main(["check", saved(tmp_path, PAIRS)]) == 1
    assert "y is inferred to be absent" in capsys.readouterr().out


def test_a_value_that_the_runtime_does_not_show_is_named(tmp_path, capsys):
    text = """g (float[n] x) => (bfloat16[n] y) {
        pair = SequenceConstruct(x, x)
        y = Cast<to = 16>(x)
    }"""
    assert main(["check", saved(tmp_path, text)]) == 0
    assert "do not reveal them: pair." in capsys.readouterr().out


@pytest.mark.parametrize(("width", "status"), [(4, 0), (5, 1)])
def test_items_that_differ_in_size_are_compared(tmp_path, monkeypatch, width, status):
    text = """g (float[n, 4] x) => (seq(float[?, ?]) y) <int64[1] first = {0}> {
        none = SequenceEmpty()
        trips = Size(x)
        y = Loop(trips, "", none) <
            body = b (int64 i, bool go, seq(float[?, ?]) old) => (bool on, seq(float[?, ?]) new) {
                on = Identity(go)
                end = Unsqueeze(i, first)
                top = Slice(x, first, end)
                item = Relu(top)
                new = SequenceInsert(old, item)
            }
        >
    }"""
    plant_rule(monkeypatch, "onnx.Relu", lambda ctx, x: Tensor((x.shape[0], width), x.dtype))
    assert main(["check", saved(tmp_path, text)]) == status


@pytest.mark.parametrize("draw", ["RandomUniformLike(x)", "Bernoulli(x)", "Dropout(x, half, yes)"])
@pytest.mark.parametrize("before", ["", "dead = Neg(x)"])
def test_a_rewrite_with_random_ops_is_checked(tmp_path, capsys, draw, before):
    text = f"""g (float[n, 9] x) => (float[?, ?] y) <float half = {{0.5}}, bool yes = {{1}}> {{
        {before}
        y = {draw}
    }}"""
    assert main(["simplify", saved(tmp_path, text), "-o", str(tmp_path / "out"), "--check"]) == 0
    assert "runs with equal outputs: 4" in capsys.readouterr().out


@pytest.fixture
def paddle_model(tmp_path):
    refusal = PADDLE.call("tests.checking.paddle_export:export", str(tmp_path / "model"))
    assert refusal is None
    return tmp_path / "model.json"


@needs_paddle
@pytest.mark.parametrize("missing", [False, True])
def test_a_paddle_model_agrees_with_or_without_weights(paddle_model, capsys, missing):
    if missing:
        paddle_model.with_suffix(".pdiparams").unlink()
    assert main(["check", str(paddle_model)]) == 0
    assert "Every formula agrees with Paddle. Runs compared: 4 of 4" in capsys.readouterr().out


@needs_paddle
def test_a_wrong_paddle_rule_is_named(paddle_model, capsys, monkeypatch):
    plant_rule(monkeypatch, "paddle.relu", lambda ctx, x: Tensor(x.shape[::-1], x.dtype))
    assert main(["check", str(paddle_model)]) == 1
    assert "paddle.relu" in capsys.readouterr().out
