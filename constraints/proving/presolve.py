"""What is done to a problem before each step of the search: solving, and tightening ranges.

Ranges end up in the symbols themselves, where the constructors can use them. From `j < w` it
follows that `w >= 1`, so `w` is swapped for a symbol that starts at 1.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import prod

from constraints.algebra.conditions import ge, le
from constraints.algebra.logic import conjuncts
from constraints.algebra.rewriting import Rewriter
from constraints.proving.linear import inequalities
from constraints.solving.solution import InconsistentError, Solution
from constraints.terms.interning import make_expr
from constraints.terms.nodes import GE, SYMBOL, Atom, Cond, Condition, DimExpr, Monomial

_ROUNDS = 3
_MAX_LIMIT = 2**128  # ranges that push each other up without end are not followed further


def presolve(problem: list[Cond]) -> list[Condition] | None:
    """Facts that have a solution exactly if the problem has one. None if it plainly has none."""
    facts = _parts(problem)
    for left in reversed(range(_ROUNDS)):
        if not facts:
            break
        try:
            solution = Solution(facts)
        except InconsistentError:
            return None
        live = {atom.name for line in solution.rest for atom in line.condition.symbols}
        domains = [solution.domains[name] for name in sorted(live & solution.domains.keys())]
        lines = solution.rest + [line for domain in domains for line in domain.lines()]
        before, facts = facts, _parts(solution.ranges.narrow(line.condition) for line in lines)
        if facts and left:
            facts = _parts(_without_one_sided(facts))
        if facts and left:
            facts = _parts([*facts, *_implied_limits(facts)])
        if facts and set(facts) == set(before):
            break
    return facts


def _parts(problem: Iterable[Cond]) -> list[Condition] | None:
    parts: dict[Condition, None] = {}
    for fact in problem:
        if fact is False:
            return None
        parts |= dict.fromkeys(conjuncts(fact) if isinstance(fact, Condition) else ())
    return list(parts)


def _without_one_sided(facts: list[Condition]) -> list[Cond]:
    """Fix each symbol that all the facts push the same way at that end of its range.

    An index that stands only in `i < n` is 0 at best. If the end is infinite, its facts go.
    """
    rising: set[Atom] = set()
    falling: set[Atom] = set()
    for fact in facts:
        terms = fact.args[0].terms if fact.kind is GE else ()
        for monomial, k in terms:
            if len(monomial) == 1 and not monomial[0].depth:
                (rising if k > 0 else falling).add(monomial[0])
            else:
                for side in rising, falling:
                    side.update(*[atom.symbols for atom in monomial])
        for side in () if terms else (rising, falling):
            side |= fact.symbols
    ends = {atom: atom.hi if atom in rising else atom.lo for atom in rising ^ falling}
    if not ends:
        return [*facts]
    free = {atom for atom, end in ends.items() if not isinstance(end, int)}
    fix = Rewriter({}, {atom: end for atom, end in ends.items() if isinstance(end, int)})
    return [fix(fact) for fact in facts if free.isdisjoint(fact.symbols)]


def _implied_limits(facts: list[Condition]) -> Iterator[Cond]:
    """Limits on single symbols that follow from one fact and the ranges of its other terms."""
    for row in inequalities(facts):
        tops = [make_expr((term,), 0).hi for term in row.terms]
        unbounded = [place for place, top in enumerate(tops) if not isinstance(top, int)]
        most = row.const + sum(top for top in tops if isinstance(top, int))
        if len(unbounded) > 1 or abs(most) > _MAX_LIMIT:
            continue
        for place in unbounded or range(len(tops)):
            monomial, k = row.terms[place]
            others = most if unbounded else most - int(tops[place])
            yield from _limits(monomial, k, others)


def _limits(monomial: Monomial, k: int, others: int) -> Iterator[Cond]:
    """What `k*monomial + others >= 0` says of each symbol in the monomial."""
    if len(monomial) > 1 and any(atom.lo < 0 for atom in monomial):
        return
    for place, atom in enumerate(monomial):
        if atom.kind is not SYMBOL:
            continue
        cofactors = monomial[:place] + monomial[place + 1 :]
        x: DimExpr = atom.expr
        if k < 0:
            if least := prod(int(other.lo) for other in cofactors):
                yield le(x, others // (-k * least))
        elif not cofactors:
            yield ge(x, -(others // k))
        elif others < 0:
            yield ge(x, 1)
