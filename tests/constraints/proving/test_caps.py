"""Tasks on which sympy would take long are refused, and the store still answers."""

from random import Random

from constraints import ConstraintStore, parse_dim, symbol, total
from constraints.proving.linear import integer_solutions
from constraints.proving.polynomials import exact_quotient


def dense_system(rows, columns):
    """Equalities that hold where x0, x1, ... are 0, 1, ..."""
    random = Random(0)
    return [
        total(random.randint(2, 99) * (symbol(f"x{i}") - i) for i in range(columns))
        for _ in range(rows)
    ]


def test_a_large_dense_system_is_solved_only_if_it_has_one_solution():
    assert integer_solutions(dense_system(20, 24), "#") is True
    solved = integer_solutions(dense_system(20, 20), "#")
    assert {atom.name: value for atom, value in solved.items()} == {f"x{i}": i for i in range(20)}


def test_a_basis_that_takes_too_much_work_is_given_up(monkeypatch):
    task = parse_dim("b*s*h"), symbol("d"), [parse_dim("b*s - n*k"), parse_dim("n*k*h - m*d")]
    assert exact_quotient(*task) == (symbol("m"), 1)
    monkeypatch.setattr("constraints.proving.polynomials._MAX_COMPARISONS", 20)
    assert exact_quotient(*task) is None


def test_numbers_that_outgrow_floats_leave_a_question_open():
    huge = 2**250
    store = ConstraintStore([f"x*x*x*x*x + y*y >= {huge}*z"])
    assert store.decide(f"x != {huge}*y + 1") is None
