"""No step of the search loses a solution.

A whole search finds a small solution before it takes any step, so it would hide a wrong step. Here
each step is taken on its own, with one solution pinned, and z3 must find that one in some case.
"""

from itertools import count, product
from math import prod
from random import Random

import pytest
import z3

from constraints import Condition, all_of, evaluate, fold, parse_condition
from constraints.proving.budget import Budget
from constraints.proving.relaxation import Relaxation
from constraints.proving.splitting import Splitter
from tests.constraints.formulas import SYMBOLS

BOX = [dict(zip("abk", p, strict=True)) for p in product(range(7), range(5), range(-4, 5))]
PROBLEMS = [
    ("_by_violated_options", "a >= 3 or b*k >= 2"),
    ("_by_options", "a*b != k"),
    ("_by_disequality", "a != b"),
    ("_by_choice", "min(a, b*b, k) + a == 2"),
    ("_by_choice", "max(a, b)*k >= a"),
    ("_by_choice", "(a if k >= b else 2*b)*a >= 3"),
    ("_by_choice", "broadcast(a, b) + k == 1"),
    ("_by_division", "a//(b + 1) + k//(b + 1) >= 1"),
    ("_by_division", "a % k + b == 1"),
    ("_by_division", "b == 0 or (a + k) % b == 1"),
    ("_by_division", "(a + k)//3 == b"),
    ("_by_division", "(a*a + k*a) % 6 == 2"),
    ("_by_division", "(k*k*k + a) % 4 <= 1"),
    ("_by_linear_system", "2*a + 3*k == 5*b"),
    ("_by_roots", "k*k*k >= 7*k + 6"),
    ("_by_roots", "k*k + k == 6"),
    ("_by_factors", "a*a == k*k"),
    ("_by_factors", "(a - b)*(a + k) >= 0"),
    ("_by_factors", "(a - b)*(a - b)*(k - b) <= -1"),
    ("_by_value", "a*b + b*k == 6 and a + b >= 1"),
]
Z3 = {
    "constant": z3.IntVal,
    "symbol": z3.Int,
    "add": z3.Sum,
    "mul": z3.Product,
    "floordiv": lambda x, d: z3.If(d > 0, x / d, -x / -d),
    "ge": lambda x, y: x >= y,
    "eq": lambda x, y: x == y,
    "ne": lambda x, y: x != y,
    "and": z3.And,
    "or": z3.Or,
}


def read(text):
    return [parse_condition(part, SYMBOLS) for part in text.split(" and ")]


def solutions(facts):
    found = [point for point in BOX if all(evaluate(fact, point) for fact in facts)]
    assert found
    return found


def has_solution(case):
    whole = all_of(case)
    if not isinstance(whole, Condition):
        return whole
    solver = z3.SimpleSolver()
    solver.add(fold(whole, lambda kind, operands: Z3[kind](*operands)))
    for atom in whole.symbols:
        ends = [(end, sign) for end, sign in ((atom.lo, 1), (atom.hi, -1)) if isinstance(end, int)]
        solver.add([sign * (z3.Int(atom.name) - end) >= 0 for end, sign in ends])
    return solver.check() == z3.sat


def cases(step, facts, pins=()):
    relaxation = Relaxation(facts, Budget(1))
    relaxation._rows_refute()
    names = (f"q{number}_" for number in count())
    return getattr(Splitter([*facts, *pins], relaxation, names, Budget(1)), step)()


@pytest.mark.parametrize(("step", "text"), PROBLEMS)
def test_the_cases_cover_every_solution(step, text):
    facts = read(text)
    points = solutions(facts)
    for point in Random(0).sample(points, min(len(points), 12)):
        ends = [end for name, x in SYMBOLS.items() for end in (x >= point[name], x <= point[name])]
        pins = [end for end in ends if end is not True]
        assert any(map(has_solution, cases(step, facts, pins))), point


def test_only_a_factor_that_is_never_zero_is_cancelled():
    zeros = [parse_condition(text) for text in ("a*b == c*d", "c*e == a*f", "b*e != d*f")]
    assert all(evaluate(fact, dict(a=0, b=1, c=0, d=0, e=1, f=0)) for fact in zeros)
    assert cases("_by_equal_products", zeros) is None


@pytest.mark.parametrize(
    "text",
    [
        "a//(b + 1) + k//(b + 1) >= 1 and a*b >= 2",
        "k//(-1 - b) >= a*k and a*a >= 3",
        "min(a, b)*max(a, k) >= 3 and (a*b)//3 <= k",
        "a*b >= 5 and 2*a + b <= 9",
        "a*a + k*k <= a*k + 3 and a + k >= 2",
        "a*b*k <= -5 and a <= b + 1 and k >= -3",
    ],
)
def test_every_row_of_a_relaxation_holds_at_every_solution(text):
    facts = read(text)
    relaxation = Relaxation(facts, Budget(1))
    given = len(relaxation._simplex.rows)
    assert not relaxation.refutes()
    rows = relaxation._simplex.rows
    assert len(rows) > given
    for point in solutions(facts):
        atoms = {atom: evaluate(atom.expr, point) for atom in relaxation.atoms}
        values = {key: prod(map(atoms.get, m)) for key, m in relaxation._monomials.items()}
        assert all(sum(k * values[key] for key, k in row.items()) >= 0 for row in rows)
