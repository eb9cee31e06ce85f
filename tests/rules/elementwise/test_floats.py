"""Floats that are computed from sizes, against NumPy's float arithmetic."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from constraints import evaluate
from infer_rules import Context, DType
from infer_rules.core.call import Call
from infer_rules.elementwise.floats import floor_scaled, rounded, scaled_formula
from tests.rules.elementwise.drawing import n, scalar

BINARY = {
    "Add": np.add,
    "Sub": np.subtract,
    "Mul": np.multiply,
    "Div": np.divide,
    "Min": np.minimum,
    "Max": np.maximum,
}
UNARY = {"Floor": np.floor, "Ceil": np.ceil, "Round": np.rint, "Neg": np.negative, "Abs": np.abs}
CONSTANTS = [1, 2, 3, 7, 32, 100, -1, -3, 0, 0.5, 0.75, 1.5, 0.7, 1.3, 0.1, 1 / 3, 1e6, 1e30]
SIZES = [*range(24), 90, 255, 1000, 4099, 32767, 99990, 2**20 + 1, 2**22 - 3, 2**24 - 1, 2**24 + 1]


def context():
    return Context(lambda hint, slot: hint, version=1, result_count=1)


class Chain:
    """Ops applied to the size n as a float."""

    def __init__(self, dtype="float32"):
        self.dtype, self.statements = DType(dtype), []
        self.size = self.apply("Cast", scalar(n), to=dtype)

    def apply(self, name, *operands, **attributes):
        tensors = [
            scalar(rounded(float(x), self.dtype), self.dtype) if isinstance(x, int | float) else x
            for x in operands
        ]
        outcome = Call(f"onnx.{name}", attributes).apply(tensors)
        self.statements += outcome.statements
        return outcome.results[0]

    def formula(self, x):
        """None where the result is only a symbol for unknown contents."""
        (item,) = self.apply("Cast", x, to="int64").data
        return item if isinstance(item, int) or item.symbols <= n.symbols else None


steps = st.tuples(
    st.sampled_from([*BINARY, *BINARY, *UNARY]),
    st.sampled_from([*CONSTANTS, None, None]),  # None is the size itself
    st.sampled_from([1, 1, 1, -1]),
)


@settings(max_examples=10 * settings.default.max_examples)
@given(st.lists(steps, min_size=1, max_size=5), st.sampled_from(["float32", "float64"]))
def test_a_chain_of_float_ops_is_exact_under_its_assumptions(steps, dtype):
    chain, sizes = Chain(dtype), np.array(SIZES).astype(dtype)
    x, real = chain.size, sizes
    with np.errstate(all="ignore"):
        for name, other, order in steps:
            if name in UNARY:
                x, real = chain.apply(name, x), UNARY[name](real)
                continue
            x = chain.apply(name, *[x, chain.size if other is None else other][::order])
            real = BINARY[name](
                *[real, sizes if other is None else sizes.dtype.type(other)][::order]
            )
    if (formula := chain.formula(x)) is None:
        return
    for size, expected in zip(SIZES, real.tolist(), strict=True):
        if all(evaluate(s.condition, {"n": size}) for s in chain.statements):
            assert evaluate(formula, {"n": size}) == int(expected), (size, formula)


def test_same_padding_as_torchscript_writes_it():
    c = Chain()
    steps = c.apply("Sub", c.apply("Ceil", c.apply("Div", c.size, 3)), 1)
    padding = c.apply("Sub", c.apply("Add", c.apply("Mul", steps, 3), 5), c.size)
    assert c.formula(c.apply("Clip", padding, 0)) == 3 * ((n + 2) // 3) + 2 - n
    assert all(s.assumed and evaluate(s.condition, {"n": 2**20}) for s in c.statements)


def test_a_window_count_adds_one_before_it_rounds():
    c = Chain()
    windows = c.apply("Add", c.apply("Div", c.apply("Sub", c.size, 400), 160), 1)
    assert c.formula(c.apply("Floor", windows)) == (n - 240) // 160


@pytest.mark.parametrize(
    ("scale", "formula"), [(0.75, 3 * n // 4), (0.7, 7 * n // 10), (1.3, None)]
)
def test_a_scaled_size_has_a_formula_only_if_rounding_never_defeats_it(scale, formula):
    c = Chain()
    assert c.formula(c.apply("Floor", c.apply("Mul", c.size, scale))) == formula


def test_a_scaled_size_can_be_rounded_to_the_nearest():
    c = Chain()
    assert c.formula(c.apply("Add", c.apply("Mul", c.size, 0.7), 0.5)) == (7 * n + 5) // 10
    assert c.formula(c.apply("Add", c.apply("Div", c.size, 3), 0.5)) == (2 * n + 3) // 6
    assert c.formula(c.apply("Round", c.apply("Mul", c.size, 0.7))) is not None
    c = Chain("float64")  # here 45*0.7 falls short of 31.5
    assert c.formula(c.apply("Add", c.apply("Mul", c.size, 0.7), 0.5)) is None


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("step", [("Round",), ("Add", 0.5), ("Sub", 2.5)])
@given(st.integers(1, 30), st.integers(1, 30), st.sampled_from(["Mul", "Div"]))
def test_rounding_to_the_nearest_is_exact_under_its_assumptions(dtype, step, p, q, name):
    c, scale = Chain(dtype), p / q if name == "Mul" else q
    formula = c.formula(c.apply(step[0], c.apply(name, c.size, scale), *step[1:]))
    sizes = [k * q // 2 + d for k in (1, 2, 3, 9, 2**15 + 1, 2**20 // p + 1) for d in (0, 1)]
    scaled = BINARY[name](np.array(sizes, dtype), np.array(scale, dtype))
    real = (UNARY | BINARY)[step[0]](scaled, *step[1:])
    for size, expected in zip(sizes, real.tolist(), strict=True):
        if formula is not None and all(evaluate(s.condition, {"n": size}) for s in c.statements):
            assert evaluate(formula, {"n": size}) == int(expected), (size, formula)


def test_dividing_and_multiplying_back_is_not_the_identity():
    c = Chain()
    size = c.apply("Add", c.size, 1)
    assert c.formula(c.apply("Mul", size, c.apply("Div", 224, size))) is None


def test_a_cast_alone_assumes_nothing():
    assert not Chain().statements


@given(
    st.integers(1, 120), st.integers(1, 60), st.booleans(), st.sampled_from(["float32", "float64"])
)
def test_a_scale_is_exact_up_to_the_size_that_it_assumes(p, q, up, dtype):
    ctx, scale = context(), rounded(p / q, DType.FLOAT32)
    formula = scaled_formula(ctx, n, *scale.as_integer_ratio(), DType(dtype), up=up)
    if formula is None:
        return
    limit = ctx.statements[0].condition.args[0].const
    assert limit >= 2**15
    multiples = [q * (2**bits // p + k) for bits in range(24) for k in (-1, 0, 1)]
    sizes = [*range(2 * q), *multiples, *range(limit - 2 * q, limit + 1)]
    sizes = [size for size in sizes if 0 <= size <= limit]
    products = np.array(sizes).astype(dtype) * np.array(scale, dtype)
    expected = (np.ceil if up else np.floor)(products).tolist()
    assert [evaluate(formula, {"n": size}) for size in sizes] == expected


def test_the_precision_of_the_product_matters():
    scale = rounded(0.7, DType.FLOAT32)
    for dtype, expected in (DType.FLOAT32, 63), (DType.FLOAT64, 62):
        assert floor_scaled(context(), 90, scale, dtype) == expected
        assert evaluate(floor_scaled(context(), n, scale, dtype), {"n": 90}) == expected


def test_a_scale_without_a_formula_gives_a_symbol_within_one():
    ctx = context()
    assert floor_scaled(ctx, n, rounded(1.3, DType.FLOAT32)) == ctx.fresh_symbols[0].symbol
    allowed = [
        size
        for size in range(200)
        if all(evaluate(s.condition, {"n": 90, "scaled": size}) for s in ctx.statements)
    ]
    assert allowed == [116, 117]


def test_a_scaled_size_may_be_negative():
    c = Chain()  # Paddle writes a division by 3 as this product
    assert (
        c.formula(c.apply("Floor", c.apply("Mul", c.apply("Sub", c.size, 2), 1 / 3)))
        == (n - 2) // 3
    )


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("rounding", ["Floor", "Ceil", "Round", "Neg"])  # the Cast then truncates
@pytest.mark.parametrize("offset", [0.7, -0.3, 0.1, -2.6, 0.99, 0.51])
@pytest.mark.parametrize("scale", [1, 0.5, 3])
def test_a_size_plus_a_fraction_has_a_formula_up_to_its_limit(dtype, rounding, offset, scale):
    c = Chain(dtype)
    x = c.apply("Add", c.apply("Mul", c.size, scale), offset)
    formula = c.formula(c.apply(rounding, x))
    assert formula is not None
    sizes = [
        *range(9),
        *[2**bits // k + d for bits in range(4, 55) for k in (1, 3) for d in (-1, 0)],
    ]
    covered = [k for k in sizes if all(evaluate(s.condition, {"n": k}) for s in c.statements)]
    assert covered[:9] == sizes[:9]
    assert 2**15 in covered
    real = np.array(covered, dtype) * np.array(scale, dtype) + np.array(offset, dtype)
    expected = UNARY[rounding](real).astype("int64").tolist()
    assert [evaluate(formula, {"n": size}) for size in covered] == expected


@settings(max_examples=5 * settings.default.max_examples)
@given(st.lists(steps, min_size=1, max_size=4), st.sampled_from(["float32", "float64"]))
def test_a_chain_of_float_ops_assumes_nothing_against_usual_sizes(steps, dtype):
    chain = Chain(dtype)
    x = chain.size
    for name, other, order in steps:
        operands = [x] if name in UNARY else [x, chain.size if other is None else other][::order]
        x = chain.apply(name, *operands)
    chain.formula(x)
    on_size = [s for s in chain.statements if s.assumed and s.condition.symbols == n.symbols]
    # A size that multiplies itself counts as two axes, and only one axis is usually long.
    is_squared = any(name in ("Mul", "Div") and other is None for name, other, _ in steps)
    usual = 1, 224, 256 if is_squared else 4096
    assert all(evaluate(s.condition, {"n": size}) for s in on_size for size in usual)


@pytest.mark.parametrize(("name", "operand"), [("Mul", 1.3), ("Add", 1e-7), ("Add", -1e-7)])
@pytest.mark.parametrize("rounding", ["Floor", "Ceil"])
def test_a_float_that_rounding_may_tip_is_known_within_one(name, operand, rounding):
    c = Chain()
    (item,) = c.apply(rounding, c.apply(name, c.size, operand)).data
    for size in 1, 90, 4096:
        real = int(UNARY[rounding](BINARY[name](np.float32(size), np.float32(operand))))
        allowed = set()
        for guess in range(real - 3, real + 4):
            sizes = {"n": size, "rounded_0": guess}
            if all(evaluate(s.condition, sizes) for s in c.statements):
                allowed.add(evaluate(item.numerator, sizes))
        assert real in allowed
        assert len(allowed) <= 2


def test_a_huge_scale_gives_bounds_and_no_limit():
    ctx, scale = context(), rounded(123456.7, DType.FLOAT32)
    floor_scaled(ctx, n, scale)
    for size in 1, 4099, 2**24 + 1:
        real = int(np.float32(size) * np.float32(scale))
        assert all(evaluate(s.condition, {"n": size, "scaled": real}) for s in ctx.statements)
        assert not all(
            evaluate(s.condition, {"n": size, "scaled": real * 2}) for s in ctx.statements
        )
