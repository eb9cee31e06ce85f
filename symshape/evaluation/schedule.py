"""When each buffer is made and freed, as the ops run in program order."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from infer_rules import Trait
from infer_rules.core.dialect import is_in_place
from symshape.evaluation.runs import Runs
from symshape.ir.graph import Block, Op, Value


class Step(NamedTuple):
    """A buffer goes by the value that it is made for."""

    op: Op | None  # None for the step that makes the block's arguments
    made: list[Value]
    freed: list[Value]  # after it
    regions: list[Block]  # one of them runs at a time


class Schedule:
    """A buffer lives until the last op that reads it or a view of it.

    The block's arguments and results outlive all its ops, since its caller holds them. A constant
    has no buffer, and nor has a value from outside the block.
    """

    def __init__(self, block: Block, runs: Runs, same_size: Callable[[Value, Value], bool]) -> None:
        self.steps = [Step(None, list(block.arguments), [], [])]
        self._runs, self._same_size = runs, same_size
        self._buffers: dict[Value | None, Sequence[Value]] = {x: [x] for x in block.arguments}
        last: dict[Value, Step] = {}
        for step in self._steps(block):
            assert step.op is not None
            self.steps.append(step)
            read = self._held_by([*step.op.reads(), *step.op.results])
            last |= dict.fromkeys(read, step)
        kept = {*block.arguments, *self._held_by(block.results)}
        for buffer, step in last.items():
            if buffer not in kept:
                step.freed.append(buffer)

    def _held_by(self, values: Sequence[Value | None]) -> list[Value]:
        return [*{buffer: None for value in values for buffer in self._buffers.get(value, ())}]

    def _steps(self, top: Block) -> Iterator[Step]:
        """A region that runs exactly once stands in the place of its op."""
        stack = [(top, iter(top.ops))]
        while stack:
            block, ops = stack[-1]
            if (op := next(ops, None)) is None:
                stack.pop()
                if stack and block.parent:
                    yield from self._leave(block.parent, block)
            elif op.regions and (inner := self._runs.only(op)):
                self._share(inner.arguments[::-1], [x for x in reversed(op.operands) if x])
                stack.append((inner, iter(inner.ops)))
            else:
                yield Step(op, self._made(op), [], self._runs.possible(op) if op.regions else [])

    def _leave(self, op: Op, block: Block) -> Iterator[Step]:
        """A branch holds all that it reads until it ends, and copies what it only hands on."""
        self._share(op.results, block.results)
        if Trait.BRANCH in op.traits:
            outer = set(self._held_by(op.reads()))
            copies = [x for x in op.results if outer.issuperset(self._held_by([x]))]
            self._buffers |= {copy: [copy] for copy in copies}
            yield Step(op, copies, [], [])

    def _share(self, values: Sequence[Value], sources: Sequence[Value]) -> None:
        for value, source in zip(values, sources, strict=False):
            self._buffers[value] = self._held_by([source])

    def _made(self, op: Op) -> list[Value]:
        traits = op.traits
        if Trait.CONSTANT in traits:
            return []
        if Trait.VIEW in traits:
            self._buffers |= dict.fromkeys(op.results, self._held_by(_first_parameter(op)))
            return []
        made = []
        written = _written(op) if is_in_place(op.name) else {}
        for result in op.results:
            if (operand := written.get(result)) and self._same_size(operand, result):
                self._share([result], [operand])
            elif result.name:
                self._buffers[result] = [result]
                made.append(result)
        return made


def _positions(op: Op) -> dict[str, int | slice]:
    return op.call.rule.info.positions(op.attributes, len(op.operands)) if op.call.rule else {}


def _first_parameter(op: Op) -> Sequence[Value | None]:
    first = next(iter(_positions(op).values()), 0)
    return op.operands[first if isinstance(first, slice) else slice(first, first + 1)]


def _written(op: Op) -> dict[Value, Value | None]:
    """The operand that each result overwrites. Unless the signature says, it is the first one."""
    if not (op.call.rule and (info := op.call.rule.info).inplace):
        return dict(zip(op.results[:1], op.operands, strict=False))
    results = dict(zip([result.name for result in info.results], op.results, strict=False))
    return {
        results[info.inplace[name]]: op.operands[position]
        for name, position in _positions(op).items()
        if info.inplace.get(name) in results and isinstance(position, int)
    }
