"""One op in Paddle's older program format. This runs in the runtime's process.

Many fused ops have no Python entry, because only Paddle's passes write them. The older format can
hold any of them, and it uses the same shape checks and kernels as PIR.
"""

from contextlib import contextmanager
from itertools import count

import paddle
from paddle.base import core, framework

from symshape.formats.paddle.runtime.ops import _dense
from tests.rules.fused.stub_kernels import ensure_kernel

_UNSET_SHAPE, _UNSET_TYPE = (-1,) * 7, "complex128"
_RENAMED = {"data_format": "data_layout", "runtime_shape": "ALL_KERNELS_MUST_COMPUTE_RUNTIME_SHAPE"}


def _type_code(name):
    return framework.convert_to_proto_type(getattr(paddle, name)) if name else -1


def _attributes(proto, fields):
    """Each attribute's type and value, under its name in the older format."""
    names = {attribute.name.replace("_", "").lower(): attribute.name for attribute in proto.attrs}
    types, values = {}, {}
    for name, kind, value in fields:
        if not kind.startswith("Tensor"):
            old = names.get(name.replace("_", "").lower()) or _RENAMED[name]
            types[old] = kind
            values[old] = list(value) if isinstance(value, tuple) else value
            if kind == "DataType":
                values[old] = int(_type_code(value))
    return types, values


@contextmanager
def _program():
    with paddle.pir_utils.OldIrGuard():
        paddle.enable_static()
        try:
            with paddle.static.program_guard(program := framework.Program(), framework.Program()):
                yield program
        finally:
            paddle.disable_static()


def _append(block, name, fields, counts):
    """Add the op, and give its results and the name and array of each variable that it reads."""
    proto, numbers = framework.OpProtoHolder.instance().get_op_proto(name), count()
    operands = [(operand, value) for operand, kind, value in fields if kind.startswith("Tensor")]
    inputs, feeds = {}, []

    def variable(shape, dtype):
        return block.create_var(name=f"v{next(numbers)}", shape=shape, dtype=_type_code(dtype))

    for slot, (operand, value) in zip(proto.inputs, operands, strict=False):
        for x in value if isinstance(value, list) else [] if value is None else [value]:
            inputs.setdefault(slot.name, []).append(made := variable(x.shape, x.dtype.name))
            feeds.append((operand, made.name, x))
    results = [
        [variable(_UNSET_SHAPE, _UNSET_TYPE) for _ in range(1 if number is None else number)]
        for number in counts
    ]
    outputs = {slot.name: made for slot, made in zip(proto.outputs, results, strict=True) if made}
    types, values = _attributes(proto, fields)
    ensure_kernel(name.removesuffix("_auto"), proto, types)
    block.append_op(type=name, inputs=inputs, outputs=outputs, attrs=values)
    return results, feeds


def _each(results, counts, describe):
    return [
        describe(group[0]) if number is None else [describe(result) for result in group]
        for group, number in zip(results, counts, strict=True)
    ]


def _declared(result):
    if tuple(result.shape) == _UNSET_SHAPE:
        return None
    dtype = paddle.pir.core.vartype_to_datatype[result.desc.dtype()].name.lower()
    return tuple(result.shape), None if dtype == _UNSET_TYPE else dtype


def declared(name, fields, counts):
    """The shape and type that Paddle gives each result as it builds the op, where it gives them.

    `counts` has the length of each result that is a list, and None for the others.
    """
    with _program() as program:
        results, _ = _append(program.global_block(), name, fields, counts)
        return _each(results, counts, _declared)


def run(name, fields, counts, lengths):
    """Run the op's CPU kernel. `lengths` cuts some of the operands into sequences."""
    with _program() as program, paddle.static.scope_guard(scope := core.Scope()):
        results, feeds = _append(program.global_block(), name, fields, counts)
        for operand, label, x in feeds:
            tensor = scope.var(label).get_tensor()
            tensor.set(x, paddle.CPUPlace())
            if operand in lengths:
                tensor.set_recursive_sequence_lengths(lengths[operand])
        for variable in program.list_vars():
            variable.persistable = True  # so that it stays in the scope
        paddle.static.Executor(paddle.CPUPlace()).run(program)
        return _each(results, counts, lambda x: _dense(scope.find_var(x.name).get_tensor()))
