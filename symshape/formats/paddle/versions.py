"""Turning Paddle's in-place writes into new values.

A file goes on naming a value after an op has overwritten it, so following operands backwards would
miss the write. Paddle's executor has two kinds of write:

- An assignment, such as `assign_out_`, stores into the operand's variable. A later reader of the
  operand gets the assignment's result instead, shape and all.
- Any other, such as `scale_` or `reshape_`, makes a variable that shares the operand's memory. Each
  keeps its own shape and element type. A later reader gets the result of a `REREAD` op, which has
  the operand's type and the contents of the last write.

A branch or a loop that writes an outer value gets one more result for it, and a loop carries it
too. The values added here come after the file's own, have no name, and hold the file's value as
their `source`. None of this is written back to the file.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from infer_rules import Context, ModelError, OpInfo, ShapeOrData, Tensor, Trait, Unknown
from infer_rules.core.call import Call
from infer_rules.core.registry import Rule
from symshape.ir.graph import Block, Op, Value
from symshape.ir.program import Program

REREAD = "builtin.reread"

_LOOP = "paddle.while"


def _named(names: str) -> frozenset[str]:
    dialects = "paddle", "onednn_op"
    return frozenset(f"{dialect}.{name}" for dialect in dialects for name in names.split())


_PUSH = "cf.tuple_push"
_ASSIGNMENTS = _named("assign_out_ assign_value_ array_write_ array_pop") | {_PUSH}
_VIEWS = _named(
    "reshape_ squeeze_ unsqueeze_ flatten_ share_data_ share_data view_shape"
)  # no write
_WITHOUT_UNDERSCORE = _named("array_pop share_data view_shape") | {_PUSH}
# After one of these, it depends on the allocator or the schedule which writes a reader sees.
_UNPREDICTABLE = _named("cast_ transpose_ set_ share_data_ share_data view_shape")
_RESIZING = _named("assign_out_ assign_value_ full_")  # one may move the memory, the next hide that


def _reread(ctx: Context, x: ShapeOrData, written: ShapeOrData, is_shared: bool) -> ShapeOrData:
    if not isinstance(x, Tensor):
        return x if isinstance(x, Unknown) else written  # a list or an array is written whole
    if is_shared and isinstance(written, Tensor):
        fits = (written.dtype, written.numel) == (x.dtype, x.numel)
        return written.reshaped(x.shape) if fits else x.like()
    return x.like()


_REREAD_RULE = Rule(
    REREAD,
    OpInfo("(Value x, Value written, bool is_shared) -> Value"),
    _reread,
    takes_unknown=True,
    traits=Trait.WRITES_OPERAND,
)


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
    calls = {
        call
        for call in program.calls()
        if call.name.endswith("_") or call.name in _WITHOUT_UNDERSCORE
    }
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


class _Cell(NamedTuple):
    """What a write changes: a variable or its memory, each known by its first value."""

    first: Value
    is_memory: bool


class _Versions:
    def __init__(self, program: Program, writes: list[tuple[Op, Value, Value]]) -> None:
        self.program = program
        self.variables: dict[Value, Value] = {}  # for a write's result, its variable's first value
        self.memories: dict[Value, Value] = {}  # and likewise its memory's
        self.written: dict[Op, list[tuple[_Cell, Value]]] = {}  # cells, with their new values
        self.outer_writes: dict[Op, dict[_Cell, None]] = {}
        self.current: dict[_Cell, Value] = {}
        self.rereads: dict[tuple[Block, Value, Value], Value] = {}
        self.calls = {x: Call(REREAD, {"is_shared": x}, rule=_REREAD_RULE) for x in (False, True)}
        for op, operand, result in writes:
            self.memories[result] = self.memories.get(operand, operand)
            if op.name in _ASSIGNMENTS:
                self.variables[result] = self.variables.get(operand, operand)
        uses = [(op.name, self.memories[result]) for op, _, result in writes]
        shared = {memory for name, memory in uses if name not in _ASSIGNMENTS}
        resizings = Counter(memory for name, memory in uses if name in _RESIZING)
        self.unpredictable = {m for name, m in uses if name in _UNPREDICTABLE or resizings[m] > 1}
        for op, _, result in writes:
            if op.name in _ASSIGNMENTS:
                self._note(op, _Cell(self.variables[result], False), result)
            if self.memories[result] in shared and op.name not in _VIEWS:
                self._note(op, _Cell(self.memories[result], True), result)

    def _note(self, op: Op, cell: _Cell, result: Value) -> None:
        self.written.setdefault(op, []).append((cell, result))
        block = op.block
        while block is not cell.first.block and block.parent is not None:
            self.outer_writes.setdefault(block.parent, {})[cell] = None
            block = block.parent.block

    def _held(self, cell: _Cell, block: Block, reader: Op | None = None) -> Value:
        """Memory crosses a region's border in its first shape, which is the same on every path."""
        if cell.is_memory:
            return self.latest(cell.first, block, reader)
        return self.current.get(cell, cell.first)

    def latest(self, value: Value, block: Block, reader: Op | None = None) -> Value:
        """What a reader of the value sees now. Without a reader, it is the end of the block."""
        own = self.current.get(_Cell(self.variables.get(value, value), False), value)
        memory = self.memories.get(value, value)
        written = self.current.get(_Cell(memory, True), own)
        if written is own:
            return own
        if (key := (block, own, written)) not in self.rereads:
            call = self.calls[memory not in self.unpredictable]
            op = self.program.append(block, call, (own, written), [""])
            if reader is not None:
                op.position = reader.position - Fraction(1, 2)
                block.reorder()
            op.results[0].source, self.rereads[key] = value, op.results[0]
        return self.rereads[key]

    def rewire(self, block: Block) -> Iterator[Block]:
        """It pauses at each inner block, for the caller to rewire."""
        for op in block.ops:
            cells = list(self.outer_writes.get(op, ()))
            before = {cell: self._held(cell, block, op) for cell in cells}
            operands = [x and self.latest(x, block, op) for x in op.operands]
            op.operands = (*operands, *(before.values() if op.name == _LOOP else ()))
            for inner in [region.block for region in op.regions]:
                self.current |= before
                for cell in cells if op.name == _LOOP else ():
                    inner.arguments.append(Value("", inner, source=cell.first))
                    self.current[cell] = inner.arguments[-1]
                yield inner
                results = [self.latest(value, inner) for value in inner.results]
                inner.set_results([*results, *[self._held(cell, inner) for cell in cells]])
            if cells:
                added = [Value("", block, op, source=cell.first) for cell in cells]
                op.results += tuple(added)
                op.call = self.program.call(op.name, dict(op.attributes), len(op.results))
                self.current |= zip(cells, added, strict=True)
            self.current |= self.written.get(op, ())


def version_writes(program: Program) -> None:
    writes = _writes(program)
    if not any(_is_seen(op, operand) for op, operand, _ in writes):
        return
    versions, top = _Versions(program, writes), program.block
    stack = [versions.rewire(top)]
    while stack:
        if (inner := next(stack[-1], None)) is None:
            stack.pop()
        else:
            stack.append(versions.rewire(inner))
    top.set_results([versions.latest(value, top) for value in top.results])
    reads = [(op, operand) for op in program.walk() for operand in op.operands if operand]
    for value in {*versions.memories, *versions.memories.values(), *[x for _, x in reads]}:
        value.users = []
    for op, operand in reads:
        operand.users.append(op)
