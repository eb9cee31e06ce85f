"""Integer formulas, conditions on them, and a store that reasons from conditions.

From the bottom up, the layers are `terms`, `ranges`, `algebra`, the conversions (text, pickles and
sympy), `solving`, `proving`, `store` and `queries`. Other packages import only from here and from
`constraints.queries`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from constraints import pickling  # noqa: F401  (registers the reducers)
from constraints.algebra import operators  # noqa: F401  (attaches the operators)
from constraints.algebra.arithmetic import total
from constraints.algebra.choices import broadcast, broadcastable, select
from constraints.algebra.conditions import eq, ne
from constraints.algebra.division import ceildiv, divisible, truncdiv
from constraints.algebra.extrema import maximum, minimum
from constraints.algebra.logic import all_of, any_of, conjuncts, implies, negate
from constraints.algebra.rewriting import Rewriter, evaluate, substitute
from constraints.algebra.roots import exact_root, isqrt
from constraints.parsing import FormulaError, identifier, parse_condition, parse_dim, syntax_tree
from constraints.solving.groups import fewest
from constraints.solving.range_substitution import FAR
from constraints.solving.solution import InconsistentError, Line, Rank, Solution
from constraints.store import ConstraintStore, ContradictionError
from constraints.terms.interning import make_expr, symbol
from constraints.terms.nodes import (
    AND,
    BROADCAST,
    EQ,
    FLOOR,
    GE,
    MAX,
    MIN,
    NAMED,
    NE,
    OR,
    SELECT,
    SYMBOL,
    Atom,
    Cond,
    Condition,
    Dim,
    DimExpr,
    Kind,
    Monomial,
    Node,
    UndecidedError,
    interval,
    is_symbol,
    key_of,
    postorder,
    weight_of,
)
from constraints.terms.polynomial import (
    MAX_DEPTH,
    MAX_WEIGHT,
    abridged,
    all_terms,
    capped,
    quotient,
    scaled,
    split,
)
from constraints.terms.printing import Printer
from constraints.terms.structure import decompose, fold, symbol_names

if TYPE_CHECKING:
    from constraints.algebra.symbolic_bounds import Range, SymbolicBounds
    from constraints.sympy_bridge import from_sympy, to_sympy
else:

    def __getattr__(name):
        """Plain inference needs none of the four names above, so they load on first use."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = "sympy_bridge" if name.endswith("sympy") else "algebra.symbolic_bounds"
        return getattr(import_module(f"constraints.{module}"), name)


__all__ = [
    "AND",
    "BROADCAST",
    "EQ",
    "FAR",
    "FLOOR",
    "GE",
    "MAX",
    "MAX_DEPTH",
    "MAX_WEIGHT",
    "MIN",
    "NAMED",
    "NE",
    "OR",
    "SELECT",
    "SYMBOL",
    "Atom",
    "Cond",
    "Condition",
    "ConstraintStore",
    "ContradictionError",
    "Dim",
    "DimExpr",
    "FormulaError",
    "InconsistentError",
    "Kind",
    "Line",
    "Monomial",
    "Node",
    "Printer",
    "Range",
    "Rank",
    "Rewriter",
    "Solution",
    "SymbolicBounds",
    "UndecidedError",
    "abridged",
    "all_of",
    "all_terms",
    "any_of",
    "broadcast",
    "broadcastable",
    "capped",
    "ceildiv",
    "conjuncts",
    "decompose",
    "divisible",
    "eq",
    "evaluate",
    "exact_root",
    "fewest",
    "fold",
    "from_sympy",
    "identifier",
    "implies",
    "interval",
    "is_symbol",
    "isqrt",
    "key_of",
    "make_expr",
    "maximum",
    "minimum",
    "ne",
    "negate",
    "parse_condition",
    "parse_dim",
    "postorder",
    "quotient",
    "scaled",
    "select",
    "split",
    "substitute",
    "symbol",
    "symbol_names",
    "syntax_tree",
    "to_sympy",
    "total",
    "truncdiv",
    "weight_of",
]
