"""Turning Paddle's in-place writes into new values.

A file goes on naming a value after an op has overwritten it, so following operands backwards would
miss the write. Here each reader gets the result of the last write instead. A branch or a loop that
writes an outer value gets one more result for it, and a loop carries it too. The values added for
that come after the file's own, have no name, and hold the file's value as their `source`.
"""

from __future__ import annotations

from collections.abc import Iterator

from infer_rules import ModelError
from infer_rules.core.call import Call
from symshape.ir.graph import Block, Op, Value
from symshape.ir.program import Program

_POP = "paddle.array_pop"  # the one op that writes in place without a final underscore
_LOOP = "paddle.while"


def original(value: Value) -> Value:
    """The file's value for one that the reader has added, and otherwise the value itself."""
    return value.source if isinstance(value.source, Value) else value


def _overwritten(op: Op) -> list[tuple[int, int]]:
    """The place of each operand that the op overwrites, and that of the result that it becomes."""
    if not op.operands or not op.results:
        return []
    rule = op.call.rule
    if rule is None or not rule.info.inplace:
        return [(0, 0)] if len(op.results) == 1 else []
    try:
        positions = rule.info.positions(op.attributes, len(op.operands))
    except ModelError:
        return []  # inference names the fault
    results = [result.name for result in rule.info.results[: len(op.results)]]
    return [
        (place, results.index(out))
        for name, out in rule.info.inplace.items()
        if isinstance(place := positions.get(name), int) and out in results
    ]


def _writes(program: Program) -> list[tuple[Op, Value, Value]]:
    """Each op that overwrites an operand, with the operand and the result that it becomes."""
    calls = {call for call in program.calls() if call.name.endswith("_") or call.name == _POP}
    places: dict[tuple[Call, int], list[tuple[int, int]]] = {}
    found = []
    for op in [op for op in program.walk() if op.call in calls] if calls else ():
        if (key := (op.call, len(op.operands))) not in places:
            places[key] = _overwritten(op)
        for place, out in places[key]:
            if operand := op.operands[place]:
                found.append((op, operand, op.results[out]))
    return found


def _is_seen(op: Op, overwritten: Value) -> bool:
    """Whether anything could read the value after the write. Most, as in batch norm, go unseen."""
    is_shared = len(overwritten.users) > 1 or bool(overwritten.yielded_by)
    return is_shared or overwritten.block is not op.block


class _Versions:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.buffers: dict[Value, Value] = {}  # for a write's result, the first value in its memory
        self.written: dict[Op, list[tuple[Value, Value]]] = {}  # buffers, with their new values
        self.outer_writes: dict[Op, dict[Value, None]] = {}
        self.current: dict[Value, Value] = {}

    def note(self, op: Op, operand: Value, result: Value) -> None:
        buffer = self.buffers[result] = self.buffers.get(operand, operand)
        self.written.setdefault(op, []).append((buffer, result))
        block = op.block
        while block is not buffer.block and block.parent is not None:
            self.outer_writes.setdefault(block.parent, {})[buffer] = None
            block = block.parent.block

    def latest(self, value: Value) -> Value:
        buffer = self.buffers.get(value, value)
        return self.current.get(buffer, value)

    def rewire(self, block: Block) -> Iterator[Block]:
        """It pauses at each inner block, for the caller to rewire."""
        for op in block.ops:
            buffers = list(self.outer_writes.get(op, ()))
            operands = [*op.operands, *(buffers if op.name == _LOOP else ())]
            op.operands = tuple([None if x is None else self.latest(x) for x in operands])
            before = {buffer: self.latest(buffer) for buffer in buffers}
            for inner in [region.block for region in op.regions]:
                self.current |= before
                for buffer in buffers if op.name == _LOOP else ():
                    inner.arguments.append(Value("", inner, source=buffer))
                    self.current[buffer] = inner.arguments[-1]
                yield inner
                inner.set_results(map(self.latest, (*inner.results, *buffers)))
            if buffers:
                added = [Value("", block, op, source=buffer) for buffer in buffers]
                op.results += tuple(added)
                op.call = self.program.call(op.name, dict(op.attributes), len(op.results))
                self.current |= zip(buffers, added, strict=True)
            self.current |= self.written.get(op, ())


def version_writes(program: Program) -> None:
    writes = _writes(program)
    if not any(_is_seen(op, operand) for op, operand, _ in writes):
        return
    versions = _Versions(program)
    for write in writes:
        versions.note(*write)
    stack = [versions.rewire(program.block)]
    while stack:
        if (inner := next(stack[-1], None)) is None:
            stack.pop()
        else:
            stack.append(versions.rewire(inner))
    program.block.set_results(map(versions.latest, program.block.results))
    shared = {*versions.buffers, *versions.buffers.values()}
    for value in shared:
        value.users.clear()
    for op in program.walk():
        for operand in op.operands:
            if operand is not None and (operand in shared or not operand.name):
                operand.users.append(op)
