"""The names of one graph, each with the value that it has at this point of the run."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from infer_rules import DType, ModelError
from symshape.formats.torch.aliasing import Shared, Sharing, Variable
from symshape.formats.torch.schema import Name
from symshape.ir.graph import Block, Op, Region, Value
from symshape.ir.program import Program


class Clock:
    """Counts the program's writes."""

    now = 0

    def change(self, groups: Iterable[frozenset[Shared]]) -> None:
        self.now += 1
        for group in groups:
            for shared in group:
                shared.changed_at = self.now


def names_in(argument: Any) -> list[Name]:
    items = argument if type(argument) is list else [argument]
    return [item for item in items if type(item) is Name]


class Scope:
    def __init__(self, program: Program, block: Block, clock: Clock) -> None:
        self.block, self._program, self.clock = block, program, clock
        self.in_autocast = False
        self._variables: dict[str, Variable] = {}
        self._made: dict[object, Value] = {}  # numbers and lists, which many nodes repeat

    def add(
        self,
        name: str,
        attributes: dict[str, Any],
        operands: tuple[Value | None, ...],
        results: Sequence[str] = ("",),
        label: str = "",
        regions: tuple[Region, ...] = (),
    ) -> Op:
        call = self._program.call(name, attributes, len(results))
        return self._program.append(self.block, call, operands, results, label, None, regions)

    def define(self, name: str, value: Value, sharing: Sharing | None = None) -> Variable:
        return self._named(name, Variable(value, self.clock.now, sharing))

    def argument(self, given: Any, outer: list[Variable]) -> None:
        """Add an argument to the block. It stands for the outer variable, if there is one."""
        value = Value(str(given) if type(given) is Name else "", self.block)
        self.block.arguments.append(value)
        if value.name:
            self.define(value.name, value, outer[0].sharing if outer else None)

    def replace(self, variable: Variable, value: Value) -> None:
        """An in-place op has given the variable this value, and one more name."""
        variable.value, variable.read_at = value, self.clock.now
        self._named(value.name, variable)

    def variables(self, arguments: Iterable[Any]) -> list[Variable]:
        return [self._variables[name] for argument in arguments for name in names_in(argument)]

    def value(self, name: str) -> Value:
        if (variable := self._variables.get(name)) is None:
            raise ModelError(f"a node reads {name:.60}, which no earlier node defines")
        if variable.read_at < self.clock.now:
            written, reshaped = variable.changes()
            if written or reshaped:
                names = [f"{name}.{self.clock.now}"]
                op = self.add("reader.reread", {"reshaped": reshaped}, (variable.value,), names)
                variable.value = op.results[0]
            variable.read_at = self.clock.now
        return variable.value

    def operand(self, item: Any) -> Value | None:
        """The value for a name or a number."""
        if item is None or type(item) is Name:
            return None if item is None else self.value(item)
        return self._once((type(item), item), "reader.number", {"value": item}, ())

    def packed(self, items: list[Any]) -> Value:
        return self.combined(tuple(map(self.operand, items)))

    def combined(self, operands: tuple[Value | None, ...]) -> Value:
        return self._once(operands, "builtin.combine", {}, operands)

    def cast(self, value: Value, dtype: DType) -> Value:
        return self._once((value, dtype), "reader.autocast", {"dtype": dtype}, (value,))

    def _once(
        self, key: object, name: str, attributes: dict[str, Any], operands: tuple[Value | None, ...]
    ) -> Value:
        if key not in self._made:
            self._made[key] = self.add(name, attributes, operands).results[0]
        return self._made[key]

    def _named(self, name: str, variable: Variable) -> Variable:
        if name in self._variables:
            raise ModelError(f"{name:.60} is defined twice")
        self._variables[name] = variable
        return variable
