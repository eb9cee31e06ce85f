"""Small models in ONNX's text form, and what onnxruntime makes of them."""

import warnings

import numpy as np
import onnx
import onnxruntime

import symshape


def parsed(text, opset=18):
    return onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["" : {opset}]> g {text}')


def kinds(model):
    return [node.op_type for node in model.graph.node if node.op_type != "Constant"]


def ramp(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


def session(model):
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    source = model.SerializeToString() if isinstance(model, onnx.ModelProto) else model
    return onnxruntime.InferenceSession(source, options)


def outputs(model, **feeds):
    """None if the run fails."""
    loaded = session(model)
    native = onnxruntime.capi.onnxruntime_pybind11_state
    try:
        arrays = loaded.run(None, feeds)
    except (native.Fail, native.InvalidArgument, native.RuntimeException):
        return None
    return {
        o.name: (x.shape, x.tolist()) for o, x in zip(loaded.get_outputs(), arrays, strict=True)
    }


def noise(*shape):
    return 4 * np.random.default_rng(0).standard_normal(shape, np.float32)


def assert_rewritten(model, target, shapes, without="", dtype=np.float32):
    """It gives the same outputs for an input `x` of each shape, and has none of these ops."""
    with warnings.catch_warnings(action="error"):
        simple = symshape.simplify(model, target=target)
    assert set(without.split()) <= set(kinds(model)) - set(kinds(simple))
    sessions = [session(each) for each in (simple, model)]
    for shape in shapes:
        runs = [each.run(None, {"x": noise(*shape).astype(dtype)}) for each in sessions]
        for got, wanted in zip(*runs, strict=True):
            np.testing.assert_allclose(got, wanted, atol=1e-4, strict=True)
    return simple
