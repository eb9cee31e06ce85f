import json
import os
import subprocess
import sys

import pytest

from symshape.cli import COMMANDS, main
from symshape.inputs.options import split_shape
from tests.formats.models import encoder, onnx_model, paddle_document


@pytest.fixture
def infer(tmp_path, capsys):
    def run(model, *words):
        if isinstance(model, dict):
            model = json.dumps(model).encode()
        path = tmp_path / "model"
        path.write_bytes(model if isinstance(model, bytes) else model.SerializeToString())
        return main(["infer", str(path), *words]), *capsys.readouterr()

    return run


def test_the_table_shows_inputs_and_outputs_and_on_request_more(infer):
    status, out, err = infer(encoder())
    assert (status, err) == (0, "")
    assert "x  float32[batch, seq, 4]" in out and "y  float32[batch*seq, 6]" in out
    assert "product" not in out and "product" in infer(encoder(), "--all")[1]
    assert "weight" not in infer(encoder(), "--value", "product")[1]


def test_the_table_gives_the_cause_of_what_is_unknown(infer):
    status, out, err = infer(onnx_model("(float[n] x) => (float[?] y) { y = mine.Odd(x) }"))
    assert status == 0 and "Unknown\n  y  mine.Odd has no rule" in out and "mine.Odd" in err


def test_shapes_name_and_fix_sizes_in_every_input_that_shares_them(infer):
    model = onnx_model("(float[n, ?] x, float[n] z) => (float[?] y) { y = Relu(z) }")
    _, out, _ = infer(model, "--shape", "x=2,w", "--assume", "w % 2 == 0", "--format", "json")
    report = json.loads(out)
    assert report["format_version"] == 1
    assert [entry["shape"] for entry in report["inputs"].values()] == [[2, "w"], [2]]
    assert [(c["expr"], c["kind"]) for c in report["constraints"]] == [
        ("w % 2 == 0", "declaration")
    ]


@pytest.mark.parametrize(
    "text", ["1,3,h,8", "[1, 3, h, 8]", "(1,3,h,8,)", " 1 3 h 8", "1x3xhx8", "1 X 3 X h X 8"]
)
def test_a_shape_is_taken_as_it_is_meant(text):
    assert split_shape(text) == ["1", "3", "h", "8"]


@pytest.mark.parametrize("name", ["input:0", "a=b", "in put"])
@pytest.mark.parametrize("sign", ["=", ":", " = "])
def test_an_inputs_name_may_hold_signs(infer, name, sign):
    model = encoder()
    model.graph.input[0].name = model.graph.node[0].input[0] = name
    assert "float32[6, 6]" in infer(model, "--shape", f"{name}{sign}2x3x4")[1]


def test_a_question_mark_keeps_a_size(infer):
    assert "float32[7*batch, 6]" in infer(encoder(), "--shape", "x=?,7,-1")[1]


def test_a_contradiction_exits_1_and_names_the_op_its_layer_and_both_sizes(infer):
    status, _, err = infer(paddle_document(inner=3))
    assert status == 1 and "paddle.matmul (/Linear/" in err and "3 is not 4" in err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--shape", "xx=1,2,4"], "nearest is 'x'"),
        (["--value", "prodct"], "nearest is 'product'"),
        (["--assume", "bach > 1"], "nearest is 'batch'"),
        (["--assume", "batch = 1"], "written =="),
        (["--shape", "x=1,2"], "needs 3 sizes"),
        (["--shape", "x=1,2,5"], "fixes axis 2"),
        (["--shape", "x=1,2.5,4"], "whole number"),
        (["--shape", "x=1,,4"], "empty size"),
        (["--shape", "x=batchx3x4"], "ambiguous"),
        (["--shape", "1,2,4"], "lacks a name"),
        (["--size", "batch=1,seq=2"], "repeat the option"),
        (["--size", "x=1,2,4"], "with --shape"),
        (["--shape", "batch=2"], "with --size"),
        (["--rules", "nowhere.py"], "cannot load the rules"),
    ],
)
def test_an_unusable_request_exits_2_with_its_cause(infer, words, cause):
    status, out, err = infer(encoder(), *words)
    assert (status, out) == (2, "") and cause in err


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (encoder().SerializeToString()[:60], "cut short"),
        (b'{"base_code": {', "cut short"),
        (b'{"hidden_size": 768}', "no Paddle PIR program"),
        (b"version https://git-lfs.example/spec/v1\n", "LFS"),
        (b"<!DOCTYPE html>", "web page"),
        (b"\x0a\x92\x03\x08\x00\x10\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", "paddle.jit.save"),
        (b'\x08\x00\x00\x00\x00\x00\x00\x00{"w":{}}', "safetensors"),
        (b"[" * 100_000, "nests too deeply"),
    ],
    ids=lambda item: item if isinstance(item, str) else "",
)
def test_an_unusable_file_exits_2_with_its_cause(infer, content, cause):
    status, _, err = infer(content)
    assert status == 2 and cause in err and err.count("\n") == 1


def test_a_name_sends_no_control_code_to_the_terminal(infer):
    model = onnx_model("(float[n] x) => (float[?] y) { y = mine.Odd(x) }")
    model.graph.node[0].op_type = model.graph.input[0].name = "\x1b[2J\x9b[red]"
    model.graph.node[0].input[0] = model.graph.input[0].name
    for words in [], ["--format", "json"], ["--shape", "z=1"]:
        _, out, err = infer(model, *words)
        assert "[red]" in out + err and (out + err).replace("\n", "").isprintable()


def test_the_table_suggests_freezing_defaults_only_where_that_settles_something(infer):
    body = "(float[n, 6] x, int64[2] target) => (float[?, ?] y) { y = %s }"
    helped, idle = (
        onnx_model(body % op, target=[-1, 3]) for op in ("Reshape(x, target)", "Relu(x)")
    )
    assert "--freeze-defaults" in infer(helped)[1] and "--freeze-defaults" not in infer(idle)[1]


RULES = """
import symshape

@symshape.onnx("Twice", "(Tensor x)", domain="mine")
def twice(ctx, x):
    return symshape.Tensor([2 * x.shape[0]], x.dtype)
"""


def command(*words, **environment):
    words = [sys.executable, "-m", "symshape", *map(str, words)]
    return subprocess.run(
        words, env=os.environ | environment, capture_output=True, text=True
    ).stdout


def test_rules_come_from_a_file_or_an_entry_point(tmp_path):
    model = onnx_model("(float[n] x) => (float[?] y) { y = mine.Twice(x) }")
    (tmp_path / "model").write_bytes(model.SerializeToString())
    (tmp_path / "my_rules.py").write_text(RULES)
    assert "[2*n]" in command("infer", tmp_path / "model", "--rules", tmp_path / "my_rules.py")

    (info := tmp_path / "my_rules-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: my-rules\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[symshape.rules]\nmine = my_rules\n")
    assert "[2*n]" in command("infer", tmp_path / "model", PYTHONPATH=str(tmp_path))
    listed = command("ops", PYTHONPATH=str(tmp_path)).split()
    assert {"mine.Twice", "onnx.Relu", "paddle.nanmedian"} <= set(listed)


def test_the_report_has_the_same_bytes_under_any_hash_seed(tmp_path):
    model = onnx_model("""(float[a, b] x, float[c, d] z, float[e, f] w) => (int64[?, ?] y) {
        sum = Sum(x, z, w)  product = MatMul(sum, z)  joined = Concat<axis = 0>(product, w)
        y = NonZero(joined)
    }""")
    (tmp_path / "model").write_bytes(model.SerializeToString())
    words = "infer", tmp_path / "model", "--format", "json"
    reports = {command(*words, PYTHONHASHSEED=seed) for seed in "123"}
    assert len(reports) == 1 and json.loads(reports.pop())["constraints"]


@pytest.mark.parametrize("name", COMMANDS)
def test_each_commands_help_has_an_example(name, capsys):
    with pytest.raises(SystemExit):
        main([name, "--help"])
    assert f"example:\n  symshape {name}" in capsys.readouterr().out
