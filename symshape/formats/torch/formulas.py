"""An archive's guards and sizes as formulas. Their text is parsed, and never evaluated.

Guards are Python, and sizes are sympy's `srepr`. Both mean the arithmetic that a graph's own nodes
do, so the rules of those nodes give the formulas, with their care for floats.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import lru_cache, reduce
from typing import NamedTuple

from constraints import Cond, Dim, FormulaError, all_of, any_of, ne, syntax_tree
from infer_rules import DType, SymshapeError, Tensor
from infer_rules.core.call import Call
from infer_rules.core.named_arguments import OPERAND_NAMES
from infer_rules.core.registry import builtin_rule
from infer_rules.elementwise.integers import flag
from infer_rules.scalars.operators import integer_in, scalar
from symshape.analysis.refinement import is_far_limit

_OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitAnd: "and_",
    ast.BitOr: "or_",
    ast.USub: "neg",
    ast.UAdd: "pos",
    ast.Not: "not_",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}
# Any other function has the name of its rule, as `math.trunc` and `torch.sym_float` do.
_FUNCTIONS = {
    **dict.fromkeys(["max", "Max"], "sym_max"),
    **dict.fromkeys(["min", "Min"], "sym_min"),
    **dict.fromkeys(["float", "ToFloat"], "sym_float"),
    **dict.fromkeys(["int", "TruncToInt"], "trunc"),
    **dict.fromkeys(["Integer", "Identity"], "pos"),
    **dict.fromkeys(["FloorDiv", "CleanDiv"], "floordiv"),
    **dict.fromkeys(["Mod", "PythonMod"], "mod"),
    **dict.fromkeys(["Pow", "PowByNatural"], "pow"),
    **dict.fromkeys(["IntTrueDiv", "FloatTrueDiv"], "truediv"),
    "Add": "add",
    "Mul": "mul",
    "FloorToInt": "floor",
    "CeilToInt": "ceil",
    "_sym_sqrt": "sym_sqrt",
}

Meaning = Callable[[ast.expr], Dim | None]  # of a name, or of a path into the inputs


class _UnreadError(Exception):
    """The text has a part with no formula."""


class _Term(NamedTuple):
    number: Tensor
    is_defined: Cond = True  # where Python raises no error, as it does for `n % 0`

    @property
    def integer(self) -> Dim:
        if self.number.dtype.is_float or (found := integer_in(self.number)) is None:
            raise _UnreadError
        return found

    @property
    def holds(self) -> Cond:
        return self.is_defined & ne(self.integer, 0)


def read_condition(text: str, meaning: Meaning) -> Cond | None:
    try:
        return _term(text, meaning).holds
    except _UnreadError:
        return None


def read_size(text: str, meaning: Meaning) -> Dim | None:
    try:
        return _term(text, meaning).integer
    except _UnreadError:
        return None


def symbol_name(node: ast.expr) -> str | None:
    match node:
        case ast.Name(name) | ast.Call(ast.Name("Symbol"), [ast.Constant(str(name))]):
            return name
    return None


def _term(text: str, meaning: Meaning) -> _Term:
    try:
        order = [syntax_tree(text)]
    except FormulaError:
        raise _UnreadError from None
    for node in order:
        order += _operands(node)
    done: dict[ast.expr, _Term] = {}
    for node in reversed(order):
        operands = [done.pop(child) for child in _operands(node)]
        done[node] = _combined(node, operands) if operands else _Term(_leaf(node, meaning))
    return done[order[0]]


def _operands(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.Call(args=args, keywords=[]) if not symbol_name(node):
            return args
        case ast.IfExp(test, body, orelse):
            return [test, body, orelse]
        case ast.BinOp() | ast.UnaryOp() | ast.BoolOp() | ast.Compare():
            return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
    return []


def _leaf(node: ast.expr, meaning: Meaning) -> Tensor:
    match node:
        case ast.Constant(int(number)) if number < 2**63:
            return scalar(DType.BOOL if isinstance(number, bool) else DType.INT64, int(number))
        case ast.Constant(float(number)):
            return scalar(DType.FLOAT64, number)
        case ast.Call(ast.Name("Float"), [ast.Constant(str(digits))]):
            try:
                return scalar(DType.FLOAT64, float(digits))
            except ValueError:
                raise _UnreadError from None
    if (size := meaning(node)) is None:
        raise _UnreadError
    return scalar(DType.INT64, size)


def _combined(node: ast.expr, operands: list[_Term]) -> _Term:
    match node:
        case ast.BoolOp(op):
            whole = (all_of if isinstance(op, ast.And) else any_of)([x.holds for x in operands])
            return _Term(scalar(DType.BOOL, flag(whole)))
        case ast.BinOp(op=op) | ast.UnaryOp(op=op) | ast.Compare(ops=[op]):
            return _applied(_OPERATORS.get(type(op), ""), *operands)
        case ast.IfExp():
            return _applied("sym_ite", *operands)
        case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("math" | "torch"), name)):
            name = _FUNCTIONS.get(name, name)
            if name in ("add", "mul", "sym_max", "sym_min"):
                return reduce(lambda a, b: _applied(name, a, b), operands)
            return _applied(name, *operands)
    raise _UnreadError


@lru_cache(256)
def _call(name: str, operand_count: int) -> Call | None:
    rule = builtin_rule(f"python.{name}")
    if rule is None or len(rule.info.params) != operand_count:
        return None
    return Call(rule.name, {OPERAND_NAMES: tuple(rule.info.index)}, rule=rule)


def _applied(name: str, *operands: _Term) -> _Term:
    if (call := _call(name, len(operands))) is None:
        raise _UnreadError
    try:
        outcome = call.apply([x.number for x in operands])
    except SymshapeError:
        raise _UnreadError from None
    (result,), stated = outcome.results, outcome.statements
    is_exact = all(is_far_limit(s.condition) for s in stated if s.assumed) and not outcome.fresh
    if not isinstance(result, Tensor) or not is_exact:
        raise _UnreadError
    required = [s.condition for s in stated if not s.assumed]
    return _Term(result, all_of([*required, *[x.is_defined for x in operands]]))
