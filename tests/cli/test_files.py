"""What the commands read and write: streams, links, text formats, and files that must survive."""

import errno
import io
import os
import shutil
import signal
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

import symshape
from symshape import compat
from symshape.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"
TEXT = """<ir_version: 9, opset_import: ["": 18]>
g (float[n, 2] x) => (float[?, ?] y) { y = MatMul(x, w) }"""
WRITERS = ["annotate", "simplify", "codegen"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The current folder, with m.onnx and its weights in w.bin."""
    monkeypatch.chdir(tmp_path)
    onnx.save(dense(), "m.onnx", save_as_external_data=True, location="w.bin", size_threshold=0)
    return tmp_path


def dense():
    model = onnx.parser.parse_model(TEXT)
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones((2, 3), "float32"), "w"))
    return model


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def output_shape(model):
    return symshape.infer(model).to_dict()["outputs"]["y"]["shape"]


@pytest.mark.parametrize("command", WRITERS)
@pytest.mark.parametrize("output", ["w.bin", "soft", "hard", "rules.py"])
def test_what_the_command_reads_is_not_overwritten(folder, capsys, command, output):
    Path("soft").symlink_to("w.bin")
    Path("hard").hardlink_to("w.bin")
    Path("rules.py").write_text("import symshape")
    before = contents(folder)
    assert main([command, "m.onnx", "--rules", "rules.py", "-o", output]) == 2
    assert f"{output} holds" in capsys.readouterr().err
    assert contents(folder) == before


@pytest.mark.parametrize("output", ["p.pdiparams", "other.pdiparams"])
def test_paddles_parameters_are_not_overwritten(folder, output):
    shutil.copy(EXAMPLES / "sampler.json", "p.json")
    Path("p.pdiparams").write_bytes(b"weights")
    before = contents(folder)
    assert main(["annotate", "p.json", "-o", output]) == 2
    assert contents(folder) == before


def test_code_does_not_replace_the_model():
    assert main(["codegen", "m.onnx", "-o", "./m.onnx"]) == 2
    assert output_shape("m.onnx") == ["n", 3]


def test_the_stand_in_keeps_the_weights_of_its_input(folder):
    before = contents(folder)
    external = ["--save_as_external_data", "--all_tensors_to_one_file"]
    external += ["--external_data_size_threshold=0", "--external_data_location=w.bin"]
    assert compat.main(["--input=m.onnx", "--output=w.bin"]) == 2
    assert compat.main(["--input=m.onnx", "--output=new.onnx", *external]) == 2
    assert contents(folder) == before
    assert compat.main(["--input=m.onnx", "--output=m.onnx", *external]) == 0
    assert onnx.load("m.onnx").graph.initializer[0].raw_data == before[folder / "w.bin"]


def test_the_stand_in_is_built_as_the_script_is():
    stand_in = compat.SymbolicShapeInference(2**31 - 1, False, False, 0, prefix="p")
    assert stand_in.infer_shapes(dense()).graph.output[0].type.tensor_type.shape.dim[1].dim_value


@pytest.mark.parametrize("command", WRITERS)
def test_a_link_and_a_mode_survive(command):
    (target := Path("target")).touch()
    target.chmod(0o640)
    Path("link").symlink_to(target)
    assert main([command, "m.onnx", "-o", "link"]) == 0
    assert Path("link").is_symlink()
    assert target.stat().st_size
    assert stat.S_IMODE(target.stat().st_mode) == 0o640


def test_a_copy_of_private_weights_is_private():
    Path("w.bin").chmod(0o600)
    Path("out").mkdir()
    assert main(["annotate", "m.onnx", "-o", "out/m.onnx"]) == 0
    assert stat.S_IMODE(Path("out/w.bin").stat().st_mode) == 0o600


def test_a_pipe_gets_the_model():
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        assert main(["simplify", "m.onnx", "-o", "pipe"]) == 0
        assert output_shape(reader.read()) == ["n", 3]


@pytest.mark.parametrize("command", ["annotate", "simplify"])
def test_a_dash_is_a_standard_stream(capsysbinary, monkeypatch, command):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("m.onnx").read_bytes())))
    assert main([command, "-", "-o", "-"]) == 0
    out, err = capsysbinary.readouterr()
    assert output_shape(out) == ["n", 3]
    assert b"w.bin is not copied" in err


def test_a_full_disk_changes_no_file(folder, capsys, monkeypatch):
    def fill(source, target):
        target.write(b"part")
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("out").mkdir()
    Path("out/m.onnx").write_bytes(b"old")
    before = contents(folder)
    monkeypatch.setattr(shutil, "copyfileobj", fill)
    assert main(["annotate", "m.onnx", "-o", "out/m.onnx"]) == 2
    assert "no space left" in capsys.readouterr().err
    assert contents(folder) == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_standard_output_gets_one_line():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "symshape", "codegen", "m.onnx"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert done.returncode == 2
    assert done.stderr == "symshape: input or output failed: no space left on device\n"


@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["diff", "m.onnx", str(EXAMPLES / "unet.onnx")], 1),
        (["annotate", "m.onnx", "--rules", os.devnull, "-o", "new.onnx"], 0),  # it warns first
    ],
)
def test_a_reader_that_leaves_changes_neither_the_status_nor_the_work(words, status):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        command = [sys.executable, "-m", "symshape", *words]
        assert subprocess.run(command, stdout=pipe, stderr=pipe, check=False).returncode == status
    assert Path("new.onnx").exists() == ("-o" in words)


@pytest.mark.parametrize("output", ["new/", ""])
def test_an_output_must_name_a_file(folder, capsys, output):
    before = contents(folder)
    assert main(["annotate", "m.onnx", "-o", output]) == 2
    assert "not the name of a file" in capsys.readouterr().err
    assert contents(folder) == before


def test_sigterm_during_a_write_leaves_nothing():
    script = """
import shutil, signal
from symshape.cli import script
shutil.copyfileobj = lambda *files: signal.raise_signal(signal.SIGTERM)
script()
"""
    Path("out").mkdir()
    command = [sys.executable, "-c", script, "annotate", "m.onnx", "-o", "out/m.onnx"]
    assert subprocess.run(command, check=False).returncode == 128 + signal.SIGTERM
    assert not list(Path("out").iterdir())


@pytest.mark.filterwarnings("ignore:The onnxtxt format")
@pytest.mark.parametrize("name", ["t.txtpb", "t.json", "t.onnxtxt"])
def test_text_formats_are_read_and_written(name):
    onnx.save(dense(), name)
    text = Path(name).read_text()
    for encoding in "utf-8", "utf-8-sig", "utf-16":
        assert output_shape(text.replace("\n", "\r\n").encode(encoding)) == ["n", 3]
    with pytest.raises(symshape.ModelError, match=r"it is ONNX in .* cannot be parsed"):
        symshape.load(text.rstrip()[:-1].encode())
    assert main(["annotate", name, "-o", name]) == 0
    assert onnx.load(name).graph.output[0].type.tensor_type.shape.dim[1].dim_value == 3
