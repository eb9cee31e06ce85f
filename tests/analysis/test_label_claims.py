"""A label such as `n + 1` gets a warning only if the ops contradict it."""

import onnx.parser
import pytest

import symshape


def warnings_for(label, body):
    model = onnx.parser.parse_model(f"""
    <ir_version: 10, opset_import: ["" : 18]>
    labelled (float[1, 1, n] x, float[1, 1, m] y) => (float[?, ?, ?] z) {{ {body} }}""")
    model.graph.input[1].type.tensor_type.shape.dim[2].dim_param = label
    return symshape.infer(model).to_dict()["warnings"]


DOUBLED = "twice = Concat <axis = 2> (x, x)  z = Concat <axis = 1> (twice, y)"
POOLED = "z = MaxPool <kernel_shape = [9]> (y)"
BROADCAST = "z = Add (x, y)"


@pytest.mark.parametrize(
    ("label", "body"), [("2*n", DOUBLED), ("n + 1", POOLED), ("n + 1", BROADCAST)]
)
def test_a_label_that_the_ops_allow_passes(label, body):
    assert warnings_for(label, body) == []


def test_a_label_that_is_right_only_at_small_sizes_is_named():
    (warning,) = warnings_for("n + 1", DOUBLED)
    assert "but the ops need 2*n" in warning


def test_a_label_that_the_ops_rule_out_is_named():
    (warning,) = warnings_for("5 - n", POOLED)
    assert "but the ops rule that out" in warning
