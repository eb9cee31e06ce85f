"""Programs with custom ops, and files of other versions of Paddle."""

import json

import pytest

import symshape
from infer_rules.core import registry
from symshape import Tensor

KINDS = {bool: "0.a_bool", int: "0.a_i32", float: "0.a_f32", str: "0.a_str"}
FLOATS = {"#": "0.t_f32"}


def attribute(value):
    if isinstance(value, list):
        return {"#": "0.a_array", "D": [attribute(item) for item in value]}
    return {"#": KINDS[type(value)], "D": value}


def op(kind, operands, results, sizes=(), **attributes):
    declared = {"#": "0.t_dtensor", "D": [FLOATS, list(sizes), "NCHW", [], 0]}
    return {
        "#": kind,
        "A": [{"N": name, "AT": attribute(value)} for name, value in attributes.items()],
        "I": [{"%": number} for number in operands],
        "O": [{"%": number, "TT": declared} for number in results],
    }


def saved(inputs, *ops, version=4):
    """The inputs have the ids from 1 on, and the last op's results are the outputs."""
    data = [op("1.data", [], [i], inputs[name], name=name) for i, name in enumerate(inputs, 1)]
    made = [result["%"] for result in ops[-1]["O"]]
    fetches = [op("1.fetch", [i], [i + 100], name=f"y{i}", col=0) for i in made]
    block = {"args": [], "ops": [*data, *ops, *fetches]}
    document = {"base_code": {"version": version}, "program": {"regions": [{"blocks": [block]}]}}
    return json.dumps(document).encode()


def output_shapes(model):
    report = symshape.infer(model).to_dict()
    assert report["constraints"] == report["assumptions"] == []
    return [entry["shape"] for entry in report["outputs"].values()]


def test_a_custom_op_reaches_its_rule_with_lists_and_attributes(monkeypatch):
    monkeypatch.setattr(registry, "_user_rules", {})

    @symshape.paddle(
        "custom_op.widen",
        "(Tensor[] xs, Tensor mask = none, Tensor w, int[] by, str side, bool twice) -> Tensor[]",
    )
    def widen(ctx, xs, mask, w, by, side, twice):
        assert (mask, side) == (None, "left")
        pairs = zip(xs, by, strict=True)
        return [Tensor((x.shape[0] + n * (1 + twice), *w.shape), x.dtype) for x, n in pairs]

    model = saved(
        {"a": [-1], "b": [3], "w": [7]},
        op("0.combine", [1, 2], [4]),
        op("3.widen", [4, 0, 3], [5], by=[1, 2], side="left", twice=True),
        op("0.split", [5], [6, 7]),
    )
    assert output_shapes(model) == [["a_0 + 2", 7], [7, 7]]


def test_a_custom_op_without_a_rule_is_named():
    report = symshape.infer(saved({"x": [2]}, op("3.secret", [1], [2]))).to_dict()
    assert report["warnings"] == ["custom_op.secret has no rule, so its results are unknown"]


@pytest.mark.parametrize(("version", "count"), [(1, 0), (4, 0), (5, 1)])
def test_only_a_newer_version_gets_a_warning(version, count):
    report = symshape.infer(saved({"x": [2]}, op("1.tanh", [1], [2]), version=version)).to_dict()
    assert ["version 5" in warning for warning in report["warnings"]] == [True] * count
    assert report["outputs"]["y2"]["shape"] == [2]


NORM = dict(epsilon=1e-6, begin_norm_axis=2, quant_scale=-1.0)
BOUNDS = dict(quant_round_type=0, quant_max_bound=0.0, quant_min_bound=0.0)
IMAGES = {"x": [2, 3, 5], "scale": [3], "statistic": [6]}
OLDER = {
    "rms_norm": (
        {"x": [-1, 3, 8], "w": [8]},
        op("1.rms_norm", [1, 0, 1, 2, 0], [3, 4, 5], **NORM, **BOUNDS),
        [["x_0", 3, 8], ["x_0", 3, 8], ["x_0", 3]],
    ),
    "rms_norm_grad": (
        {"x": [2, 3, 8], "w": [8], "inv_var": [2, 3]},
        op("1.rms_norm_grad", [1, 0, 0, 2, 2, 3, 1], [4, 5, 6], **NORM),
        [[2, 3, 8], [8], [8]],
    ),
    "instance_norm_grad": (
        IMAGES,
        op("1.instance_norm_grad", [1, 2, 3, 3, 1], [4, 5, 6], epsilon=1e-5),
        [[2, 3, 5], [3], [3]],
    ),
    "nanmedian_grad": (
        {"x": [4, 5], "medians": [4, 2], "g": [4]},
        op("1.nanmedian_grad", [1, 2, 3], [4], axis=[1], keepdim=False, mode="avg"),
        [[4, 5]],
    ),
}


@pytest.mark.parametrize("name", OLDER)
def test_an_op_of_version_1_is_inferred_and_written_back_as_it_was(name):
    inputs, older, shapes = OLDER[name]
    model = saved(inputs, older, version=1)
    assert output_shapes(model) == shapes
    written = symshape.simplify(model)["program"]["regions"][0]["blocks"][0]["ops"]
    assert [each["I"] for each in written if each["#"] == older["#"]] == [older["I"]]


def test_todays_form_of_a_changed_op_is_left_alone():
    today = op("1.instance_norm_grad", [1, 2, 2, 3, 3, 1], [4, 5, 6], epsilon=1e-5)
    assert output_shapes(saved(IMAGES, today)) == [[2, 3, 5], [3], [3]]


def test_an_older_gradient_of_attention_finds_its_incoming_gradient():
    older = op("1.flashmask_attention_v2_grad", [1, 1, 1, 1, 0, 0, 2], [3, 4, 5])
    program = symshape.load(saved({"q": [1, 4, 2, 8], "g": [1, 4, 2, 8]}, older, version=3))
    assert program.ops[0].operands[-2:] == (None, program.inputs["g"])
