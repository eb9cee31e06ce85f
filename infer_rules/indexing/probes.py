"""Probes: symbols for elements, which ask the rules in what range an index must lie."""

from math import inf

from constraints import Atom, DimExpr, symbol
from infer_rules import DType, Tensor

_MARK = "?"  # no other symbol's name starts with it


def probe(name: str, dtype: DType) -> DimExpr:
    """Like any formula, an element of a wide type is taken never to overflow."""
    lo, hi = dtype.limits
    return symbol(_MARK + name, *((lo, hi) if dtype.bits < 32 else (-inf if lo else 0, inf)))


def is_probe(atom: Atom) -> bool:
    return atom.name.startswith(_MARK)


def is_probed(x: Tensor) -> bool:
    return any(is_probe(atom) for formula in x.formulas() for atom in formula.symbols)
