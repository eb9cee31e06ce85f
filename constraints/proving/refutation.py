"""The search for a proof that facts cannot hold together.

To prove a claim, the store refutes the facts with the claim's opposite. A problem is presolved and
relaxed to a linear one. If that neither refutes it nor leads to a solution, it is split into cases,
and each of those must be refuted. The work is capped, so the search always ends.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain, count

from constraints.proving import linear
from constraints.proving.budget import SEARCH_WORK, Budget
from constraints.proving.presolve import presolve
from constraints.proving.witnesses import aligned_points, is_met, likely_points, rounded_points
from constraints.terms.nodes import Cond, Condition, DimExpr, walk

_WORK_PER_PROBLEM = 20


def refutes(facts: Iterable[Cond], budget: Budget | None = None, work: int = SEARCH_WORK) -> bool:
    """True if it is proved, within this much work, that no integers satisfy all the facts."""
    own = Budget(1)
    allowed = own.left = min(work, budget.left) if budget else work
    try:
        refuted = _search(list(facts), own)
    except OverflowError:  # a coefficient has outgrown the floats that stand for infinite ends
        refuted = False
    if budget:
        budget.left -= allowed - own.left
    return refuted


def _search(first: list[Cond], budget: Budget) -> bool:
    names = (f"#{number}_" for number in count())
    stack = [first]
    while stack:
        problem = stack.pop()
        budget.left -= _WORK_PER_PROBLEM + _size(problem)
        if budget.left < 0:
            return False
        facts = presolve(problem)
        if facts is None or linear.shortened(linear.inequalities(facts)) is None:
            continue
        symbols = sorted({atom for fact in facts for atom in fact.symbols}, key=lambda a: a.key)
        if is_met(facts, chain(likely_points(symbols), aligned_points(facts, symbols))):
            return False
        # Plain inference seldom gets this far, so it need not pay for these imports.
        from constraints.proving.relaxation import Relaxation
        from constraints.proving.splitting import Splitter

        relaxation = Relaxation(facts, budget)
        if relaxation.refutes():
            continue
        if budget.left <= 0 or is_met(facts, rounded_points(relaxation)):
            return False
        if (cases := Splitter(facts, relaxation, names, budget).cases()) is None:
            return False
        stack += cases
    return True


def _size(problem: list[Cond]) -> int:
    """The number of distinct nodes and terms, those behind names included."""
    size = 0
    for node in walk(fact for fact in problem if isinstance(fact, Condition)):
        size += len(node.terms) if isinstance(node, DimExpr) else 1
        if size > SEARCH_WORK:
            break
    return size
