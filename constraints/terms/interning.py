"""Making nodes: one object for each normal form, with its interval and its weight worked out once.

The table holds weak references, so the formulas of a model go when the model does. Nothing here
simplifies: callers pass what is already in normal form.
"""

from __future__ import annotations

from math import inf
from operator import attrgetter, floordiv
from threading import Lock
from typing import Any, TypeVar
from weakref import ref
from zlib import crc32

from constraints.terms.nodes import (
    AND,
    BROADCAST,
    FLOOR,
    ISQRT,
    MIN,
    NAMED,
    SELECT,
    SYMBOL,
    Atom,
    Bound,
    Condition,
    Dim,
    DimExpr,
    Kind,
    Monomial,
    Node,
    Samples,
    Terms,
    key_of,
)

_HUGE = 10**150  # a larger end of an interval is dropped, as it could overflow beside a float
_KEY = attrgetter("key")
_N = TypeVar("_N", bound=Node)
_MIN_SWEPT = 4096
_table: dict[object, ref[Any]] = {}
_table_lock = Lock()
_sweep_at = _MIN_SWEPT


def _register(identity: object, node: _N) -> _N:
    entry = ref(node)
    if _table.setdefault(identity, entry) is entry:
        if len(_table) > _sweep_at:
            sweep()
        return node
    with _table_lock:  # the entry is a dead node's, or another thread was quicker
        kept: _N | None = _table.setdefault(identity, entry)()
        if kept is None:
            _table[identity], kept = entry, node
    return kept


def sweep() -> None:
    """Drop the entries of dead nodes. In bulk, that costs far less than a callback for each."""
    global _sweep_at
    with _table_lock:
        identities = list(_table)
        while identities:  # newest first, since an entry's key holds older nodes
            if _table[identities[-1]]() is None:
                del _table[identities[-1]]
            identities.pop()
        _sweep_at = max(_MIN_SWEPT, 2 * len(_table))


def _times(a: Bound, b: Bound) -> Bound:
    return a * b if a and b else 0


def _monomial_interval(monomial: Monomial) -> tuple[Bound, Bound]:
    lo: Bound = 1
    hi: Bound = 1
    for atom in monomial:
        if lo >= 0 and atom.lo >= 0:
            lo, hi = lo * atom.lo, hi * atom.hi
        else:
            corners = [_times(a, b) for a in (lo, hi) for b in (atom.lo, atom.hi)]
            lo, hi = min(corners), max(corners)
        if not -_HUGE < lo < _HUGE:
            lo = -inf if lo < 0 else 0
        if not -_HUGE < hi < _HUGE:
            hi = inf
    return lo, hi


def make_expr(terms: Terms, const: int) -> DimExpr:
    """Intern a polynomial whose terms are sorted and non-zero."""
    if not const and len(terms) == 1 and terms[0][1] == 1 and len(terms[0][0]) == 1:
        return terms[0][0][0].expr
    identity = (terms, const)
    entry = _table.get(identity)
    node: DimExpr | None = entry() if entry else None
    return _register(identity, _new_expr(terms, const)) if node is None else node


def _new_expr(terms: Terms, const: int) -> DimExpr:
    node = DimExpr()
    lo: Bound = const
    hi: Bound = const
    weight, depth, partial, branching = 1 if const else 0, 0, False, False
    for monomial, k in terms:
        for atom in monomial:
            weight += atom.weight
            if atom.depth:
                if atom.depth > depth:
                    depth = atom.depth
                if atom.branching:
                    branching, partial = True, partial or atom.partial
        least, most = (atom.lo, atom.hi) if len(monomial) == 1 else _monomial_interval(monomial)
        if k > 0:
            lo, hi = lo + k * least, hi + k * most
        else:
            lo, hi = lo + k * most, hi + k * least
    node.children = monomial if len(terms) == 1 else [a for atoms, _ in terms for a in atoms]
    node.terms, node.const, node.lo, node.hi = terms, const, lo, hi
    node.weight, node.depth, node.partial, node.branching = weight, depth, partial, branching
    node.atom = node._key = node._symbols = node.text = None
    return node


def samples_of(dim: Dim) -> Samples:
    """The values at three fixed points, or None if some atom has no value there."""
    if isinstance(dim, int):
        return dim, dim, dim
    a = b = c = dim.const
    for monomial, k in dim.terms:
        x = y = z = k
        for atom in monomial:
            if atom.samples is None:
                return None
            p, q, r = atom.samples
            x, y, z = x * p, y * q, z * r
        a, b, c = a + x, b + y, c + z
    return a, b, c


def _sampled(kind: Kind, args: tuple[Any, ...]) -> Samples:
    if kind in (SELECT, NAMED, ISQRT):
        return None
    columns: list[Any] = list(map(samples_of, args))
    if None in columns or (kind is FLOOR and 0 in columns[1]):
        return None
    # A broadcast is sampled as its greatest argument. What `signs` proves of it holds for each
    # argument, so this refutes no provable claim, even where the arguments do not broadcast.
    a, b, c = map(floordiv if kind is FLOOR else min if kind is MIN else max, *columns)
    return a, b, c


def _finish(identity: object, atom: Atom) -> DimExpr:
    expr = atom.expr = DimExpr()
    expr.children = (atom,)
    expr.terms, expr.const, expr.atom = ((expr.children, 1),), 0, atom
    expr.lo, expr.hi, expr.weight, expr.depth = atom.lo, atom.hi, atom.weight, atom.depth
    expr.partial, expr.branching, expr._symbols = atom.partial, atom.branching, atom._symbols
    expr._key, expr.text = None, atom.text
    return _register(identity, atom).expr


def symbol(name: str, lo: Bound = 0, hi: Bound = inf) -> DimExpr:
    """The symbol of this name. It is a size, unless `lo` and `hi` give another range."""
    identity = (name, lo, hi)
    entry = _table.get(identity)
    atom: Atom | None = entry() if entry else None
    if atom is not None:
        return atom.expr
    atom = Atom()
    atom.kind, atom.args, atom.children, atom.lo, atom.hi = SYMBOL, (), (), lo, hi
    atom.weight, atom.depth, atom.partial, atom.branching = 1, 0, False, False
    atom.key = f"${name} {lo} {hi}"
    atom.name = atom.text = name
    atom._symbols = frozenset((atom,))
    mixed = crc32(name.encode(errors="replace"))
    a, b, c = [int(min(max(wish, lo), hi)) for wish in (-3, 5 + mixed % 29, 1000 + mixed % 1009)]
    atom.samples = a, b, c
    return _finish(identity, atom)


def make_atom(kind: Kind, args: tuple[Any, ...], lo: Bound, hi: Bound) -> Dim:
    """Intern an operation that is already in normal form, and give it as a polynomial."""
    if lo == hi:
        return int(lo)
    identity = (kind, args, None)
    entry = _table.get(identity)
    atom: Atom | None = entry() if entry else None
    if atom is not None:
        return atom.expr
    atom = Atom()
    atom.kind, atom.args, atom.lo, atom.hi = kind, args, lo, hi
    atom.children = [arg for arg in args if type(arg) is not int]
    atom.name, atom.key = "", f"{kind:d}({','.join(map(key_of, args))})"
    atom.samples, atom._symbols, atom.text = _sampled(kind, args), None, None
    _measure(atom)
    atom.weight += len(args) - len(atom.children)
    atom.depth += 1
    by_formula = kind is FLOOR and type(args[1]) is not int
    atom.branching = kind is not FLOOR or by_formula or args[0].branching
    atom.partial |= kind is BROADCAST or by_formula
    if kind is NAMED:
        from hashlib import blake2b

        atom.name = blake2b(atom.key.encode(), digest_size=12).hexdigest()
        atom.key, atom.weight, atom.depth = f"1({atom.name})", 1, 1
        atom._symbols = args[0].symbols  # so that no later formula has to look behind the name
    return _finish(identity, atom)


def _measure(node: Node) -> None:
    weight, depth, partial = 1, 0, False
    for part in node.children:
        weight += part.weight
        partial |= part.partial
        if part.depth > depth:
            depth = part.depth
    node.weight, node.depth, node.partial = weight, depth, partial


def make_condition(kind: Kind, args: tuple[Any, ...]) -> Condition:
    identity = (kind, args, None)
    entry = _table.get(identity)
    node: Condition | None = entry() if entry else None
    if node is not None:
        return node
    node = Condition()
    node.kind, node.branching = kind, True
    node.args = node.children = args
    node.key = f"({','.join(map(_KEY, args))}){kind:d}"
    _measure(node)
    node.depth += kind >= AND
    node._symbols = node.text = None
    return _register(identity, node)
