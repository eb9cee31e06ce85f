"""The facts that a store was given, and the meaning of the names in them.

A name in text or in a sympy expression stands for the symbol of that name in any fact, and for a
size if there is none. So `"k <= -1"` is read again when a later fact brings a signed `k`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from constraints.algebra.logic import conjuncts
from constraints.parsing import FormulaError, parse_condition, parse_dim
from constraints.terms.interning import symbol
from constraints.terms.nodes import Cond, Condition, Dim, DimExpr, Node

Size = Any  # an int, a DimExpr, text, or a sympy expression
Statement = Any  # a bool, a Condition, text, or a sympy relation


class Relation:
    """A fact about two sizes as the user gave them. `wording` has a {} for each."""

    def __init__(self, build: Callable[[Dim, Dim], Cond], a: Size, b: Size, wording: str) -> None:
        self.build, self.a, self.b, self.wording = build, a, b, wording

    def __str__(self) -> str:
        return self.wording.format(self.a, self.b)


class Statements:
    """Facts as they were given, and as conditions. The order of adding them changes nothing."""

    def __init__(self) -> None:
        self.given: list[Statement] = []
        self._parts: dict[Condition, Condition] = {}
        self._false: list[Any] = []
        self._symbols: dict[str, DimExpr] | None = None  # gathered when a name is first read
        self._names_read: set[str] = set()
        self._stale = False  # a name that was read has another meaning now

    def add(self, fact: Statement) -> None:
        condition = fact if type(fact) is Condition else self.condition(fact)
        self.given.append(fact)
        if self._symbols is not None:
            self._stale |= not self._names_read.isdisjoint(_declare(self._symbols, [fact]))
        self._enter(condition, fact)

    @property
    def parts(self) -> dict[Condition, Condition]:
        """Each conjunct of the facts, with the lightest fact that states it."""
        self._read_again()
        return self._parts

    @property
    def false(self) -> list[Any]:
        """The facts that are false on their own."""
        self._read_again()
        return sorted(self._false, key=str)

    def _enter(self, condition: Cond, fact: Statement) -> None:
        if isinstance(condition, Condition):
            for part in conjuncts(condition):
                known = self._parts.setdefault(part, condition)
                if (condition.weight, condition.key) < (known.weight, known.key):
                    self._parts[part] = condition
        elif not condition:
            self._false.append(str(fact) if isinstance(fact, Relation) else fact)

    def _read_again(self) -> None:
        if self._stale:
            conditions = [self.condition(fact) for fact in self.given]
            self._parts, self._false, self._stale = {}, [], False
            for condition, fact in zip(conditions, self.given, strict=True):
                self._enter(condition, fact)

    def size(self, size: Size) -> Dim:
        found = self._read(size, parse_dim)
        if isinstance(found, Condition) or (isinstance(found, bool) and found is not size):
            raise FormulaError(f"{size} is a condition, and a size is needed")
        return found

    def condition(self, fact: Statement) -> Cond:
        if isinstance(fact, bool | Condition):
            return fact
        if isinstance(fact, Relation):
            return fact.build(self.size(fact.a), self.size(fact.b))
        found = self._read(fact, parse_condition)
        if not isinstance(found, bool | Condition):
            raise FormulaError(f"{fact} is a size, and a condition is needed")
        return found

    def _read(self, item: Any, parse: Callable[..., Dim | Cond]) -> Dim | Cond:
        if isinstance(item, int | DimExpr | Condition):
            return item
        if isinstance(item, str):
            return parse(item, self._symbol)
        if hasattr(item, "free_symbols"):
            from constraints.sympy_bridge import from_sympy

            own = _brought_by(item)
            return from_sympy(item, lambda name: self._symbol(name, own.get(name)))
        if hasattr(item, "__index__"):
            return int(item)
        raise FormulaError(f"a {type(item).__name__} is neither a size nor a condition")

    def _symbol(self, name: str, otherwise: DimExpr | None = None) -> DimExpr:
        if self._symbols is None:
            self._symbols = {}
            _declare(self._symbols, self.given)
        self._names_read.add(name)
        return self._symbols.get(name, symbol(name) if otherwise is None else otherwise)


def _brought_by(item: Any) -> dict[str, DimExpr]:
    """The symbols whose ranges a fact or a size states itself, which text never does."""
    if isinstance(item, Node):
        return {atom.name: atom.expr for atom in sorted(item.symbols, key=lambda atom: atom.key)}
    if not hasattr(item, "free_symbols"):
        return {}
    from constraints.sympy_bridge import signed_symbols

    return signed_symbols(item)


def _declare(symbols: dict[str, DimExpr], facts: Iterable[Statement]) -> list[str]:
    """Enter the symbols that the facts bring with them, and list the names that this changed."""
    changed = []
    for fact in facts:
        for item in (fact.a, fact.b) if isinstance(fact, Relation) else (fact,):
            for name, new in _brought_by(item).items():
                old = symbols.get(name)
                # Of two symbols with one name the narrower counts, whichever came first.
                if old is None or (new.lo, -new.hi) > (old.lo, -old.hi):
                    symbols[name] = new
                    changed.append(name)
    return changed
