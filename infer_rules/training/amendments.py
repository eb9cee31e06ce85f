"""Where a gradient kernel departs from the law. Each function corrects one of its results."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from infer_rules import DType, Tensor


def complex_wins(result: Tensor, given: Mapping[str, Any]) -> Tensor:
    """Where a real operand met a complex one, its gradient stays complex."""
    dtypes = {x.dtype for x in given.values() if isinstance(x, Tensor)}
    return result.like(next((t for t in (DType.COMPLEX128, DType.COMPLEX64) if t in dtypes), None))


def lifts_matrices(result: Tensor, given: Mapping[str, Any]) -> Tensor:
    """`baddbmm_grad` gives the gradient of an addend [m, n] as [m, 1, n]."""
    if result.rank != 2:
        return result
    return Tensor((result.shape[0], 1, result.shape[1]), result.dtype)
