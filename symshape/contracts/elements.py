"""Conditions that hold for every element of an input, each stated once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping

from constraints import Atom, Condition, DimExpr, is_symbol, substitute, symbol
from infer_rules import ShapeOrData, Tensor

_LEAST = 3  # with fewer elements, each keeps its own lines


def for_every_element(
    conditions: Iterable[Condition], inputs: Mapping[str, ShapeOrData]
) -> dict[Condition, Condition]:
    """Each condition's short form. `ids_0 <= 99` is `ids[i] <= 99` if every element has it."""
    owners: dict[Atom, tuple[str, int]] = {}
    for name, x in inputs.items():
        data = x.data if isinstance(x, Tensor) and x.data and len(x.data) >= _LEAST else ()
        for item in data:
            if isinstance(item, DimExpr) and is_symbol(item) and item.atom:
                owners[item.atom] = name, len(data)
    found = {condition: condition for condition in conditions}
    groups: defaultdict[tuple[object, int], list[Condition]] = defaultdict(list)
    for condition in found:
        if len(elements := condition.symbols & owners.keys()) == 1:
            [atom] = elements
            name, count = owners[atom]
            general = substitute(condition, {atom.name: symbol(f"{name}[i]", atom.lo, atom.hi)})
            groups[general, count].append(condition)
    for (short, count), group in groups.items():
        if isinstance(short, Condition) and len(group) == count:
            found |= dict.fromkeys(group, short)
    return found
