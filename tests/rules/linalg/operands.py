"""Operands whose sizes are named, so that they mostly fit each other and sometimes nearly do."""

import numpy as np
from hypothesis import strategies as st

from constraints import parse_dim
from infer_rules import DType, Tensor
from infer_rules.core.call import Call
from symshape.testing import shapes, tensors

_MISSES = st.sampled_from([False] * 5 + [True])


class Operands:
    """`new("m", "k")` is a matrix. A name is one size throughout, and a number is itself."""

    def __init__(self, draw, *, least=0, misses=True):
        self._draw, self._sizes = draw, {}
        self._size = shapes(1, (least, 4)).map(lambda shape: shape[0])
        self._until_miss = draw(st.sampled_from(range(12))) if misses and draw(_MISSES) else -1

    def __getitem__(self, name):
        if isinstance(name, int):
            return name
        if name not in self._sizes:
            self._sizes[name] = self._draw(self._size)
        return self._sizes[name]

    def __call__(self, *names, dtype="float32", elements=None):
        shape = [self[name] for name in names]
        if 0 <= self._until_miss < len(shape):
            shape[self._until_miss] = self._draw(self._size)
        self._until_miss -= len(shape)
        return self._draw(tensors(shape, dtype, elements=elements))

    def maybe(self, *names, **options):
        return self(*names, **options) if self._draw(st.booleans()) else None

    def batch(self, stretched=False):
        """Up to two leading sizes."""
        names = ["b0", "b1"][self._draw(st.integers(0, 2)) :]
        return [1 if stretched and self._draw(_MISSES) else name for name in names]

    def regular(self, *names, dtype="float32"):
        """Matrices of full rank, positive definite if they are square."""
        x = self(*names, dtype=dtype)
        return (x / 8 + np.eye(*x.shape[-2:])).astype(x.dtype)


def tensor(*sizes, dtype="float32", data=None):
    """A symbolic operand, as in `tensor("batch", 3)`."""
    return Tensor([parse_dim(str(size)) for size in sizes], DType(dtype), data)


def inferred(name, *operands, results=1, **attributes):
    """The results' shapes and the requirements, as text."""
    outcome = Call(name, attributes, results).apply(operands)
    shown = [repr(result) for result in outcome.results]
    return shown, [str(s.condition) for s in outcome.statements if not s.assumed]
