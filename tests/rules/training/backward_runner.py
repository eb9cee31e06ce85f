"""Letting Paddle differentiate one op, and running the whole program. This runs in the child."""

from pathlib import Path
from tempfile import TemporaryDirectory

import paddle
from paddle.autograd.ir_backward import grad
from paddle.base import core

from symshape.formats.paddle.runtime.ops import _arguments, _one_op, fetched, static_program

_DIFFERENTIABLE = (paddle.float32, paddle.float64, paddle.complex64, paddle.complex128)


def run(name, fields, order):
    """The saved program with gradients up to this order, and what each op of it gave, by its id."""
    with _one_op(name, _arguments(name, fields)) as (op, feeds, values):
        operands = [values[field] for field, kind, _ in fields if kind.startswith("Tensor")]
        inputs = _differentiable(operands)
        kept = zip(op.results(), op.get_output_intermediate_status(), strict=True)
        outputs = _differentiable([result for result, is_scratch in kept if not is_scratch])
        block = op.get_parent_block()
        for made in block.ops:
            for value in made.results() if made.num_operands() else ():
                value.stop_gradient = not _differentiable([value])
        for value in inputs:
            value.stop_gradient = False
        for _ in range(order):
            # Each result is its own incoming gradient, so the gradients depend on the inputs.
            outputs = _differentiable(grad(outputs, inputs, outputs, True, True, allow_unused=True))
        saved = _saved(block.program)
        results = [value for made in block.ops for value in made.results()]
        if name in ("gru", "lstm"):
            feeds["x0"] = _one_sequence(feeds["x0"])
        if name == "einsum":  # its lists of scratch tensors cannot be fetched
            lists = op.results()[1:]
            users = [user for packed in lists for user in packed.all_used_ops()]
            items = [x for user in users if user.name() == "builtin.split" for x in user.results()]
            scratch = {x.id for x in (*lists, *items)}
            results = [paddle.pir.fake_value() if x.id in scratch else x for x in results]
        return saved, fetched(results, feeds)


def run_saved(saved, feeds):
    """What each op of a saved program gave. Each input is fed as a batch of one sequence."""
    with static_program(_loaded(saved)) as program:
        results = [value for op in program.global_block().ops for value in op.results()]
        return fetched(results, {name: _one_sequence(x) for name, x in feeds.items()})


def _differentiable(values):
    found = []
    for value in values:
        if isinstance(value, list):
            found += _differentiable(value)
        elif isinstance(value, paddle.pir.Value) and value.initialized():
            if value.is_combine():
                users = [user for user in value.all_used_ops() if user.name() == "builtin.split"]
                source = value.get_defining_op()
                is_packed = source.name() == "builtin.combine"
                items = source.operands_source() if is_packed else users and users[0].results()
                found += _differentiable(items)
            elif value.dtype in _DIFFERENTIABLE:
                found.append(value)
    return found


def _saved(program):
    with TemporaryDirectory() as folder:
        core.serialize_pir_program(program, str(path := Path(folder, "program.json")))
        return path.read_bytes()


def _loaded(saved):
    program = paddle.pir.Program()
    with TemporaryDirectory() as folder:
        (path := Path(folder, "program.json")).write_bytes(saved)
        core.deserialize_pir_program(str(path), program)
    return program


def _one_sequence(array):
    tensor = core.DenseTensor()
    tensor.set(array, paddle.CPUPlace())
    tensor.set_recursive_sequence_lengths([[size] for size in array.shape[:1]])
    return tensor


def cpu_kernels():
    kernels = core._get_registered_phi_kernels("all")
    return {name for name, keys in kernels.items() if any("CPU" in str(key) for key in keys)}


def registered(saved):
    """For each op: its operands, attributes and results, and whether it has a kernel for the CPU.

    Paddle reads the ops from a file without checking that they have any operand.
    """
    kernels, program = cpu_kernels(), _loaded(saved)
    return [
        (
            op.get_input_names(),
            op.get_attr_names(),
            op.get_output_names(),
            op.name()[6:].removesuffix("_") in kernels,
        )
        for op in program.global_block().ops
    ]
