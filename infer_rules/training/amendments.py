"""Where a gradient kernel departs from the law. Each function corrects one of its results."""

from __future__ import annotations

from collections.abc import Mapping
from math import prod
from typing import Any

from constraints import eq, ne
from infer_rules import Context, DType, Tensor


def complex_wins(ctx: Context, result: Tensor, given: Mapping[str, Any]) -> Tensor:
    """Where a real operand met a complex one, its gradient stays complex."""
    dtypes = {x.dtype for x in given.values() if isinstance(x, Tensor)}
    return result.like(next((t for t in (DType.COMPLEX128, DType.COMPLEX64) if t in dtypes), None))


def lifts_matrices(ctx: Context, result: Tensor, given: Mapping[str, Any]) -> Tensor:
    """`baddbmm_grad` gives the gradient of an addend [m, n] as [m, 1, n]."""
    if result.rank != 2:
        return result
    return Tensor((result.shape[0], 1, result.shape[1]), result.dtype)


def keeps_shape_if_empty(ctx: Context, result: Tensor, given: Mapping[str, Any]) -> Tensor:
    """For an empty operand, `crop_grad` keeps the shape of the incoming gradient."""
    incoming = given["out_grad"]
    if not (isinstance(incoming, Tensor) and incoming.shape == result.shape):
        ctx.assume(result.numel >= 1, "what was cropped is not empty")
    return result


def keeps_type_if_empty(ctx: Context, result: Tensor, given: Mapping[str, Any]) -> Tensor:
    """For an empty operand, `sum_grad` keeps the element type of the incoming gradient."""
    incoming = given["out_grad"]
    if isinstance(incoming, Tensor) and incoming.dtype is not result.dtype:
        ctx.assume(result.numel >= 1, "what was summed in another type is not empty")
    return result


def squeezes_batches(ctx: Context, result: Tensor, given: Mapping[str, Any]) -> Tensor:
    """`svdvals_grad` drops a batch axis of size 1, and broadcasts the earlier ones over it."""
    batch = result.shape[:-2]
    for axis in range(1, len(batch)):
        is_harmless = ne(batch[axis], 1) | eq(prod(batch[:axis]), 1)
        ctx.assume(is_harmless, "no batch axis of size 1 follows a longer one")
    return result
