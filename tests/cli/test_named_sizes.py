"""`--size` and `--rename`, and the static model that `simplify` writes."""

import json

import numpy as np
import onnx
import onnxruntime
import pytest

import symshape
from symshape import ModelError, ShapeError

JOINED = """
g (float[rows, cols] a, float[rows, cols] b, float[other] c, int64[1] k) => (float[?, ?] y) {
    y = Concat <axis = 0> (a, b)
}"""
DECIDED = """
g (float[batch, n] x) => (float[u, ?] y) <int64 limit = {100}, float[v, ?] chosen> {
    count = Size (x)
    small = Less (count, limit)
    chosen = If (small) <
        then_branch = t () => (float[?, ?] a) { a = Concat <axis = 1> (x, x) },
        else_branch = e () => (float[?, ?] b) { b = Relu (x) }
    >
    shape = Shape (chosen)
    zeros = ConstantOfShape (shape)
    sum = Add (chosen, zeros)
    y = Neg (sum)
}"""


def shapes(values):
    dims = {value.name: value.type.tensor_type.shape.dim for value in values}
    return {name: [d.dim_param or d.dim_value for d in each] for name, each in dims.items()}


@pytest.mark.parametrize("name", ["infer", "contract", "eval"])
def test_a_command_fixes_and_renames(command, unet, name):
    options = ["--rename", "h=height", "--size", "w=32", "--format", "json"]
    status, out, _ = command(name, unet, *options)
    assert (status, json.loads(out)["inputs"]["image"]["shape"]) == (0, ["batch", 3, "height", 32])


@pytest.mark.parametrize("write", [symshape.annotate, symshape.simplify])
def test_a_written_model_has_the_new_sizes(graph, write):
    written = shapes(write(graph(JOINED), sizes={"cols": 7}, rename={"rows": "n"}).graph.input)
    assert written["a"] == written["b"] == ["n", 7]


@pytest.mark.parametrize("name", ["rows", "n"])
def test_a_renamed_size_answers_to_both_names(graph, name):
    report = symshape.infer(graph(JOINED), rename={"rows": "n"}, sizes={name: 3}, assume="rows > 2")
    assert report.to_dict()["outputs"]["y"]["shape"] == [6, "cols"]


def test_a_name_that_is_taken_ties_two_sizes(graph):
    inputs = symshape.infer(graph(JOINED), rename={"other": "rows"}).to_dict()["inputs"]
    assert inputs["c"]["shape"] == ["rows"]


def test_untying_a_size_without_a_label_keeps_its_name(graph):
    model = graph("g (float[?] x) => (float[?] y) { y = Relu (x) }")
    assert symshape.infer(model, untie="x_0").to_dict()["inputs"]["x"]["shape"] == ["x_0"]


def test_a_fixed_element_is_stored_as_a_declaration(graph):
    written = symshape.simplify(graph(JOINED), sizes={"k_0": 5})
    assert [line["expr"] for line in symshape.contract(written)["declarations"]] == ["k_0 == 5"]


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"sizes": {"row": 1}}, "row"),
        ({"sizes": {"rows": -1}}, "cannot be -1"),
        ({"sizes": {"rows": 1, "n": 2}, "rename": {"rows": "n"}}, "two numbers"),
        ({"rename": {"rows": "2*n"}}, "needs a new name"),
        ({"rename": {"rows": "cols", "cols": "rows"}}, "both an old name and a new one"),
        ({"rename": {"k_0": "count"}}, "only sizes"),
    ],
)
def test_a_senseless_choice_is_refused(graph, choices, message):
    with pytest.raises(ModelError, match=message):
        symshape.infer(graph(JOINED), **choices)


def test_a_size_that_breaks_the_contract_names_the_nearest(command, unet, tmp_path):
    output = tmp_path / "out.onnx"
    status, _, err = command("simplify", unet, "--size", "h=250", "-o", str(output))
    assert status == 1 and not output.exists()
    assert "h is 250; the nearest valid sizes are 240 and 256" in err


def test_a_size_may_break_a_declaration(unet):
    with pytest.raises(ShapeError, match="the nearest valid size is 64"):
        symshape.infer(unet, sizes={"h": 80}, assume="h <= 64")


def test_with_every_size_fixed_the_model_is_static(graph):
    static = symshape.simplify(graph(DECIDED), sizes={"batch": 2, "n": 3})
    onnx.checker.check_model(static, full_check=True)
    assert not {node.op_type for node in static.graph.node} & {"Shape", "Size", "If"}
    assert shapes([*static.graph.input, *static.graph.output]) == {"x": [2, 3], "y": [2, 6]}
    assert "dim_param" not in str(static)
    x = np.arange(6, dtype="f").reshape(2, 3)
    [y] = onnxruntime.InferenceSession(static.SerializeToString()).run(None, {"x": x})
    np.testing.assert_array_equal(y, -np.hstack([x, x]))


def test_a_static_paddle_program_has_only_numbers_in_its_types(sampler):
    def open_sizes(document):
        ops = document["program"]["regions"][0]["blocks"][0]["ops"]
        types = [result["TT"] for op in ops if op["#"] != "p" for result in op["O"]]
        return sum(-1 in each["D"][1] for each in types if each["#"] == "0.t_dtensor")

    sizes = {"logits_0": 2, "logits_1": 3, "count_0": 4}
    assert open_sizes(symshape.simplify(sampler))
    assert not open_sizes(symshape.simplify(sampler, sizes=sizes))
