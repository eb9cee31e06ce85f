"""What is known about a value. These objects are immutable, and compare by content."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Enum, auto
from math import prod
from typing import TypeAlias

from constraints import Dim, DimExpr, symbol
from infer_rules.core.computed_floats import Computed
from infer_rules.core.computed_floats import Ratio as Ratio  # Pickles of release 0.1.0 name it.
from infer_rules.core.dtypes import DType
from infer_rules.core.errors import ModelError, ShapeError

Shape: TypeAlias = tuple[Dim, ...]
# One element: a Dim in an integer or boolean (0 or 1) tensor, a constant or a computed float in a
# float tensor, None where it is not known.
Item: TypeAlias = Dim | float | Computed | None
DimMap: TypeAlias = Callable[[Dim], Dim]


class ShapeOrData:
    """A `Tensor`, `TensorList`, `TensorArray`, `Maybe`, `Null`, or `Unknown`."""

    __slots__ = ("_fields", "_hash")
    _fields: tuple[object, ...]
    _hash: int

    def _identify(self, *fields: object) -> None:
        self._fields, self._hash = fields, hash(fields)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other._fields == self._fields

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), self._fields

    def mapped(self, change: DimMap) -> ShapeOrData:
        """The same value with every formula in it passed through `change`."""
        return self

    def formulas(self) -> list[DimExpr]:
        """Every formula in the value."""
        found: list[DimExpr] = []

        def note(dim: Dim) -> Dim:
            if isinstance(dim, DimExpr):
                found.append(dim)
            return dim

        self.mapped(note)
        return found


def _dtype_named(name: object) -> DType:
    """An element type may be given by its name, or as NumPy's type."""
    try:
        return DType(getattr(name, "__name__", None) or str(name))
    except ValueError:
        raise ModelError(f"{name!r:.40} is no element type, such as 'float32'") from None


_PLAIN_ITEMS = frozenset({int, float})


def _mapped_item(item: Item, change: DimMap) -> Item:
    if isinstance(item, Computed):
        return item.mapped(change)
    return change(item) if isinstance(item, DimExpr) else item


class Tensor(ShapeOrData):
    """A tensor of known rank.

    `data` is the flat contents of a small tensor. `extremes` is the least and the greatest element
    of an integer tensor of any size. Both are really there, unless the tensor is empty.
    """

    __slots__ = ("data", "dtype", "extremes", "shape")

    def __init__(
        self,
        shape: Iterable[Dim],
        dtype: DType | str,
        data: Iterable[Item] | None = None,
        extremes: tuple[Dim, Dim] | None = None,
    ) -> None:
        if type(dtype) is not DType:
            dtype = _dtype_named(dtype)
        items = None if data is None else tuple(data)
        if items and items[0] is None and items.count(None) == len(items):
            items = None
        self.shape: Shape = tuple(shape)
        self.dtype: DType = dtype
        self.data: tuple[Item, ...] | None = items
        self.extremes = extremes
        self._fields = fields = (self.shape, dtype, items, extremes)
        self._hash = hash(fields)

    def __repr__(self) -> str:
        contents = "" if self.data is None else f" = {list(self.data)}"
        return f"{self.dtype}{list(self.shape)}{contents}"

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def numel(self) -> Dim:
        return prod(self.shape)

    @property
    def nbytes(self) -> Dim:
        bits = self.dtype.bits
        return (self.numel * bits + 7) // 8 if bits % 8 else self.numel * (bits // 8)

    def ranked(self, *ranks: int) -> Shape:
        """The shape, which must have one of these ranks."""
        if len(self.shape) not in ranks:
            wanted = " or ".join(map(str, ranks))
            raise ShapeError(f"an operand needs rank {wanted}, and has shape {list(self.shape)}")
        return self.shape

    def ranked_at_least(self, least: int) -> Shape:
        if len(self.shape) < least:
            found = list(self.shape)
            raise ShapeError(f"an operand needs rank {least} or more, and has shape {found}")
        return self.shape

    def like(self, dtype: DType | None = None) -> Tensor:
        """A tensor of the same shape with other contents."""
        if self.data is None and self.extremes is None and dtype in (None, self.dtype):
            return self
        return Tensor(self.shape, dtype or self.dtype)

    def true_count(self) -> Dim | None:
        """How many elements of a mask are true, if a subclass knows that without listing them."""
        return None

    def reshaped(self, shape: Iterable[Dim]) -> Tensor:
        """The same elements in the same order."""
        shape = tuple(shape)
        fits = self.data is not None and all(type(dim) is int for dim in shape)
        return Tensor(shape, self.dtype, self.data if fits else None, self.extremes)

    def mapped(self, change: DimMap) -> Tensor:
        shape = tuple([dim if isinstance(dim, int) else change(dim) for dim in self.shape])
        data, extremes = self.data, self.extremes
        if data and not _PLAIN_ITEMS.issuperset(map(type, data)):
            data = tuple([_mapped_item(item, change) for item in data])
        if extremes:
            extremes = change(extremes[0]), change(extremes[1])
        same = (shape, self.dtype, data, extremes) == self._fields
        return self if same else Tensor(shape, self.dtype, data, extremes)


class Number(Tensor):
    """An argument that is a Python number, and so counts for less in type promotion.

    Only a rule's arguments have this class. As a value in a program, it is a plain scalar.
    """

    __slots__ = ()

    @staticmethod
    def of(number: object) -> Number:
        if isinstance(number, complex):
            return Number((), DType.COMPLEX128)
        if isinstance(number, float):
            return Number((), DType.FLOAT64, [number])
        if not isinstance(number, int):
            raise TypeError
        return Number((), DType.BOOL if isinstance(number, bool) else DType.INT64, [int(number)])

    def plain(self) -> Tensor:
        return Tensor((), self.dtype, self.data)


class UnknownKind(Enum):
    """Why a value is unknown. Code reads this; the cause is only ever shown."""

    UNDECIDED = auto()  # a rule needs something that the sizes do not settle
    NO_RULE = auto()
    UNDECLARED = auto()  # the file gives no shape
    NEVER_COMPUTED = auto()  # it lies behind an op that cannot run
    RAGGED = auto()


class Text(Tensor):
    """A string that is known, as a scalar."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        super().__init__((), DType.STRING)
        self.text = text
        self._identify(text)

    def mapped(self, change: DimMap) -> Text:
        return self


class Unknown(ShapeOrData):
    """A value of which not even the rank is known, with the cause."""

    __slots__ = ("cause", "dtype", "kind")
    shape = None
    data = None

    def __init__(
        self,
        cause: str,
        dtype: DType | str | None = None,
        kind: UnknownKind = UnknownKind.UNDECIDED,
    ) -> None:
        self.cause, self.kind = cause, kind
        self.dtype = None if dtype is None else _dtype_named(dtype)
        self._identify(cause, self.dtype, kind)

    def like(self, dtype: DType | None = None) -> Unknown:
        """A value of this element type that is unknown for the same reason."""
        return Unknown(self.cause, dtype, self.kind)

    def __repr__(self) -> str:
        return f"{self.dtype or ''}[?]"


# The sizes of an array's items may be formulas in symbols that start with this mark.
ITEM_MARK = "@"
POSITION = symbol(f"{ITEM_MARK}position")  # of the item in its array
ANY_SIZE = symbol(f"{ITEM_MARK}any")  # not known, and not the same from one mention to the next


def varies(size: Dim) -> bool:
    """Whether a size differs from item to item of an array."""
    return isinstance(size, DimExpr) and any(a.name.startswith(ITEM_MARK) for a in size.symbols)


class Ragged(Unknown):
    """The items of an array that have one rank, and differ in size."""

    __slots__ = ("sizes",)
    dtype: DType

    def __init__(self, sizes: Iterable[Dim], dtype: DType) -> None:
        self.sizes: Shape = tuple(sizes)
        self.cause, self.dtype = "the items of an array differ in size", dtype
        self.kind = UnknownKind.RAGGED
        self._identify(self.sizes, dtype)

    def __repr__(self) -> str:
        return f"{self.dtype}[{', '.join('?' if varies(s) else str(s) for s in self.sizes)}]"

    def mapped(self, change: DimMap) -> ShapeOrData:
        return element_with([change(size) for size in self.sizes], self.dtype)


def element_with(sizes: Iterable[Dim], dtype: DType) -> Tensor | Ragged:
    sizes = tuple(sizes)
    return Ragged(sizes, dtype) if any(map(varies, sizes)) else Tensor(sizes, dtype)


class TensorList(ShapeOrData):
    """A fixed number of tensors that travel as one value."""

    __slots__ = ("items",)

    def __init__(self, items: Iterable[ShapeOrData]) -> None:
        self.items = tuple(items)
        self._identify(self.items)

    def __repr__(self) -> str:
        return f"list({', '.join(map(repr, self.items))})"

    def mapped(self, change: DimMap) -> TensorList:
        return TensorList(item.mapped(change) for item in self.items)


class TensorArray(ShapeOrData):
    """A tensor array or sequence: its exact items, or else a length and what they all share."""

    __slots__ = ("dtype", "element", "items", "length")

    def __init__(
        self,
        dtype: DType | None,
        items: Iterable[ShapeOrData] | None = None,
        length: Dim = 0,
        element: ShapeOrData | None = None,
    ) -> None:
        dtype = None if dtype is None else _dtype_named(dtype)
        self.dtype, self.element = dtype, element
        self.items = None if items is None else tuple(items)
        self.length = length if self.items is None else len(self.items)
        self._identify(dtype, self.items, self.length, element)

    def __repr__(self) -> str:
        if self.items is None:
            return f"array({self.length} of {self.element})"
        return f"array({', '.join(map(repr, self.items))})"

    def mapped(self, change: DimMap) -> TensorArray:
        items = self.items and [item.mapped(change) for item in self.items]
        element = self.element and self.element.mapped(change)
        return TensorArray(self.dtype, items, change(self.length), element)


class Maybe(ShapeOrData):
    """An optional that may be empty: it holds `content` where `present` is 1, not 0."""

    __slots__ = ("content", "present")

    def __init__(self, present: Dim, content: ShapeOrData) -> None:
        self.present, self.content = present, content
        self._identify(present, content)

    def __repr__(self) -> str:
        return f"optional({self.content!r})"

    def mapped(self, change: DimMap) -> ShapeOrData:
        return maybe(change(self.present), self.content.mapped(change))


def maybe(present: Dim, content: ShapeOrData) -> ShapeOrData:
    """An optional that is surely filled is its content, and one that is surely empty is null."""
    return content if present == 1 else NULL if present == 0 else Maybe(present, content)


class Null(ShapeOrData):
    """A result that the op does not produce, or an empty optional."""

    __slots__ = ()

    def __init__(self) -> None:
        self._identify()

    def __reduce__(self) -> tuple[object, ...]:
        return _null, ()

    def __repr__(self) -> str:
        return "null"


NULL = Null()


def _null() -> Null:
    return NULL
