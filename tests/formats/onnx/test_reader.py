import subprocess
import sys

import onnx
import pytest

import symshape
from tests.formats.models import encoder, onnx_model


def report(model, **choices):
    return symshape.infer(model, **choices).to_dict()


def with_labels(*labels):
    model = onnx_model("(float[1] x) => (float[?] y) { y = Transpose(x) }")
    model.graph.input[0].CopyFrom(onnx.helper.make_tensor_value_info("x", 1, labels))
    model.graph.output[0].type.tensor_type.ClearField("shape")
    return model


def test_a_path_a_proto_and_an_onnx_ir_model_give_one_report(tmp_path):
    import onnx_ir

    (tmp_path / "model.json").write_bytes(encoder().SerializeToString())
    reports = [
        report(m) for m in (tmp_path / "model.json", encoder(), onnx_ir.from_proto(encoder()))
    ]
    assert [each["values"]["y"]["shape"] for each in reports] == [["batch*seq", 6]] * 3


def test_unsorted_nodes_are_sorted_and_a_cycle_is_named():
    model = encoder()
    model.graph.node.reverse()
    assert report(model) == report(encoder())
    model.graph.node[1].input[0] = "y"
    with pytest.raises(symshape.ModelError, match=r"cycle: \w+ -> \w+ -> "):
        symshape.load(model)


def test_sizes_without_a_name_are_unrelated():
    shape = report(with_labels(-1, "?", None, "?", ""))["inputs"]["x"]["shape"]
    assert shape == [f"x_{axis}" for axis in range(5)]


def test_distinct_labels_stay_distinct_and_keep_their_spelling():
    labels = ["batch size", "batch_size", "lambda", "min", "長さ", "a/b.0", "\ufb01", "fi", "0x"]
    found = report(with_labels(*labels))
    names = found["inputs"]["x"]["shape"]
    assert len(set(names)) == len(labels) and all(name.isidentifier() for name in names)
    assert [found["symbols"].get(name, {"label": name})["label"] for name in names] == labels


def test_a_label_with_arithmetic_is_a_size_of_its_own():
    shape = report(with_labels("past + seq", "past", "seq", "seq + more"))["inputs"]["x"]["shape"]
    assert shape == ["x_0", "past", "seq", "seq_more"]


def test_a_stale_claim_gets_a_warning_and_changes_no_answer():
    model = encoder()
    model.graph.value_info.append(onnx.helper.make_tensor_value_info("product", 1, [1, 128, 6]))
    found = report(model)
    assert found["values"] == report(encoder())["values"]
    assert "product as float32[1, 128, 6], which is stale" in found["warnings"][0]


def test_a_claim_that_follows_from_the_facts_is_not_stale():
    model = onnx_model(
        "(float[a, b] x, float[n] z) => (float[n] y) { y = Reshape(x, to) }", to=[-1]
    )
    assert "stale" in report(model, assume="a*b <= n")["warnings"][0]
    assert not report(model, assume=["a*b <= n", "a*b >= n"])["warnings"]


def test_an_initializer_that_is_an_input_is_only_a_default():
    body = "(float[n, 6] x, int64[2] target) => (float[?, ?] y) { y = Reshape(x, target) }"
    model = onnx_model(body, target=[-1, 3])
    assert "target_1" in str(report(model)["values"]["y"]["shape"])
    assert report(model, freeze_defaults=True)["values"]["y"]["shape"] == ["2*n", 3]
    old = onnx_model(body, opset=8, ir_version=3, target=[-1, 3])
    assert report(old)["values"]["y"]["shape"] == ["2*n", 3]


@pytest.mark.parametrize("place", ["beside", "outside", "missing"])
def test_an_external_constant_is_read_from_the_models_folder_only(tmp_path, place):
    (folder := tmp_path / "model").mkdir()
    path = folder / "model.onnx"
    onnx.save(encoder(), path, save_as_external_data=True, location="data", size_threshold=0)
    if place == "missing":
        (folder / "data").unlink()
    elif place == "outside":
        (folder / "data").rename(tmp_path / "data")
        model = onnx.load(path, load_external_data=False)
        for tensor in model.graph.initializer:
            tensor.external_data[0].value = "../data"
        path.write_bytes(model.SerializeToString())
    values = report(path)["values"]
    assert values["product"]["shape"] == ["batch", "seq", 6]
    assert (values["y"]["shape"] == ["batch*seq", 6]) is (place == "beside")


def test_an_opset_newer_than_the_rules_gets_a_warning():
    model = onnx_model("(float[n] x) => (float[n] y) { y = Relu(x) }", opset=99)
    assert "opset 99 of onnx is newer" in report(model)["warnings"][0]


def test_reading_needs_only_the_message_classes_and_the_package_still_works_afterwards(tmp_path):
    onnx.save(encoder(), tmp_path / "model.onnx")
    code = """
import sys, symshape
annotated = symshape.annotate("model.onnx")
assert "numpy" not in sys.modules
import onnx
assert type(annotated) is onnx.ModelProto is onnx.onnx_ml_pb2.ModelProto
onnx.checker.check_model(annotated, full_check=True)
"""
    subprocess.run([sys.executable, "-c", code], check=True, cwd=tmp_path)
