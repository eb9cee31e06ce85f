"""A random program as plain data, from which a file of its format is built.

A step is one ONNX node, or one call of Paddle's Python API.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

Format = Literal["onnx", "paddle"]


class Type(NamedTuple):
    dtype: str  # NumPy's name, or "sequence" for a sequence of float32 tensors
    rank: int


@dataclass(frozen=True, repr=False)
class Value:
    name: str
    dtype: str
    rank: int

    @property
    def type(self) -> Type:
        return Type(self.dtype, self.rank)

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Step:
    op: str
    results: list[Value]
    operands: list[Any]  # values, literals, and lists of both
    attributes: dict[str, Any]  # literals and bodies

    @property
    def bodies(self) -> dict[str, Body]:
        return {name: x for name, x in self.attributes.items() if isinstance(x, Body)}


@dataclass(frozen=True)
class Body:
    arguments: list[Value]
    steps: list[Step]
    results: list[Value]

    def walk(self) -> list[Step]:
        """Every step, those of inner bodies too."""
        steps = list(self.steps)
        for step in steps:
            steps += [inner for body in step.bodies.values() for inner in body.steps]
        return steps

    def renamed(self, names: dict[Value, Value]) -> Body:
        """The same steps, reading the new values in place of the old."""

        def new(value: Value) -> Value:
            return names.get(value, value)

        steps = [
            replace(
                step,
                operands=with_values(step.operands, new),
                attributes=step.attributes | {k: x.renamed(names) for k, x in step.bodies.items()},
            )
            for step in self.steps
        ]
        return Body(self.arguments, steps, list(map(new, self.results)))

    def lines(self) -> Iterator[str]:
        for step in self.steps:
            named = [f"{k}={x!r}" for k, x in step.attributes.items() if k not in step.bodies]
            arguments = ", ".join([*map(repr, step.operands), *named])
            yield f"{_listed(step.results) or '_'} = {step.op}({arguments})"
            for name, body in step.bodies.items():
                yield f"  {name}({_listed(body.arguments)}):"
                yield from (f"    {line}" for line in body.lines())
        yield f"return {_listed(self.results)}"


@dataclass(frozen=True)
class Recipe:
    format: Format
    shapes: dict[Value, list[str | int]]  # of the inputs
    body: Body

    def __str__(self) -> str:
        inputs = [f"{x} = input({x.dtype}, {self.shapes[x]})" for x in self.body.arguments]
        return "\n".join([*inputs, *self.body.lines()])


def with_values(operand: Any, new: Callable[[Value], Any]) -> Any:
    """The operand, with `new(value)` in the place of each value in it."""
    if isinstance(operand, list | tuple):
        return type(operand)(with_values(item, new) for item in operand)
    if isinstance(operand, slice):
        return slice(*with_values((operand.start, operand.stop, operand.step), new))
    return new(operand) if isinstance(operand, Value) else operand


def values_in(operand: Any) -> list[Value]:
    found: list[Value] = []
    with_values(operand, found.append)
    return found


def _listed(values: list[Value]) -> str:
    return ", ".join(map(repr, values))
