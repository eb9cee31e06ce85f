"""What is known of a float that was computed from sizes.

`float(n) * 0.5` is a `Ratio`, `float(n) / 3` an `Estimate`, and `sqrt(float(n))` a `Root`. Their
arithmetic is in `elementwise.reals`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from constraints import Dim


class Ratio(NamedTuple):
    """The float that is nearest to numerator/denominator. The denominator is a power of two."""

    numerator: Dim
    denominator: int = 1

    def mapped(self, change: Callable[[Dim], Dim]) -> Ratio:
        return Ratio(change(self.numerator), self.denominator)


class Estimate(NamedTuple):
    """A float near x = numerator/denominator, after steps that may have rounded it.

    It says something only where all `divisors` are positive. Then so is the denominator, and the
    float is within `relative*abs(x) + absolute` of x. It is x itself if x is a binary fraction,
    all `remainders` are 0, and all `numerators` fit in `precision` bits.
    """

    numerator: Dim
    denominator: Dim
    relative: float
    absolute: float
    precision: int  # of the narrowest type on the way
    numerators: tuple[Dim, ...] = ()  # of the steps on the way
    divisors: tuple[Dim, ...] = ()
    remainders: tuple[Dim, ...] = ()

    def mapped(self, change: Callable[[Dim], Dim]) -> Estimate:
        return self._replace(
            numerator=change(self.numerator),
            denominator=change(self.denominator),
            numerators=tuple(map(change, self.numerators)),
            divisors=tuple(map(change, self.divisors)),
            remainders=tuple(map(change, self.remainders)),
        )


class Root(NamedTuple):
    """The square root of a float, to within the last bit. An exact root is not rounded."""

    radicand: Estimate

    def mapped(self, change: Callable[[Dim], Dim]) -> Root:
        return Root(self.radicand.mapped(change))


Computed: TypeAlias = Ratio | Estimate | Root
