"""Runs of an ONNX model in onnxruntime. This runs in the child process."""

import onnx
import onnxruntime

from tests.differential.runs import Refused, observed

onnxruntime.set_default_logger_severity(4)


def runner(saved, every_value):
    """A function from the inputs to the outputs by name, or to every top-level value."""
    model = onnx.load_model_from_string(saved)
    outputs = [output.name for output in model.graph.output]
    names = [x.name for x in model.graph.input] + [n for op in model.graph.node for n in op.output]
    for name in names if every_value else ():
        if name not in outputs:
            model.graph.output.add(name=name)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # The reuse of buffers stays on, because it believes the shapes that a file declares.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, enable_fallback=False
    )
    names = [output.name for output in model.graph.output]

    def run(feeds):
        try:
            arrays = session.run(names, feeds)
        except Exception as error:  # noqa: BLE001  (onnxruntime's errors have no common base)
            # Scan fails on every input if onnxruntime's own inference has no rank for its body's
            # outputs. The same model runs once that rank is declared.
            return Refused(str(error), is_void="must have the shape set" in str(error))
        return {n: observed(x, whole=n in outputs) for n, x in zip(names, arrays, strict=True)}

    return run
