"""Runs of a PIR program in Paddle. This runs in the child process."""

import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import paddle
from paddle.base import core
from paddle.static.nn.control_flow import Assert

from tests.differential.runs import Refused, observed


def _top_level_values(block, saved_ops):
    """The tensors by their names in a report."""
    found = {}
    for op, saved in zip(list(block.ops), saved_ops, strict=True):
        paddle.pir.set_insertion_point_after(op)
        for position, (value, result) in enumerate(zip(op.results(), saved["O"], strict=True)):
            is_scratch_space = position and value.use_empty() and not op.num_regions()
            if value.is_dense_tensor_type() and not is_scratch_space and "fetch" not in op.name():
                # A loop or an op that works in place takes over the buffer of its operand.
                is_lost = any(x.name().endswith(("_", "while")) for x in value.all_used_ops())
                found[f"%{result['%']}"] = paddle._C_ops.assign(value) if is_lost else value
    return found


def _refuse_empty_yields(block):
    """Paddle's executor drops an empty tensor that a region yields, and keeps an older value.

    docs/limits.md leaves such runs out of the promise, so an assertion ends them.
    """
    ops = list(block.ops)
    for op in ops:
        ops += [inner for region in op.blocks() for inner in region.ops]
        if op.name() == "cf.yield":
            paddle.pir.set_insertion_point(op)
            for value in op.operands_source():
                if value.is_dense_tensor_type() and value.ndim:
                    Assert(paddle.numel(value) > 0)


def runner(saved, every_value):
    """A function from the inputs to the outputs by name, or to every top-level value."""
    paddle.enable_static()
    program = paddle.pir.Program()
    with TemporaryDirectory() as folder:
        (path := Path(folder, "model.json")).write_bytes(saved)
        core.deserialize_pir_program(str(path), program)
    block = program.global_block()
    with paddle.static.program_guard(program, paddle.pir.Program()):
        saved_ops = json.loads(saved)["program"]["regions"][0]["blocks"][0]["ops"]
        fetches = [op for op in block.ops if op.name() == "pd_op.fetch"]
        values = _top_level_values(block, saved_ops) if every_value else {}
        paddle.pir.set_insertion_point_to_block_end(block)
        outputs = {op.attrs()["name"]: paddle.assign(op.operand_source(0)) for op in fetches}
        for op in fetches:
            block.remove_op(op)
        _refuse_empty_yields(block)
    paddle.disable_static()
    values |= outputs

    @cache
    def prepared():
        return paddle.static.Executor(paddle.CPUPlace()), core.Scope()

    def run(feeds):
        # A used executor is quicker, but a new array may hold the items of an earlier run in it.
        if b"create_array" in saved:
            prepared.cache_clear()
        executor, scope = prepared()
        paddle.enable_static()
        try:
            arrays = executor.run(program, feeds, list(values.values()), scope=scope)
        except Exception as error:  # noqa: BLE001  (Paddle refuses with every kind of error)
            return Refused(str(error), is_void="AssertOp" in str(error))
        finally:
            paddle.disable_static()
        return {n: observed(x, whole=n in outputs) for n, x in zip(values, arrays, strict=True)}

    return run
