"""Comparing what a rule inferred with what an oracle made."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import isclose, isnan
from typing import Any

from constraints import SYMBOL, Condition, DimExpr, evaluate
from infer_rules import (
    Computed,
    Item,
    Maybe,
    Null,
    Ratio,
    ShapeOrData,
    Tensor,
    TensorArray,
    TensorList,
    Unknown,
)
from infer_rules.core.alternatives import Alternatives, without_cases
from infer_rules.core.context import Fresh
from infer_rules.core.values import Ragged, varies
from symshape.runtimes.results import Observed, RuntimeTensor

_TOLERANCES = {"float64": 1e-6, "float32": 1e-5}  # attributes are float32 even in a float64 op
_COARSE_TOLERANCE = 1e-2


class RuleError(AssertionError):
    """A rule disagrees with its oracle."""


class Comparison:
    """Formulas, evaluated at the true values of their symbols. A mismatch raises RuleError."""

    def __init__(self, values: dict[str, int]) -> None:
        self.values = dict(values)
        self.unbound: set[str] = set()  # symbols that no result revealed
        self.shapes_compared = 0
        self.skipped = 0  # tensors with a formula that could not be held against a run

    def value(self, formula: Any) -> Any:
        """None where the formula is undefined, and Ellipsis where it has an unbound symbol."""
        if not isinstance(formula, DimExpr | Condition):
            return formula
        if missing := {atom.name for atom in formula.symbols} - self.values.keys():
            self.unbound |= missing
            return ...
        return evaluate(formula, self.values)

    def bind(self, inferred: ShapeOrData, actual: Observed, *, contents: bool = True) -> None:
        """Give each unbound symbol that stands alone the number that the oracle has there."""
        for formula, number in _places(inferred, actual, contents):
            if isinstance(formula, DimExpr) and formula.atom and formula.atom.kind is SYMBOL:
                self.values.setdefault(formula.atom.name, int(number))

    def check_bounds(self, symbols: Iterable[Fresh]) -> None:
        for made, reason, *_ in symbols:
            number = self.values.get(str(made))
            if number is not None and not made.lo <= number <= made.hi:
                bounds = f"[{made.lo}, {made.hi}]"
                raise RuleError(f"{made}, {reason}, is {number} and not within {bounds}")

    def check(self, what: str, inferred: ShapeOrData, actual: Observed) -> None:
        if actual is None:  # the runtime made nothing, or nothing that can be read
            is_empty = isinstance(inferred, Maybe) and self.value(inferred.present) == 0
            self.skipped += not (is_empty or isinstance(inferred, Null))
            return
        if isinstance(inferred, Null):
            is_placeholder = isinstance(actual, RuntimeTensor) and actual.shape == (0,)
            if not is_placeholder:
                raise RuleError(f"{what} is inferred to be absent, and is {actual}")
            return
        if isinstance(inferred, Maybe):
            if self.value(inferred.present) == 0:
                raise RuleError(f"{what} is inferred to be an empty optional, and is {actual}")
            inferred = inferred.content
        if isinstance(inferred, Alternatives):
            inferred = self._case_of(what, inferred)
        if isinstance(inferred, Ragged):
            self._check_ragged(what, inferred, actual)
        elif isinstance(inferred, Unknown):
            if isinstance(actual, RuntimeTensor) and inferred.dtype:
                self._check_dtype(what, inferred.dtype, actual)
        elif isinstance(inferred, Tensor) != isinstance(actual, RuntimeTensor):
            raise RuleError(f"{what} is inferred as {inferred}, and is {actual}")
        elif isinstance(inferred, Tensor):
            assert isinstance(actual, RuntimeTensor)
            self._check_tensor(what, inferred, actual)
        else:
            assert isinstance(inferred, TensorList | TensorArray)
            assert isinstance(actual, list)
            self._check_items(what, inferred, actual)

    def _case_of(self, what: str, inferred: Alternatives) -> ShapeOrData:
        held = [self.value(case.when) for case in inferred.cases]
        if ... in held:
            return without_cases(inferred)
        if held.count(True) != 1:
            raise RuleError(f"{what} is inferred to be in one case, and is in {held.count(True)}")
        return inferred.cases[held.index(True)].value

    def _check_dtype(self, what: str, dtype: str, actual: RuntimeTensor) -> None:
        if dtype != actual.dtype:
            raise RuleError(f"{what} is inferred to be of type {dtype}, and is {actual.dtype}")

    def _check_ragged(self, what: str, inferred: Ragged, actual: Observed) -> None:
        """Items that differ in size still have one rank, one type, and their other sizes."""
        if not isinstance(actual, RuntimeTensor) or len(actual.shape) != len(inferred.sizes):
            raise RuleError(f"{what} is inferred as {inferred}, and is {actual}")
        pairs = zip(inferred.sizes, actual.shape, strict=True)
        shape = [real if varies(size) else size for size, real in pairs]
        self._check_tensor(what, Tensor(shape, inferred.dtype), actual)

    def _check_items(
        self, what: str, inferred: TensorList | TensorArray, actual: list[Observed]
    ) -> None:
        length = inferred.length if isinstance(inferred, TensorArray) else len(inferred.items)
        if (number := self.value(length)) not in (len(actual), ...):
            raise RuleError(f"{what} is inferred to hold {number} tensors, and holds {len(actual)}")
        self.shapes_compared += 1
        for index, (item, real) in enumerate(_paired(inferred, actual)):
            self.check(f"item {index} of {what}", item, real)

    def _check_tensor(self, what: str, inferred: Tensor, actual: RuntimeTensor) -> None:
        sizes = [self.value(dim) for dim in inferred.shape]
        if len(sizes) != len(actual.shape) or not all(map(_same_size, sizes, actual.shape)):
            formula = list(inferred.shape)
            here = "" if sizes == formula else f" = {sizes}"
            raise RuleError(
                f"{what} is inferred to have the shape {formula}{here},"
                f" and has the shape {list(actual.shape)}"
            )
        self._check_dtype(what, inferred.dtype, actual)
        self.shapes_compared += 1
        self.skipped += ... in sizes
        if actual.items is None:
            return
        if inferred.data is not None:
            items = [self._item(item) for item in inferred.data]
            tolerance = _TOLERANCES.get(actual.dtype, _COARSE_TOLERANCE)
            pairs = zip(items, actual.items, strict=False)
            if len(items) != len(actual.items) or not all(_same(*p, tolerance) for p in pairs):
                formula = list(inferred.data)  # type: ignore[arg-type]
                here = "" if items == formula else f" = {items}"
                raise RuleError(
                    f"{what} is inferred to hold {formula}{here}, and holds {actual.items}"
                )
        if inferred.extremes and actual.items:
            ends = [self.value(end) for end in inferred.extremes]
            real = [min(actual.items), max(actual.items)]
            if not all(map(_same_size, ends, real)):
                raise RuleError(
                    f"{what} is inferred to have the extremes {list(inferred.extremes)} = {ends},"
                    f" and has the extremes {real}"
                )

    def _item(self, item: Item) -> Any:
        if not isinstance(item, Ratio):
            return ... if item is None or isinstance(item, Computed) else self.value(item)
        numerator, denominator = map(self.value, item)
        if ... in (numerator, denominator):
            return ...
        return numerator / denominator if numerator is not None and denominator else None


def _same_size(inferred: Any, actual: int) -> bool:
    return inferred is ... or bool(inferred == actual)


def _same(inferred: Any, actual: Any, tolerance: float) -> bool:
    if inferred is ... or inferred is None or not isinstance(actual, float):
        return _same_size(inferred, actual)
    both_nan = isnan(inferred) and isnan(actual)
    return both_nan or isclose(inferred, actual, rel_tol=tolerance, abs_tol=tolerance)


def _paired(
    inferred: TensorList | TensorArray, actual: list[Observed]
) -> Iterable[tuple[ShapeOrData, Observed]]:
    if inferred.items is not None:
        return zip(inferred.items, actual, strict=False)
    assert isinstance(inferred, TensorArray)
    return [(inferred.element, real) for real in actual] if inferred.element else []


def _places(inferred: ShapeOrData, actual: Observed, contents: bool) -> Iterator[tuple[Any, Any]]:
    """Each formula of a value, with the number that it should have."""
    if isinstance(inferred, Maybe):
        inferred = inferred.content
    if isinstance(inferred, Tensor) and isinstance(actual, RuntimeTensor):
        yield from zip(inferred.shape, actual.shape, strict=False)
        if actual.items and contents:
            yield from zip(inferred.data or (), actual.items, strict=False)
            if inferred.extremes:
                ends = min(actual.items), max(actual.items)
                yield from zip(inferred.extremes, ends, strict=True)
    elif isinstance(inferred, Ragged) and isinstance(actual, RuntimeTensor):
        pairs = zip(inferred.sizes, actual.shape, strict=False)
        yield from (pair for pair in pairs if not varies(pair[0]))
    elif isinstance(inferred, TensorList | TensorArray) and isinstance(actual, list):
        if isinstance(inferred, TensorArray):
            yield inferred.length, len(actual)
        for item, real in _paired(inferred, actual):
            yield from _places(item, real, contents)
