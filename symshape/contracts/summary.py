"""The contract as a table shows it: the limits that matter, with the corners folded away.

On inputs in which none of the `nonempty` sizes is 0, the requirements and the assumptions of a
summary together say exactly what the contract's do.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from constraints import (
    FLOOR,
    OR,
    Atom,
    Condition,
    ConstraintStore,
    ContradictionError,
    DimExpr,
    InconsistentError,
    Node,
    all_of,
    conjuncts,
    divisible,
    eq,
    postorder,
)
from symshape.analysis.facts import Fact
from symshape.analysis.refinement import is_far_limit
from symshape.contracts.contract import Contract, Facts
from symshape.contracts.reduction import reduce_facts

_MAX_LINES = 100  # a longer contract is shown as it is, since each line costs a search


class Summary(NamedTuple):
    requirements: Facts
    on_contents: Facts
    assumptions: Facts
    nonempty: tuple[Atom, ...] = ()  # the sizes whose being 0 is left out
    leans_on_assumptions: bool = False  # some requirement is shortened by the assumptions


def summarized(contract: Contract) -> Summary:
    whole = Summary(contract.requirements, contract.on_contents, contract.assumptions)
    lines = [*whole.requirements, *whole.on_contents, *whole.assumptions]
    if contract.assumptions_hold and len(lines) <= _MAX_LINES:
        # A clash means that the model runs only in a corner, which must then stay in sight.
        with suppress(InconsistentError, ContradictionError):
            return _under_assumptions(contract, _without_corners(contract, whole))
    return whole


def far_part(condition: Condition) -> Condition | None:
    """An upper limit beyond any usual size that is enough to meet the condition."""
    options = condition.args if condition.kind is OR else (condition,)
    return next(
        (each for each in options if is_far_limit(each) and len(conjuncts(each)) == 1), None
    )


def is_far(fact: Fact) -> bool:
    return far_part(fact.condition) is not None


def _corners(contract: Contract, lines: Iterable[Fact]) -> tuple[Atom, ...]:
    """The inputs' sizes whose being 0 is the only way around some limit.

    In `past == 0 or batch == 1 or seq == 1` the 0 is one of several ways to run, and stays.
    """
    sizes = {a for size in contract.axes() if isinstance(size, DimExpr) for a in size.symbols}
    zeros = {eq(atom.expr, 0): atom for atom in sizes}
    found = {
        zeros[option]
        for line in lines
        if line.condition.kind is OR and sum(o not in zeros for o in line.condition.args) == 1
        for option in line.condition.args
        if option in zeros
    }
    store = contract.analysis.store
    possible = [atom for atom in found if store.quick_bounds(atom.expr)[1] >= 1]
    return tuple(sorted(possible, key=lambda atom: contract.rank(atom.name)))


def at_least_one(sizes: Iterable[Atom]) -> list[Fact]:
    conditions = [atom.expr >= 1 for atom in sizes]
    return [Fact.declared(each) for each in conditions if isinstance(each, Condition)]


def _without_corners(contract: Contract, whole: Summary) -> Summary:
    nonempty = _corners(contract, [*whole.requirements, *whole.on_contents, *whole.assumptions])
    if not nonempty:
        return whole
    given = at_least_one(nonempty)
    required = reduce_facts(whole.requirements, given, contract.rank)
    given += [*required, *contract.content_bounds]
    on_contents = reduce_facts(whole.on_contents, given, contract.rank)
    given += [*on_contents, *contract.declarations]
    assumed = reduce_facts(whole.assumptions, given, contract.rank)
    return Summary(required, on_contents, assumed, nonempty)


def _under_assumptions(contract: Contract, summary: Summary) -> Summary:
    """Shorten the requirements that join several sizes or offer options.

    A plain bound stays, even beside a stricter assumption: it tells where the runtime refuses.
    """
    assumed = [fact for fact in summary.assumptions if not is_far(fact)]
    if not assumed:
        return summary
    given = [*assumed, *at_least_one(summary.nonempty)]
    store = ConstraintStore([fact.condition for fact in given], rank=contract.rank)
    required = _shortened(summary.requirements, store)
    on_contents = _shortened(summary.on_contents, store)
    if (required, on_contents) == (summary.requirements, summary.on_contents):
        return summary
    return summary._replace(
        requirements=reduce_facts(required, at_least_one(summary.nonempty), contract.rank),
        on_contents=on_contents,
        leans_on_assumptions=True,
    )


def _shortened(facts: Sequence[Fact], store: ConstraintStore) -> Facts:
    found = []
    for fact in facts:
        has_options = fact.condition.kind is OR
        is_plain = not has_options and len(fact.condition.symbols) == 1
        short = fact.condition if is_plain else store.simplify_condition(fact.condition)
        if isinstance(short, Condition) and not is_plain:
            short = _as_divisibility(short, store)
        if isinstance(short, Condition) and short.weight < fact.condition.weight:
            found.append(fact._replace(condition=short))
        elif not (short is True and has_options):
            found.append(fact)
    return tuple(found)


def _as_divisibility(condition: Condition, store: ConstraintStore) -> Condition:
    """`h*w == 49*(h//7)*(w//7)` says that 7 divides both sizes, if neither is 0."""
    nodes: dict[Node, None] = {}
    for node in postorder(condition, nodes):
        nodes[node] = None
    floors = [node for node in nodes if isinstance(node, Atom) and node.kind is FLOOR]
    exact = all_of([divisible(*floor.args) for floor in floors if isinstance(floor.args[1], int)])
    if not isinstance(exact, Condition):
        return condition
    is_same = all(
        ConstraintStore([*store.facts, premise]).decide(conclusion)
        for premise, conclusion in ((exact, condition), (condition, exact))
    )
    return exact if is_same else condition
