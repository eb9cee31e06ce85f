"""Holding a tool's answer against the runs of the real runtime."""

import ast
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from simpleeval import DEFAULT_OPERATORS, EvalWithCompoundTypes, NameNotDefined

Shape = list[int | str | None]
Sizes = dict[str, int]


class Answer(NamedTuple):
    """What a tool says of a model, with each formula in the tool's own words."""

    shapes: dict[str, Shape | None]  # of inputs and values alike
    conditions: Iterable[str] = ()
    definitions: Iterable[tuple[str, str]] = ()


@dataclass
class Score:
    values: set[str] = field(default_factory=set)
    unsolved: set[str] = field(default_factory=set)  # the wrong ones too
    wrong: set[str] = field(default_factory=set)
    good_refused: int = 0
    bad_refused: int = 0

    @property
    def perfect(self) -> bool:
        return not (self.unsolved or self.good_refused)

    @property
    def share_solved(self) -> float:
        return 1 - len(self.unsolved) / len(self.values)


def broadcast(*sizes: int) -> int:
    if len(others := set(sizes) - {1}) > 1:
        raise ArithmeticError(f"{sizes} do not broadcast")
    return max(others, default=1)


FUNCTIONS = {
    name: function
    for names, function in {
        "min Min": min,
        "max Max": max,
        "abs Abs": abs,
        "floor FloorToInt": math.floor,
        "ceiling CeilToInt": math.ceil,
        "broadcast Broadcast": broadcast,
        "Mod PythonMod": lambda a, b: a % b,
        "Add": lambda *terms: sum(terms),
        "Mul": lambda *factors: math.prod(factors),
        "Div": lambda a, b: math.trunc(Fraction(a, b)),  # Paddle's, as in C++
    }.items()
    for name in names.split()
}
OPERATORS = DEFAULT_OPERATORS | {ast.Div: lambda a, b: Fraction(a) / Fraction(b)}
INTERPRETER = EvalWithCompoundTypes(OPERATORS, FUNCTIONS)  # It walks a formula's syntax tree.
parse = cache(INTERPRETER.parse)


def evaluate(formula: int | str | None, sizes: Sizes) -> Any:
    """None if a symbol has no size, and NaN if the formula is undefined there."""
    if not isinstance(formula, str):
        return formula
    INTERPRETER.names = sizes
    try:
        return INTERPRETER.eval(formula, parse(formula))
    except NameNotDefined:
        return None
    except ArithmeticError:
        return math.nan


def claims(answer: Answer, shapes: dict[str, list[int]]) -> Iterator[tuple[str, int, Any, int]]:
    """Each value's name, axis, claimed size and true size. The rank counts as axis -1."""
    for name, shape in shapes.items():
        claimed = answer.shapes.get(name)
        yield name, -1, None if claimed is None else len(claimed), len(shape)
        for axis, (claim, size) in enumerate(zip(claimed or (), shape, strict=False)):
            yield name, axis, claim, size


def sizes_in(answer: Answer, shapes: dict[str, list[int]]) -> Sizes:
    """A symbol has the size of the first axis on which it stands alone."""
    sizes: Sizes = {}
    for _, _, claim, size in claims(answer, shapes):
        if isinstance(claim, str) and claim.isidentifier():
            sizes.setdefault(claim, size)
    for name, formula in answer.definitions:
        if (size := evaluate(formula, sizes)) is not None:
            sizes[name] = size
    return sizes


def refuses(answer: Answer, inputs: dict[str, list[int]]) -> bool:
    sizes = sizes_in(answer, inputs)
    expected = [(claim, size) for _, _, claim, size in claims(answer, inputs)]
    expected += [(condition, True) for condition in answer.conditions]
    return any(evaluate(formula, sizes) not in (None, truth) for formula, truth in expected)


def score(answer: Answer, truth: dict[str, Any]) -> Score:
    """A tool answers only for the inputs that it accepts, so its shapes are judged on those."""
    found = Score(bad_refused=sum(refuses(answer, bad["inputs"]) for bad in truth["refused"]))
    data_dependent = set(map(tuple, truth["data_dependent"]))
    for run in truth["runs"]:
        found.values.update(run["shapes"])
        if refuses(answer, run["inputs"]):
            found.good_refused += 1
            continue
        given = sizes_in(answer, run["inputs"])
        seen = sizes_in(answer, run["inputs"] | run["shapes"])
        for name, axis, claim, size in claims(answer, run["shapes"]):
            if evaluate(claim, seen) not in (None, size):
                found.wrong.add(name)
            elif evaluate(claim, given) is None and (name, axis) not in data_dependent:
                found.unsolved.add(name)
    found.unsolved |= found.values if found.good_refused == len(truth["runs"]) else found.wrong
    return found
