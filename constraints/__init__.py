"""Integer formulas, conditions on them, and a store that reasons from conditions."""

from constraints.nodes import (  # isort: skip  (first: the constructors import it in a cycle)
    Cond,
    Condition,
    Dim,
    DimExpr,
    UndecidedError,
    interval,
)
from constraints import pickling  # noqa: F401
from constraints.arithmetic import total
from constraints.choices import broadcast, broadcastable, select
from constraints.conditions import divisible, eq, ne
from constraints.division import ceildiv, truncdiv
from constraints.extrema import maximum, minimum
from constraints.interning import symbol
from constraints.logic import all_of, any_of, implies, negate
from constraints.parsing import FormulaError, parse_condition, parse_dim
from constraints.rewriting import evaluate, substitute
from constraints.store import ConstraintStore, ContradictionError
from constraints.sympy_bridge import from_sympy, to_sympy

__all__ = [
    "Cond",
    "Condition",
    "ConstraintStore",
    "ContradictionError",
    "Dim",
    "DimExpr",
    "FormulaError",
    "UndecidedError",
    "all_of",
    "any_of",
    "broadcast",
    "broadcastable",
    "ceildiv",
    "divisible",
    "eq",
    "evaluate",
    "from_sympy",
    "implies",
    "interval",
    "maximum",
    "minimum",
    "ne",
    "negate",
    "parse_condition",
    "parse_dim",
    "select",
    "substitute",
    "symbol",
    "to_sympy",
    "total",
    "truncdiv",
]
