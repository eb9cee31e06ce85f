"""A format from outside the package gets the commands, and a clear error for what it lacks."""

import json
import pickle
import runpy
import zipfile
from pathlib import Path

import pytest

import symshape
from infer_rules.core import registry
from symshape.cli import main
from symshape.formats.registry import added_formats

PLUGIN = Path(__file__).parents[2] / "examples" / "toy_format.py"


@pytest.fixture(autouse=True)
def own_tables(monkeypatch):
    monkeypatch.setattr(registry, "_user_rules", {})
    before = dict(added_formats)
    added_formats.clear()
    yield
    added_formats.clear()
    added_formats.update(before)


@pytest.fixture
def model(tmp_path):
    (path := tmp_path / "pairs.toy").write_text(runpy.run_path(str(PLUGIN))["PAIRS"])
    return path


@pytest.fixture
def command(model, capsys):
    added_formats.clear()  # the command must load it

    def run(name, *words):
        code = main([name, str(model), "--rules", str(PLUGIN), *words])
        out, err = capsys.readouterr()
        return code, out + err

    return run


def test_the_library_answers_for_a_toy_format(model):
    assert symshape.load(model).dialect == "toy"
    assert symshape.infer(model.read_bytes()).to_dict()["outputs"]["y"]["shape"] == ["n//2", "k"]
    assert [line["expr"] for line in symshape.contract(model)["requirements"]] == ["n % 2 == 0"]
    at_one_input = symshape.evaluate_model(model, sizes={"n": 8, "k": 5})
    assert at_one_input["outputs"]["y"]["shape"] == [4, 5]
    assert "reshape" in str(symshape.explain(model, "y"))
    exec(symshape.codegen(model, "python"), generated := {})
    assert generated["shapes"]({"x": (8, 6), "w": (12, 5)}) == {"y": (4, 5)}


@pytest.mark.parametrize(
    ("words", "code", "shown"),
    [
        (["infer"], 0, "float32[n//2, k]"),
        (["contract"], 0, "n % 2 == 0  reshape pairs"),
        (["eval", "--shape", "x=8,6", "--shape", "w=12,5"], 0, "float32[4, 5]"),
        (["eval", "--shape", "x=7,6", "--shape", "w=12,5"], 1, "n % 2 == 0"),
        (["explain", "y"], 0, "n//2"),
        (["codegen", "--lang", "c"], 0, "#include"),
        (["annotate", "-o", "-"], 2, "cannot annotate a program in the format 'toy'"),
        (["simplify", "-o", "-"], 2, "cannot write a program in the format 'toy'"),
        (["check"], 2, "cannot run a program in the format 'toy'"),
    ],
)
def test_a_command_serves_a_toy_format_or_says_what_it_lacks(command, words, code, shown):
    found_code, text = command(*words)
    assert found_code == code and shown in text, text


class Shapes(symshape.Format):
    """A zip file, or a dict in memory, that holds only the shapes of its inputs."""

    name = "shapes"

    def recognises(self, file):
        return zipfile.is_zipfile(file) and "inputs.json" in zipfile.ZipFile(file).namelist()

    def read(self, file, path, writable):
        return self.read_object(json.loads(zipfile.ZipFile(file).read("inputs.json")), False)

    def recognises_object(self, model):
        return isinstance(model, dict)

    def read_object(self, model, copy):
        build = symshape.Builder()
        for name, shape in model.items():
            build.output(build.input(name, shape))
        build.program.source = "a source of any type"
        build.program.value("x").source = 7
        return build.program


def test_a_format_may_be_a_zip_file_or_a_live_object(tmp_path):
    symshape.register_format(Shapes())
    for name in "inputs.json", "other.json":
        with zipfile.ZipFile(tmp_path / f"{name}.zip", "w") as archive:
            archive.writestr(name, '{"x": ["n", 3]}')
    for model in tmp_path / "inputs.json.zip", {"x": ["n", 3]}:
        program = pickle.loads(pickle.dumps(symshape.load(model)))
        assert (program.dialect, program.value("x").source) == ("shapes", 7)
        assert symshape.infer(program).to_dict()["outputs"]["x"]["shape"] == ["n", 3]
    with pytest.raises(symshape.ModelError, match="it is an archive"):
        symshape.load(tmp_path / "other.json.zip")


@pytest.mark.parametrize(
    "wrong", [Shapes, symshape.Format(), type("Own", (Shapes,), {"name": "onnx"})()]
)
def test_a_format_is_an_instance_with_a_name_of_its_own(wrong):
    with pytest.raises(symshape.ModelError, match="format"):
        symshape.register_format(wrong)
