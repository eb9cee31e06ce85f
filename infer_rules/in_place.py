"""ATen's in-place ops, which are named like `add_.Tensor` and `__iand__.Tensor`."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from infer_rules.core.context import Context
from infer_rules.core.shapes import same_shape
from infer_rules.core.values import Tensor

# These give their operand another shape. All others keep it.
RESHAPING = frozenset(
    {"as_strided_", "resize_", "resize_as_", "set_", "squeeze_", "unsqueeze_"}
    | {"swapaxes_", "swapdims_", "t_", "transpose_"}
)
_IN_PLACE = re.compile(r".*[^_]_|__i(and|or|xor|lshift|rshift)__")


def works_in_place(stem: str) -> bool:
    """The stem is the op's name without its namespace and overload."""
    return bool(_IN_PLACE.fullmatch(stem))


def written_back(function: Callable[..., Any], target: str) -> tuple[Callable[..., Any], set[str]]:
    """The rule for storing a function's result in the parameter `target`, and what it reads."""
    code = function.__code__
    reads = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]

    def rule(ctx: Context, **arguments: Any) -> Any:
        x = arguments[target] if target in reads else arguments.pop(target)
        result = function(ctx, **arguments)
        if not (isinstance(x, Tensor) and isinstance(result, Tensor)):
            return x.like(x.dtype)
        shape = same_shape(
            ctx, x.shape, result.shape, "the result fits the tensor that it replaces"
        )
        if result.dtype is x.dtype and result.shape == shape:
            return result
        ctx.derivation, ctx.copies = None, False
        return result.reshaped(shape) if result.dtype is x.dtype else Tensor(shape, x.dtype)

    rule.__module__ = function.__module__  # the index of rule modules goes by this
    return rule, {target, *reads}
