"""The numbers in an answer, each under a name such as `axis 2`."""

from __future__ import annotations

from collections.abc import Callable
from itertools import count

from constraints import Condition, Dim, DimExpr
from infer_rules import Item, Maybe, ShapeOrData, Tensor, TensorArray, TensorList
from infer_rules.core.computed_floats import Computed, Ratio
from infer_rules.core.values import Ragged, element_with

Change = Callable[[str, Dim], Dim]


def parts(answer: ShapeOrData) -> dict[str, Dim]:
    found: dict[str, Dim] = {}
    rewritten(answer, found.setdefault)
    return found


def symbols_in(*formulas: Dim | Condition) -> set[str]:
    return {atom.name for each in formulas if not isinstance(each, int) for atom in each.symbols}


def rewritten(answer: ShapeOrData, change: Change, prefix: str = "") -> ShapeOrData:
    """Like `ShapeOrData.mapped`, but `change` also hears which part it is given."""
    if isinstance(answer, Tensor):
        return _tensor(answer, change, prefix)
    if isinstance(answer, Ragged):
        sizes = [change(f"{prefix}axis {i}", size) for i, size in enumerate(answer.sizes)]
        return element_with(sizes, answer.dtype)
    if isinstance(answer, Maybe):
        present = change(f"{prefix}presence", answer.present)
        return Maybe(present, rewritten(answer.content, change, prefix))
    if isinstance(answer, TensorList | TensorArray) and answer.items is not None:
        items = [rewritten(x, change, f"{prefix}item {i} ") for i, x in enumerate(answer.items)]
        if isinstance(answer, TensorList):
            return TensorList(items)
        return TensorArray(answer.dtype, items)
    if isinstance(answer, TensorArray):
        length = change(f"{prefix}length", answer.length)
        element = answer.element and rewritten(answer.element, change, f"{prefix}items' ")
        return TensorArray(answer.dtype, None, length, element)
    return answer


def _tensor(x: Tensor, change: Change, prefix: str) -> Tensor:
    shape = [change(f"{prefix}axis {axis}", size) for axis, size in enumerate(x.shape)]
    if x.data is not None:  # the contents fix the shape
        data = [_item(item, change, f"{prefix}element {i}") for i, item in enumerate(x.data)]
        return Tensor(x.shape, x.dtype, data, x.extremes)
    extremes = x.extremes and (
        change(f"{prefix}least element", x.extremes[0]),
        change(f"{prefix}greatest element", x.extremes[1]),
    )
    return Tensor(shape, x.dtype, None, extremes)


def _item(item: Item, change: Change, name: str) -> Item:
    if isinstance(item, Ratio):
        label = name if item.denominator == 1 else f"{name} numerator"
        return item._replace(numerator=change(label, item.numerator))
    if isinstance(item, Computed):
        numbers = count(1)
        return item.mapped(lambda dim: change(f"{name} part {next(numbers)}", dim))
    return change(name, item) if isinstance(item, int | DimExpr) else item
