from random import Random

import z3

from constraints.proving.budget import Budget
from constraints.proving.simplex import ONE, Simplex


def test_rows_are_refuted_exactly_if_no_rationals_meet_them():
    random, factors = Random(0), (-3, -2, -1, 1, 2, 3)

    def row():
        return {key: random.choice(factors) for key in (ONE, *random.sample(range(2, 7), 3))}

    answers = [is_refuted([row() for _ in range(10)]) for _ in range(40)]
    assert 10 < sum(answers) < 30


def is_refuted(system):
    simplex, solver = Simplex(), z3.Solver()
    simplex.add_nonnegative(2)
    solver.add(z3.Real("2") >= 0)
    for row in system:
        simplex.add(row)
        solver.add(z3.Sum([k * z3.Real(str(key)) for key, k in row.items()]) >= 0)
    refuted = simplex.refutes(Budget(1), most_pivots=100)
    assert refuted == (solver.check(z3.Real(str(ONE)) == 1) == z3.unsat)
    for row in () if refuted else simplex.rows:
        assert sum(k * (1 if key == ONE else simplex.value(key)) for key, k in row.items()) >= 0
    return refuted
