"""Turning Paddle's in-place writes into new values.

A file goes on naming a value after an op has overwritten it, so following operands backwards would
miss the write. Here each reader gets the result of the last write instead. A branch or a loop that
writes an outer value gets one more result for it, and a loop carries it too. The values added for
that come after the file's own, have no name, and hold the file's value as their `source`.
"""

from __future__ import annotations

from collections.abc import Iterator

from infer_rules import ModelError
from symshape.ir.graph import Block, Op, Value
from symshape.ir.program import Program

_POP = "paddle.array_pop"  # the one op that writes in place without a final underscore
_LOOP = "paddle.while"


def original(value: Value) -> Value:
    """The file's value for one that the reader has added, and otherwise the value itself."""
    return value.source if isinstance(value.source, Value) else value


def _writes(op: Op) -> list[tuple[Value, Value]]:
    """Each operand that the op overwrites, with the result that it becomes."""
    if not op.operands or not op.results:
        return []
    rule = op.call.rule
    pairs: list[tuple[object, int]] = [(0, 0)] if len(op.results) == 1 else []
    if rule is not None and rule.info.inplace:
        try:
            positions = rule.info.positions(op.attributes, len(op.operands))
        except ModelError:
            return []  # inference names the fault
        results = [result.name for result in rule.info.results]
        pairs = [(positions.get(x), results.index(out)) for x, out in rule.info.inplace.items()]
    return [
        (operand, op.results[out])
        for place, out in pairs
        if isinstance(place, int) and (operand := op.operands[place]) and out < len(op.results)
    ]


class _Versions:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.buffers: dict[Value, Value] = {}  # for a write's result, the first value in its memory
        self.written: dict[Op, list[tuple[Value, Value]]] = {}  # buffers, with their new values
        self.outer_writes: dict[Op, dict[Value, None]] = {}
        self.current: dict[Value, Value] = {}

    def find_writes(self) -> None:
        calls = {c for c in self.program.calls() if c.name.endswith("_") or c.name == _POP}
        for op in self.program.walk() if calls else ():
            for operand, result in _writes(op) if op.call in calls else ():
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
    versions = _Versions(program)
    versions.find_writes()
    if not versions.written:
        return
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
