"""PyTorch's arithmetic, which first brings tensors and numbers to one type."""

from __future__ import annotations

from collections.abc import Callable
from math import gcd, lcm

from constraints import Dim
from infer_rules import Context, DType, ModelError, Tensor, Trait, aten
from infer_rules.core.tallies import Flow
from infer_rules.elementwise.arithmetic import (
    ADD,
    DIVIDE,
    FLOOR_DIVIDE,
    MAXIMUM,
    MINIMUM,
    MULTIPLY,
    REMAINDER,
    SUBTRACT,
    TRUNCATING_DIVIDE,
    TRUNCATING_REMAINDER,
    divided,
)
from infer_rules.elementwise.cast import cast
from infer_rules.elementwise.operation import OPAQUE, Operation, applied
from infer_rules.elementwise.overloads import and_in_place, with_tensor_or_number
from infer_rules.elementwise.promotion import aten_promoted

_PAIR = "(Tensor self, Tensor other)"
_ALPHA = "Number alpha = 1"
_DIVISIONS = {"floor": FLOOR_DIVIDE, "trunc": TRUNCATING_DIVIDE}


def _weighted(ctx: Context, operation: Operation, x: Tensor, y: Tensor, alpha: Tensor) -> Tensor:
    """The sum or the difference of x and alpha times y."""
    ctx.derivation = Flow.ELEMENTWISE
    x, y = aten_promoted(ctx, x, y)
    if alpha.data != (1,):
        # A kernel may fuse the product of floats with the sum, which rounds otherwise.
        scaling = MULTIPLY if y.dtype.is_integer else OPAQUE
        y = applied(ctx, scaling, y, cast(ctx, alpha.reshaped(()), y.dtype))
    return applied(ctx, MAXIMUM if x.dtype is DType.BOOL else operation, x, y)


@with_tensor_or_number("add add_", _ALPHA)
def aten_add(ctx: Context, self: Tensor, other: Tensor, alpha: Tensor) -> Tensor:
    return _weighted(ctx, ADD, self, other, alpha)


@with_tensor_or_number("sub sub_ subtract subtract_", _ALPHA)
def aten_sub(ctx: Context, self: Tensor, other: Tensor, alpha: Tensor) -> Tensor:
    return _weighted(ctx, SUBTRACT, self, other, alpha)


@with_tensor_or_number("rsub", _ALPHA)
def aten_rsub(ctx: Context, self: Tensor, other: Tensor, alpha: Tensor) -> Tensor:
    return _weighted(ctx, SUBTRACT, other, self, alpha)


@with_tensor_or_number(and_in_place("div divide true_divide"))
@with_tensor_or_number(
    and_in_place("div divide"), "str rounding_mode = none", Trait.CHECKS_CONTENTS, "_mode"
)
def aten_div(ctx: Context, self: Tensor, other: Tensor, rounding_mode: str | None = None) -> Tensor:
    ctx.derivation = Flow.ELEMENTWISE
    if rounding_mode is None:
        return applied(ctx, DIVIDE, *aten_promoted(ctx, self, other, to_float=True))
    if rounding_mode not in _DIVISIONS:
        raise ModelError(f"rounding_mode must be floor or trunc, not {rounding_mode[:40]!r}")
    return divided(ctx, _DIVISIONS[rounding_mode], *aten_promoted(ctx, self, other))


def _rule(
    operation: Operation, apply: Callable[..., Tensor] = applied, *, to_float: bool = False
) -> Callable[..., Tensor]:
    def rule(ctx: Context, self: Tensor, other: Tensor) -> Tensor:
        ctx.derivation = None if operation is OPAQUE else Flow.ELEMENTWISE
        return apply(ctx, operation, *aten_promoted(ctx, self, other, to_float=to_float))

    return rule


def _of_constants(function: Callable[[int, int], int]) -> Operation:
    def integers(a: Dim, b: Dim) -> Dim | None:
        return function(a, b) if isinstance(a, int) and isinstance(b, int) else None

    return Operation(integers)


def _bind_pair(names: str, rule: Callable[..., Tensor], traits: Trait = Trait.PURE) -> None:
    aten(names, _PAIR, traits=traits)(rule)


_CHECKS = Trait.CHECKS_CONTENTS
_floor_divide, _remainder = _rule(FLOOR_DIVIDE, divided), _rule(REMAINDER, divided)
_float_function = _rule(OPAQUE, to_float=True)

with_tensor_or_number("mul mul_ multiply multiply_")(_rule(MULTIPLY))
with_tensor_or_number("fmod fmod_", traits=_CHECKS)(_rule(TRUNCATING_REMAINDER, divided))
with_tensor_or_number("remainder remainder_", traits=_CHECKS)(_remainder)
aten("remainder.Scalar_Tensor", "(Number self, Tensor other)", traits=_CHECKS)(_remainder)
_bind_pair("floor_divide floor_divide_.Tensor", _floor_divide, _CHECKS)
aten(and_in_place("floor_divide.Scalar"), "(Tensor self, Number other)", traits=_CHECKS)(
    _floor_divide
)
_bind_pair("maximum max.other fmax", _rule(MAXIMUM))
_bind_pair("minimum min.other fmin", _rule(MINIMUM))
_bind_pair("gcd gcd_", _rule(_of_constants(gcd)))
_bind_pair("lcm lcm_", _rule(_of_constants(lcm)))

with_tensor_or_number("copysign copysign_")(_float_function)
_bind_pair(
    and_in_place("atan2 arctan2 hypot igamma igammac nextafter xlogy.Tensor"), _float_function
)
_bind_pair("logaddexp logaddexp2 special_gammainc special_gammaincc", _float_function)
_bind_pair("special_xlogy special_xlog1py special_zeta", _float_function)
aten(
    "xlogy.Scalar_Other xlogy_.Scalar_Other special_xlogy.other_scalar"
    " special_xlog1py.other_scalar special_zeta.other_scalar",
    "(Tensor self, Number other)",
    traits=Trait.PURE,
)(_float_function)
aten(
    "xlogy.Scalar_Self special_xlogy.self_scalar special_xlog1py.self_scalar"
    " special_zeta.self_scalar",
    "(Number self, Tensor other)",
    traits=Trait.PURE,
)(_float_function)


@aten("heaviside heaviside_", "(Tensor self, Tensor values)", traits=Trait.PURE)
def aten_heaviside(ctx: Context, self: Tensor, values: Tensor) -> Tensor:
    return applied(ctx, OPAQUE, self, values)


@aten(
    and_in_place("addcmul addcdiv"),
    "(Tensor self, Tensor tensor1, Tensor tensor2, Number value = 1)",
    traits=Trait.PURE,
)
def aten_add_combined(ctx: Context, self: Tensor, tensor1: Tensor, tensor2: Tensor) -> Tensor:
    return applied(ctx, OPAQUE, *aten_promoted(ctx, self, tensor1, tensor2))


@aten(and_in_place("lerp.Scalar"), "(Tensor self, Tensor end, Number weight)", traits=Trait.PURE)
@aten(and_in_place("lerp.Tensor"), "(Tensor self, Tensor end, Tensor weight)", traits=Trait.PURE)
def aten_lerp(ctx: Context, self: Tensor, end: Tensor, weight: Tensor) -> Tensor:
    return applied(ctx, OPAQUE, *aten_promoted(ctx, self, end, weight))
