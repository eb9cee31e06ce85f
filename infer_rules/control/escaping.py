"""Taking a value out of a region, and leaving behind the symbols that were made there."""

from __future__ import annotations

from collections.abc import Set
from math import inf

from constraints import Cond, Dim, Node, interval
from infer_rules import Computed, Context, Item, ShapeOrData, Tensor, TensorArray, TensorList
from infer_rules.array.items import outline
from infer_rules.control.stacks import Stack
from infer_rules.core.values import ANY_SIZE, Maybe


def mentions(formula: Item | Cond, names: Set[str]) -> bool:
    if isinstance(formula, Computed):
        return formula.mapped(lambda dim: 0 if mentions(dim, names) else dim) != formula
    return isinstance(formula, Node) and any(atom.name in names for atom in formula.symbols)


def fresh_within(ctx: Context, hint: str, reason: str, lo: float, hi: float) -> Dim:
    return ctx.fresh(hint, reason, None if lo == -inf else int(lo), None if hi == inf else int(hi))


class Escape:
    """Gives each size that mentions the inner symbols one fresh symbol, and forgets the rest."""

    def __init__(self, ctx: Context, inner: Set[str], reason: str) -> None:
        self._ctx, self._inner, self._reason = ctx, inner, reason
        self._sizes: dict[Dim, Dim] = {}

    def __call__(self, value: ShapeOrData) -> ShapeOrData:
        inner = self._inner
        if not any(mentions(formula, inner) for formula in value.formulas()):
            return value
        if isinstance(value, Tensor):
            shape = [self._size(size) for size in value.shape]
            data = value.data and [None if mentions(item, inner) else item for item in value.data]
            lost = any(mentions(end, inner) for end in value.extremes or ())
            return Tensor(shape, value.dtype, data, None if lost else value.extremes)
        if isinstance(value, TensorList):
            return TensorList(map(self, value.items))
        if isinstance(value, Stack):
            return value.leaving(inner)
        if isinstance(value, Maybe):
            return Maybe(self._size(value.present), self(value.content))
        assert isinstance(value, TensorArray)
        if value.items is not None:
            return TensorArray(value.dtype, map(self, value.items))
        element = value.element and as_element(value.element, inner)
        return TensorArray(value.dtype, None, self._size(value.length), element)

    def _size(self, size: Dim) -> Dim:
        if not mentions(size, self._inner):
            return size
        if size not in self._sizes:
            lo, hi = interval(size)
            self._sizes[size] = fresh_within(self._ctx, "size", self._reason, max(lo, 0), hi)
        return self._sizes[size]


def as_element(value: ShapeOrData, inner: Set[str]) -> ShapeOrData:
    """What an array's items share, if each is this value with other numbers for the symbols."""
    return outline(value, lambda size: ANY_SIZE if mentions(size, inner) else size)
