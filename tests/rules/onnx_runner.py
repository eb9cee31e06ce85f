"""What onnxruntime says of the ops that the kit's oracle cannot call. This runs in the child."""

import numpy as np
import onnxruntime
from onnx import AttributeProto, TensorProto, helper, numpy_helper
from onnxruntime.capi import onnxruntime_pybind11_state as native

from symshape.formats.onnx.runtime.ops import Node, _all_schemas, _model, session_for
from symshape.runtimes.results import observed

_ZEROS = {AttributeProto.INT: 1, AttributeProto.FLOAT: 1.0, AttributeProto.INTS: [1]}


def _dtype(type_name):
    number = TensorProto.DataType.Value(type_name.removeprefix("tensor(")[:-1].upper())
    return helper.tensor_dtype_to_np_dtype(number)


def _with_allowed_types(node, schema):
    allowed = {c.type_param_str: c.allowed_type_strs for c in schema.type_constraints}
    chosen, operands = {}, []
    for position, x in enumerate(node.operands):
        if x is not None:
            variable = schema.inputs[min(position, len(schema.inputs) - 1)].typeStr
            types = [_dtype(name) for name in allowed.get(variable, [variable])]
            x = x.astype(chosen.setdefault(variable, x.dtype if x.dtype in types else types[0]))
        operands.append(x)
    return node._replace(operands=operands)


def loaded(fields):
    """The results that onnxruntime infers as it loads the op, with None for each open shape.

    It needs no kernel for that. Operands get a type that the schema allows, and required attributes
    that are left out get a value.
    """
    node = Node(*fields)
    known = _all_schemas()[node.domain, node.op_type]
    served = [s for s in known if hasattr(s, "deprecated") and s.since_version <= node.version]
    schema = max(served, key=lambda s: s.since_version)
    node = _with_allowed_types(node, schema)
    given = {name for name, *_ in node.attributes}
    for name, attribute in schema.attributes.items():
        if attribute.required and name not in given:
            kind = int(attribute.type)
            node.attributes.append((name, _ZEROS.get(kind, "1"), kind))
    model, feeds = _model(node, fixed=True)
    del model.graph.input[:]  # As weights, the operands show their contents too.
    model.graph.initializer.extend(numpy_helper.from_array(x, name) for name, x in feeds.items())
    names = list(model.graph.node[0].output)
    try:
        found = _static_results(model)
    except native.Fail:  # An op may allow its optional results only in other modes.
        for position, result in enumerate(schema.outputs[: len(names)]):
            if result.option.name == "Optional":
                model.graph.node[0].output[position] = ""
                model.graph.output.remove(helper.make_empty_tensor_value_info(names[position]))
        found = _static_results(model)
    return [found.get(name) for name in names]


def _static_results(model):
    options = onnxruntime.SessionOptions()
    session = native.InferenceSession(options, model.SerializeToString(), False, False)
    fixed = [y for y in session.outputs_meta if {*map(type, y.shape)} == {int}]
    return {y.name: np.zeros(y.shape, _dtype(y.type)) for y in fixed}


def with_shared_caches(fields, pairs):
    """Run an op that needs some results bound to the memory of operands, given by position."""
    model, feeds = _model(Node(*fields))
    session = session_for(model.SerializeToString())
    values = {name: onnxruntime.OrtValue.ortvalue_from_numpy(x) for name, x in feeds.items()}
    binding = session.io_binding()
    for name, value in values.items():
        binding.bind_ortvalue_input(name, value)
    for position, output in enumerate(session.get_outputs()):
        if position in pairs:
            binding.bind_ortvalue_output(output.name, values[f"x{pairs[position]}"])
        else:
            binding.bind_output(output.name)
    session.run_with_iobinding(binding)
    return observed(binding.copy_outputs_to_cpu())


def with_sparse_operand(fields):
    """Run an op whose first operand is a sparse matrix."""
    model, feeds = _model(Node(*fields))
    dense = feeds.pop("x0")
    sparse_type = helper.make_sparse_tensor_type_proto(TensorProto.FLOAT, [None, None])
    model.graph.input[0].type.CopyFrom(sparse_type)
    items, places = dense[dense != 0], np.ascontiguousarray(np.argwhere(dense))
    cpu = onnxruntime.OrtDevice.make("cpu", 0)
    matrix = onnxruntime.SparseTensor.sparse_coo_from_numpy(
        np.array(dense.shape), items, places, cpu
    )
    values = {name: onnxruntime.OrtValue.ortvalue_from_numpy(x) for name, x in feeds.items()}
    values["x0"] = onnxruntime.OrtValue.ort_value_from_sparse_tensor(matrix)
    results = session_for(model.SerializeToString()).run_with_ort_values(None, values)
    return observed([y.numpy() for y in results])


def with_feeds(model, feeds):
    """Run a whole model on inputs that need not be arrays."""
    return observed(session_for(model).run(None, feeds))


def as_it_is(fields):
    """Run an op, whose attributes may be subgraphs."""
    model, feeds = _model(Node(*fields))
    return with_feeds(model.SerializeToString(), feeds)


def without_first_result(fields):
    """Run an op that gives its other results only if the first is left out."""
    model, feeds = _model(Node(*fields))
    model.graph.node[0].output[0] = ""
    del model.graph.output[0]
    return [None, *with_feeds(model.SerializeToString(), feeds)]
