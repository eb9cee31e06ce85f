import pytest

from constraints import ConstraintStore, parse_dim


@pytest.mark.parametrize(
    ("facts", "size", "simplest"),
    [
        (["b*s == n*k", "k >= 1"], "(b*s)//k", "n"),
        (["b*s == n*k*h"], "(2*b*s)//(k*h)", "2*n"),
        (["b*s == n*k", "n*k*h == m*d"], "(b*s*h)//d", "m"),
        (["b*s == 4*n"], "(b*s)//4", "n"),
        (["b*s == n*k"], "b*s*c - n*k*c + 1", "1"),
        (["(h - 1)*(w - 1) == 49"], "c*(h - 1)*(w - 1)", "49*c"),
        (["v*v == n*n"], "v - n", "0"),
        (["v*v == 49"], "v", "7"),
        (["b*s == n*k"], "(b*s)//m", "(b*s)//m"),
        (["b*s == n*k"], "(b*c)//k", "(b*c)//k"),
        (["(v - 2)*(v - 2) == n*n"], "v - n", "v - n"),
    ],
)
def test_simplifying_under_equal_products(facts, size, simplest):
    assert ConstraintStore(facts).simplify(size) == parse_dim(simplest)
