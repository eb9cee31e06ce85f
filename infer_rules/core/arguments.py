"""Operands in the form that rules get them, so that a rule cannot tell how an attribute came."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from constraints import Dim, DimExpr, UndecidedError, eq
from infer_rules.core.computed_floats import Ratio
from infer_rules.core.context import Context, known
from infer_rules.core.errors import ModelError, ShapeError
from infer_rules.core.values import (
    NULL,
    Item,
    Number,
    ShapeOrData,
    Tensor,
    TensorArray,
    TensorList,
    Unknown,
)

MAX_ATTRIBUTE_ITEMS = 65_536

_DIM_TYPES = frozenset({int, DimExpr})


def _expect(value: Any, kind: type, name: str) -> Any:
    if not isinstance(value, (kind, Unknown)):
        raise ModelError(f"operand {name} must be a {kind.__name__}, not {value!r}")
    return value


def _tensors(value: Any, name: str) -> tuple[Any, ...]:
    items = value.items if isinstance(value, TensorList) else value
    if not isinstance(items, tuple):
        raise ModelError(f"operand {name} must be a list of tensors, not {value!r}")
    return tuple([_expect(item, Tensor, name) for item in items])


def _optional_tensors(ctx: Context, value: Any, name: str) -> tuple[Any, ...]:
    items = _expect(value, TensorList, name).items if type(value) is not Unknown else (value,)
    return tuple([None if item is NULL else _expect(item, Tensor, name) for item in items])


def _number(ctx: Context, value: ShapeOrData, name: str) -> Number:
    if not isinstance(value, Tensor):
        _expect(value, Tensor, name)
        raise UndecidedError(f"the type of {name} is not known")
    return Number(value.ranked(0), value.dtype, value.data)


def _items(value: ShapeOrData, name: str) -> Sequence[Item]:
    """The elements of a tensor, or of a list of tensors."""
    found: list[Item] = []
    for part in value.items if isinstance(value, TensorList) else (value,):
        if not isinstance(part, Tensor):
            _expect(part, Tensor, name)
            raise UndecidedError(f"the length of {name} is not known")
        if part.data is not None:
            found += part.data
        elif (count := known(part.numel, f"the length of {name}")) <= MAX_ATTRIBUTE_ITEMS:
            found += [None] * count
        else:
            raise UndecidedError(f"{name} has more than {MAX_ATTRIBUTE_ITEMS} items")
    return found


def _scalar(ctx: Context, value: ShapeOrData, name: str) -> Item:
    if not isinstance(value, Tensor):
        _expect(value, Tensor, name)
        return None
    if value.data is None:
        ctx.require(value.numel >= 1, f"{name} holds a number")
        ctx.assume(eq(value.numel, 1), f"{name} holds just one number")
        return None
    if not value.data:
        raise ShapeError(f"{name} is empty, and must hold a number")
    return value.data[0]


def _as_dim(ctx: Context, item: Item, name: str) -> Dim:
    if isinstance(item, int | DimExpr):
        return item
    if isinstance(item, float) and abs(item) < 2**63:
        return int(item)
    if isinstance(item, Ratio) and item.denominator == 1:
        return item.numerator
    return ctx.fresh(name, f"the run-time value of {name}", lo=None)


def _dims(ctx: Context, value: ShapeOrData, name: str) -> tuple[Any, ...]:
    items = _items(value, name)
    if _DIM_TYPES.issuperset(map(type, items)):
        return tuple(items)
    return tuple([_as_dim(ctx, item, name) for item in items])


def constant(ctx: Context, value: ShapeOrData, name: str) -> object:
    """A plain attribute that the program computes. The rule cannot run unless it is constant."""
    items = _items(value, name)
    if not all(isinstance(item, int | float) for item in items):
        raise UndecidedError(f"{name} is computed at run time, and must be a constant")
    return items[0] if isinstance(value, Tensor) and not value.shape else items


CONVERTERS: dict[str, Callable[[Context, Any, str], object]] = {
    "Tensor": lambda ctx, value, name: _expect(value, Tensor, name),
    "Tensor[]": lambda ctx, value, name: value if type(value) is Unknown else _tensors(value, name),
    "OptionalTensor[]": _optional_tensors,
    "Number": _number,
    "TensorArray": lambda ctx, value, name: _expect(value, TensorArray, name),
    "Value": lambda ctx, value, name: value,
    "Value[]": lambda ctx, value, name: value,
    "Scalar": _scalar,
    "Scalar(float)": _scalar,
    "Scalar(int)": lambda ctx, value, name: _as_dim(ctx, _scalar(ctx, value, name), name),
    "Scalar[]": lambda ctx, value, name: tuple(_items(value, name)),
    "IntArray": _dims,
}
