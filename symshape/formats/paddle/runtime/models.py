"""Running a whole Paddle program. This runs in the child."""

from __future__ import annotations

import json
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import paddle
from paddle.base import core, libpaddle
from paddle.static.nn.control_flow import Assert

from symshape.formats.paddle.runtime.ops import Fetcher, static_program
from symshape.runtimes.results import Observed
from symshape.runtimes.weights import random_weight

_OUTPUT_NAMES = {"pd_op.fetch": "name", "builtin.shadow_output": "output_name"}  # by attribute


class _Loaded(NamedTuple):
    program: Any
    fetch: Fetcher
    names: list[str]
    unread: set[str]  # the later results of an op that nothing reads
    yielded: list[str]  # the results of branches and loops that are no vectors


def _load_weights(program: Any, scope: Any, weights: Path | None) -> None:
    ops = [op for op in program.global_block().ops if op.name() == "builtin.parameter"]
    values = {op.attrs()["parameter_name"]: op.result(0) for op in ops}
    place = paddle.CPUPlace()
    executor = paddle.static.Executor(place)._default_executor
    libpaddle.pir.create_loaded_parameter(list(values.values()), scope, executor)
    tensors = {name: scope.var(name).get_tensor() for name in sorted(values)}
    # State that is not persistable, such as an RNN's dropout state, is not in the file.
    saved = {name: t for name, t in tensors.items() if weights and values[name].persistable}
    if saved:
        core.load_combine_func(str(weights), list(saved), list(saved.values()), False, place)
    for name, value in values.items():
        if name in saved:
            continue
        dtype = np.dtype(str(value.dtype).removeprefix("paddle."))
        tensors[name].set(random_weight(value.shape, dtype), place)


def _program_and_scope(saved: bytes, weights: Path | None) -> tuple[Any, Any]:
    program, scope = paddle.pir.Program(), core.Scope()
    with TemporaryDirectory() as folder:
        (path := Path(folder, "model.json")).write_bytes(saved)
        core.deserialize_pir_program(str(path), program)
    _load_weights(program, scope, weights)
    return program, scope


def _result_ids(saved_op: Any) -> list[str]:
    return [f"%{result['%']}" for result in saved_op["O"]]


def _watched(program: Any, saved_ops: list[Any]) -> tuple[dict[str, Any], set[str]]:
    """The values to fetch, by their ids in the file, and those that may be scratch space."""
    block, found, unread = program.global_block(), {}, set()
    for op, saved in zip(list(block.ops), saved_ops, strict=True):
        if op.name() == "pd_op.fetch":
            block.remove_op(op)
        elif saved["#"] not in ("p", "1.data"):
            paddle.pir.set_insertion_point_after(op)
            pairs = list(zip(_result_ids(saved), op.results(), strict=True))
            unread |= {name for name, value in pairs[1:] if value.use_empty()}
            for name, value in pairs:
                # A later op may take over its operand's buffer, so that is copied at once.
                is_read = not value.use_empty() and value.is_dense_tensor_type()
                found[name] = paddle._C_ops.assign(value) if is_read else value
    paddle.pir.set_insertion_point_to_block_end(block)
    return found, unread


def _yielded(saved_ops: list[Any], values: dict[str, Any]) -> list[str]:
    names = [name for op in saved_ops if op.get("regions") for name in _result_ids(op)]
    return [n for n in names if values[n].is_dense_tensor_type() and len(values[n].shape) != 1]


@lru_cache(1)
def _loaded(saved: bytes, weights: Path | None) -> _Loaded:
    program, scope = _program_and_scope(saved, weights)
    with static_program(program):
        saved_ops = json.loads(saved)["program"]["regions"][0]["blocks"][0]["ops"]
        values, unread = _watched(program, saved_ops)
        fetch = Fetcher(list(values.values()), scope)
        return _Loaded(program, fetch, list(values), unread, _yielded(saved_ops, values))


def prepare(saved: bytes, weights: Path | None) -> None:
    _loaded(saved, weights)


def run(saved: bytes, weights: Path | None, feeds: dict[str, Any]) -> dict[str, Observed]:
    """Every top-level value."""
    program, fetch, names, unread, yielded = _loaded(saved, weights)
    with static_program(program):
        seen = dict(zip(names, fetch(feeds), strict=True))
    if lost := [name for name in yielded if getattr(seen[name], "shape", ()) == (0,)]:
        raise ValueError(
            f"Paddle loses the shape of {lost[0]}, an empty result of a branch or loop"
        )
    # Scratch space that a CPU kernel does not need comes back as [0], of an arbitrary type.
    return {n: x for n, x in seen.items() if n not in unread or getattr(x, "shape", ()) != (0,)}


def outputs(saved: bytes, weights: Path | None, feeds: dict[str, Any]) -> dict[str, Any]:
    """The program's outputs alone, with all their elements."""
    return _outputs(*_program_and_scope(saved, weights), feeds)


def _outputs(program: Any, scope: Any, feeds: dict[str, Any]) -> dict[str, Any]:
    block, values = program.global_block(), {}
    for op in [op for op in block.ops if op.name() in _OUTPUT_NAMES]:
        values[op.attrs()[_OUTPUT_NAMES[op.name()]]] = op.operand_source(0)
        block.remove_op(op)
    with static_program(program), paddle.static.scope_guard(scope):
        paddle.seed(0)
        executor = paddle.static.Executor(paddle.CPUPlace())
        arrays = executor.run(feed=feeds, fetch_list=list(values.values()))
    return dict(zip(values, arrays, strict=True))


def outputs_unless_empty_yield(
    saved: bytes, weights: Path | None, feeds: dict[str, Any]
) -> dict[str, Any]:
    """`outputs`, but the run fails as soon as a branch or a loop yields an empty tensor."""
    program, scope = _program_and_scope(saved, weights)
    with static_program(program):
        ops = list(program.global_block().ops)
        for op in ops:
            ops += [inner for block in op.blocks() for inner in block.ops]
            if op.name() == "cf.yield":
                paddle.pir.set_insertion_point(op)
                for value in op.operands_source():
                    if value.is_dense_tensor_type():
                        Assert(paddle.numel(value) > 0)
    return _outputs(program, scope, feeds)
