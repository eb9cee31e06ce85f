"""`simplify` keeps the quantization annotations of the tensors that it keeps."""

import onnx
import pytest

import symshape

TEXT = """<ir_version: 9, opset_import: ["": 18]>
g (float[n] x) => (float[?] y) <float outer = {0.5}, bool yes = {1}> {
    dead = Neg(x)
    y = If(yes) <
        then_branch = a () => (float[?] r) <float inner = {0.25}> { t = Relu(x)  r = Tanh(t) },
        else_branch = b () => (float[?] r) <float inner = {2.0}> { t = Abs(x)  r = Exp(t) }
    >
}"""


@pytest.mark.parametrize(
    ("place", "tensor", "scale", "expected"),
    [
        (None, "x", "outer", {"x": 0.5}),
        (None, "y", "outer", {"y": 0.5}),
        (None, "dead", "outer", {}),
        (0, "t", "inner", {"t": 0.25}),
        (0, "r", "outer", {"y": 0.5}),
        (1, "t", "inner", {}),
    ],
)
def test_an_annotation_follows_its_tensor(place, tensor, scale, expected):
    model = onnx.parser.parse_model(TEXT)
    graph = model.graph if place is None else model.graph.node[1].attribute[place].g
    entry = graph.quantization_annotation.add(tensor_name=tensor)
    entry.quant_parameter_tensor_names.add(key="SCALE_TENSOR", value=scale)
    written = symshape.simplify(model, target="tvm").graph
    stored = {t.name: onnx.numpy_helper.to_array(t).item() for t in written.initializer}
    assert {
        entry.tensor_name: stored.pop(entry.quant_parameter_tensor_names[0].value)
        for entry in written.quantization_annotation
    } == expected
    assert not stored
