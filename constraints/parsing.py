"""Formulas from text. Python's parser reads the syntax; nothing is ever evaluated as code."""

from __future__ import annotations

import ast
import keyword
import re
import unicodedata
import warnings
from collections.abc import Callable, Mapping
from threading import Lock
from typing import Any

from constraints.algebra.arithmetic import normalize
from constraints.algebra.choices import broadcast, select
from constraints.algebra.conditions import eq, ge, gt, le, lt, ne
from constraints.algebra.division import floordiv, mod
from constraints.algebra.extrema import maximum, minimum
from constraints.algebra.logic import all_of, any_of, negate
from constraints.algebra.roots import isqrt
from constraints.terms.interning import symbol
from constraints.terms.nodes import Bound, Cond, Condition, Dim, interval
from constraints.terms.polynomial import capped, combined, product, scaled

MAX_FORMULA_LENGTH = 100_000
_MAX_MAGNITUDE = 2**256
_MAX_END = 10**250  # of a formula's interval, which must still mix with an infinity
_WHERE = r"\swhere\s+(?=\w+\s*=[^=])"
_parsing = Lock()  # the filters of warnings belong to the whole process

_FUNCTIONS: dict[str, Callable[..., Dim]] = {
    "min": minimum,
    "max": maximum,
    "broadcast": broadcast,
    "abs": abs,
}
_ARITHMETIC: dict[type, Callable[[Dim, Dim], Dim]] = {
    ast.Add: combined,
    ast.Sub: lambda a, b: combined(a, b, -1),
    ast.Mult: lambda a, b: capped(product(a, b)),
    ast.FloorDiv: lambda a, b: floordiv(normalize(a), normalize(b)),
    ast.Mod: lambda a, b: mod(normalize(a), normalize(b)),
}
_COMPARISONS: dict[type, Callable[[Dim, Dim], Cond]] = {
    ast.Eq: eq,
    ast.NotEq: ne,
    ast.GtE: ge,
    ast.Gt: gt,
    ast.LtE: le,
    ast.Lt: lt,
}
_RESERVED = frozenset({*keyword.kwlist, *_FUNCTIONS, "floor", "ceiling", "ratio", "__debug__"})


class FormulaError(ValueError):
    """The text is no formula."""


def identifier(label: str) -> str:
    """A name for a symbol that is as close to the label as the syntax allows."""
    if not (label.isascii() and label.isidentifier()):
        letters = unicodedata.normalize("NFKC", label)
        label = "".join(c if c.isalnum() and f"_{c}".isidentifier() else "_" for c in letters)
        label = "_".join(filter(None, label.split("_")))
        if not label.isidentifier():
            label = f"v{label}"
    return f"{label}_" if label in _RESERVED else label


def parse_dim(text: str, symbols: Mapping[str, Dim] | Callable[[str], Dim] = symbol) -> Dim:
    """Read a size. `symbols` gives each name its meaning; a name it lacks is a new size."""
    return _size(_parse(text, symbols), text)


def parse_condition(text: str, symbols: Mapping[str, Dim] | Callable[[str], Dim] = symbol) -> Cond:
    """Read a condition such as `h % 32 == 0 and 1 <= seq <= 512`."""
    return _truth(_parse(text, symbols), text)


def restore(
    text: str, definitions: dict[str, str], ranges: list[tuple[str, Bound, Bound]]
) -> Dim | Cond:
    """Rebuild a formula that release 0.1.0 pickled. Those pickles name this function."""
    symbols: dict[str, Dim] = {name: symbol(name, lo, hi) for name, lo, hi in ranges}
    for name, definition in definitions.items():
        symbols[name] = capped(parse_dim(definition, symbols))
    found = _parse(text, symbols)
    return found if isinstance(found, bool | Condition) else normalize(found)


def _refuse(text: str, cause: str) -> FormulaError:
    return FormulaError(f"cannot read {text[:60] + '...' * (len(text) > 60)!r}: {cause}")


def _size(item: Any, text: str, tidy: bool = True) -> Dim:
    if isinstance(item, bool | Condition | list):
        raise _refuse(text, "a size is needed where a condition or a set stands")
    dim: Dim = item
    if _is_too_large(dim):
        raise _refuse(text, "a number is too large")
    return normalize(dim) if tidy else dim


def _is_too_large(dim: Dim) -> bool:
    if isinstance(dim, int):
        return abs(dim) > _MAX_MAGNITUDE
    ends = [end for end in interval(dim) if isinstance(end, int)]
    numbers = abs(dim.const), abs(dim.terms[0][1])
    return max(numbers) > _MAX_MAGNITUDE or any(abs(end) > _MAX_END for end in ends)


def _truth(item: Any, text: str) -> Cond:
    if not isinstance(item, bool | Condition):
        raise _refuse(text, "a comparison is needed, such as h % 32 == 0")
    return item


def _radicand(node: ast.expr) -> ast.expr | None:
    """The x of `floor(x**0.5)`, which is how an integer square root is written."""
    match node:
        case ast.Call(ast.Name("floor"), [ast.BinOp(x, ast.Pow(), ast.Constant(0.5))], []):
            return x
    return None


def _operands(node: ast.expr) -> list[ast.expr]:
    if radicand := _radicand(node):
        return [radicand]
    if isinstance(node, ast.Call):
        return node.args
    return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]


def _parse(text: str, symbols: Mapping[str, Dim] | Callable[[str], Dim]) -> Any:
    """Read a formula with the definitions that may follow it: `d1 where d0 = a*b; d1 = d0 + 1`."""
    defined: dict[str, Dim] = {}

    def meaning(name: str) -> Dim:
        if name in defined:
            return defined[name]
        return symbols(name) if callable(symbols) else symbols.get(name, symbol(name))

    formula, *definitions = re.split(_WHERE, text, maxsplit=1) if "where" in text else [text]
    for definition in definitions[0].split(";") if definitions else ():
        name, _, value = map(str.strip, definition.partition("="))
        if not name.isidentifier() or name in defined:
            raise _refuse(definition, "each definition after `where` is a new name, =, and a size")
        defined[name] = capped(_size(_expression(value, meaning), value))
    return _expression(formula, meaning)


def syntax_tree(text: str) -> ast.expr:
    """Any Python expression within the limits, for a reader with a notation of its own."""
    if len(text) > MAX_FORMULA_LENGTH:
        raise _refuse(text, f"it is longer than {MAX_FORMULA_LENGTH} characters")
    try:
        with _parsing, warnings.catch_warnings(action="ignore"):
            return ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError):
        hint = "; equality is written ==" if re.search(r"(?<![=!<>])=(?!=)", text) else ""
        raise _refuse(text, f"it is not an expression{hint}") from None
    except (RecursionError, MemoryError):
        raise _refuse(text, "it nests too deeply") from None


def _expression(text: str, meaning: Callable[[str], Dim]) -> Any:
    root = syntax_tree(text)
    order = [root]
    for node in order:
        order += _operands(node)
    done: dict[ast.expr, Any] = {}
    for node in reversed(order):
        if isinstance(node, ast.Name):
            done[node] = meaning(node.id)
            continue
        try:
            done[node] = _built(node, [done.pop(child) for child in _operands(node)], text)
        except ZeroDivisionError:
            raise _refuse(text, "it divides by zero") from None
        except OverflowError:
            raise _refuse(text, "a number is too large") from None
    return done[root]


def _built(node: ast.expr, args: list[Any], text: str) -> Any:
    match node:
        case ast.Constant(int(number)):
            return number
        case ast.BinOp(op=op) if type(op) in _ARITHMETIC:
            return _ARITHMETIC[type(op)](*[_size(arg, text, tidy=False) for arg in args])
        case ast.UnaryOp(ast.USub() | ast.UAdd() as op):
            return scaled(_size(args[0], text, tidy=False), -1 if isinstance(op, ast.USub) else 1)
        case ast.UnaryOp(ast.Not()):
            return negate(_truth(args[0], text))
        case ast.BoolOp(op):
            return (all_of if isinstance(op, ast.And) else any_of)([_truth(a, text) for a in args])
        case ast.IfExp():
            return select(_truth(args[0], text), _size(args[1], text), _size(args[2], text))
        case ast.Set() | ast.Tuple() | ast.List():
            return [_size(arg, text) for arg in args]
        case ast.Compare(ops=ops):
            return all_of([_compared(op, *args[i : i + 2], text=text) for i, op in enumerate(ops)])
        case ast.Call() if _radicand(node):
            return isqrt(_size(args[0], text))
        case ast.Call(ast.Name(name), keywords=[]) if name in _FUNCTIONS and args:
            if name != "abs" or len(args) == 1:
                return _FUNCTIONS[name](*[_size(arg, text) for arg in args])
        case ast.BinOp(op=ast.Div()):
            raise _refuse(text, "sizes are integers, so division is written //")
    raise _refuse(
        text,
        "only integers, names, + - * // %, min, max, abs, broadcast and floor(x**0.5) may appear",
    )


def _compared(op: ast.cmpop, *sides: Any, text: str) -> Cond:
    left, right = _size(sides[0], text, tidy=False), sides[1]
    if isinstance(op, ast.In | ast.NotIn) and isinstance(right, list):
        inside = any_of([eq(left, member) for member in right])
        return inside if isinstance(op, ast.In) else negate(inside)
    if type(op) not in _COMPARISONS:
        raise _refuse(text, "`in` needs a set such as {1, 2}, and `is` compares no sizes")
    return _COMPARISONS[type(op)](left, _size(right, text, tidy=False))
