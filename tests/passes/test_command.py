"""`symshape simplify`, on files."""

import json
import re
from pathlib import Path

import numpy as np
import onnx
import pytest

from symshape.cli import main
from symshape.formats.onnx.runtime import ONNXRUNTIME
from symshape.formats.paddle.runtime import PADDLE
from symshape.passes import pipelines
from tests.passes.models import outputs, parsed, ramp

SAMPLER = Path(__file__).parents[2] / "examples/sampler.json"


@pytest.fixture
def saved(tmp_path):
    model = parsed("""(float[a, 40] x) => (float[a, 40] y) {
        s = Shape(x)  r = Reshape(x, s)  t = Transpose(w)  m = MatMul(r, t)  y = Relu(m) }""")
    model.graph.initializer.append(onnx.numpy_helper.from_array(ramp(40, 40) - 900, "w"))
    onnx.save(model, path := tmp_path / "model.onnx", save_as_external_data=True, location="w.bin")
    return path


def test_external_weights_arrive_in_another_folder(saved, tmp_path, capsys):
    (out := tmp_path / "out" / "simple.onnx").parent.mkdir()
    assert main(["simplify", str(saved), "-o", str(out), "--check"]) == 0
    printed = capsys.readouterr().out
    assert "3 ops, from 5" in printed and "runs with equal outputs: 4" in printed
    x = np.ones((2, 40), np.float32)
    wanted = outputs(saved, x=x)
    (tmp_path / "w.bin").unlink()
    assert outputs(out, x=x) == wanted


def test_the_check_catches_a_faulty_pass_and_nothing_is_written(saved, capsys, monkeypatch):
    def drop_transposes(program, facts, sizes):
        op = next(op for op in program.ops if op.name == "onnx.Transpose")
        program.replace_all_uses(op.results[0], op.operands[0])

    monkeypatch.setattr(pipelines, "RUNTIME_PIPELINE", [(drop_transposes, None)])
    out = saved.with_name("simple.onnx")
    assert main(["simplify", str(saved), "-o", str(out), "--check"]) == 1
    assert "output y differs" in capsys.readouterr().out and not out.exists()


@pytest.mark.needs("paddle")
def test_paddle_runs_the_result_with_its_weights(tmp_path, capsys):
    PADDLE.call("tests.passes.paddle_export:export", str(tmp_path / "model"), seconds=60)
    out = tmp_path / "simple.json"
    assert main(["simplify", str(tmp_path / "model.json"), "-o", str(out), "--check"]) == 0
    assert "runs with equal outputs" in capsys.readouterr().out
    ops = json.loads(out.read_text())["program"]["regions"][0]["blocks"][0]["ops"]
    assert [op["#"] for op in ops].count("1.reshape") == 1
    run = "tests.passes.paddle_export:run"
    got, wanted = (PADDLE.call(run, str(tmp_path / n)) for n in ("simple", "model"))
    assert len(wanted) == 6 and got == wanted


@pytest.mark.parametrize("target", ["tvm", "iree"])
def test_a_compiler_takes_no_paddle_program(target, tmp_path, capsys):
    assert main(["simplify", str(SAMPLER), "-o", str(tmp_path / "a.json"), "--target", target]) == 2
    assert f"the target {target} takes an ONNX model" in capsys.readouterr().err


def test_the_check_says_when_the_compiler_is_not_installed(saved, capsys, monkeypatch):
    monkeypatch.setattr(ONNXRUNTIME.compilers["iree"], "_package", "no_such_package")
    out = saved.with_name("simple.onnx")
    assert main(["simplify", str(saved), "-o", str(out), "--target", "iree", "--check"]) == 0
    assert "not run in IREE, which is not installed" in capsys.readouterr().out and out.exists()


@pytest.mark.needs("tvm")
def test_nothing_is_written_if_the_compiler_fails(tmp_path, capsys):
    onnx.save(parsed("(float[n] x) => (float[n] y) { y = Celu(x) }"), path := tmp_path / "m.onnx")
    out = tmp_path / "simple.onnx"
    assert main(["simplify", str(path), "-o", str(out), "--target", "tvm", "--check"]) == 1
    assert re.search("not written: in TVM, .*Celu", capsys.readouterr().out) and not out.exists()


@pytest.mark.needs("tvm")
def test_the_compiler_gets_the_external_weights(saved, capsys):
    out = saved.with_name("simple.onnx")
    assert main(["simplify", str(saved), "-o", str(out), "--target", "tvm", "--check"]) == 0
    assert "runs with equal outputs in TVM: 4" in capsys.readouterr().out
