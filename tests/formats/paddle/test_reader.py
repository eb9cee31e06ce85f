import json
from pathlib import Path

import numpy as np
import pytest

import symshape
from symshape.cli import main
from tests.formats.models import paddle_document


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_program_reads_the_same_however_it_was_saved(tmp_path, encoding):
    text = "\n" + json.dumps(paddle_document(), indent=1)
    (path := tmp_path / "program").write_text(text, encoding, newline="\r\n")
    report = symshape.infer(path).to_dict()
    assert report["inputs"] == {"x": {"dtype": "float32", "shape": ["x_0", 4]}}
    assert report["values"]["%3"]["shape"] == report["outputs"]["out"]["shape"] == ["x_0", 6]


def test_annotating_corrects_a_false_result_type():
    annotated = symshape.annotate(json.dumps(paddle_document()).encode())
    matmul = annotated["program"]["regions"][0]["blocks"][0]["ops"][2]
    assert matmul["O"][0]["TT"]["D"][1] == [-1, 6]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.needs("paddle")
def test_a_real_export_is_read_annotated_and_still_runs(tmp_path):
    import paddle

    layers = paddle.nn.Sequential(
        paddle.nn.Conv2D(3, 4, 3, stride=2),
        paddle.nn.Conv2DTranspose(4, 2, 3, stride=2, output_padding=1),
        paddle.nn.Flatten(2),
    )
    spec = paddle.static.InputSpec([None, 3, None, None], name="x")
    paddle.jit.save(layers, str(tmp_path / "model"), [spec])
    (tmp_path / "out").mkdir()
    assert (
        main(["annotate", str(tmp_path / "model.json"), "-o", str(tmp_path / "out/new.json")]) == 0
    )

    loaded, x = paddle.jit.load(str(tmp_path / "out/new")), paddle.rand([2, 3, 9, 12])
    np.testing.assert_allclose(loaded(x).numpy(), layers(x).numpy(), atol=1e-5)
    for model in tmp_path / "out/new.json", loaded.program():
        outputs = symshape.infer(model, shapes={"x": "2,3,9,12"}).to_dict()
        assert layers(x).shape in [entry.get("shape") for entry in outputs["values"].values()]


def test_a_program_reads_the_same_whether_or_not_it_is_to_be_written(tmp_path):
    content = (Path(__file__).parents[3] / "examples/sampler.json").read_bytes().strip()
    content = content[:-1] + b',"symshape":{"format_version":1,"contract":["logits_1 == 9"]}}'
    (path := tmp_path / "model.json").write_bytes(content)
    report = symshape.infer(path).to_dict()
    assert report["constraints"][0]["expr"] == "logits_1 == 9"
    assert symshape.infer(symshape.load(path)).to_dict() == report
    for cut in 1000, -3:
        path.write_bytes(content[:cut])
        with pytest.raises(symshape.ModelError, match="cut short"):
            symshape.infer(path)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.needs("paddle")
def test_checking_loads_a_model_with_state_that_is_not_saved(tmp_path):
    import paddle

    spec = paddle.static.InputSpec([None, None, 3], name="x")
    paddle.jit.save(paddle.nn.GRU(3, 2), str(tmp_path / "model"), [spec])
    assert main(["check", str(tmp_path / "model.json")]) == 0


@pytest.mark.parametrize("indent", [None, 1])
def test_each_op_keeps_its_own_label(indent):
    labels = ["/a/", "/b/", "", 'a "quoted" one', "back\\slash", "層", '"},"N":"struct_name"}]']
    document = paddle_document()
    ops = document["program"]["regions"][0]["blocks"][0]["ops"]
    for number, label in enumerate(labels, 10):
        named = {"AT": {"#": "0.a_str", "D": label}, "N": "struct_name"}
        result = ops[2]["O"][0] | {"%": number}
        ops.append({"#": "1.relu", "A": [named], "I": [{"%": 3}], "O": [result]})
    text = json.dumps(document, indent=indent, separators=(",", ":"), ensure_ascii=False)
    added = symshape.load(text.encode()).ops[-len(labels) :]
    assert [op.label for op in added] == labels
    assert not any(op.attributes for op in added)
