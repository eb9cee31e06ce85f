"""Naming the slips in a user's rule, before they cause an obscure failure somewhere else."""

from __future__ import annotations

from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

from constraints import Dim, DimExpr, UndecidedError
from infer_rules.core.errors import ModelError, SymshapeError
from infer_rules.core.values import ShapeOrData, Tensor

if TYPE_CHECKING:
    from infer_rules.core.context import Context
    from infer_rules.core.registry import Rule


def check_parameters(rule: Rule) -> None:
    """Each parameter of the function that has no default must be one of the signature's."""
    from inspect import signature

    try:
        signature(rule.function, follow_wrapped=False).bind(None, **rule.defaults)
    except TypeError as error:
        raise ModelError(
            f"the rule for {rule.name} must take ctx and then some of the signature's parameters "
            f"({', '.join(rule.info.index)}): {error}"
        ) from None


def run_checked(rule: Rule, ctx: Context, arguments: dict[str, Any]) -> Any:
    try:
        returned = rule.function(ctx, **arguments)
    except (SymshapeError, UndecidedError, ZeroDivisionError, OverflowError):
        raise
    except Exception as error:
        from traceback import extract_tb

        file = rule.function.__code__.co_filename
        lines = [f.lineno for f in extract_tb(error.__traceback__) if f.filename == file]
        where = f" at {Path(file).name}:{lines[-1]}" if lines else ""
        raise ModelError(f"its rule fails{where} with {type(error).__name__}: {error}") from error
    if returned is None and [result.type for result in rule.info.results] == ["Tensor"]:
        raise ModelError("its rule returns nothing")
    return tuple(map(_result, returned)) if isinstance(returned, tuple) else _result(returned)


def _result(result: object) -> object:
    if isinstance(result, list):
        return list(map(_result, result))
    if result is not None and not isinstance(result, ShapeOrData):
        raise ModelError(f"its rule returns {result!r:.40}, and a result is a Tensor(shape, dtype)")
    if not isinstance(result, Tensor):
        return result
    if result.dtype is None:
        raise ModelError("its rule returns a Tensor with no element type")
    tensor = Tensor(map(_size, result.shape), result.dtype, result.data, result.extremes)
    if tensor.data is not None and len(tensor.data) != tensor.numel:
        count, shape = len(tensor.data), list(tensor.shape)
        raise ModelError(f"its rule returns {count} elements for the shape {shape}")
    return tensor


def _size(size: object) -> Dim:
    if isinstance(size, Integral):
        return int(size)
    if not isinstance(size, DimExpr):
        raise ModelError(
            f"its rule returns the size {size!r:.40}, and a size is an integer or a formula; "
            "ctx.fresh gives one that is not known"
        )
    return size
