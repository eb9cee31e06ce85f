"""The values that a loop carries, loosened until they cover every trip.

A trial run starts from the initial values. Whatever comes back changed is loosened: a number
becomes a symbol, items become a length and an element, a rank is given up. Nothing is ever
tightened again, so the search ends.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import TypeAlias

from constraints import Dim, DimExpr, symbol
from infer_rules import DType, Item, Null, ShapeOrData, Tensor, TensorArray, Unknown
from infer_rules.array.items import element_of, sizes_of
from infer_rules.control.escaping import mentions
from infer_rules.control.joining import unknown_among
from infer_rules.control.protocol import RegionContext, Run
from infer_rules.control.stacks import Stack
from infer_rules.core.call import MAX_NAMED_ITEMS
from infer_rules.core.values import ITEM_MARK, Maybe, element_with

Place: TypeAlias = tuple[object, ...]  # a part of a carried value, such as (2, "size", 0)

_MAX_CAREFUL_TRIALS = 6  # after these, all numbers are loosened at once
_EVERYTHING: Place = ()


class Carried:
    def __init__(self, ctx: RegionContext, initial: Sequence[ShapeOrData], trip: DimExpr) -> None:
        self.initial = initial
        self.starts: dict[str, Dim] = {}  # by the name of the symbol that stands for a number
        self.steps: dict[str, Dim] = {}
        self.symbols: dict[Place, DimExpr] = {}
        # For an axis on which an array's items differ: the array's place, and the axis' next sizes.
        self.item_steps: dict[str, tuple[Place, int, Dim]] = {}
        self.item_symbols: set[str] = set()
        self.per_trip = {str(trip)}  # the names of all symbols that differ from trip to trip
        self._ctx, self._trip = ctx, trip
        # Inside an outer loop's trial, begin where the last search ended. That keeps nests cheap.
        if not ctx.trial:
            ctx.memory.clear()
        self._loose = ctx.memory
        self._trials = 0

    # ---- the values as they are held now

    def values(self) -> list[ShapeOrData]:
        return [self._held((i,), value) for i, value in enumerate(self.initial)]

    def _held(self, place: Place, value: ShapeOrData) -> ShapeOrData:
        if (*place, "kind") in self._loose:
            lost: Unknown = self._loose[*place, "kind"]
            return lost
        if isinstance(value, Tensor):
            return self._tensor(place, value)
        if isinstance(value, Maybe):
            present = self._number((*place, "present"), value.present, 0, 1)
            return Maybe(present, self._held((*place, "content"), value.content))
        if not isinstance(value, TensorArray):
            return value
        if value.items is not None and (*place, "length") not in self._loose:
            items = [self._held((*place, i), item) for i, item in enumerate(value.items)]
            return TensorArray(value.dtype, items)
        length = self._number((*place, "length"), value.length)
        return TensorArray(value.dtype, None, length, self._element(place, value))

    def _tensor(self, place: Place, x: Tensor) -> Tensor:
        loose = self._loose
        shape = [self._number((*place, "size", i), size) for i, size in enumerate(x.shape)]
        if tuple(shape) != x.shape:
            return Tensor(shape, x.dtype)
        bounds = (0, 1) if x.dtype is DType.BOOL else (-inf, inf)
        data: list[Item] = []
        for i, item in enumerate(x.data or ()):
            if (*place, "lost", i) in loose:
                item = None
            elif isinstance(item, int | DimExpr) and len(x.data or ()) <= MAX_NAMED_ITEMS:
                item = self._number((*place, "item", i), item, *bounds)
            data.append(item)
        extremes = None if (*place, "extremes") in loose else x.extremes
        return Tensor(shape, x.dtype, data or x.data, extremes)

    def _number(self, place: Place, start: Dim, lo: float = 0, hi: float = inf) -> Dim:
        if place not in self._loose and _EVERYTHING not in self._loose:
            return start
        if place not in self.symbols:
            made = self._ctx.inner("carried", "a number that a loop carries into a trip", lo, hi)
            self.symbols[place], self.starts[str(made)] = made, start
            self.per_trip.add(str(made))
        return self.symbols[place]

    def _element(self, place: Place, array: TensorArray) -> ShapeOrData | None:
        """Of an array that starts empty, the first items that were seen serve as the guess."""
        element = self._loose.get((*place, "element kind")) or element_of(array)
        element = element or self._loose.get((*place, "first items"))
        if element is None or (sizes := sizes_of(element)) is None:
            return element
        assert isinstance(element, Tensor | Unknown) and element.dtype
        held = [
            self._item_symbol(place, axis) if (*place, "ragged", axis) in self._loose else size
            for axis, size in enumerate(sizes)
        ]
        return element_with(held, element.dtype)

    def _item_symbol(self, place: Place, axis: int) -> DimExpr:
        """It stands for the size that the item at each position had before the trip."""
        self.item_symbols.add(name := f"{ITEM_MARK}{self._trip}{place}{axis}")
        return symbol(name)

    # ---- comparing them with what a trip gives back

    def loosen(self, results: Sequence[ShapeOrData], run: Run) -> bool:
        """Note the steps of the numbers that are loose, and say whether more had to be loosened."""
        before = dict(self._loose)
        self._compare_all(results, run)
        self._trials += 1
        if self._loose != before and self._trials >= _MAX_CAREFUL_TRIALS:
            self._loose[_EVERYTHING] = True
        return self._loose != before

    def note_steps(self, results: Sequence[ShapeOrData], run: Run) -> None:
        """Read the steps anew, from a run on values that are already known to cover every trip."""
        proved = dict(self._loose)
        self._compare_all(results, run)
        self._loose = proved

    def _compare_all(self, results: Sequence[ShapeOrData], run: Run) -> None:
        self.steps, self.item_steps = {}, {}
        self._run, self._changing = run, self.per_trip | run.made
        for i, (held, new) in enumerate(zip(self.values(), results, strict=True)):
            self._compare((i,), held, new)

    def _compare(self, place: Place, held: ShapeOrData, new: ShapeOrData) -> None:
        if isinstance(held, Tensor) and isinstance(new, Tensor):
            if (held.rank, held.dtype) == (new.rank, new.dtype):
                return self._compare_tensors(place, held, new)
        elif isinstance(held, TensorArray) and isinstance(new, TensorArray):
            return self._compare_arrays(place, held, new)
        elif isinstance(held, Stack) and isinstance(new, Stack):
            return None  # the loop that pushes never pops
        elif isinstance(held, Maybe) and not isinstance(new, Unknown):
            present = new.present if isinstance(new, Maybe) else int(not isinstance(new, Null))
            self._compare_numbers((*place, "present"), held.present, present)
            if not isinstance(new, Null):
                content = new.content if isinstance(new, Maybe) else new
                self._compare((*place, "content"), held.content, content)
            return None
        if new != held and (lost := unknown_among(held, new)) != held:
            self._loose[*place, "kind"] = lost
        return None

    def _compare_numbers(self, place: Place, held: Dim, new: Dim) -> None:
        if held is not self.symbols.get(place):
            if not self._run.equal(held, new):
                self._loose[place] = True
            return
        # The body's requirements may tie the result to another carried size than its own.
        stride = new - held
        if mentions(stride, self.starts.keys()):
            stride = self._run.simplify(stride)
        self.steps[str(held)] = new if mentions(stride, self.starts.keys()) else held + stride

    def _compare_tensors(self, place: Place, held: Tensor, new: Tensor) -> None:
        for axis, (size, next_size) in enumerate(zip(held.shape, new.shape, strict=True)):
            self._compare_numbers((*place, "size", axis), size, next_size)
        data = new.data if new.shape == held.shape else None
        for i, item in enumerate(held.data or ()):
            after = data[i] if data else None
            countable = len(held.data or ()) <= MAX_NAMED_ITEMS
            if countable and isinstance(item, int | DimExpr) and isinstance(after, int | DimExpr):
                self._compare_numbers((*place, "item", i), item, after)
            elif item is not None and item != after:
                self._loose[*place, "lost", i] = True
        if held.extremes not in (None, new.extremes):
            self._loose[*place, "extremes"] = True

    def _compare_arrays(self, place: Place, held: TensorArray, new: TensorArray) -> None:
        loose = self._loose
        if held.items is not None and new.items is not None and held.length == new.length:
            for i, (item, next_item) in enumerate(zip(held.items, new.items, strict=True)):
                self._compare((*place, i), item, next_item)
            return
        if held.items is None:
            self._compare_numbers((*place, "length"), held.length, new.length)
        else:
            loose[*place, "length"] = True
        element, after = element_of(held), element_of(new)
        if after is None:
            return
        if element is None:
            element = loose[*place, "first items"] = after
        sizes, next_sizes = sizes_of(element), sizes_of(after)
        lost = unknown_among(element, after)
        if sizes is None or next_sizes is None or len(sizes) != len(next_sizes) or not lost.dtype:
            if lost != element:
                loose[*place, "element kind"] = lost
            return
        for axis, (size, next_size) in enumerate(zip(sizes, next_sizes, strict=True)):
            if size is self._item_symbol(place, axis):
                self.item_steps[str(size)] = place, axis, next_size
            elif mentions(size, self._changing) or not self._run.equal(size, next_size):
                loose[*place, "ragged", axis] = True
