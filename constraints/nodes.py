"""The interned nodes that formulas are made of.

Equal normal forms are one object, so `==` and `hash` are identity. Nodes are ordered by `key`,
which depends on structure alone. Only the constructors in the sibling modules make nodes.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from enum import IntEnum
from math import inf
from operator import floordiv
from threading import Lock
from typing import Any, TypeAlias, TypeVar
from weakref import ref
from zlib import crc32

Bound: TypeAlias = int | float  # a float is an infinity

CACHE_SIZE = 8192  # entries in each memo table of the algebra


class UndecidedError(Exception):
    """A definite answer was needed where the symbols allow several."""


class Kind(IntEnum):
    SYMBOL = 0
    NAMED = 1  # a formula past the size cap, opaque to the simplifier
    FLOOR = 2
    MIN = 3
    MAX = 4
    BROADCAST = 5
    SELECT = 6
    GE = 7  # the argument is >= 0
    EQ = 8
    NE = 9
    AND = 10
    OR = 11


SYMBOL, NAMED, FLOOR, MIN, MAX, BROADCAST, SELECT, GE, EQ, NE, AND, OR = Kind


class Node:
    __slots__ = ("__weakref__", "_symbols", "branching", "depth", "partial", "text", "weight")
    depth: int  # how deep atoms nest; 0 for a polynomial of symbols
    weight: int  # roughly the number of tokens when printed
    partial: bool  # undefined somewhere: holds a broadcast or a symbolic divisor
    branching: bool  # holds an atom other than symbols and division by a constant
    text: str | None
    _symbols: frozenset[Atom] | None

    def children(self) -> list[Node]:
        raise NotImplementedError

    @property
    def symbols(self) -> frozenset[Atom]:
        """The symbols that the formula depends on."""
        if self._symbols is None:
            found: set[Atom] = set()
            seen, stack = {self}, [self]
            while stack:
                node = stack.pop()
                if node._symbols is not None:
                    found |= node._symbols
                    continue
                for child in node.children():
                    if child not in seen:
                        seen.add(child)
                        stack.append(child)
            self._symbols = frozenset(found)
        return self._symbols

    def __repr__(self) -> str:
        return printing.show(self)

    def __copy__(self) -> Node:
        return self

    def __deepcopy__(self, memo: object) -> Node:
        return self


class Atom(Node):
    """A factor of a polynomial: a symbol, or an operation that polynomials cannot express."""

    __slots__ = ("args", "expr", "hi", "key", "kind", "lo", "name", "samples")
    kind: Kind
    args: tuple[Any, ...]  # Dims; a select's first is a Condition
    name: str
    key: str
    lo: Bound
    hi: Bound
    expr: DimExpr  # the atom as a polynomial
    samples: Samples

    def children(self) -> list[Node]:
        return [arg for arg in self.args if type(arg) is not int]


class DimExpr(Node):
    """An integer formula that is no constant: a polynomial over atoms.

    `==` asks for the same normal form. The other comparisons build conditions, as `eq` does.
    """

    __slots__ = ("_key", "atom", "const", "hi", "lo", "terms")
    terms: Terms
    const: int
    atom: Atom | None  # set when the formula is one bare atom
    lo: Bound
    hi: Bound
    _key: str | None

    def children(self) -> list[Node]:
        return [atom for monomial, _ in self.terms for atom in monomial]

    @property
    def key(self) -> str:
        if self._key is None:
            parts = [f"{'*'.join([atom.key for atom in atoms])}*{k}" for atoms, k in self.terms]
            self._key = f"{'+'.join(parts)}+{self.const}"
        return self._key

    def __reduce__(self) -> tuple[Any, ...]:
        return _pickled(self)

    def __bool__(self) -> bool:
        return bool(conditions.ne(self, 0))

    def __add__(self, other: Dim) -> Dim:
        return arithmetic.add(self, other) if isinstance(other, _DIMS) else NotImplemented

    __radd__ = __add__

    def __sub__(self, other: Dim) -> Dim:
        return arithmetic.subtract(self, other) if isinstance(other, _DIMS) else NotImplemented

    def __rsub__(self, other: Dim) -> Dim:
        return arithmetic.subtract(other, self) if isinstance(other, _DIMS) else NotImplemented

    def __mul__(self, other: Dim) -> Dim:
        return arithmetic.multiply(self, other) if isinstance(other, _DIMS) else NotImplemented

    __rmul__ = __mul__

    def __neg__(self) -> Dim:
        return arithmetic.subtract(0, self)

    def __abs__(self) -> Dim:
        return extrema.maximum(self, -self)

    def __floordiv__(self, other: Dim) -> Dim:
        return division.floordiv(self, other) if isinstance(other, _DIMS) else NotImplemented

    def __rfloordiv__(self, other: Dim) -> Dim:
        return division.floordiv(other, self) if isinstance(other, _DIMS) else NotImplemented

    def __mod__(self, other: Dim) -> Dim:
        return division.mod(self, other) if isinstance(other, _DIMS) else NotImplemented

    def __rmod__(self, other: Dim) -> Dim:
        return division.mod(other, self) if isinstance(other, _DIMS) else NotImplemented

    def __ge__(self, other: Dim) -> Cond:
        return conditions.ge(self, other) if isinstance(other, _DIMS) else NotImplemented

    def __le__(self, other: Dim) -> Cond:
        return conditions.ge(other, self) if isinstance(other, _DIMS) else NotImplemented

    def __gt__(self, other: Dim) -> Cond:
        return conditions.gt(self, other) if isinstance(other, _DIMS) else NotImplemented

    def __lt__(self, other: Dim) -> Cond:
        return conditions.gt(other, self) if isinstance(other, _DIMS) else NotImplemented


class Condition(Node):
    """A statement about sizes that is neither always true nor always false.

    Combine with `&` and `|`, and negate with `negate`. Testing one with `if` raises.
    """

    __slots__ = ("args", "key", "kind")
    kind: Kind
    args: tuple[Any, ...]  # one DimExpr, or several Conditions
    key: str

    def children(self) -> list[Node]:
        return list(self.args)

    def __reduce__(self) -> tuple[Any, ...]:
        return _pickled(self)

    def __bool__(self) -> bool:
        raise UndecidedError(f"it depends on whether {self}")

    def __and__(self, other: Cond) -> Cond:
        return logic.all_of((self, other))

    __rand__ = __and__

    def __or__(self, other: Cond) -> Cond:
        return logic.any_of((self, other))

    __ror__ = __or__


Dim: TypeAlias = int | DimExpr
Cond: TypeAlias = bool | Condition
Monomial: TypeAlias = tuple[Atom, ...]
Terms: TypeAlias = tuple[tuple[Monomial, int], ...]
# A formula's values at three fixed points, if it has them. They refute most false claims at once.
Samples: TypeAlias = tuple[int, int, int] | None

_DIMS = (int, DimExpr)
_HUGE = 10**150  # past this an int no longer mixes with an infinity
_N = TypeVar("_N", bound=Node)
_MIN_SWEPT = 4096
_table: dict[object, ref[Any]] = {}
_table_lock = Lock()
_sweep_at = _MIN_SWEPT


def _register(identity: object, node: _N) -> _N:
    with _table_lock:
        entry = ref(node)
        kept: _N | None = _table.setdefault(identity, entry)()
        if kept is None:
            _table[identity], kept = entry, node
    if len(_table) > _sweep_at:
        sweep()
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


def _pickled(node: Node) -> tuple[Callable[..., object], tuple[object, ...]]:
    from constraints.parsing import restore

    bounds = [(atom.name, atom.lo, atom.hi) for atom in node.symbols]
    printer = printing.Printer(taken={atom.name for atom in node.symbols})
    return restore, (printer.show(node), printer.definitions, bounds)


def key_of(item: Dim | Condition) -> str:
    """A sort key that puts constants first."""
    return f"#{item}" if isinstance(item, int) else item.key


def interval(dim: Dim) -> tuple[Bound, Bound]:
    """Bounds that follow from each symbol's own range. They may be loose."""
    return (dim, dim) if isinstance(dim, int) else (dim.lo, dim.hi)


def weight_of(dim: Dim) -> int:
    return 1 if isinstance(dim, int) else dim.weight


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
    node.terms, node.const, node.lo, node.hi = terms, const, lo, hi
    node.weight, node.depth, node.partial, node.branching = weight, depth, partial, branching
    node.atom = node._key = node._symbols = node.text = None
    return node


def samples_of(dim: Dim) -> Samples:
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
    if kind in (SELECT, NAMED, BROADCAST):
        return None
    columns = [samples for arg in args if (samples := samples_of(arg))]
    if len(columns) < len(args) or (kind is FLOOR and 0 in columns[1]):
        return None
    a, b, c = map(floordiv if kind is FLOOR else min if kind is MIN else max, *columns)
    return a, b, c


def _new_atom(kind: Kind, args: tuple[Any, ...], key: str, lo: Bound, hi: Bound) -> Atom:
    atom = Atom()
    atom.kind, atom.args, atom.key, atom.lo, atom.hi = kind, args, key, lo, hi
    atom.name, atom.weight, atom.depth, atom.partial, atom.branching = "", 1, 0, False, False
    atom._symbols = atom.text = None
    return atom


def _finish(identity: object, atom: Atom) -> DimExpr:
    atom.expr = _new_expr((((atom,), 1),), 0)
    atom.expr.atom = atom
    return _register(identity, atom).expr


def symbol(name: str, lo: Bound = 0, hi: Bound = inf) -> DimExpr:
    """The symbol of this name. It is a size, unless `lo` and `hi` give another range."""
    identity = (name, lo, hi)
    entry = _table.get(identity)
    atom: Atom | None = entry() if entry else None
    if atom is not None:
        return atom.expr
    atom = _new_atom(SYMBOL, (), f"${name} {lo} {hi}", lo, hi)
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
    inner = [arg for arg in args if type(arg) is not int]
    key = f"{kind:d}({','.join([key_of(arg) for arg in args])})"
    atom = _new_atom(kind, args, key, lo, hi)
    atom.samples = _sampled(kind, args)
    atom.branching = kind is not FLOOR or type(args[1]) is not int or args[0].branching
    atom.partial = (
        kind is BROADCAST
        or (kind is FLOOR and type(args[1]) is not int)
        or any(arg.partial for arg in inner)
    )
    if kind is NAMED:
        from hashlib import blake2b

        atom.name = blake2b(key.encode(), digest_size=12).hexdigest()
        atom.key, atom.depth = f"1({atom.name})", 1
    else:
        atom.weight = 1 + len(args) - len(inner) + sum([arg.weight for arg in inner])
        atom.depth = 1 + max([arg.depth for arg in inner])
    return _finish(identity, atom)


def make_condition(kind: Kind, args: tuple[Any, ...]) -> Condition:
    identity = (kind, args, None)
    entry = _table.get(identity)
    node: Condition | None = entry() if entry else None
    if node is not None:
        return node
    node = Condition()
    node.kind, node.args = kind, args
    node.key = f"({','.join([arg.key for arg in args])}){kind:d}"
    weight, depth, partial = 1, 0, False
    for arg in args:
        weight, depth, partial = weight + arg.weight, max(depth, arg.depth), partial or arg.partial
    node.weight, node.depth, node.partial, node.branching = (
        weight,
        depth + (kind >= AND),
        partial,
        True,
    )
    node._symbols = node.text = None
    return _register(identity, node)


def postorder(root: Node, done: Container[Node]) -> Iterator[Node]:
    """Children before parents, leaving out what is in `done`. The caller adds each node to it."""
    stack = [root]
    while stack:
        node = stack[-1]
        if node in done:
            stack.pop()
        elif waiting := [child for child in node.children() if child not in done]:
            stack += waiting
        else:
            yield stack.pop()


# The operators above and the constructors that implement them need each other.
from constraints import arithmetic, conditions, division, extrema, logic, printing  # noqa: E402
