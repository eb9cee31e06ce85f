"""The value of a formula in a report, by the syntax that docs/report.md gives.

symshape's own parser and evaluator are not used, since they share code with what is under test.
"""

import ast
import math
import operator
from functools import lru_cache


def _broadcast(*sizes):
    stretched = set(sizes) - {1}
    return None if len(stretched) > 1 else min(stretched, default=1)


_FUNCTIONS = {"min": min, "max": max, "abs": abs, "broadcast": _broadcast, "floor": math.floor}
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: lambda a, b: a // b if b else None,
    ast.Mod: lambda a, b: a % b if b else None,
    ast.Pow: lambda a, b: None if a < 0 and b % 1 else a**b,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda a, b: a in b,
}


@lru_cache(4096)
def _parsed(text):
    tree = ast.parse(text, mode="eval").body
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    return tree, names - _FUNCTIONS.keys()


def _applied(function, *arguments):
    return None if None in arguments else function(*arguments)


def _decided(truths, deciding):
    """`or` is decided by a True and `and` by a False, even beside a part that is undefined."""
    return deciding if deciding in truths else None if None in truths else not deciding


class Formulas:
    """The formulas of one report or contract, which share its `definitions`."""

    def __init__(self, definitions):
        self._definitions, self._symbols = definitions, {}

    def symbols(self, formula):
        if formula not in self._symbols:
            names = _parsed(str(formula))[1]
            defined = [self.symbols(self._definitions[n]) for n in names & self._definitions.keys()]
            self._symbols[formula] = frozenset(names - self._definitions.keys()).union(*defined)
        return self._symbols[formula]

    def value(self, formula, sizes):
        """None where the formula divides by zero or broadcasts unequal sizes."""
        if isinstance(formula, int):
            return formula
        named = dict(sizes) if self._definitions else sizes

        def of(node):
            match node:
                case ast.Name(name):
                    if name not in named:
                        named[name] = of(_parsed(self._definitions[name])[0])
                    return named[name]
                case ast.Constant(number):
                    return number
                case ast.BinOp(left, op, right):
                    return _applied(_OPERATORS[type(op)], of(left), of(right))
                case ast.UnaryOp(op, operand):
                    return _applied(_OPERATORS[type(op)], of(operand))
                case ast.Call(ast.Name(name), arguments):
                    return _applied(_FUNCTIONS[name], *map(of, arguments))
                case ast.Compare(left, ops, rest):
                    sides = [of(left), *map(of, rest)]
                    links = zip(ops, sides, sides[1:], strict=False)
                    return _decided(
                        [_applied(_OPERATORS[type(op)], a, b) for op, a, b in links], False
                    )
                case ast.BoolOp(op, parts):
                    return _decided(list(map(of, parts)), isinstance(op, ast.Or))
                case ast.IfExp(test, then, otherwise):
                    return None if (truth := of(test)) is None else of(then if truth else otherwise)
                case ast.Set(items):
                    return set(map(of, items))
            raise ValueError(f"{formula} is not in the syntax of reports")

        return of(_parsed(formula)[0])
