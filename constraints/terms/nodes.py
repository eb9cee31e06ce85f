"""The interned nodes that formulas are made of.

A size is a polynomial (`DimExpr`) whose variables are atoms. An `Atom` is a symbol, or an operation
that a polynomial cannot express: `2*(h//4) + w` has the atoms `h//4` and `w`. A `Condition`
compares a polynomial with 0, or joins other conditions.

Equal normal forms are one object, so `==` and `hash` are identity. Nodes are ordered by `key`,
which depends on structure alone. Only `interning` makes nodes.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, Any, TypeAlias

Bound: TypeAlias = int | float  # a float is an infinity

# Entries in each memo table of the algebra. More would gain little on real models, and each entry
# keeps its formulas alive after their model is gone.
CACHE_SIZE = 256


class UndecidedError(Exception):
    """A definite answer was needed where the symbols allow several."""


class Kind(IntEnum):
    SYMBOL = 0
    NAMED = 1  # a formula past the size cap, which counts as one variable from then on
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
    ISQRT = 12  # of a formula that is not negative


SYMBOL, NAMED, FLOOR, MIN, MAX, BROADCAST, SELECT, GE, EQ, NE, AND, OR, ISQRT = Kind


class Node:
    __slots__ = (
        "__weakref__",
        "_symbols",
        "branching",
        "children",
        "depth",
        "partial",
        "text",
        "weight",
    )
    children: Sequence[Node]  # the direct parts that are no constants
    depth: int  # how deep atoms nest; 0 for a polynomial of symbols
    weight: int  # roughly the number of tokens when printed
    partial: bool  # it holds a broadcast or a symbolic divisor, so it may be undefined
    branching: bool  # it holds an atom that is neither a symbol nor a division by a constant
    text: str | None
    _symbols: frozenset[Atom] | None

    @property
    def symbols(self) -> frozenset[Atom]:
        """The symbols that the formula depends on."""
        if self._symbols is None:
            found: set[Atom] = set()
            seen, stack = {self}, [*self.children]
            while stack:
                node = stack.pop()
                if node._symbols is not None:
                    found |= node._symbols
                elif node not in seen:
                    seen.add(node)
                    stack += node.children
            self._symbols = frozenset(found)
        return self._symbols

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


class DimExpr(Node):
    """An integer formula that is no constant: a polynomial over atoms.

    `==` asks for the same normal form. The other comparisons build conditions, as `eq` does.
    """

    __slots__ = ("_key", "atom", "const", "hi", "lo", "terms")
    children: Sequence[Atom]  # the atoms of all its terms
    terms: Terms
    const: int
    atom: Atom | None  # set when the formula is one bare atom
    lo: Bound
    hi: Bound
    _key: str | None

    @property
    def key(self) -> str:
        if self._key is None:
            key = ""
            for monomial, k in self.terms:
                for atom in monomial:
                    key += f"{atom.key}*"
                key += f"{k}+"
            self._key = f"{key}{self.const}"
        return self._key

    if TYPE_CHECKING:  # `algebra.operators` supplies these

        def __bool__(self) -> bool: ...
        def __add__(self, other: Dim) -> Dim: ...
        def __radd__(self, other: Dim) -> Dim: ...
        def __sub__(self, other: Dim) -> Dim: ...
        def __rsub__(self, other: Dim) -> Dim: ...
        def __mul__(self, other: Dim) -> Dim: ...
        def __rmul__(self, other: Dim) -> Dim: ...
        def __floordiv__(self, other: Dim) -> Dim: ...
        def __rfloordiv__(self, other: Dim) -> Dim: ...
        def __mod__(self, other: Dim) -> Dim: ...
        def __rmod__(self, other: Dim) -> Dim: ...
        def __neg__(self) -> Dim: ...
        def __abs__(self) -> Dim: ...
        def __ge__(self, other: Dim) -> Cond: ...
        def __le__(self, other: Dim) -> Cond: ...
        def __gt__(self, other: Dim) -> Cond: ...
        def __lt__(self, other: Dim) -> Cond: ...


class Condition(Node):
    """A statement about sizes that is neither always true nor always false.

    Combine with `&` and `|`, and negate with `negate`. Testing one with `if` raises.
    """

    __slots__ = ("args", "key", "kind")
    kind: Kind
    args: tuple[Any, ...]  # one DimExpr, or several Conditions
    key: str

    def __bool__(self) -> bool:
        raise UndecidedError(f"it depends on whether {self}")

    if TYPE_CHECKING:  # `algebra.operators` supplies these

        def __and__(self, other: Cond) -> Cond: ...
        def __rand__(self, other: Cond) -> Cond: ...
        def __or__(self, other: Cond) -> Cond: ...
        def __ror__(self, other: Cond) -> Cond: ...


Dim: TypeAlias = int | DimExpr
Cond: TypeAlias = bool | Condition
Monomial: TypeAlias = tuple[Atom, ...]
Terms: TypeAlias = tuple[tuple[Monomial, int], ...]
# A formula's values at three fixed points, if it has them. They refute most false claims at once.
Samples: TypeAlias = tuple[int, int, int] | None


def key_of(item: Dim | Condition) -> str:
    """A sort key that puts constants first."""
    return f"#{item}" if isinstance(item, int) else item.key


def interval(dim: Dim) -> tuple[Bound, Bound]:
    """Bounds that follow from each symbol's own range. They may be loose."""
    return (dim, dim) if isinstance(dim, int) else (dim.lo, dim.hi)


def is_symbol(dim: Dim) -> bool:
    return isinstance(dim, DimExpr) and dim.atom is not None and not dim.depth


def depends_on(formula: Node, names: Container[str]) -> bool:
    """Whether the formula depends on a symbol with one of these names."""
    for atom in formula.symbols:  # noqa: SIM110  (a generator takes three times as long)
        if atom.name in names:
            return True
    return False


def weight_of(dim: Dim) -> int:
    return 1 if isinstance(dim, int) else dim.weight


def postorder(root: Node, done: Container[Node]) -> Iterator[Node]:
    """Children before parents, leaving out what is in `done`. The caller adds each node to it."""
    stack = [root]
    while stack:
        if (node := stack[-1]) in done:
            del stack[-1]
            continue
        for child in node.children:
            if child not in done:
                stack.append(child)
        if stack[-1] is node:
            yield stack.pop()


def walk(roots: Iterable[Node]) -> Iterator[Node]:
    """Every node of the formulas once, children before parents."""
    seen: set[Node] = set()
    for root in roots:
        for node in postorder(root, seen):
            seen.add(node)
            yield node
