import io

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

import symshape
from tests.rules.harness import checked_in_programs

DOMAIN = "org.pytorch.aten"


def result_of(op_type, *arguments, dtype=TensorProto.FLOAT, **attributes):
    """The first argument is the input `x[n, 4]`, and the others are constants."""
    names = ["" if x is None else f"c{i}" for i, x in enumerate(arguments)]
    nodes = [
        helper.make_node(
            "Constant",
            [],
            [name],
            value=x if type(x) is str else numpy_helper.from_array(np.array(x)),
        )
        for name, x in zip(names, arguments, strict=True)
        if name
    ]
    nodes.append(helper.make_node(op_type, ["x", *names], ["y"], domain=DOMAIN, **attributes))
    x = helper.make_tensor_value_info("x", dtype, ["n", 4])
    graph = helper.make_graph(nodes, "g", [x], [helper.make_empty_tensor_value_info("y")])
    found = symshape.infer(helper.make_model(graph)).to_dict()["outputs"]["y"]
    return found["dtype"], found["shape"]


def test_the_operands_tell_the_overload():
    assert result_of("ATen", None, operator="sum") == ("float32", [])
    assert result_of("ATen", [1], True, 7, operator="sum") == ("float64", ["n", 1])


def test_a_node_may_bear_the_name_of_its_op():
    assert result_of("unfold", 1, 2, 1) == ("float32", ["n", 3, 2])


def test_a_string_is_an_argument():
    arguments = dict(dtype=TensorProto.INT64, operator="div")
    assert result_of("ATen", 2, "floor", **arguments) == ("int64", ["n", 4])
    assert result_of("ATen", 2, None, **arguments) == ("float32", ["n", 4])


def test_overloads_that_differ_must_be_named():
    arguments = dict(dtype=TensorProto.INT64, operator="mul")
    assert result_of("ATen", 0.5, **arguments) == (None, None)
    assert result_of("ATen", 0.5, overload_name="Scalar", **arguments) == ("float32", ["n", 4])


@pytest.mark.needs("torch")
@pytest.mark.filterwarnings("ignore")
@checked_in_programs(f"{DOMAIN}.ATen")
def test_a_real_export_has_the_shapes_of_its_model():
    import torch

    class Net(torch.nn.Module):
        def forward(self, x):
            folded = torch.diag_embed(x).unfold(0, 2, 1)
            return folded, *torch.cummax(x, 1), *x.median(1, True), *x.kthvalue(2, 0)

    file, fallback = io.BytesIO(), torch.onnx.OperatorExportTypes.ONNX_ATEN_FALLBACK
    names = dict(input_names=["x"], dynamic_axes={"x": {0: "n"}})
    torch.onnx.export(
        Net(), (torch.ones(3, 4),), file, dynamo=False, operator_export_type=fallback, **names
    )
    found = symshape.evaluate_model(file.getvalue(), sizes={"n": 7})["outputs"].values()
    real = [(str(y.dtype).removeprefix("torch."), [*y.shape]) for y in Net()(torch.ones(7, 4))]
    assert [(y["dtype"], y["shape"]) for y in found] == real
    assert symshape.evaluate_model(file.getvalue(), sizes={"n": 1})["violations"]
