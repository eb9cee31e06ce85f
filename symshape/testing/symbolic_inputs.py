"""Hiding an example's sizes and contents behind symbols."""

from __future__ import annotations

from functools import cache
from math import inf
from random import Random
from typing import Any, NamedTuple

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from constraints import Dim, symbol
from infer_rules import DType, Item, Ratio, ShapeOrData, Tensor, TensorArray, TensorList
from infer_rules.core.call import MAX_NAMED_ITEMS
from infer_rules.core.contents import MAX_CONTENTS
from infer_rules.core.named_arguments import NUMBERS
from infer_rules.core.signature import Param, Role
from infer_rules.core.values import NULL
from symshape.runtimes.oracle import Example
from symshape.testing.examples import holds_arrays


class Hiding(NamedTuple):
    """The share of the sizes and of the contents to hide.

    The seed picks which ones, and the forms of mutable attributes. Seed 0 picks the plainest.
    """

    sizes: float
    contents: float
    seed: int = 0


NOTHING = Hiding(0, 0)
SIZES = Hiding(1, 0)
EVERYTHING = Hiding(1, 1)


def hidings() -> st.SearchStrategy[Hiding]:
    """Any way to hide an example. It shrinks toward hiding nothing."""
    shares = st.sampled_from([(a, b) for a in (0, 1, 0.6, 0.3) for b in (0, 1, 0.5)])
    return st.tuples(shares, st.integers(0, 1 << 16)).map(lambda pair: Hiding(*pair[0], pair[1]))


class Hidden(NamedTuple):
    """What the rule gets, and what its symbols stand for."""

    attributes: dict[str, Any]
    operands: dict[str, Any]
    values: dict[str, int]


def hidden(example: Example, hiding: Hiding) -> Hidden:
    hider = _Hider(hiding)
    found = Hidden({}, {}, hider.values)
    for param, value in example.given():
        if param.role is Role.OPERAND and isinstance(value, int | float | complex):
            found.operands[param.name] = hider.mutable(param, value, False)
            found.attributes[NUMBERS] = (*found.attributes.get(NUMBERS, ()), param.name)
        elif param.role is Role.OPERAND:
            found.operands[param.name] = hider.operand(param, value, example.rule.info.variadic)
        elif param.type == "Constant":
            found.attributes[param.name] = Tensor(value.shape, _dtype(value), _contents(value))
        elif param.role is Role.ATTRIBUTE or hider.keeps_literal(example, param, value):
            found.attributes[param.name] = value.tolist() if hasattr(value, "tolist") else value
        else:
            found.operands[param.name] = hider.mutable(param, value, not example.rule.info.variadic)
    return found


def _dtype(array: NDArray[Any]) -> DType:
    return _dtype_named(array.dtype)


@cache
def _dtype_named(dtype: np.dtype[Any]) -> DType:
    return DType(dtype.name)  # NumPy spells the name out anew each time, slowly


def _contents(array: NDArray[Any]) -> list[Any] | None:
    dtype = _dtype(array)
    if array.size > MAX_CONTENTS or dtype.is_complex or dtype is DType.STRING:
        return None
    return list(map(float if dtype.is_float else int, array.ravel().tolist()))


class _Hider:
    def __init__(self, hiding: Hiding) -> None:
        self.values: dict[str, int] = {}
        self._hiding = hiding
        self._random = Random(hiding.seed).random if hiding.seed else lambda: 0.999
        self._ties = self._sometimes(0.25)  # equal sizes share a symbol
        self._symbols: dict[int, Dim] = {}

    def _sometimes(self, share: float) -> bool:
        return self._random() < share

    def _symbol(self, name: str, value: int, lo: float = 0, hi: float = inf) -> Dim:
        while name in self.values:
            name += "_"
        self.values[name] = value
        return symbol(name, lo, hi)

    def _size(self, name: str, size: int) -> Dim:
        if not self._sometimes(self._hiding.sizes):
            return size
        if not (self._ties and size in self._symbols):
            self._symbols[size] = self._symbol(name, size)
        return self._symbols[size]

    def _number(self, name: str, value: int, dtype: DType) -> Dim:
        if dtype is DType.BOOL:
            return self._symbol(name, value, 0, 1)
        is_size = value >= 0 and (dtype.startswith("u") or self._sometimes(0.3))
        return self._symbol(name, value, 0 if is_size else -inf)

    def _item(self, name: str, value: Any, dtype: DType) -> Item:
        if not self._sometimes(self._hiding.contents):
            return value  # type: ignore[no-any-return]
        if not dtype.is_float:
            return self._number(name, value, dtype)
        if abs(value) < 1024 and (value * 4).is_integer() and self._sometimes(0.7):
            numerator, denominator = value.as_integer_ratio()
            return Ratio(self._number(name, numerator, dtype), denominator)
        return None

    def _with_contents(self, name: str, array: NDArray[Any]) -> Tensor:
        dtype, items = _dtype(array), _contents(array)
        if items and len(items) > MAX_NAMED_ITEMS and self._sometimes(self._hiding.contents):
            items = None
        elif items and len(items) <= MAX_NAMED_ITEMS:
            items = [self._item(f"{name}_at{n}", item, dtype) for n, item in enumerate(items)]
        return Tensor(array.shape, dtype, items)

    def _tensor(self, name: str, array: NDArray[Any]) -> Tensor:
        dtype = _dtype(array)
        is_index_vector = dtype.is_integer and array.ndim <= 1 and array.size <= MAX_NAMED_ITEMS
        if is_index_vector and not self._sometimes(0.4):
            return self._with_contents(name, array)
        shape = tuple([self._size(f"{name}_{axis}", size) for axis, size in enumerate(array.shape)])
        if shape == array.shape and not self._sometimes(0.2):
            return self._with_contents(name, array)
        if dtype.is_integer and self._sometimes(0.6):
            # The extremes of an empty tensor are arbitrary, and nothing may depend on them.
            ends = (int(array.min()), int(array.max())) if array.size else (-99, 99)
            lo, hi = (self._item(f"{name}_end", end, dtype) for end in ends)
            return Tensor(shape, dtype, extremes=(lo, hi))  # type: ignore[arg-type]
        return Tensor(shape, dtype)

    def operand(self, param: Param, value: Any, variadic: bool) -> Any:
        if not isinstance(value, list):
            return self._tensor(param.name, value)
        items: list[Any] = [
            NULL if item is None else self._tensor(f"{param.name}{n}", item)
            for n, item in enumerate(value)
        ]
        if param.is_list:
            return items if variadic else TensorList(items)
        return TensorArray(items[0].dtype if items else DType.FLOAT32, items)

    def keeps_literal(self, example: Example, param: Param, value: Any) -> bool:
        if example.literals is not None:
            return param.name in example.literals
        plain = not self._hiding.contents and not self._sometimes(0.5)
        return plain and not holds_arrays(value)

    def mutable(self, param: Param, value: Any, may_be_list: bool) -> ShapeOrData:
        """A mutable attribute as a tensor, or a list of them."""
        if not holds_arrays(value):
            whole = param.type in ("IntArray", "Scalar(int)")
            dtype = "int64" if whole else "float64" if "float" in param.type else None
            value = np.array(value, dtype)
            if may_be_list and value.ndim and value.size and self._sometimes(0.4):
                value = [np.array(item) for item in value]
        if isinstance(value, list):
            return TensorList(
                [self._with_contents(f"{param.name}{n}", item) for n, item in enumerate(value)]
            )
        return self._with_contents(param.name, value)
