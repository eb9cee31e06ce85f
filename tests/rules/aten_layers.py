"""Strategies that the tests of PyTorch's layers share."""

from hypothesis import strategies as st

from infer_rules.core.registry import find_rule
from symshape.testing import shapes

flags = st.booleans()
counts = st.integers(1, 3)


def named(names):
    """The full names of some ATen overloads."""
    return [f"aten.{name}" for name in names.split()]


def declared(op):
    """The names of an op's parameters."""
    return find_rule(op.name).info.index


def taking(op, /, **arguments):
    """Those of the arguments that this overload has."""
    return {name: value for name, value in arguments.items() if name in declared(op)}


def numbers(count, least, most):
    return st.lists(st.integers(least, most), min_size=count, max_size=count)


def sizes_of(rank, most=4):
    """Shapes that are not empty. Near misses bring the empty ones."""
    return shapes(rank, (1, most))


def perhaps(draw, value):
    return value if draw(flags) else None
