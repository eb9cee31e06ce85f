"""Values whose rank depends on sizes.

Squeezing axis 1 of `[b, k, t]` gives `[b, t]` if `k == 1`, and `[b, k, t]` if not. `Alternatives`
holds both, each with its condition. It turns into a plain tensor once the facts leave only one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeGuard, TypeVar, cast

from constraints import (
    Cond,
    ConstraintStore,
    ContradictionError,
    Dim,
    DimExpr,
    any_of,
    capped,
    eq,
    negate,
    select,
)
from infer_rules.core.dtypes import DType
from infer_rules.core.values import (
    DimMap,
    Item,
    Shape,
    ShapeOrData,
    Tensor,
    TensorList,
    Unknown,
    UnknownKind,
)

MAX_CASES = 32
_MAX_WEIGHT = 200  # of the condition of one case

_T = TypeVar("_T")


class Case(NamedTuple):
    when: Cond
    value: ShapeOrData


class Alternatives(Unknown):
    """One of a few values. In a run that gets this far, exactly one of their conditions holds."""

    __slots__ = ("cases",)

    def __init__(self, cases: Iterable[Case], cause: str) -> None:
        self.cases = tuple(cases)
        values = [case.value for case in self.cases]
        dtypes = {x.dtype if isinstance(x, Tensor | Unknown) else None for x in values}
        self.dtype = dtypes.pop() if len(dtypes) == 1 else None
        self.cause, self.kind = cause, UnknownKind.UNDECIDED
        self._identify(self.cases, cause)

    @property
    def numel(self) -> Dim | None:
        """The number of elements, if every case is a tensor."""
        counts = [x.numel for _, x in self.cases if isinstance(x, Tensor)]
        whens = [case.when for case in self.cases]
        return _formula(whens, counts) if len(counts) == len(whens) else None

    def mapped(self, change: DimMap) -> ShapeOrData:
        left = _mapped(self.cases, change)
        if len(left) > 1:
            return Alternatives(left, self.cause)
        return left[0].value if left else self.like(self.dtype)


class ContentsByCase(Tensor):
    """A tensor of one rank whose cases know more: the shape of `Alternatives` has no one length."""

    __slots__ = ("cases",)

    def __init__(self, cases: Iterable[Case], shape: Shape, dtype: DType) -> None:
        super().__init__(shape, dtype)
        self.cases = tuple(cases)
        self._identify(self.cases, self.shape, dtype)

    def like(self, dtype: DType | None = None) -> Tensor:
        return Tensor(self.shape, dtype or self.dtype)

    def mapped(self, change: DimMap) -> Tensor:
        left, plain = _mapped(self.cases, change), self.like().mapped(change)
        if len(left) > 1:
            return ContentsByCase(left, plain.shape, plain.dtype)
        return cast(Tensor, left[0].value) if left else plain


WithCases = Alternatives | ContentsByCase


def _mapped(cases: Iterable[Case], change: DimMap) -> list[Case]:
    """The cases that may still occur after the change."""
    left = []
    for when, value in cases:
        holds = eq(change(select(when, 1, 0)), 1)
        if holds is True:
            return [Case(True, value.mapped(change))]
        if holds is not False:
            left.append(Case(holds, value.mapped(change)))
    return left


def is_lost(value: ShapeOrData) -> TypeGuard[Unknown]:
    """Whether the value is unknown, and has no alternatives for the facts to choose from."""
    return isinstance(value, Unknown) and not isinstance(value, Alternatives)


def without_cases(value: ShapeOrData) -> ShapeOrData:
    """The value with its alternatives forgotten, for code that cannot follow each of them."""
    if isinstance(value, TensorList):
        return TensorList(map(without_cases, value.items))
    return value.like(value.dtype) if isinstance(value, WithCases) else value


@lru_cache(512)
def store_given(condition: Cond) -> ConstraintStore | None:
    """What follows from this condition alone, or None if it never holds."""
    if isinstance(condition, bool):
        return ConstraintStore() if condition else None
    store = ConstraintStore([condition])
    try:
        store.solution()
    except ContradictionError:
        return None
    return store


def shorter(condition: Cond, other: Cond) -> Cond:
    return min(condition, other, key=_weight)


def _weight(condition: Cond) -> int:
    return 0 if isinstance(condition, bool) else condition.weight


def one_of(cases: Iterable[Case], cause: str, keep_apart: int = 4) -> ShapeOrData:
    """The most that can be said of a value that is one of these.

    If there are more than `keep_apart` cases, those of equal rank become one. So the number of
    cases does not multiply from op to op.
    """
    flat = [
        Case(both, inner)
        for when, value in cases
        for also, inner in (value.cases if isinstance(value, WithCases) else [(True, value)])
        if store_given(both := when & also)
    ]
    values = [case.value for case in flat]
    if not values:
        return Unknown(cause)
    lists = [x for x in values if isinstance(x, TensorList)]
    if len(lists) == len(values) and len({len(x.items) for x in lists}) == 1:
        whens = [case.when for case in flat]
        columns = zip(*[x.items for x in lists], strict=True)
        return TensorList(one_of(map(Case, whens, items), cause, keep_apart) for items in columns)
    if all(isinstance(x, Unknown) for x in values):
        return values[0]
    is_one_rank = len(set(map(_rank, values))) == 1
    merged = _grouped(flat, _kind if is_one_rank or len(flat) > keep_apart else lambda x: x)
    if len(merged) == 1:
        return merged[0].value
    found: ShapeOrData = Alternatives(merged, cause)
    if is_one_rank and isinstance(plain := _merged(flat), Tensor):
        found = ContentsByCase(merged, plain.shape, plain.dtype)
    is_too_much = len(merged) > MAX_CASES or any(_weight(when) > _MAX_WEIGHT for when, _ in merged)
    return without_cases(found) if is_too_much else found


def _grouped(cases: Sequence[Case], key: Callable[[ShapeOrData], object]) -> list[Case]:
    groups: dict[object, list[Case]] = {}
    for case in cases:
        groups.setdefault(key(case.value), []).append(case)
    return [Case(_when(group, cases), _merged(group)) for group in groups.values()]


def _rank(value: ShapeOrData) -> object:
    return (value.rank, value.dtype) if isinstance(value, Tensor) else value


def _kind(value: ShapeOrData) -> object:
    """Cases of one kind merge without a loss."""
    return _rank(value), isinstance(value, Tensor) and value.data is not None and value.shape


def _when(group: Sequence[Case], cases: Sequence[Case]) -> Cond:
    """That one of the group's cases holds, which is the same as that none of the others does."""
    if len(group) == 1:
        return group[0].when
    others = any_of(case.when for case in cases if case not in group)
    return shorter(any_of(case.when for case in group), negate(others))


def _merged(cases: Sequence[Case]) -> ShapeOrData:
    """One value for cases that are equal, or are tensors of one rank and element type."""
    tensors = [case.value for case in cases if isinstance(case.value, Tensor)]
    if len(set(tensors)) <= 1:
        return cases[0].value
    whens = [case.when for case in cases]

    def columns(rows: Sequence[Sequence[_T] | None]) -> list[tuple[_T, ...]]:
        known = [row for row in rows if row is not None]
        alike = len(known) == len(rows) and len(set(map(len, known))) == 1
        return list(zip(*known, strict=True)) if alike else []

    shape = [_formula(whens, sizes) for sizes in columns([x.shape for x in tensors])]
    data = [_item(whens, items) for items in columns([x.data for x in tensors])]
    ends = [_formula(whens, each) for each in columns([x.extremes for x in tensors])]
    fits = data and all(isinstance(size, int) for size in shape)
    extremes = (ends[0], ends[1]) if ends else None
    return Tensor(shape, tensors[0].dtype, data if fits else None, extremes)


def _item(whens: Sequence[Cond], items: Sequence[Item]) -> Item:
    numbers = [item for item in items if isinstance(item, int | DimExpr)]
    if len(numbers) == len(items):
        return _formula(whens, numbers)
    return items[0] if len(set(items)) == 1 else None


def _formula(whens: Sequence[Cond], numbers: Sequence[Dim]) -> Dim:
    """One formula for all cases. `t` if `k == 1`, and `k*t` if not, is just `k*t`."""
    pairs = list(zip(whens, numbers, strict=True))
    for candidate in dict.fromkeys(reversed(numbers)):
        if all(_stands_for(candidate, number, when) for when, number in pairs):
            return candidate
    chosen = numbers[-1]
    for when, number in reversed(pairs[:-1]):
        if not _stands_for(chosen, number, when):
            chosen = capped(select(when, number, chosen))
    return chosen


def _stands_for(candidate: Dim, number: Dim, when: Cond) -> bool:
    if candidate == number:
        return True
    if isinstance(candidate, DimExpr) and candidate.partial:  # It may divide by zero in this case.
        return False
    store = store_given(when)
    return store is None or store.simplify(candidate) == store.simplify(number)
