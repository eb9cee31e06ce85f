"""Small models in ONNX's text form, and what onnxruntime makes of them."""

import numpy as np
import onnx
import onnxruntime


def parsed(text, opset=18):
    return onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["" : {opset}]> g {text}')


def kinds(model):
    return [node.op_type for node in model.graph.node if node.op_type != "Constant"]


def ramp(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


def outputs(model, **feeds):
    """None if the run fails."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    source = model.SerializeToString() if isinstance(model, onnx.ModelProto) else model
    session = onnxruntime.InferenceSession(source, options)
    native = onnxruntime.capi.onnxruntime_pybind11_state
    try:
        arrays = session.run(None, feeds)
    except (native.Fail, native.InvalidArgument, native.RuntimeException):
        return None
    return {
        o.name: (x.shape, x.tolist()) for o, x in zip(session.get_outputs(), arrays, strict=True)
    }
