"""From a size back to the sizes that it was made of."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from constraints import BROADCAST, SYMBOL, Dim, DimExpr
from infer_rules import ShapeOrData
from infer_rules.control.protocol import REGION_RULES
from symshape.explanation.parts import parts, symbols_in
from symshape.explanation.probing import Probe, Site, StandIns
from symshape.ir.graph import Op, Value

_FOR_CONSTANTS = (StandIns.COMPUTED, StandIns.COMPUTED_SHAPES, StandIns.ALL_SHAPES)


class Origin(NamedTuple):
    """Where a size was made, what of, and how many ops have only passed it on since."""

    site: Site
    sources: list[Site]
    through: int = 0


def maker(value: Value) -> Op | None:
    """The op that gives the value: as a result, or as an argument to its region."""
    block = value.block
    if value.defining_op is None and block.parent and value in block.arguments:
        return block.parent
    return value.defining_op


def counterparts(value: Value) -> list[Value]:
    """The values that this one stands for across the border of a region."""
    op = maker(value)
    rule = REGION_RULES.get(op.call.rule.function) if op and op.call.rule else None
    if op is None or rule is None:
        return []
    if value.defining_op is None:
        index = value.block.arguments.index(value) + rule.kept_operands
        return [operand for operand in op.operands[index : index + 1] if operand]
    index = op.results.index(value) + rule.kept_results
    giving = [r.block.results for r in op.regions if len(r.block.results) >= len(op.results)]
    return [result for results in giving for result in results[index : index + 1]]


class Tracer:
    """Each question costs at most one walk back, and no stretch is walked twice."""

    def __init__(self, answer: Callable[[Value], ShapeOrData]) -> None:
        self.answer = answer
        self._parts = cache(parts)
        self._origins: dict[Site, Origin] = {}
        self._operand_sites = cache(self._index)
        self.probe = cache(lambda op, which: Probe(op, answer, which))

    def sites(self, values: Iterable[Value | None]) -> list[Site]:
        return [
            Site(value, part, size)
            for value in dict.fromkeys(values)
            if value is not None
            for part, size in self._parts(self.answer(value)).items()
        ]

    def origin(self, site: Site) -> Origin:
        passed = []
        while site not in self._origins:
            found = self._sources(site)
            if isinstance(found, Site):
                passed.append(site)
                site = found
            else:
                self._origins[site] = Origin(site, found)
        origin = self._origins[site]
        for later in reversed(passed):
            through = origin.through + (later.value.defining_op is not None)
            self._origins[later] = origin = origin._replace(through=through)
        return origin

    def _index(self, op: Op) -> dict[Dim, list[Site]]:
        by_size: dict[Dim, list[Site]] = {}
        for site in self.sites(op.operands):
            by_size.setdefault(site.size, []).append(site)
        return by_size

    def _sources(self, site: Site) -> Site | list[Site]:
        """The site that this one only repeats, or else those that it is computed from."""
        op = maker(site.value)
        if op is None:
            return []
        if op.regions:
            return self._across_border(op, site)
        same = self._operand_sites(op).get(site.size, [])
        if isinstance(site.size, int):
            return self._of_constant(op, site, same)
        if same:
            return _likest(same, site)
        probe = self.probe(op, StandIns.NONE)
        read = probe.sites_in(probe.results.get(site.value, {}).get(site.part))
        return _sharing(read, site.size) or read or _sharing(self.sites(op.operands), site.size)

    def _of_constant(self, op: Op, site: Site, same: list[Site]) -> Site | list[Site]:
        """Equal constants may be chance, so the rule itself is asked."""
        answered = False
        for which in _FOR_CONSTANTS:
            probe = self.probe(op, which)
            formula = probe.results.get(site.value, {}).get(site.part)
            answered |= formula is not None
            if read := probe.sites_in(formula):
                assert isinstance(formula, DimExpr)
                picks = formula.atom is not None and formula.atom.kind in (SYMBOL, BROADCAST)
                return next((each for each in read if picks and each.size == site.size), read)
        return _likest(same, site) if same and not answered else []

    def _across_border(self, op: Op, site: Site) -> Site | list[Site]:
        others = [self.sites([value]) for value in counterparts(site.value)]
        same = [[each for each in sites if each.size == site.size] for sites in others]
        if same and all(same):
            return _likest(same[0], site)
        rank = _rank(self.answer(site.value))
        found = [
            each
            for sites in others
            for each in sites
            if each.part == site.part and _rank(self.answer(each.value)) == rank
        ]
        # A condition or a trip count brings in the other symbols.
        missing = symbols_in(site.size) - symbols_in(*[each.size for each in found])
        for each in self.sites(op.reads()) if missing else ():
            if brought := missing & symbols_in(each.size):
                found.append(each)
                missing -= brought
        return list(dict.fromkeys(found))


def _rank(answer: ShapeOrData) -> int | None:
    return getattr(answer, "rank", None)


def _likest(same: list[Site], site: Site) -> Site:
    return next((each for each in same if each.part == site.part), same[0])


def _sharing(sites: list[Site], size: Dim) -> list[Site]:
    names = symbols_in(size)
    return [site for site in sites if not names.isdisjoint(symbols_in(site.size))]
