import z3
from hypothesis import given, settings
from hypothesis import strategies as st

from constraints.proving.budget import Budget
from constraints.proving.simplex import ONE, Simplex

rows = st.dictionaries(st.integers(1, 6), st.integers(-4, 4).filter(bool), min_size=1, max_size=4)


@settings(max_examples=5 * settings().max_examples)
@given(st.lists(rows, min_size=4, max_size=14))
def test_rows_are_refuted_exactly_if_no_rationals_meet_them(system):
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
