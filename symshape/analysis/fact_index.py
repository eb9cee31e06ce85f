"""Facts filed by symbol, so that a question needs a store of only the few that bear on it.

The method is bucket elimination. A fact lies in the bucket of its latest symbol. The bucket of a
fresh symbol passes on what it implies for earlier symbols: `5 <= nnz <= n` passes on `n >= 5`. A
question on `n` can then leave `nnz` out, however many such symbols there are. Where that is not
exact, and among the inputs' symbols, a bucket is linked to the other symbols that it mentions.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from math import inf
from typing import Any, NamedTuple

from constraints import (
    EQ,
    GE,
    Atom,
    Cond,
    Condition,
    ConstraintStore,
    ContradictionError,
    Dim,
    ceildiv,
    conjuncts,
    is_symbol,
    maximum,
    split,
    substitute,
)

Order = tuple[Any, ...]  # a symbol's place; it starts with 0 for an input's, and otherwise with 1

EVERY_SYMBOL = ""  # stands for all names, since no symbol has this one

_MAX_FACTS = 64  # A question that needs more gets a store that it shares with others.
_MAX_STEPS = 4  # how far a nearby store follows a chain of bounds, such as `c <= b`, `b <= a`
_MAX_ELIMINATED = 8  # facts in a bucket that passes on its consequences
_MAX_KEPT = 256  # stores that outlive a change of the facts


class Slice(NamedTuple):
    store: ConstraintStore
    names: frozenset[str]  # the buckets that it was made from
    is_complete: bool  # False if the far end of a chain of bounds was left out


class FactIndex:
    """A multiset of conditions. Its answers depend on what it holds, never on how it got there."""

    def __init__(self, order: Callable[[str], Order]) -> None:
        self._order = order
        self._stated: Counter[Condition] = Counter()
        self._counts: Counter[Condition] = Counter()  # with the consequences that are passed on
        # Of inequalities that differ only in a number, such as `n >= 2` and `n >= 3`, one is filed.
        self._alike: defaultdict[object, dict[int, Condition]] = defaultdict(dict)
        self._strongest: dict[object, int] = {}
        self._bucket_of: dict[Condition, str] = {}
        self._buckets: defaultdict[str, set[Condition]] = defaultdict(set)
        self._mentions: defaultdict[str, set[Condition]] = defaultdict(set)
        self._passed_on: dict[str, list[Condition]] = {}
        self._links_from: dict[str, set[str]] = {}
        self._links_to: defaultdict[str, set[str]] = defaultdict(set)
        self._dirty: set[str] = set()
        self._slices: dict[tuple[frozenset[str], bool], Slice] = {}
        self._groups: dict[str, Slice] = {}  # the large ones, by each of their symbols
        self._everything: Slice | None = None
        self._store_of = lru_cache(_MAX_KEPT)(_store_of)

    # ---- changes

    def replace(self, old: Iterable[Condition], new: Iterable[Condition]) -> None:
        """Take some conditions out and put others in. Call `settle` before the next question."""
        for conditions, change in (new, 1), (old, -1):
            for condition in conditions:
                if _counted(self._stated, condition, change):
                    self._count([condition], change)
                    if self._everything:
                        self._dirty.add(EVERY_SYMBOL)

    def reorder(self, name: str) -> None:
        """Note that the symbol has another place in the order."""
        for condition in list(self._mentions.get(name, ())):
            self._unfile(condition)
            self._file(condition)
        self._dirty.add(name)

    def settle(self) -> set[str]:
        """Let the changed buckets pass on their consequences. It gives the names of all of them."""
        changed: set[str] = set()
        while self._dirty:
            for name in sorted(self._dirty, key=self._order, reverse=True):
                waiting = [name]
                while waiting:
                    self._dirty.discard(name := waiting.pop())
                    changed.add(name)
                    waiting += self._eliminate(name)
        if changed:
            self._slices, self._groups, self._everything = {}, {}, None
            changed.add(EVERY_SYMBOL)
        return changed

    def _count(self, conditions: Iterable[Condition], change: int) -> None:
        for part in [part for condition in conditions for part in conjuncts(condition)]:
            if not _counted(self._counts, part, change):
                continue
            expr = part.args[0]
            key, number = (expr.terms, expr.const) if part.kind is GE else (part, 0)
            alike, before = self._alike[key], self._strongest.get(key)
            if change > 0:
                alike[number] = part
                if before is None or number < before:
                    if before is not None:
                        self._unfile(alike[before])
                    self._strongest[key] = number
                    self._file(part)
                continue
            del alike[number]
            if number == before:
                self._unfile(part)
                if alike:
                    self._strongest[key] = min(alike)
                    self._file(alike[self._strongest[key]])
                else:
                    del self._strongest[key], self._alike[key]

    def _file(self, condition: Condition) -> None:
        names = [atom.name for atom in condition.symbols]
        self._bucket_of[condition] = latest = max(names, key=self._order)
        self._buckets[latest].add(condition)
        self._dirty.add(latest)
        for name in names:
            self._mentions[name].add(condition)

    def _unfile(self, condition: Condition) -> None:
        self._dirty.add(latest := self._bucket_of.pop(condition))
        self._buckets[latest].remove(condition)
        for atom in condition.symbols:
            self._mentions[atom.name].discard(condition)

    def _eliminate(self, name: str) -> set[str]:
        """Renew what a bucket passes on, or else its links. It gives the names linked anew."""
        facts, implied = self._buckets.get(name, set()), None
        if self._order(name)[0] and not self._links_to.get(name) and len(facts) <= _MAX_ELIMINATED:
            implied = self._consequences(name, facts)
        linked: set[str] = set()
        if implied is None:
            linked = {atom.name for fact in facts for atom in fact.symbols} - {name}
        self._count(implied or (), 1)
        self._count(self._passed_on.pop(name, ()), -1)
        if implied is not None:
            self._passed_on[name] = implied
        changed = linked ^ self._links_from.get(name, set())
        self._links_from[name] = linked
        for other in changed:
            self._links_to[other] ^= {name}
        return changed

    def _consequences(self, name: str, facts: set[Condition]) -> list[Condition] | None:
        """Exactly what the facts say of the other symbols, or None if that is not simple."""
        atoms = {atom for fact in facts for atom in fact.symbols if atom.name == name}
        if len(atoms) != 1:
            return None if atoms else []
        [atom] = atoms
        lows: list[Dim] = [atom.lo] if isinstance(atom.lo, int) else []
        highs: list[Dim] = [atom.hi] if isinstance(atom.hi, int) else []
        values: list[Dim] = []
        unusual: list[Condition] = []
        for fact in sorted(facts, key=lambda fact: fact.key):
            k, rest = split(fact.args[0], atom) if fact.kind in (EQ, GE) else (0, 0)
            others = () if isinstance(rest, int) else rest.symbols
            if not isinstance(k, int) or k == 0 or atom in others:
                unusual.append(fact)
            elif fact.kind is GE:
                (lows if k > 0 else highs).append(ceildiv(-rest, k) if k > 0 else rest // -k)
            elif abs(k) == 1 and (is_symbol(-k * rest) or self._are_inputs(others)):
                values.append(-k * rest)
            else:
                unusual.append(fact)  # The store may solve this equality for an earlier symbol.
        if values:
            left = [substitute(fact, {name: values[0]}) for fact in facts]
            left += [values[0] >= end for end in lows] + [values[0] <= end for end in highs]
        else:
            left = [low <= high for low in lows for high in highs]
        implied = [each for each in left if isinstance(each, Condition)]
        if False in left:
            return None
        if values or not unusual:
            return implied
        # The other facts add nothing if the least value that the bounds allow always meets them.
        at_least = {name: maximum(*lows)} if lows else {}
        is_met = at_least and self._implies(implied, [substitute(f, at_least) for f in unusual])
        return implied if is_met else None

    def _implies(self, facts: list[Condition], conditions: list[Cond]) -> bool:
        store = self._store_of(*self._with_order(facts))
        try:
            return all(store.simplify_condition(condition) is True for condition in conditions)
        except ContradictionError:
            return False

    def _are_inputs(self, atoms: Iterable[Atom]) -> bool:
        return not any(self._order(atom.name)[0] for atom in atoms)

    # ---- questions

    def may_clash(self, name: str) -> bool:
        """Whether the bucket needs a store to tell. Any other has passed on what could clash."""
        return name not in self._passed_on and bool(
            self._buckets.get(name) or self._links_to.get(name)
        )

    def is_only_bounded(self, name: str) -> bool:
        """Whether this is a fresh symbol of which the facts give no more than a range."""
        if not self._order(name)[0] or self.may_clash(name):
            return False
        return all(fact.kind is GE for fact in self._buckets.get(name, ()))

    def slice(self, names: frozenset[str], *, nearby: bool = False) -> Slice:
        """A store of the facts that bear on these symbols. A nearby one may be incomplete."""
        if (names, nearby) not in self._slices:
            self._slices[names, nearby] = (
                self._gathered(names, _MAX_FACTS)
                or (self._gathered(names, _MAX_FACTS, _MAX_STEPS) if nearby else None)
                or self._shared(names)
            )
        return self._slices[names, nearby]

    def _shared(self, names: frozenset[str]) -> Slice:
        """A large store serves many questions: that of one group of linked buckets, or of all."""
        if all(map(self.may_clash, names)):
            first = min(names)
            if first not in self._groups and (found := self._gathered(frozenset([first]), inf)):
                self._groups |= dict.fromkeys(found.names, found)
            if names <= self._groups[first].names:
                return self._groups[first]
        if self._everything is None:
            store = _store_of(*self._with_order(self._stated))
            self._everything = Slice(store, frozenset([EVERY_SYMBOL]), True)
        return self._everything

    def _gathered(self, names: frozenset[str], most: float, steps: float = inf) -> Slice | None:
        """Walk through the buckets, breadth first. None if they hold too many facts."""
        facts: set[Condition] = set()
        seen, level, depth, is_complete = set(names), set(names), 0, True
        while level:
            reached: set[str] = set()
            for name in level:
                if depth >= steps and self.is_only_bounded(name):
                    is_complete = False
                    continue
                bucket, links = self._buckets.get(name, ()), self._links_to.get(name, ())
                if len(facts) + len(bucket) > most or len(links) > most:
                    return None
                facts.update(bucket)
                reached.update(links, [atom.name for fact in bucket for atom in fact.symbols])
            level, depth = reached - seen, depth + 1
            seen |= level
        solve = self._store_of if len(facts) <= _MAX_FACTS else _store_of  # Keep only small ones.
        return Slice(solve(*self._with_order(facts)), frozenset(seen), is_complete)

    def _with_order(
        self, facts: Iterable[Condition]
    ) -> tuple[frozenset[Condition], tuple[tuple[int, str], ...]]:
        names = sorted({atom.name for fact in facts for atom in fact.symbols}, key=self._order)
        return frozenset(facts), tuple([(self._order(name)[0], name) for name in names])


def _store_of(facts: frozenset[Condition], order: tuple[tuple[int, str], ...]) -> ConstraintStore:
    ranks = {name: (tier, number) for number, (tier, name) in enumerate(order)}
    return ConstraintStore(facts, rank=lambda name: ranks.get(name, (1, 0)))


def _counted(counts: Counter[Condition], condition: Condition, change: int) -> bool:
    """Count one more or one less. True if that was the condition's first or last copy."""
    counts[condition] = count = counts[condition] + change
    if not count:
        del counts[condition]
    return count == max(change, 0)
