"""Conversion to and from sympy, node by node. No text is ever given to sympy."""

from __future__ import annotations

from collections.abc import Callable
from math import inf, lcm, prod
from typing import Any

from constraints.algebra.arithmetic import total
from constraints.algebra.choices import broadcast, select
from constraints.algebra.conditions import eq, ge, gt, le, lt, ne
from constraints.algebra.division import ceildiv
from constraints.algebra.extrema import maximum, minimum
from constraints.algebra.logic import all_of, any_of, implies, negate
from constraints.algebra.rewriting import operation
from constraints.algebra.roots import isqrt
from constraints.parsing import FormulaError
from constraints.terms.interning import symbol
from constraints.terms.nodes import Atom, Cond, Condition, Dim, DimExpr, Kind, Node, walk

_MAX_POWER = 64
_SIGNED = "signed"
_GUARDS = (Kind.SELECT, Kind.AND, Kind.OR)

_Quotient = tuple[Dim, Dim]  # sympy divides exactly, and only then takes the floor


def to_sympy(formula: Dim | Cond) -> Any:
    """A sympy expression or relation. Sizes become non-negative integer symbols.

    A symbol that may be negative gets the assumption `signed`, by which `from_sympy` knows it.
    """
    import sympy

    from constraints import sympy_functions

    if not isinstance(formula, Node):
        return sympy.S(formula)
    builders: dict[Kind, Callable[..., Any]] = {
        Kind.NAMED: lambda x: x,
        Kind.FLOOR: sympy_functions.floordiv,
        Kind.ISQRT: sympy_functions.isqrt,
        Kind.MIN: sympy.Min,
        Kind.MAX: sympy.Max,
        Kind.BROADCAST: sympy_functions.broadcast,
        Kind.SELECT: lambda c, a, b: sympy.Piecewise((a, c), (b, True)),
        Kind.GE: lambda x: sympy.Ge(x, 0),
        Kind.EQ: lambda x: sympy.Eq(x, 0),
        Kind.NE: lambda x: sympy.Ne(x, 0),
        Kind.AND: sympy.And,
        Kind.OR: sympy.Or,
    }
    done: dict[Any, Any] = dict.fromkeys(walk([formula]))
    guarded = any(not isinstance(node, DimExpr) and node.kind in _GUARDS for node in done)
    for node in done:
        if isinstance(node, DimExpr):
            terms = [sympy.Mul(k, *[done[atom] for atom in atoms]) for atoms, k in node.terms]
            done[node] = sympy.Add(node.const, *terms)
        elif isinstance(node, Atom) and node.kind is Kind.SYMBOL:
            sign = {"nonnegative" if node.lo >= 0 else _SIGNED: True}
            done[node] = sympy.Symbol(node.name, integer=True, **sign)
        else:
            assert isinstance(node, Atom | Condition)
            args = [sympy.Integer(arg) if type(arg) is int else done[arg] for arg in node.args]
            if node.kind is Kind.FLOOR and _suits_floor(node.args[0], node.args[1], guarded):
                done[node] = sympy.floor(args[0] / args[1])
            else:
                done[node] = builders[node.kind](*args)
    return done[formula]


def _suits_floor(x: Dim, divisor: Dim, guarded: bool) -> bool:
    """Whether sympy's own floor is right at all values, also when they are put in one by one.

    It is if each term over the divisor stays a product of symbols, or a single floor, and no guard
    stands for a divisor of 0.
    """
    if isinstance(divisor, DimExpr):
        may_vanish = divisor.lo <= 0 <= divisor.hi
        return not (divisor.depth or (guarded and may_vanish) or getattr(x, "depth", 0))
    assert isinstance(x, DimExpr)
    products = [monomial for monomial, _ in x.terms if len(monomial) > 1]
    return not x.branching and not any(atom.depth for atoms in products for atom in atoms)


def signed_symbols(expr: Any) -> dict[str, DimExpr]:
    """The symbols of a sympy object that are no sizes: `signed` ones, and those never positive."""
    found = {}
    for each in expr.free_symbols:
        if each.is_nonpositive:
            found[each.name] = symbol(each.name, -inf, -1 if each.is_negative else 0)
        elif each.assumptions0.get(_SIGNED):
            found[each.name] = symbol(each.name, -inf)
    return found


def from_sympy(expr: Any, symbols: Callable[[str], Dim] = symbol) -> Dim | Cond:
    """The size or condition that a sympy object states. `symbols` gives each name its meaning.

    By default a symbol is a size, unless it is declared negative or `to_sympy` marked it as signed.
    """
    signed = signed_symbols(expr) if symbols is symbol else {}

    def meaning(name: str) -> Dim:
        return signed[name] if name in signed else symbols(name)

    done: dict[Any, Any] = {}
    stack = [expr]
    while stack:
        if waiting := [arg for arg in stack[-1].args if arg not in done]:
            stack += waiting
        elif (node := stack.pop()) not in done:
            done[node] = _converted(node, [done[arg] for arg in node.args], meaning)
    found = done[expr]
    return _whole(found) if isinstance(found, tuple) else found


def _whole(quotient: _Quotient) -> Dim:
    if quotient[0] % quotient[1] != 0:
        raise FormulaError(f"({quotient[0]})/({quotient[1]}) is no integer: take its floor")
    return quotient[0] // quotient[1]


def _over_one_denominator(parts: list[_Quotient]) -> tuple[list[Dim], Dim]:
    bottoms = {bottom: None for _, bottom in parts}
    numbers = [bottom for bottom in bottoms if isinstance(bottom, int)]
    common = prod([b for b in bottoms if not isinstance(b, int)], start=lcm(*numbers))
    return [top * (common // bottom) for top, bottom in parts], common


_RELATIONS: dict[str, Callable[[Dim, Dim], Cond]] = {
    "Equality": eq,
    "Unequality": ne,
    "GreaterThan": ge,
    "StrictGreaterThan": gt,
    "LessThan": le,
    "StrictLessThan": lt,
}
_ON_INTEGERS: dict[str, Callable[..., Dim]] = {
    "Min": minimum,
    "Max": maximum,
    "Mod": lambda x, d: x % d,
    "floordiv": lambda x, d: operation(Kind.FLOOR, (x, d)),
    "isqrt": isqrt,
    "Abs": abs,
    "broadcast": broadcast,
}


def _converted(node: Any, args: list[Any], symbols: Callable[[str], Dim]) -> Any:
    kind = type(node).__name__
    if getattr(node, "is_Symbol", False):
        return symbols(node.name), 1
    if getattr(node, "is_Rational", False):
        return int(node.p), int(node.q)
    if kind in _ON_INTEGERS:
        return _ON_INTEGERS[kind](*map(_whole, args)), 1
    if kind in _RELATIONS:
        sides, common = _over_one_denominator(args)
        return _RELATIONS[kind](*(sides if isinstance(common, int) else map(_whole, args)))
    match kind:
        case "Add":
            tops, common = _over_one_denominator(args)
            return total(tops), common
        case "Mul":
            return prod(top for top, _ in args), prod(bottom for _, bottom in args)
        case "Pow" if node.exp.is_Integer and abs(power := int(node.exp)) <= _MAX_POWER:
            top, bottom = args[0] if power >= 0 else args[0][::-1]
            return prod([top] * abs(power)), prod([bottom] * abs(power))
        case "floor":
            return args[0][0] // args[0][1], 1
        case "ceiling":
            return ceildiv(*args[0]), 1
        case "BooleanTrue" | "BooleanFalse":
            return kind == "BooleanTrue"
        case "And" | "Or":
            return (all_of if kind == "And" else any_of)(args)
        case "Not":
            return negate(args[0])
        case "Implies":
            return implies(*args)
        case "ITE":
            return implies(args[0], args[1]) & (args[0] | args[2])
        case "ExprCondPair":
            return args
        case "Piecewise" if args[-1][1] is True:
            chosen = _whole(args[-1][0])
            for value, condition in reversed(args[:-1]):
                chosen = select(condition, _whole(value), chosen)
            return chosen, 1
    raise FormulaError(f"sympy's {kind} has no counterpart among integer formulas")
