"""Float tensors that were computed from integer ones, and may be cast back to serve as indices.

Most such tensors never become indices. So what their formulas take for granted travels with them,
and it is assumed only by the cast to an integer type.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from constraints import Cond, Dim, all_of, ne
from infer_rules import Context, DType, Item, Shape, Tensor
from infer_rules.core.values import DimMap
from infer_rules.elementwise import reals
from infer_rules.elementwise.floats import PRECISION
from infer_rules.elementwise.integers import flag, within
from infer_rules.indexing.progression import retyped


class FloatIndices(Tensor):
    """A float tensor that is known where `exact` is 1.

    `known` is either an integer tensor of the same numbers, or a pair of floats: the extremes, in
    either order. Rounding keeps the order of numbers, so a monotonic function maps the pair.
    """

    __slots__ = ("exact", "known")

    def __init__(self, shape: Iterable[Dim], dtype: DType, known: Tensor, exact: Dim) -> None:
        super().__init__(shape, dtype)
        self.known, self.exact = known, exact
        self._identify(self.shape, dtype, known, exact)

    @property
    def is_whole(self) -> bool:
        return self.known.dtype.is_integer

    def like(self, dtype: DType | None = None) -> Tensor:
        return Tensor(self.shape, dtype or self.dtype)

    def reshaped(self, shape: Iterable[Dim]) -> Tensor:
        shape = tuple(shape)
        return self.holding(self.known.reshaped(shape) if self.is_whole else self.known, shape)

    def holding(self, known: Tensor, shape: Shape) -> Tensor:
        """A tensor of some of the same floats, of which this much is known."""
        if known.extremes is None and not known.dtype.is_float:
            return Tensor(shape, self.dtype)
        return FloatIndices(shape, self.dtype, known, self.exact)

    def mapped(self, change: DimMap) -> Tensor:
        shape = Tensor(self.shape, self.dtype).mapped(change).shape
        return FloatIndices(shape, self.dtype, self.known.mapped(change), change(self.exact))

    def ends(self) -> Tensor:
        """The extremes, as a vector of two floats."""
        if not self.is_whole:
            return self.known
        ends = [reals.from_integer(self.dtype, end) for end in self.known.extremes or ()]
        return Tensor((2,), self.dtype, ends)


def from_integers(x: Tensor, dtype: DType, exact: Cond = True) -> Tensor:
    """x as floats, which are the same numbers as long as the significand holds the extremes."""
    if x.extremes is None or dtype not in PRECISION or not x.dtype.is_integer:
        return Tensor(x.shape, dtype)
    most = 1 << PRECISION[dtype]
    lo, hi = x.extremes
    exact = exact & within(lo, -most, most) & within(hi, -most, most)
    if exact is False:
        return Tensor(x.shape, dtype)
    return FloatIndices(x.shape, dtype, retyped(x, DType.INT64), flag(exact))


def whole_numbers(ctx: Context, x: Tensor) -> Tensor | None:
    """The integer tensor that a float tensor equals, if it follows a pattern or is one number."""
    if isinstance(x, FloatIndices):
        return x.known if x.is_whole else None
    item: Item = x.data[0] if x.data and len(x.data) == 1 else None
    whole = reals.integer(ctx, x.dtype, item) if isinstance(item, reals.Real) else None
    return None if whole is None else Tensor(x.shape, DType.INT64, [whole])


def trial(ctx: Context) -> Context:
    """A context whose statements go nowhere."""
    return Context(lambda hint, slot: f"{hint}_{slot}", ctx.version, ctx.result_count)


def exact_where(tried: Context, operands: Sequence[Tensor]) -> Cond:
    """When the operands are as they are known, and all that a trial has stated holds."""
    if tried.fresh_symbols:
        return False
    given = [ne(x.exact, 0) for x in operands if isinstance(x, FloatIndices)]
    return all_of([*given, *[statement.condition for statement in tried.statements]])
