"""The lines of a contract that given sizes break, and the nearest sizes that meet it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from constraints import Atom, Cond, Condition, evaluate, substitute
from symshape.analysis.facts import Fact
from symshape.contracts.contract import Contract


def broken(facts: Iterable[Fact], sizes: Mapping[str, int]) -> list[Fact]:
    return [fact for fact in facts if _at(fact.condition, sizes) is False]


def _at(condition: Condition, sizes: Mapping[str, int]) -> Cond:
    if all(atom.name in sizes for atom in condition.symbols):
        return bool(evaluate(condition, sizes))
    return substitute(condition, sizes)


def neighbours(
    contract: Contract, sizes: Mapping[str, int], atom: Atom
) -> tuple[int | None, int | None]:
    """The nearest valid numbers below and above one size, if the others stay.

    Lines that only other sizes break are ignored.
    """
    from constraints.queries import nearest  # A report needs none of the deeper queries.

    others = {name: size for name, size in sizes.items() if name != atom.name}
    facts = [
        left
        for fact in contract.binding()
        if (left := _at(fact.condition, others)) is not False or atom in fact.condition.symbols
    ]
    number = sizes[atom.name]
    return nearest(facts, atom, number - 1, -1), nearest(facts, atom, number + 1, 1)


def advice(below: int | None, above: int | None) -> str:
    valid = [str(number) for number in (below, above) if number is not None]
    if not valid:
        return "no other number was found to fit"
    return f"the nearest valid {'sizes are' if valid[1:] else 'size is'} {' and '.join(valid)}"
