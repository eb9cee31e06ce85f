"""Traits: what a rule declares about its op, besides the shapes of the results.

Passes ask for a trait and never for an op's name, so they treat a user's op like a built-in one:

    @onnx("Swish", "(Tensor x)", domain="my.ops", traits=Trait.PURE)

An op with no trait is never removed or rewritten.
"""

from __future__ import annotations

from enum import Flag, auto


class Trait(Flag):
    """Combine several with `|`."""

    NONE = 0
    PURE = auto()
    """It has no side effect, and fails only where its rule states a requirement."""
    CHECKS_CONTENTS = auto()
    """It has no side effect, but may fail on an index, an amount or a divisor that is not known."""
    CONSTANT = auto()
    """It only holds a constant, so it costs nothing at run time."""
    WINDOW = auto()
    """It slides a window or resizes. A failed assumption changes only the sizes that it names."""
    RESHAPE = auto()
    """It gives its first operand the shape that its last operand holds."""
    VARIABLE_RANK = auto()
    """The rank of its result depends on sizes, so a failed assumption may change that rank."""
    BRANCH = auto()
    """It runs the first of its two regions if its operand is true, and otherwise the second."""
    WRITES_OPERAND = auto()
    """It may write to the memory of an operand, or give a result that shares that memory."""
    OUTPUT = auto()
    """It computes nothing, and hands its operand to whoever runs the program."""
    EQUAL_RANKS = auto()
    """It fails unless the tensors in its first parameter, a `Tensor[]`, all have one rank."""
    EXPAND = auto()
    """It broadcasts its first operand to the shape of its result."""
    VIEW = auto()
    """Each result shares the memory of its first parameter, and so takes none of its own."""
    MAY_VIEW = auto()
    """A result may share the memory of its first tensor parameter, or may be a copy."""
    MAY_RETURN_OPERAND = auto()
    """Like `MAY_VIEW`, and it may even give back that very tensor if it has nothing to do."""
