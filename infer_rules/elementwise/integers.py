"""Integer elements in types of limited width."""

from __future__ import annotations

from math import gcd

from constraints import Cond, Dim, DimExpr, all_terms, interval, ne, select
from infer_rules import Context, DType

_HUGE = 2**32  # only a coefficient like this takes a formula of real sizes out of 64 bits


def flag(condition: Cond) -> Dim:
    """A condition as an element of a boolean tensor."""
    return select(condition, 1, 0)


def within(dim: Dim, lo: int, hi: int) -> Cond:
    return (dim >= lo) & (dim <= hi)


def largest_coefficient(dim: Dim) -> int:
    return max([abs(k) for _, k in all_terms(dim)], default=0)


def common_factor(*dims: Dim) -> int:
    """The greatest number that divides every coefficient and constant."""
    return gcd(*[k for dim in dims for _, k in all_terms(dim)]) or 1


def wrapped(dim: Dim, dtype: DType) -> Dim:
    """What is left of a number in an integer type, in two's complement."""
    lo, hi = dtype.limits
    least, most = interval(dim)
    if lo <= least and most <= hi:
        return dim
    return flag(ne(dim, 0)) if dtype is DType.BOOL else (dim - lo) % (hi - lo + 1) + lo


def fitted(ctx: Context, dim: Dim, dtype: DType) -> Dim:
    """A result as its type holds it. Formulas are taken to fit types that are made for sizes."""
    if not isinstance(dim, DimExpr) or dtype.bits < 32 or (dim.lo < 0 and not dtype.limits[0]):
        return wrapped(dim, dtype)
    if dtype.bits == 64 and largest_coefficient(dim) < _HUGE:
        return dim
    fits = ctx.assume_limit(within(dim, *dtype.limits), f"a computed size fits {dtype}")
    return dim if fits else wrapped(dim, dtype)
