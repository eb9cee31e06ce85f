"""Reading and changing an array, whether it holds exact items or a length and an element.

An element's sizes are formulas in the item's `POSITION`, and `ANY_SIZE` where nothing is known.
An element has contents only if every item has just those.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

from constraints import Cond, Dim, DimExpr, eq, select, substitute
from infer_rules import Context, DType, Shape, ShapeOrData, Tensor, TensorArray, Unknown
from infer_rules.core.call import MAX_NAMED_ITEMS
from infer_rules.core.values import ANY_SIZE, ITEM_MARK, POSITION, Ragged, element_with, varies

MAX_ITEMS = 256  # a longer array keeps only its length and its element
_MAX_WEIGHT = 64  # of a size that depends on the position


def sizes_of(element: ShapeOrData) -> Shape | None:
    if isinstance(element, Ragged):
        return element.sizes
    return element.shape if isinstance(element, Tensor) else None


def outline(element: ShapeOrData, change: Callable[[Dim], Dim]) -> ShapeOrData:
    """An item or an element as an element, with other sizes and no contents."""
    if not isinstance(element, Tensor | Ragged):
        return element
    return element_with(map(change, sizes_of(element) or ()), element.dtype)


def combined_elements(
    a: ShapeOrData | None, b: ShapeOrData | None, size: Callable[[Dim, Dim], Dim]
) -> ShapeOrData | None:
    """The element for items of two kinds. None is the element of an array with no item."""
    a, b = a or b, b or a
    if a is None or b is None:
        return None
    first, second = sizes_of(a), sizes_of(b)
    dtypes = {x.dtype if isinstance(x, Tensor | Unknown) else None for x in (a, b)}
    dtype = dtypes.pop() if len(dtypes) == 1 else None
    if first is None or second is None or len(first) != len(second) or dtype is None:
        causes = [x.cause for x in (a, b) if type(x) is Unknown]
        return Unknown(causes[0] if causes else "the items of an array differ in rank", dtype)
    return element_with(map(_short, map(size, first, second)), dtype)


def _short(size: Dim) -> Dim:
    heavy = isinstance(size, DimExpr) and size.weight > _MAX_WEIGHT
    return ANY_SIZE if heavy and varies(size) else size


def either(where: Cond, a: ShapeOrData | None, b: ShapeOrData | None) -> ShapeOrData | None:
    """The element for items that are `a` at the positions `where`, and `b` at the others."""
    return combined_elements(a, b, lambda x, y: x if x == y else select(where, x, y))


def element_of(array: TensorArray) -> ShapeOrData | None:
    if array.items is None:
        return array.element
    element = previous = None
    for position, item in enumerate(array.items):
        if item != previous:
            element, previous = either(position <= POSITION, item, element), item
    return element


def array_of(dtype: DType | None, length: Dim, element: ShapeOrData | None) -> TensorArray:
    """An array, with exact items if they are few and their sizes are all known."""
    if isinstance(length, int) and length <= MAX_ITEMS:
        items = [_at(element, position) for position in range(length) if element]
        if len(items) == length and not any(isinstance(item, Ragged) for item in items):
            return TensorArray(dtype, items)
    return TensorArray(dtype, None, length, element)


def listed(dtype: DType | None, items: Sequence[ShapeOrData]) -> TensorArray:
    exact = TensorArray(dtype, items)
    if len(items) <= MAX_ITEMS:
        return exact
    return TensorArray(dtype, None, len(items), element_of(exact))


def opened(ctx: Context, array: TensorArray | Unknown) -> TensorArray:
    """An array of which nothing is known still has a length."""
    if isinstance(array, TensorArray):
        return array
    return TensorArray(None, None, ctx.fresh("length", "the length of an array"), array)


def _at(element: ShapeOrData, position: Dim) -> ShapeOrData:
    return element.mapped(lambda size: substitute(size, {str(POSITION): position}))


def moved(element: ShapeOrData | None, position: Dim) -> ShapeOrData | None:
    """The element once each item has moved here from `position`, a formula in `POSITION`."""

    def size(old: Dim) -> Dim:
        if not isinstance(old, DimExpr):
            return old
        marked = {atom.name: ANY_SIZE for atom in old.symbols if atom.name.startswith(ITEM_MARK)}
        return substitute(old, {**marked, str(POSITION): position})

    return element and element.mapped(size)


def item_at(array: TensorArray, position: Dim, any_size: Callable[[], Dim]) -> ShapeOrData:
    """The item at a position from the front, which the caller has required to be there."""
    if array.items is not None and isinstance(position, int):
        return array.items[position]
    element = element_of(array)
    if element is None:
        return Unknown("an array with no items is read", array.dtype)
    if isinstance(element, Tensor):
        return _with_contents(element, array.items, position) if array.items else element
    return outline(_at(element, position), lambda size: any_size() if varies(size) else size)


def _with_contents(element: Tensor, items: Sequence[ShapeOrData], position: Dim) -> Tensor:
    """The item at a computed position, with its contents if the items hold a few integers."""
    rows = [x.data or () if isinstance(x, Tensor) else () for x in items]
    numbers = [[n for n in row if isinstance(n, int | DimExpr)] for row in rows]
    if any(len(row) != element.numel for row in numbers) or sum(map(len, rows)) > MAX_NAMED_ITEMS:
        return element
    data = numbers[0]
    for at, (before, row) in enumerate(pairwise(numbers), 1):
        changes = zip(before, row, data, strict=True)
        data = [old if a == b else select(at <= position, b, old) for a, b, old in changes]
    return Tensor(element.shape, element.dtype, data)


def read(ctx: Context, array: TensorArray, position: Dim) -> ShapeOrData:
    return item_at(array, position, lambda: ctx.fresh("size", "a size of an item of an array"))


def from_front(ctx: Context, position: Dim, length: Dim, last: Dim) -> Dim:
    """A position up to `last`. A negative one counts from the end."""
    ctx.require((position >= -length) & (position <= last), "the position lies in the array")
    return select(position >= 0, position, position + length)


def inserted(array: TensorArray, position: Dim, x: Tensor | Unknown) -> TensorArray:
    dtype = array.dtype or x.dtype
    if array.items is not None and isinstance(position, int):
        return listed(dtype, [*array.items[:position], x, *array.items[position:]])
    old = element_of(array)
    new: ShapeOrData | None = x
    if position != array.length:
        new = either(position < POSITION, moved(old, POSITION - 1), x)
    return array_of(dtype, array.length + 1, either(position <= POSITION, new, old))


def erased(array: TensorArray, position: Dim) -> TensorArray:
    if array.items is not None and isinstance(position, int):
        return TensorArray(array.dtype, [*array.items[:position], *array.items[position + 1 :]])
    element = element_of(array)
    if position != array.length - 1:
        element = either(position <= POSITION, moved(element, POSITION + 1), element)
    return array_of(array.dtype, array.length - 1, element)


def replaced_item(array: TensorArray, position: Dim, x: Tensor | Unknown) -> ShapeOrData | None:
    """The element once the item at a position is x."""
    return either(eq(POSITION, position), x, element_of(array))


def first_items(ctx: Context, array: TensorArray, count: int) -> list[ShapeOrData]:
    ctx.require(array.length >= count, f"there are at least {count} pieces")
    any_size = partial(ctx.fresh, "size", "the size of a piece")
    return [item_at(array, position, any_size) for position in range(count)]
