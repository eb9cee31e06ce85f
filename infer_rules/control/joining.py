"""One answer for a value that is either of two."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from math import inf

from constraints import Cond, Dim, DimExpr, eq, implies, interval, ne, negate, quotient, select
from infer_rules import Context, Item, Null, ShapeOrData, Tensor, TensorArray, TensorList, Unknown
from infer_rules.array.items import combined_elements, element_of
from infer_rules.control.escaping import fresh_within, mentions
from infer_rules.control.stacks import Stack
from infer_rules.core.call import MAX_NAMED_ITEMS
from infer_rules.core.values import ANY_SIZE, Maybe, maybe

Agreement = Callable[[Dim, Dim], Dim | None]  # one formula that is right in both cases, if any


def unknown_among(*values: ShapeOrData) -> Unknown:
    """What is left to say of a value that may be any of these."""
    shown = " or ".join(dict.fromkeys(_kind(value) for value in values))
    unknown = [value for value in values if isinstance(value, Unknown)]
    dtypes = {value.dtype if isinstance(value, Tensor | Unknown) else None for value in values}
    cause = f"control flow decides whether a value is {shown}"
    dtype = dtypes.pop() if len(dtypes) == 1 else None
    return unknown[0].like(dtype) if unknown else Unknown(cause, dtype)


def _kind(value: ShapeOrData) -> str:
    return f"{value.dtype} of rank {value.rank}" if isinstance(value, Tensor) else repr(value)[:40]


class Join:
    """Joins values. `first` is the condition for the first of each pair, or None if not known.

    Where it is not known, a size that differs becomes a fresh symbol. If its two cases are never
    equal, that symbol tells which was taken, and `first` is known from then on.
    """

    def __init__(
        self,
        ctx: Context,
        first: Cond | None,
        inner: Set[str] = frozenset(),
        agreement: Agreement = lambda a, b: None,
    ) -> None:
        self.first = first
        self._ctx, self._inner, self._agreement = ctx, inner, agreement
        self._chosen: dict[tuple[Dim, Dim], Dim] = {}

    def __call__(self, a: ShapeOrData, b: ShapeOrData) -> ShapeOrData:
        if a == b:
            return a
        if isinstance(a, Stack) and isinstance(b, Stack):
            return b if a.saved is None else a  # only one arm has the op that pushes
        if isinstance(a, Maybe | Null) or isinstance(b, Maybe | Null):
            return self._optionals(a, b)
        if isinstance(a, Tensor) and isinstance(b, Tensor):
            if (a.rank, a.dtype) == (b.rank, b.dtype):
                return self._tensors(a, b)
        elif isinstance(a, TensorArray) and isinstance(b, TensorArray):
            return self._arrays(a, b)
        elif isinstance(a, TensorList) and isinstance(b, TensorList):
            same_length = len(a.items) == len(b.items)
            return TensorList(map(self, a.items, b.items)) if same_length else unknown_among(a, b)
        return unknown_among(a, b)

    def _tensors(self, a: Tensor, b: Tensor) -> Tensor:
        shape = list(map(self._number, a.shape, b.shape))
        data: Sequence[Item] | None = None
        if a.data is not None and b.data is not None and a.shape == b.shape:
            named = a.dtype.is_integer and a.rank <= 1 and len(a.data) <= MAX_NAMED_ITEMS
            data = [self._item(x, y, named) for x, y in zip(a.data, b.data, strict=True)]
        if a.extremes and b.extremes:
            least, most = map(self._formula, a.extremes, b.extremes)
            if least is not None and most is not None:
                return Tensor(shape, a.dtype, data, (least, most))
        return Tensor(shape, a.dtype, data)

    def _item(self, a: Item, b: Item, named: bool) -> Item:
        if isinstance(a, int | DimExpr) and isinstance(b, int | DimExpr):
            return self._number(a, b, -inf) if named else self._formula(a, b)
        return a if a == b else None

    def _arrays(self, a: TensorArray, b: TensorArray) -> TensorArray:
        dtype = a.dtype if a.dtype == b.dtype else None
        if a.items is not None and b.items is not None and a.length == b.length:
            return TensorArray(dtype, map(self, a.items, b.items))
        length = self._number(a.length, b.length)

        def size(x: Dim, y: Dim) -> Dim:
            found = self._formula(x, y)
            return ANY_SIZE if found is None or mentions(found, self._inner) else found

        return TensorArray(
            dtype, None, length, combined_elements(element_of(a), element_of(b), size)
        )

    def _optionals(self, a: ShapeOrData, b: ShapeOrData) -> ShapeOrData:
        if isinstance(a, Unknown) or isinstance(b, Unknown):
            return unknown_among(a, b)
        flags = [v.present if isinstance(v, Maybe) else int(type(v) is not Null) for v in (a, b)]
        contents = [v.content if isinstance(v, Maybe) else v for v in (a, b) if type(v) is not Null]
        return maybe(self._number(flags[0], flags[1]), self(contents[0], contents[-1]))

    def _formula(self, a: Dim, b: Dim) -> Dim | None:
        """The joined number, if it needs no new symbol."""
        if a == b:
            return a
        if (agreed := self._agreement(a, b)) is not None and not mentions(agreed, self._inner):
            return agreed
        if (a, b) in self._chosen or mentions(a, self._inner) or mentions(b, self._inner):
            return self._chosen.get((a, b))
        for (x, y), chosen in self._chosen.items():
            if isinstance(factor := quotient(a - b, x - y), int):
                found = b + factor * (chosen - y)
                if not mentions(found, self._inner) and not _is_partial(found):
                    return found
        return None if self.first is None else select(self.first, a, b)

    def _number(self, a: Dim, b: Dim, least: float = 0) -> Dim:
        if (found := self._formula(a, b)) is not None:
            return found
        ctx, reason = self._ctx, "a number that depends on the branch that is taken"
        los, his = zip(interval(a), interval(b), strict=True)
        chosen = fresh_within(ctx, "chosen", reason, max(min(los), least), max(his))
        self._chosen[a, b] = chosen
        why = "a branch's result comes from one of its arms"
        if self.first is not None:
            ctx.require(implies(self.first, eq(chosen, a)), why)
            ctx.require(implies(negate(self.first), eq(chosen, b)), why)
        elif not (_is_partial(a) or _is_partial(b)):  # an arm's formula may be undefined elsewhere
            ctx.require(eq(chosen, a) | eq(chosen, b), why)
            if ne(a, b) is True and not (mentions(a, self._inner) or mentions(b, self._inner)):
                self.first = eq(chosen, a)
        return chosen


def _is_partial(size: Dim) -> bool:
    return isinstance(size, DimExpr) and size.partial
