import numpy as np
import onnx
import onnxruntime
import pytest

import symshape
from symshape import compat
from symshape.cli import main
from tests.formats.models import encoder, onnx_model

X = {"x": np.random.default_rng(0).random((2, 3, 4), np.float32)}


def run(model):
    return onnxruntime.InferenceSession(model).run(None, X)[0]


def types(graph):
    infos = *graph.input, *graph.value_info, *graph.output
    return {info.name: onnx.helper.printable_type(info.type) for info in infos}


def test_every_value_gets_its_type_and_nothing_else_changes():
    model = encoder()
    annotated = symshape.annotate(model)
    assert model == encoder()
    assert types(annotated.graph)["product"] == "FLOAT, batchxseqx6"
    assert types(annotated.graph)["y"] == "FLOAT, batch*seqx6"
    assert annotated.graph.node == model.graph.node
    assert annotated.graph.initializer == model.graph.initializer
    onnx.checker.check_model(annotated, full_check=True)
    assert symshape.annotate(annotated).SerializeToString() == annotated.SerializeToString()


def test_subgraphs_are_described_too():
    model = onnx_model("""(float[n, 4] x, bool c) => (float[?, ?] y) {
        y = If(c) <
            then_branch = a () => (float[?, ?] t) {
                twice = Concat<axis = 0>(x, x)  t = Relu(twice)
            },
            else_branch = b () => (float[?, ?] e) { e = Relu(x) }>
    }""")
    annotated = symshape.annotate(model)
    assert types(annotated.graph.node[0].attribute[0].g) == dict.fromkeys(
        ["twice", "t"], "FLOAT, 2*nx4"
    )
    onnx.checker.check_model(annotated, full_check=True)


def test_declarations_travel_with_the_annotations():
    model = onnx_model("(float[?] x) => (float[?] y) { y = Slice(x, a, b) }", a=[0], b=[512])
    annotated = symshape.annotate(model, shapes={"x": "seq"}, assume="seq <= 512")
    assert types(annotated.graph) == {"x": "FLOAT, seq", "y": "FLOAT, seq"}
    report = symshape.infer(annotated).to_dict()
    assert [fact["expr"] for fact in report["constraints"]] == ["seq <= 512"]
    assert not report["warnings"]
    assert symshape.annotate(annotated) == annotated


@pytest.mark.parametrize("out", ["model.onnx", "again.onnx", "other/model.onnx"])
def test_external_data_resolves_from_the_output(tmp_path, out):
    path = tmp_path / "model.onnx"
    onnx.save(encoder(), path, save_as_external_data=True, location="data", size_threshold=64)
    (tmp_path / "other").mkdir()
    (tmp_path / "other/data").write_bytes(b"another model's")
    assert main(["annotate", str(path), "-o", str(tmp_path / out)]) == 0
    np.testing.assert_array_equal(run(tmp_path / out), run(encoder().SerializeToString()))
    assert (tmp_path / "other/data").read_bytes() == b"another model's"


def test_a_failed_write_leaves_the_old_file_whole(tmp_path, monkeypatch, capsys):
    onnx.save(encoder(), path := tmp_path / "model.onnx")

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(type(path), "replace", full)
    assert main(["annotate", str(path), "-o", str(path)]) == 2
    assert "no space left" in capsys.readouterr().err
    assert onnx.load(path) == encoder() and list(tmp_path.iterdir()) == [path]


def test_the_stand_in_takes_its_arguments_by_position_and_never_merges():
    model = onnx_model("(float[a] x, float[b] z) => (float[?] y) { y = Add(x, z) }")
    annotated = compat.SymbolicShapeInference.infer_shapes(model, 2**31 - 1, True, True, 0)
    assert types(annotated.graph)["y"] == "FLOAT, broadcast(a, b)"
    model.opset_import[0].version = 6
    assert compat.SymbolicShapeInference.infer_shapes(model) is None


def test_onnxruntimes_preprocessing_works_with_the_stand_in(tmp_path, monkeypatch):
    from onnxruntime.quantization import shape_inference
    from onnxruntime.tools import symbolic_shape_infer

    for module in shape_inference, symbolic_shape_infer:
        stand_in = compat.SymbolicShapeInference
        monkeypatch.setattr(module, "SymbolicShapeInference", stand_in, raising=False)
    monkeypatch.chdir(tmp_path)
    shape_inference.quant_pre_process(encoder(), "out.onnx")
    assert types(onnx.load("out.onnx").graph)["y"] == "FLOAT, batch*seqx6"


@pytest.mark.parametrize("flags", [[], ["--all_tensors_to_one_file"]])
def test_the_stand_ins_command_saves_external_data(tmp_path, flags):
    onnx.save(encoder(), tmp_path / "in.onnx")
    paths = ["--input", str(tmp_path / "in.onnx"), "--output", str(tmp_path / "out.onnx")]
    external = ["--save_as_external_data", "--external_data_size_threshold", "90"]
    assert compat.main([*paths, *external, "--auto_merge", *flags]) == 0
    assert len(list(tmp_path.iterdir())) == 3
    np.testing.assert_array_equal(run(tmp_path / "out.onnx"), run(tmp_path / "in.onnx"))
