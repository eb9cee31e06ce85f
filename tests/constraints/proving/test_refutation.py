"""One row or more for each method of proof, and beside it a near miss that must stay open."""

import pytest

from constraints import ConstraintStore, evaluate, parse_condition, symbol
from constraints.proving.budget import Budget
from constraints.proving.refutation import refutes

# The facts, a claim that follows, a claim that does not, and sizes at which that one fails.
ROWS = {
    "products of facts": ("y < h; x < w", "y*w + x < h*w", "y*w + x + 1 < h*w", "y0 x0 h1 w1"),
    "three factors": (
        "z < d; y < h; x < w",
        "(z*h + y)*w + x < d*h*w",
        "(z*h + y)*w + x < d*h*h",
        "z0 y0 x1 d1 h1 w2",
    ),
    "a symbolic divisor": ("t >= 1; i < m*t", "i//t < m", "i//t < t", "t1 i1 m2"),
    "nested divisors": ("p >= 1; q >= 1", "x//p//q == x//q//p", "x//p*q == x*q//p", "x1 p2 q2"),
    "a divisor that may be 0": ("x < 9", "d == 0 or x % d < d", "d >= 1 and x % d < d", "x1 d0"),
    "a negative divisor": ("x < y", "x//(x - y) <= 0", "x//(x - y) < 0", "x0 y1"),
    "the last tile": (
        "t >= 1; i < (m + t - 1)//t",
        "min(t, m - i*t) >= 1",
        "min(t, m - i*t) == t",
        "t2 i0 m1",
    ),
    "divisibility": (
        "z >= 1; y >= 1; x % y == 0; y % z == 0",
        "x % z == 0",
        "x % (y*z) == 0",
        "x2 y2 z2",
    ),
    "a square": ("2*x + y <= 400", "x*y <= 20000", "x*y < 20000", "x100 y200"),
    "a sum of squares": ("", "x*x + y*y + z*z >= x*y + y*z + x*z", "x*x + y*y >= 3*x*y", "x1 y1"),
    "residues": ("", "(x*x*x - x) % 6 == 0", "(x*x*x - x) % 12 == 0", "x2"),
    "residues of squares": ("", "(x*x + y*y) % 4 != 3", "(x*x + y*y) % 4 != 2", "x1 y1"),
    "factors": ("v*v*v == n*n*n", "v == n", "v == 0", "v1 n1"),
    "signs of factors": (
        "",
        "(x - y)*(x - y)*(x - y)*(x - y)*z >= 0",
        "(x - y)*z >= 0",
        "x0 y1 z1",
    ),
    "roots": ("x*x*x*x*x <= 9000*x*x*x + 77777777", "x <= 95", "x <= 94", "x95"),
    "equal products": (
        "b*s == n*k; n*k*h == m*d",
        "b*s*h == m*d",
        "b*s == m*d",
        "b1 s1 n1 k1 h2 m2 d1",
    ),
    "cancelling": (
        "a*b == c*d; c*e == a*f; a >= 1; c >= 1",
        "b*e == d*f",
        "b*f == d*e",
        "a1 b2 c2 d1 e1 f2",
    ),
    "a product's factors": ("x*y == 91; 1 < x < y", "y <= 13", "y <= 12", "x7 y13"),
}


@pytest.mark.parametrize(("facts", "claim", "near_miss", "sizes"), ROWS.values(), ids=ROWS)
def test_a_claim_is_proved_and_its_near_miss_is_not(facts, claim, near_miss, sizes):
    facts = [parse_condition(fact) for fact in facts.split(";") if fact]
    store = ConstraintStore(facts)
    assert (store.decide(claim), store.decide(f"not ({claim})")) == (True, False)
    point = {size[0]: int(size[1:]) for size in sizes.split()}
    assert all(evaluate(fact, point) for fact in facts)
    assert evaluate(parse_condition(near_miss), point) is False
    assert store.decide(near_miss) is not True


def test_a_search_that_cannot_end_spends_its_budget_and_no_more():
    x, y, z = (symbol(name, 1) for name in "xyz")
    cubes = x * x * x + y * y * y
    budget = Budget(2)
    assert not refutes([cubes >= z * z * z, cubes <= z * z * z], budget)
    assert 0.9 * Budget(1).left < budget.left <= Budget(1).left


def test_sizes_that_suit_every_window_end_a_search_at_once():
    texts = [
        f"(h//{k})*(w//{k}) == 49*((h + {6 * k})//{7 * k})*((w + {6 * k})//{7 * k})"
        for k in (4, 8, 32)
    ]
    budget = Budget(1)
    whole = budget.left
    assert not refutes(map(parse_condition, [*texts, "h >= 32", "w >= 32"]), budget)
    assert whole - budget.left < 200
