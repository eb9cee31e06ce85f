import numpy as np
from hypothesis import strategies as st

from infer_rules.elementwise.float_functions import _SPECIAL, _USUAL
from infer_rules.in_place import works_in_place
from symshape.testing import broadcastable_shapes, dtypes, shapes
from tests.rules.aten_drawing import aten_dtypes, floats, integers, python_numbers
from tests.rules.overloads import (
    arrays,
    checks_overloads,
    flags,
    params,
    seldom,
    usual_dtypes,
)

FLOATS = dtypes("float32", "float64")
INTEGERS = dtypes("int64", "int32", "uint8", "int8")
NUMBERS = dtypes("int64", "float32", "int32", "uint8", "int8", "float64", "float16", "bfloat16")
COMPLEX = dtypes("complex64", "complex128")


def is_in_place(op):
    return works_in_place(op.name.split(".")[1])


def operands(draw, op, types=aten_dtypes, numbers=python_numbers, *, mixed=True):
    """Tensors that broadcast, and a number for each parameter that needs one."""
    kinds = params(op)
    names = [name for name, kind in kinds.items() if kind == "Tensor"]
    group = list(draw(broadcastable_shapes(len(names), (0, 3), (0, 3))))
    if is_in_place(op) and not draw(seldom):
        group[0], mixed = np.broadcast_shapes(*group), mixed and draw(seldom)
    dtype = types if mixed else draw(types)
    given = {}
    for name, shape in zip(names, group, strict=True):
        x = draw(arrays(shape, dtype))
        is_coarse = "float" in x.dtype.name and draw(flags)  # exact results are followed further
        given[name] = (x.astype("float64") * 40 // 1 / 4 - 5).astype(x.dtype) if is_coarse else x
    return given | {
        name: draw(numbers)
        for name, kind in kinds.items()
        if kind == "Number" and name not in ("alpha", "value")
    }


def or_number(draw, given):
    """The arithmetic ops take a number for a tensor too."""
    return given | dict(other=draw(python_numbers)) if draw(seldom) else given


@checks_overloads("add mul multiply")
def test_sums_and_products(draw, op):
    given = operands(draw, op)
    given = given if "multiply" in op.name else or_number(draw, given)
    return given | dict(alpha=draw(st.sampled_from([None, None, 2])))


@checks_overloads("sub subtract rsub")
def test_differences(draw, op):
    alpha = draw(st.sampled_from([None, None, 2]))
    return operands(draw, op, NUMBERS, integers | floats) | dict(alpha=alpha)


@checks_overloads("div divide true_divide")
def test_quotients(draw, op):
    mode = draw(st.sampled_from(["floor", "trunc", None])) if "_mode" in op.name else None
    types = FLOATS if is_in_place(op) and not mode else NUMBERS
    return operands(draw, op, types) | dict(rounding_mode=mode)


@checks_overloads("floor_divide remainder fmod")
def test_whole_quotients(draw, op):
    return operands(draw, op, NUMBERS, integers | floats)


@checks_overloads(
    "maximum minimum max.other min.other fmax fmin eq ne not_equal lt less gt greater le less_equal"
    " ge greater_equal logical_and logical_or logical_xor logical_not equal"
)
def test_comparisons(draw, op):
    return operands(draw, op)


@checks_overloads(
    "bitwise_and bitwise_or bitwise_xor bitwise_not __and__ __or__ __xor__ __iand__ __ior__"
    " __ixor__"
)
def test_bits(draw, op):
    return operands(draw, op, INTEGERS | dtypes("bool"), integers | flags)


@checks_overloads(
    "bitwise_left_shift bitwise_right_shift __lshift__ __rshift__ __ilshift__ __irshift__ gcd lcm"
)
def test_integer_functions(draw, op):
    return operands(draw, op, INTEGERS, integers)


@checks_overloads(
    " ".join([_USUAL, *[f"special_{name}" for name in _SPECIAL.split()]])
    + " sqrt reciprocal atan2 arctan2 copysign xlogy special_xlogy special_xlog1py special_zeta"
    " ldexp angle logit special_logit special_airy_ai special_spherical_bessel_j0"
    " special_scaled_modified_bessel_k0 special_scaled_modified_bessel_k1"
)
def test_functions_that_give_floats(draw, op):
    return operands(draw, op, FLOATS if is_in_place(op) else aten_dtypes)


@checks_overloads(
    "hypot igamma igammac nextafter logaddexp logaddexp2 special_gammainc special_gammaincc frexp"
    " isclose allclose lerp heaviside addcdiv complex polar"
)
def test_functions_of_floats(draw, op):
    return operands(draw, op, FLOATS, floats, mixed=False)


@checks_overloads("polygamma special_polygamma mvlgamma special_multigammaln")
def test_gamma_functions(draw, op):
    x = draw(arrays(None, FLOATS if is_in_place(op) else NUMBERS, elements=(2, 4)))
    return dict(self=x, n=draw(st.integers(0, 2)), p=draw(st.integers(1, 2)))


@checks_overloads(
    "neg negative abs absolute sign sgn floor ceil trunc fix round. square nan_to_num isnan isinf"
    " isfinite isposinf isneginf isreal signbit addcmul"
)
def test_functions_of_any_type(draw, op):
    return operands(draw, op, aten_dtypes | NUMBERS | dtypes("complex64", "int64", "float32"))


@checks_overloads("round.decimals special_round")
def test_round(draw, op):
    return operands(draw, op, FLOATS) | dict(decimals=draw(st.integers(-1, 1)))


@checks_overloads("pow float_power")
def test_powers(draw, op):
    return operands(draw, op, dtypes("float64") if "power_" in op.name else aten_dtypes)


@checks_overloads("clamp clip clamp_min clamp_max")
def test_clamp(draw, op):
    given = operands(draw, op, NUMBERS, integers | floats)
    if "min" in given and "max" in given:
        given[draw(st.sampled_from(["min", "max", "neither"]))] = None
    return given


@checks_overloads("where.self where.Scalar where.ScalarSelf where.ScalarOther")
def test_where(draw, op):
    given = operands(draw, op)
    return given | dict(condition=draw(arrays(given["condition"].shape, "bool")))


@checks_overloads("masked_fill")
def test_masked_fill(draw, op):
    given = operands(draw, op)
    value = draw(arrays((), aten_dtypes) if op.name.endswith("Tensor") else python_numbers)
    return given | dict(mask=draw(arrays(given["mask"].shape, "bool")), value=value)


@checks_overloads("real imag conj _conj conj_physical _conj_physical view_as_real")
def test_parts_of_complex_numbers(draw, op):
    return operands(draw, op, COMPLEX if op.name.startswith("aten._") else COMPLEX | usual_dtypes)


@checks_overloads("view_as_complex")
def test_view_as_complex(draw, op):
    return dict(self=draw(arrays((*draw(shapes((0, 2), (1, 3))), 2), FLOATS)))


@checks_overloads("to _to_copy type_as")
def test_casts(draw, op):
    dtype = draw(aten_dtypes)
    return operands(draw, op) | dict(
        dtype=None if op.name.endswith(("layout", "copy")) and draw(flags) else dtype, device="cpu"
    )


@checks_overloads(
    "alias detach data lift lift_fresh positive clone _lazy_clone contiguous resolve_conj"
    " resolve_neg requires_grad_"
)
def test_copies(draw, op):
    return dict(self=draw(arrays()), requires_grad=False)
