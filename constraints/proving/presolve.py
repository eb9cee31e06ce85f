"""What is done to a problem before each step of the search: solving, and tightening ranges.

Ranges end up in the symbols themselves, where the constructors can use them. From `j < w` it
follows that `w >= 1`, so `w` is swapped for a symbol that starts at 1.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import prod

from constraints.algebra.conditions import ge, le
from constraints.algebra.logic import conjuncts
from constraints.proving.linear import inequalities
from constraints.solving.solution import InconsistentError, Solution
from constraints.terms.interning import make_expr
from constraints.terms.nodes import SYMBOL, Cond, Condition, DimExpr, Monomial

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
            facts = _parts([*facts, *implied_limits(facts)])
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


def implied_limits(facts: list[Condition]) -> Iterator[Cond]:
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
