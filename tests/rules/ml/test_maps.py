"""The ops that take a map, which the kit cannot feed."""

import pytest
from onnx import TensorProto, helper

import symshape
from tests.rules.harness import checked_in_programs
from tests.rules.onnx_oracles import in_child

CASES = [
    ("DictVectorizer", dict(int64_vocabulary=[1, 2, 7])),
    ("CastMap", dict(cast_to="TO_INT64", map_form="SPARSE", max_map=5)),
    ("CastMap", dict(cast_to="TO_STRING", map_form="SPARSE", max_map=3)),
    ("CastMap", {}),
]


@checked_in_programs("ai.onnx.ml.DictVectorizer", "ai.onnx.ml.CastMap")
@pytest.mark.parametrize(("op_type", "attributes"), CASES)
def test_a_map_becomes_one_row(op_type, attributes):
    floats = helper.make_tensor_type_proto(TensorProto.FLOAT, [])
    x = helper.make_value_info("x", helper.make_map_type_proto(TensorProto.INT64, floats))
    node = helper.make_node(op_type, ["x"], ["y"], domain="ai.onnx.ml", **attributes)
    graph = helper.make_graph([node], "g", [x], [helper.make_empty_tensor_value_info("y")])
    opsets = [helper.make_opsetid("ai.onnx.ml", 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
    maps = {1: 1.0}, {1: 1.0, 2: 3.0}
    runs = [in_child("with_feeds", model.SerializeToString(), {"x": each})[0] for each in maps]
    y = symshape.infer(model).to_dict()["outputs"]["y"]
    assert y["dtype"] == runs[0].dtype
    for size, first, second in zip(y["shape"], *[run.shape for run in runs], strict=True):
        assert size == first if first == second else isinstance(size, str)
