import numpy as np
import pytest

from constraints import evaluate, symbol
from infer_rules import Context, DType, Ratio, ShapeError
from infer_rules.elementwise import reals
from infer_rules.resize.scaling import scaled_size

n = symbol("n")
SINGLE, DOUBLE = DType.FLOAT32, DType.FLOAT64
SCALES = sorted({p / q for p in range(1, 16) for q in range(1, 13)} | {0.123456, 2.71828, 1.0001})


def float32(number):
    return float(np.float32(number))


def scaled(size, scale, arithmetic):
    ctx = Context(lambda hint, slot: hint, 0, 1)
    return scaled_size(ctx, size, scale, arithmetic), ctx


def holds(condition, **values):
    return bool(evaluate(condition, values))


def telling_sizes(products):
    """Small sizes, and those where the product comes nearest to an integer, at every magnitude."""
    gap = np.abs(products - np.round(products))
    found = set(range(100))
    for bits in range(7, len(products).bit_length()):
        start, stop = 2 ** (bits - 1), 2**bits
        near = start + np.flatnonzero(gap[start:stop] < 0.01)
        found.update(near[:: len(near) // 6 + 1].tolist() + near[-2:].tolist())
    return sorted(found)


@pytest.mark.parametrize(
    ("arithmetic", "stored", "kind"),
    [(SINGLE, float32, np.float32), (DOUBLE, float32, np.float64), (DOUBLE, float, np.float64)],
)
def test_formulas_and_bounds_agree_with_the_floats(arithmetic, stored, kind):
    for scale in map(stored, SCALES):
        result, ctx = scaled(n, scale, arithmetic)
        products = np.arange(2**16, dtype=kind) * kind(scale)
        for size in telling_sizes(products):
            values = dict(n=size, scaled=int(products[size]))
            if all(holds(s.condition, **values) for s in ctx.statements if s.assumed):
                assert evaluate(result, values) == values["scaled"], (scale, size)
                assert all(holds(s.condition, **values) for s in ctx.statements), (scale, size)
            else:
                assert size > 2**14


def test_the_runtimes_disagree_on_seven_tenths():
    assert scaled(90, float32(0.7), SINGLE)[0] == 63
    assert scaled(90, 0.7, DOUBLE)[0] == 62
    assert scaled(n, float32(0.7), SINGLE)[0] == 7 * n // 10


def test_a_scale_that_rounds_irregularly_gives_a_symbol():
    result, ctx = scaled(n, float32(1.3), SINGLE)
    assert [made.symbol for made in ctx.fresh_symbols] == [result]


def test_a_scale_computed_from_the_size_may_fall_one_short():
    result, _ = scaled(n, reals.divide(scaled(n, 1, SINGLE)[1], SINGLE, 224.0, Ratio(n)), SINGLE)
    found = {
        int(np.float32(size) * (np.float32(224) / np.float32(size))) for size in range(1, 1025)
    }
    assert found == {223, 224} == {result.lo, result.hi}


@pytest.mark.parametrize("scale", [0.0, -1.0, float("nan"), float("inf")])
def test_a_scale_must_be_a_positive_number(scale):
    with pytest.raises(ShapeError, match="positive"):
        scaled(n, scale, SINGLE)


def test_a_plain_scale_in_float64_needs_no_assumption():
    result, ctx = scaled(n, 1.5, DOUBLE)
    assert (result, ctx.statements) == (3 * n // 2, [])
