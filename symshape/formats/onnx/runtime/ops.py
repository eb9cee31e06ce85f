"""One ONNX op, run in onnxruntime or the reference evaluator. This runs in the child."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import RuntimeImplementationError
from onnxruntime.capi import onnxruntime_pybind11_state as native

from symshape.formats.onnx.runtime.schema import Schema
from symshape.runtimes.results import (
    Answer,
    Observed,
    Refusal,
    RuntimeTensor,
    is_in_numpy,
    observed,
)

IR_VERSION = 10
USUAL_OPSET = 21  # of the default domain, beside an op of another

onnxruntime.set_default_logger_severity(4)


def schemas(domain: str, op_type: str) -> list[Schema]:
    """Every version of an op, oldest first."""
    found = {
        schema.since_version: Schema(
            schema.since_version,
            {name: int(attribute.type) for name, attribute in schema.attributes.items()},
            [_input(schema, given) for given in schema.inputs],
            schema.max_output,
        )
        for schema in _all_schemas().get((domain, op_type), [])
    }
    return sorted(found.values())


def _input(schema: Any, given: Any) -> tuple[str, list[str]]:
    variable = given.type_str if isinstance(schema, onnx.defs.OpSchema) else given.typeStr
    allowed = {c.type_param_str: c.allowed_type_strs for c in schema.type_constraints}
    return variable, list(allowed.get(variable, [variable]))


@cache
def _all_schemas() -> dict[tuple[str, str], list[Any]]:
    found: dict[tuple[str, str], list[Any]] = {}
    for schema in [*native.get_all_operator_schema(), *onnx.defs.get_all_schemas_with_history()]:
        found.setdefault((schema.domain, schema.name), []).append(schema)
    return found


@cache
def _kernels() -> dict[tuple[str, str], set[tuple[int, int]]]:
    """For each op that onnxruntime has kernels for, their ranges of versions."""
    found: dict[tuple[str, str], set[tuple[int, int]]] = {}
    for kernel in native.get_all_opkernel_def():
        found.setdefault((kernel.domain, kernel.op_name), set()).add(kernel.version_range)
    return found


def runs_natively(domain: str, op_type: str, version: int) -> bool:
    """Whether onnxruntime has a kernel for the op, or can turn it into other ops or a weight."""
    if (domain, op_type) == ("", "Constant"):
        return True
    if any(first <= version <= last for first, last in _kernels().get((domain, op_type), ())):
        return True
    known = [s for s in _all_schemas()[domain, op_type] if s.since_version <= version]
    newest = [s for s in known if s.since_version == max(k.since_version for k in known)]
    ours: list[Any] = [s for s in newest if isinstance(s, onnx.defs.OpSchema)]
    return len(ours) < len(newest) and any(
        schema.has_function or schema.has_context_dependent_function for schema in ours
    )


def session_for(model: bytes, folder: str = "") -> Any:
    """A session that runs each op as it stands. External weights are looked for in the folder."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_cpu_mem_arena = options.enable_mem_pattern = options.enable_mem_reuse = False
    options.log_severity_level = 4
    if folder:
        key = "session.model_external_initializers_file_folder_path"
        options.add_session_config_entry(key, folder)
    return onnxruntime.InferenceSession(
        model, options, ["CPUExecutionProvider"], enable_fallback=False
    )


_remembered_session = lru_cache(256)(session_for)


def run_session(session: Any, feeds: dict[str, Any]) -> list[Observed]:
    if all(is_in_numpy(output.type) for output in session.get_outputs()):
        return [observed(value) for value in session.run(None, feeds)]
    wrapped = {name: onnxruntime.OrtValue.ortvalue_from_numpy(x) for name, x in feeds.items()}
    return [_wrapped_result(value) for value in session.run_with_ort_values(None, wrapped)]


def _wrapped_result(value: Any) -> Observed:
    if not (value.has_value() and value.is_tensor()):
        return None
    if is_in_numpy(value.data_type()):
        return observed(value.numpy())
    return RuntimeTensor(
        tuple(value.shape()), helper.tensor_dtype_to_np_dtype(value.element_type()).name
    )


def _declared(name: str, value: Any, fixed: bool) -> onnx.ValueInfoProto:
    """Sizes are left open, so that the kernel judges them, as in a dynamic model."""
    if isinstance(value, list):
        dtype = value[0].dtype if value else np.dtype("float32")
        return helper.make_tensor_sequence_value_info(
            name, helper.np_dtype_to_tensor_dtype(dtype), None
        )
    element = helper.np_dtype_to_tensor_dtype(value.dtype)
    return helper.make_tensor_value_info(
        name, element, value.shape if fixed else [None] * value.ndim
    )


def _attribute(name: str, value: Any, kind: int | None) -> onnx.AttributeProto:
    if isinstance(value, np.ndarray):
        value = numpy_helper.from_array(value)
    elif kind == onnx.AttributeProto.FLOAT:
        value = float(value)
    elif kind == onnx.AttributeProto.FLOATS:
        value = [float(item) for item in value]
    return helper.make_attribute(name, value, attr_type=kind)


class Node(NamedTuple):
    domain: str
    op_type: str
    version: int
    operands: list[Any]
    attributes: list[tuple[str, Any, int | None]]
    result_count: int


def _model(node: Node, *, fixed: bool = False) -> tuple[onnx.ModelProto, dict[str, Any]]:
    names = ["" if x is None else f"x{number}" for number, x in enumerate(node.operands)]
    given = {name: x for name, x in zip(names, node.operands, strict=True) if name}
    # onnxruntime cannot be fed the types that NumPy lacks, so those are weights.
    weights = {n: x for n, x in given.items() if not isinstance(x, list) and x.dtype.isbuiltin == 2}
    feeds = {name: x for name, x in given.items() if name not in weights}
    results = [f"y{number}" for number in range(node.result_count)]
    proto = helper.make_node(node.op_type, names, results, domain=node.domain)
    proto.attribute.extend([_attribute(*attribute) for attribute in node.attributes])
    graph = helper.make_graph(
        [proto],
        "op",
        [_declared(name, x, fixed) for name, x in feeds.items()],
        [helper.make_empty_tensor_value_info(name) for name in results],
        [numpy_helper.from_array(x, name) for name, x in weights.items()],
    )
    versions = {"": USUAL_OPSET} | {node.domain: node.version}
    opsets = [helper.make_opsetid(*pair) for pair in versions.items()]
    return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION), feeds


def _session(node: Node) -> tuple[Any, dict[str, Any]]:
    model, feeds = _model(node)
    try:
        return _remembered_session(model.SerializeToString()), feeds
    except native.Fail as error:
        if "ShapeInferenceError" not in str(error):
            raise
    # Some ops, such as Resize, do not load unless the length of an operand is declared.
    return _remembered_session(_model(node, fixed=True)[0].SerializeToString()), feeds


def run(fields: tuple[Any, ...]) -> Answer | Refusal:
    node = Node(*fields)
    try:
        session, feeds = _session(node)
    except (native.NotImplemented, native.Fail, native.InvalidGraph) as error:
        if "is deprecated in" in str(error):
            return Refusal(str(error), unsupported=True)
        if not isinstance(error, native.NotImplemented) and not _is_too_new(str(error)):
            raise
        answer = run_reference(fields)
        if isinstance(answer, Refusal):
            return answer
        return answer._replace(lax=(node.domain, node.op_type) in _kernels())
    return Answer("onnxruntime", run_session(session, feeds))


def _is_too_new(message: str) -> bool:
    signs = ("under development", "No Op registered", "is not a registered function/op")
    return any(sign in message for sign in signs)


def run_reference(fields: tuple[Any, ...]) -> Answer | Refusal:
    model, feeds = _model(Node(*fields))
    onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True)
    try:
        evaluator = ReferenceEvaluator(model)
    except (NotImplementedError, RuntimeImplementationError) as error:
        return Refusal(f"no runtime implements it: {error}", unsupported=True)
    results = evaluator.run(None, feeds)
    return Answer("ONNX reference", [observed(value) for value in results])
