"""Letting Paddle differentiate one op, and running the whole program. This runs in the child."""

from pathlib import Path
from tempfile import TemporaryDirectory

import paddle
from paddle.autograd.ir_backward import grad
from paddle.base import core

from symshape.formats.paddle.runtime.ops import _arguments, _one_op, fetched

_DIFFERENTIABLE = (paddle.float32, paddle.float64, paddle.complex64, paddle.complex128)


def run(name, fields, order, ragged):
    """The saved program with gradients up to this order, and what each op of it gave, by its id.

    The operands that `ragged` names are fed as batches of one sequence.
    """
    paddle.set_flags({"FLAGS_use_stride_kernel": True})  # the gradients of views need it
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
            seeds = [paddle.assign(value) for value in outputs]
            outputs = _differentiable(grad(outputs, inputs, seeds, True, True, allow_unused=True))
        saved = _saved(block.program)
        results = [value for made in block.ops for value in made.results()]
        for field in ragged:
            feeds[values[field].name] = _one_sequence(feeds[values[field].name])
        return saved, fetched(results, feeds)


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


def _one_sequence(array):
    tensor = core.DenseTensor()
    tensor.set(array, paddle.CPUPlace())
    tensor.set_recursive_sequence_lengths([[len(array)]])
    return tensor
