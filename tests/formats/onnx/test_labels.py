"""A label in a file is a name. Only the ops, the user and symshape itself give it more meaning."""

import json

import pytest

import symshape
from symshape.cli import main
from tests.formats.models import onnx_model

JOINED = (
    "(float[n, 4] a, float[n, 4] b, float[n] c) => (float[?, 4] y) { y = Concat <axis = 0> (a, b) }"
)


def masked(label):
    return onnx_model(f"""(float[past, 2] cache, float[seq, 2] x, float["{label}", 1] mask)
        => (float[?, ?] y) {{
            keys = Concat <axis = 0> (cache, x)
            y = Concat <axis = 1> (keys, mask)
        }}""")


def inferred(model, **choices):
    return symshape.infer(model, **choices).to_dict()


def shapes(report):
    return {name: entry["shape"] for name, entry in report["inputs"].items()}


def labels(info):
    return [dim.dim_param or dim.dim_value or None for dim in info.type.tensor_type.shape.dim]


@pytest.mark.parametrize(("label", "warns"), [("past + 1", True), ("past + seq", False)])
def test_only_the_ops_relate_a_size_that_is_labelled_with_arithmetic(label, warns):
    report = inferred(masked(label))
    assert report["outputs"]["y"]["shape"] == ["past + seq", 3]
    assert [line["expr"] for line in report["constraints"]] == ["mask_0 == past + seq"]
    assert report["symbols"]["mask_0"] == {"label": label}
    assert ["need past + seq" in warning for warning in report["warnings"]] == [True] * warns


@pytest.mark.parametrize("label", ["None", "?", "unk", "Dynamic", "-1"])
def test_a_placeholder_ties_nothing(label):
    model = onnx_model(f'(float["{label}", "{label}"] x) => (float[?, ?] y) {{ y = Relu (x) }}')
    assert shapes(inferred(model)) == {"x": ["x_0", "x_1"]}


@pytest.mark.parametrize("write", [symshape.annotate, symshape.simplify])
def test_only_the_arithmetic_that_symshape_wrote_is_read_back(write):
    declared = write(masked("total"), shapes={"mask": "past+seq,1"})
    assert shapes(inferred(declared))["mask"] == ["past + seq", 1]
    kept = write(masked("past + 1"), assume="seq <= 9")
    assert shapes(inferred(kept))["mask"] == ["mask_0", 1]


def test_a_contract_of_the_first_version_keeps_its_labels():
    model = onnx_model('(float[dynamic, "2*dynamic"] x) => (float[?, ?] y) { y = Relu (x) }')
    stored = {"format_version": 1, "contract": ["dynamic <= 8"]}
    model.metadata_props.add(key="symshape", value=json.dumps(stored))
    report = inferred(model)
    assert (shapes(report), report["warnings"]) == ({"x": ["dynamic", "2*dynamic"]}, [])


def test_shape_renames_a_label_everywhere_unless_it_disagrees():
    model = onnx_model(JOINED)
    assert shapes(inferred(model, shapes={"a": "3,4"})) == {"a": [3, 4], "b": [3, 4], "c": [3]}
    apart = {"a": "3,4", "b": "5,4"}
    assert shapes(inferred(model, shapes=apart)) == {"a": [3, 4], "b": [5, 4], "c": ["n"]}
    found = symshape.evaluate_model(model, shapes=apart | {"c": "1"})
    assert found["outputs"]["y"]["shape"] == [8, 4]


def test_untie(tmp_path, capsys):
    model = onnx_model(JOINED)
    assert inferred(model, untie="n")["outputs"]["y"]["shape"] == ["a_0 + b_0", 4]
    with pytest.raises(symshape.ModelError, match="label"):
        inferred(model, untie="m")
    with pytest.raises(symshape.ModelError, match="size"):
        inferred(model, untie="n", assume="n <= 4")
    (path := tmp_path / "model.onnx").write_bytes(model.SerializeToString())
    for command in "infer", "eval", "explain":
        assert main([command, str(path), "--untie", "n"]) == 0
        assert "b_0" in capsys.readouterr().out


@pytest.mark.parametrize(("extra", "rows"), [("a", "2*a_0"), ("row", "a_0 + 1")])
def test_a_label_whose_axes_must_differ_is_untied_with_a_warning(extra, rows):
    body = f"""(float[n, 1] a, float[n, 1] b, float[1, 1] row) => (float[?, ?] y) {{
        longer = Concat <axis = 0> (a, {extra})
        y = Concat <axis = 1> (longer, b)
    }}"""
    report = inferred(onnx_model(body))
    assert report["outputs"]["y"]["shape"] == [rows, 2]
    assert "labelled n to differ" in report["warnings"][0]


def test_simplify_leaves_no_label_of_a_replaced_size():
    body = """(float[n, h] x) => (float["2*n", h] y) <float[n, h] t> {
        t = Relu (x)
        y = Concat <axis = 0> (t, t)
    }"""
    graph = symshape.simplify(onnx_model(body), shapes={"x": "3,height"}).graph
    assert [labels(graph.output[0]), labels(graph.value_info[0])] == [[6, "height"], [None, None]]


@pytest.mark.parametrize("call", ["infer", "contract", "explain", "codegen", "upper_bounds"])
def test_a_question_leaves_the_program_as_it_was(call):
    program = symshape.load(onnx_model(JOINED))
    getattr(symshape, call)(program, shapes={"a": "rows,4"}, untie="n")
    assert list(program.symbols.by_name) == ["n"]
    assert inferred(program) == inferred(onnx_model(JOINED))
