"""What a rule says of an operand's elements taken together, when it knows none of them.

`NonZero` says that its fresh symbol is the `COUNT` of its operand, and `Not` that it works
`ELEMENTWISE`. From such words the analysis finds that `NonZero(m)` and `NonZero(Not(m))` have
sizes that add up. The rules still see no other op.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import NamedTuple, TypeAlias

from constraints import Cond, Dim
from infer_rules.core.values import Item

Histogram: TypeAlias = Mapping[Item, int]  # how often each element stands in a constant


class Measure(Enum):
    COUNT = auto()  # of the elements that are not zero
    SUM = auto()
    DISTINCT = auto()  # the number of different elements


class Tally(NamedTuple):
    """A fresh symbol is `times` this measure of an operand, wherever `when` holds."""

    measure: Measure
    operand: int = 0
    times: Dim = 1
    when: Cond = True
    part: int | None = None  # which item, if the operand is a list


class Flow(Enum):
    """How the elements of an op's only result come from those of its first operand."""

    ELEMENTWISE = auto()  # each is one function of the elements at its place, in all operands
    CAST = auto()
    RESHAPED = auto()  # the same elements in the same order
    MOVED = auto()  # the same elements in any order, each equally often
    SUMMED = auto()  # each element of the operand goes into exactly one sum
    PACKED = auto()  # the result is the list of the operands


class RunningSum(NamedTuple):
    """The result's last layer along the axis holds the operand's sums along it."""

    axis: int


class LastLayer(NamedTuple):
    """The result is the operand's last layer along the axis, and empty if there is none."""

    axis: int
    assumed: Cond = True  # what the runtime needs for that, but does not check


class Padded(NamedTuple):
    """The result holds one operand's elements, and `value` in all its other places."""

    value: Item
    part: int = 0  # which of the operands, or of the items of a list that is the first operand
    front_of: int | None = None  # an axis, if all the padding stands before the operand along it


class Listed(NamedTuple):
    """The result is a constant that is too long to follow. `read` counts its elements."""

    read: Callable[[], Histogram]


Derivation: TypeAlias = Flow | RunningSum | LastLayer | Padded | Listed
